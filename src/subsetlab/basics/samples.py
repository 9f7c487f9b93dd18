"""Seeded samples of rows. Each draws from a stream of its own, on which stored results depend.

The sample that held-out scores come from is ``heldout.folds.sample``.
"""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

_FEWEST_ROWS = 20


def draw_seed(random_state: Any) -> int:
    """One integer, drawn once, so that a loss never depends on what was evaluated before it."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def seeded(estimator: Any, seed: int | None) -> Any:
    """Give ``seed`` to each ``random_state`` that is None, in the estimator and in those inside it."""
    for name, value in estimator.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            estimator.set_params(**{name: seed})
    return estimator


def sample_rows(n_rows: int, max_rows: int, seed: int) -> np.ndarray | slice:
    """Every row, or a seeded sample of ``max_rows`` in their order."""
    if n_rows <= max_rows:
        return slice(None)
    return np.sort(np.random.default_rng(seed).choice(n_rows, max_rows, replace=False))


def balanced_samples(y: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """Samples of rows, in order, in which each class is cut to the size of the rarest, unless that is tiny."""
    generator = np.random.default_rng(seed)
    classes = [np.flatnonzero(y == label) for label in np.unique(y)]
    size = max(min(map(len, classes)), _FEWEST_ROWS)
    draws = [[generator.permutation(members)[:size] for members in classes] for _ in range(count)]
    return [np.sort(np.concatenate(drawn)) for drawn in draws]


def sample_by_group(
    groups: np.ndarray, max_rows: int, generator: np.random.Generator, spared: np.ndarray | None = None
) -> np.ndarray:
    """About ``max_rows`` rows or fewer, group by group. Only the largest groups lose rows.

    The rows in the mask ``spared`` are taken first, up to a twentieth of the sample.
    """
    counts = np.bincount(groups)
    allowance, left = 0, max_rows
    for place, count in enumerate(np.sort(counts)):
        allowance = max(2, left // (len(counts) - place))
        left -= min(count, allowance)
    shuffled = generator.permutation(len(groups))
    if spared is not None:
        first = shuffled[spared[shuffled]][: max_rows // 20]
        shuffled = np.concatenate([first, shuffled[~np.isin(shuffled, first)]])
    grouped = shuffled[np.argsort(groups[shuffled], kind="stable")]
    members = np.split(grouped, np.cumsum(counts)[:-1])
    return np.concatenate([rows[:allowance] for rows in members])
