"""What ``subsetlab compare`` says of one task, in the same words on its page and in its chapter."""

from IPython.display import HTML, display

from subsetlab.basics.tasks import Task
from subsetlab.league.figures import PATTERNS, league_figure
from subsetlab.league.standings import MARGIN, UNFINISHED, League
from subsetlab.report.display import figure_html, table_html, text_html
from subsetlab.report.statistics import read_interval
from subsetlab.report.style import label

#: The heading of each league.
HEADINGS = {
    Task.CLASSES: "Predicting classes",
    Task.NUMBER: "Predicting a number",
    Task.UNLABELLED: "Selecting without labels",
}


def measure_of(task: Task) -> str:
    return "R²" if task == Task.NUMBER else "AUC"


def placing(league: League) -> str:
    """The focus's place, and its lead over the strongest rival and over random subsets, as sentences."""
    name, unfinished = label(league.focus), league.unfinished()[league.focus]
    if unfinished.all():
        return f"{name} finished no table, so it has no place."
    tables = "1 table" if len(unfinished) == 1 else f"{len(unfinished)} tables"
    sentences = [f"{name} ranks {league.place} of {len(league.rivals()) + 1}, on {tables}."]
    if unfinished.any():
        names = ", ".join(unfinished.index[unfinished])
        sentences.append(f"It did not finish {names}, and gets the score of random subsets there.")
    strongest = league.rivals()[0]
    for other, words in (
        (strongest, f"the strongest rival, {label(strongest)},"),
        ("random", "random subsets"),
    ):
        lead = league.lead_of(other)
        sentences.append(f"Its lead over {words} is {lead.prose('points')}: {read_interval(lead, MARGIN)}.")
    if len(unfinished) == 1:
        sentences.append("One table gives no interval, so nothing can be decided from it.")
    return " ".join(sentences)


def placing_html(league: League, task: Task) -> list[str]:
    """The sentences, the figure and the tables."""
    parts = [text_html(placing(league), strong=True)]
    if league.unfinished()[league.focus].all():
        return parts
    name, measure = label(league.focus), measure_of(task)
    shown = [league.rivals()[0], "random", "all"]
    own_points = league.points().mask(league.unfinished())
    captions = [
        f"Each method's mean lead over random subsets of equal size, with its 95% interval. {name} is blue.",
        f"The lead of {name} over each other method, in points of {measure}, and the tables won and lost.",
        f"The league by mean {measure}. Stability is 1 if every fold chooses the same features, and 0 by chance. "
        f"{UNFINISHED}",
        f"The lead of {name} under each judge, in points.",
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
    """Display all that ``subsetlab compare`` reports for a task: "classes", "number" or "unlabelled"."""
    for part in placing_html(league, Task.read(task)):
        display(HTML(part))
