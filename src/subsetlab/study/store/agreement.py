"""Set what this machine computed beside the published tables of the same runs."""

from pathlib import Path

import numpy as np
import pandas as pd

from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.studies import Run, read_study, study_names

IDENTICAL, ROUNDING, DIFFERENT, UNPUBLISHED = "identical", "rounding only", "different", "not published"
_HEADLINES = ("accuracy", "average_precision")


def compare_runs(project: Project | None = None) -> pd.DataFrame:
    """One row for each run in ``book/runs``, with its ``agreement`` with the published tables.

    That is "identical", "rounding only", "different" or "not published". Timings are not compared.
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
        return DIFFERENT, f"only one run has {', '.join(unshared)}"
    if len(here) != len(there):
        return DIFFERENT, f"{len(here)} rows against {len(there)}"
    changed = [column for column in here if not here[column].equals(there[column])]
    for column in (column for column in changed if column != "n_iter"):
        ours, theirs = here[column], there[column]
        if {ours.dtype.kind, theirs.dtype.kind} not in ({"f"}, {"f", "i"}):
            return DIFFERENT, f"{column} differs"
        # Multi-label scores are stored with five decimals, of which the last can turn.
        step = 1.01e-5 if all(values.round(5).equals(values) for values in (ours, theirs)) else 1e-6
        if not np.allclose(ours, theirs, rtol=1e-5, atol=step, equal_nan=True):
            return DIFFERENT, f"{column} differs by up to {(ours - theirs).abs().max():.2g}"
    return (ROUNDING, ", ".join(changed)) if changed else (IDENTICAL, "")


def _compare(project: Project, run: Run) -> tuple:
    local, published = (folders.folder_of(root, run) for root in (project.runs, project.results))
    score, here = _headline(local)
    try:
        records = [folders.read_record(local), folders.whole_record(project.results, run)]
    except folders.MissingRun:
        return run.study, run.name, score, here, np.nan, UNPUBLISHED, ""
    except folders.DamagedRun:
        return run.study, run.name, score, here, np.nan, UNPUBLISHED, "the published run is damaged"
    verdicts = [(IDENTICAL, "")]
    for name in sorted({*records[0]["tables"], *records[1]["tables"]} - {"timings"}):
        verdict, detail = DIFFERENT, "only one run has it"
        if all(name in record["tables"] for record in records):
            verdict, detail = compare_tables(
                *(pd.read_csv(folder / f"{name}.csv") for folder in (local, published))
            )
        verdicts.append((verdict, f"{name}: {detail}"))
    verdict, detail = max(verdicts, key=lambda pair: (IDENTICAL, ROUNDING, DIFFERENT).index(pair[0]))
    if verdict == DIFFERENT and records[0]["data_checksum"] != records[1]["data_checksum"]:
        detail += "; the data differ"
    return run.study, run.name, score, here, _headline(published)[1], verdict, detail


def _headline(folder: Path) -> tuple[str, float]:
    scores = pd.read_csv(folder / "scores.csv") if (folder / "scores.csv").is_file() else pd.DataFrame()
    name = next((name for name in _HEADLINES if name in scores and len(scores)), "")
    return name.replace("_", " "), scores[name].mean() if name else np.nan
