"""Select on the training rows, and score ML-kNN and any further judges on the test rows."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn.base import clone

from subsetlab.datasets import Dataset
from subsetlab.multilabel import scores
from subsetlab.names import check_name
from subsetlab.protocols.fitting import Reduction, SelectorSettings, fit_once, fit_sizes
from subsetlab.protocols.judges import label_scores, predict
from subsetlab.protocols.label_bootstrap import RESAMPLES, bootstrap_tables, resample_scores
from subsetlab.protocols.settings import Tables
from subsetlab.protocols.splits import Split, draw_test_rows, split
from subsetlab.protocols.tuning import Tuning, tune
from subsetlab.selectors import LassoFMI

__all__ = ["MultilabelSettings", "baseline", "multilabel_split", "predict", "run_multilabel"]

_TIMINGS = ["setting", "seed", "rule", "size", "seconds", "cpu_seconds"]


class MultilabelSettings(SelectorSettings):
    fixed: ClassVar[tuple[str, ...]] = ("all", "none")
    task: ClassVar[str] = "labels"

    split: str
    lasso_count: bool
    own_size: bool
    resamples: Annotated[int, Field(ge=0, le=RESAMPLES)]

    @model_validator(mode="after")
    def _known_split(self) -> Self:
        check_name(self.split, ("given", "inner"), "split")
        if not (self.sizes or self.lasso_count or self.own_size):
            raise ValueError("Nothing would be scored: give sizes, or set lasso_count or own_size.")
        return self


def multilabel_split(data: Dataset, kind: str, seed: int) -> Split:
    """Seed 0 is the given split and other seeds redraw it; "inner" splits the given training part 75/25."""
    if data.y is None or data.y.ndim != 2:
        raise ValueError("This notebook needs several labels: set `target` to a list of 0/1 columns.")
    given = draw_test_rows(len(data.X), 0.3, 0) if data.test_rows is None else data.test_rows
    if kind == "inner":
        return split(data.X[~given], data.y[~given], draw_test_rows(int(np.sum(~given)), 0.25, seed))
    return split(data.X, data.y, draw_test_rows(len(given), int(given.sum()), seed) if seed else given)


def baseline(name: str, n_features: int) -> Reduction:
    """The subset that "all" or "none" stands for."""
    return Reduction(None, np.arange(n_features if name == "all" else 0))


def run_multilabel(settings: MultilabelSettings) -> Tables:
    """Fit the selector on each seed's training rows, and score each of its subsets with every judge.

    Returns
    -------
    dict of DataFrame
        ``scores`` has ML-kNN's metrics under their plain names, and a further judge's under names such as
        ``ridge_average_precision``. Its ``rule`` says where a size comes from: "fixed", the Lasso's "count",
        or the method's "own". ``timings`` are of the final fit. ``intervals`` and ``resamples`` come from a
        bootstrap of seed 0's test rows under ML-kNN. ``tuning`` has the score of each setting of ``tune``.
    """
    rows, timings, resamples, tunings = [], [], [], []
    for seed, data in settings.datasets():
        part = multilabel_split(data, settings.split, seed)
        wanted = _wanted_sizes(settings, part)
        judges = settings.further_judges(seed)
        for setting, draw, selector in settings.selectors(seed):
            if settings.tune:
                tuning = _tune(settings, selector, part, [size for _, size in wanted], seed)
                tunings.append(tuning.table().assign(setting=setting, seed=seed))
                selector = tuning.selector
            for rule, reduction in _reductions(settings, selector, part, wanted):
                reduced = reduction.of(part)
                probabilities = predict(reduced.X, reduced.y, reduced.X_test)
                key = {"setting": setting, "seed": seed, "rule": rule, "size": reduced.X.shape[1]}
                rows.append(key | scores(part.y_test, probabilities) | _further_scores(judges, reduced))
                if rule != "fixed" and draw == 0:
                    timings.append(key | {"seconds": reduction.seconds, "cpu_seconds": reduction.cpu_seconds})
                if seed == 0 and settings.resamples:
                    resamples.append(resample_scores(part.y_test, probabilities).assign(**key))
    if not rows:
        raise ValueError(f"Nothing was scored: no size of {settings.sizes} fits {part.X.shape[1]} features.")
    tables = {"scores": pd.DataFrame(rows).round(5), "timings": pd.DataFrame(timings, columns=_TIMINGS)}
    if resamples:
        tables |= bootstrap_tables(pd.concat(resamples), settings.resamples)
    if tunings:
        tables["tuning"] = pd.concat(tunings, ignore_index=True).round(5)
    if settings.selector == "all":
        tables["data"] = _describe(multilabel_split(data, settings.split, 0))
    return tables


def _wanted_sizes(settings: MultilabelSettings, part: Split) -> list[tuple[str, int]]:
    """The sizes to fit, each with its rule."""
    wanted = [("fixed", size) for size in settings.sizes if size <= part.X.shape[1]]
    if settings.lasso_count and settings.selector not in settings.fixed:
        count = _lasso_count(LassoFMI(), part)
        if count:
            wanted.append(("count", count))
    return wanted


def _lasso_count(lasso: LassoFMI, part: Split) -> int:
    # With a size of its own, the selector does not refuse a Lasso that keeps nothing.
    return int(clone(lasso).set_params(n_features_to_select=1).fit(part.X, part.y).kept_.sum())


def _tune(settings: MultilabelSettings, selector: Any, part: Split, sizes: list[int], seed: int) -> Tuning:
    """Choose by ML-kNN's average precision inside the training rows."""

    def precision(fold: Split) -> float:
        return scores(fold.y_test, predict(fold.X, fold.y, fold.X_test))["average_precision"]

    limits = {"max_rows": settings.tune_rows, "folds": settings.tune_folds}
    return tune(selector, settings.tune, part.X, part.y, sizes, precision, seed=seed, **limits)


def _reductions(
    settings: MultilabelSettings, selector: Any, part: Split, wanted: list[tuple[str, int]]
) -> Iterator[tuple[str, Reduction]]:
    if selector is None:
        yield "own", baseline(settings.selector, part.X.shape[1])
        return
    reductions = fit_sizes(selector, part.X, part.y, [size for _, size in wanted])
    if len(reductions) != len(wanted):  # the selector has no size to set
        yield "own", reductions[0]
        return
    yield from zip((rule for rule, _ in wanted), reductions, strict=True)
    if not settings.own_size:
        return
    if isinstance(selector, LassoFMI) and not _lasso_count(selector, part):
        yield "own", baseline("none", part.X.shape[1])
    else:
        yield "own", fit_once(selector, part.X, part.y)


def _further_scores(judges: dict[str, Any], part: Split) -> dict[str, float]:
    columns: dict[str, float] = {}
    for name, judge in judges.items():
        own = deepcopy(part)  # a judge may change it in place
        found = scores(part.y_test, label_scores(judge, own.X, own.y, own.X_test))
        columns |= {f"{name}_{metric}": value for metric, value in found.items()}
    return columns


def _describe(part: Split) -> pd.DataFrame:
    training = {row.tobytes() for row in part.X}
    facts = {
        "training_rows": len(part.X),
        "test_rows": len(part.X_test),
        "features": part.X.shape[1],
        "labels": part.y.shape[1],
        "repeated_test_rows": sum(row.tobytes() in training for row in part.X_test),
    }
    return pd.DataFrame([facts])
