"""What ``subsetlab compare`` says of one task, in the same words on its page and in its chapter."""

import math

import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.league.figures import PATTERNS, league_figure, league_scope
from subsetlab.league.intervals import MIN_FAMILIES
from subsetlab.league.standings import UNFINISHED, League
from subsetlab.league.stored import ROLES
from subsetlab.report.display import show_figure, show_table, show_text
from subsetlab.report.style import label
from subsetlab.report.tables import words
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results

#: The heading of each league.
HEADINGS = {
    Task.CLASSES: "Predicting classes",
    Task.NUMBER: "Predicting a number",
    Task.UNLABELLED: "Selecting without labels",
    Task.MULTILABEL: "Predicting many labels",
    Task.SURVIVAL: "Predicting survival",
}
RANKED_PATTERNS = PATTERNS | {"rank": ".0f"}


def benchmark_project() -> Project:
    own = Project.around()
    return own if own and (own.book / "studies/benchmark.toml").is_file() else Project.packaged()


def benchmark_results() -> Results:
    """The published benchmark of your study, or if it has none, the one that comes with subsetlab."""
    return Results("benchmark", "published", benchmark_project())


def _role(league: League) -> str:
    """That of all its tables in the benchmark. It is empty if they differ or have none."""
    roles = set(league.means.get("group", pd.Series()).dropna())
    return roles.pop() if len(roles) == 1 and roles <= set(ROLES) else ""


def scope(league: League) -> str:
    """As ``league_scope``, with the role: "40 confirmation tables of 30 families"."""
    return league_scope(league).replace("table", f"{_role(league)} table".strip())


def with_ranks(table: pd.DataFrame, league: League) -> pd.DataFrame:
    """A table of methods, led by their places in the league. A baseline has none."""
    shares = league.shares()[league.ranking()].map(lambda share: round(share.mean, 9))
    return table.assign(rank=shares.rank(method="min", ascending=False))[["rank", *table]]


def placing(league: League) -> str:
    """The focus's place, and its lead over the strongest rival and over random subsets, as sentences."""
    focus = str(league.focus)
    name, unfinished = label(focus), league.unfinished()[focus]
    if unfinished.all():
        return f"{name} finished no table, so it has no place."
    shares = league.shares()
    tied = [label(rival) for rival in league.rivals() if math.isclose(shares[rival].mean, shares[focus].mean)]
    tie = f", in a tie with {words(tied)}" if tied else ""
    sentences = [
        f"{name} ranks {league.place} of {len(league.ranking())}{tie}, on {scope(league)}.",
        f"It wins {shares[focus].prose('per cent', '.0f')} of its duels.",
    ]
    if unfinished.any():
        names = ", ".join(unfinished.index[unfinished])
        sentences.append(f"It did not finish {names}, and gets the score of random subsets there.")
    strongest = league.rivals()[0]
    others = {strongest: f"the strongest rival, {label(strongest)},", "random": "random subsets"}
    for other, whom in others.items():
        duel = league.versus(focus, other)
        sentences.append(f"Its typical lead over {whom} is {duel.typical.prose('points')}: {duel.verdict}.")
    if league.families.nunique() < MIN_FAMILIES:
        sentences.append(f"Nothing can be decided from fewer than {MIN_FAMILIES} unrelated tables.")
    else:
        sentences.append("These verdicts are not corrected for the number of rivals.")
    if _role(league) == "development":
        sentences.append("The selectors of subsetlab were designed on these tables, which flatters them.")
    return " ".join(sentences)


def show_placing(league: League, task: str) -> None:
    """Display all that ``subsetlab compare`` reports for a task, such as "classes"."""
    show_text(placing(league), strong=True)
    if league.unfinished()[league.focus].all():
        return
    name, measure = label(str(league.focus)), Task.read(task).measure
    shown = [league.rivals()[0], "random", "all"]
    own_points = league.points().mask(league.unfinished())
    standings = with_ranks(league.standings(), league)
    caption = f"Each method's share of duels won, with its 95% interval, and its time. {name} is blue."
    show_figure(league_figure(league, measure), caption, data=standings)
    caption = (
        f"The league by duels won, in per cent, with leads in points of {measure}. Stability is 1 if every fold "
        f"chooses the same features, and 0 by chance. {UNFINISHED}"
    )
    show_table(standings, caption, pattern=RANKED_PATTERNS, marked=[str(league.focus)])
    caption = (
        f"The lead of {name} over each other method, in points of {measure}, and the tables won and lost. "
        "The verdict is that of the typical lead, and the column named lead is the mean."
    )
    show_table(with_ranks(league.duels(), league), caption, pattern=RANKED_PATTERNS)
    caption = f"The typical lead of {name} under each judge, in points."
    show_table(league.by_judge(shown), caption, pattern="+.1f")
    caption = f"Mean {measure} on each table, in per cent. A dash marks a table that was not finished."
    show_table(own_points[[league.focus, *shown]], caption, pattern=".1f")
