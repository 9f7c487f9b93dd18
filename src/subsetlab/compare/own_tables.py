"""A user's own tables: which target each has, and what it is a table for."""

import itertools
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from subsetlab.basics.events import is_survival
from subsetlab.basics.targets import guess_task, refuse_survival
from subsetlab.basics.tasks import Task
from subsetlab.compare.related import refuse_related_rows
from subsetlab.datasets import Dataset
from subsetlab.datasets.from_file import make_dataset
from subsetlab.report.style import label
from subsetlab.select.settings import SelectSettings


@dataclass(frozen=True)
class OwnTable:
    name: str
    #: What its target is: classes, a number, labels or survival.
    predicted: Task
    #: Those by which a template reads it.
    parameters: dict[str, Any]
    data: Dataset


def pair_targets(words: list[Path | str]) -> list[tuple[Path, list[str]]]:
    """Each file with its targets, from ``--data`` and ``--target`` in the order in which they were typed.

    Targets belong to the files just before them. If all stand together, they belong to all files.

    Examples
    --------
    >>> from pathlib import Path
    >>> from subsetlab.compare.own_tables import pair_targets
    >>> pairs = pair_targets([Path("a.csv"), Path("b.csv"), "y", Path("c.csv"), "u", "v"])
    >>> [(path.name, targets) for path, targets in pairs]
    [('a.csv', ['y']), ('b.csv', ['y']), ('c.csv', ['u', 'v'])]
    """
    blocks: list[list[Any]] = [list(block) for _, block in itertools.groupby(words, type)]
    if words and isinstance(words[0], str):
        if len(blocks) != 2:
            raise ValueError("Each --target must follow the --data file that it is a column of.")
        blocks.reverse()
    if len(blocks) % 2:  # a file of ARFF, MATLAB or npz can name its own targets
        blocks.append([])
    pairs = zip(blocks[::2], blocks[1::2], strict=True)
    return [(path, targets) for paths, targets in pairs for path in paths]


def read_own_tables(
    words: list[Path | str], reading: dict[str, Any], asked: list[Task], independent_rows: bool
) -> list[OwnTable]:
    """Read each file once, so that a fault in one is named before any run."""
    tables: list[OwnTable] = []
    files = pair_targets(words)
    for (path, targets), own in zip(files, _with_own_event(reading, len(files)), strict=True):
        if any(table.name == _name(path) for table in tables):
            raise ValueError(f"Two tables are named {path.name!r}, and the report could not tell them apart.")
        try:
            tables.append(_read(path.expanduser().absolute(), targets, own, asked, independent_rows))
        except ValueError as error:
            raise ValueError(f"{path.name}: {str(error).removeprefix(f'{path.name}: ')}") from error
    return tables


def _with_own_event(reading: dict[str, Any], n_files: int) -> list[dict[str, Any]]:
    """How each file is read. They differ only where ``--event`` is given for each."""
    events = reading.get("event", [])
    if len(events) not in (0, 1, n_files):
        raise ValueError(f"Give one --event for all files, or one for each; got {len(events)} for {n_files}.")
    if len(events) == 1:
        events = events * n_files
    return [reading | {"event": event} for event in events] or [reading] * n_files


def _name(path: Path) -> str:
    """The file's name. One that could be taken for a table or a method of the benchmark is written as a path."""
    return path.name if path.suffix and label(path.name) == path.name else f"./{path.name}"


def _read(
    path: Path, targets: list[str], reading: dict[str, Any], asked: list[Task], independent_rows: bool
) -> OwnTable:
    settings = SelectSettings.parse({"file": str(path), "target": targets} | reading)
    contents = settings.read()
    selector = settings.selector(contents)
    if len(targets) == 2:
        refuse_survival(settings.table(contents)[1])
    roles = settings.model_dump(include={"keep", "group", "event", "event_value"})
    dataset = partial(make_dataset, contents, targets, encode=True, **roles)
    data = dataset(drop=selector.drop)
    task = _predicted(data, asked)
    frame, y = settings.model_copy(update={"task": task.term}).table(contents)
    table, options = selector.set_params(task=task.term).prepare(frame, y, is_typed=True)
    if not independent_rows:
        refuse_related_rows(table, options)
    # `select` also knows a column such as "patient" for an ID.
    if ids := [name for name in dict.fromkeys(data.feature_sources) if table.roles.get(name) == "id"]:
        reading = reading | {"drop": [*settings.drop, *ids]}
        data = dataset(drop=[*selector.drop, *ids])
    parameters = {"dataset": str(path), "target": targets, "dataset_params": {"encode": True} | reading}
    return OwnTable(_name(path), task, parameters, data)


def _predicted(data: Dataset, asked: list[Task]) -> Task:
    """A column is read as the tasks that were asked for need it, unless they would take both classes and numbers."""
    if data.y is None:
        raise ValueError(
            "Name the column to predict with --target. Without labels too, it scores the subsets."
        )
    if is_survival(data.y):
        return Task.SURVIVAL
    if data.y.ndim == 2:
        return Task.MULTILABEL
    needed = {Task.CLASSES if task == Task.UNLABELLED else task for task in asked} - {Task.MULTILABEL}
    is_numeric = data.y.dtype.kind in "iuf"
    return needed.pop() if len(needed) == 1 and is_numeric else guess_task(pd.DataFrame(data.y))
