"""Rivals that score columns without fitting a model."""

import contextlib
import warnings
from functools import cache
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.feature_selection import f_classif, mutual_info_classif, mutual_info_regression, r_regression

from subsetlab.selectors import JMI
from subsetlab.template import Target, descending, standardize

from .base import Rival, completed, read_target, screen


def _five_bins(values: np.ndarray) -> np.ndarray:
    return (5 * (rankdata(values, axis=0) - 0.5) / len(values)).astype(int)


def _as_classes(target: Target) -> np.ndarray:
    return target.y if target.classes else _five_bins(target.y)


class Anova(Rival):
    """scikit-learn's F statistic of a one-way analysis of variance."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        with np.errstate(divide="ignore"):  # a column may be constant within every class
            return np.nan_to_num(np.abs(f_classif(standardize(X), y)[0]))


class Correlation(Rival):
    """The size of Pearson's correlation with a number."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return np.abs(r_regression(standardize(X), y))


class MutualInformation(Rival):
    """scikit-learn's estimate of each column's mutual information with the target.

    Columns of at most ten values count as discrete. The estimate builds a search tree for every column and class,
    so it gets at most 2,000 columns divided by the number of classes, but at least 150; for a number, 1,000. They
    are those with the most mutual information on five bins, which also sees a dependence that is not linear.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        target = read_target(y, self.regression)
        width = max(size, 150, 2000 // max(2, len(target.classes)))
        # Asked for one column, JMI orders the rest by their own mutual information.
        kept = np.sort(JMI(1).fit(X, _as_classes(target)).order_[:width])
        codes = rankdata(X[:, kept], method="dense", axis=0)
        discrete = codes.max(axis=0) <= min(10, len(X) // 2)
        columns = np.where(discrete, codes, X[:, kept])
        estimate = mutual_info_regression if self.regression else mutual_info_classif
        with config_context(assume_finite=True):
            scores = estimate(columns, target.y, discrete_features=discrete, random_state=self.random_state)
        return completed(kept[descending(scores)], X)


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
        model = mRMR(size, backend="cpu").fit(_five_bins(X[:, kept]), _as_classes(target))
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
