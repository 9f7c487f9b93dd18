"""Rivals that need no labels."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from subsetlab.selectors import GreedyPCA, PivotedQR, Ranker
from subsetlab.template import center, rank_columns


def _dense_ranks(X: np.ndarray) -> np.ndarray:
    ranks = rank_columns(X)
    return ranks.toarray() if sparse.issparse(ranks) else ranks


class RankedPCA(GreedyPCA):
    """Greedy forward selection on PCA loss, after each cell is replaced by its rank in its column.

    The settings are those of ``GreedyPCA``. Ranks have no unit and no heavy tail, so they are not standardised.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return super()._order(_dense_ranks(X), y, size)


class RankedQR(PivotedQR):
    """QR decomposition with column pivoting, after each cell is replaced by its rank in its column."""

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return super()._order(_dense_ranks(X), y, size)


class LeverageScores(Ranker):
    """The columns of a CUR decomposition: those with the largest leverage on the top principal axes."""

    nested = True

    def __init__(
        self, n_features_to_select: int | None = None, *, n_components: int = 10, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.random_state = random_state

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        # With as many axes as columns, every leverage would be 1.
        count = max(1, min(self.n_components, min(X.shape) // 2))
        _, _, axes = randomized_svd(center(X), count, random_state=self.random_state)
        return np.sum(axes**2, axis=0)
