"""Rivals for a time to an event, from scikit-survival. ``y`` has two fields, the event and the time."""

import warnings
from typing import Any

import numpy as np

from subsetlab.selectors import Ranker
from subsetlab.template import Target, descending, standardize

from .base import completed, screen
from .linear import order_of_entry


class SurvivalRival(Ranker):
    uses_labels = True
    nested = True
    takes_survival = True


def _then_by_correlation(head: Any, X: np.ndarray, target: Target) -> np.ndarray:
    """A method's picks, then the other columns by their correlation with the martingale residuals."""
    screened = screen(X, target, X.shape[1])
    return screened[completed(np.argsort(screened)[np.asarray(head, dtype=int)], X)]


class CoxScore(SurvivalRival):
    """The score test of a Cox model on each column alone. For a 0/1 column, that is the log-rank test."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from sksurv.linear_model.coxph import CoxPHOptimizer

        y = Target.of_survival(y).y
        statistics = []
        # With no weight, a column's gradient and curvature do not depend on the others, so a block shares one pass.
        for block in np.array_split(standardize(X), 1 + X.shape[1] // 50, axis=1):
            zeros = np.zeros(block.shape[1])
            likelihood = CoxPHOptimizer(block, y["event"], y["time"], alpha=zeros, ties="breslow")
            likelihood.update(zeros)
            # A column may be constant among the rows that last until the first event.
            curvatures = np.maximum(np.diag(likelihood.hessian), 1e-12)
            statistics.append(len(X) * likelihood.gradient**2 / curvatures)
        return np.concatenate(statistics)


class CoxLasso(SurvivalRival):
    """The order in which columns enter a Cox model with an L1 penalty, as that penalty falls.

    The columns are standardised. The penalty falls in steps of about 5%, as far as is needed and at most to a
    thousandth of the one that keeps no column. Columns that never enter follow by their correlation with the
    martingale residuals.
    """

    l1_ratio = 1.0

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from sksurv.linear_model import CoxnetSurvivalAnalysis

        target, columns = Target.of_survival(y), standardize(X)
        order: list[int] = []
        # The end of a path is slow, and on a wide table it can diverge, so shorter ones are tried first.
        for decades in (0.5, 1, 1.5, 2, 3):
            model = CoxnetSurvivalAnalysis(
                l1_ratio=self.l1_ratio, n_alphas=int(50 * decades), alpha_min_ratio=10.0**-decades
            )
            try:
                with warnings.catch_warnings(action="ignore"):  # of steps that did not converge
                    model.fit(columns, target.y)
            except ArithmeticError:
                break
            order = order_of_entry(model.coef_.T[..., None], size)
            if len(order) >= size:
                break
        return _then_by_correlation(order, X, target)


class CoxElasticNet(CoxLasso):
    """As ``CoxLasso``, with a penalty that is half L1, which is scikit-survival's default.

    On the development tables, shares of 0.2 and 0.9 chose about as well.
    """

    l1_ratio = 0.5


class CoxBoosting(SurvivalRival):
    """The fall in impurity in gradient-boosted trees on Cox's partial likelihood.

    Each of the 100 trees has one split, and sees half of the rows and 30% of the columns. On the development tables
    that chose better than the default, two other settings, and a random forest on the martingale residuals.
    Columns that no tree uses follow by their correlation with those residuals.
    """

    def __init__(self, n_features_to_select: int | None = None, *, random_state: Any = 0) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from sksurv.ensemble import GradientBoostingSurvivalAnalysis

        target = Target.of_survival(y)
        model = GradientBoostingSurvivalAnalysis(
            max_depth=1, subsample=0.5, max_features=0.3, random_state=self.random_state
        )
        importances = model.fit(X, target.y).feature_importances_
        return _then_by_correlation(descending(importances)[: np.count_nonzero(importances)], X, target)
