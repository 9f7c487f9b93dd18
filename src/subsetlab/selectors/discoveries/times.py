"""What the order of time does to a verdict: when to adjust for it, and which columns wander with it."""

import numpy as np
from scipy import linalg, stats

from subsetlab.basics.preprocessing import dense, standardize, within_levels, without_gaps
from subsetlab.basics.targets import Target
from subsetlab.heldout.relatives import narrow_view
from subsetlab.selectors.discoveries.model import Model
from subsetlab.selectors.discoveries.rows import Rows
from subsetlab.selectors.discoveries.search import Search
from subsetlab.selectors.discoveries.terms import waves

#: A column, or what the model leaves, wanders if neighbours correlate by this much, and by so many standard errors.
_WANDERING, _WANDERING_ERRORS = 0.1, 2.5
#: Numbers that explain this share of the target are the target in another form, as in a file that is sorted by it.
_IS_TARGET = 0.9
_STRETCHES = 20
#: A column whose neighbours correlate so much changes only a few times in the whole table.
_SLOW = 0.8
#: A drift is made of these waves. A time that moves no column fails each of two tests with this chance.
_SLOW_WAVES, _SIGNIFICANCE = np.arange(1, 6), 0.02


def _stretches(values: np.ndarray) -> np.ndarray:
    """For each row, in which of a few equally filled ranges its value lies."""
    return (stats.rankdata(without_gaps(values), "min") - 1) * _STRETCHES // len(values)


def _among_like_targets(columns: np.ndarray, target: Target) -> np.ndarray:
    return within_levels(target.y if target.classes else _stretches(target.outputs[:, 0]), columns)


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
    if is_the_target(times, rows.target):
        return False
    drifts = _among_like_targets(waves(stats.rankdata(without_gaps(times)), _SLOW_WAVES).T, rows.target)
    drifts = linalg.orth(drifts, rcond=1e-6)
    if not drifts.any():
        return False
    ranks = stats.rankdata(narrow_view(without_gaps(rows.X)), axis=0)
    columns = standardize(_among_like_targets(ranks, rows.target))
    statistics = np.sum((drifts.T @ columns) ** 2, axis=0)
    # One column may drift much, or many a little.
    of_one = len(statistics) * stats.chi2.sf(statistics.max(), drifts.shape[1])
    of_all = stats.chi2.sf(statistics.sum(), drifts.shape[1] * len(statistics))
    return bool(min(of_one, of_all) < _SIGNIFICANCE)


def wandering_columns(rows: Rows, search: Search, searched: np.ndarray) -> np.ndarray:
    """A mask of those that can follow the target by luck, as both they and the noise wander.

    ``searched`` are the columns that the search had.
    """
    wandering = np.zeros(rows.X.shape[1], bool)
    if rows.sequence is None:
        return wandering
    order = np.argsort(rows.sequence, kind="stable")
    is_apart = np.diff(rows.groups[order]) != 0
    n_pairs = max(is_apart.sum(), 1)
    least = max(_WANDERING, _WANDERING_ERRORS / np.sqrt(n_pairs))

    def autocorrelations(columns: np.ndarray) -> np.ndarray:
        """Between neighbours of different groups."""
        columns = standardize(columns[order])
        return np.sum((columns[1:] * columns[:-1])[is_apart], axis=0) / n_pairs

    def is_noise_wandering(model: Model) -> bool:
        return bool(np.any(autocorrelations(model.residuals.T) > least))

    ranks = stats.rankdata(without_gaps(dense(rows.X)), axis=0)
    of_columns = autocorrelations(ranks)
    if is_noise_wandering(search.model):
        # In an order that follows the target, whatever makes the target seems to wander.
        beyond_target = autocorrelations(_among_like_targets(ranks, rows.target))
        wandering = np.minimum(of_columns, beyond_target) > least
    # A few slow columns can imitate any drift of the noise, so for them it is sought in a model without them.
    is_slow = (of_columns > _SLOW) & ~rows.is_category
    others = [effect for effect in search.effects if not is_slow[searched[list(effect.columns)]].any()]
    if is_noise_wandering(Model(search.terms.outcome).plus(search.terms.of(others))):
        wandering |= is_slow
    return wandering
