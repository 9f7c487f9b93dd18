"""The entrants of the study of needed features. Each gives its picks, and the lowest rate at which it makes each.

ipss and knockpy come with the extra `needed`, and are imported only when they run. Both draw from NumPy's global
generator, which the caller seeds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from sklearn.feature_selection import f_classif, f_regression

from subsetlab.selectors import Discoveries
from subsetlab.template import standardize

from needed.experiment.regression import FORMS, normal_scores, p_values
from rivals import Boruta, LassoCV, Recommended

#: The highest rate that the study asks for.
HIGHEST_RATE = 0.3
#: A method that knows only two classes tells each of the so many commonest from the rest.
_MOST_CLASSES = 4
#: A problem has 6 to 10 needed columns, unless its kind says otherwise.
_MEAN_NEEDED = 8
#: ipss's own settings for boosting, but with 32 bins for 256, which saves time.
_STUMPS = {
    "max_depth": 1,
    "colsample_bynode": 1 / 3,
    "n_estimators": 100,
    "importance_type": "gain",
    "max_bin": 32,
    "n_jobs": 1,
}
#: knockpy's forest has 10 trees by default, which miss columns that scikit-learn's default of 100 finds.
_KNOCKOFF_FOREST = {"n_estimators": 100, "max_features": 0.1, "min_samples_leaf": 5}

#: The columns of each pick, and its q-value. A method that promises no rate gives 0.
Picks = list[tuple[list[int], float]]
#: By name, as one fit can serve several methods.
Answers = dict[str, Picks]


def _is_number(y: np.ndarray) -> bool:
    return y.dtype.kind == "f"


def _singles(q_values: np.ndarray) -> Picks:
    return [([int(column)], q_values[column]) for column in np.flatnonzero(q_values <= HIGHEST_RATE)]


def _two_class_targets(y: np.ndarray) -> list[np.ndarray]:
    """A number becomes the normal scores of its ranks, as in ``Discoveries``, so that its tails harm nobody."""
    if _is_number(y):
        return [normal_scores(y)]
    classes, counts = np.unique(y, return_counts=True)
    commonest_first = classes[np.argsort(-counts, kind="stable")]
    n_targets = 1 if len(classes) == 2 else _MOST_CLASSES
    return [(y == label).astype(float) for label in commonest_first[:n_targets]]


def discoveries(X: np.ndarray, y: np.ndarray) -> Answers:
    task = "regression" if _is_number(y) else "classification"
    found = Discoveries(HIGHEST_RATE, task=task).fit(X, y)
    picks = [[int(column)] for column in found.get_support(indices=True)] + found.sets_
    return {
        "discoveries": [(pick, found.q_values_[pick[0]]) for pick in picks],
        "discoveries_related": _singles(found.related_q_values_),
    }


def marginal(X: np.ndarray, y: np.ndarray) -> Answers:
    """An F-test of each column's ranks, corrected as by Benjamini and Hochberg."""
    ranks = stats.rankdata(X, axis=0)
    _, found = f_regression(ranks, stats.rankdata(y)) if _is_number(y) else f_classif(ranks, y)
    return {"marginal": _singles(stats.false_discovery_control(np.nan_to_num(found, nan=1)))}


def regression(X: np.ndarray, y: np.ndarray) -> Answers:
    """Each column's test in one regression on all, corrected as by Benjamini and Hochberg.

    A form for which the rows are too few gives no answer.
    """
    answers = {}
    for method, expand in FORMS.items():
        found = p_values([expand(column) for column in X.T], y)
        if found is not None:
            answers[method] = _singles(stats.false_discovery_control(found))
    return answers


def own_size(name: str, make: Callable, X: np.ndarray, y: np.ndarray) -> Answers:
    target = _two_class_targets(y)[0] if _is_number(y) else y
    selector = make(regression=_is_number(y)).fit(X, target)
    return {name: _singles(np.where(selector.get_support(), 0.0, 1.0))}


def stability(name: str, X: np.ndarray, y: np.ndarray, **settings: Any) -> Answers:
    """Integrated path stability selection. With several classes, a column is picked if it is for any of them.

    A correction for the number of classes would leave it next to no picks.
    """
    from ipss import ipss

    q_values = []
    for target in _two_class_targets(y):
        by_column = ipss(X, target, **settings)["q_values"]
        q_values.append([by_column[column] for column in range(X.shape[1])])
    return {name: _singles(np.min(q_values, axis=0))}


def knockoffs(X: np.ndarray, y: np.ndarray) -> Answers:
    """Gaussian knockoffs, weighed against the columns by a Lasso and by a forest.

    The strict threshold has the proof, but cannot make fewer than 1 / rate picks. So the lenient one runs too.
    """
    from knockpy import knockoff_stats
    from knockpy.knockoffs import GaussianSampler

    X = standardize(X)
    copies = GaussianSampler(X, method="mvr").sample_knockoffs()
    lasso, forest = knockoff_stats.LassoStatistic(), knockoff_stats.RandomForestStatistic()
    by_lasso, by_forest = np.zeros((2, X.shape[1]))
    for target in _two_class_targets(y):
        # Least squares serves classes too: any statistic keeps the rate, and the logistic one takes minutes.
        by_lasso += lasso.fit(X, copies, stats.zscore(target), y_dist="gaussian")
        by_forest += forest.fit(X, copies, target, feature_importance="default", **_KNOCKOFF_FOREST)
    return {
        "knockoffs": _knockoff_picks(by_lasso, offset=1),
        "knockoffs_lenient": _knockoff_picks(by_lasso, offset=0),
        "knockoffs_forest": _knockoff_picks(by_forest, offset=0),
    }


def _knockoff_picks(statistics: np.ndarray, offset: int) -> Picks:
    from knockpy.knockoff_stats import data_dependent_threshhold

    q_values = np.ones(len(statistics))
    for rate in np.arange(round(100 * HIGHEST_RATE), 0, -1) / 100:
        q_values[statistics >= data_dependent_threshhold(statistics, rate, offset)] = rate
    return _singles(q_values)


def baselines(X: np.ndarray, y: np.ndarray) -> Answers:
    """All columns, and as many random ones as are needed on average."""
    is_drawn = np.random.permutation(X.shape[1]) < _MEAN_NEEDED
    return {"all": _singles(np.zeros(X.shape[1])), "random": _singles(np.where(is_drawn, 0.0, 1.0))}


#: Each entrant's function, and whether it promises a rate.
ENTRANTS: dict[str, tuple[Callable[[np.ndarray, np.ndarray], Answers], bool]] = {
    "discoveries": (discoveries, True),
    "marginal": (marginal, True),
    "regression": (regression, True),
    "lasso": (partial(own_size, "lasso", LassoCV), False),
    "boruta": (partial(own_size, "boruta", partial(Boruta, keep_doubtful=False)), False),
    "recommended": (partial(own_size, "recommended", Recommended), False),
    "ipss_boosting": (partial(stability, "ipss_boosting", selector="gb", selector_args=_STUMPS, B=50), True),
    "ipss_lasso": (partial(stability, "ipss_lasso", selector="l1", force_regression=True), True),
    "knockoffs": (knockoffs, True),
    "baselines": (baselines, False),
}
