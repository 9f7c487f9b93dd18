"""Our order of the shared selectors under each step of the study `anchor`, and its agreement with SelectArena's."""

import tomllib
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from subsetlab.chapter import Results, estimate

OUR_JUDGES = ("neighbors", "linear", "forest", "boosting")
NEARER_JUDGES = ("logistic", "randomforestclassifier", "plain_boosting")


class Step(NamedTuple):
    """A way to order the selectors. The defaults are our benchmark's."""

    rule: str = "fixed"
    by_rank: bool = False
    judges: tuple[str, ...] = OUR_JUDGES


OURS, TOGETHER = "our protocol", "all three changes"
STEPS = {
    OURS: Step(),
    "their sizes": Step(rule="scaled"),
    "their metric": Step(by_rank=True),
    "judges nearer to theirs": Step(judges=NEARER_JUDGES),
    TOGETHER: Step("scaled", True, NEARER_JUDGES),
}


def published_ranks() -> pd.DataFrame:
    """SelectArena's mean ranks, with a row for each table and a column for each method, under our names."""
    published = tomllib.loads(Path(__file__).with_name("published.toml").read_text("utf-8"))
    ranks = {table: entry["ranks"] for table, entry in published["tables"].items()}
    return pd.DataFrame.from_dict(ranks, orient="index", columns=list(published["methods"].values()))


def stored_scores(results: Results) -> pd.DataFrame:
    """The scores with their table's number of `classes`, once for each `rule` that has their size.

    All features have no rule.
    """
    classes = results.table("data")[["dataset", "seed", "classes"]]
    rules = results.table("sizes")[["dataset", "size", "rule"]]
    return results.table("scores").merge(classes).merge(rules, how="left")


def losses(scores: pd.DataFrame, step: Step) -> pd.DataFrame:
    """What orders the selectors, lowest first: a row for each table and seed, and a column for each selector."""
    chosen = scores[(scores["rule"] == step.rule) & (scores["selector"] != "random")]
    chosen = chosen.set_index(["dataset", "seed", "fold", "size", "selector"])
    by_judge = []
    for judge in step.judges:
        loss = 1 - chosen[f"{judge}_auc"]
        if step.by_rank:
            loss = loss.where(chosen["classes"] == 2, chosen[f"{judge}_log_loss"])
            loss = loss.groupby(["dataset", "seed", "fold", "size"]).rank()
        by_judge.append(loss)
    return pd.concat(by_judge).groupby(["dataset", "seed", "selector"]).mean().unstack()


def correlations(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """For each table, Spearman's correlation of a seed's `losses` with theirs, and with another seed's."""
    found = {}
    for table, by_seed in ours.groupby("dataset"):
        with_theirs = by_seed.corrwith(theirs.loc[table, by_seed.columns], axis=1, method="spearman")
        between_seeds = by_seed.T.corr(method="spearman").to_numpy()
        n_seeds = len(by_seed)
        ceiling = (between_seeds.sum() - n_seeds) / (n_seeds * (n_seeds - 1))
        found[table] = {"agreement": with_theirs.mean(), "ceiling": ceiling}
    return pd.DataFrame.from_dict(found, orient="index")


def agreement_by_step(scores: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Each step's estimates over the tables. The `gain` is over our protocol, and the `gap` to the ceiling."""
    by_step = {name: correlations(losses(scores, step), theirs) for name, step in STEPS.items()}
    estimates = {}
    for name, tables in by_step.items():
        estimates[name] = {
            "agreement": estimate(tables["agreement"], bounds=(-1, 1)),
            "gain": estimate(tables["agreement"] - by_step[OURS]["agreement"]),
            "ceiling": estimate(tables["ceiling"], bounds=(-1, 1)),
            "gap": estimate(tables["ceiling"] - tables["agreement"]),
        }
    return pd.DataFrame.from_dict(estimates, orient="index")


def mean_auc(scores: pd.DataFrame) -> pd.DataFrame:
    """In points, under our protocol: a row for each table, and a column for each selector and baseline."""
    chosen = scores[(scores["rule"] == "fixed") | (scores["selector"] == "all")]
    points = 100 * chosen[[f"{judge}_auc" for judge in OUR_JUDGES]].mean(axis=1)
    return points.groupby([chosen["dataset"], chosen["selector"]]).mean().unstack()
