"""Rivals that score columns without fitting a model."""

import contextlib
import warnings
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_selection import f_classif, r_regression

from subsetlab.template import Target, descending, standardize

from .base import Rival, as_classes, completed, five_bins, read_target, screen


class Anova(Rival):
    """scikit-learn's F statistic of a one-way analysis of variance."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        with np.errstate(divide="ignore"):  # a column may be constant within every class
            return np.nan_to_num(np.abs(f_classif(standardize(X), y)[0]))


class Correlation(Rival):
    """The size of Pearson's correlation with a number."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return np.abs(r_regression(standardize(X), y))


class MRMR(Rival):
    """fast-select's minimum redundancy, maximum relevance.

    It needs discrete input, so each column, and a target that is a number, is cut into five bins of equal frequency.
    It holds the mutual information of every pair, so of a wider table it gets the 1,000 best columns by ANOVA or
    by correlation.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from fast_select import mRMR

        target = read_target(y, self.regression)
        kept = np.sort(screen(X, target, max(size, 1000)))
        model = mRMR(size, backend="cpu").fit(five_bins(X[:, kept]), as_classes(target))
        return completed(kept[model.top_features_], X)


@cache
def _keep_compiled_relief() -> None:
    """fast-select compiles this kernel anew in every process, which takes longer than most runs."""
    with contextlib.suppress(ImportError):  # the name is private, and ReliefF works without the cache
        from fast_select.ReliefF import _relieff_cpu_kernel

        _relieff_cpu_kernel.enable_caching()


class ReliefF(Rival):
    """fast-select's ReliefF, for classes.

    It has ten neighbours, as is usual for ReliefF. It compares all pairs of rows, so it gets at most 10¹⁰ / rows²
    columns, the best by ANOVA. That is 5,600 columns at 1,333 rows.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        import fast_select

        _keep_compiled_relief()
        target = Target.of_classes(y)
        kept = np.sort(screen(X, target, max(size, 10**10 // len(X) ** 2)))
        relief = fast_select.ReliefF(size, n_neighbors=min(10, len(X) - 1), backend="cpu", n_jobs=1)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of classes under ten rows
            relief.fit(X[:, kept], target.y)
        return completed(kept[descending(relief.feature_importances_)], X)
