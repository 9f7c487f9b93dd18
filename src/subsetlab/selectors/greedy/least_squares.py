"""Greedy least squares on a given target."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from subsetlab.basics.targets import Target, label_matrix
from subsetlab.selectors.greedy.forward_loss import least_squares_loss
from subsetlab.selectors.greedy.order import greedy_order
from subsetlab.selectors.sizing import SizeFinder


class GreedyLeastSquares(SizeFinder):
    """Greedy forward selection on the squared error of a linear fit to ``y``. Needs labels.

    This is classical forward stepwise regression, also called orthogonal least squares. Sparse input stays sparse.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    regression : bool, default=False
        Take ``y`` as numbers. Otherwise it is a label matrix, or classes, which are made one-hot.
    find_size : bool, default=False
        If no size is given, keep a small number of columns that scores about as well as the best on held-out rows.
        That takes five more fits.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import GreedyLeastSquares
    >>> X = np.random.default_rng(0).normal(size=(50, 5))
    >>> GreedyLeastSquares(2, regression=True).fit(X, 3 * X[:, 4] + X[:, 1]).order_[:2].tolist()
    [4, 1]
    """

    uses_labels = True
    nested = True
    keeps_sparse = True

    def __init__(
        self, n_features_to_select: int | None = None, *, regression: bool = False, find_size: bool = False
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.regression = regression
        self.find_size = find_size

    def _target(self, y: Any) -> Target:
        if self.regression:
            return Target.of_number(y)
        return Target.of_labels(y) if np.ndim(y) == 2 and np.shape(y)[1] > 1 else Target.of_classes(y)

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        target = check_array(y, ensure_2d=False, input_name="y") if self.regression else label_matrix(y)
        return greedy_order(least_squares_loss(X, target), size)
