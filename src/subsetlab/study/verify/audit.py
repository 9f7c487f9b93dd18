"""Which published runs are current, that is, made from the code, template and data as they are now."""

from dataclasses import dataclass
from functools import cache

import pandas as pd

from subsetlab.study.project import Project
from subsetlab.study.store import fingerprints, folders
from subsetlab.study.store.users_code import users_code
from subsetlab.study.studies import Run, read_study, study_names

CURRENT, STALE, MISSING, UNCHECKED = "current", "stale", "missing", "not checked"


@dataclass(frozen=True)
class Audited:
    """A run that a study expects. Unless it is current, ``reason`` says why."""

    run: Run
    state: str
    reason: str = ""
    #: How long the published run took on one core.
    seconds: float = 0.0


def audit(project: Project) -> list[Audited]:
    runs = [run for study in study_names(project) for run in read_study(project, study)]
    read_code = cache(users_code)  # thousands of runs share a few modules
    return [_audit(project, run, read_code) for run in runs]


def current_runs(project: Project | None = None) -> pd.DataFrame:
    """For each study, and for "all studies", how many ``runs`` it lists and how many of those are ``current``.

    A run is current if its code, template and data are as they were when it was made. Any others are counted as
    ``stale``, as ``missing``, or as ``not checked`` for lack of a data file of your own. ``subsetlab verify`` prints
    this table, and the reasons.
    """
    return count_by_study([(entry.run, entry.state) for entry in audit(project or Project.find())], CURRENT)


def count_by_study(words: list[tuple[Run, str]], expected: str) -> pd.DataFrame:
    """How many runs of each study got each word. The ``expected`` word comes first, even if none got it."""
    pairs = pd.DataFrame([(run.study, word) for run, word in words], columns=["study", "word"])
    columns = dict.fromkeys([expected, *pairs["word"]])
    counts = pd.crosstab(pairs["study"], pairs["word"]).reindex(columns=columns, fill_value=0)
    counts.insert(0, "runs", counts.sum(axis=1))
    counts.loc["all studies"] = counts.sum()
    return counts.rename_axis(columns=None)


def _audit(project: Project, run: Run, read_code: fingerprints.CodeReader) -> Audited:
    if fault := folders.fault(project.results, run):
        return Audited(run, MISSING, f"the published run {fault}")
    if (path := fingerprints.data_file(project, run)) and not path.is_file():
        return Audited(run, UNCHECKED, f"the data file {run.parameters['dataset']} is not here")
    record = folders.read_record(folders.folder_of(project.results, run))
    reason = fingerprints.why_stale(project, run, record, read_code)
    return Audited(run, STALE if reason else CURRENT, reason or "", folders.seconds_taken(record))
