"""The three losses in plain scikit-learn: slow, short, and the oracle for the compiled ones."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import silhouette_score

from subsetlab.basics.samples import draw_seed, sample_rows
from subsetlab.basics.targets import class_codes
from subsetlab.objectives.base import SubsetLoss, check_data
from subsetlab.objectives.silhouette import MAX_CLUSTERED_ROWS, usable_counts


class PlainPCALoss(SubsetLoss):
    """``PCALoss`` by ``PCA`` and ``LinearRegression``."""

    reference = 1.0

    def __init__(self, X: Any, n_components: float = 0.95) -> None:
        self.X = check_data(X)
        self.n_features = self.X.shape[1]
        self.scores = PCA(n_components, svd_solver="full").fit_transform(self.X)

    def loss(self, columns: np.ndarray) -> float:
        chosen = self.X[:, columns]
        fitted = LinearRegression(tol=1e-10).fit(chosen, self.scores).predict(chosen)
        return np.sum((self.scores - fitted) ** 2) / np.sum(self.scores**2)


class PlainSilhouette(SubsetLoss):
    """``Silhouette`` by ``KMeans`` and ``silhouette_score``."""

    reference = 0.0

    def __init__(self, X: Any, cluster_counts: Iterable[int] = range(2, 11), random_state: Any = 0) -> None:
        X, self.seed = check_data(X), draw_seed(random_state)
        self.X, self.n_features = X[sample_rows(len(X), MAX_CLUSTERED_ROWS, self.seed)], X.shape[1]
        self.counts = usable_counts(cluster_counts, len(self.X))

    def loss(self, columns: np.ndarray) -> float:
        chosen = self.X[:, columns]
        labels = [
            KMeans(count, n_init=1, random_state=self.seed).fit_predict(chosen) for count in self.counts
        ]
        return -max((silhouette_score(chosen, row) for row in labels if np.ptp(row)), default=0.0)


class PlainAccuracy(SubsetLoss):
    """``Accuracy`` by ``RandomForestClassifier``."""

    reference = 0.0

    def __init__(self, X: Any, y: Any, n_trees: int = 100, random_state: Any = 0) -> None:
        self.X, self.y = check_data(X), class_codes(y)
        self.n_features = self.X.shape[1]
        self.forest = RandomForestClassifier(n_trees, oob_score=True, random_state=draw_seed(random_state))

    def loss(self, columns: np.ndarray) -> float:
        return -self.forest.fit(self.X[:, columns], self.y).oob_score_
