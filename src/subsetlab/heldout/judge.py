"""The model and the metric that score a set of columns on held-out rows."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from subsetlab.basics.auc import mean_auc
from subsetlab.basics.preprocessing import center, dense, moments, standardize
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.cox import RidgeCox, concordance
from subsetlab.heldout.ridge_forest import RidgeForest, RidgeForestClassifier

#: A model is given at most so many columns or, if that is more, as many as make ``_MODEL_CELLS`` cells.
_MODEL_COLUMNS, _MODEL_CELLS = 1000, 1_000_000


class Score(NamedTuple):
    value: float
    #: Among rows that tie, a column of noise can raise the AUC by luck, but it hardly ever improves this: half
    #: the default model's R² for the classes as 0/1 numbers, which spans as much as AUC. Or else ``value`` again.
    fit: float
    #: How much these rows count in a mean. For R² that is their share of the target's variation.
    weight: float = 1.0
    #: A z statistic for how the predictions follow the target's changes from each row to the next.
    changes: float = 0.0
    #: The share of the default model's predictions of classes that repeat an earlier one.
    ties: float = 0.0


def model_columns(n_rows: int) -> int:
    """Of more columns than this, a model is given those most correlated with the target in its training rows."""
    return max(_MODEL_COLUMNS, _MODEL_CELLS // n_rows)


@dataclass(frozen=True)
class Judge:
    """By default ``RidgeForest``, scored by R² or AUC, and for survival ``RidgeCox``, scored by concordance.

    Higher is better, and NaN is no score.
    """

    seed: int
    model: Any = None
    scorer: Any = None
    class_weight: str | None = None

    def default_model(self, task: str) -> Any:
        if task == Task.NUMBER:
            return RidgeForest(self.seed)
        return RidgeForestClassifier(self.class_weight, self.seed)

    def scores(
        self, X: Any, target: Target, parts: np.ndarray | None, tests: list[tuple[Any, Target]]
    ) -> list[Score]:
        """Fit one model, and score it on each set of test rows. With no column, it predicts the average."""
        used = _screened(X, target)
        with warnings.catch_warnings(action="ignore"):  # hundreds of fits would repeat each one
            is_default = self.model is None or not len(used)
            if is_default and target.task == Task.SURVIVAL:
                model = RidgeCox().fit(dense(X[:, used]), target.y)
            elif is_default:
                model = self.default_model(target.task).fit(dense(X[:, used]), target.y, parts)
            else:
                model = clone(self.model).fit(dense(X[:, used]), target.y.copy())
            return [self._score(model, dense(X_test[:, used]), truth, target) for X_test, truth in tests]

    def _score(self, model: Any, X: np.ndarray, truth: Target, training: Target) -> Score:
        if truth.task == Task.SURVIVAL:
            risks = model.predict(X)
            value = concordance(truth.y, risks)
            return Score(value, value, changes=_changes(truth.outputs, risks[:, None]))
        if self.scorer is not None:
            value = self._own_score(model, X, truth.y)
            predicted = Target(truth.task, model.predict(X), truth.classes)
            return Score(value, value, changes=_changes(truth.outputs, predicted.outputs))
        if truth.task == Task.NUMBER:
            return r2_score(truth, training, np.reshape(model.predict(X), (len(X), -1)))
        is_labels = truth.task == Task.MULTILABEL
        flags = truth.y if is_labels else truth.y[:, None] == model.classes_
        known = training.y if is_labels else training.y[:, None] == model.classes_
        if isinstance(model, RidgeForestClassifier):
            predictions = model.raw_probabilities(X)
            fit = 1 - np.sum((flags - predictions) ** 2) / np.sum((flags - known.mean(axis=0)) ** 2)
            ties = 1 - len(np.unique(predictions[:, -1].round(9))) / len(X)
            value = mean_auc(flags, predictions)
            return Score(value, fit / 2, changes=_changes(flags, predictions), ties=ties)
        predictions = _class_scores(model, X)
        value = mean_auc(flags, predictions)
        return Score(value, value, changes=_changes(flags, predictions))

    def _own_score(self, model: Any, X: np.ndarray, y: np.ndarray) -> float:
        try:
            return float(self.scorer(model, X, y))
        except AttributeError as error:
            raise ValueError(f"The model cannot be scored by this metric: {error}") from error
        except ValueError:  # as when these rows lack a class; the metric itself was tried on all rows
            return np.nan


def r2_score(truth: Target, training: Target, predictions: np.ndarray) -> Score:
    """Against the training mean, so that using no column scores exactly 0."""
    spread = np.sum((truth.outputs - training.outputs.mean(axis=0)) ** 2)
    value = 1 - np.sum((truth.outputs - predictions) ** 2) / spread if spread else np.nan
    return Score(value, value, spread, _changes(truth.outputs, predictions))


def _screened(X: Any, target: Target) -> np.ndarray:
    most = model_columns(X.shape[0])
    if X.shape[1] <= most:
        return np.arange(X.shape[1])
    strengths = linear_strengths(X, moments(X)[1], standardize(target.outputs))
    return np.sort(np.argsort(-strengths, kind="stable")[:most])


def linear_strengths(X: Any, variances: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Each column's squared correlations with the standardised outputs, summed, up to a common factor."""
    return np.sum((X.T @ outputs) ** 2, axis=1) / np.where(variances > 0, variances, np.inf)


def _changes(truth: np.ndarray, predictions: np.ndarray) -> float:
    if len(truth) < 3:
        return 0.0
    steps, predicted_steps = (center(np.diff(part.astype(float), axis=0)) for part in (truth, predictions))
    products = np.sum(steps * predicted_steps, axis=1)
    return float(products.sum() / (np.linalg.norm(products) or 1.0))


def _class_scores(model: Any, X: np.ndarray) -> np.ndarray:
    """A column for each class or label, which is higher where it is likelier."""
    if hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    if not hasattr(model, "predict_proba"):
        raise ValueError("The model gives no probabilities, which AUC needs. Name another --metric.")
    scores = model.predict_proba(X)
    return np.column_stack([label[:, -1] for label in scores]) if isinstance(scores, list) else scores
