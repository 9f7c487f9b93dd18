"""Intervals, and the words for them. A mean never travels without its interval."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.report.pairing import check_comparable
from subsetlab.report.text import NOISE, Text, number, number_with_side

AHEAD, BEHIND, LEVEL, UNDECIDED = "ahead", "behind", "level", "undecided"
Bounds = tuple[float, float]
_UNBOUNDED = (-np.inf, np.inf)
_RANGES = {
    "accuracy|nmi|precision|f1|auc|hamming_loss|one_error|ranking_loss|hypervolume": (0.0, 1.0),
    "correlation": (-1.0, 1.0),
    "r2": (-np.inf, 1.0),
    "size|seconds|coverage": (0.0, np.inf),
}


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. From one value alone, ``low`` and ``high`` are NaN."""

    mean: float
    low: float
    high: float

    def printed(self, pattern: str) -> tuple[Text, Text, Text]:
        """The mean and the two ends as every page, table and sentence shows them.

        An end's side of zero decides the verdict, so it is never rounded away. Nor is the mean's, if zero lies
        outside the interval.
        """
        print_mean = number_with_side if self.low > 0 or self.high < 0 else number
        low, high = number_with_side(self.low, pattern), number_with_side(self.high, pattern)
        return print_mean(self.mean, pattern), low, high

    def __format__(self, pattern: str) -> str:
        mean, low, high = self.printed(pattern or ".3f")
        if np.isnan(self.low):
            return mean
        return f"{mean} [{low}, {high}]"

    def __repr__(self) -> str:
        return format(self)

    def __mul__(self, factor: float) -> "Estimate":
        ends = sorted([factor * self.low, factor * self.high])
        return Estimate(factor * self.mean, *ends)

    __rmul__ = __mul__

    def __neg__(self) -> "Estimate":
        return self * -1

    def text(self, pattern: str = ".3f") -> Text:
        """The short form, with the interval in brackets."""
        return Text(format(self, pattern))

    def prose(self, unit: str = "", pattern: str = ".1f") -> Text:
        """The form for a sentence.

        Examples
        --------
        >>> from subsetlab.chapter import Estimate
        >>> (-100 * Estimate(-0.064, -0.077, -0.050)).prose("points")
        6.4 points (95% interval 5.0 to 7.7)
        """
        mean, low, high = self.printed(pattern)
        amount = f"{mean} {unit}".strip()
        if np.isnan(self.low):
            return Text(amount)
        return Text(f"{amount} (95% interval {low} to {high})")

    @property
    def points(self) -> Text:
        """A difference of shares, in percentage points."""
        return (100 * self).text("+.1f")


def read_interval(lead: Estimate, margin: float = 0.0) -> str:
    """The book's word for a difference: "ahead", "behind", "level" or "undecided".

    It is "level" if the whole interval lies within ``margin`` of zero, so that whatever difference there
    is does not matter. Otherwise it is "ahead" or "behind" if the interval excludes zero. An interval that
    holds zero and reaches past the margin, or no interval at all, leaves the comparison "undecided".

    Examples
    --------
    >>> from subsetlab.chapter import Estimate, read_interval
    >>> read_interval(Estimate(2.0, 0.5, 3.5), margin=1)
    'ahead'
    >>> read_interval(Estimate(0.1, -0.4, 0.6), margin=1)
    'level'
    >>> read_interval(Estimate(1.4, -0.4, 3.3), margin=1)
    'undecided'
    """
    if margin < 0:
        raise ValueError(f"A margin is a distance from zero, so it cannot be {margin}.")
    if -margin <= lead.low and lead.high <= margin:
        return LEVEL
    if lead.low > NOISE:
        return AHEAD
    if lead.high < -NOISE:
        return BEHIND
    return UNDECIDED


def _half_width(deviation: Any, count: Any, test_share: Any) -> Any:
    """Of Student's interval, with the variance s²(1/J + n_test/n_train) of Nadeau and Bengio (2003)."""
    if not np.all((test_share >= 0) & (test_share < 1)):
        raise ValueError(
            f"test_share is a share of the rows, from 0 to below 1; got {np.unique(test_share)}."
        )
    overlap = test_share / (1 - test_share)
    return deviation * np.sqrt(1 / count + overlap) * stats.t.ppf(0.975, count - 1)


def _range_of(values: pd.Series) -> Bounds:
    """The range of a measure, known by its name. Values outside it show that the column holds something else."""
    for words, (lowest, highest) in _RANGES.items():
        if re.search(rf"(^|[\W_])({words})($|[\W_])", str(values.name)):
            if values.dropna().between(lowest, highest).all():
                return lowest, highest
            break
    return _UNBOUNDED


def estimate(values: Any, test_share: float | None = None, bounds: Bounds = _UNBOUNDED) -> Estimate:
    """The mean of one value for each seed, split or dataset, with Student's 95% interval.

    Parameters
    ----------
    values : array-like of shape (n_units,)
    test_share : float, default=None
        If the values come from splits of one table, the share of its rows that a split tests on (1/k for
        k folds). Such splits share rows, and the interval is widened as Nadeau and Bengio (2003) propose.
        Leave it out, or give 0, for independent values: datasets, or fresh draws from a generator.
    bounds : (float, float), default=no bounds
        The range of the measure. The interval is cut to it.

    Examples
    --------
    >>> from subsetlab.chapter import estimate
    >>> estimate([0.7, 0.8, 0.9])
    0.800 [0.552, 1.048]
    >>> estimate([0.7, 0.8, 0.9], test_share=0.5, bounds=(0, 1))
    0.800 [0.303, 1.000]
    """
    values = np.asarray(values, dtype=float)
    if not len(values) or np.isnan(values).any():
        raise ValueError(f"An estimate needs values, and none missing; got {values}.")
    mean = float(values.mean())
    deviation = values.std(ddof=1) if len(values) > 1 else np.nan
    half_width = _half_width(deviation, len(values), test_share or 0.0)
    low, high = np.clip([mean - half_width, mean + half_width], *bounds)
    return Estimate(mean, float(low), float(high))


def resampled(value: float, resamples: Any) -> Estimate:
    """A value with the 95% percentile interval of its bootstrap resamples."""
    low, high = np.percentile(resamples, [2.5, 97.5])
    return Estimate(float(value), float(low), float(high))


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
    half_width = _half_width(summary.pop("std"), summary["count"], shares)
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


def difference_range(values: pd.Series) -> Bounds:
    """How far two values of this measure can lie apart."""
    lowest, highest = _range_of(values)
    return lowest - highest, highest - lowest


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
    per_unit = differences(first, second, value, on, pool).groupby(on[0]).mean()
    return estimate(per_unit, test_share, difference_range(pd.concat([first[value], second[value]])))
