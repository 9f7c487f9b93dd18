"""What ``subsetlab compare`` says of one task, in the same words on its page and in its chapter."""

import math

from IPython.display import HTML, display

from subsetlab.basics.tasks import Task
from subsetlab.league.figures import PATTERNS, league_figure, league_scope
from subsetlab.league.intervals import MIN_FAMILIES
from subsetlab.league.standings import UNFINISHED, League
from subsetlab.report.display import figure_html, table_html, text_html
from subsetlab.report.style import label
from subsetlab.report.tables import words

#: The heading of each league.
HEADINGS = {
    Task.CLASSES: "Predicting classes",
    Task.NUMBER: "Predicting a number",
    Task.UNLABELLED: "Selecting without labels",
    Task.MULTILABEL: "Predicting many labels",
}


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
        f"{name} ranks {league.place} of {len(league.ranking())}{tie}, on {league_scope(league)}.",
        f"It wins {shares[focus].prose('per cent', '.0f')} of its duels.",
    ]
    if unfinished.any():
        names = ", ".join(unfinished.index[unfinished])
        sentences.append(f"It did not finish {names}, and gets the score of random subsets there.")
    strongest = league.rivals()[0]
    for other, whom in (
        (strongest, f"the strongest rival, {label(strongest)},"),
        ("random", "random subsets"),
    ):
        duel = league.versus(focus, other)
        sentences.append(f"Its typical lead over {whom} is {duel.typical.prose('points')}: {duel.verdict}.")
    if league.families.nunique() < MIN_FAMILIES:
        sentences.append(f"Nothing can be decided from fewer than {MIN_FAMILIES} unrelated tables.")
    else:
        sentences.append("These verdicts are not corrected for the number of rivals.")
    return " ".join(sentences)


def placing_html(league: League, task: Task) -> list[str]:
    """The sentences, the figure and the tables."""
    parts = [text_html(placing(league), strong=True)]
    if league.unfinished()[league.focus].all():
        return parts
    name, measure = label(str(league.focus)), task.measure
    shown = [league.rivals()[0], "random", "all"]
    own_points = league.points().mask(league.unfinished())
    captions = [
        f"Each method's share of duels won, with its 95% interval, and its time. {name} is blue.",
        f"The lead of {name} over each other method, in points of {measure}, and the tables won and lost. "
        "The verdict is that of the typical lead, and the column named lead is the mean.",
        f"The league by duels won, in per cent, with leads in points of {measure}. Stability is 1 if every fold "
        f"chooses the same features, and 0 by chance. {UNFINISHED}",
        f"The typical lead of {name} under each judge, in points.",
        f"Mean {measure} on each table, in per cent. A dash marks a table that was not finished.",
    ]
    return [
        *parts,
        figure_html(league_figure(league, measure), captions[0], data=league.standings()),
        table_html(league.duels(), captions[1], pattern=PATTERNS),
        table_html(league.standings(), captions[2], pattern=PATTERNS),
        table_html(league.by_judge(shown), captions[3], pattern="+.1f"),
        table_html(own_points[[league.focus, *shown]], captions[4], pattern=".1f"),
    ]


def show_placing(league: League, task: str) -> None:
    """Display all that ``subsetlab compare`` reports for a task, such as "classes"."""
    for part in placing_html(league, Task.read(task)):
        display(HTML(part))
