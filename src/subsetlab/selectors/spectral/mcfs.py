"""Multi-cluster feature selection."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.ties import merge_ties
from subsetlab.compiled.lars import least_angle
from subsetlab.selectors.base import Ranker, check_width
from subsetlab.selectors.graphs import neighbor_graph, spectral_embedding, unit_scale
from subsetlab.selectors.sharing import shared


@shared
def _gram(X: np.ndarray) -> np.ndarray:
    return X.T @ X


class MCFS(Ranker):
    """Multi-cluster feature selection. Needs no labels.

    It regresses each eigenvector of the neighbour graph's Laplacian on a few features, and ranks the features by
    their largest absolute coefficient. After Cai, Zhang and He (2010). The order depends on
    ``n_features_to_select``, so fit again for each size.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_clusters : int, default=5
        How many eigenvectors.
    n_neighbors : int, default=None
        Of the graph. 10 if None, or down to 5 where the rows are fewer.
    width : float or None, default=100.0
        As in ``LaplacianScore``. This wide, the weights are nearly 0/1.
    standardize : bool, default=False
        Whether to give all features the same variance first.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import MCFS
    >>> X, y = load_digits(return_X_y=True)
    >>> MCFS(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_clusters: int = 5,
        n_neighbors: int | None = None,
        width: float | None = 100.0,
        standardize: bool = False,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.width = width
        self.standardize = standardize

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_width(self, X)
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        X = unit_scale(X, self.standardize)
        n_neighbors = min(10, max(5, len(X) - 1)) if self.n_neighbors is None else self.n_neighbors
        embedding = spectral_embedding(neighbor_graph(X, n_neighbors, self.width), self.n_clusters, X)
        gram = _gram(X)
        coefficients = [least_angle(gram, correlations, size) for correlations in embedding.T @ X]
        return merge_ties(np.abs(coefficients).max(axis=0))
