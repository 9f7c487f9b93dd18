"""The wide benchmark: one method on one table, on fixed folds, scored by several judges."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import ParameterGrid

from subsetlab.basics.auc import mean_auc
from subsetlab.datasets import TABLES, Dataset
from subsetlab.names import check_name
from subsetlab.protocols.fitting import (
    Grid,
    Reduction,
    fit_once,
    fit_sizes,
    make_selector,
    setting_name,
    size_parameter,
)
from subsetlab.protocols.folds import Folds, draw_folds, stability
from subsetlab.protocols.judges import check_judges, judge_label, make_judge
from subsetlab.protocols.settings import Count, DataSettings, Tables, spell
from subsetlab.protocols.splits import Split
from subsetlab.protocols.time_limit import FIRST_FIT_SECONDS, TimeLimitError, cpu_limit, wall_limit
from subsetlab.selectors import SELECTORS, ParetoSelector
from subsetlab.selectors.sharing import sharing

#: With "unlabelled", the selector never sees the classes by which its subsets are judged.
TASKS = ("classes", "number", "unlabelled")
DONE, TIME_LIMIT = "done", "time limit"
# The wall clock allows this many times the CPU seconds, so that it stops a method that waits, not a busy machine.
_WALL_FACTOR = 5

Rows = list[dict[str, Any]]


class BenchmarkSettings(DataSettings):
    task: str
    selector: str
    selector_params: dict[str, Any]
    vary: Grid
    sizes: Annotated[list[Count], Field(min_length=1)]
    draws: Count
    judges: Annotated[list[str], Field(min_length=1)]
    judge_params: dict[str, dict[str, Any]]
    n_folds: Annotated[int, Field(ge=2)]
    max_rows: Count
    max_columns: Count | None
    limit_seconds: Annotated[float, Field(gt=0)]

    @model_validator(mode="after")
    def _parts_fit_the_task(self) -> Self:
        check_name(self.task, TASKS, "task")
        if self.dataset in TABLES and TABLES[self.dataset].task != self.predicted:
            fitting = TABLES[self.dataset].task
            raise ValueError(f"The task of {self.dataset} is {fitting!r}, not {self.task!r}.")
        check_judges(self.judges, self.judge_params, self.predicted)
        for name, judge in self.made_judges(0).items():
            if self.predicted == "classes" and not hasattr(judge, "predict_proba"):
                raise ValueError(f"ROC AUC needs probabilities, and the judge {name!r} has no predict_proba.")
        if ":" not in self.selector:
            check_name(self.selector, ["all", *SELECTORS], "selector")
        for _, _, selector in self.selectors(0):
            if self.task == "unlabelled" and getattr(selector, "uses_labels", False):
                raise ValueError(f"{self.selector!r} uses labels, so it cannot enter the task 'unlabelled'.")
        return self

    @property
    def predicted(self) -> str:
        """What the judges predict: "classes" or "number"."""
        return "number" if self.task == "number" else "classes"

    @property
    def wall_seconds(self) -> float:
        """How long the selector may last on one fold, however little of the CPU it uses."""
        return _WALL_FACTOR * self.limit_seconds

    @property
    def first_fit_seconds(self) -> float:
        """How long a fit may last that is not timed, and may have to compile."""
        return max(self.wall_seconds, FIRST_FIT_SECONDS)

    def folds_of(self, data: Dataset, seed: int) -> Folds:
        stratified = self.predicted == "classes"
        return draw_folds(data, self.n_folds, self.max_rows, self.max_columns, seed, stratified)

    def sizes_below(self, n_features: int) -> list[int]:
        """The sizes at which there is something to choose."""
        sizes = sorted({size for size in self.sizes if size < n_features})
        if not sizes:
            raise ValueError(f"No size in {self.sizes} is below the table's {n_features} columns.")
        return sizes

    def selectors(self, seed: int, n_classes: int | None = None) -> Iterator[tuple[str, int, Any]]:
        """Each setting's name, draw and selector, which is None for "all". Only "random" has several draws."""
        if self.selector == "all":
            yield setting_name({}), 0, None
            return
        for setting in ParameterGrid(self.vary):
            for draw in range(self.draws if self.selector == "random" else 1):
                offered = {"random_state": (seed + 1000 * draw) % 2**32}
                if n_classes:
                    offered["n_clusters"] = n_classes
                selector = make_selector(self.selector, self.selector_params | setting, offered)
                yield setting_name(setting), draw, selector

    def made_judges(self, seed: int) -> dict[str, Any]:
        """The unfitted judges, by the word that their columns begin with."""
        return {
            judge_label(name): make_judge(name, self.predicted, seed, self.judge_params.get(name))
            for name in self.judges
        }

    def select(self, selector: Any, X: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[Reduction]:
        """The selector's subset at each size, or the one subset of a method that finds its own size."""
        if selector is None:
            return [Reduction(None, np.arange(X.shape[1]))]
        labels: Any = None if self.task == "unlabelled" else y
        if isinstance(selector, ParetoSelector):
            return _along_the_front(selector, X, labels, sizes)
        # The largest comes first, so that its time holds the steps that later fits share.
        reductions = fit_sizes(selector, X, labels, sizes[::-1])[::-1]
        if reductions[0].columns is None:
            raise ValueError(f"The benchmark compares subsets, but {self.selector!r} has no get_support.")
        return reductions


def _along_the_front(selector: ParetoSelector, X: np.ndarray, y: Any, sizes: list[int]) -> list[Reduction]:
    """One search serves every size that it has visited."""
    largest = max(sizes)
    whole = fit_once(clone(selector).set_params(max_features=largest, n_features_to_select=largest), X, y)
    masks = whole.fitted.best_masks_
    visited: dict[int, Any] = {int(mask.sum()): np.flatnonzero(mask) for mask in masks}
    visited[largest] = whole.columns
    return [
        replace(whole, columns=visited[size]) if size in visited else fit_sizes(selector, X, y, [size])[0]
        for size in sizes
    ]


def run_benchmark(settings: BenchmarkSettings) -> Tables:
    """Returns ``scores`` and ``timings``, and for the selector "all" also ``data`` and ``folds``.

    ``scores`` has a row for each setting, seed, draw, fold and size. Each judge has columns such as
    ``forest_auc`` and ``forest_balanced_accuracy``, or ``forest_r2``, and ``score`` is the judges' mean AUC or
    R². ``stability`` compares the folds' subsets, and ``folds`` is a checksum that is equal in two runs only if
    they met the same rows. A method that finds its own size has ``size`` 0, and ``random_score`` for as many
    random features. A setting that passes either time limit in any fold has the ``status`` "time limit", and no
    scores in any.

    ``timings`` has the CPU seconds that a fold's largest subset took. Later settings of ``vary`` may reuse
    steps of the first, and then seem faster. A selector with ``n_clusters`` is told the true number of
    classes, unless ``selector_params`` set it.
    """
    collected: dict[str, Rows] = defaultdict(list)
    for seed, data in settings.datasets():
        folds = settings.folds_of(data, seed)
        splits = [folds.split(data, fold) for fold in range(settings.n_folds)]
        n_classes = len(np.unique(splits[0].y)) if settings.predicted == "classes" else None
        with sharing():
            for setting, draw, selector in settings.selectors(seed, n_classes):
                key = {"setting": setting, "seed": seed, "draw": draw}
                scores, timings = _evaluate(settings, selector, splits, folds, seed)
                collected["scores"] += [key | row | {"folds": folds.checksum()} for row in scores]
                collected["timings"] += [key | row for row in timings]
        if settings.selector == "all":
            shape = {"rows": len(folds.rows), "features": len(folds.columns), "classes": n_classes}
            collected["data"].append({"seed": seed, **shape, "classes_left_out": "; ".join(folds.left_out)})
            for fold in range(settings.n_folds):
                test_rows = spell(folds.rows[folds.fold_of_row == fold])
                collected["folds"].append({"seed": seed, "fold": fold, "test_rows": test_rows})
    return {name: pd.DataFrame(rows) for name, rows in collected.items()}


def _evaluate(
    settings: BenchmarkSettings, selector: Any, splits: list[Split], folds: Folds, seed: int
) -> tuple[Rows, Rows]:
    """The rows that one selector adds to ``scores`` and to ``timings``."""
    n_features = len(folds.columns)
    has_own_size = selector is not None and size_parameter(selector) is None
    sizes = [n_features] if selector is None else settings.sizes_below(n_features)
    stored_sizes = [0] if has_own_size else sizes
    fits = []
    try:
        _warm_up(settings, selector)
        for part in splits:
            with cpu_limit(settings.limit_seconds), wall_limit(settings.wall_seconds):
                fits.append(settings.select(selector, part.X, part.y, sizes))
    except TimeLimitError:
        return _stopped(stored_sizes, len(splits))

    judges = settings.made_judges(seed)
    scores = []
    for place, size in enumerate(stored_sizes):
        subsets = [np.asarray(reductions[place].columns) for reductions in fits]
        for fold, (part, subset) in enumerate(zip(splits, subsets, strict=True)):
            row = {"fold": fold, "size": size, "status": DONE, "n_chosen": len(subset)}
            row |= subset_scores(judges, part, subset, settings.predicted)
            if has_own_size:
                drawn = np.random.default_rng([seed, fold]).choice(n_features, len(subset), replace=False)
                row["random_score"] = subset_scores(judges, part, drawn, settings.predicted)["score"]
            row["stability"] = stability(subsets, n_features)
            row["columns"] = "" if selector is None else spell(folds.columns[subset])
            scores.append(row)
    timings = [{"fold": fold, "cpu_seconds": fit[-1].cpu_seconds} for fold, fit in enumerate(fits)]
    return scores, timings


def _stopped(sizes: list[int], n_folds: int) -> tuple[Rows, Rows]:
    """Empty cells, so that the method is shown and not dropped."""
    empty = {"status": TIME_LIMIT, "n_chosen": np.nan, "score": np.nan, "stability": np.nan}
    scores = [{"fold": fold, "size": size} | empty for size in sizes for fold in range(n_folds)]
    return scores, [{"fold": fold, "cpu_seconds": np.nan} for fold in range(n_folds)]


def _warm_up(settings: BenchmarkSettings, selector: Any) -> None:
    """Pay for imports and compilation on a tiny table, so that they are in no timing."""
    y = np.arange(60) % 2
    X = np.random.default_rng(0).random((60, 4)) + y[:, None]
    # A setting may need a larger table, and any other error comes again in the real fit.
    with contextlib.suppress(Exception), wall_limit(settings.first_fit_seconds):
        settings.select(selector, X, X.sum(axis=1) if settings.task == "number" else y, [2])


def subset_scores(
    judges: dict[str, Any], part: Split, columns: np.ndarray, predicted: str
) -> dict[str, float]:
    """Each judge's scores on the test rows, and their mean AUC or R² as ``score``."""
    if not len(columns):
        judges = dict.fromkeys(judges, DummyRegressor() if predicted == "number" else DummyClassifier())
    scores = {}
    for name, judge in judges.items():
        fitted = clone(judge).fit(part.X[:, columns], part.y.copy())
        if predicted == "number":
            scores[f"{name}_r2"] = r2_score(part.y_test, fitted.predict(part.X_test[:, columns]))
        else:
            probabilities = fitted.predict_proba(part.X_test[:, columns])
            members = part.y_test[:, None] == fitted.classes_
            truth = members.argmax(axis=1)[:, None] == np.arange(members.shape[1])
            scores[f"{name}_auc"] = float(np.nan_to_num(mean_auc(truth, probabilities), nan=0.5))
            scores[f"{name}_balanced_accuracy"] = _balanced_accuracy(members, probabilities)
    metric = "r2" if predicted == "number" else "auc"
    return {"score": float(np.mean([scores[f"{name}_{metric}"] for name in judges]))} | scores


def _balanced_accuracy(members: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean share of each class's rows for which that class is the most probable."""
    guessed = probabilities.argmax(axis=1)[:, None] == np.arange(members.shape[1])
    return float(np.mean(np.sum(guessed & members, axis=0) / members.sum(axis=0)))
