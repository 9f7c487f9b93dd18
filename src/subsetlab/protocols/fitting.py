"""Get subsets of given sizes from any scikit-learn selector."""

import time
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from subsetlab.protocols.splits import Split

_SIZE_PARAMETERS = ("n_features_to_select", "k", "max_features", "n_components")


def uses_labels(selector: Any) -> bool:
    """A selector that does not say is given the labels, and marked as using them."""
    return selector is not None and bool(getattr(selector, "uses_labels", True))


@dataclass(eq=False)
class Reduction:
    """What one fit gives at one size. Calling it cuts a table down to the chosen features.

    Attributes
    ----------
    fitted : estimator or None
    columns : ndarray or None
        None for a projection.
    seconds : float
    cpu_seconds : float
    size : int or None
        The size that was asked for; None if the method found its own.
    """

    fitted: Any
    columns: np.ndarray | None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    size: int | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.fitted.transform(deepcopy(X)) if self.columns is None else X[:, self.columns]

    def of(self, part: Split) -> Split:
        """The split, cut down to the chosen columns."""
        return Split(self(part.X), part.y, self(part.X_test), part.y_test)


def fit_once(selector: Any, X: np.ndarray, y: np.ndarray) -> Reduction:
    """Fit a copy, at the size that the selector is set to or finds itself."""
    # A selector may change its input in place, and the judges and later fits need it as it was.
    X, y = deepcopy(X), deepcopy(y)
    start, cpu_start = time.perf_counter(), time.process_time()
    fitted = clone(selector).fit(X, y if uses_labels(selector) else None)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    columns = np.flatnonzero(fitted.get_support()) if hasattr(fitted, "get_support") else None
    return Reduction(fitted, columns, seconds, cpu_seconds)


def size_parameter(selector: Any) -> str | None:
    known = selector.get_params(deep=False)
    return next((name for name in _SIZE_PARAMETERS if name in known), None)


def fit_sizes(selector: Any, X: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[Reduction]:
    """One reduction for each size; a single one if the selector has no size to set.

    The selector is fitted again for each size, unless it declares ``nested``. It may keep fewer features than
    it is asked for. To keep more is a ``ValueError``, as it would then beat its rivals by size alone.
    """
    name = size_parameter(selector)
    if name is None:
        return [fit_once(selector, X, y)]
    # Without a threshold of its own, SelectFromModel would keep fewer columns than asked.
    if name == "max_features" and selector.get_params(deep=False).get("threshold", 0) is None:
        selector = clone(selector).set_params(threshold=-np.inf)
    if getattr(selector, "nested", False) and sizes:
        whole = fit_once(clone(selector).set_params(**{name: max(sizes)}), X, y)
        return [replace(whole, columns=np.sort(whole.fitted.order_[:size]), size=size) for size in sizes]
    # The largest comes first, so that its time holds the steps that later fits share.
    places = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    fits = {place: _fit_at_most(selector, name, sizes[place], X, y) for place in places}
    return [fits[place] for place in range(len(sizes))]


def _fit_at_most(selector: Any, parameter: str, size: int, X: np.ndarray, y: np.ndarray) -> Reduction:
    reduction = fit_once(clone(selector).set_params(**{parameter: size}), X, y)
    n_kept = reduction(X[:1]).shape[1] if reduction.columns is None else len(reduction.columns)
    if n_kept > size:
        raise ValueError(
            f"{type(selector).__name__} kept {n_kept} features, but was asked for {size} by {parameter}. "
            "Methods are compared at equal sizes, so it must keep no more than that."
        )
    return replace(reduction, size=size)
