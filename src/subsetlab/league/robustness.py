"""Whether a headline survives leaving out any one table, judge or size."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from subsetlab.basics.estimates import AHEAD
from subsetlab.league.standings import League
from subsetlab.names import check_name


@dataclass(frozen=True)
class Robustness:
    """What ``robustness`` found. It is true if the headline holds and nothing breaks it.

    Attributes
    ----------
    holds : bool
        Whether the headline is true of the whole league.
    broken_by : list of (str, str or int)
        The omissions without which it is false, such as ``("table", "wine")``, ``("judge", "forest")`` or
        ``("size", 3)``. It is empty if the headline does not hold in the first place.
    """

    holds: bool
    broken_by: list[tuple[str, str | int]]

    def __bool__(self) -> bool:
        return self.holds and not self.broken_by


def robustness(league: League, method: str, other: str | None = None, verdict: str = AHEAD) -> Robustness:
    """Test a headline on the whole league, and again without each table, each judge and each size.

    Parameters
    ----------
    league : League
        It must know its sizes, as one from ``benchmark_league`` does.
    method : str
        Alone, the headline is that this method wins more duels than any other.
    other : str, default=None
        If given, the headline is that ``league.versus(method, other)`` has the verdict.
    verdict : {"ahead", "behind", "level"}, default="ahead"
    """
    check_name(verdict, ("ahead", "behind", "level"), "verdict")

    def is_true(part: League) -> bool:
        if other is not None:
            return part.versus(method, other).verdict == verdict
        shares = part.table_shares()[part._field].groupby(part.families).mean().mean().round(9)
        check_name(method, shares.index, "method")
        return bool((shares.drop(method) < shares[method]).all())

    if not is_true(league):
        return Robustness(holds=False, broken_by=[])
    parts = league._once(_omissions)
    return Robustness(True, [omission for omission, part in parts.items() if not is_true(part)])


def _omissions(league: League) -> dict[tuple[str, str | int], League]:
    """The league without each table, judge and size."""
    choices: list[tuple[str, list[Any], Callable[[Any], League]]] = [
        ("table", list(league.families.index), league.on),
        ("judge", league.judges, league.judged_by),
        ("size", league.sizes, league.at),
    ]
    parts = {}
    for what, members, keep in choices:
        for left_out in members:
            if others := [member for member in members if member != left_out]:
                parts[what, left_out] = keep(others)
    return parts
