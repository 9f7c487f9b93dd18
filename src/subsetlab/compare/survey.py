"""What needs a table's own rows once the runs are made: how it was cut, and how well its subsets cluster."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.compare.plan import OWN, ContestTable
from subsetlab.datasets import Dataset
from subsetlab.protocols.benchmark import BenchmarkSettings
from subsetlab.protocols.clustering import CLUSTERING, cluster_test_rows
from subsetlab.protocols.folds import BenchmarkFolds


@dataclass(frozen=True)
class Survey:
    """A table as it was read, and as every method met it."""

    table: ContestTable
    rows: int
    features: int
    folds: BenchmarkFolds
    #: What was set aside or converted in a table of the user's.
    notices: list[str]
    #: The runs' scores. Without labels they have gained those of k-means.
    scores: pd.DataFrame


def survey_table(table: ContestTable, scores: pd.DataFrame) -> Survey:
    """``scores`` holds those of every method on this table, with the ``columns`` that each chose."""
    settings = BenchmarkSettings.parse(table.model.parameters)
    data = table.data or settings.load()
    folds = {seed: settings.folds_of(data, seed) for seed in settings.seeds}
    if table.task == Task.UNLABELLED:
        measured: dict[int, dict[str, float]] = {}
        for (seed, fold), subsets in scores[scores["status"] == "done"].groupby(["seed", "fold"]):
            seed, fold = int(seed), int(fold)  # the blanks of a failed run make them floats
            part = folds[seed].split(data, fold)
            with warnings.catch_warnings(action="ignore"):  # of subsets with fewer distinct rows than classes
                for columns, same in subsets.groupby(_chosen(subsets, folds[seed])):
                    places = np.searchsorted(folds[seed].columns, np.array(columns.split(), int))
                    measured |= dict.fromkeys(same.index, cluster_test_rows(part.keep(places), seed))
        scores = scores.join(pd.DataFrame.from_dict(measured, orient="index", columns=list(CLUSTERING)))
    return Survey(
        table,
        rows=len(data.X),
        features=data.X.shape[1],
        folds=folds[settings.seeds[0]],
        notices=_notices(table, data) if table.role == OWN else [],
        scores=scores,
    )


def _notices(table: ContestTable, data: Dataset) -> list[str]:
    options = table.model.parameters["dataset_params"]
    notices = list(data.notices)
    if "drop" in options:
        notices.append(f"These columns were left out: {', '.join(options['drop'])}.")
    if "group" in options:
        notices.append(f"Rows with the same {options['group']} form a group.")
    return notices


def _chosen(scores: pd.DataFrame, folds: BenchmarkFolds) -> pd.Series:
    """A run of all features stores no list of them."""
    every_column = " ".join(map(str, folds.columns))
    return scores["columns"].fillna("").mask(scores["selector"] == "all", every_column)
