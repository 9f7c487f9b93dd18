"""Execute many runs, here or on a cluster, and store each as it ends."""

import json
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Generator
from concurrent.futures import as_completed
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from tqdm import tqdm

from subsetlab.datasets import CATALOGUE, fetch_dataset
from subsetlab.names import listed
from subsetlab.report.records import method_records
from subsetlab.study.project import Project
from subsetlab.study.run import execute
from subsetlab.study.run.kernels import Launcher
from subsetlab.study.run.pages import as_page
from subsetlab.study.store import commits, fingerprints, folders
from subsetlab.study.store.overlay import why_redo
from subsetlab.study.studies import Run


class MissingData(OSError):
    """A failure that is not the run's own: its dataset could not be fetched."""


#: The cause of each failure, by the run's name.
Failures = dict[str, Exception]


def check_runs(project: Project, runs: list[Run]) -> None:
    """Stop before any work if a run has a wrong type, an unknown name or no data file."""
    project.allow_imports()
    method_records()  # a faulty record would fail each run at its first figure
    for run in runs:
        try:
            run.template.check(run.parameters)
        except ValueError as error:
            raise ValueError(f"{run}: {error}") from error
        if (path := fingerprints.data_file(project, run)) and not path.is_file():
            raise FileNotFoundError(f"{run}: There is no file {path}.")


def run_all(
    project: Project,
    runs: list[Run],
    jobs: int | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    keep_stale: bool = False,
) -> Failures:
    """Execute the runs into ``book/runs``. One that fails does not stop the others.

    ``resume`` keeps the finished runs whose code and data are unchanged; with ``keep_stale``, changed or not.
    """
    check_runs(project, runs)
    todo = _unfinished(project, runs, keep_stale) if resume else runs
    failures = _fetch_datasets(todo)
    if not resume:
        for marker in (folders.pending_marker(project, run) for run in todo):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
    todo = [run for run in todo if str(run) not in failures]
    start, before = time.time(), {str(run): fingerprints.take(project, run) for run in todo}
    if scheduler:
        from subsetlab.study.run import cluster

        outcomes = cluster.execute_on(cluster.connect(scheduler), project, todo)
    else:
        outcomes = execute_here(project, todo, jobs or joblib.cpu_count())
    commit_of = commits.commits_of(project, todo)
    with (
        closing(outcomes),
        tqdm(total=len(todo), disable=not todo, unit="run", mininterval=1, smoothing=0) as progress,
    ):
        for run, outcome in outcomes:
            _failed_notebook(project, run).unlink(missing_ok=True)
            if outcome.error:
                failures[str(run)] = _explain_failure(project, run, outcome)
            else:
                imported = outcome.facts.pop("imported", [])
                taken = fingerprints.after_run(project, run, before[str(run)], imported, start)
                _store(project, run, outcome, {"commit": commit_of[str(run)], "fingerprints": taken})
            progress.set_postfix(failed=len(failures), refresh=False)
            progress.update()
    return failures


def report_failures(failures: Failures, n_runs: int) -> None:
    """Raise one error that lists them, if there are any."""
    if failures:
        causes = "".join(f"\n{name}: {cause}" for name, cause in failures.items())
        raise RuntimeError(f"{len(failures)} of {n_runs} runs failed; --resume repeats only those.{causes}")


def _failed_notebook(project: Project, run: Run) -> Path:
    return project.runs / ".failed" / run.study / f"{run.name}.ipynb"


def _explain_failure(project: Project, run: Run, outcome: execute.Execution) -> RuntimeError:
    """Keep the notebook, and say where it is."""
    lines = [str(outcome.error)]
    if re.match(r"(Import|ModuleNotFound)Error: .*'subsetlab\.", lines[0]):
        lines.append(
            "If this copy of the book is from an earlier subsetlab, CHANGELOG.md says how to bring it along."
        )
    if outcome.notebook:
        kept = _failed_notebook(project, run)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(outcome.notebook)
        lines.append(f"The traceback is in {os.path.relpath(kept, project.root)}")
    return RuntimeError("\n  ".join(lines))


def check_fresh(project: Project, runs: list[Run]) -> None:
    """Refuse runs whose code or data was edited while the study ran."""
    for run in runs:
        if reason := why_redo(project, run):
            raise ValueError(f"Nothing is published, as {run} is stale: {reason}. Add --resume to redo it.")


def say_if_uncommitted(project: Project, runs: list[Run]) -> None:
    if uncommitted := commits.uncommitted_code(project, runs):
        files = listed(sorted(set().union(*uncommitted.values())))
        print(
            f"Of the published runs, {len(uncommitted):,} reach code that is not committed: {files}. "
            "Commit it with the results, or nobody else can repeat them.",
            file=sys.stderr,
        )


def _unfinished(project: Project, runs: list[Run], keep_stale: bool) -> list[Run]:
    """The runs that ``--resume`` must make. Says which are kept, and why the others are not."""
    todo, by_reason = [], defaultdict(list)
    for run in runs:
        if reason := why_redo(project, run, keep_stale):
            todo.append(run)
            if folders.folder_of(project.runs, run).exists():
                by_reason[reason].append(run)
    if len(todo) < len(runs):
        print(f"Keeping {len(runs) - len(todo)} finished runs.", file=sys.stderr)
    for reason, (first, *others) in by_reason.items():
        names = f"{first} and {len(others)} more" if others else str(first)
        print(f"Redoing {names}: {reason}.", file=sys.stderr)
    return todo


def _fetch_datasets(runs: list[Run]) -> Failures:
    """Download each public dataset once, before any kernel wants it; return the runs that must go without."""
    failures: Failures = {}
    for name in CATALOGUE:
        if needy := [run for run in runs if run.parameters.get("dataset") == name]:
            try:
                fetch_dataset(name)
            except (OSError, ValueError) as error:
                failures |= dict.fromkeys(map(str, needy), MissingData(error))
    return failures


def execute_here(
    project: Project, runs: list[Run], jobs: int, deadline: float | None = None
) -> Generator[tuple[Run, execute.Execution], None, None]:
    """Each run as it ends. At the ``deadline``, a ``time.monotonic``, a ``TimeoutError`` stops all others."""
    # Threads are enough, as the work is in the kernels.
    for exclusive in sorted({run.exclusive for run in runs}):
        with Launcher() as launcher, execute.kernel_threads(1 if exclusive else jobs, launcher) as pool:
            imports = {"PYTHONPATH": project.environment()["PYTHONPATH"]}
            execute_one = partial(execute.execute, root=project.root, extra=imports, launcher=launcher)
            futures = {
                pool.submit(execute_one, run.template.path, run.parameters): run
                for run in runs
                if run.exclusive == exclusive
            }
            seconds_left = None if deadline is None else deadline - time.monotonic()
            for future in as_completed(futures, seconds_left):
                yield futures.pop(future), future.result()


def _store(project: Project, run: Run, outcome: execute.Execution, origin: dict[str, Any]) -> None:
    tables = outcome.facts["tables"]
    record = {
        "format": folders.FORMAT,
        "title": run.title,
        "template": run.template.name,
        "parameters": folders.portable(run.parameters),
        "overridden": run.overridden,
        **origin,
        **outcome.facts,
        "checksums": {name: folders.checksum(outcome.files[f"{name}.csv"]) for name in tables},
    }
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    files = {
        folders.RECORD: f"{{\n{lines}\n}}\n".encode(),
        folders.NOTEBOOK: as_page(outcome.notebook, run, tables),
    }
    folders.write_whole(project, folders.folder_of(project.runs, run), outcome.files | files)
    folders.pending_marker(project, run).unlink(missing_ok=True)
