"""The figures and tables that each of the three league chapters shows, with their captions."""

import pandas as pd
from benchmark_leagues import MEASURES, OURS, ROLES, by_judge, by_kind, ideas_table, league, table_figure

from subsetlab.chapter import PATTERNS, UNFINISHED, Results, label, league_figure, show_figure, show_table

_RESULTS = Results("benchmark")


def show_league(task: str, role: str) -> None:
    """Quality beside time, for every method."""
    contest = league(task, role)
    caption = (
        f"The {len(contest.gaps())} {role} tables. Left: each method's mean lead over random subsets of equal size, "
        f"with a 95% interval over the tables. Right: its mean time. {label(OURS[task])} is blue."
    )
    figure = league_figure(contest, MEASURES[task])
    show_figure(figure, caption, data=contest.standings(), source=_RESULTS)


def show_standings(task: str, role: str) -> None:
    caption = (
        f"The league on the {role} tables, in points of {MEASURES[task]}. Stability is 1 if every fold chooses the "
        "same features, and 0 if the folds agree no more than by chance. "
        f"{UNFINISHED}"
    )
    best = {"mean score": "max", "stability": "max"}
    show_table(league(task, role).standings(), caption, _RESULTS, PATTERNS, best=best)


def show_duels(task: str, role: str) -> None:
    caption = (
        f"The lead of {label(OURS[task])} over each other method on the {role} tables, in points of "
        f"{MEASURES[task]}, with the tables that it won, tied and lost. The last column is its lowest lead."
    )
    show_table(league(task, role).duels(), caption, _RESULTS, PATTERNS)


def show_each_table(task: str, limit: float) -> None:
    ours = label(OURS[task])
    caption = (
        f"Each grey dot is one rival on one table, and the blue line is {ours}. A dot to the right of the line beat "
        f"it there. Differences of more than {limit:g} points are drawn at {limit:g}. A rival that did not finish "
        "a table stands where random subsets do."
    )
    gaps = pd.concat({role: league(task, role).gaps() for role in ROLES}, names=["role"])
    figure = table_figure(task, MEASURES[task], limit)
    show_figure(figure, caption, data=-gaps.rename(columns=label), source=_RESULTS)


def show_by_kind(task: str, others: list[str]) -> None:
    caption = (
        f"The mean lead of {label(OURS[task])} over some other methods, by kind of table, in points of "
        f"{MEASURES[task]}. Most kinds have too few tables for an interval."
    )
    show_table(by_kind(task, others), caption, _RESULTS, "+.1f")


def show_by_judge(task: str, others: list[str]) -> None:
    caption = (
        f"The lead of {label(OURS[task])} under each judge, in points, with 95% intervals over the tables."
    )
    show_table(by_judge(task, others), caption, _RESULTS, "+.1f")


def show_ideas(task: str, names: dict[str, str]) -> pd.DataFrame:
    """Show the ideas that lost, and return the table."""
    table = ideas_table(task, names)
    n_tables = _RESULTS.table("timings", task=task, group="ideas")["dataset"].nunique()
    caption = (
        f"The lead of {label(OURS[task])} over each alternative on {n_tables} development tables, in points of "
        f"{MEASURES[task]}, with 95% intervals. The last column is its largest lead on one table."
    )
    show_table(table, caption, _RESULTS, "+.1f")
    return table
