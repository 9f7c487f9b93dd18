"""The methods and tables that take no part in a league's standings, and what the pages say of them."""

import pandas as pd

from subsetlab.chapter import MIN_FAMILIES, PATTERNS, Link, label, show_table, show_text, words

from benchmark.results.divisions import Division, address
from benchmark.results.leagues import runs_behind

_FIXED_SIZE_COLUMNS = ["duels won", "median lead", "stability", "relative time"]
_OWN_SIZE_COLUMNS = ["points lost", "per cent kept", "lead over as many random", "stability"]


def entered(entry: Division, division: Division) -> str:
    """Such as "3 of the 29 development tables (digits, iris and wine), at the size 3"."""
    tables = entry.league.families.index
    if len(tables) == len(division.tables):
        text = f"all {len(tables)} {division.role} tables"
    else:
        text = f"{len(tables)} of the {len(division.tables)} {division.role} tables ({words(tables)})"
    sizes = entry.league.sizes
    if sizes != division.league.on(tables).sizes:
        text += f", at the {'size' if len(sizes) == 1 else 'sizes'} {words(map(str, sizes))} only"
    return text


def standing(entry: Division) -> str:
    """Such as "4 of 15": the line that a partial entry would have in the standings on its own tables."""
    league = entry.league
    order = list(league.standings().index) if entry.own_size else league.ranking()
    return f"{order.index(league.focus) + 1} of {len(order)}"


def show_apart(division: Division) -> None:
    """The league's partial entries, and the tables that it leaves out. Mostly there are none."""
    for method, entry in division.partial_entries.items():
        if entry is None:
            show_text(
                f"{division.name.capitalize()}: {label(method)} takes no place, as it has entered none of the "
                f"{division.role} tables and sizes that count."
            )
        else:
            _show_entry(method, entry, division)
    left_out = sorted(set(division.league.means["dataset"]) - set(division.tables.index))
    if left_out:
        show_text(
            f"{division.name.capitalize()}: the standings on the {division.role} tables leave out {words(left_out)}. "
            "A table counts once every method of the league has entered it."
        )


def _show_entry(method: str, entry: Division, division: Division) -> None:
    columns = _OWN_SIZE_COLUMNS if entry.own_size else _FIXED_SIZE_COLUMNS
    numbers = entry.league.standings().loc[method, [*columns, "tables not finished"]]
    has_intervals = entry.league.families.nunique() >= MIN_FAMILIES
    place = {"would rank": standing(entry)} if has_intervals else {}
    row = {"partial entry": Link(label(method), address(method)), **place, **numbers}
    caption = (
        f"{division.name.capitalize()}: {label(method)} has entered {entered(entry, division)}. So it takes no "
        "place, and changes no other method's numbers. This is how it stands among them on just what it entered, "
        f"with points of {division.measure} and shares in per cent."
    )
    show_table(pd.DataFrame([row]), caption, runs_behind(entry.league), PATTERNS)
