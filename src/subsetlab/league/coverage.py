"""Which tables, sizes and methods a league counts, if not every method was asked to run everywhere."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

BASELINES = ("random", "all")
#: A table and a size.
Cell = tuple[str, int]


def holds_at_every_size(means: pd.DataFrame) -> pd.Series:
    """The rows of all features, and those of runs that were not finished."""
    return (means["selector"] == "all") | means["score"].isna()


def counted_rows(means: pd.DataFrame, focus: str | None, tables: Collection[str] | None) -> pd.DataFrame:
    """The rows that ``League`` counts: in the league's cells, and of the methods that entered all of those."""
    entered = _cells_by_method(means)
    if "random" in entered:
        cells = set.intersection(*(entered[name] for name in (*BASELINES, focus) if name in entered))
    else:
        cells = set.intersection(*entered.values())
    if tables is None:
        tables = _usual_tables(means)
    cells = {(table, size) for table, size in cells if table in tables}
    complete = [name for name, own in entered.items() if own >= cells]
    on_table = means["dataset"].isin({table for table, _ in cells})
    at_size = holds_at_every_size(means) | np.array([cell in cells for cell in _cells(means)], bool)
    return means[on_table & at_size & means["selector"].isin(complete)]


def _usual_tables(means: pd.DataFrame) -> set[str]:
    """Those that more than half as many methods entered as entered the median table."""
    n_methods = means.groupby("dataset")["selector"].nunique()
    return set(n_methods.index[n_methods > n_methods.median() / 2])


def _cells(means: pd.DataFrame) -> list[Cell]:
    return list(zip(means["dataset"], means.get("size", [0] * len(means)), strict=True))


def _cells_by_method(means: pd.DataFrame) -> dict[str, set[Cell]]:
    is_whole = holds_at_every_size(means)
    of_table = defaultdict(set)
    for table, size in _cells(means[~is_whole]):
        of_table[table].add((table, size))
    entered: dict[str, set[Cell]] = defaultdict(set)
    for name, (table, size), whole in zip(means["selector"], _cells(means), is_whole, strict=True):
        entered[name] |= of_table[table] if whole else {(table, size)}
    return dict(entered)


def tables_in_study_order(means: pd.DataFrame) -> list[str]:
    """The tables of a league, from rows in the order of their study file.

    A gap may be a new method that skips a table, or a new table that skips a method, and only the order tells
    which. So each joins in its turn: a table if all methods so far entered it, and a method likewise.
    """
    runs = list(dict.fromkeys(zip(means["dataset"], means["selector"], strict=True)))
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
