"""Which tables, sizes and methods a league counts, if not every method was asked to run everywhere."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

BASELINES = ("random", "all")


def holds_at_every_size(means: pd.DataFrame) -> pd.Series:
    """The rows of all features, and those of runs that were not finished."""
    return (means["selector"] == "all") | means["score"].isna()


def counted_rows(means: pd.DataFrame, focus: str | None, tables: Collection[str] | None) -> pd.DataFrame:
    """The rows that ``League`` counts: in the league's cells, and of the methods that entered all of those."""
    method, methods = pd.factorize(means["selector"])
    table, table_names = pd.factorize(means["dataset"])
    size, sizes = pd.factorize(means.get("size", np.zeros(len(means))), use_na_sentinel=False)
    is_whole = holds_at_every_size(means).to_numpy()

    # A cell is a table and a size. A row that holds at every size enters each cell that its table has.
    entered: Any = np.zeros((len(methods), len(table_names), len(sizes)), dtype=bool)
    entered[method[~is_whole], table[~is_whole], size[~is_whole]] = True
    entered[method[is_whole], table[is_whole]] = entered.any(axis=0)[table[is_whole]]

    deciding = methods.isin([*BASELINES, focus]) if "random" in methods else np.full(len(methods), True)
    cells = entered[deciding].all(axis=0)
    cells[~table_names.isin(list(_usual_tables(means) if tables is None else tables))] = False
    is_complete = entered[:, cells].all(axis=1)
    in_cells = np.where(is_whole, cells.any(axis=1)[table], cells[table, size])
    return means[in_cells & is_complete[method]]


def _usual_tables(means: pd.DataFrame) -> set[str]:
    """Those that more than half as many methods entered as entered the median table."""
    n_methods = means.groupby("dataset")["selector"].nunique()
    return set(n_methods.index[n_methods > n_methods.median() / 2])


def tables_in_study_order(means: pd.DataFrame) -> list[str]:
    """The tables of a league, from rows in the order of their study file.

    A gap may be a new method that skips a table, or a new table that skips a method, and only the order tells
    which. So each joins in its turn: a table if all methods so far entered it, and a method likewise.
    """
    runs = list(dict.fromkeys(zip(means["dataset"].tolist(), means["selector"].tolist(), strict=True)))
    # The league begins with random subsets on a usual table, even if a newer grid stands above that run.
    usual = _usual_tables(means)
    start = next(
        (place for place, (table, name) in enumerate(runs) if name == "random" and table in usual), 0
    )
    entered = set(runs)
    tables: list[str] = []
    methods: list[str] = []
    for table, name in runs[start:] + runs[:start]:
        if table not in tables and all((table, other) in entered for other in methods):
            tables.append(table)
        if name not in methods and all((other, name) in entered for other in tables):
            methods.append(name)
    return tables
