"""Minus a random forest's out-of-bag ROC AUC: a supervised loss that sees a rare class."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.auc import mean_auc
from subsetlab.basics.samples import balanced_samples, draw_seed
from subsetlab.compiled.bagged_trees import grow_forest
from subsetlab.objectives.accuracy import Accuracy

_BALANCED_SAMPLES = 10


class ForestAUC(Accuracy):
    """Minus the out-of-bag area under the ROC curve of a random forest; its short name is "auc".

    It needs labels. Use it in place of ``Accuracy`` when a class is rare. There, always guessing the common
    class is the most accurate rule for most small subsets, so accuracy prefers columns that say nothing.
    The AUC asks whether the forest ranks the rows of each class above the others, and every class counts alike.

    Parameters
    ----------
    X, y, n_trees, random_state
        As in :class:`Accuracy`.
    min_split : int, default=None
        A node with fewer distinct rows is not split. If None, a tenth of the rows, and at most 100. On few
        columns a fully grown tree isolates every rare row, and its votes say little about the rows nearby.

    References
    ----------
    Breiman (2001), Random forests. Machine Learning 45.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import ParetoSelector
    >>> X = np.random.default_rng(0).normal(size=(400, 6))
    >>> y = np.arange(400) < 20
    >>> X[y, 3] += 1.5
    >>> ParetoSelector("auc", n_features_to_select=1).fit(X, y).get_support(indices=True).tolist()
    [3]
    """

    reference = -0.5

    def __init__(
        self, X: Any, y: Any, n_trees: int = 100, min_split: int | None = None, random_state: Any = 0
    ) -> None:
        super().__init__(X, y, n_trees, random_state)
        if min_split is None:
            min_split = int(np.clip(len(self._y) // 10, 2, 100))
        self.min_split = int(check_scalar(min_split, "min_split", Integral, min_val=2))
        self._samples = balanced_samples(self._y, min(_BALANCED_SAMPLES, n_trees), draw_seed(random_state))

    def loss(self, columns: np.ndarray) -> float:
        votes, _ = grow_forest(self._columns[columns], self._y, self._seeds, self.min_split)
        voted = votes.any(axis=1)  # with few trees, a row may be in every bag
        shares = votes[voted] / votes[voted].sum(axis=1, keepdims=True)
        area = mean_auc(self._y[voted, None] == np.arange(shares.shape[1]), shares)
        return self.reference if np.isnan(area) else -area

    def importances(self, columns: np.ndarray) -> np.ndarray:
        """Gini importances on samples with balanced classes. On all rows, the common classes would decide."""
        chosen, total = self._columns[columns], np.zeros(len(columns))
        for rows, seeds in zip(self._samples, np.array_split(self._seeds, len(self._samples)), strict=True):
            sample = np.ascontiguousarray(chosen[:, rows])
            total += grow_forest(sample, self._y[rows], seeds, min_split=2)[1]
        return total
