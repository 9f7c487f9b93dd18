"""Read the chosen columns and the target of any table as those of the first were read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from subsetlab.basics.events import event_coding, read_survival
from subsetlab.basics.preprocessing import dense
from subsetlab.basics.spellings import find_values, plain_spelling, spelling
from subsetlab.basics.targets import Target, label_columns
from subsetlab.basics.tasks import Task
from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.frames import float_columns, parse_frame
from subsetlab.datasets.stray_words import check_numbers
from subsetlab.names import listed, refuse_repeats


def typed_columns(source: Any, names: Sequence[str], rows: Any = slice(None)) -> pd.DataFrame:
    """These columns of a frame, or of a matrix whose columns are x0, x1 and so on, with numbers as floats."""
    if not isinstance(source, pd.DataFrame):
        matrix = sparse.csr_array(source) if sparse.issparse(source) else source
        return pd.DataFrame(dense(matrix[:, [int(name[1:]) for name in names]][rows]), columns=names)
    refuse_repeats(source.columns)
    if lacking := [name for name in names if name not in source.columns]:
        raise ValueError(f"The table lacks these chosen columns: {listed(lacking)}.")
    columns = source[list(names)].iloc[rows]
    return parse_frame(columns) if len(names) else columns


def read_values(typed: pd.DataFrame, categories: Collection[str]) -> dict[str, Any]:
    """For each column an array of floats, or for a category a Series. Gaps are NaN."""
    values, floats = {}, float_columns(typed)
    for name in typed.columns:
        if name in categories:
            values[name] = typed[name]
        elif name in floats and not np.isinf(floats[name]).any():
            values[name] = floats[name]
        else:
            values[name] = _numbers(typed[name])
    return values


def _numbers(column: pd.Series) -> np.ndarray:
    if (
        column.dtype.kind == "O"
    ):  # such as Y and N, or the labels of an SPSS file, where the first table had 1 and 0
        words = column.astype(object).map(plain_spelling, na_action="ignore")
        if words.dropna().isin(["0", "1"]).all():
            return words.to_numpy(float)
    check_numbers(column)
    try:
        return parse_times(column)  # which takes numbers as they are
    except ValueError as error:
        examples = listed([spelling(value) for value in column.dropna().unique()], 3)
        raise ValueError(
            f"The formula takes {column.name!r} as numbers, but here it holds {examples}."
        ) from error


@dataclass(frozen=True)
class Outcome:
    """What a formula predicts."""

    task: Task
    #: The target's columns. With survival, those of the event and the time.
    names: list[str]
    classes: list[str]
    #: With survival: whether each value marks the event, and the time by which the risk is predicted.
    events: dict[str, bool]
    horizon: float | None

    @property
    def outputs(self) -> list[str]:
        """What each set of coefficients predicts. Of two classes, that is the positive one."""
        if self.task == Task.CLASSES:
            return self.classes[1:] if len(self.classes) == 2 else self.classes
        return self.names[:1] if self.task == Task.SURVIVAL else self.names

    @property
    def quantity(self) -> str:
        """What is predicted, as a noun."""
        if self.task == Task.NUMBER:
            return f"value of {self.names[0]!r}"
        if self.task == Task.SURVIVAL:
            return f"risk of {self.names[0]!r} by {self.names[1]!r} = {self.horizon:g}"
        if self.classes == ["0", "1"]:  # which is how yes and no are read too
            return f"probability of {self.names[0]!r}"
        if len(self.classes) == 2:
            return f"probability that {self.names[0]!r} is {self.classes[1]!r}"
        return f"probability of each {'class' if self.classes else 'label'}"

    def coding(self, event: pd.Series, event_values: Sequence[str]) -> dict[str, bool]:
        """Of another table's events: the first table's, if that knows every value and the user names none."""
        is_known = not event_values and np.all(find_values(event, list(self.events)) >= 0)
        return self.events if is_known else event_coding(event, event_values)

    def read(self, targets: pd.DataFrame) -> Target:
        """The target of another table, without gaps."""
        if set(self.names) == set(targets.columns):
            targets = targets[self.names]
        if targets.shape[1] != len(self.names):
            raise ValueError(f"The selection was made for {listed(self.names)}; got {listed(list(targets))}.")
        first = targets.iloc[:, 0]
        if self.task == Task.SURVIVAL:
            return Target(self.task, read_survival(targets, self.events))
        if self.task == Task.MULTILABEL:
            return Target(self.task, label_columns(parse_frame(targets.astype(object))))
        if self.task == Task.NUMBER:
            return Target(self.task, _numbers(parse_frame(targets).iloc[:, 0]))
        codes = find_values(first, self.classes)
        if np.any(codes < 0):
            unknown = [spelling(value) for value in first[codes < 0].unique()]
            raise ValueError(
                f"The target has an unknown class: {listed(unknown)}. The selection knows {listed(self.classes)}. "
                "Spell it as the first table does, or leave those rows out."
            )
        return Target(self.task, codes, tuple(self.classes))
