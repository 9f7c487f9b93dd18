"""The leaderboard's markup and data, which `_static/leaderboard.js` brings to life, and its plain tables.

Duels are decided here, by ``League``. The script only summarises the tables that a reader picks.
"""

import base64
import gzip
import json
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.chapter import (
    BASELINES,
    JUDGES,
    PATTERNS,
    League,
    Link,
    interval_recipe,
    label,
    show_table,
)

from benchmark.results.divisions import WIDTHS, Division, address, decisive
from benchmark.results.leagues import RESULTS, runs_behind
from benchmark.results.partial import entered

_CHOICES = {
    "task": "Task",
    "role": "Tables",
    "kind": "Kind of table",
    "width": "Width of table",
    "judge": "Judge",
    "size": "Features chosen",
}
_PARTIAL = """<figure class="result board-partial" hidden>
<div class="scroll" tabindex="0" role="region" aria-label="Partial entries"><table class="table"></table></div>
<figcaption><p></p></figcaption>
</figure>"""
_LEADS = {"lead over random": "mean lead over random", "median lead": "median lead over random"}


def board_html(divisions: list[Division]) -> str:
    """The board, which stays hidden unless its script runs."""
    content = json.dumps(_board_data(divisions), separators=(",", ":"), allow_nan=False)
    packed = base64.b64encode(gzip.compress(content.encode(), mtime=0)).decode()
    choices = "".join(
        f'<div><label for="board-{name}">{title}</label><select id="board-{name}" name="{name}"></select></div>'
        for name, title in _CHOICES.items()
    )
    return f"""
<p class="result board-absent">Picking tables, judges and sizes needs JavaScript. The tables below do not.</p>
<div class="result board mathjax_ignore" data-packed="{packed}" hidden>
{_pointers(divisions)}<form aria-label="What to compare">{choices}</form>
<p role="status"></p>
<div class="board-results">
<figure class="result">
<div class="scroll" tabindex="0" role="region" aria-label="Standings"><table class="table"></table></div>
<figcaption><p></p></figcaption>
</figure>
{_PARTIAL if any(division.partial_entries for division in divisions) else ""}<div class="board-plots"></div>
</div>
</div>"""


def _pointers(divisions: list[Division]) -> str:
    """For each method that the opening view of its task lacks, a line with a button that leads to it."""
    opening = {division.name: division.league.ranking() for division in decisive(divisions)}
    lines = []
    for division in divisions:
        elsewhere = [method for method in division.league.ranking() if method not in opening[division.name]]
        states = dict.fromkeys(elsewhere, f"has a place on the {division.role} tables only")
        for method, entry in division.partial_entries.items():
            if entry is not None:
                states[method] = f"is a partial entry on the {division.role} tables"
        for method, state in states.items():
            name = escape(label(method))
            target = (
                f'data-task="{division.name}" data-role="{division.role}" data-address="{address(method)}"'
            )
            lines.append(
                f'<p class="board-pointer">For the task “{division.name}”, {name} {state}. '
                f'<button type="button" {target}>Show {name}</button></p>'
            )
    return "".join(lines)


def show_contents(divisions: list[Division]) -> None:
    """What the board holds. The caption says how to remake its runs, and which are the reader's own."""
    counts: dict[str, dict[str, int]] = {}
    for division in divisions:
        row = counts.setdefault(division.name, {"methods": len(division.league.ranking())})
        row[f"{division.role} tables"] = len(division.tables)
    table = pd.DataFrame.from_dict(counts, orient="index").fillna(0).astype(int).rename_axis("task")
    runs = RESULTS.only(group=[division.role for division in divisions])
    show_table(table, "The runs behind the leaderboard. The two baselines are not counted as methods.", runs)


def show_plain_table(division: Division) -> None:
    """A league's standings on all its tables, judges and sizes."""
    table = division.league.standings().drop(columns=["mean score", "CPU seconds"], errors="ignore")
    table = table.rename(columns=_LEADS)
    table.insert(0, "method", [Link(label(method), address(method)) for method in table.index])
    caption = (
        f"{division.name.capitalize()}, on {division.scope}. "
        f"Points are those of {division.measure}, shares are in per cent, and brackets hold 95% intervals."
    )
    patterns = {_LEADS.get(column, column): pattern for column, pattern in PATTERNS.items()}
    show_table(table.reset_index(drop=True), caption, runs_behind(division.league), patterns)


def _board_data(divisions: list[Division]) -> dict[str, Any]:
    most_tables = max(len(division.tables) for division in divisions)
    return {
        "recipe": interval_recipe(most_tables),
        "widths": list(WIDTHS),
        "divisions": [
            _division_data(division) | {"partial": _partial_data(division)} for division in divisions
        ],
    }


def _division_data(division: Division) -> dict[str, Any]:
    league = division.league
    methods = league.ranking() if division.own_size else list(league.points())
    # The families are numbered in the order in which League resamples them.
    tables = division.tables.reindex(league.families.index)
    tables["family"] = pd.factorize(league.families, sort=True)[0]

    def grid(values: pd.DataFrame, decimals: int = 3) -> list[list[float | None]]:
        values = values.reindex(index=tables.index, columns=methods)
        return json.loads(values.to_json(orient="values", double_precision=decimals))

    data = {
        "task": division.name,
        "role": division.role,
        "measure": division.measure,
        "ownSize": division.own_size,
        "tables": json.loads(tables.to_json(orient="records")),
        "methods": [_method_data(method) for method in methods],
        "unfinished": grid(league.unfinished().astype(int)),
        "logTimes": grid(np.log(league.time_ratios()), 5),
    }
    if division.own_size:
        return data | {
            "judges": [],
            "sizes": [],
            "losses": grid(league.losses(), 5),
            "leads": grid(league.leads_over_as_many(), 5),
            "kept": grid(league.kept(), 5),
            "stabilities": grid(league.stabilities(), 5),
        }
    # In `halfWins` alone, each list of judges or sizes ends with the view of all together.
    by_size = [league.at([size]) for size in league.sizes]
    return data | {
        "judges": [JUDGES.get(judge, judge) for judge in league.judges],
        "sizes": league.sizes,
        "halfWins": [
            [grid(_half_wins(part, judge), 0) for part in [*by_size, league]]
            for judge in [*league.judges, "score"]
        ],
        "leads": [[grid(_leads(part, judge)) for part in by_size] for judge in league.judges],
        "stabilities": [grid(part.stabilities()) for part in by_size],
    }


def _partial_data(division: Division) -> list[dict[str, Any]]:
    """Each partial entry is a league of its own, on just the tables and sizes that it entered."""
    return [
        _division_data(entry) | {"entrant": _method_data(method), "entered": entered(entry, division)}
        for method, entry in division.partial_entries.items()
        if entry is not None
    ]


def _method_data(method: str) -> dict[str, Any]:
    facts = {"name": label(method), "address": address(method)}
    return facts | {"baseline": method in BASELINES, "random": method == "random"}


def _half_wins(league: League, judge: str) -> pd.DataFrame:
    """Two for each duel won and one for each tie: whole numbers, which are exact and pack well."""
    shares = league.table_shares(judge)
    in_field = ~shares.columns.isin(BASELINES)
    return (shares * (in_field.sum() - in_field) / 50).round()


def _leads(league: League, judge: str) -> pd.DataFrame:
    points = league.points(judge)
    return points.sub(points["random"], axis=0)
