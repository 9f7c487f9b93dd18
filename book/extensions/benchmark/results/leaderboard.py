"""The leaderboard's markup, which `_static/leaderboard.js` brings to life, and its plain tables."""

import base64
import gzip
import json
from html import escape

import pandas as pd

from subsetlab.chapter import PATTERNS, Link, label, show_table

from benchmark.results.board_data import board_data, task_key
from benchmark.results.divisions import KINDS, Division, address, decisive
from benchmark.results.leagues import RESULTS, runs_behind

#: The views that the page suggests, by the fragment of their address.
SHORTCUTS = {
    "task=classes&tables=both&kind=genes": "classes on gene tables",
    "task=classes&tables=both&width=wide": "classes on wide tables",
    "task=survival&tables=both&kind=genes": "survival on gene tables",
}
_LISTS = {
    "task": "Task",
    "tables": "Tables",
    "width": "Width, in features",
    "size": "Features kept",
    "judge": "Judge",
}
_PARTIAL = """<figure class="result board-partial" hidden>
<div class="scroll" tabindex="0" role="region" aria-label="Partial entries"><table class="table"></table></div>
<figcaption><p></p></figcaption>
</figure>"""
_LEADS = {
    "lead over random": "mean lead over random",
    "median lead": "median lead over random",
    "typical lead": "typical lead over all features",
}


def board_html(divisions: list[Division]) -> str:
    """The board, which stays hidden unless its script runs."""
    content = json.dumps(board_data(divisions), separators=(",", ":"), allow_nan=False)
    packed = base64.b64encode(gzip.compress(content.encode(), mtime=0)).decode()
    return f"""
<p class="result board-absent">Picking tables, judges and sizes needs JavaScript. The tables below do not.</p>
<div class="result board mathjax_ignore" data-packed="{packed}" hidden>
{_pointers(divisions)}{_shortcuts(divisions)}{_form(divisions)}
<div role="status"><p class="board-notice"></p><p class="board-scope"></p></div>
<p class="board-remedy"><button type="button">Pool both sets of tables</button></p>
<details class="board-tables"><summary>The tables in this view</summary><ul></ul></details>
<figure class="result board-standings">
<div class="scroll" tabindex="0" role="region" aria-label="Standings"><table class="table"></table></div>
<figcaption><p></p></figcaption>
</figure>
{_PARTIAL if any(division.partial_entries for division in divisions) else ""}<div class="board-plots"></div>
</div>"""


def _shortcuts(divisions: list[Division]) -> str:
    """These views, and each task's opening view, have an element as their target, so links to them can be checked."""
    targets = "".join(f'<span id="task={task_key(division)}"></span>' for division in decisive(divisions))
    links = ", ".join(
        f'<a id="{escape(view)}" href="#{escape(view)}">{title}</a>' for view, title in SHORTCUTS.items()
    )
    return f'<p class="board-shortcuts">{targets}Try {links}.</p>'


def _form(divisions: list[Division]) -> str:
    lists = "".join(
        f'<div><label for="board-{name}">{title}</label><select id="board-{name}" name="{name}"></select></div>'
        for name, title in _LISTS.items()
    )
    kinds = sorted({kind for division in divisions for kind in division.tables["kind"]})
    boxes = "".join(
        f'<label><input type="checkbox" name="kind" value="{escape(kind)}"> {escape(kind)} <span></span></label>'
        for kind in kinds
    )
    meanings = "".join(f"<li><b>{kind}:</b> {KINDS[kind]}.</li>" for kind in kinds if kind in KINDS)
    return f"""<form aria-label="What to compare" autocomplete="off">{lists}
<fieldset><legend>Kinds of table. Tick any to pool just those.</legend>{boxes}</fieldset>
</form>
<details><summary>What the kinds mean</summary>
<p>A kind says what a table's features are. A language model assigned the kinds.</p><ul>{meanings}</ul>
</details>"""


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
            view = f"#task={task_key(division)}&amp;tables={division.role}"
            target = f'data-view="{view}" data-address="{address(method)}"'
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
