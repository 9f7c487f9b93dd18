"""Minus a random forest's out-of-bag accuracy."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_consistent_length, check_scalar

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.samples import draw_seed
from subsetlab.basics.targets import class_codes
from subsetlab.compiled.bagged_trees import grow_forest
from subsetlab.objectives.base import SubsetLoss, check_data


class Accuracy(SubsetLoss):
    """Minus the out-of-bag accuracy of a random forest on the chosen columns; its short name is "accuracy".

    It needs labels. The best value that a search finds is optimistic, as it is a maximum: report accuracy on
    other rows. If a class is rare, use ``ForestAUC``.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The table whose columns are chosen.
    y : array-like of shape (n_samples,)
        Classes.
    n_trees : int, default=100
        The size of the forest. More trees give a less noisy loss, at a proportional cost.
    random_state : int, default=0
        Every subset gets the same bootstrap samples, which makes their comparison less noisy.

    References
    ----------
    Cherpitel et al. (2026), arXiv 2605.21561, state the loss; scoring out of bag is our choice.

    Examples
    --------
    >>> from subsetlab.objectives import Accuracy
    >>> X = [[0], [1], [2], [3], [10], [11], [12], [13]]
    >>> Accuracy(X, list("aaaabbbb"))([[True]]).tolist()
    [-1.0]
    """

    reference = 0.0

    def __init__(self, X: Any, y: Any, n_trees: int = 100, random_state: Any = 0) -> None:
        X, y = check_data(X), class_codes(y)
        check_consistent_length(X, y)
        check_scalar(n_trees, "n_trees", Integral, min_val=1)
        order = np.argsort(y, kind="stable")
        self.n_features, self._y = X.shape[1], y[order]
        # Trees ignore scale and offset, but float32 does not.
        self._columns = np.ascontiguousarray(standardize(X)[order].T, dtype=np.float32)
        self._seeds = np.random.SeedSequence(draw_seed(random_state)).generate_state(n_trees, np.uint64)

    def loss(self, columns: np.ndarray) -> float:
        votes, _ = grow_forest(self._columns[columns], self._y, self._seeds, min_split=2)
        voted = votes.any(axis=1)  # with few trees, a row may be in every bag
        return -np.count_nonzero(voted & (votes.argmax(axis=1) == self._y)) / max(voted.sum(), 1)

    def importances(self, columns: np.ndarray) -> np.ndarray:
        """How much each of these columns lowers Gini impurity in the forest grown on them."""
        return grow_forest(self._columns[columns], self._y, self._seeds, min_split=2)[1]
