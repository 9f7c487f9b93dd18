"""Set what this machine computed beside the published tables of the same runs."""

from pathlib import Path

import numpy as np
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.studies import Run, read_study, study_names

IDENTICAL, ROUNDING, DIFFERENT, UNPUBLISHED = "identical", "rounding only", "different", "not published"
#: A run's score is the first of these that it has: a table, a column, and their name for a reader.
_HEADLINES = [
    ("scores", "score", "held-out score"),
    ("scores", "accuracy", "accuracy"),
    ("scores", "average_precision", "average precision"),
    ("trials", "loss", "score lost to the size"),
    ("trials", "false_share", "share of false picks"),
]
_IN_WORDS = {"columns": "the chosen features", "n_iter": "the solver's number of steps"}


def compare_runs(project: Project | None = None) -> pd.DataFrame:
    """One row for each run in ``book/runs``, with its ``agreement`` with the published tables.

    That is "identical", "rounding only", "different" or "not published", and ``detail`` says where they part.
    ``here`` and ``published`` are the means of the run's ``score``. Timings are not compared.
    """
    project = project or Project.find()
    runs = [run for study in study_names(project) for run in read_study(project, study)]
    rows = [
        _compare(project, run) for run in runs if not run.exclusive and not folders.fault(project.runs, run)
    ]
    return pd.DataFrame(rows, columns=["study", "run", "score", "here", "published", "agreement", "detail"])


def compare_tables(here: pd.DataFrame, there: pd.DataFrame) -> tuple[str, str]:
    """Rounding is a change in a float's last digits, or in when a solver stops. All else is a difference."""
    if unshared := sorted(set(here) ^ set(there)):
        return DIFFERENT, f"only one run has {_in_words(unshared)}"
    if len(here) != len(there):
        return DIFFERENT, f"{len(here)} rows against {len(there)}"
    changed = [column for column in here if column != "seconds" and not here[column].equals(there[column])]
    # Other features explain other scores, so they are named first.
    for column in sorted(changed, key=lambda column: column != "columns"):
        if column == "n_iter":
            continue
        ours, theirs = here[column], there[column]
        if {ours.dtype.kind, theirs.dtype.kind} not in ({"f"}, {"f", "i"}):
            return DIFFERENT, _in_words([column])
        # Multi-label scores are stored with five decimals, of which the last can turn.
        step = 1.01e-5 if all(values.round(5).equals(values) for values in (ours, theirs)) else 1e-6
        if not np.allclose(ours, theirs, rtol=1e-5, atol=step, equal_nan=True):
            return DIFFERENT, f"{_in_words([column])}, by up to {(ours - theirs).abs().max():.2g}"
    return (ROUNDING, _in_words(changed)) if changed else (IDENTICAL, "")


def _in_words(columns: list[str]) -> str:
    return ", ".join(_IN_WORDS.get(column, column.replace("_", " ")) for column in columns)


def _compare(project: Project, run: Run) -> tuple:
    local, published = (folders.folder_of(root, run) for root in (project.runs, project.results))
    score, here = _headline(local, run)
    try:
        records = [folders.read_record(local), folders.whole_record(project.results, run)]
    except folders.MissingRun:
        return run.study, run.name, score, here, np.nan, UNPUBLISHED, ""
    except folders.DamagedRun:
        return run.study, run.name, score, here, np.nan, UNPUBLISHED, "the published run is damaged"
    verdicts = [(IDENTICAL, "")]
    for name in sorted({*records[0]["tables"], *records[1]["tables"]} - {"timings"}):
        if all(name in record["tables"] for record in records):
            verdicts.append(compare_tables(_table(local, name), _table(published, name)))
        else:
            verdicts.append((DIFFERENT, f"only one run has the table {name}"))
    verdict, detail = max(verdicts, key=lambda pair: (IDENTICAL, ROUNDING, DIFFERENT).index(pair[0]))
    if verdict == DIFFERENT and records[0]["data_checksum"] != records[1]["data_checksum"]:
        detail += "; the data differ"
    return run.study, run.name, score, here, _headline(published, run)[1], verdict, detail


def _table(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.csv"
    return pd.read_csv(path) if path.is_file() and path.read_bytes().strip() else pd.DataFrame()


def _headline(folder: Path, run: Run) -> tuple[str, float]:
    tables = {name: _table(folder, name) for name in ("scores", "trials")}
    trials = tables["trials"]
    if {"false", "picks"} <= set(trials):
        trials["false_share"] = trials["false"] / trials["picks"].clip(lower=1)
    for table, column, name in _HEADLINES:
        if column in tables[table]:
            if run.template.name == "benchmark":
                name = Task.read(run.parameters["task"]).measure
            return name, tables[table][column].mean()
    return "", np.nan
