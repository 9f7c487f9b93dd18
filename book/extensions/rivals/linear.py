"""Rivals that look for a sparse linear model of a given size."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path, lars_path

from subsetlab.template import Target, descending, standardize

from .base import Rival, completed, read_target, screen
from .logistic_path import first_strength, logistic_path


def order_of_entry(path: Iterable[np.ndarray], size: int) -> list[int]:
    """Columns as they first get a weight, the heavier first within a step. The path is followed up to ``size``."""
    order: list[int] = []
    for weights in path:
        totals = np.abs(weights).sum(axis=1)
        active = descending(totals)[: np.count_nonzero(totals)]
        order += active[~np.isin(active, order)].tolist()
        if len(order) >= size:
            break
    return order


class L1Path(Rival):
    """The order in which columns enter L1-penalised logistic regressions, one for each class.

    The columns are standardised, and the penalty falls in 33 steps to a ten-thousandth of the one that keeps no
    column, which is where glmnet's ends.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        X = standardize(X)
        members = Target.of_classes(y).outputs
        strengths = first_strength(X, members) * np.geomspace(1.2, 10_000, 33)
        path = logistic_path(X, members, strengths)
        return completed(order_of_entry((weights for weights, _ in path), size), X)


class Lars(Rival):
    """The order in which columns enter least-angle regression."""

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of dependent columns
            _, active, _ = lars_path(standardize(X), read_target(y, True).y, max_iter=2 * size)
        return completed(active, X)


class ElasticNet(Rival):
    """The order in which columns enter scikit-learn's elastic net as its penalty falls.

    The columns are standardised. The penalty is nine tenths L1, which on the development tables chose better than
    the default of one half. Classes are fitted by least squares on their indicators, with one penalty on a column's
    weights for all classes, since scikit-learn's logistic elastic net has only a slow solver. If rows times columns
    times classes pass 20 million, it gets the best columns by ANOVA or correlation.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        target = read_target(y, self.regression)
        kept = screen(X, target, max(size, 300, 20_000_000 // target.outputs.size))
        columns = standardize(X[:, kept])
        order = order_of_entry(_elastic_path(columns, standardize(target.outputs)), size)
        return completed(kept[completed(order, columns)], X)


def _elastic_path(X: np.ndarray, outputs: np.ndarray, l1_ratio: float = 0.9) -> Iterator[np.ndarray]:
    """The weights, of shape (columns, outputs), one penalty at a time, so that the slow end need not be reached."""
    X = np.asfortranarray(X)
    largest = np.linalg.norm(X.T @ outputs, axis=1).max() / (len(X) * l1_ratio)
    settings = {"l1_ratio": l1_ratio, "precompute": False, "tol": 1e-3, "max_iter": 200}
    weights = None
    for penalty in largest * np.geomspace(0.95, 0.001, 60):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of nearly equal columns
            _, path, _ = enet_path(X, outputs.squeeze(), alphas=[penalty], coef_init=weights, **settings)
        weights = path[..., 0]
        yield np.atleast_2d(weights).T


class FastCan(Rival):
    """fastcan's greedy search on canonical correlations."""

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        import fastcan

        target = y if self.regression else Target.of_labels(y).y[:, 1:].astype(float)
        X = standardize(X)
        # It can pick no more columns than are independent. Random mixtures count those at a fraction of the cost.
        mixtures = X @ np.random.default_rng(0).normal(size=(X.shape[1], 2 * size))
        size = min(size, np.linalg.matrix_rank(mixtures))
        return completed(fastcan.FastCan(size, verbose=0).fit(X, target).indices_, X)


class Abess(Rival):
    """abess's best subset of each size, for a linear, logistic or multinomial model.

    A slight ridge keeps the fit finite where classes separate. The multinomial fit's time and memory grow with the
    square of rows times classes, so it gets at most 6,000 / classes rows, drawn evenly from the classes.
    """

    nested = False

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from abess import linear

        target = read_target(y, self.regression)
        kinds = {0: linear.LinearRegression, 2: linear.LogisticRegression}
        kind = kinds.get(len(target.classes), linear.MultinomialRegression)
        rows = self._even_sample(target.y) if len(target.classes) > 2 else slice(None)
        varying = np.ptp(X[rows], axis=0) > 0  # abess refuses a column that is constant in the sample
        model = kind(support_size=[min(size, int(varying.sum()))], alpha=[0.001])
        model.fit(standardize(X[rows][:, varying]), target.y[rows])
        scores = np.zeros(X.shape[1])
        scores[varying] = np.abs(model.coef_).reshape(varying.sum(), -1).sum(axis=1)
        return scores

    def _even_sample(self, classes: np.ndarray) -> np.ndarray:
        n_classes = classes.max() + 1
        shuffled = pd.Series(classes).sample(frac=1, random_state=self.random_state)
        turns = shuffled.groupby(shuffled).cumcount().sort_values(kind="stable")
        return np.sort(turns.index[: max(n_classes, 6000 // n_classes)])
