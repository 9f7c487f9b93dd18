"""The flags of ``subsetlab select``, and the table and selector that they stand for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from subsetlab.datasets.files import Contents, read_file
from subsetlab.protocols.settings import Count, Settings
from subsetlab.select.selector import TableSelector

#: The flags that say how a file is read.
READING = ("header", "transpose", "missing", "decimal", "encoding", "sheet")


class SelectSettings(Settings):
    file: str
    target: list[str]
    task: str | None
    unsupervised: bool
    features: Count | None
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    missing: list[str]
    encoding: str | None
    decimal: str | None
    sheet: str | None
    margin: float | None = None
    independent_rows: bool = False
    group: str | None = None
    time: str | None = None
    keep: list[str] = []
    drop: list[str] = []
    id: list[str] = []
    metric: str | None = None
    model: str | None = None
    header: Annotated[int, Field(ge=0)] | None = None
    transpose: bool = False

    @property
    def reading(self) -> dict[str, Any]:
        """The reading flags that were given. A header of 0 is one."""
        values = {name: getattr(self, name) for name in READING}
        return {name: value for name, value in values.items() if value or (name, value) == ("header", 0)}

    @property
    def loading(self) -> dict[str, Any]:
        """The arguments with which ``load_table`` reads the file."""
        targets = {"target": self.target, "task": self.task}
        return {name: value for name, value in targets.items() if value} | self.reading

    def contents(self) -> Contents:
        return read_file(Path(self.file), **self.reading)

    def selector(self, contents: Contents) -> TableSelector:
        """Unfitted, with each column named as the file spells it."""
        keep, drop, ids = (contents.find(names) for names in (self.keep, self.drop, self.id))
        group, time = (contents.find([name])[0] if name else None for name in (self.group, self.time))
        targets = target_names(contents, self.target)
        for name in (*keep, *drop, *ids, group, time):
            if name in targets:
                raise ValueError(f"The column {name!r} is the target, so it can have no other role.")
        ids += [name for name in contents.ids if name not in (*keep, *drop, *ids, *targets)]
        return TableSelector(
            self.features,
            margin=self.margin,
            task=self.task,
            unsupervised=self.unsupervised,
            keep=keep or (),
            drop=drop or (),
            ids=ids or (),
            group=group,
            time=time,
            independent_rows=self.independent_rows,
            metric=self.metric,
            model=self.model,
            random_state=self.seed,
        )


def target_names(contents: Contents, target: Sequence[str]) -> list[str]:
    return contents.find(target) or list(contents.targets)


def part_target(contents: Contents, target: Sequence[str], task: str | None) -> tuple[pd.DataFrame, Any]:
    """The other columns and the target, with each row's number in the file as their index."""
    names = target_names(contents, target)
    frame = contents.frame.drop(columns=names).set_axis(contents.row_numbers)
    if not names:
        return frame, None
    if task == "classification" and len(names) == 1:
        targets = contents.classes(names[0]).to_frame(names[0])
    else:
        targets = pd.DataFrame({name: contents.target(name) for name in names})
    targets = targets.set_axis(frame.index)
    return frame, targets if len(names) > 1 else targets[names[0]]


def load_table(
    path: str | Path, target: str | Sequence[str] = (), task: str | None = None, **reading: Any
) -> tuple[pd.DataFrame, Any]:
    """Read a file as ``subsetlab select`` does, for ``TableSelector``.

    Parameters
    ----------
    path : str or Path
    target : str or list of str, default=()
        The target's column, or the labels' columns. ARFF, MATLAB and npz files can name their own.
    task : str, default=None
        With "classification", a target that looks like numbers keeps its spelling, so 1.1 and 1.10 differ.
    **reading
        ``header``, ``transpose``, ``missing``, ``decimal``, ``encoding`` and ``sheet``, as the flags.

    Returns
    -------
    frame : DataFrame
        Every column but the target.
    y : Series, DataFrame or None
    """
    contents = read_file(Path(path).expanduser(), **reading)
    return part_target(contents, [target] if isinstance(target, str) else target, task)
