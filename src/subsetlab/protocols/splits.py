"""Training and test rows. Whatever is learnt here is learnt from the training rows."""

from dataclasses import dataclass

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split

from subsetlab.datasets import Dataset


@dataclass
class Split:
    """Training rows ``X`` and ``y``, and test rows ``X_test`` and ``y_test``."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def keep(self, columns: np.ndarray) -> "Split":
        """The same rows, with only these features."""
        return Split(self.X[:, columns], self.y, self.X_test[:, columns], self.y_test)


def impute(X: np.ndarray, training: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Fill missing values with the median of the training rows, or 0 where those have none."""
    if not np.isnan(X).any():
        return X
    return SimpleImputer(strategy="median", keep_empty_features=True).fit(X[training]).transform(X)


def split(X: np.ndarray, y: np.ndarray, test_rows: np.ndarray) -> Split:
    X = impute(X, ~test_rows)
    return Split(X[~test_rows], y[~test_rows], X[test_rows], y[test_rows])


def draw_test_rows(n_rows: int, size: float, seed: int, classes: np.ndarray | None = None) -> np.ndarray:
    """A mask of a share, or a count, of the rows; stratified if ``classes`` are given."""
    _, test = train_test_split(np.arange(n_rows), test_size=size, stratify=classes, random_state=seed)
    return np.isin(np.arange(n_rows), test)


def classes_of(data: Dataset) -> np.ndarray:
    if data.y is None or data.y.ndim != 1:
        raise ValueError(
            "This notebook scores subsets by classification: set `target` to one column of classes."
        )
    return data.y


def stratified_split(data: Dataset, share: float, seed: int) -> Split:
    """Hold out ``share`` of the rows of each class. Gaps are filled from the training rows."""
    y = classes_of(data)
    return split(data.X, y, draw_test_rows(len(y), share, seed, y))


def angle_split(data: Dataset, seed: int) -> Split:
    """Alternate blocks of 45 degrees, so that most test views have no near copy among the training views."""
    if data.angles is None:
        raise ValueError("Only coil20 and coil100 can be split by angle.")
    block = (data.angles + 20 * seed) // 45  # each seed turns the blocks by 20 degrees
    return split(data.X, classes_of(data), block % 2 == 1)


def multilabel_split(data: Dataset, kind: str, seed: int) -> Split:
    """Seed 0 is the given split and other seeds redraw it; "inner" splits the given training part 75/25."""
    if data.y is None or data.y.ndim != 2:
        raise ValueError("This notebook needs several labels: set `target` to a list of 0/1 columns.")
    given = draw_test_rows(len(data.X), 0.3, 0) if data.test_rows is None else data.test_rows
    if kind == "inner":
        return split(data.X[~given], data.y[~given], draw_test_rows(int(np.sum(~given)), 0.25, seed))
    test_rows = given if seed == 0 else draw_test_rows(len(given), int(given.sum()), seed)
    return split(data.X, data.y, test_rows)
