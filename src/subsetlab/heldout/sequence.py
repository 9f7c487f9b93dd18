"""Tell rows whose neighbours are alike, as in a time series, from rows that were merely sorted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.basics.preprocessing import standardize, within_levels
from subsetlab.basics.targets import Target

_FEWEST_ROWS = 30
#: Neighbours are alike if their squared difference is at most this share of that between rows further apart.
_ALIKE_COLUMN, _ALIKE_TARGET = 0.6, 0.9
#: A sorted column turns back in a smaller share of its steps, as where several sorted files were joined.
_FRESH_STARTS = 0.05


@dataclass(frozen=True)
class RowSequence:
    #: A number for each row, which is close for neighbours.
    places: np.ndarray
    #: Each row's position in the order that was tried. ``places`` differs where it counts within each class.
    positions: np.ndarray
    #: Whether the target wanders too, so that any column that wanders can tell its level by luck.
    wanders: bool


def find_sequence(
    X: np.ndarray, target: Target | None, groups: np.ndarray, order: np.ndarray
) -> RowSequence | None:
    """The sequence, if rows that are neighbours in this order are alike, and not just by being in one group."""
    if len(order) < _FEWEST_ROWS:
        return None
    columns, groups = standardize(stats.rankdata(X[order], axis=0)), groups[order]
    places = np.argsort(order).astype(float)
    if target is None:
        most_are_alike = _alike(columns, groups, _ALIKE_COLUMN).mean() > 0.5
        return RowSequence(places, places, wanders=False) if most_are_alike else None

    outputs = standardize(stats.rankdata(target.outputs[order], axis=0))
    codes, n_classes = target.codes[order], len(np.unique(target.codes))
    n_runs = 1 + np.count_nonzero(np.diff(codes))
    is_sorted = n_runs <= 3 * n_classes if target.classes else _are_sorted(outputs).all()
    if is_sorted:  # which makes neighbours alike too, so what the target explains is taken out
        columns -= outputs @ np.linalg.lstsq(outputs, columns)[0]
        if _alike(columns, groups, _ALIKE_COLUMN).mean() <= 0.5:
            return None
        if target.classes and (n_runs == n_classes or n_classes > 3):
            # Each fold needs a stretch of every class.
            within_class = pd.Series(places).groupby(target.y).rank(pct=True).to_numpy()
            return RowSequence(within_class, places, wanders=False)
        return RowSequence(places, places, wanders=True)

    keys = _sort_keys(columns)
    columns, outputs = (within_levels(keys, values) for values in (columns, outputs))
    alike = _alike(columns, groups, _ALIKE_COLUMN)
    wanders = alike.any() and _alike(outputs, groups, _ALIKE_TARGET).any()
    # A slow drift shows only over the whole table. So does a real effect of a column that the rows are sorted by.
    may_drift = np.any(alike & ~_are_sorted(columns))
    drifts = may_drift and _alike(outputs, groups, _ALIKE_TARGET, overall=True).any()
    return RowSequence(places, places, wanders=True) if wanders or drifts else None


def _are_sorted(columns: np.ndarray) -> np.ndarray:
    """Whether each rises, or falls, all the way but for a few fresh starts."""
    steps = np.diff(columns, axis=0)
    return np.minimum(np.mean(steps > 0, axis=0), np.mean(steps < 0, axis=0)) < _FRESH_STARTS


def _sort_keys(columns: np.ndarray) -> np.ndarray:
    """A code for each run of rows in which no column changes that has its few values in a run each."""
    changes = np.diff(columns, axis=0) != 0
    n_values = 1 + np.count_nonzero(np.diff(np.sort(columns, axis=0), axis=0), axis=0)
    # A yes/no column for one level of a category has up to three runs.
    is_key = (changes.sum(axis=0) <= n_values) & (n_values <= len(columns) / 5)
    return np.concatenate([[0], np.cumsum(changes[:, is_key].any(axis=1))])


def _alike(columns: np.ndarray, groups: np.ndarray, share: float, overall: bool = False) -> np.ndarray:
    """For each column, whether a row differs less from the next than from rows further on, or ``overall`` from any."""

    def squared_steps(lag: int) -> np.ndarray:
        return (columns[lag:] - columns[:-lag])[groups[lag:] != groups[:-lag]] ** 2

    near = squared_steps(1)
    lag = max(6, len(columns) // 20)
    further = np.vstack([squared_steps(lag + shift) for shift in (-2, 0, 2)])
    if min(len(near), len(further)) < _FEWEST_ROWS / 3:
        return np.zeros(columns.shape[1], bool)
    far = 2 * columns.var(axis=0) if overall else further.mean(axis=0)
    # Luck gives the luckiest column's log ratio about sqrt(2 log(2p)) standard errors. This allows 1.5 more.
    deviations = 1.5 + np.sqrt(2 * np.log(2 * columns.shape[1]))
    by_luck = np.exp(-deviations * np.sqrt(1.5 / len(near)))
    return (near.mean(axis=0) < min(share, by_luck) * far) & (far > 1e-9)
