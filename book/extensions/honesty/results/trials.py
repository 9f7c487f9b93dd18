"""The honesty chapter's tables, from the stored runs."""

import pandas as pd
from scipy.stats import binomtest

from subsetlab.chapter import Estimate, estimate

from honesty.experiment.raw_tables import RAW_KINDS
from honesty.experiment.tables import KINDS


def percent(outcomes: pd.Series) -> Estimate:
    """How often something happened, with its exact 95% interval."""
    test = binomtest(int(outcomes.sum()), len(outcomes))
    return 100 * Estimate(test.statistic, *test.proportion_ci())


def kind_name(kind: str) -> str:
    return kind.replace("_", " ").replace(" id", " ID").replace("u shaped", "U-shaped")


def kinds_table(raw: bool = False) -> pd.DataFrame:
    kinds = RAW_KINDS if raw else KINDS
    descriptions = {kind_name(kind): make.__doc__ for kind, make in kinds.items()}
    return pd.Series(descriptions).rename_axis("kind of table").to_frame("what it is")


def rates_table(trials: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for kind, own in trials.groupby("kind", sort=False):
        rows[kind_name(kind)] = {
            "noise called signal (%)": percent(own["false_signal"]),
            "signal found (%)": percent(own["found"]),
            "cost covered (%)": percent(own["covers"]),
            "loss of the size (points)": 100 * estimate(own["loss"], bounds=(0, float("inf"))),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("kind of table")


def raw_rates_table(trials: pd.DataFrame) -> pd.DataFrame:
    """The slow kinds of raw table have fewer seeds, so each row says how many."""
    seeds = trials.groupby("kind").size().rename(kind_name)
    return rates_table(trials).assign(seeds=seeds)
