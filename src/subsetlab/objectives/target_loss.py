"""Least squares on the ``y`` that a selector is given, be it classes or numbers."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.targets import holds_classes, is_ambiguous
from subsetlab.objectives.least_squares import LeastSquaresLoss


def read_as_classes(y: np.ndarray) -> bool:
    """Whether ``y`` holds classes, with a warning where that is a guess."""
    is_classes = holds_classes(y)
    if is_ambiguous(y):
        warnings.warn(
            f"y holds {len(np.unique(y))} different whole numbers in {len(y)} rows, which could be classes or "
            f"amounts. They are read as {'classes' if is_classes else 'amounts'}. To choose, set the objective's "
            "parameter `regression` for least squares, or `estimator` for a model's score.",
            stacklevel=3,
        )
    return is_classes


class TargetLoss(LeastSquaresLoss):
    """Least-squares loss on a target of classes or of numbers; its short name is "least_squares".

    It needs labels. Classes become one indicator column each, so it does not matter how they are numbered.
    The loss is the share of the target's variance that a linear fit on the chosen columns leaves unexplained.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The table whose columns are chosen.
    y : array-like of shape (n_samples,) or (n_samples, n_targets)
        Classes or numbers. Several columns, such as a label matrix, are always fitted as numbers.
    regression : bool or "auto", default="auto"
        True reads ``y`` as numbers, and False as classes. "auto" takes text, pandas categories and up to 20
        different whole numbers for classes, so give True for a rating or a small count. More whole numbers
        than that are amounts, unless they look like codes: from 0 or 1 without a gap, with five rows or more
        each, and about equally common. It warns if so many numbers have five rows each on average.

    Examples
    --------
    >>> from subsetlab.objectives import TargetLoss
    >>> X = [[0], [0], [1], [1], [0], [0]]
    >>> TargetLoss(X, [0, 0, 1, 1, 2, 2])([[True]]).round(3).tolist()
    [0.5]
    >>> TargetLoss(X, [0, 0, 1, 1, 2, 2], regression=True)([[True]]).round(3).tolist()
    [1.0]
    """

    def __init__(self, X: Any, y: Any, regression: bool | str = "auto") -> None:
        if regression not in (True, False, "auto"):
            raise ValueError(f"regression is True, False or 'auto'; got {regression!r}.")
        target = np.reshape(np.asarray(y), (len(y), -1))
        if pd.isna(target).any():
            raise ValueError(f"y has {pd.isna(target).sum()} missing values (NaN) in {len(target)} rows.")
        if target.shape[1] == 1:
            if regression == "auto":
                is_category = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
                regression = not (is_category or read_as_classes(target[:, 0]))
            if not regression:
                # In order of appearance, so that not even rounding depends on the classes' names.
                codes, classes = pd.factorize(target[:, 0])
                target = codes[:, None] == np.arange(len(classes))
        super().__init__(X, target)
