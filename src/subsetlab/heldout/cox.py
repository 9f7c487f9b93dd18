"""The model and the score that judge columns for survival: a ridge Cox model, and Harrell's concordance."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator

from subsetlab.basics.ridge import RidgePath
from subsetlab.basics.survival import RiskSets
from subsetlab.compiled.concordance import concordant_pairs
from subsetlab.heldout.ridge_forest import RidgeForest

#: Ridge penalties on standardised columns. Even the least keeps a column that parts the rows exactly finite.
_PENALTIES = np.geomspace(0.1, 1e5, 31)
#: Log hazards that lie further below the highest would underflow.
_LOG_RANGE = 600


def concordance(y: np.ndarray, risks: np.ndarray) -> float:
    """Of the pairs of rows of which one is known to have the event first, the share where its risk is higher.

    Equal risks count half. It is NaN if there is no such pair.
    """
    order = np.lexsort([y["event"], -y["time"]])
    ranks = np.unique(risks, return_inverse=True)[1]
    concordant, comparable = concordant_pairs(y["event"][order], y["time"][order], ranks[order])
    return concordant / comparable if comparable else np.nan


def likeliest_penalty(path: RidgePath, variances: np.ndarray) -> tuple[float, np.ndarray]:
    """The ridge penalty of the highest marginal likelihood, and the information along each of the path's axes.

    The path's outputs are residuals without any column, and ``variances`` are theirs, for each row. The likelihood
    is approximated by a parabola there, so that no model has to be fitted.
    """
    information = variances @ path.rotated**2
    precisions = information[:, None] + _PENALTIES
    gains = np.mean(path.cross**2, axis=1, keepdims=True) / precisions
    likelihoods = np.sum(gains - np.log(precisions / _PENALTIES), axis=0)
    return float(_PENALTIES[likelihoods.argmax()]), information


class RidgeCox(BaseEstimator):
    """Cox's proportional hazards model on standardised columns, with a ridge penalty.

    ``y`` has the fields ``event`` and ``time``. ``predict`` gives the log of a row's hazard, relative to that of the
    mean row, and holds each value to the training range.

    Parameters
    ----------
    penalty : float, default=None
        Half of it times the squared coefficients is taken from the log partial likelihood. If None, the one of the
        highest marginal likelihood.
    standardize : bool, default=True
        If False, the penalty is on the coefficients of the columns as they are.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        In the columns' own units.
    """

    def __init__(self, penalty: float | None = None, standardize: bool = True) -> None:
        self.penalty = penalty
        self.standardize = standardize

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self._low, self._high, self._center = X.min(axis=0), X.max(axis=0), X.mean(axis=0)
        self.coef_ = np.zeros(X.shape[1])
        if not np.any(self._high > self._low) or not y["event"].any():
            return self
        scales = np.where(self._high > self._low, X.std(axis=0) if self.standardize else 1, np.inf)
        risk_sets = RiskSets(y)
        path = RidgePath(X / scales, risk_sets.residuals()[:, None], _PENALTIES)
        likeliest, information = likeliest_penalty(path, risk_sets.expected_events())
        self.penalty_ = likeliest if self.penalty is None else self.penalty
        # In these units the loss is about equally curved in all directions, so that a few steps find its minimum.
        units = np.maximum(information + self.penalty_, 1e-8) ** -0.5

        def loss(position: np.ndarray) -> tuple[float, np.ndarray]:
            slopes = units * position
            log_hazards = path.rotated @ slopes
            log_hazards = np.maximum(log_hazards - log_hazards.max(), -_LOG_RANGE)
            value = self.penalty_ * slopes @ slopes / 2 - risk_sets.log_likelihood(log_hazards)
            gradient = self.penalty_ * slopes - risk_sets.residuals(log_hazards) @ path.rotated
            return value, units * gradient

        found = minimize(loss, np.zeros(len(units)), jac=True, method="L-BFGS-B", options={"ftol": 1e-13})
        self.coef_ = path.along_columns(units * found.x) / scales
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (np.clip(X, self._low, self._high) - self._center) @ self.coef_


class ResidualForest(RidgeForest):
    """A model of survival that follows curves and interactions: ``RidgeForest`` on the martingale residuals."""

    def fit(self, X: np.ndarray, y: np.ndarray, parts: np.ndarray | None = None) -> Self:
        return super().fit(X, RiskSets(y).residuals(), parts)
