"""The study's label-free selector."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import scaled
from subsetlab.basics.samples import draw_seed, sample_rows
from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.objectives import LeastSquaresLoss
from subsetlab.objectives.pca_loss import principal_scores
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.greedy.order import greedy_order
from subsetlab.selectors.sharing import shared


@shared
def _neighborhood_scores(X: np.ndarray, n_components: int, n_neighbors: int) -> np.ndarray:
    """The principal components of the mean of each row's neighbours; with no neighbours, of the rows."""
    scores = principal_scores(X, n_components)
    if not n_neighbors:
        return scores
    neighbors, _ = nearest_neighbors(scores, n_neighbors)
    means = np.asarray(sum(X[rank] for rank in neighbors.T)) / n_neighbors
    if not np.ptp(means, axis=0).any():  # among many equal rows, all neighbourhoods can be the same
        return scores
    return principal_scores(means, n_components)


class GreedyNeighbors(Ranker):
    """Greedy forward selection of the features that predict where a row's neighbours lie. Needs no labels.

    Each row is replaced by the mean of its neighbours, which keeps what rows share and averages out what
    is each row's own. The target is the principal components of those means, partly whitened, so that
    small directions count too. A ridge keeps features that hardly vary from being picked for a fit that
    no distance would see. The method is this book's own.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_components : int, default=30
        How many principal components make the target.
    n_neighbors : int, default=10
        How many neighbours are averaged; at most one for every 20 rows. With 0 the target is the rows themselves.
    whitening : float, default=0.5
        Each component is divided by its length to this power: 0 keeps their sizes, and 1 makes them equal.
    ridge : float, default=0.3
        The penalty on the fit's coefficients, in units of the features' mean variance.
    standardize : bool or "auto", default="auto"
        Whether to give all features the same variance first. "auto" does so if the widest feature spans over ten
        times the median one.
    max_rows : int, default=10000
        Above this, a seeded sample of rows is used.
    random_state : int, default=0
        Seeds that sample.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import GreedyNeighbors
    >>> X, y = load_digits(return_X_y=True)
    >>> GreedyNeighbors(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_components: int = 30,
        n_neighbors: int = 10,
        whitening: float = 0.5,
        ridge: float = 0.3,
        standardize: bool | str = "auto",
        max_rows: int = 10_000,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.whitening = whitening
        self.ridge = ridge
        self.standardize = standardize
        self.max_rows = max_rows
        self.random_state = random_state

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=0)
        check_scalar(self.max_rows, "max_rows", Integral, min_val=2)
        check_scalar(self.whitening, "whitening", Real, min_val=0)
        check_scalar(self.ridge, "ridge", Real, min_val=0)
        X = X[sample_rows(len(X), self.max_rows, draw_seed(self.random_state))]
        X = scaled(X, self.standardize)
        target = _neighborhood_scores(X, self.n_components, min(self.n_neighbors, len(X) // 20))
        target = target / np.linalg.norm(target, axis=0) ** self.whitening
        variances = X.var(axis=0)
        ridge = self.ridge * variances.mean() / np.maximum(variances, 1e-12 * variances.mean())
        return greedy_order(LeastSquaresLoss(X, target), size, ridge=ridge)
