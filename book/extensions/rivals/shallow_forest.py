"""The forest that Boruta fits again and again."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from .trees import for_trees

_MAX_DRAWS = 400


class ShallowForest(BaseEstimator):
    """The importances of a random forest of scikit-learn's trees of depth 5, with balanced classes.

    On trees so small, scikit-learn's own forest spends most of its time on copying and checking each tree.
    """

    def __init__(self, n_estimators: int = 100, *, regression: bool = False, random_state: Any = 0) -> None:
        self.n_estimators = n_estimators
        self.regression = regression
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> "ShallowForest":
        X = for_trees(X)
        generator = check_random_state(self.random_state)
        kind = DecisionTreeRegressor if self.regression else DecisionTreeClassifier
        tree = kind(max_depth=5, max_features="sqrt", random_state=generator)
        weights = 1.0 if self.regression else compute_sample_weight("balanced", y)
        self.feature_importances_ = np.zeros(X.shape[1])
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(self.n_estimators):
                drawn = generator.randint(len(X), size=min(len(X), _MAX_DRAWS))
                tree.fit(X, y, weights * np.bincount(drawn, minlength=len(X)), check_input=False)
                self.feature_importances_ += tree.tree_.compute_feature_importances() / self.n_estimators
        return self
