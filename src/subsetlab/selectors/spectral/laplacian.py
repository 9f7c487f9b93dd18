"""The Laplacian score."""

from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import scaled
from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.graphs import neighbor_graph


class LaplacianScore(Ranker):
    """The Laplacian score of He, Cai and Niyogi (2005). Needs no labels.

    It prefers features that change least between neighbouring rows, for their variance. ``scores_`` is 1 minus
    the paper's score, so that higher is better.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_neighbors : int, default=3
        How many neighbours each row is joined to.
    width : float or None, default=1.0
        Of the heat kernel, in units of the neighbours' mean squared distance. None gives 0/1 weights.
    standardize : bool, default=False
        Whether to give all features the same variance before the neighbours are found.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import LaplacianScore
    >>> X, y = load_digits(return_X_y=True)
    >>> LaplacianScore(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_neighbors: int = 3,
        width: float | None = 1.0,
        standardize: bool = False,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.width = width
        self.standardize = standardize

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        graph = neighbor_graph(scaled(X, self.standardize), self.n_neighbors, self.width)
        degrees = graph.sum(axis=1)
        X = X - degrees @ X / degrees.sum()
        return merge_ties(np.einsum("ij,ij->j", X, graph @ X) / (degrees @ X**2))
