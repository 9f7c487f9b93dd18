"""Linear, logistic and Cox regression, each with a ridge penalty that the training rows decide."""

import warnings
from collections.abc import Callable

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
#: A logistic or Cox model is fitted so many times, each with the penalty that the last suggests, within this range.
_ROUNDS, _PENALTY_RANGE = 4, (0.01, 1e5)
#: Larger log hazards, as from a column that gives the time away, would overflow.
_LARGEST = 300


def penalised_regression(
    X: np.ndarray, target: Target, horizon: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """The intercepts, and slopes of shape (n_columns, n_outputs). ``X`` is centred and scaled."""
    if target.task == Task.NUMBER:
        ridge = RidgeCV(_LINEAR_PENALTIES).fit(X, target.y)
        return np.array([ridge.intercept_]), ridge.coef_[:, None]
    if target.task == Task.SURVIVAL:
        assert horizon is not None
        return _cox(X, target.y, horizon)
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
        model = _likeliest_logistic(X, codes)
        fitted = present[-len(model.intercept_) :]  # of two classes, scikit-learn leaves the first at 0
        intercepts[fitted], slopes[:, fitted] = model.intercept_, model.coef_.T
    return intercepts, slopes


def _likeliest_logistic(X: np.ndarray, codes: np.ndarray) -> LogisticRegression:
    flags = codes[:, None] == np.unique(codes)
    shares = flags.mean(axis=0)
    model = LogisticRegression(tol=1e-6, max_iter=500, warm_start=True)

    def fit(penalty: float) -> tuple[np.ndarray, np.ndarray]:
        with warnings.catch_warnings(
            action="ignore", category=ConvergenceWarning
        ):  # its score is measured anyway
            probabilities = model.set_params(C=1 / penalty).fit(X, codes).predict_proba(X)
        return model.coef_, np.mean(probabilities * (1 - probabilities), axis=1)

    _fit_likeliest(fit, X, flags - shares, np.full(len(X), np.mean(shares * (1 - shares))))
    return model


def _cox(X: np.ndarray, y: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """The intercept is the log of the baseline's cumulative hazard at the horizon."""
    risk_sets = RiskSets(y)

    def fit(penalty: float) -> tuple[np.ndarray, np.ndarray]:
        slopes = RidgeCox(penalty, standardize=False).fit(X, y).coef_
        return slopes[None], risk_sets.expected_events(np.clip(X @ slopes, -_LARGEST, _LARGEST))

    slopes = _fit_likeliest(fit, X, risk_sets.residuals()[:, None], risk_sets.expected_events()).T
    baseline = risk_sets.cumulative_hazard(horizon, np.clip(X @ slopes[:, 0], -_LARGEST, _LARGEST))
    return np.array([np.log(baseline) if baseline else _NEVER]), slopes


def _fit_likeliest(
    fit: Callable[[float], tuple[np.ndarray, np.ndarray]],
    X: np.ndarray,
    residuals: np.ndarray,
    variances: np.ndarray,
) -> np.ndarray:
    """``fit`` takes a penalty, and gives a row of slopes for each output and the variance of each row's residual.

    The first penalty is too high where effects are strong. That hardly changes the order of the predictions, but it
    draws them to their mean. So MacKay's updates follow, toward the highest marginal likelihood.
    """
    path = RidgePath(X, residuals, np.ones(1))
    penalty, _ = likeliest_penalty(path, variances)
    for _ in range(_ROUNDS):
        slopes, variances = fit(penalty)
        information = variances @ path.rotated**2
        n_effective = len(slopes) * np.sum(information / (information + penalty))
        penalty = np.clip(n_effective / (np.sum(slopes**2) or np.inf), *_PENALTY_RANGE)
    return slopes
