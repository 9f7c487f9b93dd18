"""The default model: a ridge regression and a forest, averaged.

Alone, the first residuals curves and the second wastes a smooth trend, and either would misjudge some tables.
"""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from subsetlab.basics.ridge import RidgePath
from subsetlab.compiled.predicting_trees import Forest

_TREES = 40
_TREE_ROWS = 1500
#: About so many training rows decide the weight of the two models.
_WEIGHING_ROWS = 1000
#: Ridge penalties, as multiples of the number of rows.
PENALTIES = np.geomspace(1e-7, 100, 19)


class RidgeForest(RegressorMixin, BaseEstimator):
    """Predict one or several numbers. With no column, predict their means.

    The ridge penalty and the weight of the two models are fitted to predictions for training rows that each model
    had not seen. Single rows are left out for that or, if ``fit`` is given ``parts``, each part in turn.

    Attributes
    ----------
    residuals_ : ndarray of shape (n_weighing_rows, n_outputs)
        The errors of those predictions, for the training rows ``weighing_rows_``.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, parts: np.ndarray | None = None) -> Self:
        self._shape = y.shape[1:]
        outputs = np.reshape(y, (len(y), -1)).astype(float)
        self._mean = outputs.mean(axis=0)
        self._spread = outputs.std(axis=0).max() or 1.0
        outputs = (outputs - self._mean) / self._spread
        if not X.shape[1]:
            return self
        self._low, self._high = X.min(axis=0), X.max(axis=0)
        self._center = X.mean(axis=0)
        self._scale = np.where(self._high > self._low, X.std(axis=0), np.inf)
        X = self._scaled(X)
        linear = self._fit_ridge(X, outputs, parts)
        rows, forest = self._fit_forest(X, outputs) if parts is None else self._fit_forests(X, outputs, parts)
        gap, missed = forest - linear[rows], outputs[rows] - linear[rows]
        self._weight = np.clip(np.sum(gap * missed) / (np.sum(gap**2) or 1.0), 0, 1)
        self.weighing_rows_, self.residuals_ = rows, (missed - self._weight * gap) * self._spread
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        outputs = np.zeros((len(X), len(self._mean)))
        if X.shape[1]:
            X = self._scaled(X)
            outputs = (1 - self._weight) * (X @ self._coefficients)
            if self._weight:
                outputs += self._weight * np.mean([forest.predict(X) for forest in self._forests], axis=0)
        return np.reshape(outputs * self._spread + self._mean, (len(X), *self._shape))

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        """Held to the training range, so that one wild cell cannot ruin a score."""
        return (np.clip(X, self._low, self._high) - self._center) / self._scale

    def _fit_ridge(self, X: np.ndarray, outputs: np.ndarray, parts: np.ndarray | None) -> np.ndarray:
        """Returns the predictions for left-out rows, at the penalty where they are best."""
        path = RidgePath(X, outputs, PENALTIES * len(X))
        if parts is None:
            divisors = path.one_minus_leverage()
            residuals = path.residuals(path.rotated, outputs) / np.maximum(divisors, 1e-12)
            # With as many columns as rows, a tiny penalty leaves only rounding error in a residual.
            residuals[:, :, divisors.mean(axis=0) <= 1e-3] = np.inf
        else:
            residuals = np.zeros((outputs.shape[1], len(X), len(PENALTIES)))
            for part in np.unique(parts):
                left_out = parts == part
                others = RidgePath(path.rotated[~left_out], outputs[~left_out], PENALTIES * np.sum(~left_out))
                tested = others.rotate(path.rotated[left_out])
                residuals[:, left_out] = others.residuals(tested, outputs[left_out])
        best = np.einsum("orp,orp->p", residuals, residuals).argmin()
        self._coefficients = path.coefficients(best)
        return outputs - residuals[:, :, best].T

    def _fit_forest(self, X: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns some of the rows, and their out-of-bag predictions."""
        forest = Forest.grow(X, outputs, _TREES, _bag_size(len(X)), self.random_state)
        self._forests = [forest]
        unseen = forest.out_of_bag()
        rows = _thinned(np.flatnonzero(unseen.any(axis=0)))
        return rows, forest.predict(X[rows], unseen[:, rows])

    def _fit_forests(
        self, X: np.ndarray, outputs: np.ndarray, parts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same, with a share of the trees grown without each part."""
        rows, names = _thinned(np.arange(len(X))), np.unique(parts)
        predictions = np.zeros((len(rows), outputs.shape[1]))
        self._forests = []
        for part in names:
            seen = parts != part
            n_trees, bag_size = _TREES // len(names), min(_bag_size(len(X)), seen.sum())
            forest = Forest.grow(X[seen], outputs[seen], n_trees, bag_size, self.random_state + part)
            predictions[~seen[rows]] = forest.predict(X[rows[~seen[rows]]])
            self._forests.append(forest)
        return rows, predictions


def _bag_size(n_rows: int) -> int:
    """A long table is here only if few of its rows decide the score, and the trees must meet those."""
    return max(1, min(_TREE_ROWS, int(0.7 * n_rows)), n_rows // 6)


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows if len(rows) > 10 * _WEIGHING_ROWS else rows[:: 1 + len(rows) // _WEIGHING_ROWS]


class RidgeForestClassifier(ClassifierMixin, BaseEstimator):
    """``RidgeForest`` on a 0/1 column for each class or label.

    With ``class_weight="balanced"``, ``predict`` takes every class to be as common as any other.
    """

    def __init__(self, class_weight: str | None = None, random_state: int = 0) -> None:
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, parts: np.ndarray | None = None) -> Self:
        self._multilabel = y.ndim == 2
        self.classes_ = np.arange(y.shape[1]) if self._multilabel else np.unique(y)
        indicators = y if self._multilabel else y[:, None] == self.classes_
        self._shares = indicators.mean(axis=0)
        self._model = RidgeForest(self.random_state).fit(X, indicators, parts)
        return self

    def raw_probabilities(self, X: np.ndarray) -> np.ndarray:
        """Of each class or label. They are not cut to lie between 0 and 1, which would make rows tie."""
        return self._model.predict(X)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        scores = self.raw_probabilities(X) - 0.5
        return scores[:, 1] if scores.shape[1] == 2 and not self._multilabel else scores

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        probabilities = np.clip(self.raw_probabilities(X), 1e-3, 1 - 1e-3)
        return probabilities if self._multilabel else probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        probabilities = self.predict_proba(X)
        if self._multilabel:
            return (probabilities > (self._shares if self.class_weight else 0.5)).astype(int)
        if self.class_weight:
            probabilities /= self._shares
        return self.classes_[probabilities.argmax(axis=1)]
