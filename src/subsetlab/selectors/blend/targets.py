"""Classes and a number in one form, so that the same trees and neighbours serve both.

Each row adds a value to a group: 1 to its class, or its number to the only group.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from subsetlab.basics.extremes import explained_extremes, fences
from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.targets import Target


def groups_of(target: Target) -> np.ndarray:
    return np.zeros(len(target.y), np.intp) if target.is_one_number else target.y


def values_of(target: Target) -> np.ndarray:
    return target.y if target.is_one_number else np.ones(len(target.y))


def winsorized_target(X: Any, target: Target) -> tuple[Target, np.ndarray]:
    """A number is standardised, and its far outliers pulled in, but no further than those that ``X`` explains.

    Also returns the mask of those explained rows, whose rare large effect a sample must not lose.
    """
    if not target.is_one_number:
        return target, np.zeros(len(target.y), bool)
    if not target.varies:
        raise ValueError(f"There is nothing to explain: the target is the same in all {len(target.y)} rows.")
    y = standardize(target.outputs).ravel()
    extremes = explained_extremes(X, y)
    # Closer fences than a column's, as every column is judged by the target's outliers.
    low, high = fences(y, 0.05)
    if low < high:
        limits = [low, high, *y[extremes]]
        y = np.clip(y, min(limits), max(limits))
    return replace(target, y=standardize(y[:, None]).ravel()), extremes


def winsorized_columns(X: np.ndarray) -> np.ndarray:
    """Standardised columns whose far outliers were first pulled in. Gaussian data loses almost nothing.

    A column that is constant but for its outliers is left as it is, since they are all that it has.
    """
    low, high = fences(X, 0.02)
    return standardize(np.where(high > low, np.clip(X, low, high), X))
