"""The selector for survival."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import maxabs_scale

from subsetlab.basics.preprocessing import standardize, without_offsets
from subsetlab.basics.targets import Target
from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.greedy.forward_loss import ForwardLoss
from subsetlab.selectors.sizing import SizeFinder


class ResidualCorrelation(SizeFinder):
    """The size of each column's correlation with the martingale residuals. For survival.

    ``y`` has two fields, the event and the time, as in scikit-survival. A row's residual is its event, 0 or 1, less
    the Nelson–Aalen cumulative hazard at its time, so it is high for an early event. This is close to the score test
    of a Cox model on each column alone, and like that it keeps near copies together. Sparse input stays sparse.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    find_size : bool, default=False
        If no size is given, keep a small number of columns with which a Cox model scores about as well as the
        best on held-out rows. That takes five more fits.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import ResidualCorrelation
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> times = np.exp(2 * X[:, 4] - X[:, 1])
    >>> y = np.rec.fromarrays([times < 3, np.minimum(times, 3)], names="event,time")
    >>> ResidualCorrelation(2).fit(X, y).order_[:2].tolist()
    [4, 1]
    """

    uses_labels = True
    nested = True
    keeps_sparse = True
    takes_survival = True

    def __init__(self, n_features_to_select: int | None = None, *, find_size: bool = False) -> None:
        self.n_features_to_select = n_features_to_select
        self.find_size = find_size

    def _target(self, y: Any) -> Target:
        return Target.of_survival(y)

    def _score(self, X: Any, y: Any, size: int) -> np.ndarray:
        columns = maxabs_scale(without_offsets(X)) if sparse.issparse(X) else standardize(X)
        correlations = ForwardLoss(columns, self._target(y).outputs).cross.ravel()
        return merge_ties(np.abs(correlations))
