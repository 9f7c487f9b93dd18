"""Variants of our selectors: with one part taken out or put in, or with a survival target's residuals to explain."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.selectors import BlendClasses, BlendNumber, GreedyLeastSquares, Ranker
from subsetlab.template import (
    ForwardLoss,
    Target,
    descending,
    greedy_order,
    principal_scores,
    rank_columns,
)

from rivals import ElasticNet


def _with_rest(head: Any, n_features: int) -> np.ndarray:
    return np.concatenate([head, np.setdiff1d(np.arange(n_features), head)])


class ClassesWithoutPairs(BlendClasses):
    """``BlendClasses`` without its scan for pairs."""

    def _blend(self, table: Any, size: int, generator: np.random.Generator) -> np.ndarray:
        return super()._blend(replace(table, pairs=[]), size, generator)


class NumberWithoutPairs(BlendNumber):
    """``BlendNumber`` without its scan for pairs."""

    def _blend(self, table: Any, size: int, generator: np.random.Generator) -> np.ndarray:
        return super()._blend(replace(table, pairs=[]), size, generator)


class NumberWithoutTrees(BlendNumber):
    """``BlendNumber`` whose search is offered the screen's order in place of the trees'."""

    def _by_trees(self, table: Any, generator: np.random.Generator) -> np.ndarray:
        return table.screened


class ClassesWithRidge(BlendClasses):
    """``BlendClasses`` with a second order, from greedy ridge regression. A high place in either is enough."""

    def _blend(self, table: Any, size: int, generator: np.random.Generator) -> np.ndarray:
        by_trees = _with_rest(super()._blend(table, size, generator), len(table.screened))
        return descending(1 / (3 + np.argsort(by_trees)) + 1 / (3 + np.argsort(table.screened)))


class WeightedRanks(Ranker):
    """``GreedyRanks`` with components of more equal length, or with a ridge penalty on the fit."""

    nested = True

    def __init__(
        self, n_features_to_select: int | None = None, *, whitening: float = 0.0, ridge: float = 0.0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.whitening = whitening
        self.ridge = ridge

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        ranks = rank_columns(X)
        ranks = ranks.toarray() if sparse.issparse(ranks) else ranks
        components = principal_scores(ranks, min(30, len(X) // 3, X.shape[1]))
        lengths = np.maximum(np.linalg.norm(components, axis=0), 1e-6)
        loss = ForwardLoss(ranks, components / lengths**self.whitening)
        return greedy_order(loss, size, ridge=self.ridge * loss.variances.mean() / loss.variances)


class OnResiduals(Ranker):
    """A selector for a number, given the martingale residuals of a time to an event."""

    uses_labels = True
    nested = True
    takes_survival = True

    def _for_a_number(self, size: int) -> Ranker:
        raise NotImplementedError

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        residuals = Target.of_survival(y).outputs.ravel()
        return self._for_a_number(size).fit(X, residuals).order_


class ResidualElasticNet(OnResiduals):
    def _for_a_number(self, size: int) -> Ranker:
        return ElasticNet(size, regression=True)


class ResidualForward(OnResiduals):
    def _for_a_number(self, size: int) -> Ranker:
        return GreedyLeastSquares(size, regression=True)


class ResidualBlend(OnResiduals):
    def __init__(self, n_features_to_select: int | None = None, *, random_state: Any = 0) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state

    def _for_a_number(self, size: int) -> Ranker:
        return BlendNumber(size, random_state=self.random_state)
