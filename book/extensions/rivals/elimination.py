"""Recursive feature elimination: fit a model, drop its least important columns, and fit again."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression

from subsetlab.template import descending, standardize

from .base import Rival
from .trees import ForestImportance, columns_tried, for_trees


class _Elimination(Rival):
    """scikit-learn's RFE drops a fixed number of columns a round: too slow on a wide table, or too coarse at its end.

    Here a round keeps a quarter of the columns while there are over ``_coarse_above``, then half down to 50, and then
    goes through the ``_stops``.
    """

    _coarse_above: float = np.inf
    _stops: tuple[int, ...] = (32, 20, 14, 10, 7, 5, 1)

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        order, alive = np.arange(X.shape[1]), X.shape[1]
        while alive > 1:
            order[:alive] = order[descending(self._score(X[:, order[:alive]], y, size))]
            alive = self._survivors(alive)
        return order

    def _survivors(self, alive: int) -> int:
        if alive > self._coarse_above:
            return alive // 4
        if alive > 50:
            return max(alive // 2, 50)
        return max(stop for stop in self._stops if stop < alive)


class ForestRFE(_Elimination, ForestImportance):
    """Recursive feature elimination with the random forest of ``ForestImportance``.

    A round keeps half of the columns down to 50, and then 32, 20, 14, 10, 7 and 5. To bound the cost, it keeps a
    quarter while there are over 2,000 columns, or over 200 for a number.
    """

    @property
    def _coarse_above(self) -> int:
        return 200 if self.regression else 2000


class ExtraTreesRFE(_Elimination):
    """Recursive feature elimination with scikit-learn's 100 extremely randomised trees.

    To save time, nodes of five rows are not split, and a split tries as many columns as in ``ForestImportance``.
    A round keeps a quarter of the columns while there are over 400, then half down to 50, and then 32, 20, 10 and 5.
    """

    _coarse_above = 400
    _stops = (32, 20, 10, 5, 1)

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        kind = ExtraTreesRegressor if self.regression else ExtraTreesClassifier
        tried = columns_tried(X, self.regression)
        forest = kind(max_features=tried, min_samples_split=6, random_state=self.random_state)
        return forest.fit(for_trees(X), y).feature_importances_


class LinearRFE(_Elimination):
    """Recursive feature elimination by the weights of a logistic regression, for classes.

    The columns are standardised, and ``C`` is 0.1, since the default of 1 barely restrains a fit to many columns.
    A round keeps half of the columns down to 50, and then 32, 20, 14, 10, 7 and 5.
    """

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        model = LogisticRegression(C=0.1, max_iter=1000).fit(standardize(X), y)
        return np.sum(model.coef_**2, axis=0)
