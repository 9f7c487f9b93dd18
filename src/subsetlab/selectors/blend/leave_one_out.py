"""Two models that predict each row's number from all the others, and that can try one more column cheaply."""

import copy

import numpy as np

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.ties import merge_ties
from subsetlab.compiled.lanes import padded
from subsetlab.compiled.neighbor_means import BUCKETS, FAR, add_column, neighbor_means


def signed_squared_correlation(predicted: np.ndarray, truth: np.ndarray) -> float:
    """The squared correlation of predictions with a standardised number, with its sign kept."""
    correlation = predicted @ truth / len(truth) / (predicted.std() + 1e-9)
    # Copies of a column must score alike, whatever the processor makes of the last digits.
    return round(float(correlation * abs(correlation)), 9)


class RidgeModel:
    """Ridge regression on a growing set of the standardised columns of ``X``, by rank-one updates."""

    def __init__(self, X: np.ndarray, y: np.ndarray, ridge: float) -> None:
        n_rows, n_columns = X.shape
        self.X = np.asfortranarray(X)
        self.truth = standardize(y[:, None]).ravel()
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
        return merge_ties(self.cross**2 / self.squares)

    def _step(self, column: int) -> tuple[np.ndarray, float]:
        """The new direction that a column adds, and the target's coordinate along it."""
        length = np.sqrt(self.squares[column])
        direction = (self.X[:, column] - self.basis @ self.coordinates[:, column]) / length
        return direction, self.cross[column] / length

    def adding(self, column: int) -> "RidgeModel":
        """The model with one more column. This one is unchanged."""
        direction, slope = self._step(column)
        overlaps = self.X[:, column] @ self.X - self.coordinates[:, column] @ self.coordinates
        overlaps /= np.sqrt(self.squares[column])
        grown = copy.copy(self)
        grown.errors = self.errors - slope * direction
        grown.leverages = self.leverages + direction**2
        grown.basis = np.column_stack([self.basis, direction])
        grown.coordinates = np.vstack([self.coordinates, overlaps])
        grown.cross = self.cross - slope * overlaps
        grown.squares = np.maximum(self.squares - overlaps**2, 1e-9)
        return grown

    def predictions_with(self, column: int) -> np.ndarray:
        """Each row's prediction by a model with one more column, fitted to the other rows."""
        direction, slope = self._step(column)
        errors = self.errors - slope * direction
        leverages = np.minimum(self.leverages + direction**2, 0.999)
        return self.truth - errors / (1 - leverages)

    def score_with(self, column: int) -> float:
        # Leaving a row out moves the mean away from it, which would make a useless column look harmful.
        predicted = self.predictions_with(column) + self.truth / (len(self.truth) - 1)
        return signed_squared_correlation(predicted, self.truth)


class NeighborModel:
    """A weighted mean over each row's neighbours, in a growing set of columns."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        n_rows = len(X)
        width = padded(n_rows, BUCKETS)
        self.columns = np.zeros((X.shape[1], width), np.float32)
        self.columns[:, :n_rows] = X.T
        self.values = np.zeros((1, width), np.float32)
        self.values[0, :n_rows] = y
        self.truth = standardize(y[:, None]).ravel()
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
        return neighbor_means(self.distances, self.columns, column, self.values)

    def score_with(self, column: int) -> float:
        return signed_squared_correlation(self.predictions_with(column), self.truth)
