"""What is to be predicted: one reading of classes, numbers and labels, for every room that takes them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from subsetlab.basics.tasks import Task


@dataclass(frozen=True)
class Target:
    """Class codes, numbers, or a 0/1 matrix of labels."""

    task: Task
    y: np.ndarray
    #: The class of each code. Of two classes, the second is the positive one.
    classes: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "Target":
        return replace(self, y=self.y[rows])

    @property
    def varies(self) -> bool:
        return bool(np.any(self.y != self.y[:1]))

    @property
    def is_one_number(self) -> bool:
        return self.task == Task.NUMBER and self.y.ndim == 1

    @property
    def outputs(self) -> np.ndarray:
        """As a matrix of numbers, with a 0/1 column for each class; one column is enough for two classes."""
        if len(self.classes) > 2:
            return (self.y[:, None] == np.arange(len(self.classes))).astype(float)
        return np.reshape(self.y, (len(self.y), -1)).astype(float)

    @property
    def codes(self) -> np.ndarray:
        """A code for each row, which is the same for equal targets and rises with a number."""
        return np.unique(self.y, axis=0, return_inverse=True)[1].ravel()


def guess_task(targets: pd.DataFrame) -> Task:
    """Several targets are labels. One is a number if it has fractions or over 20 values, or is a count."""
    if targets.shape[1] > 1:
        return Task.MULTILABEL
    column = targets.iloc[:, 0].dropna()
    if column.dtype.kind not in "iuf":
        return Task.CLASSES
    is_number = np.any(column != column.round()) or column.nunique() > 20 or _are_counts(column)
    return Task.NUMBER if is_number else Task.CLASSES


def _are_counts(column: pd.Series) -> bool:
    """Whether whole numbers thin out toward the largest, as counts do and the codes of classes do not."""
    rows = column.value_counts().sort_index().to_numpy()
    tail = rows[rows.argmax() :]
    if len(rows) < 4 or len(tail) < 3 or column.min() < 0:
        return False
    never_rises = np.all(np.diff(tail) <= 3 * np.sqrt(tail[:-1]))
    return bool(never_rises and tail[-1] <= tail[0] / 5 and tail[-2] <= tail[0] / 2)


def refuse_survival(y: Any) -> None:
    """Times to an event need methods of their own, as the rows without the event are only known to last longer."""
    if y is None or sparse.issparse(y):
        return
    values = np.asarray(y)
    is_survival = len(values.dtype.names or ()) == 2
    if values.ndim == 2 and values.shape[1] == 2:
        event, time = sorted(
            (pd.Series(column).dropna().infer_objects() for column in values.T), key=pd.Series.nunique
        )
        is_duration = time.dtype.kind in "iuf" and time.nunique() > 5 and time.min() >= 0
        is_survival = is_duration and event.nunique() == 2
    if is_survival:
        raise ValueError(
            "The target looks like a time and an event, and survival analysis is not supported. "
            "A target that can be used is whether the event came by a time up to which every row was followed."
        )


def class_codes(y: Any) -> np.ndarray:
    """Classes as 0, 1, 2, ...; there must be at least two."""
    y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y needs at least 2 classes; all {len(y)} rows are of one class, {classes[0]}.")
    return codes


def label_matrix(Y: Any) -> np.ndarray:
    """A boolean (rows, labels) matrix from 0/1 or -1/+1 in any type; a vector of classes is made one-hot."""
    Y = Y.toarray() if sparse.issparse(Y) else np.asarray(Y)
    if Y.ndim == 1:
        codes = class_codes(Y)
        return codes[:, None] == np.arange(codes.max() + 1)
    Y = check_array(Y, dtype=float, input_name="Y")
    values = set(np.unique(Y).tolist())
    if not (values <= {0, 1} or values <= {-1, 1}):
        shown = ", ".join(f"{value:g}" for value in sorted(values)[:6])
        raise ValueError(f"A label matrix holds 0/1 or -1/+1; this one has {len(values)} values: {shown}.")
    return Y > 0


def label_columns(targets: pd.DataFrame) -> np.ndarray:
    """Several target columns as a 0/1 matrix. Each holds 0/1, -1/+1 or booleans, as yes/no is once it is parsed."""
    labels = []
    for name, column in targets.items():
        values = set(column.tolist())
        if not (values <= {0, 1} or values <= {-1, 1}):
            shown = ", ".join(map(repr, sorted(values, key=None if column.dtype.kind in "iuf" else str)[:4]))
            more = f" and {len(values) - 4:,} more" if len(values) > 4 else ""
            raise ValueError(
                f"Several targets are labels, so each is 0/1, -1/+1 or yes/no; {name!r} has {shown}{more}."
            )
        labels.append(column.to_numpy(float) > 0)
    return np.column_stack(labels).astype(int)
