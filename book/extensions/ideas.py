"""Selectors that were tried and did not earn a place. The studies `ideas` and `benchmark` score them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.objectives import LeastSquaresLoss
from subsetlab.selectors import BlendClasses, BlendNumber, GreedyNeighbors, ParetoSelector, Ranker
from subsetlab.template import (
    ForwardLoss,
    Target,
    center,
    descending,
    greedy_order,
    nearest_neighbors,
    principal_scores,
    rank_columns,
)


def _with_rest(head: Any, n_features: int) -> np.ndarray:
    return np.concatenate([head, np.setdiff1d(np.arange(n_features), head)])


class Margins(Ranker):
    """Add the column that best keeps each row's true neighbours nearer than its current false ones."""

    nested = True

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        rows, far = np.arange(len(X)), min(15, len(X) // 5)
        true = nearest_neighbors(principal_scores(X, 30), far)[0]
        order = list(GreedyNeighbors(3, n_neighbors=0, whitening=0, ridge=1).fit(X).order_[:3])
        X = (center(X) / center(X).std()).astype(np.float32)
        distances = sum((X[:, column, None] - X[:, column]) ** 2 for column in order)
        blocked = np.diag(np.full(len(X), np.inf, np.float32))
        blocked[rows[:, None], true] = np.inf
        while len(order) < size:
            friend = true[rows, distances[rows[:, None], true[:, :3]].argmin(axis=1)]
            near, gains = distances[rows, friend, None] + (X - X[friend]) ** 2, np.zeros(X.shape[1])
            for false in np.argpartition(distances + blocked, 3, axis=1)[:, :3].T:
                away = distances[rows, false, None] + (X - X[false]) ** 2
                margins = (away - near) / (away + near + 0.1)
                gains += (margins / (0.3 + np.abs(margins))).sum(axis=0)
            gains[order] = -np.inf
            order.append(gains.argmax())
            distances += (X[:, order[-1], None] - X[:, order[-1]]) ** 2
        return _with_rest(order, X.shape[1])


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


class AccuracySearch(Ranker):
    """The first paper's supervised loss, a forest's accuracy, with the guided search for each size."""

    uses_labels = True

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        search = ParetoSelector("accuracy", {"n_trees": 50}, max_features=size, n_features_to_select=size)
        return _with_rest(search.fit(X, y).get_support(indices=True), X.shape[1])


class LabelIdea(Ranker):
    """Greedy least squares on the labels, with one change."""

    uses_labels = True

    def __init__(self, n_features_to_select: int | None = None, *, idea: str = "ridge") -> None:
        self.n_features_to_select = n_features_to_select
        self.idea = idea

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        Y, variances = Target.of_labels(y).y.astype(float), X.var(axis=0)
        if self.idea == "ridge":
            return greedy_order(LeastSquaresLoss(X, Y), size, ridge=variances.mean() / variances)
        if self.idea == "whitened labels":
            return greedy_order(LeastSquaresLoss(X, Y / np.maximum(Y.std(axis=0), 1e-9)), size)
        if self.idea == "shrunk labels":
            X = center(X)
            weights = np.linalg.solve(X.T @ X + len(X) * variances.mean() * np.eye(X.shape[1]), X.T @ Y)
            return greedy_order(LeastSquaresLoss(X, X @ weights), size)
        if self.idea == "swap search":
            front = ParetoSelector("least_squares", max_features=size, n_features_to_select=size).fit(X, Y)
            return _with_rest(front.get_support(indices=True), X.shape[1])
        if self.idea == "soft neighbours":
            pool = greedy_order(LeastSquaresLoss(X, Y), 2 * size)[: 2 * size]
            return _with_rest(pool[descending(_soft_neighbor_weights(X[:, pool], Y, size))], X.shape[1])
        raise ValueError(f"Unknown idea {self.idea!r}.")


def _soft_neighbor_weights(X: np.ndarray, Y: np.ndarray, size: int) -> np.ndarray:
    """Projected descent on the leave-one-out error of softmax neighbours; weights lie in [0, 1] and sum to ``size``."""
    weights, momentum = np.where(np.arange(X.shape[1]) < size, 0.75, 0.25), 0.0
    sharpness = 4 / (X.var(axis=0) @ weights)
    X, Y = X.astype(np.float32), Y.astype(np.float32)
    for _ in range(20):
        scaled = (sharpness * weights).astype(np.float32)
        closeness = 2 * (X * scaled) @ X.T - X**2 @ scaled
        np.fill_diagonal(closeness, -np.inf)
        shares = np.exp(np.maximum(closeness - closeness.max(axis=1, keepdims=True), -30))
        shares /= shares.sum(axis=1, keepdims=True)
        errors = (predicted := shares @ Y) - Y
        pull = shares * (errors @ Y.T - np.sum(errors * predicted, axis=1, keepdims=True))
        momentum = 0.7 * momentum + 0.3 * (2 * np.sum((pull @ X) * X, axis=0) - pull.sum(axis=0) @ X**2)
        weights = weights - 0.1 * np.clip(momentum / np.sqrt(np.mean(momentum**2)), -2, 2)
        shifts = np.linspace(-1, 1, 2001)[:, None]
        candidates = np.clip(weights - shifts, 0, 1)
        weights = candidates[np.abs(candidates.sum(axis=1) - size).argmin()]
    return weights
