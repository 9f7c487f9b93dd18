"""What all selectors share: checked input, scikit-learn's interface, and the rule for constant columns."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from subsetlab.basics.targets import refuse_survival

#: Methods that hold a columns-by-columns matrix refuse more columns than this (800 MB a matrix).
MAX_SQUARE_COLUMNS = 10_000
#: Methods that work on a dense copy refuse sparse input of more cells than this (4 GB a copy).
MAX_DENSE_CELLS = 500_000_000


def fit_input(estimator: Any, X: Any, y: Any) -> Any:
    """Check what a selector's ``fit`` was given, and return ``X`` as a float matrix.

    The matrix is dense unless the estimator ``keeps_sparse``, and ``y`` must be there if it ``uses_labels``.
    The number of columns and their names are noted on the estimator, as scikit-learn expects.
    """
    X = validate_data(estimator, X, accept_sparse="csr", dtype=float, order="C", ensure_min_samples=2)
    if estimator.uses_labels:
        if y is None:
            raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
        check_consistent_length(X, y)
        if not getattr(estimator, "takes_survival", False):
            refuse_survival(y)
    if not sparse.issparse(X):
        return X
    if getattr(estimator, "keeps_sparse", False):
        return sparse.csr_array(X)
    n_rows, n_columns = X.shape
    if n_rows * n_columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"{type(estimator).__name__} works on a dense copy, and takes {MAX_DENSE_CELLS:,} cells; got a sparse "
            f"matrix of {n_rows:,} x {n_columns:,}. The selectors that recommend() returns keep it sparse."
        )
    return X.toarray()


def varying_columns(X: Any) -> np.ndarray:
    """Which columns of a dense or sparse matrix hold more than one value."""
    if sparse.issparse(X):
        return X.max(axis=0).toarray().ravel() > X.min(axis=0).toarray().ravel()
    return np.ptp(X, axis=0) > 0


def check_width(estimator: Any, X: np.ndarray) -> None:
    if X.shape[1] > MAX_SQUARE_COLUMNS:
        raise ValueError(
            f"{type(estimator).__name__} takes {MAX_SQUARE_COLUMNS:,} columns; got {X.shape[1]:,}."
        )


def descending(scores: np.ndarray) -> np.ndarray:
    """Indices from the highest score to the lowest; ties go to the lower index."""
    return np.argsort(-scores, kind="stable")


class Selector(SelectorMixin, BaseEstimator):
    """A scikit-learn selector whose ``fit`` sets ``support_``.

    Attributes
    ----------
    uses_labels : bool
        Whether ``fit`` looks at ``y``. The book marks the selectors that do.
    nested : bool
        Whether a smaller subset is the head of a larger one's ``order_``, so that one fit serves all sizes.
    keeps_sparse : bool
        Whether ``fit`` works on a sparse matrix as it is. Other selectors make a dense copy.
    takes_survival : bool
        Whether ``y`` may be an event and a time. Other selectors refuse that.
    """

    uses_labels = False
    nested = False
    keeps_sparse = False
    takes_survival = False
    n_features_to_select: int | None
    support_: np.ndarray

    def _asked_size(self) -> int | None:
        size, n_features = self.n_features_to_select, self.n_features_in_
        if size is not None:
            check_scalar(size, "n_features_to_select", Integral, min_val=1)
            if size > n_features:
                raise ValueError(f"n_features_to_select={size}, but X has only n_features={n_features}.")
        return size

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = self.uses_labels
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Ranker(Selector):
    """A selector that orders the columns. A subclass writes ``_score`` or ``_order``.

    ``_score(X, y, size)`` returns a number for each column, and higher is better. A method whose picks depend on each
    other writes ``_order(X, y, size)`` instead, which returns the index of every column once, best first. Only its
    first ``size`` entries are kept, so the rest may follow in any order.

    Both see only the columns that vary; constant ones are put last. ``y`` is None unless the class declares
    ``uses_labels = True``. If the order does not depend on the size asked for, declare ``nested = True``, and a
    study fits once for all sizes instead of once for each.

    Parameters
    ----------
    n_features_to_select : int, default=None
        Half of the columns if None.

    Attributes
    ----------
    order_ : ndarray of shape (n_features,)
        Column indices, best first. Past the selected ones, a greedy method lists the rest by their last gain.
    scores_ : ndarray of shape (n_features,)
        Higher is better, and NaN ranks last. Only for methods that score columns one by one.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import Ranker
    >>> class Spread(Ranker):
    ...     nested = True
    ...     def _score(self, X, y, size):
    ...         return np.ptp(X, axis=0)
    ...
    >>> X = [[0, 0, 5], [1, 9, 2], [0, 4, 3]]
    >>> selector = Spread(n_features_to_select=2).fit(X)
    >>> selector.order_.tolist()
    [1, 2, 0]
    >>> selector.transform(X).tolist()
    [[0, 5], [9, 2], [4, 3]]
    >>> class LastFirst(Ranker):
    ...     def _order(self, X, y, size):
    ...         return np.arange(X.shape[1])[::-1]
    ...
    >>> LastFirst().fit(X).order_.tolist()
    [2, 1, 0]
    """

    def __init__(self, n_features_to_select: int | None = None) -> None:
        self.n_features_to_select = n_features_to_select

    def fit(self, X: Any, y: Any = None) -> "Ranker":
        """Order the columns of ``X``, of shape (n_samples, n_features)."""
        X = fit_input(self, X, y)
        size = self._asked_size() or max(1, X.shape[1] // 2)
        self._varies = varies = varying_columns(X)
        if not varies.any():
            raise ValueError(f"All {X.shape[1]} columns are constant over the {X.shape[0]} rows.")
        varying = X if varies.all() else X[:, varies]
        if not sparse.issparse(varying):
            varying = np.ascontiguousarray(varying)
        order = self._order(varying, y if self.uses_labels else None, min(size, varying.shape[1]))
        self.order_ = np.concatenate([np.flatnonzero(varies)[order], np.flatnonzero(~varies)])
        self.support_ = np.isin(np.arange(X.shape[1]), self.order_[: self._kept(size)])
        return self

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        raise NotImplementedError

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        scores = np.asarray(self._score(X, y, size))
        if scores.shape != X.shape[1:]:
            raise ValueError(
                f"_score must give one score for each of {X.shape[1]} columns; got the shape {scores.shape}."
            )
        if np.isnan(scores).all():
            raise ValueError("_score gave NaN for every column, so there is nothing to order them by.")
        self.scores_ = self._for_all_columns(scores, min(np.nanmin(scores), 0.0))
        return descending(scores)

    def _kept(self, size: int) -> int:
        return size

    def _for_all_columns(self, values: np.ndarray, fill: Any = 0) -> np.ndarray:
        """Spread one row for each varying column over all columns."""
        spread = np.full((len(self._varies), *values.shape[1:]), fill, dtype=values.dtype)
        spread[self._varies] = values
        return spread


def merge(*orders: Any) -> np.ndarray:
    """One order after the other, without repeats."""
    return pd.unique(np.concatenate(orders).astype(int))


def stepwise_order(
    relevance: np.ndarray, size: int, redundancy: Callable[[int], np.ndarray], average: bool
) -> np.ndarray:
    """Pick by relevance less the summed, or averaged, redundancy with earlier picks; then the rest by last gain."""
    order: list[int] = []
    total = np.zeros_like(relevance)
    while True:
        # Rounded, so that equal gains go to the lower index whatever the order of summation.
        gains = np.round(relevance - total / (max(len(order), 1) if average else 1), 11)
        gains[order] = np.inf
        ranked = descending(gains)[len(order) :]
        if len(order) + 1 >= size:
            return np.array([*order, *ranked])
        order.append(int(ranked[0]))
        total += redundancy(order[-1])
