"""L1-penalised logistic regressions along a path of penalties, one for each class against the rest.

scikit-learn is retiring liblinear, its fast solver for these, and saga takes minutes on a wide table. So each fit
is a series of weighted fits of scikit-learn's Lasso, which is Newton's method as glmnet uses it.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from subsetlab.template import descending

#: So many columns may join a fit at once, or as many as it has.
_NEW_COLUMNS = 30
#: A row that is predicted with certainty keeps this weight, so that nothing is divided by zero.
_LEAST_VARIANCE = 1e-5
_NEWTON_STEPS = 50


def first_strength(X: np.ndarray, members: np.ndarray) -> float:
    """The value of scikit-learn's ``C`` above which a column gets a weight. The intercept has no penalty."""
    steepest = np.abs(X.T @ (members - members.mean(axis=0))).max()
    return 1 / max(steepest, 1e-12)


def logistic_path(
    X: np.ndarray, members: np.ndarray, strengths: np.ndarray, tol: float = 1e-4
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each of the rising values of ``C``, the weights, of shape (columns, classes), and the intercepts.

    ``members`` has a 0/1 column for each class. Most weights are zero. So a fit gets only the columns that have a
    weight and those of the steepest gradients, until no other gradient passes the penalty. The result is that of
    a fit to all columns.
    """
    weights = np.zeros((X.shape[1], members.shape[1]))
    intercepts = logit(members.mean(axis=0))
    gradients = np.abs(X.T @ (members - members.mean(axis=0)))
    for strength in strengths:
        given = weights != 0
        unsettled = np.flatnonzero(given.any(axis=0) | np.any(strength * gradients > 1, axis=0))
        while len(unsettled):
            for label in unsettled:
                given[_candidates(gradients[:, label], given[:, label]), label] = True
                columns = given[:, label]
                start = (weights[columns, label], intercepts[label])
                fitted = _fit(X[:, columns], members[:, label], strength, start, tol)
                weights[columns, label], intercepts[label] = fitted
            errors = members[:, unsettled] - expit(X @ weights[:, unsettled] + intercepts[unsettled])
            gradients[:, unsettled] = np.abs(X.T @ errors)
            unsettled = np.flatnonzero(np.any((strength * gradients > 1) & ~given, axis=0))
        yield weights.copy(), intercepts.copy()


def summed_log_loss(
    X: np.ndarray, members: np.ndarray, weights: np.ndarray, intercepts: np.ndarray | float
) -> float:
    """Over the rows and the classes."""
    margins = (2 * members - 1) * (X @ weights + intercepts)
    return float(np.logaddexp(0, -margins).sum())


def _candidates(gradients: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The columns with the steepest gradients, among those that the fit has not been given."""
    steepest = descending(gradients)
    return steepest[~given[steepest]][: max(_NEW_COLUMNS, given.sum())]


def _fit(
    X: np.ndarray, member: np.ndarray, strength: float, start: tuple[np.ndarray, float], tol: float
) -> tuple[np.ndarray, float]:
    """One class's weights and intercept. It stops once a step gains less than ``tol`` of the penalised loss."""

    def penalised_loss(weights: np.ndarray, intercept: float) -> float:
        return summed_log_loss(X, member, weights, intercept) + np.abs(weights).sum() / strength

    weights, intercept = start
    loss = penalised_loss(weights, intercept)
    for _ in range(_NEWTON_STEPS):
        new_weights, new_intercept = _newton_step(X, member, strength, weights, intercept, tol)
        # Where a class is nearly separated, a whole step can overshoot.
        while penalised_loss(new_weights, new_intercept) > (1 + tol) * loss:
            new_weights = (weights + new_weights) / 2
            new_intercept = (intercept + new_intercept) / 2
        weights, intercept = new_weights, new_intercept
        previous_loss, loss = loss, penalised_loss(weights, intercept)
        if previous_loss - loss < tol * loss:
            break
    return weights, intercept


def _newton_step(
    X: np.ndarray, member: np.ndarray, strength: float, weights: np.ndarray, intercept: float, tol: float
) -> tuple[np.ndarray, float]:
    margins = X @ weights + intercept
    probabilities = expit(margins)
    variances = np.maximum(probabilities * (1 - probabilities), _LEAST_VARIANCE)
    response = margins + (member - probabilities) / variances
    column_means = np.average(X, axis=0, weights=variances)
    response_mean = np.average(response, weights=variances)
    roots = np.sqrt(variances)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the next step goes on
        _, path, _ = lasso_path(
            (X - column_means) * roots[:, None],
            (response - response_mean) * roots,
            alphas=[1 / (strength * len(X))],
            coef_init=weights.copy(),
            tol=tol,
            max_iter=100,
        )
    return path[:, 0], response_mean - column_means @ path[:, 0]
