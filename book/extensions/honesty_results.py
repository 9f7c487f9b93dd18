"""The honesty chapter's tables, from the stored runs."""

import pandas as pd
from honesty_tables import KINDS
from scipy.stats import binomtest

from subsetlab.chapter import Estimate, estimate

CHOOSERS = {"select": "subsetlab select", "recommend": "recommend", "hurry": "recommend, in a hurry"}
#: The study's groups. Both hold development tables of the benchmark, so its words for them would mislead.
_GROUPS = {"development": "design", "confirmation": "test"}


def percent(outcomes: pd.Series) -> Estimate:
    """How often something happened, with its exact 95% interval."""
    test = binomtest(int(outcomes.sum()), len(outcomes))
    return 100 * Estimate(test.statistic, *test.proportion_ci())


def kind_name(kind: str) -> str:
    return kind.replace("_", " ")


def kinds_table() -> pd.DataFrame:
    descriptions = {kind_name(kind): make.__doc__ for kind, make in KINDS.items()}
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


def size_losses(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each chooser and table: how many points its size lies behind other choices, over the splits."""
    rows = []
    for (group, chooser, dataset), own in scores.groupby(["group", "chooser", "dataset"], sort=False):
        by_size = own.pivot_table("score", "split", "size").dropna(axis=1).mean()
        kept = own[own["kept"]]
        score = kept["score"].mean()
        rows.append(
            {
                "group": group,
                "chooser": chooser,
                "dataset": dataset,
                "kept": kept["size"].median(),
                "columns": by_size.index[-1],
                "best": 100 * (by_size.max() - score),
                "all": 100 * (by_size.iloc[-1] - score),
                "random": 100 * (kept["random"].mean() - score),
            }
        )
    return pd.DataFrame(rows)


def losses_table(losses: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for (group, chooser), own in losses.groupby(["group", "chooser"], sort=False):
        rows[f"{CHOOSERS[chooser]}: {len(own)} {_GROUPS[group]} tables"] = {
            "loss against the best size": estimate(own["best"]),
            "lead over all columns": -estimate(own["all"]),
            "lead over random columns": -estimate(own["random"]),
            "median share kept (%)": 100 * (own["kept"] / own["columns"]).median(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("who chooses")
