"""The overrides that say how a file is to be read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of ``read_file``, which describes them. One name may stand for a list of one."""

    header: int | None = None
    transpose: bool = False
    missing: Sequence[str] = ()
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip: str | int | Sequence[str | int] = ()
    drop: Sequence[str] = ()
    labelled: Sequence[str] | None = None

    def __post_init__(self) -> None:
        for name in ("missing", "skip", "drop"):
            object.__setattr__(self, name, as_tuple(getattr(self, name)))
        if self.labelled is not None:
            object.__setattr__(self, "labelled", as_tuple(self.labelled))
        if any(self.header in rows for rows in self.skipped if self.header):
            raise ValueError(f"Row {self.header} cannot both hold the column names and be skipped.")

    @cached_property
    def skipped(self) -> list[range]:
        """The rows to leave out, counted from 1."""
        return [_row_range(part) for rows in as_tuple(self.skip) for part in str(rows).split(",")]

    def skips(self, row: int) -> bool:
        return any(row in rows for rows in self.skipped)


def as_tuple(values: object) -> tuple:
    """Several values as they are, one value as a tuple of one, and None as no value."""
    if values is None or (isinstance(values, str) and not values):
        return ()
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(values)
    return (values,)


def spell_rows(rows: Iterable[int]) -> str:
    """Rows as ``--skip`` takes them.

    Examples
    --------
    >>> from subsetlab.datasets.options import spell_rows
    >>> spell_rows([2, 3, 4, 9])
    '2-4,9'
    """
    rising = sorted(set(rows))
    runs = np.split(rising, np.flatnonzero(np.diff(rising) > 1) + 1)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _row_range(text: str) -> range:
    match = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", text)
    rows = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not rows or rows.start < 1:
        raise ValueError(f"--skip takes rows counted from 1, such as 2-3 or 2,5-7; got {text!r}.")
    return rows
