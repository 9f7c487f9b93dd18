"""Which runs a comparison needs. Each is a run of the benchmark with another method or table put in."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from subsetlab.basics.tasks import Task
from subsetlab.compare.entrants import Entrant, trial_error
from subsetlab.compare.own_tables import OwnTable
from subsetlab.datasets import TABLES, Dataset
from subsetlab.league.standings import BASELINES
from subsetlab.league.stored import ROLES
from subsetlab.protocols.entrants import make_selector, setting_name
from subsetlab.protocols.fitting import size_parameter
from subsetlab.study.project import Project
from subsetlab.study.studies import Run, digest, filter_runs, parse_assignment, read_study, run_facts, slug
from subsetlab.study.templates import Template

#: The role of a user's tables, beside the benchmark's two.
OWN = "own"
#: Each role has a league of its own. The tables that rivals were designed on come last.
_ROLE_ORDER = ["confirmation", OWN, "development"]


@dataclass(frozen=True)
class Workplace(Project):
    """The user's modules are found in ``root`` and the rivals in ``benchmark``, while the runs go to ``out``."""

    benchmark: Project
    out: Path

    @property
    def runs(self) -> Path:
        return self.out / "runs"

    @property
    def import_folders(self) -> list[Path]:
        return list(dict.fromkeys([*super().import_folders, self.benchmark.book / "extensions"]))


@dataclass(frozen=True)
class ContestTable:
    """One table in one league."""

    task: Task
    name: str
    role: str
    #: The benchmark's run of random subsets, whose protocol every method follows on this table.
    model: Run
    #: The parameters of each rival and baseline here.
    rivals: dict[str, dict[str, Any]]
    #: The league's rivals that are not among them, as they are not installed.
    left_out: list[str] = field(default_factory=list)
    #: The rows of a user's table, which were read when it was checked.
    data: Dataset | None = None


@dataclass(frozen=True)
class Entry:
    """One method on one table: a run to make."""

    table: ContestTable
    #: Its name in the league.
    method: str
    run: Run
    #: The one parameter, with its value, in which a run of a sweep differs from the entrant's own setting.
    swept: dict[str, Any] = field(default_factory=dict)
    on_all_rows: bool = False


@dataclass(frozen=True)
class Plan:
    entrants: list[Entrant]
    tables: list[ContestTable]
    entries: list[Entry]
    #: The rivals that would have to be run here but are not installed, each with the module that it lacks.
    left_out: dict[str, str]


def make_plan(
    benchmark: Project, entrants: list[Entrant], own: list[OwnTable], only: list[str], all_rows: bool
) -> Plan:
    """With tables of the user's own, the benchmark's take part only as far as ``only`` names them."""
    tasks = [task for task in Task if any(task in entrant.tasks for entrant in entrants)]
    stored = _benchmark_tables(benchmark, tasks)
    tables = [
        _own_table(table, task, stored) for task in tasks for table in own if _serves(table.predicted, task)
    ]
    if only or not own:
        tables += _filtered(stored, only)
    tables.sort(key=lambda table: (tasks.index(table.task), _ROLE_ORDER.index(table.role)))
    _check_all_take_part(entrants, own, tables)
    if all_rows and all(table.task != Task.UNLABELLED for table in tables):
        raise ValueError("--all-rows is for the task 'unlabelled', which no entrant has entered.")

    def on_all_rows(table: ContestTable) -> bool:
        return all_rows and table.task == Task.UNLABELLED

    # A rival that cannot be run on one table leaves that whole league, so that all its tables have the same field.
    run_here = [table for table in tables if table.role == OWN or on_all_rows(table)]
    left_out = _not_installed(run_here)
    affected = {table.task for table in run_here}
    tables = [_without(table, left_out) if table.task in affected else table for table in tables]
    entries = []
    for table in tables:
        ours = list(_entrants_entries(table, entrants))
        theirs = list(_rivals_entries(table))
        entries += ours + theirs if table.role == OWN else ours
        if on_all_rows(table):
            entries += [_on_all_rows(entry) for entry in ours + theirs if not entry.swept]
    return Plan(entrants, tables, entries, left_out)


def _benchmark_tables(benchmark: Project, tasks: list[Task]) -> list[ContestTable]:
    runs = [run for run in read_study(benchmark, "benchmark") if run.group in ROLES]
    tables: dict[tuple[str, str], ContestTable] = {}
    for run in runs:
        task, name = Task.read(run.parameters["task"]), run.parameters["dataset"]
        if task in tasks and run.parameters["selector"] == "random":
            tables[task, name] = ContestTable(task, name, run.group, run, rivals={})
    for run in runs:
        table = tables.get((Task.read(run.parameters["task"]), run.parameters["dataset"]))
        method = run.parameters["selector"]
        # The methods that find their own size have a league of their own.
        if table and (method in BASELINES or size_parameter(make_selector(method, {}))):
            table.rivals[method] = run.parameters["selector_params"]
    for task in tasks:
        if all(table.task != task for table in tables.values()):
            raise ValueError(
                f"The benchmark has no runs for the task '{task}', so there is no league to enter."
            )
    return list(tables.values())


def _own_table(table: OwnTable, task: Task, stored: list[ContestTable]) -> ContestTable:
    """It gets the protocol and the rivals of the confirmation tables, or without any, of the development tables."""
    like = min((other for other in stored if other.task == task), key=lambda other: ROLES.index(other.role))
    model = replace(like.model, parameters=like.model.parameters | table.parameters)
    return ContestTable(task, table.name, OWN, model, like.rivals, data=table.data)


def _filtered(tables: list[ContestTable], only: list[str]) -> list[ContestTable]:
    def facts(run: Run) -> dict[str, Any]:
        name = run.parameters["dataset"]
        return run_facts(run) | ({"kind": TABLES[name].kind} if name in TABLES else {})

    conditions = [text if "=" in text else f"dataset={text}" for text in only]
    tasks = {table.task for table in tables}
    for key, names in map(parse_assignment, conditions):
        for name in str(names).split(",") if key == "dataset" else []:
            if name in TABLES and not any(_serves(TABLES[name].task, task) for task in tasks):
                raise ValueError(_not_entered(name, TABLES[name].task))
    kept = {run.name for run in filter_runs([table.model for table in tables], conditions, facts)}
    return [table for table in tables if table.model.name in kept]


def _serves(predicted: str, task: Task) -> bool:
    """Without labels, a table's classes score the subsets."""
    return predicted == (Task.CLASSES if task == Task.UNLABELLED else task)


def _not_entered(name: str, predicted: str) -> str:
    return f"By its target, {name} is a table for --task {predicted}, which no entrant has entered."


def _check_all_take_part(entrants: list[Entrant], own: list[OwnTable], tables: list[ContestTable]) -> None:
    for table in own:
        if all(other.name != table.name for other in tables):
            raise ValueError(_not_entered(table.name, table.predicted))
    for entrant in entrants:
        if all(table.task not in entrant.tasks for table in tables):
            tasks = " or ".join(f"'{task}'" for task in entrant.tasks)
            raise ValueError(
                f"{entrant.selector!r} enters the task {tasks}, but none of the tables is for that."
            )


def _not_installed(tables: list[ContestTable]) -> dict[str, str]:
    """Only the book's rivals call other libraries, and they import them when they are fitted."""
    tasks = {name: table.task for table in tables for name in table.rivals if ":" in name}
    with warnings.catch_warnings(action="ignore"):
        errors = {name: trial_error(name, {}, task) for name, task in tasks.items()}
    return {
        name: error.name or str(error) for name, error in errors.items() if isinstance(error, ImportError)
    }


def _without(table: ContestTable, absent: dict[str, str]) -> ContestTable:
    rivals = {name: parameters for name, parameters in table.rivals.items() if name not in absent}
    return replace(table, rivals=rivals, left_out=[name for name in table.rivals if name in absent])


def _entrants_entries(table: ContestTable, entrants: list[Entrant]) -> Iterator[Entry]:
    for entrant in entrants:
        if table.task not in entrant.tasks:
            continue
        for setting in entrant.changes:
            # An entrant's error is for its author to see, so it fails the run.
            changes = {"selector": entrant.selector, "selector_params": setting, "record_failures": False}
            words = [entrant.key, setting_name(setting)] if setting else [entrant.key]
            yield Entry(table, entrant.key, _run(table, " ".join(words), changes), swept=setting)


def _rivals_entries(table: ContestTable) -> Iterator[Entry]:
    for name, parameters in table.rivals.items():
        yield Entry(table, name, _run(table, name, {"selector": name, "selector_params": parameters}))


def _run(table: ContestTable, method: str, changes: dict[str, Any]) -> Run:
    title = f"{method} on {table.name}"
    name = slug(f"{table.name} {method}")
    # A slug has no capitals and no signs, so beta=-1 and beta=1 need the digest to differ.
    name = f"{name}-{digest(title)}"
    return replace(
        table.model, study=table.task, name=name, title=title, parameters=table.model.parameters | changes
    )


def _on_all_rows(entry: Entry) -> Entry:
    template = Template.read(Project.packaged().book, "all_rows")
    given = {name: value for name, value in entry.run.parameters.items() if name in template.defaults}
    del given["limit_seconds"]  # the template's own is longer, as a fit has more rows
    run = replace(
        entry.run, study="unlabelled-all-rows", template=template, parameters=template.resolve(given)
    )
    return replace(entry, run=run, on_all_rows=True)
