"""The benchmark's folds: a seeded sample of a table's rows, dealt out so that every method meets the same ones."""

import hashlib
from dataclasses import dataclass

import numpy as np

from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset
from subsetlab.protocols.splits import Split, split


@dataclass(frozen=True)
class Folds:
    """Which rows and columns of a table are used, and the fold in which each of those rows is a test row."""

    rows: np.ndarray
    columns: np.ndarray
    fold_of_row: np.ndarray
    #: The target of those rows. Classes are numbered from 0, so that a selector need not handle text.
    y: np.ndarray
    #: The classes that have fewer rows than there are folds.
    left_out: list[str]

    def split(self, data: Dataset, fold: int) -> "Fold":
        """One fold's training and test rows, with missing values filled in from the training rows."""
        part = split(data.X[np.ix_(self.rows, self.columns)], self.y, self.fold_of_row == fold)
        return Fold(part.X, part.y, part.X_test, part.y_test, folds=self)

    def checksum(self) -> str:
        """Equal for two runs only if they used the same rows, columns and folds. It never reads as a number."""
        parts = [self.rows.tolist(), self.columns.tolist(), self.fold_of_row.tolist()]
        return "x" + hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


@dataclass
class Fold(Split):
    """A split that knows the folds that it is one of."""

    folds: Folds


def draw_folds(
    data: Dataset, n_folds: int, max_rows: int, max_columns: int | None, seed: int, predicted: Task
) -> Folds:
    """Sample the rows and the columns, and deal the rows into folds; classes are dealt one by one."""
    needs_labels = predicted == Task.MULTILABEL
    if data.y is None or (data.y.ndim == 2) != needs_labels:
        needed = "a list of 0/1 columns" if needs_labels else "one column"
        raise ValueError(f"The benchmark scores subsets by prediction: set `target` to {needed}.")
    stratified = predicted == Task.CLASSES
    # NumPy promises that RandomState's stream never changes, so later runs meet the stored folds again.
    generator = np.random.RandomState(seed)
    rows = generator.permutation(len(data.X))[:max_rows]
    columns = np.sort(generator.permutation(data.X.shape[1])[:max_columns])

    left_out = []
    grouped = np.arange(len(rows))
    if stratified:
        classes, codes, counts = np.unique(data.y[rows], return_inverse=True, return_counts=True)
        if np.count_nonzero(counts >= n_folds) < 2:
            raise ValueError(
                f"Fewer than two of the {len(classes)} classes have a row for each of the {n_folds} folds. "
                "If the target is a number, set `task` to 'number'."
            )
        left_out = [str(name) for name in classes[counts < n_folds]]
        kept = counts[codes] >= n_folds
        rows = rows[kept]
        grouped = np.argsort(codes[kept], kind="stable")
    if len(rows) < 4 * n_folds:
        raise ValueError(f"{n_folds} folds need at least {4 * n_folds} rows; got {len(rows)}.")

    # The rows stay shuffled, so that a tie between neighbours favours no class.
    fold_of_row = np.empty(len(rows), int)
    fold_of_row[grouped] = np.arange(len(rows)) % n_folds
    y = np.unique(data.y[rows], return_inverse=True)[1] if stratified else data.y[rows]
    return Folds(rows, columns, fold_of_row, y, left_out)
