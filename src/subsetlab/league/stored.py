"""Read the stored benchmark as one row for each table and method."""

from typing import Any

import pandas as pd

from subsetlab.league.standings import table_means
from subsetlab.study.store.results import Results

ROLES = ["development", "confirmation"]


def benchmark_means(task: str, results: Results | None = None, **where: Any) -> pd.DataFrame:
    """The league's methods for a task, with their mean scores on each table.

    Each method has its frozen setting. One that finds its own size is left out, as it meets no equal size.

    Parameters
    ----------
    task : {"classes", "number", "unlabelled"}
    results : Results, default=None
        Those of the study ``benchmark`` if None.
    **where
        As in ``Results.table``, such as ``group="confirmation"``.
    """
    results = results or Results("benchmark")
    where = {"task": task, "group": ROLES} | where
    means = table_means(results.table("scores", **where), results.table("timings", **where))
    return means[(means["setting"] == "default") & ~means["own_size"]]
