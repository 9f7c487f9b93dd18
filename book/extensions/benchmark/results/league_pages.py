"""The figures, tables and sentences that each league's chapter shows."""

import pandas as pd

from subsetlab.chapter import (
    AHEAD,
    BEHIND,
    LEVEL,
    PATTERNS,
    UNDECIDED,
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
    league,
    league_runs,
    not_behind,
    own_sizes,
    parts_table,
    runs_behind,
    scope,
    with_verdict,
)
from benchmark.results.partial import show_apart

_VERDICTS = {
    AHEAD: "{focus} is ahead of {others}.",
    LEVEL: "{focus} is level with {others}.",
    BEHIND: "{focus} is behind {others}.",
    UNDECIDED: "These tables cannot tell it from {others}.",
}


def show_league(task: str, role: str = CONFIRMATION) -> None:
    """Quality beside time, for every method."""
    contest = league(task, role)
    caption = (
        f"The {scope(task, role)}. Left: the share of its duels that each method wins, with a 95% interval. "
        f"Right: its time, as a multiple of the median method's on the same table. Blue marks {label(ADVISED[task])}."
    )
    figure = league_figure(contest, MEASURES[task])
    plotted = contest.standings()[["duels won", "relative time"]].rename_axis("method")
    show_figure(figure, caption, data=plotted, source=league_runs(task, role))
    show_apart(Division(task, role, contest))


def show_duels(task: str, role: str = CONFIRMATION) -> None:
    """The advised selector against each other method, as a table and in words."""
    contest = league(task, role)
    focus = label(contest.focus)
    caption = (
        f"The lead of {focus} over each other method on the {scope(task, role)}, in points of {MEASURES[task]}. "
        "The verdict follows the typical lead. Brackets hold 95% intervals, and wins, ties and losses count tables."
    )
    duels = contest.duels().drop(columns="duels won")
    duels = duels.rename(columns={"lead": "mean lead", "worst table": "lowest lead"})
    show_table(duels, caption, league_runs(task, role), PATTERNS)

    sentences = []
    subject = _capital(focus)
    for verdict, sentence in _VERDICTS.items():
        if others := with_verdict(contest, verdict):
            sentences.append(sentence.format(focus="It" if sentences else subject, others=words(others)))
    if not with_verdict(contest, BEHIND):
        sentences.append("It is behind no rival.")
    show_text(" ".join(sentences))


def show_first_place(task: str) -> None:
    """Who leads, whether that survives every omission, and which selectors are as good."""
    contest = league(task)
    leader = contest.ranking()[0]
    broken_by = robustness(contest, leader).broken_by
    sentences = [f"{_capital(label(leader))} wins the most duels."]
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
    show_text(" ".join([*sentences, _as_good(contest)]))


def _capital(name: str) -> str:
    return name[0].upper() + name[1:]


def _as_good(contest: League) -> str:
    methods = not_behind(contest)
    if len(methods) == 1:
        return "No other selector is shown to be within a point of the leader."
    return f"These selectors lead or are shown to be within a point of the leader, simplest first: {words(methods)}."


def show_development(task: str) -> None:
    """The league in which the advice was chosen, in brief."""
    contest = league(task, DEVELOPMENT)
    share = contest.shares()[contest.focus].prose("per cent", ".0f")
    show_text(
        f"The advice was chosen on {scope(task, DEVELOPMENT)}. There {label(contest.focus)} wins {share} of its "
        f"duels, and has place {contest.place} of {len(contest.ranking())}. {_as_good(contest)}"
    )
    show_apart(Division(task, DEVELOPMENT, contest))


def show_own_size(task: str) -> None:
    """The standings of the methods that find their own size."""
    contest = own_sizes(task)
    standings = contest.standings().rename_axis("method")
    columns = ["points lost", "against all features", "per cent kept", "lead over as many random"]
    caption = (
        f"The {scope(task)}, in points of {MEASURES[task]}. The numbers are medians with 95% intervals, but the "
        "stability is a mean. A negative loss is a gain. The verdict follows the typical lead, and not the median."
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
