"""Set what this machine computed beside the published tables of the same runs."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.study.commands import run_command
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.store.overlay import Place
from subsetlab.study.studies import Run, read_study, study_names

IDENTICAL, ROUNDING, DIFFERENT, UNPUBLISHED = "identical", "rounding only", "different", "not published"
STALE, CHANGED = "stale", "changed since publishing"
#: A run's score is the first of these that it has: a table, a column, and their name for a reader.
_HEADLINES = [
    ("scores", "score", "held-out score"),
    ("scores", "accuracy", "accuracy"),
    ("scores", "average_precision", "average precision"),
    ("trials", "loss", "score lost to the size"),
    ("trials", "false_share", "share of false picks"),
]
_IN_WORDS = {"columns": "the chosen features", "n_iter": "the solver's number of steps"}
#: Rounding decides when a solver stops and which subsets an exact search can skip. So, by this share, it may move
#: a count of their work.
_WORK_TOLERANCE = {"n_iter": np.inf, "evaluations": 0.01}


def compare_runs(project: Project | None = None) -> pd.DataFrame:
    """One row for each run in ``book/runs``, with its ``agreement`` with the published tables.

    That is "identical", "rounding only", "different" or "not published", and ``detail`` says where they part.
    A run is "stale" if its code or data has changed since, and "changed since publishing" if it differs from a
    stale run that you published. ``here`` and ``published`` are the means of its ``score``. Timings are not compared.
    """
    project = project or Project.find()
    runs = [run for study in study_names(project) for run in read_study(project, study)]
    rows = [
        _compare(project, run) for run in runs if not run.exclusive and not folders.fault(project.runs, run)
    ]
    return pd.DataFrame(rows, columns=["study", "run", "score", "here", "published", "agreement", "detail"])


def compare_files(here: dict[str, bytes], there: dict[str, bytes]) -> tuple[str, str]:
    """The worst agreement between the CSV files of two runs, and where they part. Timings are not compared."""
    verdicts = [(IDENTICAL, "")]
    for name in sorted({*here, *there} - {"timings.csv"}):
        if name in here and name in there:
            verdicts.append(compare_tables(_table(here[name]), _table(there[name])))
        else:
            verdicts.append((DIFFERENT, f"only one run has the table {name.removesuffix('.csv')}"))
    return max(verdicts, key=lambda pair: (IDENTICAL, ROUNDING, DIFFERENT).index(pair[0]))


def stored_files(folder: Path) -> dict[str, bytes]:
    names = [f"{table}.csv" for table in folders.read_record(folder)["tables"]]
    return {name: (folder / name).read_bytes() for name in names}


def compare_tables(here: pd.DataFrame, there: pd.DataFrame) -> tuple[str, str]:
    """Rounding is a change in a float's last digits, or in a count of work. All else is a difference."""
    if unshared := sorted(set(here) ^ set(there)):
        return DIFFERENT, f"only one run has {_in_words(unshared)}"
    if len(here) != len(there):
        return DIFFERENT, f"{len(here)} rows against {len(there)}"
    changed = [name for name in here if not name.endswith("seconds") and not here[name].equals(there[name])]
    # A time limit explains other features, and those explain other scores, so they are named first.
    for column in sorted(changed, key=lambda column: (column != "status", column != "columns")):
        ours, theirs = here[column], there[column]
        kinds = {ours.dtype.kind, theirs.dtype.kind}
        if column in _WORK_TOLERANCE and kinds <= {"f", "i"}:
            is_close = not ((ours - theirs).abs() > _WORK_TOLERANCE[column] * theirs).any()
        elif kinds in ({"f"}, {"f", "i"}):
            # Multi-label scores are stored with five decimals, of which the last can turn.
            step = 1.01e-5 if all(values.round(5).equals(values) for values in (ours, theirs)) else 1e-6
            is_close = np.allclose(ours, theirs, rtol=1e-5, atol=step, equal_nan=True)
        else:
            return DIFFERENT, _in_words([column])
        if not is_close:
            return DIFFERENT, f"{_in_words([column])}, by up to {(ours - theirs).abs().max():.2g}"
    return (ROUNDING, _in_words(changed)) if changed else (IDENTICAL, "")


def _in_words(columns: list[str]) -> str:
    return ", ".join(_IN_WORDS.get(column, column.replace("_", " ")) for column in columns)


def _compare(project: Project, run: Run) -> tuple:
    local, published = Place(project, run, is_local=True), Place(project, run, is_local=False)
    if local.why_stale:
        remedy = f"{local.why_stale}. Make it with: {run_command(run.study, {'run': [run.name]})}"
        return run.study, run.name, "", np.nan, np.nan, STALE, remedy
    local_files = stored_files(local.folder)
    score, here = headline(local_files, run)
    if fault := folders.fault(project.results, run):
        return run.study, run.name, score, here, np.nan, UNPUBLISHED, f"the published run {fault}"
    ours, theirs = folders.read_record(local.folder), folders.read_record(published.folder)
    published_files = stored_files(published.folder)
    verdict, detail = compare_files(local_files, published_files)
    if verdict == DIFFERENT and published.why_stale:
        verdict, detail = CHANGED, f"{detail}; {published.why_stale}"
    elif verdict == DIFFERENT and ours["data_checksum"] != theirs["data_checksum"]:
        detail += "; the data differ"
    return run.study, run.name, score, here, headline(published_files, run)[1], verdict, detail


def _table(content: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content)) if content.strip() else pd.DataFrame()


def headline(files: dict[str, bytes], run: Run) -> tuple[str, float]:
    """The name and the mean of a run's main score, or no name if it stores none."""
    tables = {name: _table(files.get(f"{name}.csv", b"")) for name in ("scores", "trials")}
    trials = tables["trials"]
    if {"false", "picks"} <= set(trials):
        trials["false_share"] = trials["false"] / trials["picks"].clip(lower=1)
    for table, column, name in _HEADLINES:
        if column in tables[table] and len(tables[table]):
            if run.template.name == "benchmark":
                name = Task.read(run.parameters["task"]).measure
            return name, tables[table][column].mean()
    return "", np.nan
