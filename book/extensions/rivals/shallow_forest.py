"""The forest that Boruta fits again and again."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.class_weight import compute_sample_weight

from subsetlab.template import import_lightgbm

from .base import read_target
from .trees import lightgbm_settings


class ShallowForest(BaseEstimator):
    """The gains of each column in LightGBM's random forest of depth 5, with balanced classes.

    A split tries about the root of the number of columns. With over two classes, the classes share the trees.
    """

    def __init__(self, n_estimators: int = 100, *, regression: bool = False, random_state: Any = 0) -> None:
        self.n_estimators = n_estimators
        self.regression = regression
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> "ShallowForest":
        lightgbm = import_lightgbm()
        target = read_target(y, self.regression)
        settings = lightgbm_settings(target, self.random_state) | {
            "boosting": "rf",
            "max_depth": 5,
            "min_data_in_leaf": 2,
            "bagging_freq": 1,
            "bagging_fraction": 0.632,  # the share of the rows that a bootstrap sample holds
            # LightGBM counts every column that a tree may use, so most of the draw is made once for each tree.
            "feature_fraction": min(1, 3 / np.sqrt(X.shape[1])),
            "feature_fraction_bynode": 1 / 3,
        }
        weights = None if self.regression else compute_sample_weight("balanced", target.y)
        rounds = max(5, self.n_estimators // settings["num_class"])
        forest = lightgbm.train(settings, lightgbm.Dataset(X, target.y, weight=weights), rounds)
        self.feature_importances_ = forest.feature_importance("gain")
        return self
