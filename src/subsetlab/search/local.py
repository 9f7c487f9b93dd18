"""Greedy starts and local moves, for any loss, within a budget."""

import numpy as np

from subsetlab.search.archive import Archive
from subsetlab.search.fronts import front_sizes
from subsetlab.search.sampling import repair

_BATCH = 10


def greedy(archive: Archive, generator: np.random.Generator, shares: np.ndarray | None = None) -> None:
    """Forward selection. With ``shares``, step i tries only ``shares[i]`` columns.

    Half of those are the columns that did best when last tried; the rest have waited longest.
    """
    chosen: list[int] = []
    free = generator.permutation(archive.n_features)
    shortfall = np.full(archive.n_features, np.inf)
    for step in range(archive.max_size):
        tried = free
        if shares is not None:
            promising = free[np.argsort(shortfall[free], kind="stable")[: shares[step] // 2]]
            tried = np.concatenate([promising, free[~np.isin(free, promising)]])[: shares[step]]
        if archive.remaining <= 0:
            return
        tried = tried[: archive.remaining]
        losses = archive.evaluate(archive.masks([*chosen, column] for column in tried))
        chosen.append(tried[losses.argmin()])
        shortfall[tried] = losses - np.median(losses)
        free = np.concatenate([free[~np.isin(free, tried)], tried[tried != chosen[-1]]])


def swap_search(archive: Archive, generator: np.random.Generator) -> None:
    """Half of the budget on sampled forward selection, more of it at small sizes; then local moves."""
    weights = 1 / np.sqrt(np.arange(1, archive.max_size + 1))
    greedy(archive, generator, np.maximum(weights / weights.sum() * archive.remaining / 2, 1).astype(int))
    improve_front(archive, generator)


def guided_search(archive: Archive, generator: np.random.Generator) -> None:
    """Rank by recursive elimination, score the ranking's prefixes, then make moves that favour its head.

    Elimination starts from all columns, so it finds those that only matter together.
    """
    if not hasattr(archive.objective, "importances"):
        raise ValueError("The algorithm 'guided' needs an objective with importances, such as accuracy.")
    order, size, reserve = np.arange(archive.n_features), archive.n_features, archive.remaining // 2
    while size > 1 and archive.remaining > max(reserve, 1):
        archive.evaluations += 1  # a ranking costs what an evaluation does
        order[:size] = order[np.argsort(-archive.objective.importances(order[:size]), kind="stable")]
        size = min(size - 1, int(0.8 * size))
    sizes = np.unique(np.geomspace(1, archive.max_size, min(60, max(archive.remaining // 2, 1))).round())
    archive.evaluate(archive.masks(order[: int(size)] for size in sizes))
    improve_front(archive, generator, weights=1 / (np.argsort(order) + 5.0) ** 2)


def improve_front(
    archive: Archive, generator: np.random.Generator, weights: np.ndarray | None = None
) -> None:
    """Swap, add or drop one column of a front's member, drawn at random, until the budget is spent."""
    while archive.remaining > 0:
        front = front_sizes(archive.best_losses, archive.sign)
        sizes = generator.choice(front, min(_BATCH, archive.remaining))
        steps = generator.choice([0, 0, 1, -1], len(sizes))
        targets = np.clip(sizes + steps, 1, archive.max_size)
        moves = [_move(archive, *pair, generator, weights) for pair in zip(sizes, targets, strict=True)]
        archive.evaluate(repair(archive, np.array(moves), generator))


def improve_size(archive: Archive, generator: np.random.Generator, size: int) -> None:
    """Spend what is left on subsets of one size, which the search may never have visited."""
    for _ in range(archive.remaining):  # bounded, as a small neighbourhood runs out
        nearest = min(archive.best_columns, key=lambda known: abs(known - size))
        count = min(_BATCH, archive.remaining)
        if count:
            archive.evaluate(np.array([_move(archive, nearest, size, generator) for _ in range(count)]))


def _move(
    archive: Archive,
    size: int,
    target: int,
    generator: np.random.Generator,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """The best subset of ``size``, grown or cut to ``target`` at random; one swap if the two are equal."""
    (mask,) = archive.masks([archive.best_columns[size]])
    inside, outside = np.flatnonzero(mask), np.flatnonzero(~mask)
    swaps = int(size == target and len(outside) > 0)
    added = max(target - size, swaps)
    if added:
        chances = None if weights is None else weights[outside] / weights[outside].sum()
        mask[generator.choice(outside, added, replace=False, p=chances)] = True
    mask[generator.choice(inside, max(size - target, swaps), replace=False)] = False
    return mask
