"""What reads the stored scores, in percentage points, for the chapter and the claims alike."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import (
    BLUE,
    GREY,
    RED,
    Estimate,
    Results,
    estimate,
    legend,
    log_axis,
    panels,
    rows,
    summarize,
)
from subsetlab.datasets import TABLES

RESULTS = Results("leakage")
ON_PAPER = RESULTS.only(group="paper")
ON_TABLES = RESULTS.only(group=["development", "confirmation"])
#: The highest error, in per cent, that counts as near zero: three of the colon set's 62 rows.
NEAR_ZERO = 5
#: A table is short up to so many rows, and wide above so many features.
SHORT, WIDE = 300, 100
SHAPES = ["short, wide", "short, narrow", "long, wide", "long, narrow"]
#: The number of features at which all the judges score the benchmark's tables.
SIZE = 10


def _by_way(scores: pd.DataFrame, measure: str, cell: list[str]) -> pd.DataFrame:
    """A row for each cell, method, size and judge, and a column for each way to select."""
    cell = [*cell, "selector", "size"]
    judged = scores.filter(like=f"_{measure}").columns
    long = scores.melt([*cell, "way"], judged, var_name="judge").dropna(subset="value")
    long["judge"] = long["judge"].str.removesuffix(f"_{measure}")
    return (100 * long.pivot(index=[*cell, "judge"], columns="way", values="value")).reset_index()


@cache
def paper_errors() -> pd.DataFrame:
    """The selectors' errors on the paper's sets, with a row for each split."""
    scores = ON_PAPER.table("scores").query("selector not in ['all', 'random']")
    errors = _by_way(scores, "error", ["dataset", "n_folds", "seed", "fold"])
    errors["split"] = errors["seed"] * errors["n_folds"] + errors["fold"]
    errors["test_share"] = 1 / errors["n_folds"]
    errors["hidden"] = errors["inside"] - errors["before"]
    return errors


def over_splits(errors: pd.DataFrame, value: str, by: list[str]) -> pd.DataFrame:
    """The mean with its interval, which is widened as the splits share rows."""
    bounds = (-100, 100) if value == "hidden" else (0, 100)
    return summarize(errors, value, by, unit="split", test_share="test_share", bounds=bounds)


@cache
def shapes() -> pd.DataFrame:
    """Each table's rows and features as they were used, its shape in words, and its family."""
    tables = ON_TABLES.table("data")[["dataset", "group", "rows", "features"]]
    length = np.where(tables["rows"] <= SHORT, "short", "long")
    width = np.where(tables["features"] > WIDE, "wide", "narrow")
    families = [TABLES[name].family for name in tables["dataset"]]
    return tables.assign(shape=length + ", " + width, family=families)


@cache
def table_scores(measure: str = "auc") -> pd.DataFrame:
    """The scores on the benchmark's tables, and the points that each leak invents."""
    scores = _by_way(ON_TABLES.table("scores"), measure, ["dataset", "labels", "seed"])
    sign = -1 if measure == "error" else 1
    scores["invented"] = sign * (scores["before"] - scores["inside"])
    scores["invented_by_swap"] = sign * (scores["swapped"] - scores["inside"])
    return scores.merge(shapes(), on="dataset")


def selected(labels: str, measure: str = "auc", size: int = SIZE) -> pd.DataFrame:
    """The selectors' rows of `table_scores`, without the baselines."""
    return rows(table_scores(measure), labels=labels, size=size).dropna(subset="before")


def over_families(scores: pd.DataFrame, shape: str, value: str = "invented") -> Estimate:
    """The mean over the tables of one shape, in which a family of tables counts once."""
    return estimate(rows(scores, shape=shape).groupby("family")[value].mean())


def variants(labels: str) -> Iterator[pd.DataFrame]:
    """The scores without each family, selector and judge, and at each size by the judge that scores all sizes."""
    scores = selected(labels)
    for column in ("family", "selector", "judge"):
        for left_out in scores[column].unique():
            yield scores[scores[column] != left_out]
    for size in ON_TABLES.records()[0]["parameters"]["sizes"]:
        yield rows(selected(labels, size=size), judge="linear")


def invented_by_shape() -> pd.DataFrame:
    """For each shape, its families and the points that are invented."""
    columns = {
        "AUC, real labels": (selected("real"), "invented"),
        "the same, swapped": (selected("real"), "invented_by_swap"),
        "accuracy, real labels": (selected("real", "error"), "invented"),
        "AUC, shuffled labels": (selected("shuffled"), "invented"),
    }
    table = pd.DataFrame({"families": shapes().groupby("shape")["family"].nunique()}).loc[SHAPES]
    for heading, (scores, value) in columns.items():
        table[heading] = [over_families(scores, shape, value) for shape in SHAPES]
    return table


def invented_by_table() -> pd.DataFrame:
    """For each table and labelling, the points of AUC that are invented."""
    scores = pd.concat([selected("real"), selected("shuffled")])
    return scores.groupby(["labels", "dataset", "rows", "features"], as_index=False)["invented"].mean()


def invented_figure(tables: pd.DataFrame) -> Figure:
    """A dot for each table, against its rows."""
    figure, axes = panels(2, height=2.8, sharey=True)
    for axis, (labels, part) in zip(axes, tables.groupby("labels"), strict=True):
        wide = part[part["features"] > WIDE]
        narrow = part[part["features"] <= WIDE]
        axis.axhline(0, color=GREY, linewidth=0.8)
        axis.plot(wide["rows"], wide["invented"], "o", color=RED, alpha=0.7, label=f"over {WIDE} features")
        axis.plot(narrow["rows"], narrow["invented"], "^", color=BLUE, alpha=0.7, label=f"at most {WIDE}")
        axis.set(title=f"{labels} labels", xlabel="rows", xscale="log")
        log_axis(axis.xaxis, part["rows"].min(), part["rows"].max())
    axes[0].set_ylabel("points of AUC invented")
    legend(figure)
    return figure
