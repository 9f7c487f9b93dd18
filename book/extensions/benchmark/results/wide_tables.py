"""The league on the widest tables. Those of one role are too few for an interval, so both roles are pooled."""

import pandas as pd

from subsetlab.chapter import League, Results

from benchmark.results.divisions import WIDTHS, Division
from benchmark.results.leagues import ADVISED, CONFIRMATION, DEVELOPMENT, league, runs_behind

WIDE = max(WIDTHS, key=WIDTHS.__getitem__)


def _of_each_role(task: str) -> list[League]:
    leagues = []
    for role in (CONFIRMATION, DEVELOPMENT):
        division = Division(task, role, league(task, role))
        wide = division.tables[division.tables["width"] == WIDE]
        leagues.append(division.league.on(wide.index))
    return leagues


def wide_league(task: str) -> League:
    means = pd.concat([part.means for part in _of_each_role(task)])
    return League(means, ADVISED[task])


def wide_runs(task: str) -> list[Results]:
    return [runs_behind(part) for part in _of_each_role(task)]
