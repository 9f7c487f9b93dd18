"""The filter by mutual information."""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

from subsetlab.selectors import JMI
from subsetlab.template import descending

from .base import Rival, as_classes, completed, read_target


class MutualInformation(Rival):
    """scikit-learn's estimate of each column's mutual information with the target.

    Columns of at most ten values count as discrete. The estimate builds a search tree for every column and class,
    so it gets at most 2,000 columns divided by the number of classes, but at least 150; for a number, 1,000. They
    are those with the most mutual information on five bins, which also sees a dependence that is not linear.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        target = read_target(y, self.regression)
        width = max(size, 150, 2000 // max(2, len(target.classes)))
        # Asked for one column, JMI orders the rest by their own mutual information.
        kept = np.sort(JMI(1).fit(X, as_classes(target)).order_[:width])
        codes = rankdata(X[:, kept], method="dense", axis=0)
        discrete = codes.max(axis=0) <= min(10, len(X) // 2)
        columns = np.where(discrete, codes, X[:, kept])
        estimate = mutual_info_regression if self.regression else mutual_info_classif
        with config_context(assume_finite=True):
            scores = estimate(columns, target.y, discrete_features=discrete, random_state=self.random_state)
        return completed(kept[descending(scores)], X)
