"""Means and paired differences from a table of results, each with its interval."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import UNBOUNDED, Bounds, Estimate, estimate, interval_half_width
from subsetlab.report.pairing import check_comparable

_RANGES = {
    "accuracy|nmi|precision|f1|auc|concordance|hamming_loss|one_error|ranking_loss|hypervolume": (0.0, 1.0),
    "correlation": (-1.0, 1.0),
    "r2": (-np.inf, 1.0),
    "size|seconds|coverage": (0.0, np.inf),
}


def _range_of(values: pd.Series) -> Bounds:
    """The range of a measure, known by its name. Values outside it show that the column holds something else."""
    for words, (lowest, highest) in _RANGES.items():
        if re.search(rf"(^|[\W_])({words})($|[\W_])", str(values.name)):
            if not (values.min() < lowest or values.max() > highest):
                return lowest, highest
            break
    return UNBOUNDED


def summarize(
    table: pd.DataFrame,
    value: str,
    by: list[str],
    unit: str = "seed",
    test_share: float | str | None = None,
    bounds: Bounds | None = None,
) -> pd.DataFrame:
    """One row for each group, with the ``mean``, ``low``, ``high`` and ``count`` of its units.

    Parameters
    ----------
    table : DataFrame
    value : str
        The column to summarise.
    by : list of str
        The columns that make a group.
    unit : str, default="seed"
        Rows are first averaged within each value of this column, which the interval then counts.
    test_share : float or str, default=None
        As in ``estimate``, or the name of a column that holds it.
    bounds : (float, float), default=None
        The range of the measure. Those of the book's measures are known by their names.
    """
    per_unit = table.groupby([*by, unit], sort=False)[value].mean().dropna()
    summary = per_unit.groupby(by, sort=False).agg(["mean", "std", "count"])
    shares: Any = test_share or 0.0
    if isinstance(test_share, str):
        shares = table.groupby(by, sort=False)[test_share].max().reindex(summary.index)
    half_width = interval_half_width(summary.pop("std"), summary["count"], shares)
    lowest, highest = bounds or _range_of(table[value])
    summary["low"] = (summary["mean"] - half_width).clip(lower=lowest)
    summary["high"] = (summary["mean"] + half_width).clip(upper=highest)
    return summary.reset_index()


def differences(
    first: pd.DataFrame,
    second: pd.DataFrame,
    value: str,
    on: Collection[str] = ("seed", "size"),
    pool: Collection[str] = (),
) -> pd.Series:
    """``first - second`` in each cell of ``on`` that both have. The arguments are those of ``paired``."""
    keys = check_comparable(first, second, list(on), pool)
    ours = first.groupby(keys, dropna=False)[value].mean()
    theirs = second.groupby(keys, dropna=False)[value].mean()
    gaps = (ours - theirs).dropna()
    if gaps.empty:
        raise ValueError(f"The two sides have no {value} at the same {' and '.join(keys)}.")
    return gaps.groupby(list(on)).mean()


def paired(
    first: pd.DataFrame,
    second: pd.DataFrame,
    value: str,
    on: tuple[str, ...] = ("seed", "size"),
    test_share: float | None = None,
    pool: Collection[str] = (),
) -> Estimate:
    """The mean of ``first - second`` over the cells that both have, with its 95% interval.

    Each side must be one method, and both must come from the same data and splits. If a side mixes
    studies, groups, settings or kinds of split, the error names the columns that differ.

    Parameters
    ----------
    first, second : DataFrame
    value : str
        The column to compare.
    on : tuple of str, default=("seed", "size")
        The columns that make a cell. The first is the unit: differences are averaged within each of its values.
    test_share : float, default=None
        As in ``estimate``. Give it whenever the seeds split the same table.
    pool : collection of str, default=()
        Columns that you mean to differ, and to be averaged over.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.chapter import paired
    >>> ours = pd.DataFrame({"seed": [0, 1, 2], "size": 5, "accuracy": [0.71, 0.82, 0.93]})
    >>> theirs = ours.assign(accuracy=[0.7, 0.8, 0.9])
    >>> paired(ours, theirs, "accuracy").points
    +2.0 [−0.5, +4.5]
    >>> paired(ours, theirs, "accuracy", test_share=0.5).points
    +2.0 [−3.0, +7.0]
    """
    per_unit = differences(first, second, value, on, pool)
    if len(on) > 1:
        per_unit = per_unit.groupby(on[0]).mean()
    lowest, highest = _range_of(pd.concat([first[value], second[value]]))
    return estimate(per_unit, test_share, bounds=(lowest - highest, highest - lowest))
