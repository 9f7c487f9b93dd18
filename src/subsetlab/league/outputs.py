"""The files of a comparison: a page, a chapter, and for each task a LaTeX table, a PDF figure and a CSV."""

import io

import jinja2
import matplotlib as mpl

from subsetlab import __version__
from subsetlab.league.figures import league_figure, league_latex
from subsetlab.league.placing import TASKS, placing_html
from subsetlab.league.standings import JUDGES, League
from subsetlab.report.text import escape_markdown, to_csv

_KEPT_COLUMNS = ["dataset", "score", *JUDGES, "balanced_accuracy", "stability", "cpu_seconds"]


def comparison_files(
    name: str, leagues: dict[str, League], failed: list[str], untried: list[str]
) -> dict[str, bytes]:
    """Each file's name and content. The runs that were ``untried`` had no data."""
    sections = []
    files = {}
    for task, league in leagues.items():
        heading, measure = TASKS[task]
        own = league.means[league.means["selector"] == league.focus]
        section = {"task": task, "heading": heading, "focus": league.focus}
        section["csv"] = own[_KEPT_COLUMNS].to_csv(index=False, float_format="%.7g", lineterminator="\n")
        sections.append(section | {"html": "\n".join(placing_html(league, task))})
        files[f"{task}.csv"] = to_csv(league.means, float_format="%.7g").encode()
        if own["score"].notna().any():
            files[f"{task}.tex"] = league_latex(league, measure).encode()
            files[f"{task}.pdf"] = _pdf(league, measure)

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("subsetlab.league", "."),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    environment.filters["markdown"] = escape_markdown
    values = {
        "name": name,
        "sections": sections,
        "failed": failed,
        "untried": untried,
        "version": __version__,
    }
    for file in ("report.html", "chapter.md"):
        files[file] = environment.get_template(f"{file}.jinja").render(values).encode()
    return files


def _pdf(league: League, measure: str) -> bytes:
    content = io.BytesIO()
    with mpl.rc_context({"pdf.fonttype": 42}):  # TrueType, as many publishers refuse Type 3 fonts
        league_figure(league, measure).savefig(content, format="pdf", bbox_inches="tight")
    return content.getvalue()
