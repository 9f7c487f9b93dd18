"""Every league of the benchmark, with what the leaderboard and the page of methods know of its tables."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from subsetlab.chapter import (
    League,
    OwnSizeLeague,
    Results,
    benchmark_league,
    benchmark_roles,
    league_scope,
    own_size_league,
)
from subsetlab.datasets import TABLES

from benchmark.results.leagues import MEASURES, RESULTS, TASKS

#: Each band of widths, with the fewest features that it holds.
WIDTHS = {"under 50 features": 0, "50 to 499 features": 50, "500 or more features": 500}


@dataclass(frozen=True)
class Division:
    """The league of one task on the tables of one role. ``tables`` has the ``kind`` and ``width`` of each."""

    task: str
    role: str
    league: League
    tables: pd.DataFrame

    @property
    def own_size(self) -> bool:
        return isinstance(self.league, OwnSizeLeague)

    @property
    def name(self) -> str:
        return TASKS[self.task] + (", own size" if self.own_size else "")

    @property
    def measure(self) -> str:
        return MEASURES[self.task]

    @property
    def scope(self) -> str:
        """Such as "40 confirmation tables of 30 families"."""
        return league_scope(self.league).replace("table", f"{self.role} table")


def read_divisions(results: Results) -> list[Division]:
    """The leagues at fixed sizes, then those of own sizes. Of each task, the confirmation tables come first."""
    roles = benchmark_roles(results)
    fixed, own = [], []
    for task in TASKS:
        for role in roles.get(task, []):
            league = benchmark_league(task, role, results=results)
            tables = _describe_tables(league)
            fixed.append(Division(task, role, league, tables))
            if sized := own_size_league(task, role, results=results):
                own.append(Division(task, role, sized, tables))
    return fixed + own


@cache
def stored_divisions() -> list[Division]:
    return read_divisions(RESULTS)


def decisive(divisions: list[Division]) -> list[Division]:
    """Each league once: on the confirmation tables if it has any, and otherwise on the development tables."""
    first: dict[str, Division] = {}
    for division in divisions:
        first.setdefault(division.name, division)
    return list(first.values())


def anchor(method: str) -> str:
    """The id of a method's entry in the page of methods."""
    return "method-" + method.rpartition(":")[2].lower().replace("_", "-")


def _describe_tables(league: League) -> pd.DataFrame:
    names = league.families.index
    widths = league.means[league.means["selector"] == "all"].set_index("dataset")["size"].reindex(names)
    bands = pd.cut(widths, [*WIDTHS.values(), np.inf], right=False, labels=list(WIDTHS))
    return pd.DataFrame({"kind": [TABLES[name].kind for name in names], "width": bands}, index=names)
