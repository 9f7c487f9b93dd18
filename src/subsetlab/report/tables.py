"""Pick rows from result tables, and reshape summaries for a reader."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate
from subsetlab.basics.printing import Text
from subsetlab.names import listed
from subsetlab.report.style import label


def rows(table: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """The rows with these values, or with one of a list of values. Finding no row is an error.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.chapter import rows
    >>> scores = pd.DataFrame({"selector": ["a", "b", "c"], "size": [5, 5, 10]})
    >>> rows(scores, selector=["a", "c"], size=5)
      selector  size
    0        a     5
    """
    kept = np.ones(len(table), dtype=bool)
    for column, wanted in where.items():
        if column not in table:
            raise ValueError(f"The table has no column {column!r}; it has {', '.join(map(str, table))}.")
        values = wanted if isinstance(wanted, list | tuple | set) else [wanted]
        matches = kept & table[column].isin(values).to_numpy(dtype=bool)
        if not matches.any():
            known = table.loc[kept, column].unique().tolist()
            raise ValueError(f"No row has {where}. The column {column!r} has {listed(known)}.")
        kept = matches
    return table[kept]


def in_order(table: pd.DataFrame, **orders: Iterable[Any]) -> pd.DataFrame:
    """The rows with the listed values, sorted as they are listed. Figures and tables keep that order."""
    listed = {column: list(values) for column, values in orders.items()}

    def position(column: pd.Series) -> pd.Series:
        return column.map(listed[str(column.name)].index)

    return rows(table, **listed).sort_values(list(listed), key=position, kind="stable")


def estimates(summary: pd.DataFrame) -> pd.Series:
    """One ``Estimate`` for each row of a summary."""
    cells = [Estimate(*row) for row in summary[["mean", "low", "high"]].to_numpy().tolist()]
    return pd.Series(cells, index=summary.index, dtype=object)


def pick(summary: pd.DataFrame, **where: Any) -> Estimate:
    """The ``Estimate`` in the one row of a summary that has these values."""
    found = rows(summary, **where)
    if len(found) > 1:
        raise ValueError(f"{len(found)} rows have {where}. Name more columns, so that one is left.")
    return estimates(found).iloc[0]


def grid(summary: pd.DataFrame, index: str | list[str], columns: str, scale: float = 1.0) -> pd.DataFrame:
    """A summary as a table of estimates, in the summary's order. ``scale=100`` turns shares into points."""
    cells = summary.assign(cell=[scale * cell for cell in estimates(summary)])
    table = cells.pivot_table("cell", index, columns, aggfunc="first", sort=False)
    return table.rename_axis(columns=None)


def words(keys: Iterable[str]) -> Text:
    """The names of methods or datasets, for a sentence.

    Examples
    --------
    >>> from subsetlab.chapter import words
    >>> words(["coil20", "cbcl", "usps"])
    COIL-20, CBCL and USPS
    """
    names = [label(key) for key in keys]
    if not names:
        return Text("none")
    if len(names) == 1:
        return Text(names[0])
    return Text(f"{', '.join(names[:-1])} and {names[-1]}")
