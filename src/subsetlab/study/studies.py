"""Read a study file into the runs that it expects."""

import hashlib
import itertools
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from subsetlab.names import check_name
from subsetlab.study.project import Project
from subsetlab.study.templates import Template

FORMAT = 1
MAX_RUNS = 10_000
_KINDS = {
    "string_type": "text, in quotes",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "dict_type": "a table",
}


class _Grid(BaseModel):
    """A ``[[grid]]`` or ``[[quick]]`` table. Its other keys are its axes."""

    model_config = ConfigDict(strict=True, extra="allow")

    template: str | None = None
    group: str = ""
    parameters: dict[str, Any] = {}


_Grids = Annotated[list[_Grid], BeforeValidator(lambda value: [value] if isinstance(value, dict) else value)]


class _StudyFile(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    format: int = FORMAT
    title: str | None = None
    template: str = ""
    exclusive: bool = False
    sets_from: str | None = None
    sets: dict[str, list[Any]] = {}
    parameters: dict[str, Any] = {}
    when: dict[str, dict[str, dict[str, Any]]] = {}
    grid: _Grids = []
    quick: _Grids = []


@dataclass(frozen=True)
class Run:
    """One execution of a template."""

    study: str
    name: str
    title: str
    template: Template
    parameters: dict[str, Any]
    group: str = ""
    quick: bool = False
    #: Whether it times things, and so must have the machine to itself.
    exclusive: bool = False
    overridden: bool = False

    def __str__(self) -> str:
        return f"{self.study}/{self.name}"


def study_names(project: Project) -> list[str]:
    return sorted(path.stem for path in (project.book / "studies").glob("*.toml"))


def read_study(project: Project, study: str) -> list[Run]:
    """The runs of a study, given by its name or by the path of its file."""
    path = Path(study)
    if path.suffix.lower() != ".toml":
        check_name(study, study_names(project), "study")
        path = project.book / "studies" / f"{study}.toml"
    try:
        return _expand(project, path.stem, _read_file(path))
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error


def _read_file(path: Path) -> _StudyFile:
    """The file's keys and types, or a ``ValueError`` of one line."""
    content = tomllib.loads(path.read_text("utf-8-sig"))
    if isinstance(content.get("format"), int) and content["format"] != FORMAT:
        raise ValueError(
            f"It has format {content['format']}; this subsetlab reads {FORMAT}. Upgrade subsetlab."
        )
    try:
        return _StudyFile.model_validate(content)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = [part for part in error["loc"] if isinstance(part, str)][-1]
    if error["type"] == "extra_forbidden":
        check_name(key, _StudyFile.model_fields, "key")
    kind = _KINDS.get(
        error["type"], "a list" if error["loc"][0] == "sets" else f"one or more [[{key}]] tables"
    )
    raise ValueError(f"`{key}` must be {kind}; got {error['input']!r}.")


def _spelled_out(value: Any, sets: dict[str, list[Any]]) -> list[Any]:
    """One value or a list, as a list in which each "@name" has given way to that set's members."""
    values = []
    for entry in value if isinstance(value, list) else [value]:
        if sets and isinstance(entry, str) and entry.startswith("@"):
            check_name(entry[1:], sets, "set")
            values += sets[entry[1:]]
        else:
            values.append(entry)
    return values


def _read_sets(project: Project, file: _StudyFile) -> dict[str, list[Any]]:
    """A set may hold those that stand above it, and those of the study ``sets_from``."""
    listed = list(file.sets.items())
    if file.sets_from:
        holders = {name: holder for holder in (Project.packaged(), project) for name in study_names(holder)}
        check_name(file.sets_from, holders, "study")
        lender = _read_file(holders[file.sets_from].book / "studies" / f"{file.sets_from}.toml")
        listed = [*lender.sets.items(), *listed]
    sets: dict[str, list[Any]] = {}
    for name, members in listed:
        sets[name] = _spelled_out(members, sets)
    return sets


def _axes(grid: _Grid, template: Template, sets: dict[str, list[Any]]) -> dict[str, list[Any]]:
    axes = {key: _spelled_out(value, sets) for key, value in (grid.model_extra or {}).items()}
    for key, values in axes.items():
        takes_a_list = isinstance(template.defaults.get(key), list)
        if not values or (takes_a_list and not isinstance(values[0], list)):
            raise ValueError(
                f"In a grid, {key} lists one value a run. Set a list for all runs under `parameters`."
            )
    return axes


def _expand(project: Project, study: str, file: _StudyFile) -> list[Run]:
    read_template = cache(lambda name: Template.read(project.book, name))
    runs = []
    unused = set(file.parameters)
    sets = _read_sets(project, file)
    grids = [(False, grid) for grid in file.grid or [_Grid()]] + [(True, grid) for grid in file.quick]
    for quick, grid in grids:
        template = read_template(grid.template or file.template)
        unused -= set(template.defaults)
        shared = {key: value for key, value in file.parameters.items() if key in template.defaults}
        axes = _axes(grid, template, sets)
        for cell in itertools.product(*axes.values()):
            words = [word for word in (grid.group, *map(_describe, cell)) if word] or [template.name]
            name, title = " ".join(words), f"{file.title or study}: {', '.join(words)}"
            if quick:
                name, title = f"quick {name}", f"{title} (quick)"
            own = grid.parameters | dict(zip(axes, cell, strict=True))
            facts = template.defaults | shared | own | {"group": grid.group}
            parameters = template.resolve(shared | _conditional(file, facts) | own)
            exclusive = file.exclusive and not quick
            runs.append(Run(study, slug(name), title, template, parameters, grid.group, quick, exclusive))
            if len(runs) > MAX_RUNS:
                raise ValueError(f"A study has at most {MAX_RUNS:,} runs.")
    for key in sorted(unused):
        check_name(key, {name for run in runs for name in run.parameters}, "parameter")
    _check_conditions(file, runs)
    for name, count in Counter(run.name for run in runs).items():
        if count > 1:
            raise ValueError(f"{count} runs would be named {name!r}. Give their grids different `group`s.")
    return runs


def _conditional(file: _StudyFile, facts: dict[str, Any]) -> dict[str, Any]:
    """The parameters of the ``[when.KEY.VALUE]`` tables that a run meets. A later key wins."""
    parameters: dict[str, Any] = {}
    for key, tables in file.when.items():
        parameters |= tables.get(str(facts.get(key)), {})
    return parameters


def _check_conditions(file: _StudyFile, runs: list[Run]) -> None:
    """A condition that no run meets is a typing error, which would silently change the protocol."""
    described = [run.parameters | {"group": run.group} for run in runs]
    for key, tables in file.when.items():
        check_name(key, {name for facts in described for name in facts}, "parameter")
        for value in tables:
            check_name(value, {str(facts[key]) for facts in described if key in facts}, key)


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key} {_describe(entry)}" for key, entry in value.items())
    if isinstance(value, list):
        return " ".join(map(_describe, value))
    return Path(value).name.rpartition(":")[2] if isinstance(value, str) else str(value)


def slug(text: str) -> str:
    """The text as the name of a file."""
    name = re.sub(r"[^\w.]+", "-", text.lower()).strip("-.") or "run"
    return name if len(name) <= 90 else f"{name[:80]}-{digest(text)}"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:8]


def parse_assignment(text: str) -> tuple[str, Any]:
    """``key=value``, where the value is TOML, or else plain text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"Expected KEY=VALUE; got {text!r}.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value.strip()


def run_facts(run: Run) -> dict[str, Any]:
    """What ``--only`` can ask of a run."""
    own = {"group": run.group, "template": run.template.name, "run": run.name, "quick_run": run.quick}
    return run.parameters | own


def filter_runs(
    runs: list[Run], only: list[str], facts_of: Callable[[Run], dict[str, Any]] = run_facts
) -> list[Run]:
    """Keep runs that match every key; a repeated key, or a list with commas, allows any of its values."""
    described = [(run, facts_of(run)) for run in runs]
    wanted: dict[str, list[str]] = {}
    for key, value in map(parse_assignment, only):
        check_name(key, {name for _, facts in described for name in facts}, "parameter")
        known = {str(facts[key]) for _, facts in described if key in facts}
        is_one_value = str(value) in known or not isinstance(value, str)
        for entry in [str(value)] if is_one_value else value.split(","):
            check_name(entry, known, key)
            wanted.setdefault(key, []).append(entry)
    kept = [
        run
        for run, facts in described
        if all(str(facts.get(key)) in values for key, values in wanted.items())
    ]
    if not kept:
        raise ValueError(f"No run matches all of {', '.join(only)}.")
    return kept


def override_runs(runs: list[Run], changes: list[str]) -> list[Run]:
    """Set parameters wherever the template has them. A parameter that no run has is an error."""
    for key, _ in map(parse_assignment, changes):
        check_name(key, {name for run in runs for name in run.parameters}, "parameter")
    return [overridden(run, changes) for run in runs]


def overridden(run: Run, changes: list[str]) -> Run:
    """The run with those of the changes that its template has. A changed run gets a folder of its own."""
    own = {key: value for key, value in map(parse_assignment, changes) if key in run.parameters}
    if not own:
        return run
    name, title = f"{run.name}-set-{digest(own)}", f"{run.title}, with {_describe(own)}"
    return replace(run, name=name, title=title, parameters=run.parameters | own, overridden=True)
