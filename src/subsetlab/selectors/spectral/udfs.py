"""Unsupervised discriminative feature selection."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils import check_scalar

from subsetlab.basics.ties import merge_ties
from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.selectors.base import Ranker, check_width
from subsetlab.selectors.graphs import unit_scale
from subsetlab.selectors.reweighting import row_norms, until_settled

# An entry of an eigenvector can be off by this much. So the tiny rows of W have only a few digits right.
_ERROR = 3e-15


def local_scatter(X: np.ndarray, n_neighbors: int, ridge: float) -> np.ndarray:
    """``Xᵀ [Σᵢ Sᵢ H (Gᵢ + ridge·I)⁻¹ H Sᵢᵀ] X``, where Sᵢ picks row i and its neighbours."""
    groups = np.column_stack([np.arange(len(X)), nearest_neighbors(X, n_neighbors)[0]])
    size = groups.shape[1]
    centering = np.eye(size) - 1 / size
    grams = centering @ np.array([X[group] @ X[group].T for group in groups]) @ centering
    blocks = centering @ np.linalg.inv(grams + ridge * np.eye(size)) @ centering
    cells = np.repeat(groups, size, axis=1).ravel(), np.tile(groups, size).ravel()
    return X.T @ (sparse.csr_array((blocks.ravel(), cells)) @ X)


def _ranked_rows(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lengths of the rows of orthonormal columns, and the rows from the longest to the shortest.

    The longest fall short of 1 by as little as rounding does. A row's overlaps with the others give that
    shortfall to many digits, as their squares sum to ``length² (1 - length²)``.
    """
    squares = np.sum(directions**2, axis=1)
    long = np.flatnonzero(squares > 0.9)
    overlaps = directions[long] @ directions.T
    overlaps[np.arange(len(long)), long] = 0
    shortfalls = np.zeros(len(squares))
    shortfalls[long] = np.sum(overlaps**2, axis=1) / squares[long]
    shortfalls = merge_ties(np.sqrt(shortfalls), _ERROR) ** 2
    lengths = merge_ties(np.sqrt(squares), _ERROR)
    lengths[long] = np.sqrt(1 - shortfalls[long])
    return lengths, np.lexsort((shortfalls, -lengths))


class UDFS(Ranker):
    """Unsupervised discriminative feature selection. Needs no labels.

    It minimises ``tr(WᵀMW) + gamma ‖W‖₂,₁`` over orthonormal W, for a local scatter M, and ranks the features by
    their rows of W. After Yang, Shen, Ma, Huang and Zhou (2011). X is centred and scaled as a whole, and M is
    divided by its mean diagonal entry, so ``gamma`` and ``ridge`` have no unit.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_clusters : int, default=5
        The number of directions in W; in the paper, the number of classes.
    n_neighbors : int, default=5
        The size of the neighbourhoods in which the scatter is measured.
    gamma : float, default=10.0
        The weight of the penalty that switches features off.
    ridge : float, default=0.1
        Added to each neighbourhood's Gram matrix before it is inverted.
    standardize : bool, default=False
        Whether to give all features the same variance first. Without it, the method favours features that hardly
        vary. Constant ones are always set aside.
    max_iter : int, default=30
        The most rounds of reweighting.
    tol : float, default=1e-4
        Stop when ``objective_``, which is kept for every round, changes by less than this share.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import UDFS
    >>> X, y = load_digits(return_X_y=True)
    >>> UDFS(10, n_clusters=10, standardize=True).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_clusters: int = 5,
        n_neighbors: int = 5,
        gamma: float = 10.0,
        ridge: float = 0.1,
        standardize: bool = False,
        max_iter: int = 30,
        tol: float = 1e-4,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.ridge = ridge
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_width(self, X)
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        for name in ("gamma", "ridge"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        scatter = local_scatter(unit_scale(X, self.standardize), self.n_neighbors, self.ridge)
        scatter /= scatter.diagonal().mean() or 1.0
        # With as many directions as columns, every row of W would have length 1.
        count = max(1, min(self.n_clusters, len(scatter) - 1))
        norms = np.full(len(scatter), 0.5)
        if np.linalg.matrix_rank(scatter, hermitian=True) < len(scatter):
            # The first round then has many equal solutions. A fixed draw picks one, not rounding.
            norms *= 1 + 1e-4 * np.random.default_rng(0).random(len(norms))
        self.objective_: list[float] = []
        for _ in until_settled(self.objective_, self.max_iter, self.tol):
            system = scatter + np.diag(self.gamma / (2 * norms))
            lowest = (0, count - 1)
            _, directions = linalg.eigh(system, subset_by_index=lowest, overwrite_a=True, check_finite=False)
            norms = row_norms(directions)
            self.objective_.append(np.vdot(directions, scatter @ directions) + self.gamma * norms.sum())
        self.n_iter_ = len(self.objective_)
        lengths, order = _ranked_rows(directions)
        self.scores_ = self._for_all_columns(lengths)
        return order
