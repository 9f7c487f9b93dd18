"""One reading of class labels and of label matrices, for every method that takes them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets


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
