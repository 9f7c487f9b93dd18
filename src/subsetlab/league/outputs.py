"""The files of a comparison: a page, a chapter, and for each task a LaTeX table, a PDF figure and a CSV."""

import io

import matplotlib as mpl

from subsetlab import __version__
from subsetlab.basics.tasks import Task
from subsetlab.league.figures import league_figure, league_latex
from subsetlab.league.means import JUDGES
from subsetlab.league.placing import HEADINGS, measure_of, placing_html
from subsetlab.league.standings import League
from subsetlab.report.outputs import render
from subsetlab.report.tables import words
from subsetlab.report.text import to_csv
from subsetlab.study.studies import Run


def comparison_files(
    name: str, leagues: dict[Task, League], runs: list[Run], failed: list[str], untried: list[str]
) -> dict[str, str | bytes]:
    """Each file's name and content. The runs that were ``untried`` had no data."""
    sections = []
    files: dict[str, str | bytes] = {}
    for task, league in leagues.items():
        heading, measure = HEADINGS[task], measure_of(task)
        own = league.means[league.means["selector"] == league.focus]
        section = {"task": task, "heading": heading, "focus": league.focus}
        kept = ["dataset", "score", *league.judges, "balanced_accuracy", "stability", "cpu_seconds"]
        section["csv"] = own[kept].to_csv(index=False, float_format="%.7g", lineterminator="\n")
        sections.append(section | {"html": "\n".join(placing_html(league, task))})
        files[f"{task}.csv"] = to_csv(league.means, float_format="%.7g")
        if own["score"].notna().any():
            files[f"{task}.tex"] = league_latex(league, measure)
            files[f"{task}.pdf"] = _pdf(league, measure)

    values = {
        "name": name,
        "sections": sections,
        "protocols": _protocols([run for run in runs if run.study in leagues and str(run) not in untried]),
        "failed": failed,
        "untried": untried,
        "version": __version__,
    }
    for file in ("report.html", "chapter.md"):
        files[file] = render("subsetlab.league", f"{file}.jinja", values)
    return files


def _protocols(runs: list[Run]) -> list[str]:
    """A sentence for each protocol that these runs followed."""
    return list(dict.fromkeys(map(_protocol, runs)))


def _protocol(run: Run) -> str:
    parameters = run.parameters
    limits = f"{parameters['max_rows']:,} rows"
    if parameters["max_columns"]:
        limits += f" and {parameters['max_columns']:,} features"
    sizes = words(map(str, parameters["sizes"]))
    judges = words(JUDGES.get(judge, judge) for judge in parameters["judges"])
    return (
        f"{HEADINGS[Task(run.study)]}, {run.group} tables: at most {limits}, {parameters['n_folds']} folds, "
        f"sizes {sizes}, and {parameters['limit_seconds']:g} CPU seconds for a fold. The judges are {judges}."
    )


def _pdf(league: League, measure: str) -> bytes:
    content = io.BytesIO()
    with mpl.rc_context({"pdf.fonttype": 42}):  # TrueType, as many publishers refuse Type 3 fonts
        league_figure(league, measure).savefig(content, format="pdf", bbox_inches="tight")
    return content.getvalue()
