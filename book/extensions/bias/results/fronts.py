"""The first paper's stored results, in the shapes that its chapters and its claims share."""

from functools import cache

import numpy as np
import pandas as pd

from subsetlab.chapter import (
    Estimate,
    Lead,
    Results,
    across_datasets,
    estimate,
    in_order,
    lead_over,
    rows,
    set_style,
)
from subsetlab.template import TEST_SHARE

LOSSES = ["accuracy", "silhouette", "pca_loss"]
STARTS = ["segmented", "fixed", "random start"]
#: For each loss, the direction of the size in which the two objectives conflict.
CONFLICT = {"accuracy": "minimize", "silhouette": "maximize", "pca_loss": "minimize"}
#: The sizes of a "compact" subset, and the points of accuracy within which it is "about as accurate".
COMPACT, MARGIN = [2, 5, 10], 2.0
BUNDLED = ["wine", "breast_cancer", "digits"]
WIDE = ["isolet", "madelon", "coil20", "colon", "lymphoma"]
#: Madelon is synthetic. It is shown with the other public datasets, but counts in no statement about real data.
REAL = [dataset for dataset in [*BUNDLED, *WIDE] if dataset != "madelon"]
COMPONENTS = {2: "2 components", 5: "5 components", 15: "15 components", 0.95: "95% of variance"}
DEFAULT = COMPONENTS[0.95]
JUDGES = {
    "accuracy": "forest",
    "neighbors_accuracy": "5 nearest neighbours",
    "linear_accuracy": "linear model",
}
RANDOM, FIXED, SEGMENTED = "SMS-EMOA, random start", "SMS-EMOA, fixed start", "SMS-EMOA, segmented start"
SHORT, SOLVED = "segmented start, a fifth of the budget", "rank-one search, to its end"

set_style("2 components", color="#009E73", marker="s")
set_style("5 components", color="#332288", marker="o")
set_style("15 components", color="#CC79A7", marker="D")
set_style("95% of variance", color="#D55E00", marker="^")
set_style("segmented", name="segmented start")
set_style("fixed", name="fixed start")
set_style("random start", name="random start")


def table_of(study: str, name: str, **where: object) -> pd.DataFrame:
    """A stored table, with each row's ``method`` and ``start``, and the ``test_share`` for its intervals."""
    table = Results(study).table(name, **where)
    named = table.reindex(columns=["objective", "baseline", "init"]).astype(object)
    table["method"] = named["objective"].fillna(named["baseline"])
    table["start"] = named["init"].replace({"random": "random start"})
    # A seed draws the synthetic data afresh, so only the splits of real data share rows.
    table["test_share"] = np.where(table["dataset"] == "taxonomy", 0.0, TEST_SHARE)
    return table


def download(summary: pd.DataFrame, value: str) -> pd.DataFrame:
    """A summary under headings that a reader understands. ``value`` says what its mean measures."""
    return summary.rename(
        columns={"mean": value, "count": "seeds", "size": "features", "algorithm": "search"}
    )


@cache
def random_subsets() -> pd.DataFrame:
    """Random subsets of the synthetic data, each with every loss and its held-out accuracy."""
    return table_of("bias", "scores", dataset="taxonomy", baseline="random")


@cache
def rank_correlations() -> pd.DataFrame:
    """For each loss, size and seed: Spearman's correlation of minus the loss with held-out accuracy."""
    found = []
    for (size, seed), part in random_subsets().groupby(["size", "seed"]):
        for objective in LOSSES:
            correlation = -part[f"loss.{objective}"].corr(part["accuracy"], method="spearman")
            found.append({"objective": objective, "size": size, "seed": seed, "correlation": correlation})
    return pd.DataFrame(found)


def correlation_between(objective: str, smallest: int, largest: int) -> Estimate:
    """The mean of ``rank_correlations`` over a range of sizes."""
    own = rows(rank_correlations(), objective=objective)
    own = own[own["size"].between(smallest, largest)]
    return estimate(own.groupby("seed")["correlation"].mean(), bounds=(-1, 1))


@cache
def front_ends() -> pd.DataFrame:
    """The smallest, median and largest size on each front of the synthetic data, and its number of members."""
    fronts = table_of("bias", "front", dataset="taxonomy")
    sizes = fronts.groupby(["objective", "direction", "start", "seed"])["size"]
    return sizes.agg(smallest="min", median="median", largest="max", members="count").reset_index()


def lead_over_random(objective: str, direction: str, start: str, sizes: list[int]) -> Estimate:
    """How many points more accurate than random subsets a search's best ones are, on the synthetic data."""
    scores = table_of("bias", "scores", dataset="taxonomy", objective=objective, direction=direction)
    found = rows(scores, start=start, size=sizes)
    return lead_over(pd.concat([found, random_subsets()]), "random", by="method").of(objective)


def by_components(scores: pd.DataFrame) -> pd.DataFrame:
    """The compact subsets, with PCA loss named after its number of components."""
    components = scores.reindex(columns=["objective_params.n_components"]).iloc[:, 0]
    names = components.fillna(0.95).map(COMPONENTS)
    scores = scores.assign(method=names.where(scores["method"] == "pca_loss", scores["method"]))
    return scores[scores["size"].isin(COMPACT) | (scores["method"] == "all")]


@cache
def public_scores() -> pd.DataFrame:
    """Eight public datasets, each loss with its default search, and the baselines, all on the same splits."""
    varied = table_of("pca", "scores", group=["bundled", "real"])
    yardsticks = table_of("losses", "scores", group="", dataset=WIDE)
    yardsticks = rows(yardsticks, method=["accuracy", "pca_loss", "random", "all"])
    yardsticks = rows(yardsticks, seed=rows(varied, group="real")["seed"].unique().tolist())
    scores = by_components(pd.concat([varied, yardsticks], ignore_index=True))
    methods = ["accuracy", *COMPONENTS.values(), "random", "all"]
    return in_order(scores, dataset=[*BUNDLED, *WIDE], method=methods)


@cache
def public_lead(baseline: str = "accuracy") -> Lead:
    """PCA loss against a baseline on each public dataset, in points of accuracy."""
    scores = rows(public_scores(), method=[baseline, *COMPONENTS.values()])
    return lead_over(scores, baseline, by="method", margin=MARGIN)


def across_real(baseline: str = "accuracy", without: str | None = None) -> pd.DataFrame:
    """``public_lead`` with the real dataset as the unit, or with all of them but one."""
    real = rows(public_lead(baseline).summary, dataset=[dataset for dataset in REAL if dataset != without])
    return across_datasets(real.pivot_table("mean", "dataset", "method", sort=False), MARGIN).reset_index()


@cache
def synthetic_scores() -> pd.DataFrame:
    """For each ``search`` on the synthetic data: PCA loss, and the accuracy search that it is compared with.

    That is SMS-EMOA on its full budget, from the same start if the search has one, and else from the segmented.
    """
    stored = table_of("bias", "scores", dataset="taxonomy", direction="minimize")
    full = pd.concat(
        [rows(stored, method=["accuracy", "pca_loss"]), table_of("pca", "scores", group="starts")]
    )
    yardstick = rows(full, method="accuracy", start="segmented")
    solved = table_of("losses", "scores", group="", dataset="taxonomy", objective="pca_loss")
    searches = {
        RANDOM: rows(full, start="random start"),
        FIXED: rows(full, start="fixed"),
        SEGMENTED: rows(full, start="segmented"),
        SHORT: pd.concat([table_of("pca", "scores", group="short"), yardstick]),
        SOLVED: pd.concat([table_of("pca", "scores", group="solved"), solved, yardstick]),
    }
    scores = pd.concat([table.assign(search=name) for name, table in searches.items()], ignore_index=True)
    return in_order(by_components(scores), search=searches, method=["accuracy", *COMPONENTS.values()])


@cache
def synthetic_lead() -> Lead:
    """PCA loss against optimising accuracy under each search, in points of accuracy.

    The random start is left out: few of its runs reach a compact subset, and those are not a fair sample.
    """
    scores = synthetic_scores()
    scores = scores[scores["search"] != RANDOM]
    return lead_over(scores, "accuracy", by="method", within="search", margin=MARGIN)
