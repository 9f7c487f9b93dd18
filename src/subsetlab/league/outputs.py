"""The files of a comparison: a page, a chapter, and for each task a LaTeX table, a PDF figure and a CSV."""

import io

import matplotlib as mpl

from subsetlab import __version__
from subsetlab.basics.tasks import Task
from subsetlab.league.figures import league_figure, league_latex
from subsetlab.league.placing import HEADINGS, measure_of, placing_html
from subsetlab.league.standings import JUDGES, League
from subsetlab.report.outputs import render
from subsetlab.report.text import to_csv

_KEPT_COLUMNS = ["dataset", "score", *JUDGES, "balanced_accuracy", "stability", "cpu_seconds"]


def comparison_files(
    name: str, leagues: dict[Task, League], failed: list[str], untried: list[str]
) -> dict[str, str | bytes]:
    """Each file's name and content. The runs that were ``untried`` had no data."""
    sections = []
    files: dict[str, str | bytes] = {}
    for task, league in leagues.items():
        heading, measure = HEADINGS[task], measure_of(task)
        own = league.means[league.means["selector"] == league.focus]
        section = {"task": task, "heading": heading, "focus": league.focus}
        section["csv"] = own[_KEPT_COLUMNS].to_csv(index=False, float_format="%.7g", lineterminator="\n")
        sections.append(section | {"html": "\n".join(placing_html(league, task))})
        files[f"{task}.csv"] = to_csv(league.means, float_format="%.7g")
        if own["score"].notna().any():
            files[f"{task}.tex"] = league_latex(league, measure)
            files[f"{task}.pdf"] = _pdf(league, measure)

    values = {
        "name": name,
        "sections": sections,
        "failed": failed,
        "untried": untried,
        "version": __version__,
    }
    for file in ("report.html", "chapter.md"):
        files[file] = render("subsetlab.league", f"{file}.jinja", values)
    return files


def _pdf(league: League, measure: str) -> bytes:
    content = io.BytesIO()
    with mpl.rc_context({"pdf.fonttype": 42}):  # TrueType, as many publishers refuse Type 3 fonts
        league_figure(league, measure).savefig(content, format="pdf", bbox_inches="tight")
    return content.getvalue()
