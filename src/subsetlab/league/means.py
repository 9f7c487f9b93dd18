"""Turn the benchmark's scores into one row for each table and method."""

import numpy as np
import pandas as pd

from subsetlab import judges
from subsetlab.datasets import TABLES

#: Each judge's column in ``table_means``, and its name for a reader. A task has some of them.
JUDGES = {name: record.title for name, record in judges.JUDGES.items() if record.benchmarked}
_RUN = ["task", "group", "dataset", "selector", "setting"]
_MEASURES = ("auc", "r2", "average_precision", "concordance")


def table_means(scores: pd.DataFrame, timings: pd.DataFrame, by_size: bool = False) -> pd.DataFrame:
    """One row for each table, method and setting of the benchmark, averaged over folds, sizes and draws.

    ``score`` is the mean of the judges, each of which also has a column and is named in ``judges``. All are NaN
    if the method failed or passed the time limit on any fold or size. ``family`` is the table's family.
    With ``by_size``, each ``size`` keeps a row of its own.
    """
    found = _judge_columns(scores)
    judged = dict.fromkeys(JUDGES, np.nan) | {judge: scores[own].mean(axis=1) for judge, own in found.items()}
    scores = scores.assign(**judged, balanced_accuracy=scores.filter(like="_balanced_accuracy").mean(axis=1))
    measures = ["score", *judged, "balanced_accuracy", "stability", "n_chosen", "random_score"]
    measures = [measure for measure in measures if measure in scores]

    # A mean of only those folds or sizes that were finished could not be compared with the others.
    run_of_row = scores.groupby(_RUN).ngroup()
    unfinished = scores["score"].isna().groupby(run_of_row).transform("any")
    scores[measures] = scores[measures].astype(float).mask(unfinished, axis=0)
    scores["own_size"] = scores["size"] == 0

    columns = scores.columns.intersection([*measures, "own_size", "limit_seconds"])
    means = scores.groupby([*_RUN, "size"] if by_size else _RUN, sort=False)[columns].mean().reset_index()
    means["own_size"] = means["own_size"] > 0
    means["judges"] = " ".join(found)
    means["family"] = means["dataset"].map(_family)
    return means.join(timings.groupby(_RUN)["cpu_seconds"].mean(), on=_RUN)


def _judge_columns(scores: pd.DataFrame) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column in scores.columns:
        for measure in _MEASURES:
            if column.endswith(f"_{measure}"):
                found.setdefault(column.removesuffix(f"_{measure}"), []).append(column)
    return found


def _family(dataset: str) -> str:
    return TABLES[dataset].family if dataset in TABLES else dataset
