"""The judges that predict from the nearest training rows."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from subsetlab.compiled.neighbors import nearest_neighbors

NEIGHBORS_CLASSIFIER = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
NEIGHBORS_REGRESSOR = make_pipeline(StandardScaler(), KNeighborsRegressor(5))


class NearestNeighbor(ClassifierMixin, BaseEstimator):
    """The class of the nearest training row, by Euclidean distance. Ties go to the lower index."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "NearestNeighbor":
        self.rows_, self.labels_ = np.asarray(X), np.asarray(y)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        nearest, _ = nearest_neighbors(self.rows_, 1, np.asarray(X))
        return self.labels_[nearest[:, 0]]


def neighbor_accuracy(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> float:
    """The share of the test rows that have the class of their nearest training row."""
    return float(np.mean(NearestNeighbor().fit(X, y).predict(X_test) == y_test))
