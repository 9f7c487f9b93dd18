"""Non-negative discriminative feature selection."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils import check_scalar

from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.graphs import neighbor_graph, spectral_embedding, unit_scale
from subsetlab.selectors.reweighting import ridge, row_norms, row_ratio, until_settled


class NDFS(Ranker):
    """Non-negative discriminative feature selection. Needs no labels.

    It minimises ``tr(FᵀLF) + alpha (‖XW - F‖² + beta ‖W‖₂,₁)`` over cluster indicators F ≥ 0 with FᵀF ≈ I, and
    ranks the features by their rows of W. After Li, Yang, Liu, Zhou and Lu (2012). F starts from spectral
    clustering. X is centred and scaled as a whole, and the regression has an intercept, so ``beta`` has no unit.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_clusters : int, default=5
        The number of clusters in F; in the paper, the number of classes.
    n_neighbors : int, default=5
        Of the graph whose Laplacian is L.
    alpha : float, default=100.0
        The weight of the regression against the graph.
    beta : float, default=0.1
        The weight of the penalty. A larger one leaves fewer features with weight.
    reference_rows : int, default=None
        A fixed ``beta`` weakens as rows are added. If given, ``beta`` is meant for this many rows, and grows with
        the root of their number. The default ``beta`` was chosen on about 800.
    standardize : bool, default=False
        Whether to give all features the same variance first.
    max_iter : int, default=50
        The most rounds of reweighting.
    tol : float, default=1e-4
        Stop when ``objective_``, which is kept for every round, changes by less than this share.
    random_state : int, default=0
        Seeds the k-means that starts F.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import NDFS
    >>> X, y = load_digits(return_X_y=True)
    >>> NDFS(10, n_clusters=10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_clusters: int = 5,
        n_neighbors: int = 5,
        alpha: float = 100.0,
        beta: float = 0.1,
        reference_rows: int | None = None,
        standardize: bool = False,
        max_iter: int = 50,
        tol: float = 1e-4,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.beta = beta
        self.reference_rows = reference_rows
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        for name in ("alpha", "beta"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        X = unit_scale(X, self.standardize)
        graph, count = neighbor_graph(X, self.n_neighbors), min(self.n_clusters, len(X))
        embedding = normalize(spectral_embedding(graph, max(count - 1, 1), X))
        clusters = KMeans(count, n_init=3, random_state=self.random_state).fit_predict(embedding)
        # A multiplicative update never leaves 0, so the start is kept off it.
        indicators = normalize(normalize(np.eye(count)[clusters], axis=0) + 0.02 / np.sqrt(len(X)), axis=0)
        roots = np.sqrt(graph.sum(axis=1))
        affinity = (graph / roots[:, None] / roots).tocsr()
        gram, norms = X.T @ X if len(X) >= X.shape[1] else None, np.full(X.shape[1], 0.5)
        # The columns of F have length 1, so the weights shrink with the root of the rows.
        beta = self.beta * np.sqrt(row_ratio(len(X), self.reference_rows))
        orthogonality = 100 * (1 + self.alpha)
        self.objective_: list[float] = []
        for _ in until_settled(self.objective_, self.max_iter, self.tol):
            coefficients = ridge(X, indicators, beta / (2 * norms), gram)
            norms, fitted = row_norms(coefficients), X @ coefficients + indicators.mean(axis=0)
            smoothed = affinity @ indicators
            fit = np.sum((fitted - indicators) ** 2) + beta * norms.sum()
            self.objective_.append(np.vdot(indicators, indicators - smoothed) + self.alpha * fit)
            # The gradient's negative terms over its positive ones, which keeps F non-negative.
            negative = orthogonality * indicators + smoothed + self.alpha * np.maximum(fitted, 0)
            positive = orthogonality * indicators @ (indicators.T @ indicators) + indicators
            positive += self.alpha * (indicators + np.maximum(-fitted, 0))
            indicators = normalize(np.maximum(indicators * negative / positive, 1e-12), axis=0)
        self.n_iter_ = len(self.objective_)
        return merge_ties(norms)
