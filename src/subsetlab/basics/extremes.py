"""The few rows whose target lies far out, and can decide a score."""

from typing import Any

import numpy as np
from scipy import sparse, stats

from subsetlab.basics.targets import Target

#: The far rows of one side are worth a look if they hold this share of the target's variance.
_LEAST_SHARE = 0.1
#: The chance of taking far rows for explained when no column has to do with them.
_LEVEL = 0.001
_SPARSE_SUSPECTS = 200
#: At most so many rows are outliers, if they hold this share of the variation of a target of so many rows or more.
_MOST_OUTLIERS, _OUTLIERS_SHARE, _FEWEST_ROWS = 3, 0.8, 30


def fences(values: np.ndarray, tail: float) -> tuple[np.ndarray, np.ndarray]:
    """Limits that lie outside the quantiles ``tail`` and ``1 - tail`` by half the distance between the two."""
    low, high = np.quantile(values, [tail, 1 - tail], axis=0)
    return low - (high - low) / 2, high + (high - low) / 2


def explained_extremes(X: Any, y: np.ndarray) -> np.ndarray:
    """A mask of the rows whose number lies far out because a column does: rare large effects, and not noise."""
    explained = np.zeros(len(y), bool)
    squares = (y - y.mean()) ** 2
    low, high = fences(y, 0.05)
    for far in (np.flatnonzero(y < low), np.flatnonzero(y > high)):
        if len(far) < 3 or squares[far].sum() < _LEAST_SHARE * squares.sum():
            continue
        far = far[np.argsort(-squares[far], kind="stable")]
        suspects = _suspects(X, far)
        for columns in (suspects, -suspects):
            explained[_shared_extremes(columns, far)] = True
    return explained


def outlying_rows(X: Any, target: Target | None) -> np.ndarray:
    """The few rows, if any, whose number no column explains and which alone would decide every score."""
    if target is not None and target.is_one_number and len(target.y) >= _FEWEST_ROWS:
        y = target.y
        farthest = np.argsort(-np.abs(y - np.median(y)), kind="stable")
        for count in range(1, _MOST_OUTLIERS + 1):
            rows, others = np.split(farthest, [count])
            if 0 < y[others].var() < (1 - _OUTLIERS_SHARE) * y.var():
                return rows[~explained_extremes(X, y)[rows]]
    return np.zeros(0, int)


def _suspects(X: Any, far: np.ndarray) -> np.ndarray:
    """Of a sparse table, only the columns that the far rows fill most often."""
    if not sparse.issparse(X):
        return X
    X = sparse.csr_array(X)
    filled = np.bincount(X[far].indices, minlength=X.shape[1])
    return X[:, np.argsort(-filled, kind="stable")[:_SPARSE_SUSPECTS]].toarray()


def _shared_extremes(X: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Those of the rows ``far``, which come farthest first, that are among a column's highest beyond chance.

    Noise can lie as far out as an effect does, so the farthest 3, 6, 12 and so on are each tried.
    """
    n_rows, n_columns = X.shape
    counts = np.unique(np.minimum(3 * 2 ** np.arange(20), len(far)))
    highest = -np.sort(-X, axis=0)[: 2 * len(far) + 1]
    shared = [far[:0]]
    for count in counts:
        thresholds = highest[2 * count]
        is_high = X[far[:count]] > thresholds
        overlaps = is_high.sum(axis=0)
        p_values = stats.binom.sf(overlaps - 1, count, np.sum(highest > thresholds, axis=0) / n_rows)
        explains = (overlaps >= count / 3) & (p_values < _LEVEL / (n_columns * len(counts)))
        shared.append(far[:count][is_high[:, explains].any(axis=1)])
    return np.concatenate(shared)
