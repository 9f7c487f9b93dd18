"""Columns that are the same in all but a few rows, and can fit those rows' targets by luck."""

import numpy as np
from scipy import stats

#: A column is rare if at most so many rows differ from the rest, and at most this share of them.
_RARE_ROWS, _RARE_SHARE = 9, 0.025
#: The chance of trusting any rare column of a table when none has to do with the target.
_LEVEL = 0.01


def unproven_rare_columns(X: np.ndarray, y: np.ndarray, n_tests: int) -> np.ndarray:
    """A mask of the rare columns whose few rows have no higher or lower targets than chance gives.

    Leaving one row out does not expose such a column: of hundreds, one has two large targets that predict each
    other. So the ranks of its targets are tested by Fisher's method, with Bonferroni's correction for ``n_tests``.
    """
    differs = np.median(X, axis=0) != X
    counts = differs.sum(axis=0)
    is_rare = (counts > 0) & (counts <= min(_RARE_ROWS, _RARE_SHARE * len(X)))
    is_proven = np.zeros(X.shape[1], bool)
    for signed in (y, -y):
        tail_shares = (stats.rankdata(signed) - 0.5) / len(y)
        statistics = -2 * np.log(tail_shares) @ differs[:, is_rare]
        p_values = stats.chi2.sf(statistics, 2 * counts[is_rare])
        is_proven[is_rare] |= p_values < _LEVEL / (2 * n_tests)
    return is_rare & ~is_proven
