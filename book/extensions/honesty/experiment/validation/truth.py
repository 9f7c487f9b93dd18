"""What a fixed formula's score and calibration really are, from a very large sample and without the package."""

import numpy as np
import pandas as pd
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score

from honesty.experiment.validation.cohorts import HORIZON, Cohort

#: Each row is compared with so many others. All pairs would take too long.
_PARTNERS = 50
#: Of three classes, the calibration of this one is measured.
CALIBRATED_CLASS = "high"


def linear_predictors(formula: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """From a formula's table, for numbers without gaps. With three classes, there is a column for each.

    ``predict`` would not do, as it rounds all very high risks to 1.
    """
    coefficients = formula.filter(like="coefficient")
    terms = formula[1:]
    values = np.clip(frame[terms["column"]].to_numpy(), terms["low"].to_numpy(), terms["high"].to_numpy())
    predictors = coefficients.iloc[0].to_numpy() + values @ coefficients[1:].to_numpy()
    return pd.DataFrame(predictors, columns=coefficients.columns.str.removeprefix("coefficient "))


def concordance(y: np.ndarray, risks: np.ndarray) -> float:
    """Harrell's, for rows in a random order and events that are not tied."""
    concordant = comparable = 0.0
    for step in range(1, _PARTNERS + 1):
        is_first = y["event"] & (y["time"] < np.roll(y["time"], step))
        concordant += np.sum(1 + np.sign(risks - np.roll(risks, step))[is_first]) / 2
        comparable += is_first.sum()
    return concordant / comparable


def cox_slope(event: np.ndarray, time: np.ndarray, predictor: np.ndarray) -> float:
    """The root of the partial likelihood's derivative, for events that are not tied."""
    latest_first = np.argsort(-time)
    event, predictor = event[latest_first], predictor[latest_first]

    def derivative(slope: float) -> float:
        hazards = np.exp(slope * predictor)
        means_at_risk = np.cumsum(hazards * predictor) / np.cumsum(hazards)
        return np.sum((predictor - means_at_risk)[event])

    return optimize.brentq(derivative, -5, 5, xtol=1e-6)


def true_score(task: str, y: np.ndarray, predictors: pd.DataFrame) -> float:
    if task == "three_classes":
        return roc_auc_score(y[:, None] == predictors.columns.to_numpy(), special.softmax(predictors, axis=1))
    score = {"classes": roc_auc_score, "number": r2_score, "survival": concordance}[task]
    return score(y, predictors["coefficient"].to_numpy())


def true_calibration(task: str, sample: Cohort, predictors: pd.DataFrame) -> tuple[float, float]:
    """The observed mean less the predicted one, and the calibration slope."""
    if task == "three_classes":
        others = special.logsumexp(predictors.drop(columns=CALIBRATED_CLASS), axis=1)
        y, predictor = sample.y == CALIBRATED_CLASS, predictors[CALIBRATED_CLASS].to_numpy() - others
    else:
        y, predictor = sample.y, predictors["coefficient"].to_numpy()

    if task == "number":
        return np.mean(y - predictor), np.polyfit(predictor, y, 1)[0]
    if task == "survival":
        risks = 1 - np.exp(-np.exp(predictor))
        slope = cox_slope(y["event"] & (y["time"] <= HORIZON), y["time"], predictor)
        return np.mean((sample.event_times <= HORIZON) - risks), slope
    regression = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    return np.mean(y - special.expit(predictor)), regression.fit(predictor[:, None], y).coef_[0, 0]
