"""The benchmark's rivals, from their own libraries, behind the interface of our selectors.

Each adapter prepares the input as the library's documentation asks, and reads an order from its result.
fast-select, fastcan, abess and Boruta come with the extra `benchmark`, and are imported only when fitted.
"""

import warnings
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif, mutual_info_classif, mutual_info_regression, r_regression
from sklearn.linear_model import LogisticRegression, lars_path
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import l1_min_c
from sklearn.utils.extmath import randomized_svd

from subsetlab.selectors import Ranker
from subsetlab.template import Selector, Target, center, descending, fit_input, standardize


def _completed(head: Any, X: np.ndarray) -> np.ndarray:
    """A method's picks, then the other columns as they stand in the table."""
    head = np.asarray(head, dtype=int)
    return np.concatenate([head, np.setdiff1d(np.arange(X.shape[1]), head)])


class _Rival(Ranker):
    """``regression`` says that the target is a number, for the rivals that serve both tasks."""

    uses_labels = True
    nested = True

    def __init__(
        self, n_features_to_select: int | None = None, *, regression: bool = False, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.regression = regression
        self.random_state = random_state


class Anova(_Rival):
    """scikit-learn's F statistic of a one-way analysis of variance."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        with np.errstate(divide="ignore"):  # a column may be constant within every class
            return np.nan_to_num(np.abs(f_classif(standardize(X), y)[0]))


class Correlation(_Rival):
    """The size of Pearson's correlation with a number."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return np.abs(r_regression(standardize(X), y))


class MutualInformation(_Rival):
    """scikit-learn's estimate of mutual information. Columns of at most ten values count as discrete."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        codes = rankdata(X, method="dense", axis=0)
        discrete = codes.max(axis=0) <= min(10, len(X) // 2)
        estimate = mutual_info_regression if self.regression else mutual_info_classif
        X = np.where(discrete, codes, X)
        return estimate(X, y, discrete_features=discrete, random_state=self.random_state)


class L1Path(_Rival):
    """The order in which columns enter L1-penalised logistic regressions, one for each class."""

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        X = standardize(X)
        order: list[int] = []
        for strength in l1_min_c(X, y, loss="log") * np.geomspace(1.2, 1000, 25):
            model = LogisticRegression(
                C=strength,
                l1_ratio=1,
                solver="liblinear",
                intercept_scaling=10,
                random_state=self.random_state,
            )
            models = OneVsRestClassifier(model).fit(X, y).estimators_
            weights = np.abs([fitted.coef_[0] for fitted in models]).sum(axis=0)
            active = descending(weights)[: np.count_nonzero(weights)]
            order += [column for column in active.tolist() if column not in order]
            if len(order) >= size:
                break
        return _completed(order, X)


class Lars(_Rival):
    """The order in which columns enter least-angle regression."""

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of dependent columns
            _, active, _ = lars_path(standardize(X), standardize(y[:, None]).ravel(), max_iter=2 * size)
        return _completed(active, X)


class ForestImportance(_Rival):
    """The fall in impurity in a random forest of 100 trees. For a number, a split tries a third of the columns."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        if self.regression:
            forest = RandomForestRegressor(max_features=1 / 3, random_state=self.random_state)
        else:
            forest = RandomForestClassifier(random_state=self.random_state)
        return forest.fit(X, y).feature_importances_


class ForestRFE(ForestImportance):
    """Recursive feature elimination with that forest.

    scikit-learn's RFE drops a fixed number of columns a round, which is too slow on a wide table or too coarse
    at its end. Here a round drops half of them down to 50, and then goes through the sizes below.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        order, alive = np.arange(X.shape[1]), X.shape[1]
        while alive > 1:
            order[:alive] = order[descending(self._score(X[:, order[:alive]], y, size))]
            if alive > 50:
                alive = max(alive // 2, 50)
            else:
                alive = max(stop for stop in (32, 20, 14, 10, 7, 5, 1) if stop < alive)
        return order


class LinearRFE(ForestRFE):
    """The same elimination, by the weights of a logistic regression on standardised columns."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        model = LogisticRegression(max_iter=1000).fit(standardize(X), y)
        return np.sum(model.coef_**2, axis=0)


class MRMR(_Rival):
    """fast-select's minimum redundancy, maximum relevance, on five bins a column.

    It holds the mutual information of every pair, so of a wider table it gets the 1,000 best columns by ANOVA.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from fast_select import mRMR

        kept = np.sort(Anova().fit(X, y).order_[: max(size, 1000)])
        bins = (5 * (rankdata(X[:, kept], axis=0) - 0.5) / len(X)).astype(int)
        return _completed(kept[mRMR(size, backend="cpu").fit(bins, Target.of_classes(y).y).top_features_], X)


class ReliefF(_Rival):
    """fast-select's ReliefF, with ten neighbours."""

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        import fast_select

        relief = fast_select.ReliefF(size, n_neighbors=min(10, len(X) - 1), backend="cpu", n_jobs=1)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of classes under ten rows
            return relief.fit(X, Target.of_classes(y).y).feature_importances_


class FastCan(_Rival):
    """fastcan's greedy search on canonical correlations."""

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        import fastcan

        target = y if self.regression else Target.of_labels(y).y[:, 1:].astype(float)
        X = standardize(X)
        # It can pick no more columns than are independent.
        size = min(size, np.linalg.matrix_rank(X))
        return _completed(fastcan.FastCan(size, verbose=0).fit(X, target).indices_, X)


class Abess(_Rival):
    """abess's best subset of each size, for a linear, logistic or multinomial model, with a slight ridge."""

    nested = False

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        from abess import linear

        if self.regression:
            kind, y = linear.LinearRegression, standardize(y[:, None]).ravel()
        else:
            y = Target.of_classes(y).y
            kind = linear.LogisticRegression if y.max() == 1 else linear.MultinomialRegression
        model = kind(support_size=[size], alpha=[0.001]).fit(standardize(X), y)
        return np.abs(model.coef_).reshape(X.shape[1], -1).sum(axis=1)


class Boruta(Selector):
    """Boruta, which finds its own size: the columns that beat shuffled copies, or are still in doubt at the end."""

    uses_labels = True

    def __init__(self, *, n_trees: int = 50, max_iter: int = 25, random_state: Any = 0) -> None:
        self.n_trees = n_trees
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "Boruta":
        from boruta import BorutaPy

        X = fit_input(self, X, y)
        forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
        boruta = BorutaPy(forest, self.n_trees, max_iter=self.max_iter, random_state=self.random_state)
        boruta.fit(X, Target.of_classes(y).y)
        self.support_ = boruta.support_ | boruta.support_weak_
        return self


class LeverageScores(Ranker):
    """The columns of a CUR decomposition: those with the largest leverage on the top principal axes."""

    nested = True

    def __init__(
        self, n_features_to_select: int | None = None, *, n_components: int = 10, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.random_state = random_state

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        # With as many axes as columns, every leverage would be 1.
        count = max(1, min(self.n_components, min(X.shape) // 2))
        _, _, axes = randomized_svd(center(X), count, random_state=self.random_state)
        return np.sum(axes**2, axis=0)
