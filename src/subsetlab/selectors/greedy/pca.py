"""Greedy least squares on the principal components."""

from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import scaled
from subsetlab.objectives import PCALoss
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.greedy.order import greedy_order


class GreedyPCA(Ranker):
    """Greedy forward selection on PCA loss. Needs no labels.

    Each pick is the feature that adds most to a linear fit of the leading principal components. After Farahat,
    Ghodsi and Kamel (2011), who fit all the features in place of the components.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_components : int or float, default=30
        How many components, or the share of the variance that they hold.
    standardize : bool or "auto", default=False
        Whether to give all features the same variance first. "auto" does so if the widest feature spans over ten
        times the median one.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import GreedyPCA
    >>> X, y = load_digits(return_X_y=True)
    >>> GreedyPCA(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_components: float = 30,
        standardize: bool | str = False,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.standardize = standardize

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return greedy_order(PCALoss(scaled(X, self.standardize), self.n_components), size)
