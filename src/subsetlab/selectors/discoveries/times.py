"""What the order of time does to a verdict: when to adjust for it, and which columns wander with it."""

import numpy as np
from scipy import stats

from subsetlab.basics.preprocessing import dense, standardize, without_gaps
from subsetlab.basics.targets import Target
from subsetlab.heldout.levels import within_levels
from subsetlab.heldout.relatives import narrow_view
from subsetlab.selectors.discoveries.rows import Rows

#: A column, or what the model leaves, wanders if neighbours correlate by this much, and by so many standard errors.
_WANDERING, _WANDERING_ERRORS = 0.1, 2.5
#: Numbers that explain this share of the target are the target in another form, as in a file that is sorted by it.
_IS_TARGET = 0.8
_STRETCHES = 20
#: The chance of adjusting for a time that moves no column.
_SIGNIFICANCE = 0.01


def _stretches(values: np.ndarray) -> np.ndarray:
    """For each row, in which of a few equally filled ranges its value lies."""
    return (stats.rankdata(without_gaps(values), "min") - 1) * _STRETCHES // len(values)


def _among_like_targets(columns: np.ndarray, target: Target) -> np.ndarray:
    return within_levels(target.y if target.classes else _stretches(target.y), columns)


def is_the_target(values: np.ndarray, target: Target) -> bool:
    """Whether these numbers all but fix the target, so that adjusting for them would leave nothing to explain."""
    stretches = _stretches(values)
    outputs = standardize(stats.rankdata(target.outputs, axis=0))
    freedom = max(len(values) - len(np.unique(stretches)), 1)
    noise_share = np.sum(within_levels(stretches, outputs) ** 2) / (freedom * outputs.shape[1])
    return bool(noise_share < 1 - _IS_TARGET)


def may_confound(times: np.ndarray, rows: Rows) -> bool:
    """Whether some column changes with these times among rows of like targets.

    If none does, the times at most follow the target, and adjusting for them would only hide what makes the target.
    """
    stretches = _stretches(times)
    n_stretches = len(np.unique(stretches))
    if not 1 < n_stretches < len(rows) or is_the_target(times, rows.target):
        return False
    ranks = stats.rankdata(narrow_view(without_gaps(rows.X)), axis=0)
    columns = standardize(_among_like_targets(ranks, rows.target))
    between = np.sum((columns - within_levels(stretches, columns)) ** 2, axis=0)
    return bool(stats.chi2.sf(between.max(), n_stretches - 1) < _SIGNIFICANCE / len(between))


def wandering_columns(rows: Rows, residuals: np.ndarray) -> np.ndarray:
    """A mask of those that can follow the target by more than the tests allow for: both they and the noise wander."""
    if rows.sequence is None or not _wander(residuals.T, rows.sequence, rows.groups).any():
        return np.zeros(rows.X.shape[1], bool)
    ranks = stats.rankdata(without_gaps(dense(rows.X)), axis=0)
    # In an order that follows the target, whatever makes the target seems to wander.
    beyond_target = _wander(_among_like_targets(ranks, rows.target), rows.sequence, rows.groups)
    return _wander(ranks, rows.sequence, rows.groups) & beyond_target


def _wander(columns: np.ndarray, sequence: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each column, whether neighbours of different groups are alike in it."""
    order = np.argsort(sequence, kind="stable")
    columns, groups = standardize(columns[order]), groups[order]
    products = (columns[1:] * columns[:-1])[groups[1:] != groups[:-1]]
    n_pairs = max(len(products), 1)
    return products.sum(axis=0) / n_pairs > max(_WANDERING, _WANDERING_ERRORS / np.sqrt(n_pairs))
