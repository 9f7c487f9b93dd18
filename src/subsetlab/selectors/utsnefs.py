"""UtSNEFS: unsupervised selection by a sparse linear t-SNE on geodesic distances."""

import warnings
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import dijkstra
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.samples import draw_seed, sample_rows
from subsetlab.basics.ties import merge_ties
from subsetlab.names import check_name
from subsetlab.objectives.pca_loss import principal_scores
from subsetlab.selectors.affinities import Divergence, joint_probabilities
from subsetlab.selectors.base import Ranker, check_width
from subsetlab.selectors.graphs import connected_graph, squared_distances, unit_scale
from subsetlab.selectors.sharing import shared

# ‖w‖ is replaced by sqrt(‖w‖² + this²), so that L-BFGS has a gradient at 0.
_SMOOTHING = 0.01


@shared
def correlation_groups(X: np.ndarray, theta: float) -> sparse.csr_array:
    """A symmetric 0/1 matrix of the pairs of columns whose absolute correlation is above ``theta``."""
    unit = standardize(X)
    close = np.abs(unit.T @ unit) / len(X) > theta
    np.fill_diagonal(close, False)
    return sparse.csr_array(close, dtype=float)


@shared
def _divergence(X: np.ndarray, graph_kind: str, k: int, perplexity: float) -> Divergence:
    perplexity = min(perplexity, max((len(X) - 1) / 3, 1.0))
    if graph_kind == "euclidean":
        return Divergence(joint_probabilities(partial(squared_distances, X), len(X), perplexity))
    graph, every = connected_graph(X, graph_kind, k), np.arange(len(X))
    joint = joint_probabilities(lambda rows: dijkstra(graph, indices=every[rows]) ** 2, len(X), perplexity)
    return Divergence(joint)


@shared
def _start(X: np.ndarray, n_components: int) -> np.ndarray:
    """The principal axes, spread to a t-SNE map's size."""
    axes = X.T @ principal_scores(X, n_components)
    return axes * (5 / np.linalg.norm(axes, axis=0))


def objective(
    weights: np.ndarray,
    X: np.ndarray,
    divergence: Divergence,
    groups: sparse.csr_array,
    alpha: float,
    beta: float,
) -> tuple[float, np.ndarray]:
    """``KL + alpha Σⱼ ‖wⱼ‖ + beta Σ_groups (‖wⱼ‖ + ‖wₗ‖)²``, and its gradient in the weights."""
    loss, gradient = divergence(X @ weights)
    norms = np.sqrt(np.sum(weights**2, axis=1) + _SMOOTHING**2)
    group_sums = groups.sum(axis=1) * norms + groups @ norms
    loss += alpha * norms.sum() + beta * norms @ group_sums
    return loss, X.T @ gradient + ((alpha + 2 * beta * group_sums) / norms)[:, None] * weights


class UtSNEFS(Ranker):
    """Unsupervised t-SNE feature selection. Needs no labels.

    It learns a sparse linear map that keeps geodesic neighbours close, and ranks the features by their weights.
    After Wei (2017), who gives the steps in prose and no settings. The formulas and defaults are ours.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_components : int, default=20
        The dimensions of the map.
    graph : {"trees", "neighbors", "euclidean"}, default="trees"
        Geodesics run along k spanning trees or along the k nearest neighbours; "euclidean" uses no graph.
    k : int, default=3
        How many trees, or neighbours.
    perplexity : float, default=30
        About how many rows count as a row's neighbours. Lowered to a third of the rows where there are few.
    theta : float, default=0.8
        Two features with a higher absolute correlation form a group.
    alpha : float, default=0.01
        The weight of the L2,1 penalty, which switches whole features off. It is free of the data's scale and of
        the number of features.
    beta : float, default=0.0001
        The weight of the group penalty, which makes correlated features compete. It is free of the number of
        groups. The default all but switches it off. Values near 1 help on some data and harm on other data, so
        tune it if you can.
    standardize : bool, default=False
        Whether to give all features the same variance first.
    max_iter : int, default=500
        The most iterations of L-BFGS.
    tol : float, default=1e-5
        L-BFGS stops when a step lowers the objective by less than this share.
    max_rows : int, default=6000
        Time and memory grow with the square of the rows, so above this a seeded sample is used, with a warning.
    random_state : int, default=0
        Seeds that sample.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The map.
    objective_ : list of float
        The objective after each iteration.
    converged_ : bool
        Whether L-BFGS reached ``tol``.
    n_iter_ : int
        The iterations that it took.
    n_groups_ : int
        The number of correlated pairs.
    n_rows_used_ : int
        The size of the sample.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import UtSNEFS
    >>> X, y = load_digits(return_X_y=True)
    >>> UtSNEFS(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_components: int = 20,
        graph: str = "trees",
        k: int = 3,
        perplexity: float = 30.0,
        theta: float = 0.8,
        alpha: float = 0.01,
        beta: float = 0.0001,
        standardize: bool = False,
        max_iter: int = 500,
        tol: float = 1e-5,
        max_rows: int = 6000,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.graph = graph
        self.k = k
        self.perplexity = perplexity
        self.theta = theta
        self.alpha = alpha
        self.beta = beta
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol
        self.max_rows = max_rows
        self.random_state = random_state

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        self._check(X)
        if len(X) > self.max_rows:
            warnings.warn(
                f"UtSNEFS fits on a seeded sample of {self.max_rows:,} of the {len(X):,} rows.", stacklevel=4
            )
        sample = sample_rows(len(X), self.max_rows, draw_seed(self.random_state))
        X = unit_scale(X[sample], self.standardize)
        groups = correlation_groups(X, self.theta)
        self.n_rows_used_, self.n_groups_ = len(X), groups.nnz // 2
        # More columns make each one smaller, and so its weight larger, by the root of their number.
        alpha, beta = self.alpha / np.sqrt(X.shape[1]), self.beta / max(self.n_groups_, 1)
        fixed = X, _divergence(X, self.graph, self.k, self.perplexity), groups, alpha, beta
        start = _start(X, self.n_components)

        def flat(weights: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(weights.reshape(start.shape), *fixed)
            return loss, gradient.ravel()

        self.objective_: list[float] = []
        result = optimize.minimize(
            flat,
            start.ravel(),
            jac=True,
            method="L-BFGS-B",
            callback=lambda intermediate_result: self.objective_.append(intermediate_result.fun),
            options={"maxiter": self.max_iter, "ftol": self.tol},
        )
        self.n_iter_, self.converged_ = max(result.nit, 1), bool(result.success)
        if not result.success:
            message = (
                f"UtSNEFS did not converge in {result.nit} iterations ({result.message}). Raise max_iter."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        self.components_ = self._for_all_columns(result.x.reshape(start.shape)).T
        return merge_ties(np.linalg.norm(result.x.reshape(start.shape), axis=1))

    def _check(self, X: np.ndarray) -> None:
        check_width(self, X)
        check_name(self.graph, ("trees", "neighbors", "euclidean"), "graph")
        for name in ("n_components", "k", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name in ("alpha", "beta", "theta", "tol"):
            check_scalar(getattr(self, name), name, Real, min_val=0)
        check_scalar(self.perplexity, "perplexity", Real, min_val=1)
        check_scalar(self.max_rows, "max_rows", Integral, min_val=10)
        if len(X) <= self.k:
            raise ValueError(f"A graph with k={self.k} needs more rows than n_samples={len(X)}.")
