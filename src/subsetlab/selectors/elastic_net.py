"""The order in which columns enter an elastic net, and the selector for survival that is built on it."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path
from sklearn.preprocessing import scale

from subsetlab.basics.preprocessing import standardize, without_offsets
from subsetlab.basics.targets import Target
from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.base import descending, merge
from subsetlab.selectors.greedy.forward_loss import ForwardLoss
from subsetlab.selectors.sizing import SizeFinder


class ResidualElasticNet(SizeFinder):
    """The order in which columns enter an elastic net on the martingale residuals. For survival.

    ``y`` has two fields, the event and the time, as in scikit-survival. A row's residual is its event, 0 or 1, less
    the Nelson–Aalen cumulative hazard at its time, so it is high for an early event. The columns are standardised,
    and the penalty is nine tenths L1. Past the picks, columns follow by their correlation with the residuals, and
    if rows times columns pass 20 million, the net gets only the best of that order. Sparse input stays sparse.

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
    >>> from subsetlab.selectors import ResidualElasticNet
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> times = np.exp(2 * X[:, 4] - X[:, 1])
    >>> y = np.rec.fromarrays([times < 3, np.minimum(times, 3)], names="event,time")
    >>> ResidualElasticNet(2).fit(X, y).order_[:2].tolist()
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

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        residuals = standardize(self._target(y).outputs)
        X = scale(without_offsets(X), with_mean=False) if sparse.issparse(X) else standardize(X)
        correlations = ForwardLoss(X, residuals).cross.ravel()
        screened = descending(merge_ties(np.abs(correlations)))
        kept = screened[: path_width(residuals, size)]
        return merge(kept[order_of_entry(elastic_path(X[:, kept], residuals), size)], screened)


def path_width(outputs: np.ndarray, size: int) -> int:
    """How many columns an elastic net is given, which bounds its cost on a large table."""
    return max(size, 300, 20_000_000 // outputs.size)


def elastic_path(X: Any, outputs: np.ndarray, l1_ratio: float = 0.9) -> Iterator[np.ndarray]:
    """The weights, of shape (columns, outputs), one penalty at a time, so that the slow end need not be reached.

    The outputs are centred, and so are the columns unless they are sparse.
    """
    settings = {"l1_ratio": l1_ratio, "precompute": False, "tol": 1e-3, "max_iter": 200, "copy_X": False}
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X)  # the solver takes only 32 bits
        settings |= {"X_offset": X.mean(axis=0), "X_scale": 1.0}  # with which it centres the columns itself
    else:
        X = np.asfortranarray(X)
    largest = np.linalg.norm(X.T @ outputs, axis=1).max() / (X.shape[0] * l1_ratio)
    weights = None
    for penalty in largest * np.geomspace(0.95, 0.001, 60):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of nearly equal columns
            _, path, _ = enet_path(X, outputs.squeeze(), alphas=[penalty], coef_init=weights, **settings)
        weights = path[..., 0]
        yield np.atleast_2d(weights).T


def order_of_entry(path: Iterable[np.ndarray], size: int) -> list[int]:
    """Columns as they first get a weight, the heavier first within a step. The path is followed up to ``size``."""
    order: list[int] = []
    for weights in path:
        totals = np.abs(weights).sum(axis=1)
        active = descending(totals)[: np.count_nonzero(totals)]
        order += active[~np.isin(active, order)].tolist()
        if len(order) >= size:
            break
    return order
