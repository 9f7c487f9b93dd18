"""Turn the columns that can be selected into a matrix of floats."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from subsetlab.datasets.columns import Role
from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.frames import float_columns
from subsetlab.datasets.table import check_size


@dataclass
class Encoded:
    """A matrix ``X`` with NaN for gaps, the ``names`` of its features, and the column that each came from."""

    X: Any
    names: list[str]
    sources: list[Any]


def encode(frame: pd.DataFrame, roles: Mapping[Any, Role], unused_levels: bool = False) -> Encoded:
    """Numbers as they are, and a 0/1 feature for each value of a category. Two values need only one.

    ``X`` is a CSR array if any column is sparse. With ``unused_levels``, a value that a category declares
    gets its feature even if no row has it.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.datasets.encoding import encode
    >>> frame = pd.DataFrame({"age": [30, 40, 50], "plan": ["basic", "gold", None]})
    >>> encoded = encode(frame, {"age": "number", "plan": "category"})
    >>> encoded.names, encoded.X[:, 1]
    (['age', 'plan=gold'], array([ 0.,  1., nan]))
    """
    is_sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    features, names, sources = [], [], []
    floats = float_columns(frame)
    for name in frame.columns:
        if roles.get(name) == "number":
            features.append(floats[name] if name in floats else _numbers(frame[name]))
            names.append(str(name))
            sources.append(name)
        elif roles.get(name) == "category":
            category = pd.Categorical(frame[name])
            if not unused_levels:
                category = category.remove_unused_categories()
            n_levels = len(category.categories)
            _check_room(name, n_levels, len(frame), len(features), is_sparse)
            for code in range(1 if n_levels == 2 else 0, n_levels):
                indicator = np.where(category.codes < 0, np.nan, category.codes == code)
                features.append(pd.arrays.SparseArray(indicator, fill_value=0.0) if is_sparse else indicator)
                names.append(f"{name}={category.categories[code]}")
                sources.append(name)
    if not features:
        return Encoded(np.empty((len(frame), 0)), [], [])
    if not is_sparse:
        return Encoded(np.column_stack(features), names, sources)
    X = _sparse_matrix(features)
    infinite = X.indices[np.isinf(X.data)]
    if len(infinite):  # the guesses, which refuse an infinity, pass over sparse columns
        raise ValueError(
            f"The column {sources[infinite[0]]!r} holds an infinity. Pass --missing inf if it marks a missing "
            "value, or --drop to leave the column out."
        )
    return Encoded(X, names, sources)


def _numbers(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.SparseDtype):
        return column.array
    return parse_times(column)  # which takes numbers as they are, and gives seconds for a date that was kept


def _check_room(name: Any, n_levels: int, n_rows: int, n_features: int, is_sparse: bool) -> None:
    try:
        check_size(n_rows, n_features + n_levels, stored=n_rows if is_sparse else None)
    except ValueError as error:
        raise ValueError(
            f"The category {name!r} has {n_levels:,} values, too many to give each a column. "
            "Leave it out with --drop."
        ) from error


def _sparse_matrix(features: list[Any]) -> sparse.csr_array:
    values, rows = [], []
    for feature in features:
        if isinstance(feature, pd.arrays.SparseArray):
            rows.append(feature.sp_index.indices)
            values.append(feature.sp_values)
        else:
            rows.append(np.flatnonzero(feature))
            values.append(feature[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    # scikit-learn's compiled code takes only 32-bit indices, which the size limit leaves room for.
    parts = np.concatenate(values), np.concatenate(rows).astype(np.int32), starts.astype(np.int32)
    return sparse.csc_array(parts, shape=(len(features[0]), len(features)), dtype=float).tocsr()
