"""Two models that predict each row from all the others, and that can try one more column cheaply."""

import copy

import numpy as np
from sklearn.linear_model import RidgeCV

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.targets import Target
from subsetlab.basics.ties import merge_ties
from subsetlab.compiled.lanes import padded
from subsetlab.compiled.neighbor_means import BUCKETS, FAR, add_column, neighbor_means
from subsetlab.selectors.blend.targets import groups_of, values_of


def agreement(predicted: np.ndarray, truth: np.ndarray, squared: bool) -> float:
    """The mean correlation of predictions with standardised true columns; if ``squared``, with its sign kept.

    Like ROC AUC, and unlike accuracy, it ignores how predictions are calibrated and how rare a class is.
    """
    covariances = np.einsum("ij,ij->j", predicted, truth) / len(truth)
    correlations = covariances / (predicted.std(axis=0) + 1e-9)
    mean = np.mean(correlations * np.abs(correlations) if squared else correlations)
    # Copies of a column must score alike, whatever the processor makes of the last digits.
    return round(float(mean), 9)


def best_ridge(X: np.ndarray, values: np.ndarray) -> float:
    """The penalty for each row that gives standardised columns the least leave-one-out error."""
    return RidgeCV(np.geomspace(0.01, 1e4, 13)).fit(X, values).alpha_ / len(X)


class RidgeModel:
    """Ridge regression on a growing set of the standardised columns of ``X``, by rank-one updates."""

    def __init__(self, X: np.ndarray, target: Target, ridge: float) -> None:
        n_rows, n_columns = X.shape
        self.X = np.asfortranarray(X)
        self.truth, self.is_number = standardize(target.outputs), target.is_one_number
        self.errors = self.truth
        self.leverages = np.full(n_rows, 1 / n_rows)
        # The chosen columns made orthogonal, and every column's coordinates along them.
        self.basis = np.zeros((n_rows, 0))
        self.coordinates = np.zeros((0, n_columns))
        # Of what is left of each column: its products with the target, and its squared length with the penalty.
        self.cross = X.T @ self.truth
        self.squares = np.full(n_columns, n_rows * (1 + ridge))

    def gains(self) -> np.ndarray:
        """How much each column would lower the penalised training error."""
        return merge_ties(np.sum(self.cross**2, axis=1) / self.squares)

    def _step(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The new direction that a column adds, and the target's coordinates along it."""
        length = np.sqrt(self.squares[column])
        direction = (self.X[:, column] - self.basis @ self.coordinates[:, column]) / length
        return direction, self.cross[column] / length

    def adding(self, column: int) -> "RidgeModel":
        """The model with one more column. This one is unchanged."""
        direction, slopes = self._step(column)
        overlaps = self.X[:, column] @ self.X - self.coordinates[:, column] @ self.coordinates
        overlaps /= np.sqrt(self.squares[column])
        grown = copy.copy(self)
        grown.errors = self.errors - np.outer(direction, slopes)
        grown.leverages = self.leverages + direction**2
        grown.basis = np.column_stack([self.basis, direction])
        grown.coordinates = np.vstack([self.coordinates, overlaps])
        grown.cross = self.cross - np.outer(overlaps, slopes)
        grown.squares = np.maximum(self.squares - overlaps**2, 1e-9)
        return grown

    def predictions_with(self, column: int) -> np.ndarray:
        """Each row's prediction by a model with one more column, fitted to the other rows."""
        direction, slopes = self._step(column)
        errors = self.errors - np.outer(direction, slopes)
        leverages = np.minimum(self.leverages + direction**2, 0.999)
        return self.truth - errors / (1 - leverages[:, None])

    def score_with(self, column: int) -> float:
        # Leaving a row out moves the mean away from it, which would make a useless column look harmful.
        predicted = self.predictions_with(column) + self.truth / (len(self.truth) - 1)
        return agreement(predicted, self.truth, self.is_number)


class NeighborModel:
    """A weighted mean over each row's neighbours, in a growing set of columns. Rows come group by group."""

    def __init__(self, X: np.ndarray, target: Target) -> None:
        n_rows = len(X)
        # Lanes run up to 15 places past a group's end.
        width = padded(n_rows + BUCKETS, BUCKETS)
        self.columns = np.zeros((X.shape[1], width), np.float32)
        self.columns[:, :n_rows] = X.T
        self.values = np.zeros((1, width), np.float32)
        self.values[0, :n_rows] = values_of(target)
        self.truth, self.is_number = standardize(target.outputs), target.is_one_number
        self.group_ends = np.cumsum(np.bincount(groups_of(target)))
        # Squared. Neither the padding nor a row itself is ever a neighbour.
        self.distances = np.zeros((n_rows, width), np.float32)
        self.distances[:, n_rows:] = FAR
        np.fill_diagonal(self.distances, FAR)

    def adding(self, column: int) -> "NeighborModel":
        """The model with one more column. This one is unchanged."""
        grown = copy.copy(self)
        grown.distances = np.empty_like(self.distances)
        add_column(self.distances, self.columns, column, grown.distances)
        return grown

    def predictions_with(self, column: int) -> np.ndarray:
        """Each row's prediction from its neighbours, when one more column counts towards the distance."""
        means = neighbor_means(self.distances, self.columns, column, self.group_ends, self.values)
        return means[:, -self.truth.shape[1] :]

    def score_with(self, column: int) -> float:
        return agreement(self.predictions_with(column), self.truth, self.is_number)
