"""Bring whatever a user passes as ``X`` and ``y`` into one form, for a first table and a second alike."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from subsetlab.basics.events import is_survival, survival_columns
from subsetlab.basics.preprocessing import dense
from subsetlab.basics.targets import refuse_survival
from subsetlab.basics.tasks import Task


def as_pandas(X: Any) -> Any:
    """A frame or a column of another library, such as polars, as that of pandas. Anything else stays."""
    return X.to_pandas() if hasattr(X, "to_pandas") else X


def frame_or_matrix(X: Any) -> Any:
    """A pandas frame whose names are text, or else a dense or sparse matrix of floats."""
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        return X.set_axis([str(label) for label in X.columns], axis=1)
    X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    if X.dtype.kind in "OU":
        return pd.DataFrame(X).add_prefix("x").infer_objects()
    return check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")


def target_frame(y: Any, task: Task | None) -> pd.DataFrame | None:
    """A column for each target. Survival has two, the event and then the time."""
    y = as_pandas(y)
    if y is not None and (task == Task.SURVIVAL or (task is None and is_survival(y))):
        return survival_columns(y)
    refuse_survival(y)
    if y is None or isinstance(y, pd.DataFrame):
        return y
    if isinstance(y, pd.Series | pd.Categorical):
        y = pd.Series(y)
        return y.infer_objects().to_frame("y" if y.name is None else y.name)
    frame = pd.DataFrame(np.asarray(dense(y))).infer_objects()
    return frame.add_prefix("y") if frame.shape[1] > 1 else frame.set_axis(["y"], axis=1)
