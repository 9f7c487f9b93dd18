"""The flags of ``subsetlab select``, and the table and selector that they stand for."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from subsetlab.basics.events import survival_columns
from subsetlab.basics.settings import Count, Settings
from subsetlab.basics.tasks import Task
from subsetlab.datasets.files import Contents, read_file
from subsetlab.datasets.options import ReadOptions, as_tuple
from subsetlab.select.selector import TableSelector

#: No flag sets ``labelled``: the first file decides it.
_READING_FLAGS = [option.name for option in fields(ReadOptions) if option.name != "labelled"]


class SelectSettings(Settings):
    """The parameters of the template ``select``, which are the flags of the command."""

    file: str
    target: list[str] = []
    event: str | None = None
    event_value: list[str] = []
    horizon: float | None = None
    task: str | None = None
    unsupervised: bool = False
    features: Count | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    missing: list[str] = []
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    margin: float | None = None
    fdr: float = 0.1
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
    skip: str | int | list[str | int] = []

    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str | None) -> str | None:
        return Task.read(task).term if task else None

    def read(self) -> Contents:
        """The file, read with these flags."""
        return read_file(self.file, **self._read_options())

    def _read_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _READING_FLAGS}

    def _given_flags(self, contents: Contents) -> dict[str, Any]:
        """Those for reading. Of ``drop``, only the names count that the reading used up."""
        values = self._read_options() | {"drop": list(contents.dropped)}
        given = {name: value for name, value in values.items() if value}
        if self.header == 0:
            given["header"] = 0
        return given

    def reading(self, contents: Contents) -> dict[str, Any]:
        """The arguments with which ``read_file`` reads another file alike."""
        reading = self._given_flags(contents)
        if contents.labelled is not None:
            reading["labelled"] = contents.labelled
        return reading

    def loading(self, contents: Contents) -> dict[str, Any]:
        """The arguments with which ``load_table`` reads the file."""
        targets = {"target": self.target, "event": self.event, "task": self.task}
        return {name: value for name, value in targets.items() if value} | self._given_flags(contents)

    def table(self, contents: Contents) -> tuple[pd.DataFrame, Any]:
        """The frame and the target, as ``load_table`` gives them."""
        return part_target(contents, self.target, self.event, self.task)

    def selector(self, contents: Contents) -> TableSelector:
        """Unfitted, with each column named as the file spells it."""
        keep, ids = contents.find(self.keep), contents.find(self.id)
        drop = _still_to_drop(contents, self.drop)
        group, time = (contents.find([name])[0] if name else None for name in (self.group, self.time))
        targets = _target_names(contents, self.target, self.event)
        for name in (*keep, *drop, *ids, group, time):
            if name in targets:
                raise ValueError(f"The column {name!r} is the target, so it can have no other role.")
        ids += [name for name in contents.ids if name not in (*keep, *drop, *ids, *targets)]
        return TableSelector(
            self.features,
            margin=self.margin,
            fdr=self.fdr,
            task=self.task,
            event_value=self.event_value or (),
            horizon=self.horizon,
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


def _still_to_drop(contents: Contents, drop: Sequence[str]) -> list[str]:
    """The features among these names. The reading took the others out before it transposed the file."""
    return contents.find([name for name in drop if name not in contents.dropped])


def _target_names(contents: Contents, target: Sequence[str], event: str | None) -> list[str]:
    if event:
        return contents.event_and_time(event, target)
    return contents.find(target) or list(contents.targets)


def part_target(
    contents: Contents, target: Sequence[str], event: str | None, task: str | None
) -> tuple[pd.DataFrame, Any]:
    """The other columns and the target, with each row's number in the file as their index."""
    if task and Task.read(task) == Task.SURVIVAL and not event:
        raise ValueError("For survival, name the time with --target, and the event with --event.")
    names = _target_names(contents, target, event)
    frame = contents.frame.drop(columns=names).set_axis(contents.row_numbers)
    if not names:
        return frame, None
    if event:
        return frame, _survival_fields(contents.target(names[0]), contents.target(names[1]))
    if task and Task.read(task) == Task.CLASSES and len(names) == 1:
        targets = contents.classes(names[0]).to_frame(names[0])
    else:
        targets = pd.DataFrame({name: contents.target(name) for name in names})
    targets = targets.set_axis(frame.index)
    return frame, targets if len(names) > 1 else targets[names[0]]


def _survival_fields(event: pd.Series, time: pd.Series) -> np.ndarray:
    """An event of 0 and 1 becomes boolean, as scikit-survival needs. Any other stays as the file codes it."""
    if event.isin([0, 1]).all():
        event = event.astype(bool)
    columns = pd.concat([event, time], axis=1)
    if survival_columns(columns).columns[0] != event.name:
        raise ValueError(
            f"The event {event.name!r} has more values than the time {time.name!r}. Are they swapped?"
        )
    return np.asarray(columns.to_records(index=False))


def load_table(
    path: str | Path,
    target: str | Sequence[str] = (),
    task: str | None = None,
    event: str | None = None,
    **reading: Any,
) -> tuple[pd.DataFrame, Any]:
    """Read a file as ``subsetlab select`` does, for ``TableSelector``.

    Parameters
    ----------
    path : str or Path
    target : str or list of str, default=()
        The target's column, or the labels' columns. ARFF, MATLAB and npz files can name their own.
    task : str, default=None
        With "classification", a target that looks like numbers keeps its spelling, so 1.1 and 1.10 differ.
    event : str, default=None
        For survival, the column that says whether the event came. ``target`` is then the time.
    **reading
        ``header``, ``skip``, ``transpose``, ``drop``, ``missing``, ``decimal``, ``encoding`` and ``sheet``,
        as the flags.

    Returns
    -------
    frame : DataFrame
        Every column but the target.
    y : Series, DataFrame, ndarray or None
        With ``event``, an array of two fields: the event and the time.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import mkdtemp
    >>> from subsetlab.select import load_table
    >>> path = Path(mkdtemp()) / "customers.csv"
    >>> lines = ["age;charge;left", "31;19,5;yes", "58;unknown;no", "44;7,25;no"]
    >>> _ = path.write_text("\\n".join(lines))
    >>> frame, y = load_table(path, target="left", missing=["unknown"])
    >>> frame["charge"].tolist()
    [19.5, nan, 7.25]
    >>> y.name, len(y)
    ('left', 3)
    """
    contents = read_file(path, **reading)
    frame, y = part_target(contents, as_tuple(target), event, task)
    drop = _still_to_drop(contents, as_tuple(reading.get("drop")))
    if targets := [name for name in drop if name not in frame]:
        raise ValueError(f"The column {targets[0]!r} is the target, so it cannot be dropped.")
    return frame.drop(columns=drop), y
