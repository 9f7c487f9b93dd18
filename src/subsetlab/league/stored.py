"""Read the stored benchmark as means for each table and method, and as leagues."""

from typing import Any

import pandas as pd

from subsetlab.league.coverage import BASELINES, tables_in_study_order
from subsetlab.league.means import table_means
from subsetlab.league.own_size import OwnSizeLeague
from subsetlab.league.standings import League
from subsetlab.study.store.results import Results

#: The more trustworthy first.
ROLES = ["confirmation", "development"]


def benchmark_means(
    task: str, results: Results | None = None, *, by_size: bool = False, **where: Any
) -> pd.DataFrame:
    """The league's methods for a task, with their mean scores on each table.

    Each method has its frozen setting. One that finds its own size is left out, as it meets no equal size.

    Parameters
    ----------
    task : {"classes", "number", "unlabelled", "multilabel", "survival"}
    results : Results, default=None
        Those of the study ``benchmark`` if None.
    by_size : bool, default=False
        As in ``table_means``.
    **where
        As in ``Results.table``, such as ``group="confirmation"``.
    """
    means = _frozen_means(results or Results("benchmark"), by_size, {"task": task, "group": ROLES} | where)
    return means[~means["own_size"]]


def benchmark_roles(results: Results | None = None) -> dict[str, list[str]]:
    """For each task that the benchmark has run, the roles of its tables: "confirmation" first, if it has any."""
    timings = (results or Results("benchmark")).table("timings", selector="random", group=ROLES)
    groups = timings.groupby("task", sort=False)["group"].unique()
    return {task: [role for role in ROLES if role in found] for task, found in groups.items()}


def benchmark_league(
    task: str, role: str | None = None, focus: str | None = None, results: Results | None = None
) -> League:
    """The league of a task at fixed sizes. A table that a later grid gives to only some methods does not count.

    Parameters
    ----------
    task : {"classes", "number", "unlabelled", "multilabel", "survival"}
    role : {"confirmation", "development"}, default=None
        If None, the confirmation tables where the task has any, and otherwise the development tables.
    focus : str, default=None
        As in ``League``.
    results : Results, default=None
        Those of the study ``benchmark`` if None.
    """
    results = results or Results("benchmark")
    group = role or _best_role(task, results)
    means = benchmark_means(task, results, by_size=True, group=group)
    return League(means, focus, tables_in_study_order(means))


def own_size_league(
    task: str, role: str | None = None, focus: str | None = None, results: Results | None = None
) -> OwnSizeLeague | None:
    """The league of the methods that find their own size, or None if the task has none.

    The parameters are those of ``benchmark_league``.
    """
    results = results or Results("benchmark")
    means = _frozen_means(results, False, {"task": task, "group": role or _best_role(task, results)})
    if not means["own_size"].any():
        return None
    is_entered = means["dataset"].isin(means.loc[means["own_size"], "dataset"])
    means = means[means["own_size"] | (means["selector"].isin(BASELINES) & is_entered)]
    return OwnSizeLeague(means.assign(size=0), focus, tables_in_study_order(means))


def _best_role(task: str, results: Results) -> str:
    groups = results.table("timings", task=task, selector="random", group=ROLES)["group"]
    return min(groups.unique(), key=ROLES.index)


def _frozen_means(results: Results, by_size: bool, where: dict[str, Any]) -> pd.DataFrame:
    means = table_means(results.table("scores", **where), results.table("timings", **where), by_size)
    return means[means["setting"] == "default"]
