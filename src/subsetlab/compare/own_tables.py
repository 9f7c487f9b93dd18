"""A user's own tables: which target each has, what it is a table for, and whether its rows may test each other."""

import itertools
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.targets import Target, guess_task
from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset, load
from subsetlab.heldout.relatives import are_enough, find_relatives, join
from subsetlab.protocols.folds import related_units
from subsetlab.protocols.splits import impute

_ANYWAY = "If the rows are independent all the same, pass --independent-rows."


@dataclass(frozen=True)
class OwnTable:
    #: The file's name. With its suffix, it is never that of a table of the benchmark.
    name: str
    #: What its target is: classes, a number or labels.
    predicted: Task
    #: Those by which a template reads it.
    parameters: dict[str, Any]

    def serves(self, task: Task) -> bool:
        return self.predicted == (Task.CLASSES if task == Task.UNLABELLED else task)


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
    for path, targets in pair_targets(words):
        if any(table.name == path.name for table in tables):
            raise ValueError(f"Two tables are named {path.name!r}, and the report could not tell them apart.")
        parameters: dict[str, Any] = {
            "dataset": str(path.expanduser().absolute()),
            "target": targets[0] if len(targets) == 1 else targets or None,
            "dataset_params": {"encode": True} | reading,
        }
        try:
            data = load(parameters["dataset"], parameters["target"], **parameters["dataset_params"])
            target = _target(data, asked)
            if not independent_rows:
                _refuse_related_rows(data, target)
        except ValueError as error:
            raise ValueError(f"{path.name}: {str(error).removeprefix(f'{path.name}: ')}") from error
        tables.append(OwnTable(path.name, target.task, parameters))
    return tables


def _target(data: Dataset, asked: list[Task]) -> Target:
    """A column is read as the tasks that were asked for need it, unless they would take both classes and numbers."""
    if data.y is None:
        raise ValueError(
            "Name the column to predict with --target. Without labels too, it scores the subsets."
        )
    if data.y.ndim == 2:
        return Target.of_labels(data.y)
    needed = {Task.CLASSES if task == Task.UNLABELLED else task for task in asked} - {Task.MULTILABEL}
    is_numeric = data.y.dtype.kind in "iuf"
    task = needed.pop() if len(needed) == 1 and is_numeric else guess_task(pd.DataFrame(data.y))
    return Target.of_number(data.y) if task == Task.NUMBER else Target.of_classes(data.y.astype(str))


def _refuse_related_rows(data: Dataset, target: Target) -> None:
    """The folds keep together only copies and groups. Other relatives would raise every score, and in silence."""
    units = related_units(data, np.arange(len(data.X)))
    n_units = len(np.unique(units))
    for name, codes in data.identifiers.items():
        joined = join(units, codes)
        if len(np.unique(joined)) < n_units and are_enough(joined):
            raise ValueError(
                f"The column {name!r} names the rows, but its values repeat. Pass --group {shlex.quote(name)}, "
                f"so that rows with the same value share a fold. {_ANYWAY}"
            )
    relatives = find_relatives(impute(data.X), target, units, [np.arange(len(units))])
    if relatives.interpolated:
        cause = "Some lie between two others, as those that SMOTE makes do. Use the table without them."
    elif relatives.copies:
        cause = f"{relatives.copies:,} are near copies of others. Pass --group with a column that they share."
    elif relatives.sequence and data.groups is None:
        cause = (
            "Neighbours are alike, as in a time series. Pass --group with a column that names long stretches."
        )
    else:
        return
    raise ValueError(f"Its rows would give each other away. {cause} {_ANYWAY}")
