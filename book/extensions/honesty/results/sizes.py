"""The honesty chapter's tables on the number of columns that is kept, from the stored runs."""

import pandas as pd

from subsetlab.chapter import estimate

from honesty.results.trials import percent

CHOOSERS = {"select": "subsetlab select", "recommend": "recommend", "hurry": "recommend, in a hurry"}
#: The study's groups. Both hold development tables of the benchmark, so its words for them would mislead.
_GROUPS = {"development": "design", "confirmation": "test"}
#: A size is stable if the largest that any seed keeps is at most so many times the smallest.
STABLE_FACTOR = 3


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


def size_spreads(seeds: pd.DataFrame) -> pd.DataFrame:
    """A row for each table, from the stored table "seeds": how far its size varies with the seed."""
    seeds = seeds.astype({"columns": int})  # a stored column of this name is read as text
    spreads = seeds.groupby(["group", "dataset"], sort=False).agg(
        smallest=("size", "min"),
        median=("size", "median"),
        largest=("size", "max"),
        columns=("columns", "max"),
    )
    spreads["factor"] = spreads["largest"] / spreads["smallest"]
    spreads["stable"] = spreads["factor"] <= STABLE_FACTOR
    return spreads.reset_index()


def stability_table(spreads: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for group, own in spreads.groupby("group", sort=False):
        rows[f"{len(own)} {_GROUPS[group]} tables"] = {
            f"within a factor of {STABLE_FACTOR} (%)": percent(own["stable"]),
            "median factor": own["factor"].median(),
            "largest factor": own["factor"].max(),
            "median share kept (%)": 100 * (own["median"] / own["columns"]).median(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("tables")
