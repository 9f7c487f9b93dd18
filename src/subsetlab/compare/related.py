"""Refuse a table whose rows would give each other away, by the signs that ``subsetlab select`` looks for."""

import shlex

import numpy as np

from subsetlab.heldout.relatives import join, narrow_view
from subsetlab.select.cautions import grouping_columns, joins_more_rows, make_folds
from subsetlab.select.table import Options, PreparedTable

_ANYWAY = "If the rows are independent all the same, pass --independent-rows."


def refuse_related_rows(table: PreparedTable, options: Options) -> None:
    """The folds keep together only copies and groups. Other relatives would raise every score, and in silence."""
    _, units = np.unique(narrow_view(table.candidates.plain()), axis=0, return_inverse=True)
    if table.groups is not None:
        units = join(units, table.groups)
    else:
        _refuse_grouping_columns(table, options, units)
    _, relatives, _ = make_folds(table, units, options)
    if relatives.few_cases:
        raise ValueError(
            f"Its rows are only {relatives.few_cases} separate cases, each with one target. "
            "That is too few to compare methods on."
        )
    if relatives.interpolated:
        cause = "Some lie between two others, as those that SMOTE makes do. Use the table without them."
    elif relatives.copies:
        cause = f"{relatives.copies:,} are near copies of others. Pass --group with a column that they share."
    elif relatives.sequence and table.groups is None:
        cause = (
            "Neighbours are alike, as in a time series. Pass --group with a column that names long stretches."
        )
    else:
        return
    raise ValueError(f"Its rows would give each other away. {cause} {_ANYWAY}")


def _refuse_grouping_columns(table: PreparedTable, options: Options, units: np.ndarray) -> None:
    for name, codes, reason in grouping_columns(table, options):
        if joins_more_rows(units, codes, table.target):
            raise ValueError(
                f"The column {name!r} {reason}. Pass --group {shlex.quote(name)}, "
                f"so that rows with the same value share a fold. {_ANYWAY}"
            )
