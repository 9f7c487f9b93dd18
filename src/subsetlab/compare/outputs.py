"""The files of a comparison: each exhibit's, the section of a paper, its references, a page and a chapter."""

import itertools
from typing import Any

import pandas as pd

from subsetlab import __version__
from subsetlab.basics.tasks import Task
from subsetlab.compare import protocol, standings
from subsetlab.compare.clusters import clusterings
from subsetlab.compare.contest import Contest
from subsetlab.compare.exhibit import Exhibit
from subsetlab.compare.plan import OWN
from subsetlab.compare.ranks import mean_ranks
from subsetlab.compare.sensitivity import sensitivities
from subsetlab.compare.sizes import by_size
from subsetlab.compare.sources import Sources
from subsetlab.league.means import table_means
from subsetlab.league.placing import HEADINGS
from subsetlab.outputs.escaping import to_csv
from subsetlab.outputs.files import render_template
from subsetlab.outputs.paragraphs import as_latex, cited

_WRITTEN = ("report.html", "chapter.md", "experiments.tex", "protocol.tex", "preview.tex")


def comparison_files(contests: list[Contest], sources: Sources, notes: list[str]) -> dict[str, str | bytes]:
    """Each file's name and content. The ``notes`` tell of runs that failed, or could not be made."""
    files: dict[str, str | bytes] = {}
    rules = protocol.rules() + [[note] for note in notes]
    paragraphs = {}
    for task in dict.fromkeys(contest.task for contest in contests):
        of_task = [contest for contest in contests if contest.task == task]
        files[f"{task}.csv"] = to_csv(pd.concat(map(_means, of_task), ignore_index=True), float_format="%.7g")
        paragraphs[task] = protocol.task_protocol(of_task, sources)
    sections = []
    for contest in contests:
        exhibits = [(exhibit, exhibit.files()) for exhibit in _exhibits(contest)]
        for _, own_files in exhibits:
            files |= own_files
        sections.append({"contest": contest, "exhibits": exhibits} | _for_the_chapter(contest))
    names = [entrant.name for contest in contests for entrant in contest.entrants]
    values = {
        "name": ", ".join(dict.fromkeys(names)),
        "version": __version__,
        "rules": rules,
        "sections": sections,
        "paragraphs": paragraphs,
        "headings": HEADINGS,
        "latex": as_latex,
    }
    files |= {name: render_template("subsetlab.compare", f"{name}.jinja", values) for name in _WRITTEN}
    files["experiments.bib"] = sources.bibtex(cited(itertools.chain(rules, *paragraphs.values())))
    return files


def _means(contest: Contest) -> pd.DataFrame:
    return table_means(contest.scores, contest.timings).query("setting == 'default'")


def _exhibits(contest: Contest) -> list[Exhibit]:
    if contest.league.unfinished()[contest.keys].all(axis=None):
        return []
    caption = f"The mean {contest.task.measure} on each table, in per cent."
    stem = f"{contest.stem}-by-table"
    exhibits = [
        standings.standings(contest),
        standings.duels(contest),
        *([standings.on_own_tables(contest)] if contest.role == OWN else []),
        *([mean_ranks(contest)] if contest.league.families.nunique() > 1 else []),
        by_size(contest),
        standings.by_judge(contest),
        standings.by_table(contest.league, contest.keys, stem, "Scores on each table", caption),
        *sensitivities(contest),
    ]
    return exhibits + clusterings(contest) if contest.task == Task.UNLABELLED else exhibits


def _for_the_chapter(contest: Contest) -> dict[str, Any]:
    """A chapter carries the scores that were measured here, and reads the others from the stored results."""
    means = _means(contest)
    is_new = means["selector"].isin(contest.keys) | (contest.role == OWN)
    kept = ["score", *contest.league.judges, "balanced_accuracy", "stability", "cpu_seconds"]
    measured = {
        method: rows[["dataset", *kept]].to_csv(index=False, float_format="%.7g").splitlines()[1:]
        for method, rows in means[is_new].groupby("selector", sort=False)
    }
    stored = means[~is_new]
    return {
        "columns": kept,
        "measured": measured,
        "stored_tables": list(stored["dataset"].unique()),
        "stored_methods": list(stored["selector"].unique()),
    }
