"""L1-penalised logistic regressions along a path of penalties, one for each class against the rest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from subsetlab.template import descending

#: liblinear penalises the intercept too; this makes that penalty slight.
INTERCEPT_SCALING = 10
#: So many columns may join a fit at once, or as many as it has.
_NEW_COLUMNS = 30


def logistic_path(
    X: np.ndarray, members: np.ndarray, strengths: np.ndarray, random_state: Any, tol: float = 1e-4
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each of scikit-learn's ``C``, the weights, of shape (columns, classes), and the intercepts.

    ``members`` has a 0/1 column for each class. liblinear copies its whole input for every fit, and most weights
    are zero. So it gets only the columns that have a weight and those of the steepest gradients, until no
    other gradient passes the penalty. The result is that of a fit to all columns.
    """
    weights = np.zeros((X.shape[1], members.shape[1]))
    intercepts = np.zeros(members.shape[1])
    gradients = np.abs(X.T @ (members - members.mean(axis=0)))
    for strength in strengths:
        model = LogisticRegression(
            C=strength,
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=INTERCEPT_SCALING,
            tol=tol,
            random_state=random_state,
        )
        given = weights != 0
        unsettled = np.arange(members.shape[1])
        while len(unsettled):
            for label in unsettled:
                given[_candidates(strength * gradients[:, label], given[:, label]), label] = True
                model.fit(X[:, given[:, label]], members[:, label])
                weights[given[:, label], label] = model.coef_[0]
                intercepts[label] = model.intercept_[0]
            errors = members[:, unsettled] - expit(X @ weights[:, unsettled] + intercepts[unsettled])
            gradients[:, unsettled] = np.abs(X.T @ errors)
            unsettled = np.flatnonzero(np.any((strength * gradients > 1) & ~given, axis=0))
        yield weights.copy(), intercepts.copy()


def _candidates(gradients: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The columns with the steepest gradients, among those that the fit has not been given."""
    steepest = descending(gradients)
    return steepest[~given[steepest]][: max(_NEW_COLUMNS, given.sum())]
