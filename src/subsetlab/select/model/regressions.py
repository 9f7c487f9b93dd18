"""Linear, logistic and Cox regression, each with a ridge penalty that the training rows decide."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV

from subsetlab.basics.ridge import RidgePath
from subsetlab.basics.survival import RiskSets
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.cox import RidgeCox, likeliest_penalty

_LINEAR_PENALTIES = np.geomspace(0.01, 1e5, 29)
#: The linear predictor of what no training row had.
_NEVER = -20.0


def penalised_regression(
    X: np.ndarray, target: Target, horizon: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """The intercepts, and slopes of shape (n_columns, n_outputs). ``X`` is centred and scaled."""
    if target.task == Task.NUMBER:
        ridge = RidgeCV(_LINEAR_PENALTIES).fit(X, target.y)
        return np.array([ridge.intercept_]), ridge.coef_[:, None]
    if target.task == Task.SURVIVAL:
        assert horizon is not None
        slopes = RidgeCox(standardize=False).fit(X, target.y).coef_
        baseline = RiskSets(target.y).cumulative_hazard(horizon, X @ slopes)
        return np.array([np.log(baseline) if baseline else _NEVER]), slopes[:, None]
    if len(target.classes) > 2:
        return _logistic(X, target.y, len(target.classes))
    fits = [_logistic(X, label.astype(int), 2) for label in target.outputs.T]
    intercepts, slopes = zip(*fits, strict=True)
    return np.diff(intercepts).ravel(), np.diff(slopes)[:, :, 0].T


def _logistic(X: np.ndarray, codes: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """With an intercept and slopes for each class, also of two."""
    present = np.unique(codes)
    intercepts, slopes = np.full(n_classes, _NEVER), np.zeros((X.shape[1], n_classes))
    intercepts[present] = 0
    if len(present) > 1:
        flags = codes[:, None] == present
        shares = flags.mean(axis=0)
        variances = np.full(len(X), np.mean(shares * (1 - shares)))
        penalty, _ = likeliest_penalty(RidgePath(X, flags - shares, np.ones(1)), variances)
        with warnings.catch_warnings(
            action="ignore", category=ConvergenceWarning
        ):  # the score is measured anyway
            model = LogisticRegression(C=1 / penalty, tol=1e-6, max_iter=500).fit(X, codes)
        fitted = present[-len(model.intercept_) :]  # of two classes, scikit-learn leaves the first at 0
        intercepts[fitted], slopes[:, fitted] = model.intercept_, model.coef_.T
    return intercepts, slopes
