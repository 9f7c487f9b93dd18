"""``subsetlab compare``: its steps from the flags to the files."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from subsetlab.basics.roots import root_around
from subsetlab.basics.tasks import Task
from subsetlab.compare.contest import read_contest
from subsetlab.compare.entrants import read_entrants
from subsetlab.compare.outputs import comparison_files
from subsetlab.compare.own_tables import read_own_tables
from subsetlab.compare.plan import ContestTable, Plan, Workplace, make_plan
from subsetlab.compare.sources import Sources
from subsetlab.datasets import Dataset
from subsetlab.league.placing import benchmark_project
from subsetlab.outputs.files import check_folder, write_files
from subsetlab.outputs.lock import locked
from subsetlab.protocols.benchmark import BenchmarkSettings
from subsetlab.report.style import label
from subsetlab.report.tables import words
from subsetlab.study.project import Project
from subsetlab.study.run.runner import MissingData, check_runs, report_failures, run_all
from subsetlab.study.store import folders

#: Marks the folder as a comparison's, and lists the files that were written there.
_MARKER = ".subsetlab-comparison"
_READING = ("header", "skip", "transpose", "encoding", "sheet", "missing", "decimal", "drop", "keep", "group")
_SURVIVAL = ("event", "event_value")
#: The scheme of fingerprints of 0.3.0. The version itself cannot tell, as later runs were made before it was raised.
_LAST_UNCLIPPED_SCHEME = 2


def compare(arguments: argparse.Namespace) -> None:
    names = "-".join(selector.rpartition(":")[2] for selector in arguments.selectors)
    out = (arguments.out or Path(f"{names}-comparison")).absolute()
    check_folder(out, _MARKER)
    with locked(out):
        _compare(arguments, out)


def _compare(arguments: argparse.Namespace, out: Path) -> None:
    workplace = Workplace(root_around(Path.cwd()) or Path.cwd(), benchmark_project(), out)
    workplace.allow_imports()
    sources = Sources(workplace.benchmark, workplace)
    plan = _plan(arguments, workplace)
    for entrant in plan.entrants:
        sources.of_entrant(entrant.selector)  # so that a missing reference is named before any run
    runs = [entry.run for entry in plan.entries]
    check_runs(workplace, runs)

    (out / _MARKER).touch()
    resume = arguments.resume or arguments.keep_stale
    failures = run_all(workplace, runs, arguments.jobs, resume, arguments.scheduler, arguments.keep_stale)
    failed = [entry for entry in plan.entries if str(entry.run) in failures]
    untried = {entry.table.name for entry in failed if isinstance(failures[str(entry.run)], MissingData)}
    # Without its baselines, a table has nothing to hold a method against.
    untried |= {entry.table.name for entry in failed if entry.method in ("random", "all")}
    notes = []
    if untried:
        notes.append(
            f"These tables could not be fetched or scored, and are left out for every method: {words(sorted(untried))}."
        )
    if titles := [entry.run.title for entry in failed if entry.table.name not in untried]:
        notes.append(f"These runs failed, and count as not finished: {'; '.join(titles)}.")

    print("Writing the tables and figures ...", file=sys.stderr)
    plan = replace(plan, tables=[table for table in plan.tables if table.name not in untried])
    contests = []
    for task, role in dict.fromkeys((table.task, table.role) for table in plan.tables):
        contests.append(read_contest(workplace, plan, task, role, list(failures), arguments.jobs))
        print(f"{contests[-1].heading}:", *contests[-1].placings, sep="\n")
    if contests:
        files = comparison_files(contests, sources, notes)
        earlier = [Path(name).name for name in (out / _MARKER).read_text("utf-8").splitlines()]
        write_files(out, files | {_MARKER: "\n".join(files)}, stale=earlier)
        print(f"Open {(out / 'report.html').as_uri()}", file=sys.stderr)
    report_failures(failures, len(runs))


def _plan(arguments: argparse.Namespace, workplace: Workplace) -> Plan:
    """Everything that can be wrong with the entrants, the tables or the flags is found here, before any run."""
    tasks = list(dict.fromkeys(Task.read(task) for task in arguments.task))
    reading: dict[str, Any] = {name: getattr(arguments, name) for name in (*_READING, *_SURVIVAL)}
    reading = {name: value for name, value in reading.items() if value not in (None, [])}
    if reading and not arguments.tables:
        raise ValueError(
            f"--{next(iter(reading)).replace('_', '-')} says how to read a table of your own. Name one with --data."
        )
    own = read_own_tables(arguments.tables, reading, tasks, arguments.independent_rows)
    entrants = read_entrants(arguments.selectors, tasks, arguments.vary)
    plan = make_plan(workplace.benchmark, entrants, own, arguments.only, arguments.all_rows)
    for table in plan.tables:
        if table.data:
            _check_folds(table, table.data)
        else:
            _check_judges(table, workplace.benchmark)
    for rival, module in plan.left_out.items():
        print(f"The rival {label(rival)} is left out, as {module} is not installed.", file=sys.stderr)
    return plan


def _check_judges(table: ContestTable, benchmark: Project) -> None:
    """Up to 0.3.0, the linear judge of a number did not clip. Rivals that it scored would lose unfairly."""
    if table.task != Task.NUMBER or "linear" not in table.model.parameters["judges"]:
        return
    record = folders.checked_record(benchmark.results, table.model)
    if record.get("fingerprints", {}).get("scheme", 0) <= _LAST_UNCLIPPED_SCHEME:
        raise ValueError(
            "This study's rivals for a number were scored by an earlier subsetlab, whose linear judge differs. "
            "Run the command outside the study, to meet the rivals that come with subsetlab, or make yours again: "
            "subsetlab run benchmark --only task=number --publish"
        )


def _check_folds(table: ContestTable, data: Dataset) -> None:
    """Refuse a table that is too small for the protocol, and say how it is read."""
    settings = BenchmarkSettings.parse(table.model.parameters)
    try:
        settings.sizes_for(settings.splits(data, settings.seeds[0])[0])
    except ValueError as error:
        raise ValueError(f"{table.name}: {error}") from error
    shape = f"{len(data.X):,} rows and {data.X.shape[1]:,} features"
    print(f"{table.name} has {shape}, and enters the task '{table.task}'.", *data.notices, file=sys.stderr)
