"""Two methods on the same tables: who wins each, and the one rule that says who is ahead."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate, estimate, read_interval
from subsetlab.basics.printing import NOISE, Text, number
from subsetlab.league import intervals

#: In points: a difference that would not matter, and one under which a duel is tied.
MARGIN, TIE = 1.0, 0.1


def outcomes(gaps: Any) -> Any:
    """1 for a duel won, a half for a tie, and 0 for a loss."""
    gaps = np.round(gaps, 9)  # so that a gap of just TIE is the same from both sides
    return 0.5 + 0.5 * np.sign(gaps) * (np.abs(gaps) >= TIE)


class TypicalLead(Estimate):
    """A lead in points that is printed with as many decimals as it takes to read its verdict from it.

    Examples
    --------
    >>> from subsetlab.league.duels import TypicalLead
    >>> TypicalLead(-0.039, -0.96, 1.003).text("+.1f")
    −0.04 [−0.96, +1.003]
    """

    def printed(self, pattern: str) -> tuple[Text, Text, Text]:
        low, high = (_clear_of(end, (-MARGIN, 0, MARGIN), pattern) for end in (self.low, self.high))
        return _clear_of(self.mean, (0,), pattern), low, high

    def __neg__(self) -> "TypicalLead":
        return TypicalLead(-self.mean, -self.high, -self.low)


def _clear_of(value: float, thresholds: tuple[float, ...], pattern: str) -> Text:
    """The number, with more decimals if it would be rounded to one of the thresholds."""
    shown = number(value, pattern)
    decimals = re.search(r"\.(\d+)", pattern)
    is_hidden = any(
        abs(value - other) > NOISE and shown == number(float(other), pattern) for other in thresholds
    )
    if decimals and is_hidden:
        return _clear_of(value, thresholds, pattern.replace(decimals[0], f".{int(decimals[1]) + 1}"))
    return shown


@dataclass(frozen=True)
class Duel:
    """One method against another, as ``League.versus`` gives it. Each family of tables counts once.

    Attributes
    ----------
    verdict : str
        What ``read_interval`` says of ``typical``, with the margin ``MARGIN``: "level" if the whole interval is
        within it, else "ahead" or "behind" if the interval excludes zero, else "undecided". It is not corrected
        for other comparisons, and with fewer than ``MIN_FAMILIES`` families it is always "undecided".
    typical : Estimate
        The typical lead in points: the median of the means of all pairs of families, which is Hodges and
        Lehmann's estimate. Its interval is that of Wilcoxon's signed-rank test, so no one table can rule it.
    mean, median : Estimate
        The mean lead with Student's interval, and the median lead with that of the sign test.
    won : Estimate
        The share of their duels that the first method won, in per cent, with Clopper and Pearson's interval.
    wins, ties, losses : int
        Counts of tables.
    worst, best : float
        The lowest and the highest lead on one table. Read them beside "level", which allows a rare large loss.
    """

    verdict: str
    typical: Estimate
    mean: Estimate
    median: Estimate
    won: Estimate
    wins: int
    ties: int
    losses: int
    worst: float
    best: float


def duel(gaps: pd.Series, families: pd.Series) -> Duel:
    """From the lead on each table, in points, and each table's family."""
    results = outcomes(gaps.to_numpy())
    # A chapter holds hundreds of duels, and grouping by pandas would take most of their time.
    family_codes, _ = pd.factorize(families.reindex(gaps.index).to_numpy(), sort=True)
    n_tables = np.bincount(family_codes)
    leads = np.bincount(family_codes, gaps.to_numpy()) / n_tables
    typical = TypicalLead(**vars(intervals.typical(leads)))
    return Duel(
        verdict=read_interval(typical, MARGIN),
        typical=typical,
        mean=estimate(leads),
        median=intervals.median(leads),
        won=100 * intervals.share(np.bincount(family_codes, results) / n_tables),
        wins=int((results == 1).sum()),
        ties=int((results == 0.5).sum()),
        losses=int((results == 0).sum()),
        worst=float(gaps.min()),
        best=float(gaps.max()),
    )
