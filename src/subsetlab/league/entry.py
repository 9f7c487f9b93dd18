"""Enter a method in the benchmark: which runs it needs, and its leagues once they are made."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.datasets import TABLES
from subsetlab.league.means import table_means
from subsetlab.league.standings import League
from subsetlab.league.stored import ROLES, benchmark_means
from subsetlab.protocols.entrants import make_selector
from subsetlab.protocols.fitting import fit_sizes, size_parameter, uses_labels
from subsetlab.protocols.time_limit import FIRST_FIT_SECONDS, TimeLimitError, wall_limit
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.store.results import Results
from subsetlab.study.studies import Run, filter_runs, read_study, run_facts


@dataclass(frozen=True)
class Workplace(Project):
    """Modules are found from the user's folder, while the runs go to the comparison's own."""

    out: Path

    @property
    def runs(self) -> Path:
        return self.out / "runs"


def short_name(selector: str) -> str:
    return selector.rpartition(":")[2]


def fitting_tasks(name: str) -> list[Task]:
    """The tasks that a selector can enter. It is tried on a tiny table for each."""
    selector = make_selector(name, {})
    if size_parameter(selector) is None:
        raise ValueError(
            f"The benchmark compares subsets of equal size, but {name!r} has no parameter for the size. "
            "Give it one that is named n_features_to_select."
        )
    X = np.random.default_rng(0).random((120, 12))
    targets = {Task.CLASSES: (X[:, 0] > 0.5).astype(int), Task.NUMBER: X[:, 0] + X[:, 1]}
    if not uses_labels(selector):
        targets = {Task.UNLABELLED: targets[Task.CLASSES]}
    try:
        tasks = [task for task, y in targets.items() if _can_fit(selector, X, y)]
        if not tasks and uses_labels(selector) and _can_fit(selector, X, (X[:, :3] > 0.5).astype(int)):
            tasks = [Task.MULTILABEL]
    except TimeLimitError:
        raise ValueError(
            f"{name!r} did not finish a table of {X.shape[0]} rows and {X.shape[1]} features in "
            f"{FIRST_FIT_SECONDS} seconds, so it would pass the time limit on the benchmark's tables."
        ) from None
    return tasks or list(targets)[:1]


def _can_fit(selector: Any, X: np.ndarray, y: np.ndarray) -> bool:
    try:
        with wall_limit(FIRST_FIT_SECONDS), warnings.catch_warnings(action="error", category=RuntimeWarning):
            fit_sizes(selector, X, y, [3])
    except Exception:  # any refusal means the same here; a real run reports it in full
        return False
    return True


def plan_runs(benchmark: Project, selector: str, tasks: list[Task], only: list[str]) -> list[Run]:
    """The benchmark's runs of random subsets, with the selector in their place, so that the protocol is theirs."""
    runs = []
    for run in read_study(benchmark, "benchmark"):
        task, dataset = run.parameters["task"], run.parameters["dataset"]
        if run.group in ROLES and run.parameters["selector"] == "random" and task in tasks:
            # An entrant's error is for its author to see, so it fails the run.
            parameters = run.parameters | {"selector": selector, "record_failures": False}
            title = f"{short_name(selector)} on {dataset}"
            runs.append(replace(run, study=task, name=dataset, title=title, parameters=parameters))
    for task in tasks:
        if all(run.study != task for run in runs):
            raise ValueError(
                f"The benchmark has no runs for the task '{task}', so there is no league to enter."
            )
    conditions = [text if "=" in text else f"dataset={text}" for text in only]
    return filter_runs(runs, conditions, _facts_with_kind)


def _facts_with_kind(run: Run) -> dict[str, Any]:
    kind = {"kind": TABLES[run.name].kind} if run.name in TABLES else {}
    return run_facts(run) | kind


def read_league(workplace: Workplace, benchmark: Project, runs: list[Run], failed: list[str]) -> League:
    """The league of one task, on the tables of these runs, of which at least one has not failed."""
    task, focus = runs[0].study, f"{short_name(runs[0].parameters['selector'])} (new)"
    results = Results("benchmark", "published", benchmark)
    tables: dict[str, list[pd.DataFrame]] = {"scores": [], "timings": []}
    without_scores = []
    for run in runs:
        facts = {"task": task, "group": run.group, "dataset": run.name, "selector": focus}
        if str(run) in failed:
            without_scores.append(facts)
            continue
        for name, parts in tables.items():
            parts.append(pd.read_csv(folders.folder_of(workplace.runs, run) / f"{name}.csv").assign(**facts))
        _check_same_folds(results, workplace, run, tables["scores"][-1])
    own = table_means(pd.concat(tables["scores"]), pd.concat(tables["timings"]))
    stored = benchmark_means(task, results, dataset=[run.name for run in runs])
    return League(pd.concat([own, pd.DataFrame(without_scores), stored], ignore_index=True), focus)


def _check_same_folds(results: Results, workplace: Workplace, run: Run, scores: pd.DataFrame) -> None:
    where = {"task": run.study, "group": run.group, "dataset": run.name, "selector": "random"}
    (theirs,) = results.records(**where)
    ours = folders.checked_record(workplace.runs, run)
    same_folds = set(scores["folds"]) == set(results.table("scores", **where)["folds"])
    if ours["data_checksum"] != theirs["data_checksum"] or not same_folds:
        raise ValueError(
            f"The table {run.name}, or its folds, are not those of the stored rivals, so the scores cannot be "
            "compared. Leave it out with --only, or make the rivals again: subsetlab run benchmark --publish"
        )
