"""Rivals that find their own number of columns."""

import math
import warnings
from typing import Any

import numpy as np
from sklearn import feature_selection, linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, make_scorer
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import check_random_state

from subsetlab.selectors import recommend
from subsetlab.template import Selector, Target, fit_input, standardize

from .base import read_target, screen
from .logistic_path import first_strength, logistic_path, summed_log_loss
from .shallow_forest import ShallowForest


class _OwnSize(Selector):
    """A subclass writes ``_choose``, which sees only the columns that vary, and returns those to keep."""

    uses_labels = True

    def __init__(self, *, regression: bool = False, random_state: Any = 0) -> None:
        self.regression = regression
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "_OwnSize":
        X = fit_input(self, X, y)
        target = read_target(y, self.regression)
        varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
        if not len(varying):
            raise ValueError(f"All {X.shape[1]} columns are constant over the {len(X)} rows.")
        self.support_ = np.zeros(X.shape[1], bool)
        self.support_[varying[self._choose(X[:, varying], target)]] = True
        return self

    def _choose(self, X: np.ndarray, target: Target) -> np.ndarray:
        raise NotImplementedError

    def _folds(self, target: Target, n_folds: int) -> PredefinedSplit:
        """Shuffled and stratified, also where a class has fewer rows than there are folds."""
        rows = check_random_state(self.random_state).permutation(len(target.y))
        if target.classes:
            rows = rows[np.argsort(target.y[rows], kind="stable")]
        fold_of_row = np.argsort(rows) % n_folds
        if target.classes:
            # A class's only row is never tested, so that every fit knows every class.
            fold_of_row[np.bincount(target.y)[target.y] == 1] = -1
        return PredefinedSplit(fold_of_row)


class LassoCV(_OwnSize):
    """The columns with a weight in a Lasso whose penalty is chosen by cross-validation.

    The columns are standardised. For a number it is scikit-learn's ``LassoCV``, with shuffled folds. To save time it
    tries 30 penalties, not 100, at a tolerance of 0.001. With fewer rows than columns they end at a hundredth of the
    largest, not a thousandth, as the slow fits beyond that only interpolate.

    For classes it is an L1-penalised logistic regression for each class against the rest, with one penalty for all.
    That falls until the log loss in five folds, or three with over five classes, has twice failed to gain 1%.

    A large table is first cut to its best columns by ANOVA or correlation: 3,000 of them at 1,333 rows, and more in
    proportion with fewer rows.
    """

    def _choose(self, X: np.ndarray, target: Target) -> np.ndarray:
        kept = np.sort(screen(X, target, max(1000, 4_000_000 // len(X))))
        fit = self._linear_weights if self.regression else self._logistic_weights
        with warnings.catch_warnings(
            action="ignore", category=ConvergenceWarning
        ):  # at the smallest penalties
            weights = fit(standardize(X[:, kept]), target)
        return kept[weights.any(axis=1)]

    def _linear_weights(self, X: np.ndarray, target: Target) -> np.ndarray:
        smallest = 0.01 if len(X) < X.shape[1] else 0.001
        model = linear_model.LassoCV(alphas=30, eps=smallest, tol=1e-3, cv=self._folds(target, 5))
        return model.fit(X, target.y).coef_[:, None]

    def _logistic_weights(self, X: np.ndarray, target: Target) -> np.ndarray:
        members = target.outputs
        strengths = first_strength(X, members) * np.geomspace(1, 1000, 16)
        folds = list(self._folds(target, 5 if len(target.classes) <= 5 else 3).split())
        # C weighs a sum over the rows, so the same penalty takes a larger C on fewer rows.
        paths = [
            logistic_path(X[train], members[train], strengths * len(X) / len(train), tol=1e-3)
            for train, _ in folds
        ]
        losses = []
        for fits in zip(*paths, strict=True):
            tested = zip(fits, folds, strict=True)
            losses.append(sum(summed_log_loss(X[test], members[test], *fit) for fit, (_, test) in tested))
            if len(losses) > 4 and min(losses[-2:]) > 0.99 * min(losses[:-2]):
                break
        up_to_the_best = strengths[: np.argmin(losses) + 1]
        *_, (weights, _) = logistic_path(X, members, up_to_the_best, tol=1e-3)
        return weights


class RFECV(_OwnSize):
    """scikit-learn's recursive feature elimination, with the size that does best in five folds.

    The model is a logistic regression with ``C`` of 0.1, as in ``LinearRFE``, or for a number a ridge regression with
    ``alpha`` of 10, on standardised columns. Classes are scored by log loss, as accuracy hardly moves where one class
    is rare. A round drops a thirtieth of the table's columns, not one. A large table is first cut to its best
    columns by ANOVA or correlation: 1,500 of them at 1,333 rows, more with fewer rows, and fewer with many classes.
    """

    def _choose(self, X: np.ndarray, target: Target) -> np.ndarray:
        cells = 2_000_000 / np.sqrt(target.outputs.shape[1])
        kept = np.sort(screen(X, target, max(300, int(cells / len(X)))))
        if len(kept) == 1:
            return kept
        if self.regression:
            model, scoring = linear_model.Ridge(alpha=10), "neg_mean_squared_error"
        else:
            model = linear_model.LogisticRegression(C=0.1, tol=1e-3, max_iter=1000)
            labels = np.arange(len(target.classes))
            scoring = make_scorer(
                log_loss, greater_is_better=False, response_method="predict_proba", labels=labels
            )
        step = math.ceil(len(kept) / 30)
        search = feature_selection.RFECV(model, step=step, cv=self._folds(target, 5), scoring=scoring)
        return kept[search.fit(standardize(X[:, kept]), target.y).support_]


class Boruta(_OwnSize):
    """Boruta: the columns that a forest prefers to shuffled copies of them, or that are still in doubt at the end.

    Its forest is LightGBM's, of depth 5 and with balanced classes, which takes about a third of the time of
    scikit-learn's. To save more, a round has 100 trees, not 1,000, and it stops after 50 rounds, not 100, or once ten
    rounds have decided nothing. A large table is first cut to its best columns by ANOVA or correlation: 750 of them
    at 1,333 rows, and more in proportion with fewer rows.
    """

    def __init__(
        self,
        *,
        n_trees: int = 100,
        max_iter: int = 50,
        keep_doubtful: bool = True,
        regression: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.keep_doubtful = keep_doubtful
        self.n_trees = n_trees
        self.max_iter = max_iter
        self.regression = regression
        self.random_state = random_state

    def _choose(self, X: np.ndarray, target: Target) -> np.ndarray:
        from boruta import BorutaPy

        kept = np.sort(screen(X, target, max(500, 1_000_000 // len(X))))
        boruta = BorutaPy(
            ShallowForest(regression=self.regression),
            self.n_trees,
            max_iter=self.max_iter,
            early_stopping=True,
            n_iter_no_change=10,
            random_state=self.random_state,
        )
        boruta.fit(X[:, kept], target.y)
        return kept[boruta.support_ | (boruta.support_weak_ & self.keep_doubtful)]


class Recommended(_OwnSize):
    """What ``recommend`` returns for classes or a number when it is given no size."""

    def fit(self, X: Any, y: Any) -> "Recommended":
        X = fit_input(self, X, y)
        selector = recommend("number" if self.regression else "classes", random_state=self.random_state)
        self.support_ = selector.fit(X, y).get_support()
        return self
