"""One form for classes and for a number, so that the same trees and regressions serve both."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array, column_or_1d

from subsetlab.basics.extremes import explained_extremes, fences
from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.targets import class_codes


def tamed(X: np.ndarray) -> np.ndarray:
    """Standardised columns whose far outliers were first pulled in. Gaussian data loses almost nothing.

    A column that is constant but for its outliers is left as it is, since they are all that it has.
    """
    low, high = fences(X, 0.02)
    return standardize(np.where(high > low, np.clip(X, low, high), X))


@dataclass(frozen=True)
class Target:
    """What is to be predicted.

    Attributes
    ----------
    groups : ndarray of shape (n_samples,)
        Each row's class, counted from 0. For a number, all rows are of group 0.
    values : ndarray of shape (n_samples,)
        What a row adds to its group: 1 for a class, or the number, standardised.
    extremes : ndarray of bool or None
        The rows with a rare large effect, which a sample must not lose.
    """

    groups: np.ndarray
    values: np.ndarray
    extremes: np.ndarray | None = None

    @classmethod
    def of_classes(cls, y: Any) -> Self:
        codes = class_codes(y)
        return cls(codes, np.ones(len(codes)))

    @classmethod
    def of_number(cls, y: Any) -> Self:
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=float, input_name="y"), warn=True)
        if not np.ptp(y):
            raise ValueError(f"There is nothing to explain: the target is the same in all {len(y)} rows.")
        return cls(np.zeros(len(y), np.intp), standardize(y[:, None]).ravel())

    def tamed(self, X: Any) -> "Target":
        """With a number's far outliers pulled in, but no further than those that a column of ``X`` explains."""
        if not self.is_number:
            return self
        extremes = explained_extremes(X, self.values)
        # Closer fences than a column's, as every column is judged by the target's outliers.
        limits = np.append(fences(self.values, 0.05), self.values[extremes])
        values = self.values if limits[0] == limits[1] else np.clip(self.values, limits.min(), limits.max())
        return replace(self, values=standardize(values[:, None]).ravel(), extremes=extremes)

    @property
    def is_number(self) -> bool:
        return not self.groups.any()

    def take(self, rows: np.ndarray) -> "Target":
        return Target(
            self.groups[rows], self.values[rows], None if self.extremes is None else self.extremes[rows]
        )

    def matrix(self) -> np.ndarray:
        """A standardised column for each group, so that a rare class counts as much as a common one.

        Two classes need only the second's column.
        """
        matrix = np.zeros((len(self.groups), self.groups.max() + 1))
        matrix[np.arange(len(matrix)), self.groups] = self.values
        return standardize(matrix[:, 1:] if matrix.shape[1] == 2 else matrix)

    def sample(self, max_rows: int, generator: np.random.Generator) -> np.ndarray:
        """About ``max_rows`` rows or fewer, group by group. Only the largest classes lose rows."""
        counts = np.bincount(self.groups)
        allowance, left = 0, max_rows
        for place, count in enumerate(np.sort(counts)):
            allowance = max(2, left // (len(counts) - place))
            left -= min(count, allowance)
        shuffled = generator.permutation(len(self.groups))
        if self.extremes is not None:
            spared = shuffled[self.extremes[shuffled]][: max_rows // 20]
            shuffled = np.concatenate([spared, shuffled[~np.isin(shuffled, spared)]])
        grouped = shuffled[np.argsort(self.groups[shuffled], kind="stable")]
        members = np.split(grouped, np.cumsum(counts)[:-1])
        return np.concatenate([rows[:allowance] for rows in members])
