"""Intervals, and the words for them. A mean never travels without its interval."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from subsetlab.basics.printing import NOISE, Text, number, number_with_side

AHEAD, BEHIND, LEVEL, UNDECIDED = "ahead", "behind", "level", "undecided"
Bounds = tuple[float, float]
UNBOUNDED = (-np.inf, np.inf)


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. From one value alone, ``low`` and ``high`` are NaN.

    It can be negated, multiplied by a number, and have a number taken from it. So ``read_interval(error - 5)``
    is "behind" if the whole interval of an error lies below 5.
    """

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

    def __sub__(self, amount: float) -> "Estimate":
        return Estimate(self.mean - amount, self.low - amount, self.high - amount)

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


def interval_half_width(deviation: Any, count: Any, test_share: Any) -> Any:
    """Of Student's interval, with the variance s²(1/J + n_test/n_train) of Nadeau and Bengio (2003)."""
    if not np.all((test_share >= 0) & (test_share < 1)):
        raise ValueError(
            f"test_share is a share of the rows, from 0 to below 1; got {np.unique(test_share)}."
        )
    overlap = test_share / (1 - test_share)
    return deviation * np.sqrt(1 / count + overlap) * stats.t.ppf(0.975, count - 1)


def estimate(values: Any, test_share: float | None = None, bounds: Bounds = UNBOUNDED) -> Estimate:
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
    half_width = interval_half_width(deviation, len(values), test_share or 0.0)
    low, high = np.clip([mean - half_width, mean + half_width], *bounds)
    return Estimate(mean, float(low), float(high))


def resampled(value: float, resamples: Any) -> Estimate:
    """A value with the 95% percentile interval of its bootstrap resamples."""
    low, high = np.percentile(resamples, [2.5, 97.5])
    return Estimate(float(value), float(low), float(high))
