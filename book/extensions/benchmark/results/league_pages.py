"""The figures, tables and sentences that each league's chapter shows."""

import pandas as pd

from subsetlab.chapter import (
    PATTERNS,
    League,
    label,
    league_figure,
    robustness,
    show_figure,
    show_table,
    show_text,
    words,
)

from benchmark.results.divisions import Division
from benchmark.results.leagues import (
    ADVISED,
    CONFIRMATION,
    DEVELOPMENT,
    MEASURES,
    RESULTS,
    leader_of,
    league,
    league_runs,
    not_behind,
    own_sizes,
    parts_table,
    runs_behind,
    scope,
)
from benchmark.results.partial import show_apart


def show_league(task: str, role: str = CONFIRMATION) -> None:
    """Quality beside time, for every method."""
    contest = league(task, role)
    caption = (
        "Left: the share of its duels that each method wins, with a 95% interval. A duel is two methods on one "
        "table, and the higher score wins. Right: its time, as a multiple of the median method's on the same table. "
        f"Blue marks {label(ADVISED[task])}. {_rests_on(contest, scope(task, role))}"
    )
    figure = league_figure(contest, MEASURES[task])
    plotted = contest.standings()[["duels won", "relative time"]].rename_axis("method")
    show_figure(figure, caption, data=plotted, source=league_runs(task, role))
    show_apart(Division(task, role, contest))


def _rests_on(contest: League, tables: str) -> str:
    if contest.families.is_unique:
        return f"It rests on {tables}."
    return f"It rests on {tables}. A family is the tables from one source, and counts once."


def show_duels(task: str, role: str = CONFIRMATION) -> None:
    """The advised selector against each other method."""
    contest = league(task, role)
    focus = label(contest.focus)
    caption = (
        f"The lead of {focus} over each other method on the {scope(task, role)}, in points of {MEASURES[task]}. "
        "The typical lead is an average over the tables that no single one can rule. Its 95% interval gives the "
        "verdict: “level” if it lies within one point of zero, and otherwise “undecided” if it holds zero. "
        "Wins, ties and losses count tables, and the lowest lead is that on a single table."
    )
    duels = contest.duels().drop(columns=["duels won", "lead", "median lead"])
    duels = duels.rename(columns={"worst table": "lowest lead"})
    show_table(duels, caption, league_runs(task, role), PATTERNS)


def show_first_place(task: str) -> None:
    """Who leads, whether that survives every omission, and which selectors are as good."""
    contest = league(task)
    first, leader = contest.ranking()[0], leader_of(contest)
    broken_by = robustness(contest, first).broken_by
    who_leads = f"The leader, the selector that wins the most duels, is {label(leader)}."
    is_no_selector = (
        f"{_capital(label(first))} is in first place, but it drops no feature, and so is no selector."
    )
    sentences = [who_leads if first == leader else is_no_selector]
    if len(broken_by) > 3:
        sentences.append(
            "That first place is undecided, as it often goes if we leave out one table, judge or size."
        )
    elif broken_by:
        omissions = words([f"the {what} {label(str(name))}" for what, name in broken_by])
        sentences.append(
            f"That first place is undecided, as it goes if we leave out one of these: {omissions}."
        )
    else:
        sentences.append("It stays first if we leave out any one table, judge or size.")
    if first != leader:
        sentences.append(who_leads)
    show_text(" ".join([*sentences, _as_good(contest)]))


def _capital(name: str) -> str:
    return name[0].upper() + name[1:]


def _as_good(contest: League) -> str:
    leader = leader_of(contest)
    others = [method for method in not_behind(contest) if method != leader]
    if not others:
        return "No other selector is shown to be within a point of it."
    if len(others) == 1:
        return f"Only {words(others)} is shown to be within a point of it."
    return f"These are shown to be within a point of it, simplest first: {words(others)}."


def show_development(task: str) -> None:
    """The league in which the advice was chosen, in brief."""
    contest = league(task, DEVELOPMENT)
    share = contest.shares()[contest.focus].prose("per cent", ".0f")
    leader = leader_of(contest)
    who_leads = (
        "It is the leader there." if leader == contest.focus else f"The leader there is {label(leader)}."
    )
    show_text(
        f"The advice was chosen on {scope(task, DEVELOPMENT)}. There {label(contest.focus)} wins {share} of its "
        f"duels, and has place {contest.place} of {len(contest.ranking())}. "
        f"{who_leads} {_as_good(contest)}"
    )
    show_apart(Division(task, DEVELOPMENT, contest))


def show_own_size(task: str) -> None:
    """The standings of the methods that find their own size."""
    contest = own_sizes(task)
    standings = contest.standings().rename_axis("method")
    standings = standings.sort_values("typical lead", key=lambda leads: leads.map(lambda lead: -lead.mean))
    columns = ["against all features", "typical lead", "per cent kept", "lead over as many random"]
    caption = (
        f"The {scope(task)}, in points of {MEASURES[task]}. The typical lead is that over all features: an "
        "average over the tables that no single one can rule. Its 95% interval gives the verdict beside it, which is "
        "“level” if it lies within one point of zero. The stability is a mean, and the other numbers are medians."
    )
    show_table(standings[[*columns, "stability", "CPU seconds"]], caption, runs_behind(contest), PATTERNS)
    show_apart(Division(task, CONFIRMATION, contest))


def show_parts(task: str, names: dict[str, str]) -> pd.DataFrame:
    """Show what each part of our selector adds, and return the table."""
    table = parts_table(task, names)
    caption = (
        f"The lead of {label(ADVISED[task])} over each variant of itself on the {scope(task, DEVELOPMENT)}, in "
        f"points of {MEASURES[task]}, with 95% intervals. The lowest and the largest lead are those on single tables."
    )
    patterns = {
        "typical lead": "+.1f",
        "lowest lead": "+.1f",
        "largest lead": "+.1f",
        "lead in stability": "+.2f",
    }
    variants = RESULTS.only(task=task, group="ideas", selector=[name.split()[0] for name in names])
    ours = runs_behind(league(task, DEVELOPMENT), [ADVISED[task]])
    show_table(table, caption, [ours, variants], patterns)
    return table
