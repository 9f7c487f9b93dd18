"""Least squares for forward selection, in a form that keeps a sparse table sparse."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import maxabs_scale

from subsetlab.basics.preprocessing import center, column_variances, dense, without_offsets
from subsetlab.objectives import LeastSquaresLoss
from subsetlab.search.rank_one import LinearFit


class ForwardLoss:
    """As much of the least-squares loss as ``greedy_order`` needs, without ever centring or copying the table.

    Unlike ``LeastSquaresLoss``, it cannot score masks.

    Parameters
    ----------
    table : array or sparse array of shape (n_samples, n_features)
        The columns must be of moderate size, as ranks are.
    target : ndarray of shape (n_samples, n_targets)
        The numbers to be explained.
    """

    def __init__(self, table: Any, target: np.ndarray) -> None:
        self.table = table
        self.n_features = table.shape[1]
        self.variances = column_variances(table)
        self.varies = self.variances > 1e-15
        self.lengths = np.sqrt(table.shape[0] * np.where(self.varies, self.variances, np.inf))
        self.target = center(target)
        if not self.target.any():
            raise ValueError(
                f"There is nothing to explain: the target is the same in all {len(target)} rows."
            )
        self.target /= np.linalg.norm(self.target)
        self.cross = self._products(self.target)
        self._last_pick = -1

    def _products(self, centered: np.ndarray) -> np.ndarray:
        """With the centred unit columns. A column's mean drops out, as the other side is centred."""
        return self.table.T @ centered / self.lengths[:, None]

    def gram_rows(self, chosen: Any) -> np.ndarray:
        """One column's correlation with every column. The last is kept, as each pick asks for it twice."""
        if chosen != self._last_pick:
            column = center(dense(self.table[:, [chosen]])) / self.lengths[chosen]
            self._last_pick, self._last_row = chosen, self._products(column).ravel()
        return self._last_row


def least_squares_loss(X: Any, target: np.ndarray) -> LinearFit:
    """The loss of a linear fit to ``target``, for forward selection on a dense or a sparse table."""
    if not sparse.issparse(X):
        return LeastSquaresLoss(X, target)
    table = sparse.csc_array(maxabs_scale(without_offsets(X)))
    return ForwardLoss(table, np.reshape(target, (len(target), -1)).astype(float))
