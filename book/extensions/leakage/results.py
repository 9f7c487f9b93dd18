"""What reads the stored scores, in percentage points, for the chapter and the claims alike."""

from functools import cache

import numpy as np
import pandas as pd

from subsetlab.chapter import Results, rows, summarize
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


def over_families(scores: pd.DataFrame, value: str = "invented") -> pd.DataFrame:
    """The mean for each shape with its interval, in which a family of tables counts once."""
    return summarize(scores, value, ["shape"], unit="family")
