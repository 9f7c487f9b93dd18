"""The numbers that the leaderboard's script reads, table by table.

Duels are decided here, by ``League``. The script only summarises the tables that a reader picks, so any of them
can be pooled.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.chapter import BASELINES, JUDGES, League, interval_recipe, label

from benchmark.results.divisions import WIDTHS, Division, address, decisive
from benchmark.results.leagues import selects
from benchmark.results.partial import entered

#: The selectors that we designed or put together with the development tables in view.
OWN_SELECTORS = {
    "blend_classes",
    "blend_number",
    "greedy_labels",
    "greedy_neighbors",
    "greedy_ranks",
    "rivals:Recommended",
    "benchmark.experiment:ResidualBlend",
    "benchmark.experiment:ResidualElasticNet",
    "benchmark.experiment:ResidualForward",
    "subsetlab.selectors:ResidualCorrelation",
}
#: Each band of widths, and its name in an address.
_WIDTH_KEYS = dict(zip(WIDTHS, ["narrow", "medium", "wide"], strict=True))
#: The key of all judges, or all sizes, together.
_ALL = ""
#: Measures are stored as whole thousandths, which pack better than decimals.
_SCALE = 1000

Data = dict[str, Any]


def board_data(divisions: list[Division]) -> Data:
    """Each task with its sets of tables, and what the script needs to get the intervals of ``League``."""
    tasks = [[other for other in divisions if other.name == first.name] for first in decisive(divisions)]
    most_tables = max(sum(len(division.tables) for division in of_task) for of_task in tasks)
    return {
        "recipe": interval_recipe(most_tables),
        "scale": _SCALE,
        "widths": {key: title.removesuffix(" features") for title, key in _WIDTH_KEYS.items()},
        "tasks": [_task_data(of_task) for of_task in tasks],
    }


def task_key(division: Division) -> str:
    """The task as an address names it."""
    return division.task + ("-own-size" if division.own_size else "")


def _task_data(divisions: list[Division]) -> Data:
    """A set of tables is made of ``leagues``, which it lists by their position."""
    leagues = [_league_data(division) for division in divisions]
    sets = [
        {"key": division.role, "leagues": [position], "partial": _partial_data(division)}
        for position, division in enumerate(divisions)
    ]
    if len(divisions) > 1:
        shared = set.intersection(*(set(_methods(division)) for division in divisions))
        pooled = list(range(len(divisions)))
        for position, division in enumerate(divisions):
            # A method that has a place on only one set must not duel in the pool, so that set is scored again.
            if set(_methods(division)) != shared:
                pooled[position] = len(leagues)
                leagues.append(_league_data(_among(division, shared)))
        sets.append({"key": "both", "leagues": pooled, "partial": []})
    first = divisions[0]
    return {
        "key": task_key(first),
        "title": first.name,
        "measure": first.measure,
        "ownSize": first.own_size,
        "leagues": leagues,
        "sets": sets,
    }


def _among(division: Division, methods: set[str]) -> Division:
    league = division.league
    means = league.means[league.means["selector"].isin([*methods, *BASELINES])]
    return replace(division, league=replace(league, means=means))


def _partial_data(division: Division) -> list[Data]:
    """Each partial entry is a league of its own, on just the tables and sizes that it entered."""
    return [
        _league_data(entry) | {"entrant": _method_data(method), "entered": entered(entry, division)}
        for method, entry in division.partial_entries.items()
        if entry is not None
    ]


def _methods(division: Division) -> list[str]:
    methods = sorted(division.league.unfinished())
    return [method for method in methods if not (division.own_size and method in BASELINES)]


def _method_data(method: str) -> Data:
    return {
        "name": label(method),
        "address": address(method),
        "baseline": method in BASELINES,
        "random": method == "random",
        "selects": selects(method),
        "ours": method in OWN_SELECTORS,
    }


def _league_data(division: Division) -> Data:
    """Every list of numbers in a table's record has one for each method."""
    league, methods = division.league, _methods(division)
    measures = {
        "unfinished": _by_table(league.unfinished(), methods, scale=1),
        "logTimes": _by_table(np.log(league.time_ratios()), methods),
    }
    if division.own_size:
        frames = {
            "losses": league.losses(),
            "leads": league.leads_over_as_many(),
            "kept": league.kept(),
            "stabilities": league.stabilities(),
        }
        measures |= {name: _by_table(frame, methods) for name, frame in frames.items()}
    else:
        measures |= _fixed_size_measures(league, methods)
    tables = [
        {
            "name": label(table),
            "role": division.role,
            "kind": kind,
            "width": _WIDTH_KEYS[width],
            "family": league.families[table],
            **{name: by_table[table] for name, by_table in measures.items()},
        }
        for table, kind, width in division.tables.itertuples()
    ]
    judges = {} if division.own_size else {judge: JUDGES.get(judge, judge) for judge in league.judges}
    return {"methods": [_method_data(method) for method in methods], "judges": judges, "tables": tables}


def _fixed_size_measures(league: League, methods: list[str]) -> dict[str, Data]:
    """For each table, the duels won and the leads by size and then judge, and the stabilities by size.

    Only the duels also have the key for all sizes or judges, as the script can average the rest.
    """
    judges = league.judges
    half_wins, leads, stabilities = ({table: {} for table in league.families.index} for _ in range(3))
    for table, found in _half_wins(league, judges, methods).items():
        half_wins[table][_ALL] = found
    for size in league.sizes:
        part = league.at([size])
        for table, found in _half_wins(part, judges, methods).items():
            half_wins[table][size] = found
        for table, found in _leads(part, judges, methods).items():
            leads[table][size] = found
        for table, found in _by_table(part.stabilities(), methods).items():
            stabilities[table][size] = found
    return {"halfWins": half_wins, "leads": leads, "stabilities": stabilities}


def _half_wins(league: League, judges: list[str], methods: list[str]) -> Data:
    """By table and judge, two for each duel won and one for each tie: whole numbers, which are exact."""
    in_field = ~np.isin(methods, BASELINES)
    opponents = in_field.sum() - in_field
    columns = {judge: judge for judge in judges} | {_ALL: "score"}
    return _tables_first(
        {key: _by_table(league.table_shares(name), methods, opponents / 50) for key, name in columns.items()}
    )


def _leads(league: League, judges: list[str], methods: list[str]) -> Data:
    """By table and judge, the points over random subsets."""
    by_judge = {}
    for judge in judges:
        points = league.points(judge)
        by_judge[judge] = _by_table(points.sub(points["random"], axis=0), methods)
    return _tables_first(by_judge)


def _tables_first(by_judge: dict[str, Data]) -> Data:
    tables = next(iter(by_judge.values()))
    return {table: {judge: by_table[table] for judge, by_table in by_judge.items()} for table in tables}


def _by_table(
    values: pd.DataFrame, methods: list[str], scale: float | np.ndarray = _SCALE
) -> dict[str, list[int | None]]:
    """Each table's values times ``scale``, as whole numbers. None stands for one that is missing."""
    scaled = np.round(values.reindex(columns=methods).to_numpy(float) * scale)
    whole = np.where(np.isnan(scaled), None, np.nan_to_num(scaled).astype(int))
    return dict(zip(values.index, whole.tolist(), strict=True))
