"""The searches of the `searches` study: how far each is from the proven front, and how they compare."""

from functools import cache

import numpy as np
import pandas as pd

from subsetlab.chapter import Results, check, lead_over, leads, rows, summarize
from subsetlab.template import TEST_SHARE

#: Wine is left out, as a budget of 5,000 covers most of its subsets.
RACED = ["taxonomy", "breast_cancer"]
AT_EVALUATIONS, AT_TIME = "equal evaluations", "equal time"
#: In thousandths of hypervolume. Two searches that are closer than this are level.
MARGIN = 2.0
WINE, SYNTHETIC = "wine", "synthetic data, up to 5 features"
CANCER_SMALL, CANCER_LARGE = "breast cancer, up to 10 features", "breast cancer, over 10"


def search_table(name: str, **where: object) -> pd.DataFrame:
    """A table of the study, with the ``test_share`` that its intervals need."""
    table = Results("searches").table(name, **where)
    table["algorithm"] = table["algorithm"].replace({"random": "random search"})
    table["test_share"] = np.where(table["dataset"] == "taxonomy", 0.0, TEST_SHARE)
    return table


@cache
def best_losses() -> pd.DataFrame:
    """Each search's lowest PCA loss with at most ``size`` features."""
    fronts = search_table("front", objective="pca_loss")
    by_size = fronts.pivot_table("loss", ["dataset", "test_share", "algorithm", "seed"], "size")
    best = by_size.ffill(axis=1).stack().dropna().rename("loss").reset_index()
    # The proof on the synthetic data stops at a smaller size than the other searches do.
    proven_up_to = rows(fronts, algorithm="exact", dataset="taxonomy")["size"].max()
    is_unproven = (
        (best["algorithm"] == "exact") & (best["dataset"] == "taxonomy") & (best["size"] > proven_up_to)
    )
    return best[~is_unproven]


def excess(losses: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """The other rows, with ``excess``: how many per cent their loss lies above the baseline's."""
    table = leads(losses, "loss", "algorithm", baseline, ["dataset", "seed", "size"])
    table = table[table["baseline value"] > 1e-9]
    return table.assign(excess=100 * table["lead"] / table["baseline value"])


@cache
def proven_gaps() -> pd.DataFrame:
    """Each search's ``excess`` over the proven lowest loss, with the dataset and range of sizes as ``scope``."""
    gaps = excess(best_losses(), "exact")
    # Past ten features little loss is left on breast cancer, so that a tiny gap is a large percentage.
    is_large = (gaps["dataset"] == "breast_cancer") & (gaps["size"] > 10)
    scopes = {"wine": WINE, "breast_cancer": CANCER_SMALL, "taxonomy": SYNTHETIC}
    return gaps.assign(scope=gaps["dataset"].map(scopes).mask(is_large, CANCER_LARGE))


@cache
def mean_gaps() -> pd.DataFrame:
    """``proven_gaps``, averaged over the sizes of each scope and over the seeds."""
    return summarize(
        proven_gaps(), "excess", ["algorithm", "scope"], test_share="test_share", bounds=(0, np.inf)
    )


@cache
def clock() -> str:
    """The one clock by which all runs are compared: CPU time if each has it, and else elapsed time."""
    processors = {record["hardware"]["processor"] for record in Results("searches").records()}
    check(len(processors) == 1, "All searches were timed on one processor, so their times can be compared.")
    timings = search_table("timings")
    has_cpu_time = "cpu_seconds" in timings and timings["cpu_seconds"].notna().all()
    return "cpu_seconds" if has_cpu_time else "seconds"


@cache
def progress() -> pd.DataFrame:
    """Hypervolume and ``time`` at each stored number of evaluations."""
    timings = search_table("timings", dataset=RACED)
    # The first seed of a run also loads the compiled code. The median over seeds leaves that out.
    timings["time"] = timings.groupby(["run", "evaluations"])[clock()].transform("median")
    history = search_table("history", dataset=RACED)
    history = history.merge(timings[["run", "seed", "evaluations", "time"]])
    return history[history["algorithm"] != "exact"]


def limits(race: pd.DataFrame) -> dict[str, float]:
    """The budget of SMS-EMOA, and the time at which the first search has spent its own.

    Plain greedy selection sets no limit, as it ends by itself and cannot use more.
    """
    ends = race.groupby(["algorithm", "seed"])[["evaluations", "time"]].max()
    ends = ends.groupby("algorithm").median()
    return {"evaluations": ends.loc["sms-emoa", "evaluations"], "time": ends["time"].drop("greedy").min()}


def _reached(race: pd.DataFrame, axis: str, limit: float) -> pd.DataFrame:
    reached = []
    for (algorithm, seed), run in race.groupby(["algorithm", "seed"]):
        hypervolume = np.interp(limit, run[axis].cummax(), run["hypervolume"])
        reached.append({"algorithm": algorithm, "seed": seed, "hypervolume": hypervolume})
    return pd.DataFrame(reached).assign(
        dataset=race["dataset"].iloc[0], test_share=race["test_share"].iloc[0]
    )


@cache
def race_leads() -> pd.DataFrame:
    """Each search's lead over SMS-EMOA in thousandths of hypervolume, for each loss, dataset and ``rule``."""
    summaries = []
    for (objective, _), race in progress().groupby(["objective", "dataset"], sort=False):
        for rule, axis in ((AT_EVALUATIONS, "evaluations"), (AT_TIME, "time")):
            limit = limits(race)[axis]
            reached = _reached(race, axis, limit)
            lead = lead_over(
                reached, "sms-emoa", "hypervolume", by="algorithm", on=("seed",), margin=MARGIN, scale=1000
            )
            summaries.append(lead.summary.assign(objective=objective, rule=rule, limit=limit))
    return pd.concat(summaries, ignore_index=True)
