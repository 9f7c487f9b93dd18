"""The baselines that take one line each."""

from typing import Any

import numpy as np
from scipy.linalg import qr
from sklearn.utils import check_random_state

from subsetlab.basics.preprocessing import center
from subsetlab.basics.targets import label_matrix
from subsetlab.basics.ties import TIE, merge_ties
from subsetlab.selectors.base import Ranker, descending, merge


class RandomSubset(Ranker):
    """A random subset of the features that vary: the baseline that every method has to beat. Needs no labels.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    random_state : int, default=0
        Seeds the order.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import RandomSubset
    >>> X, y = load_digits(return_X_y=True)
    >>> RandomSubset(10, random_state=1).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(self, n_features_to_select: int | None = None, *, random_state: Any = 0) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return check_random_state(self.random_state).permutation(X.shape[1])


class Variance(Ranker):
    """The features with the highest variance. Needs no labels.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> from subsetlab.selectors import Variance
    >>> Variance().fit([[0, 0, 5], [1, 9, 5]]).order_.tolist()
    [1, 0, 2]
    """

    nested = True

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return X.var(axis=0)


class PivotedQR(Ranker):
    """QR decomposition with column pivoting (Businger and Golub, 1965). Needs no labels.

    Each pick is the centred feature of which the earlier picks leave the most unexplained.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import PivotedQR
    >>> X, y = load_digits(return_X_y=True)
    >>> PivotedQR(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        X = center(X)
        # Of equal columns the first wins by this tiny factor, and not another by rounding.
        X *= 1 - 1e-12 * np.arange(X.shape[1])
        lengths = np.linalg.norm(X, axis=0)
        triangle, order = qr(X, mode="r", pivoting=True, overwrite_a=True)
        # Past the rank of the table only rounding is left of a column, so those follow by their length.
        pivots = order[: min(X.shape)]
        picks = pivots[np.abs(triangle.diagonal()) > TIE * lengths[pivots]]
        return merge(picks, descending(merge_ties(lengths)))


class DocumentFrequency(Ranker):
    """Document frequency: the share of rows in which a feature is not zero. Needs no labels.

    A usual baseline for word counts.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> from subsetlab.selectors import DocumentFrequency
    >>> DocumentFrequency().fit([[9, 1], [0, 2], [0, 0]]).order_.tolist()
    [1, 0]
    """

    nested = True

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return (X != 0).mean(axis=0)


class SummedChi2(Ranker):
    """The χ² statistic of a feature with each label, as in scikit-learn's ``chi2``, summed. Needs labels.

    A feature with negative values is first shifted to start at 0.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> from subsetlab.selectors import SummedChi2
    >>> SummedChi2().fit([[1, 5], [2, 0], [2, 5], [1, 0]], [[1], [0], [1], [0]]).order_.tolist()
    [1, 0]
    """

    uses_labels = True
    nested = True

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        Y, X = label_matrix(y), X - np.minimum(X.min(axis=0), 0)
        Y = Y[:, Y.any(axis=0) & ~Y.all(axis=0)]
        totals, shares = X.sum(axis=0)[:, None], Y.mean(axis=0)
        statistics = (X.T @ Y - totals * shares) ** 2 / (totals * shares * (1 - shares))
        return merge_ties(statistics.sum(axis=1))
