"""Ridge regression on a label matrix, with no setting left to choose."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from subsetlab.basics.preprocessing import center
from subsetlab.basics.ridge import RidgePath
from subsetlab.multilabel.base import LabelClassifier

#: Penalties, as multiples of a column's mean sum of squares, so that they suit data in any unit.
PENALTIES = np.logspace(-4, 2, 13)


class LabelRidge(LabelClassifier):
    """Ridge regression on the 0/1 labels. A label is predicted where its fitted value is above one half.

    The penalty, and whether to standardise the columns, are chosen by the exact leave-one-out squared error
    on the training rows. For each scaling that is scikit-learn's ``RidgeCV``, in less time.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
    intercept_ : ndarray of shape (n_labels,)
    penalty_ : float
        As a multiple of a column's mean sum of squares.
    standardized_ : bool

    Examples
    --------
    >>> from subsetlab.multilabel import LabelRidge
    >>> model = LabelRidge().fit([[0], [1], [10], [11]], [[1, 0], [1, 0], [0, 1], [0, 1]])
    >>> model.predict([[2]]).tolist()
    [[1, 0]]
    """

    def fit(self, X: Any, y: Any) -> "LabelRidge":
        """``y`` is a label matrix of shape (n_samples, n_labels)."""
        X, Y = self._training_data(X, y)
        if len(X) < 2:
            raise ValueError(f"Leaving one row out needs at least 2 rows; got n_samples={len(X)}.")
        centered, shares = center(X), Y.mean(axis=0)
        targets, deviations = Y - shares, np.sqrt(np.einsum("ij,ij->j", centered, centered) / len(X))
        best = np.inf
        for standardized in (False, True):
            scales = np.where(deviations > 0, deviations, 1.0) if standardized else 1.0
            centered /= scales
            error, penalty, weights = _best_ridge(centered, targets)
            if error < best:
                best, self.penalty_, self.standardized_ = error, penalty, standardized
                self.coef_ = weights.T / scales
        self.intercept_ = shares - self.coef_ @ X.mean(axis=0)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Each label's fitted value minus one half, of shape (n_samples, n_labels)."""
        check_is_fitted(self, "coef_")
        return self._dense(X, reset=False) @ self.coef_.T + self.intercept_ - 0.5

    def predict(self, X: Any) -> np.ndarray:
        """1 where the fitted value is above one half."""
        return (self.decision_function(X) > 0).astype(int)


def _best_ridge(X: np.ndarray, Y: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The lowest leave-one-out error on centred data, with its penalty and weights."""
    unit = np.einsum("ij,ij->", X, X) / X.shape[1] or 1.0
    path = RidgePath(X, Y, unit * PENALTIES)
    # One penalty at a time, as all the residuals of hundreds of labels would fill the memory.
    errors = []
    for place, one_minus_leverage in enumerate(path.one_minus_leverage().T):
        residuals = path.rotated @ path.slopes(place)
        residuals -= Y
        errors.append(np.sum(np.einsum("ij,ij->i", residuals, residuals) / one_minus_leverage**2) / Y.size)
    best = int(np.argmin(errors))
    return float(errors[best]), float(PENALTIES[best]), path.coefficients(best)
