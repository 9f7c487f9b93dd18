"""The study's multi-label selector."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import column_variances, dense
from subsetlab.basics.samples import draw_seed, sample_rows
from subsetlab.basics.targets import label_matrix
from subsetlab.multilabel import MLkNN, scores
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.greedy.forward_loss import least_squares_loss
from subsetlab.selectors.greedy.order import greedy_order

_JUDGING_ROWS = 3000
#: How far the third order favours rare labels, and columns of low variance. A power of 0 would not at all.
_RARE_LABEL_POWER, _LOW_VARIANCE_POWER = 0.4, 0.3


def candidate_orders(X: Any, Y: np.ndarray, size: int) -> list[np.ndarray]:
    """Greedy least squares on three readings of the labels. None of them is the best on every dataset.

    The first is the label matrix itself. The second gives every row the same weight, as average precision
    does, and counts only columns that speak for a label. The third also favours rare labels, and columns
    of low variance, which add little noise to a distance.
    """
    by_row = Y / np.sqrt(np.maximum(Y.sum(axis=1, keepdims=True), 1))
    by_label = by_row / np.maximum(by_row.std(axis=0), 1e-9) ** _RARE_LABEL_POWER
    variances = column_variances(X)
    weights = (variances / variances.mean()) ** -_LOW_VARIANCE_POWER
    return [
        greedy_order(least_squares_loss(X, Y), size),
        greedy_order(least_squares_loss(X, by_row), size, positive=True),
        greedy_order(least_squares_loss(X, by_label), size, positive=True, weights=weights),
    ]


class GreedyLabels(Ranker):
    """Greedy least squares on the labels, chosen for a nearest-neighbour classifier. Needs labels.

    It makes three greedy orders, and leave-one-out ML-kNN on the training rows picks one, and its size.
    The method is this book's own; the chapter on many labels has the evidence and the limits.
    Sparse input stays sparse.

    Parameters
    ----------
    n_features_to_select : int, default=None
        If None, 30%, 50%, 70% or all of ``max_features``, whichever has the best average precision.
    max_features : int, default=100
        The largest size tried when ``n_features_to_select`` is None.
    random_state : int, default=0
        Seeds the sample of 3,000 rows that judges the candidates on a longer table.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import GreedyLabels
    >>> X = np.random.default_rng(0).random((200, 6))
    >>> GreedyLabels(2).fit(X, X[:, [1, 4]] > 0.5).get_support(indices=True).tolist()
    [1, 4]
    """

    uses_labels = True
    keeps_sparse = True

    def __init__(
        self, n_features_to_select: int | None = None, *, max_features: int = 100, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.max_features = max_features
        self.random_state = random_state

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        check_scalar(self.max_features, "max_features", Integral, min_val=1)
        Y, sizes = label_matrix(y), [size]
        if self.n_features_to_select is None:
            most = min(self.max_features, X.shape[1])
            sizes = sorted({max(1, round(share * most)) for share in (0.3, 0.5, 0.7, 1.0)})
        rows = sample_rows(len(Y), _JUDGING_ROWS, draw_seed(self.random_state))

        def precision(candidate: tuple[np.ndarray, int]) -> float:
            order, count = candidate
            model = MLkNN(min(10, len(Y) - 1)).fit(dense(X[:, order[:count]][rows]), Y[rows])
            return np.nan_to_num(scores(Y[rows], model.training_probabilities_)["average_precision"])

        orders = candidate_orders(X, Y, sizes[-1])
        order, self._size = max(((order, count) for count in sizes for order in orders), key=precision)
        return order

    def _kept(self, size: int) -> int:
        return self.n_features_to_select or self._size
