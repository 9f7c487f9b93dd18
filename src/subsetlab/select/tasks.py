"""What is to be predicted, and which selectors and judge go with it."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.feature_selection import VarianceThreshold, f_classif, f_regression
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils import get_tags

from subsetlab.basics.events import read_survival
from subsetlab.basics.samples import seeded
from subsetlab.basics.spellings import spelling
from subsetlab.basics.targets import Target, guess_task, label_columns
from subsetlab.basics.tasks import Task
from subsetlab.datasets.columns import refuse_nested
from subsetlab.datasets.frames import parse_frame
from subsetlab.heldout.folds import FOLDS, MAX_ROWS
from subsetlab.heldout.judge import Judge
from subsetlab.judges import JUDGES, make_judge
from subsetlab.names import check_name
from subsetlab.selectors import (
    BlendClasses,
    BlendNumber,
    GreedyLabels,
    GreedyLeastSquares,
    GreedyRanks,
    Ranker,
    recommend,
)
from subsetlab.selectors.base import Selector

_DEFAULT_MODEL = "ridge-forest"
#: The judge behind each other word for ``--model``. Here "boosting" is scikit-learn's, and not LightGBM's.
MODELS = {"linear": "linear", "forest": "forest", "boosting": "histogram_boosting"}
_FOR_NUMBERS = re.compile(r"r2$|explained_variance|neg_(mean|median|root|max)_|d2_absolute")
# By these, always naming the commonest class is as bad as it gets, so the model should not be drawn to it.
_BALANCING = re.compile(r"balanced_accuracy|f1|recall|jaccard|matthews")
_MAX_CLASSES = 1000
_POSITIVE = ("1", "1.0", "+1", "true", "yes", "y")


def rankers(task: Task, size: int, *, seed: int, own_judge: bool) -> list[Selector]:
    """The selectors whose orders are tried for a task.

    A model or metric that the user names also gets, to choose from, the order that suits a linear model.
    """
    if task == Task.UNLABELLED:
        return [GreedyRanks(size, random_state=seed)]
    if task == Task.MULTILABEL:
        first: Selector = GreedyLabels(size, random_state=seed)
    elif task == Task.SURVIVAL:
        first = recommend(task, size, random_state=seed)
    elif task == Task.NUMBER:
        # Both blends get less effort than by default, as a report fits the selector sixteen times.
        first = BlendNumber(size, n_steps=10, max_rows=800, random_state=seed)
    else:
        first = BlendClasses(size, n_trees=100, max_rows=800, random_state=seed)
    if own_judge:
        return [first, GreedyLeastSquares(size, regression=task == Task.NUMBER)]
    return [first]


def widen_sample(ranker: Ranker) -> None:
    """For the one fit on all rows of a long table, whose weaker columns a few hundred rows would not show."""
    if isinstance(ranker, BlendClasses):
        ranker.set_params(max_rows=MAX_ROWS)
    elif isinstance(ranker, BlendNumber):  # whose time grows with the square
        ranker.set_params(max_rows=BlendNumber().max_rows)


def judge_for(target: Target, model: Any, metric: Any, seed: int) -> Judge:
    """From the user's model and metric, either of which may be None, once they are known to fit the target."""
    if target.task == Task.SURVIVAL and (model is not None or metric is not None):
        raise ValueError(
            "Survival is judged by a Cox model and its concordance. Leave out --model and --metric."
        )
    weight = "balanced" if isinstance(metric, str) and _BALANCING.match(metric) else None
    made = None if model in (None, _DEFAULT_MODEL) else _make_model(model, target.task, weight, seed)
    if not isinstance(metric, str):
        return Judge(seed, made, get_scorer(metric), weight)
    check_name(metric, get_scorer_names(), "metric")
    if bool(_FOR_NUMBERS.match(metric)) != (target.task == Task.NUMBER):
        raise ValueError(f"The metric {metric!r} does not fit the task, which is {target.task.term}.")
    judge = Judge(seed, made, get_scorer(metric), weight)
    nothing = np.zeros((len(target.y), 0))
    try:
        with warnings.catch_warnings(action="ignore"):
            judge.scorer(judge.default_model(target.task).fit(nothing, target.y), nothing, target.y)
    except ValueError as error:
        raise ValueError(
            f"The metric {metric!r} does not fit this target ({error}). With over two classes, "
            "or several labels, use a name such as f1_macro or roc_auc_ovr."
        ) from error
    return judge


def describe_model(model: Any, task: Task) -> str:
    """What a report calls the ``model`` that the user gave, which may be None."""
    if task == Task.SURVIVAL:
        return "a Cox model with a ridge penalty"
    if model in (None, _DEFAULT_MODEL):
        return "the average of a linear model and a forest of decision trees"
    if not isinstance(model, str):
        return f"your model {type(model).__name__}"
    return JUDGES[MODELS[model]].description if model in MODELS else f"your model {model}"


def _make_model(model: Any, task: Task, class_weight: str | None, seed: int) -> Any:
    numeric = task == Task.NUMBER
    kind = "number" if numeric else "classes"
    weighting = {} if numeric else {"class_weight": class_weight}
    if not isinstance(model, str):
        made = seeded(clone(model), seed)
    elif ":" in model:
        made = make_judge(model, kind, seed)
    else:
        check_name(model, [_DEFAULT_MODEL, *MODELS, "module:attribute"], "model")
        # Unlike the discriminant, logistic regression can weight its classes.
        name = "logistic" if model == "linear" and not numeric else MODELS[model]
        made = make_judge(name, kind, seed, weighting)
    if is_classifier(made) == numeric:
        needed = "a regressor" if numeric else "a classifier"
        raise ValueError(f"The task is {task.term}, so the model must be {needed}; {model!r} is not.")
    if task == Task.MULTILABEL and not get_tags(made).classifier_tags.multi_label:
        return OneVsRestClassifier(made)
    return made


def standard_order(X: Any, target: Target | None) -> np.ndarray:
    """The columns as scikit-learn's ``SelectKBest`` ranks them, or ``VarianceThreshold`` without a target."""
    with warnings.catch_warnings(action="ignore"):  # of constant columns, which come last
        if target is None:
            scores = VarianceThreshold().fit(X).variances_
        elif target.task == Task.MULTILABEL:
            scores = np.nansum([f_classif(X, label)[0] for label in target.y.T], axis=0)
        elif target.task == Task.CLASSES:
            scores = f_classif(X, target.y)[0]
        else:
            scores = f_regression(X, target.outputs.ravel())[0]
    return np.argsort(-np.nan_to_num(scores), kind="stable")


def read_target(targets: pd.DataFrame | None, asked: Task | None, events: dict[str, bool]) -> Target | None:
    """Check a target without gaps against the task that was asked for, if any. ``events`` code survival's."""
    if targets is None:
        if asked:
            raise ValueError(f"The task {asked.term!r} needs a target: name its column with --target.")
        return None
    for _, column in targets.items():
        refuse_nested(column)
    if events:
        return _survival(targets, events)
    several = targets.shape[1] > 1
    if asked and (asked == Task.MULTILABEL) != several:
        needed = "one target column" if several else "several target columns"
        raise ValueError(f"The task {asked.term!r} needs {needed}.")
    readers = {Task.CLASSES: _classes, Task.NUMBER: _numbers, Task.MULTILABEL: _labels}
    if np.all(targets.nunique() == 1):
        raise ValueError(
            f"The target is the same in all {len(targets)} rows: one class, or one value, is nothing to predict."
        )
    return readers[asked or guess_task(targets)](targets)


def _classes(targets: pd.DataFrame) -> Target:
    codes, values = pd.factorize(targets.iloc[:, 0], sort=True)
    classes = [spelling(value) for value in values]
    counts = np.bincount(codes)
    if len(classes) > _MAX_CLASSES:
        raise ValueError(f"The target has {len(classes):,} classes, over the limit of {_MAX_CLASSES:,}.")
    if counts.min() < 2:
        raise ValueError(
            f"The class {classes[counts.argmin()]!r} has only one row. Each class needs at least 2. "
            "Correct or remove that row; if the target is a quantity, pass --task regression."
        )
    if len(classes) == 2 and classes[1].lower() not in _POSITIVE and counts[0] < counts[1]:
        codes, classes = 1 - codes, classes[::-1]
    return Target(Task.CLASSES, codes, tuple(classes))


def _numbers(targets: pd.DataFrame) -> Target:
    column = targets.iloc[:, 0]
    values = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float)
    if not np.isfinite(values).all():
        word = str(column.iloc[np.argmin(np.isfinite(values))])
        raise ValueError(
            f"Regression needs a numeric target, but it holds {word!r}. If that marks a gap, pass it to --missing."
        )
    return Target(Task.NUMBER, values)


def _survival(targets: pd.DataFrame, events: dict[str, bool]) -> Target:
    target = Target(Task.SURVIVAL, read_survival(targets, events))
    if (n_events := target.y["event"].sum()) < FOLDS:
        raise ValueError(
            f"Survival needs at least {FOLDS} rows with the event, one for each fold; got {n_events}."
        )
    if not target.varies:
        raise ValueError("Every row has the event at the same time, which is nothing to predict.")
    return target


def choose_horizon(y: np.ndarray, asked: float | None) -> float:
    """The time for which risks are predicted. By default the events' median, to two digits."""
    times = y["time"][y["event"]]
    first, last = times.min(), y["time"].max()
    if asked is None:
        return float(np.clip(float(f"{np.median(times):.2g}"), first, last))
    if not first <= asked <= last:
        raise ValueError(
            f"The horizon must lie between the first event and the end of follow-up, which are at {first:g} and "
            f"{last:g} in the units of the time's column; got {asked:g}."
        )
    return float(asked)


def _labels(targets: pd.DataFrame) -> Target:
    return Target(Task.MULTILABEL, label_columns(parse_frame(targets.astype(object))))
