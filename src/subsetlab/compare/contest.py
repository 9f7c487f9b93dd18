"""Gather the runs, new and stored, into a league for each task and role of tables."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import joblib
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.compare.entrants import Entrant
from subsetlab.compare.plan import OWN, Entry, Plan, Workplace
from subsetlab.compare.survey import Survey, survey_table
from subsetlab.league.intervals import MIN_FAMILIES
from subsetlab.league.means import table_means
from subsetlab.league.placing import HEADINGS, benchmark_results, placing, scope
from subsetlab.league.standings import League
from subsetlab.protocols.entrants import setting_name
from subsetlab.report.style import BLUE, INDIGO, SKY, WINE
from subsetlab.study.store import folders
from subsetlab.study.store.results import Results


@dataclass(frozen=True)
class Contest:
    """All that was measured for one task on the tables of one role."""

    task: Task
    role: str
    #: Whether it is the task's main result, as no tables of a role before it were run.
    is_first: bool
    entrants: list[Entrant]
    surveys: list[Survey]
    #: The rows of the runs' tables. The ``setting`` of all but the runs of a sweep is "default".
    scores: pd.DataFrame
    timings: pd.DataFrame
    #: The scores of the runs on all rows, if there were any.
    all_rows: pd.DataFrame

    @cached_property
    def means(self) -> pd.DataFrame:
        """One row for each table, method, setting and size."""
        return table_means(self.scores, self.timings, by_size=True)

    @cached_property
    def league(self) -> League:
        """Each entrant has its own setting here, and never the best of a sweep, which would be hindsight."""
        return League(self.means[self.means["setting"] == "default"], self.entrants[0].key)

    def league_of(self, entrant: Entrant) -> League:
        return replace(self.league, focus=entrant.key)

    @property
    def keys(self) -> list[str]:
        return [entrant.key for entrant in self.entrants]

    @property
    def colors(self) -> dict[str, str]:
        """Each entrant's, in every figure that tells them apart."""
        return dict(zip(self.keys, itertools.cycle([BLUE, SKY, INDIGO, WINE]), strict=False))

    @property
    def stem(self) -> str:
        """How the names of its files begin."""
        return self.task if self.is_first else f"{self.task}-{self.role}"

    @property
    def heading(self) -> str:
        if self.is_first and self.role == "development":
            return f"{HEADINGS[self.task]} (only development tables were run)"
        return f"{HEADINGS[self.task]}, on {'our' if self.role == OWN else 'the'} {self.role} tables"

    @property
    def placings(self) -> list[str]:
        return [placing(self.league_of(entrant)) for entrant in self.entrants]

    @property
    def scope(self) -> str:
        """For a caption with intervals: the tables, and a caution if they are too few."""
        if self.league.families.nunique() >= MIN_FAMILIES:
            return scope(self.league)
        return f"{scope(self.league)} (too few for most intervals, and those that remain are very wide)"


def read_contest(
    workplace: Workplace, plan: Plan, task: Task, role: str, failed: list[str], jobs: int | None
) -> Contest:
    of_task = [table for table in plan.tables if table.task == task]
    tables = [table for table in of_task if table.role == role]
    names = [table.name for table in tables]
    entries = [entry for entry in plan.entries if entry.table.task == task and entry.table.name in names]
    in_folds = [entry for entry in entries if not entry.on_all_rows]
    on_all_rows = [entry for entry in entries if entry.on_all_rows]
    scores = _read(workplace, in_folds, failed, "scores")
    timings = _read(workplace, in_folds, failed, "timings")
    if role != OWN:
        rivals = [name for table in tables for name in table.rivals]
        stored = benchmark_results().only(task=str(task), group=role, dataset=names, selector=rivals)
        stored_scores = stored.table("scores").query("setting == 'default'")
        for entry in in_folds:
            if str(entry.run) not in failed:
                _check_same_folds(workplace, entry, scores, stored, stored_scores)
        scores = pd.concat([scores, stored_scores], ignore_index=True)
        timings = pd.concat([timings, stored.table("timings")], ignore_index=True)

    by_table = dict(list(scores.groupby("dataset")))
    # Only k-means is worth the start of further processes.
    n_jobs = (jobs or -1) if task == Task.UNLABELLED and len(tables) > 3 else 1
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        surveys = joblib.Parallel(n_jobs)(
            joblib.delayed(survey_table)(table, by_table[table.name]) for table in tables
        )
    return Contest(
        task,
        role,
        is_first=role == of_task[0].role,
        entrants=[entrant for entrant in plan.entrants if task in entrant.tasks],
        surveys=surveys,
        scores=pd.concat([survey.scores for survey in surveys], ignore_index=True),
        timings=timings,
        all_rows=_read(workplace, on_all_rows, failed, "scores") if on_all_rows else pd.DataFrame(),
    )


def _read(workplace: Workplace, entries: list[Entry], failed: list[str], name: str) -> pd.DataFrame:
    """One table of all these runs. A run that failed has a row without numbers, so it counts as unfinished."""
    parts = []
    for entry in entries:
        if str(entry.run) in failed:
            part = pd.DataFrame({"status": ["failed"], "size": entry.run.parameters["sizes"][0]})
            part[["score", "cpu_seconds"] if name == "timings" else ["score"]] = float("nan")
        else:
            path = folders.folder_of(workplace.runs, entry.run) / f"{name}.csv"
            part = pd.read_csv(path, dtype={"columns": str})
        table = entry.table
        part = part.assign(task=str(table.task), group=table.role, dataset=table.name, selector=entry.method)
        limit = entry.run.parameters["limit_seconds"]
        parts.append(part.assign(setting=setting_name(entry.swept), limit_seconds=limit))
    return pd.concat(parts, ignore_index=True)


def _check_same_folds(
    workplace: Workplace, entry: Entry, scores: pd.DataFrame, stored: Results, stored_scores: pd.DataFrame
) -> None:
    name = entry.table.name
    (theirs,) = stored.records(dataset=name, selector="random")
    ours = folders.checked_record(workplace.runs, entry.run)
    our_folds, their_folds = (
        set(rows.loc[rows["dataset"] == name, "folds"].dropna()) for rows in (scores, stored_scores)
    )
    if ours["data_checksum"] != theirs["data_checksum"] or our_folds != their_folds:
        raise ValueError(
            f"The table {name}, or its folds, are not those of the stored rivals, so the scores cannot be "
            "compared. Leave it out with --only, or make the rivals again: "
            f"subsetlab run benchmark --only dataset={name} --publish"
        )
