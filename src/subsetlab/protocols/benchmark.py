"""The wide benchmark: one method on one table, on fixed folds, scored by several judges."""

import contextlib
import traceback
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Self, cast

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator
from sklearn.base import clone

from subsetlab.basics.settings import Count
from subsetlab.basics.stability import stability
from subsetlab.basics.survival import survival_array
from subsetlab.basics.tasks import Task
from subsetlab.datasets import TABLES, Dataset
from subsetlab.protocols.fitting import Reduction, fit_once, fit_sizes, size_parameter
from subsetlab.protocols.folds import BenchmarkFolds, BenchmarkSplit, draw_folds
from subsetlab.protocols.loop import Protocol, Row, Trial
from subsetlab.protocols.scoring import class_scores, label_scores, number_scores, survival_scores
from subsetlab.protocols.settings import Tables, spell
from subsetlab.protocols.splits import Split
from subsetlab.protocols.time_limit import FIRST_FIT_SECONDS, TimeLimitError, cpu_limit, wall_limit

_DONE, _TIME_LIMIT, _FAILED = "done", "time limit", "failed"
# The wall clock allows this many times the CPU seconds, so that it stops a method that waits, not a busy machine.
_WALL_FACTOR = 5
# How a judge is scored, and which of its scores counts toward the mean of the judges.
_SCORING = {
    Task.CLASSES: (class_scores, "auc"),
    Task.NUMBER: (number_scores, "r2"),
    Task.MULTILABEL: (label_scores, "average_precision"),
    Task.SURVIVAL: (survival_scores, "concordance"),
}


class _SelectorError(Exception):
    """The selector itself raised an error, and not a judge."""


class BenchmarkSettings(Protocol):
    """The protocol of the template ``benchmark``: fixed folds, several judges and a time limit.

    ``run`` returns ``scores`` and ``timings``, and for the selector "all" also ``data`` and ``folds``.

    ``scores`` has a row for each setting, seed, draw, fold and size. Each judge has columns such as
    ``forest_auc``, ``forest_r2``, ``cox_concordance`` or ``mlknn_average_precision``, and ``score`` is the judges' mean
    of that measure. ``stability`` compares the folds' subsets, and ``folds`` is a checksum that is equal in two runs
    only if they met the same rows. A method that finds its own size has ``size`` 0, and ``random_score`` for as many
    random features. A setting that passes either time limit in any fold has the ``status`` "time limit", and no
    scores in any. With ``record_failures``, one that raises an error has the ``status`` "failed" and the message
    as ``error``. Random subsets are drawn afresh in each fold.

    ``timings`` has the CPU seconds that a fold's largest subset took. Later settings of ``vary`` may reuse
    steps of the first, and then seem faster. Tuning counts toward the limits.
    """

    #: With "unlabelled", the selector never sees the classes by which its subsets are judged.
    task: Annotated[Task, BeforeValidator(Task.read)]
    sizes: Annotated[list[Count], Field(min_length=1)]
    judges: Annotated[list[str], Field(min_length=1)]
    n_folds: Annotated[int, Field(ge=2)]
    max_rows: Count
    max_columns: Count | None
    limit_seconds: Annotated[float, Field(gt=0)]
    record_failures: bool = False

    @model_validator(mode="after")
    def _parts_fit_the_task(self) -> Self:
        if self.dataset in TABLES and TABLES[self.dataset].task != self.predicted:
            raise ValueError(
                f"The task of {self.dataset} is '{TABLES[self.dataset].task}', not '{self.task}'."
            )
        for name, judge in self.make_judges(seed=0).items():
            if self.predicted == Task.CLASSES and not hasattr(judge, "predict_proba"):
                raise ValueError(f"ROC AUC needs probabilities, and the judge {name!r} has no predict_proba.")
        if self.task != Task.UNLABELLED:
            return self
        if self.tune:
            raise ValueError(
                "`tune` chooses by the classes, which the task 'unlabelled' keeps from the selector."
            )
        if any(getattr(selector, "uses_labels", False) for _, _, selector in self.selectors(seed=0)):
            raise ValueError(f"{self.selector!r} uses labels, so it cannot enter the task 'unlabelled'.")
        return self

    @property
    def predicted(self) -> Task:
        return Task.CLASSES if self.task == Task.UNLABELLED else self.task

    @property
    def wall_seconds(self) -> float:
        """How long the selector may last on one fold, however little of the CPU it uses."""
        return _WALL_FACTOR * self.limit_seconds

    def folds_of(self, data: Dataset, seed: int) -> BenchmarkFolds:
        """The sample of ``rows`` and ``columns`` that this seed uses, and the classes that are ``left_out``."""
        return draw_folds(data, self.n_folds, self.max_rows, self.max_columns, seed, self.predicted)

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        folds = self.folds_of(data, seed)
        return [folds.split(data, fold) for fold in range(self.n_folds)]

    def sizes_for(self, part: Split) -> list[int]:
        """The sizes at which there is something to choose."""
        n_features = part.X.shape[1]
        sizes = sorted({size for size in self.sizes if size < n_features})
        if not sizes and self.selector != "all":
            raise ValueError(f"No size in {self.sizes} is below the table's {n_features} columns.")
        return sizes or [n_features]

    def select(self, selector: Any, X: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[Reduction]:
        labels: Any = None if self.task == Task.UNLABELLED else y
        if getattr(selector, "searches_all_sizes", False):
            return _along_the_front(selector, X, labels, sizes)
        reductions = super().select(selector, X, labels, sizes)
        # The rivals of the paper on many labels include a projection.
        if reductions[0].columns is None and self.task != Task.MULTILABEL:
            raise ValueError(f"The benchmark compares subsets, but {self.selector!r} has no get_support.")
        return reductions

    def first_fit(self, selector: Any, X: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
        """The features of a fit that is not timed, and may have to compile; none if even this takes too long."""
        ignored = (TimeLimitError, Exception) if self.record_failures else (TimeLimitError,)
        with contextlib.suppress(*ignored), wall_limit(max(self.wall_seconds, FIRST_FIT_SECONDS)):
            return _columns(self.select(selector, X, y, [size])[0])
        return np.arange(0)

    def fit(self, trial: Trial) -> Trial:
        if self.selector == "random":
            trial = replace(trial, selector=_drawn_afresh(trial))
        try:
            with cpu_limit(self.limit_seconds), wall_limit(self.wall_seconds):
                return super().fit(trial)
        except Exception as error:
            # A library that is missing or broken says nothing of the method, and must not pass for its result.
            if not self.record_failures or _library_did_not_load(error):
                raise
            raise _SelectorError(f"{type(error).__name__}: {error}") from error

    def evaluate(self, trials: list[Trial]) -> Iterator[Row]:
        self._warm_up(trials[0].selector)
        try:
            yield from super().evaluate(trials)
        except TimeLimitError:
            yield from _without_scores(trials, {"status": _TIME_LIMIT})
        except _SelectorError as error:
            yield from _without_scores(trials, {"status": _FAILED, "error": str(error)})

    def _warm_up(self, selector: Any) -> None:
        """Pay for imports and compilation on a tiny table, so that they are in no timing."""
        classes = np.arange(60) % 2
        X = np.random.default_rng(0).random((60, 4)) + classes[:, None]
        targets = {
            Task.CLASSES: classes,
            Task.NUMBER: X.sum(axis=1),
            Task.MULTILABEL: (X > 0.8).astype(int),
            Task.SURVIVAL: survival_array(classes, X[:, 0]),
        }
        # A setting may need a larger table, and any other error comes again in the real fit.
        with contextlib.suppress(Exception):
            self.first_fit(selector, X, targets[self.predicted], size=2)

    def _judge(self, part: Split, seed: int) -> dict[str, float]:
        """Each judge's scores, and their mean as ``score``."""
        score_with, measure = _SCORING[self.predicted]
        judges = self.make_judges(seed)
        scores: dict[str, float] = {}
        for name, judge in judges.items():
            scores |= {f"{name}_{metric}": value for metric, value in score_with(judge, part).items()}
        return {"score": float(np.mean([scores[f"{name}_{measure}"] for name in judges]))} | scores

    def headline_score(self, part: Split, seed: int) -> float:
        return self._judge(part, seed)["score"]

    def score(self, trial: Trial, reduction: Reduction) -> Iterator[Row]:
        folds, subset = cast(BenchmarkSplit, trial.part).folds, _columns(reduction)
        size = len(subset) if trial.selector is None else reduction.size or 0
        n_chosen = size if reduction.columns is None else len(subset)
        row = _key(trial, size) | {"status": _DONE, "n_chosen": n_chosen}
        row |= self._judge(reduction.of(trial.part), trial.seed)
        if size == 0:  # the method found its own
            generator = np.random.default_rng([trial.seed, trial.fold])
            # Constant columns come last, as they do for the selector "random".
            shuffled = generator.permutation(len(folds.columns))
            constant = np.ptp(trial.part.X[:, shuffled], axis=0) == 0
            drawn = shuffled[np.argsort(constant, kind="stable")][: len(subset)]
            row["random_score"] = self.headline_score(trial.part.keep(drawn), trial.seed)
        row["columns"] = "" if trial.selector is None else spell(folds.columns[subset])
        yield "scores", row

    def describe(self, trial: Trial) -> Iterator[Row]:
        yield (
            "timings",
            {"draw": trial.draw, "fold": trial.fold, "cpu_seconds": trial.reductions[-1].cpu_seconds},
        )

    def finish(self, tables: Tables, data: Dataset) -> Tables:
        n_features = len(self.folds_of(data, self.seeds[-1]).columns)
        across_folds = tables["scores"].groupby(["setting", "seed", "draw", "size"])["columns"]
        tables["scores"]["stability"] = across_folds.transform(
            lambda cells: stability([cell.split() for cell in cells], n_features)
        )
        return tables | self._describe_folds() if self.selector == "all" else tables

    def _describe_folds(self) -> Tables:
        shapes, test_rows = [], []
        for seed, data in self.datasets():
            folds = self.folds_of(data, seed)
            n_classes = len(np.unique(folds.y)) if self.predicted == Task.CLASSES else None
            shape = {"rows": len(folds.rows), "features": len(folds.columns), "classes": n_classes}
            shapes.append({"seed": seed, **shape, "classes_left_out": "; ".join(folds.left_out)})
            for fold in range(self.n_folds):
                rows = folds.rows[folds.fold_of_row == fold]
                test_rows.append({"seed": seed, "fold": fold, "test_rows": spell(rows)})
        return {"data": pd.DataFrame(shapes), "folds": pd.DataFrame(test_rows)}


def _library_did_not_load(error: BaseException | None) -> bool:
    """Also if another error was raised in its place, as Boruta does with any error of its forest."""
    if error is None:
        return False
    in_import = any(frame.f_code.co_name == "<module>" for frame, _ in traceback.walk_tb(error.__traceback__))
    if isinstance(error, ImportError) or (isinstance(error, OSError) and in_import):
        return True
    return _library_did_not_load(error.__context__)


def _key(trial: Trial, size: int) -> dict[str, Any]:
    checksum = cast(BenchmarkSplit, trial.part).folds.checksum()
    return {"draw": trial.draw, "fold": trial.fold, "size": size, "folds": checksum}


def _columns(reduction: Reduction) -> np.ndarray:
    """A projection chooses none."""
    return np.arange(0) if reduction.columns is None else reduction.columns


def _drawn_afresh(trial: Trial) -> Any:
    """The random selector with a seed for this fold alone, so that one lucky draw does not count in all."""
    seeds = np.random.SeedSequence([trial.seed, trial.draw, trial.fold])
    return clone(trial.selector).set_params(random_state=int(seeds.generate_state(1)[0]))


def _without_scores(trials: list[Trial], reason: dict[str, str]) -> Iterator[Row]:
    """Empty cells, so that a method that did not finish is shown and not dropped."""
    empty = reason | {"n_chosen": np.nan, "score": np.nan, "columns": ""}
    for size in trials[0].sizes if size_parameter(trials[0].selector) else [0]:
        for trial in trials:
            yield "scores", _key(trial, size) | empty
    for trial in trials:
        yield "timings", {"draw": trial.draw, "fold": trial.fold, "cpu_seconds": np.nan}


def _along_the_front(selector: Any, X: np.ndarray, y: Any, sizes: list[int]) -> list[Reduction]:
    """One search serves every size that it has visited."""
    largest = max(sizes)
    whole = fit_once(clone(selector).set_params(max_features=largest, n_features_to_select=largest), X, y)
    masks = whole.fitted.best_masks_
    visited: dict[int, Any] = {int(mask.sum()): np.flatnonzero(mask) for mask in masks}
    visited[largest] = whole.columns
    return [
        replace(whole, columns=visited[size], size=size)
        if size in visited
        else fit_sizes(selector, X, y, [size])[0]
        for size in sizes
    ]
