"""What is to be predicted: one reading of classes, numbers, labels and survival, for every room that takes them."""

from dataclasses import dataclass, replace
from numbers import Number
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from subsetlab.basics.events import event_coding, is_survival, read_survival, survival_columns
from subsetlab.basics.preprocessing import dense
from subsetlab.basics.survival import RiskSets
from subsetlab.basics.tasks import Task
from subsetlab.names import listed

#: Up to so many different whole numbers are classes, however they are numbered.
_FEW_VALUES = 20
_ROWS_A_CLASS = 5
#: Among many codes, the commonest has at most so many times the rows of the rarest.
_UNEVENNESS = 3


@dataclass(frozen=True)
class Target:
    """What is to be predicted, checked and in one form.

    Attributes
    ----------
    task : Task
        Whether it is classes, a number, labels or survival.
    y : ndarray of shape (n_samples,) or (n_samples, n_targets)
        Class codes from 0, numbers, a 0/1 matrix of labels, or the two fields ``event`` and ``time``.
    classes : tuple of str
        The class of each code. Of two classes, the second is the positive one.

    Examples
    --------
    >>> from subsetlab.template import Target
    >>> target = Target.of_classes(["no", "yes", "no"])
    >>> target.y.tolist(), target.classes
    ([0, 1, 0], ('no', 'yes'))
    """

    task: Task
    y: np.ndarray
    classes: tuple[str, ...] = ()

    @classmethod
    def of_classes(cls, y: Any) -> Self:
        """From a vector of at least two classes, which are coded in sorted order."""
        return cls(Task.CLASSES, class_codes(y), tuple(map(str, np.unique(np.asarray(y)))))

    @classmethod
    def of_number(cls, y: Any) -> Self:
        """From a vector of finite numbers, or several columns of them."""
        return cls(Task.NUMBER, np.squeeze(check_array(y, ensure_2d=False, dtype=float, input_name="y")))

    @classmethod
    def of_labels(cls, Y: Any) -> Self:
        """From a matrix of 0/1 or -1/+1. A vector of classes gets a label for each class."""
        return cls(Task.MULTILABEL, label_matrix(Y).astype(int))

    @classmethod
    def of_survival(cls, y: Any) -> Self:
        """From two fields or columns, the event and the time. The event may be 0/1, 1/2, a boolean or a word."""
        columns = survival_columns(y)
        return cls(Task.SURVIVAL, read_survival(columns, event_coding(columns.iloc[:, 0])))

    def take(self, rows: np.ndarray) -> "Target":
        return replace(self, y=self.y[rows])

    @property
    def varies(self) -> bool:
        values = self.outputs if self.task == Task.SURVIVAL else self.y
        return bool(np.any(values != values[:1]))

    @property
    def is_one_number(self) -> bool:
        return self.task == Task.NUMBER and self.y.ndim == 1

    @property
    def outputs(self) -> np.ndarray:
        """As a matrix of numbers, with a 0/1 column for each class; one column is enough for two classes.

        Survival becomes its martingale residuals among these rows, which are high for an early event.
        """
        if self.task == Task.SURVIVAL:
            return RiskSets(self.y).residuals()[:, None]
        if len(self.classes) > 2:
            return (self.y[:, None] == np.arange(len(self.classes))).astype(float)
        return np.reshape(self.y, (len(self.y), -1)).astype(float)

    @property
    def codes(self) -> np.ndarray:
        """A code for each row, which is the same for equal targets and rises with a number."""
        return np.unique(self.y, axis=0, return_inverse=True)[1].ravel()


def holds_classes(y: Any) -> bool:
    """Whether a vector is better read as classes than as amounts.

    A pandas categorical is classes, so pass one as it is, and not as an array. So are text, intervals, and up
    to 20 whole numbers, unless no two rows are equal. More whole numbers are classes only if they look like
    codes: from 0 or 1 without a gap, with five rows or more each, and about equally common.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.basics.targets import holds_classes
    >>> letters = np.arange(260) % 26
    >>> holds_classes(letters), holds_classes(letters + 1990)
    (True, False)
    """
    if _is_nominal(y):
        return True
    y = np.asarray(y, dtype=float)
    if not _are_integers(y):
        return False
    values, rows = np.unique(y, return_counts=True)
    if len(values) <= _FEW_VALUES:
        return len(values) < len(y)
    are_codes = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    return bool(are_codes and rows.min() >= _ROWS_A_CLASS and rows.max() <= _UNEVENNESS * rows.min())


def is_ambiguous(y: np.ndarray) -> bool:
    """Whether a vector has many whole numbers that repeat often, as both classes and amounts can."""
    return (
        not _is_nominal(y) and _are_integers(y) and _FEW_VALUES < len(np.unique(y)) <= len(y) / _ROWS_A_CLASS
    )


def _is_nominal(y: Any) -> bool:
    """Whether a vector is a pandas categorical, or holds anything but numbers, such as text or intervals."""
    dtypes = y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]
    if any(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes):
        return True
    values = np.asarray(y)
    if values.dtype.kind in "biufmM":
        return False
    return not all(isinstance(value, Number) for value in values[pd.notna(values)])


def _are_integers(y: np.ndarray) -> bool:
    values = y.astype(float)
    return bool(np.isfinite(values).all()) and np.array_equal(values, values.round())


def guess_task(targets: pd.DataFrame) -> Task:
    """Several targets are labels. One is read by ``holds_classes``, except that counts are a number.

    Classes that are numbered from common to rare look like counts, so the caller must show the guess.
    """
    if targets.shape[1] > 1:
        return Task.MULTILABEL
    column = targets.iloc[:, 0].dropna()
    if column.dtype.kind not in "iufO" or _is_nominal(column):
        return Task.CLASSES
    numbers = column.astype(float)
    return Task.CLASSES if holds_classes(numbers) and not _are_counts(numbers) else Task.NUMBER


def _are_counts(column: pd.Series) -> bool:
    """Whether whole numbers thin out toward the largest, as counts do and the codes of classes do not."""
    rows = column.value_counts().sort_index().to_numpy()
    tail = rows[rows.argmax() :]
    if len(rows) < 4 or len(tail) < 3 or column.min() < 0:
        return False
    poisson_errors = np.sqrt(tail[:-1])
    never_rises = np.all(np.diff(tail) <= 3 * poisson_errors)
    ends_thin = tail[-1] <= tail[0] / 5 and tail[-2] <= tail[0] / 2
    return bool(never_rises and ends_thin)


def refuse_survival(y: Any) -> None:
    """Times to an event need methods of their own, as the rows without the event are only known to last longer."""
    if y is None or sparse.issparse(y):
        return
    values = np.asarray(y)
    has_both = is_survival(values)
    if values.ndim == 2 and values.shape[1] == 2:
        columns = [pd.Series(column).dropna().infer_objects() for column in values.T]
        event, time = sorted(columns, key=pd.Series.nunique)
        is_duration = time.dtype.kind in "iuf" and time.nunique() > 5 and time.min() >= 0
        has_both = is_duration and event.nunique() == 2
    if has_both:
        raise ValueError(
            "The target looks like a time and an event, which is survival. Name the time with --target and the event "
            "with --event. In Python, ask recommend or TableSelector for the task 'survival'."
        )


def class_codes(y: Any) -> np.ndarray:
    """Classes as 0, 1, 2, ...; there must be at least two."""
    is_nominal = _is_nominal(y)
    y = column_or_1d(y, warn=True)
    if n_gaps := pd.isna(y).sum():
        raise ValueError(f"Input y contains NaN: the class is missing in {n_gaps:,} rows. Leave those out.")
    kind = pd.api.types.infer_dtype(y)
    # scikit-learn refuses measurements and mixed types, but it knows neither intervals nor decimals.
    if not is_nominal or kind.startswith("mixed"):
        check_classification_targets(y.astype(float) if kind == "decimal" else y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y needs at least 2 classes; all {len(y)} rows are of one class, {classes[0]}.")
    return codes


def group_codes(groups: Any) -> np.ndarray:
    """A row without a group is a group of its own."""
    codes = pd.factorize(pd.Series(np.asarray(groups)))[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def label_matrix(Y: Any) -> np.ndarray:
    """A boolean (rows, labels) matrix from 0/1 or -1/+1 in any type; a vector of classes is made one-hot."""
    Y = dense(Y)
    if np.asarray(Y).ndim == 1:
        codes = class_codes(Y)
        return codes[:, None] == np.arange(codes.max() + 1)
    Y = check_array(np.asarray(Y), dtype=float, input_name="Y")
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
            shown = listed(sorted(values, key=None if column.dtype.kind in "iuf" else str), 4)
            raise ValueError(
                f"Several targets are labels, so each is 0/1, -1/+1 or yes/no; {name!r} has {shown}."
            )
        labels.append(column.to_numpy(float) > 0)
    return np.column_stack(labels).astype(int)
