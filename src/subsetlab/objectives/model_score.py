"""Any scikit-learn model and scorer as a loss."""

import inspect
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.model_selection import KFold, StratifiedKFold, check_cv, cross_val_score
from sklearn.utils import check_consistent_length, check_scalar

from subsetlab.basics.samples import draw_seed, seeded
from subsetlab.names import check_name, resolve
from subsetlab.objectives.base import SubsetLoss, check_data
from subsetlab.objectives.target_loss import read_as_classes


def is_model(candidate: Any) -> bool:
    """Whether this is a scikit-learn estimator or its class, and not an objective that happens to have ``fit``."""
    kind = candidate if inspect.isclass(candidate) else type(candidate)
    return {"fit", "get_params"} <= set(dir(kind)) and "__call__" not in dir(kind)


class ModelScore(SubsetLoss):
    """Minus the cross-validated score of a scikit-learn model on the chosen columns; its short name is "model".

    It needs a target, of any kind that the model takes. Every subset is scored on the same folds, by a model
    with the same seed. One evaluation fits the model once for each fold, so give the search a budget that you
    can afford. The best score that a search finds is optimistic: report the score on other rows.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The table whose columns are chosen. ``ParetoSelector`` standardises it unless ``standardize=False``.
    y : array-like of shape (n_samples,) or (n_samples, n_targets)
        The target.
    estimator : estimator, class or "module:attribute", default=None
        The model, which is copied and never changed. If None, logistic regression for classes and ridge
        regression for numbers, told apart as in ``TargetLoss``.
    scoring : str or callable, default=None
        A scikit-learn scorer or its name, such as "roc_auc". If None, the model's own ``score``.
    cv : int, splitter or iterable of splits, default=5
        A number means shuffled folds. For a classifier they are stratified, and no more than the rarest
        class has rows.
    groups : array-like of shape (n_samples,), default=None
        For a splitter that needs them, such as ``GroupKFold``.
    random_state : int, default=0
        Seeds the folds, and each ``random_state`` of the model that is None.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from subsetlab.selectors import ParetoSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> scoring = {"scoring": "neg_mean_absolute_error"}
    >>> selector = ParetoSelector(Ridge(), scoring, max_features=2, n_features_to_select=2)
    >>> selector.fit(X, y).get_feature_names_out().tolist()
    ['bmi', 's5']
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        estimator: Any = None,
        scoring: Any = None,
        cv: Any = 5,
        groups: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.X, self.y = check_data(X), np.asarray(y)
        check_consistent_length(self.X, self.y, groups)
        self.n_features = self.X.shape[1]
        seed = draw_seed(random_state)
        self.model = _seeded_model(estimator, self.y, seed)
        if isinstance(scoring, str):
            check_name(scoring, get_scorer_names(), "scorer")
        self.scorer = check_scoring(self.model, scoring)
        if isinstance(cv, Integral):
            if groups is not None:
                raise ValueError(
                    "A number of folds ignores `groups`. Give cv a splitter such as GroupKFold()."
                )
            cv = _shuffled_folds(int(cv), self.model, self.y, seed)
        self.folds = list(check_cv(cv).split(self.X, self.y, groups))

    def loss(self, columns: np.ndarray) -> float:
        chosen = self.X[:, columns]
        scores = cross_val_score(
            self.model, chosen, self.y, scoring=self.scorer, cv=self.folds, error_score="raise"
        )
        return -scores.mean()


def _seeded_model(estimator: Any, y: np.ndarray, seed: int) -> Any:
    if estimator is None:
        estimator = LogisticRegression(max_iter=1000) if y.ndim == 1 and read_as_classes(y) else Ridge()
    is_named = isinstance(estimator, str) and ":" in estimator
    found = resolve(estimator, {}, "estimator") if is_named else estimator
    if not is_model(found):
        raise ValueError(
            f"estimator is a scikit-learn model, or names one as module:attribute; got {found!r}."
        )
    model: Any = found() if inspect.isclass(found) else clone(found)
    return seeded(model, seed)


def _shuffled_folds(count: int, model: Any, y: np.ndarray, seed: int) -> Any:
    check_scalar(count, "cv", Integral, min_val=2)
    if not (is_classifier(model) and y.ndim == 1):
        return KFold(count, shuffle=True, random_state=seed)
    sizes = pd.Series(y).value_counts()
    if sizes.min() < 2:
        raise ValueError(f"The class {sizes.idxmin()} has one row, and cross-validation needs two of each.")
    return StratifiedKFold(min(count, int(sizes.min())), shuffle=True, random_state=seed)
