"""Select on the training rows, and score ML-kNN and any further judges on the test rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn.base import clone

from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset
from subsetlab.judges import make_judge
from subsetlab.multilabel import scores
from subsetlab.names import check_name
from subsetlab.protocols.fitting import Reduction, fit_once, size_parameter
from subsetlab.protocols.label_bootstrap import RESAMPLES, bootstrap_tables, resample_scores
from subsetlab.protocols.loop import Protocol, Row, Trial
from subsetlab.protocols.scoring import label_probabilities, label_scores
from subsetlab.protocols.settings import Tables
from subsetlab.protocols.splits import Split, multilabel_split
from subsetlab.selectors import LassoFMI

_TIMINGS = ["setting", "seed", "rule", "size", "seconds", "cpu_seconds"]


class MultilabelSettings(Protocol):
    """The protocol of the template ``multilabel``: one split for each seed, judged first by ML-kNN.

    Of the tables that ``run`` returns, ``scores`` has ML-kNN's metrics under their plain names, and a further
    judge's under names such as ``ridge_average_precision``. Its ``rule`` says where a size comes from: "fixed",
    the Lasso's "count", or the method's "own". ``timings`` are of the final fit. ``intervals`` and ``resamples``
    come from a bootstrap of seed 0's test rows under ML-kNN.
    """

    baselines: ClassVar[tuple[str, ...]] = ("all", "none")
    headline: ClassVar[str] = "average_precision"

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

    @property
    def predicted(self) -> Task:
        return Task.MULTILABEL

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        return [multilabel_split(data, self.split, seed)]

    def _fixed_sizes(self, part: Split) -> list[int]:
        return [size for size in self.sizes if size <= part.X.shape[1]]

    def sizes_for(self, part: Split) -> list[int]:
        """The fixed sizes, and after them the Lasso's count."""
        sizes = self._fixed_sizes(part)
        wants_count = self.lasso_count and self.selector not in self.baselines
        if wants_count and (count := _lasso_count(LassoFMI(), part)):
            sizes.append(count)
        return sizes

    def fit(self, trial: Trial) -> Trial:
        trial = super().fit(trial)
        if not self.own_size or trial.selector is None or size_parameter(trial.selector) is None:
            return trial
        if isinstance(trial.selector, LassoFMI) and not _lasso_count(trial.selector, trial.part):
            own = Reduction(None, np.arange(0))
        else:
            own = fit_once(trial.selector, trial.part.X, trial.part.y)
        return replace(trial, reductions=[*trial.reductions, own])

    def headline_score(self, part: Split, seed: int) -> float:
        return label_scores(make_judge("mlknn", self.predicted), part)[self.headline]

    def _rule(self, trial: Trial, reduction: Reduction) -> str:
        if reduction.size is None:
            return "own"
        fixed = trial.reductions[: len(self._fixed_sizes(trial.part))]
        return "fixed" if reduction in fixed else "count"

    def score(self, trial: Trial, reduction: Reduction) -> Iterator[Row]:
        part = reduction.of(trial.part)
        key = {"rule": self._rule(trial, reduction), "size": part.X.shape[1]}
        probabilities = label_probabilities(make_judge("mlknn", self.predicted), part)
        row = key | scores(part.y_test, probabilities)
        for name, judge in self.make_judges(trial.seed).items():
            row |= {f"{name}_{metric}": value for metric, value in label_scores(judge, part).items()}
        yield "scores", row
        if key["rule"] != "fixed" and trial.draw == 0:
            yield "timings", key | {"seconds": reduction.seconds, "cpu_seconds": reduction.cpu_seconds}
        if trial.seed == 0 and self.resamples:
            for resample in resample_scores(part.y_test, probabilities).to_dict("records"):
                yield "resamples", key | resample

    def finish(self, tables: Tables, data: Dataset) -> Tables:
        if "scores" not in tables:
            raise ValueError(f"Nothing was scored: no size of {self.sizes} fits {data.X.shape[1]} features.")
        tables.setdefault("timings", pd.DataFrame(columns=_TIMINGS))
        if "resamples" in tables:
            tables |= bootstrap_tables(tables["resamples"], self.resamples)
        if self.selector == "all":
            tables["data"] = _describe(multilabel_split(data, self.split, 0))
        return {name: table if name == "timings" else table.round(5) for name, table in tables.items()}


def _lasso_count(lasso: LassoFMI, part: Split) -> int:
    # With a size of its own, the selector does not refuse a Lasso that keeps nothing.
    return int(clone(lasso).set_params(n_features_to_select=1).fit(part.X, part.y).kept_.sum())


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
