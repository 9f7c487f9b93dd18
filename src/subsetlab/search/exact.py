"""Proven fronts of least-squares losses by branch and bound, and a lower bound where that is out of reach."""

import math

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.objectives import LeastSquaresLoss
from subsetlab.search.archive import Archive
from subsetlab.search.rank_one import DEPENDENT, greedy_front

MAX_SUBSETS = 5e9
MAX_COLUMNS = 2000


def exact_search(archive: Archive, loss: LeastSquaresLoss) -> None:
    """Find the best subset of every size. A branch is cut if all its columns together cannot win."""
    too_many = sum(math.comb(loss.n_features, size) for size in range(1, min(archive.max_size, 33) + 1))
    if too_many > MAX_SUBSETS or loss.n_features > MAX_COLUMNS:
        raise ValueError(
            f"An exact search covers at most {MAX_SUBSETS:.0e} subsets of {MAX_COLUMNS} columns; sizes up to "
            f"{archive.max_size} of {loss.n_features} columns are more. Lower max_features."
        )
    # With the useful columns first, later branches lack them, and their bounds bite.
    head = greedy_front(archive, loss)
    order = np.array(head + [column for column in np.flatnonzero(loss.varies) if column not in head])
    best = archive.best_losses[: len(head) + 1].copy()
    members = np.full((len(best), len(best)), -1)
    cross = loss.cross[order]
    archive.evaluations += _branch(loss.gram[np.ix_(order, order)], cross @ cross.T, best, members)
    for size in np.flatnonzero(members[:, 0] >= 0):
        archive.offer(order[members[size, :size]], max(best[size], 0.0))


def spectral_bound(loss: LeastSquaresLoss, sizes: np.ndarray) -> np.ndarray:
    """No k columns explain more than the target's own top k directions."""
    explained = np.cumsum(np.linalg.svd(loss.target, compute_uv=False) ** 2)
    return np.maximum(1 - explained[np.minimum(sizes, len(explained)) - 1], 0.0)


@kernel(error_model="numpy", fastmath={"contract"})
def _eliminate(gram: np.ndarray, fit: np.ndarray, pick: int, low: int, high: int, into: tuple) -> None:
    """Project column ``pick`` out of columns ``low`` to ``high``, in XᵀX and in XᵀTTᵀX."""
    new_gram, new_fit = into
    for row in range(low, high):
        share = gram[pick, row] / gram[pick, pick]
        excess = (fit[pick, row] - share * fit[pick, pick]) / gram[pick, pick]
        for signed in range(low, high):
            column = np.uintp(signed)
            new_gram[row, column] = gram[row, column] - share * gram[pick, column]
            new_fit[row, column] = fit[row, column] - share * fit[pick, column] - excess * gram[pick, column]


@kernel(error_model="numpy")
def _branch(gram: np.ndarray, fit: np.ndarray, best: np.ndarray, members: np.ndarray) -> int:
    """Depth-first over subsets in index order. Updates ``best`` and ``members``; returns the count scored."""
    width, largest = len(gram), len(best) - 1
    grams, fits = np.empty((largest + 1, width, width)), np.empty((largest + 1, width, width))
    grams[0], fits[0] = gram, fit
    losses, bounds = np.ones(largest + 1), np.zeros((largest + 1, width))
    limits, path = np.full(largest + 1, largest), np.full(largest + 1, -1)
    depth = scored = 0
    while depth >= 0:
        path[depth] += 1
        pick = path[depth]
        if pick == width:
            depth -= 1
            continue
        gram, fit = grams[depth], fits[depth]
        # The largest size that this branch can still win. Later picks have fewer columns, so none do better.
        limit = min(limits[depth], depth + width - pick)
        while limit > depth and bounds[depth, pick] >= best[limit]:
            limit -= 1
        if limit == depth:
            depth -= 1
            continue
        if gram[pick, pick] <= DEPENDENT:
            continue
        loss = losses[depth] - fit[pick, pick] / gram[pick, pick]
        scored += 1
        if loss < best[depth + 1] - 1e-13:
            best[depth + 1] = loss
            members[depth + 1, : depth + 1] = path[: depth + 1]
        if limit == depth + 2:  # the last level needs only diagonals
            scored += width - pick - 1
            for last in range(pick + 1, width):
                share = gram[pick, last] / gram[pick, pick]
                room = gram[last, last] - share * gram[pick, last]
                gain = fit[last, last] - share * (2 * fit[pick, last] - share * fit[pick, pick])
                if room > DEPENDENT and gain > (loss - best[limit] + 1e-13) * room:
                    best[limit], members[limit, depth + 1] = loss - gain / room, last
                    members[limit, : depth + 1] = path[: depth + 1]
        elif limit > depth + 2:
            depth += 1
            _eliminate(gram, fit, pick, pick + 1, width, (grams[depth], fits[depth]))
            losses[depth], limits[depth], path[depth] = loss, limit, pick
            bounds[depth] = 0.0
            if limit > depth + 2:  # nearer the leaves, a bound costs more than it saves
                gram, fit = grams[depth].copy(), fits[depth].copy()
                for first in range(width - 1, pick, -1):
                    if gram[first, first] > DEPENDENT:
                        loss -= fit[first, first] / gram[first, first]
                        _eliminate(gram, fit, first, pick + 1, first, (gram, fit))
                    bounds[depth, first] = loss - 1e-10
    return scored
