"""The benchmark's folds: a seeded sample of a table's rows, dealt out so that every method meets the same ones."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subsetlab.basics.events import is_survival
from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset
from subsetlab.heldout.cox import concordance
from subsetlab.heldout.relatives import join
from subsetlab.protocols.splits import Split, split


@dataclass(frozen=True)
class BenchmarkFolds:
    """Which rows and columns of a table are used, and the fold in which each of those rows is a test row.

    ``rows`` and ``columns`` are positions in the table. ``fold_of_row``, ``units`` and ``y`` have an entry for each of
    those rows: copies and the rows of a group share a unit, and classes are numbered from 0. ``left_out`` names the
    classes that have fewer units than there are folds.
    """

    rows: np.ndarray
    columns: np.ndarray
    fold_of_row: np.ndarray
    units: np.ndarray
    y: np.ndarray
    left_out: list[str]

    def split(self, data: Dataset, fold: int) -> "BenchmarkSplit":
        """One fold's training and test rows, with missing values filled in from the training rows."""
        part = split(data.X[np.ix_(self.rows, self.columns)], self.y, self.fold_of_row == fold)
        return BenchmarkSplit(part.X, part.y, part.X_test, part.y_test, folds=self)

    def checksum(self) -> str:
        """Equal for two runs only if they used the same rows, columns and folds. It never reads as a number."""
        parts = [self.rows.tolist(), self.columns.tolist(), self.fold_of_row.tolist()]
        return "x" + hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


@dataclass
class BenchmarkSplit(Split):
    """A split that knows the folds that it is one of."""

    folds: BenchmarkFolds


def draw_folds(
    data: Dataset, n_folds: int, max_rows: int, max_columns: int | None, seed: int, predicted: str = "classes"
) -> BenchmarkFolds:
    """Sample the rows and the columns, and deal the rows into folds. Related rows share one, or they would leak.

    ``predicted`` is "classes", "number", "multilabel" or "survival", for which the events are spread evenly.
    With ``max_columns=None``, all columns are used.
    """
    predicted = Task.read(predicted)
    needs_labels = predicted == Task.MULTILABEL
    if data.y is None or (data.y.ndim == 2) != needs_labels:
        needed = "a list of 0/1 columns" if needs_labels else "one column"
        raise ValueError(f"The benchmark scores subsets by prediction: set `target` to {needed}.")
    if is_survival(data.y) != (predicted == Task.SURVIVAL):
        raise ValueError("The task 'survival', and no other, takes an `event` in `dataset_params`.")
    stratified = predicted == Task.CLASSES
    # NumPy promises that RandomState's stream never changes, so later runs meet the stored folds again.
    generator = np.random.RandomState(seed)
    rows = generator.permutation(len(data.X))[:max_rows]
    columns = np.sort(generator.permutation(data.X.shape[1])[:max_columns])
    units = _units(data, rows)

    left_out = []
    strata = data.y["event"][rows].astype(int) if is_survival(data.y) else np.zeros(len(rows), int)
    if stratified:
        classes, strata = np.unique(data.y[rows], return_inverse=True)
        counts = pd.Series(units).groupby(strata).nunique().to_numpy()
        if np.count_nonzero(counts >= n_folds) < 2:
            raise ValueError(
                f"Fewer than two of the {len(classes)} classes have a row for each of the {n_folds} folds. "
                "If the target is a number, set `task` to 'number'."
            )
        left_out = [str(name) for name in classes[counts < n_folds]]
        kept = counts[strata] >= n_folds
        rows, strata, units = rows[kept], strata[kept], units[kept]
    n_units = len(np.unique(units))
    if len(rows) < 4 * n_folds:
        raise ValueError(f"{n_folds} folds need at least {4 * n_folds} rows; got {len(rows)}.")
    if n_units < n_folds:
        raise ValueError(
            f"Equal rows, and those of one group, share a fold. That leaves {n_units} sets for {n_folds} folds."
        )

    # The rows stay shuffled, so that a tie between neighbours favours no class.
    are_related = n_units < len(rows)
    fold_of_row = _deal_units(units, strata, n_folds) if are_related else _deal_rows(strata, n_folds)
    y = np.unique(data.y[rows], return_inverse=True)[1] if stratified else data.y[rows]
    if predicted == Task.SURVIVAL:
        _check_events(y, fold_of_row, n_folds)
    return BenchmarkFolds(rows, columns, fold_of_row, units, y, left_out)


def _check_events(y: np.ndarray, fold_of_row: np.ndarray, n_folds: int) -> None:
    parts = [y[fold_of_row == fold] for fold in range(n_folds)]
    if any(np.isnan(concordance(part, np.zeros(len(part)))) for part in parts):
        raise ValueError(
            f"Each of the {n_folds} folds needs an event that another of its rows outlasts. The table has too "
            f"few: {y['event'].sum():,} of {len(y):,} rows have the event."
        )


def _units(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """A code for each row, which it shares with its exact copies and with the rest of its group."""
    copies = pd.factorize(np.array([data.X[row].tobytes() for row in rows], object))[0]
    if data.groups is None:
        return copies
    return join(copies, pd.factorize(data.groups[rows])[0])


def _deal_rows(strata: np.ndarray, n_folds: int) -> np.ndarray:
    """Each row's fold, dealt in turn, one class after the other."""
    fold_of_row = np.empty(len(strata), int)
    fold_of_row[np.argsort(strata, kind="stable")] = np.arange(len(strata)) % n_folds
    return fold_of_row


def _deal_units(units: np.ndarray, strata: np.ndarray, n_folds: int) -> np.ndarray:
    """Each row's fold. The largest unit goes first, to the fold that holds the least of its classes.

    scikit-learn has such splitters, but they change between its versions, and stored folds must be met again.
    """
    units = pd.factorize(units)[0]
    counts = pd.crosstab(units, strata).to_numpy()
    totals = counts.sum(axis=0)
    held = np.zeros((n_folds, len(totals)), int)
    fold_of_unit = np.empty(len(counts), int)
    for unit in np.argsort(-counts.sum(axis=1), kind="stable"):
        overlaps = np.sum(held * counts[unit] / totals**2, axis=1)
        fold = np.lexsort([held.sum(axis=1), overlaps.round(12)])[0]
        held[fold] += counts[unit]
        fold_of_unit[unit] = fold
    return fold_of_unit[units]
