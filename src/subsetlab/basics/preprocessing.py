"""Centring and standardising: what a method does to its data before it starts."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

#: A column has an offset if its values lie so many times their range away from zero.
_OFFSET_RANGES = 10


def center(X: np.ndarray) -> np.ndarray:
    """Subtract column means. A constant column becomes exactly zero, not the mean's rounding error."""
    shifted = X - X[0]
    shifted -= shifted.mean(axis=0)
    return shifted


def standardize(X: np.ndarray) -> np.ndarray:
    """Centre the columns of a dense matrix, and scale them to unit variance. A constant column stays zero."""
    centered = center(X)
    deviations = np.sqrt(np.einsum("ij,ij->j", centered, centered) / len(X))
    centered /= np.where(deviations > 0, deviations, 1.0)
    return centered


def within_levels(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each row's values, less their mean over the rows with the same code."""
    return values - pd.DataFrame(values).groupby(codes).transform("mean").to_numpy()


def has_mixed_units(X: np.ndarray) -> bool:
    """Whether the widest column spans over ten times the median one, which pixels or counts of one kind rarely do."""
    ranges = np.ptp(X, axis=0)
    return bool(ranges.any() and ranges.max() > 10 * np.median(ranges[ranges > 0]))


def scaled(X: np.ndarray, choice: bool | str) -> np.ndarray:
    """``X`` by a selector's choice of ``standardize``. With "auto" that is done if the units seem to differ."""
    if choice not in (True, False, "auto"):
        raise ValueError(f"standardize is True, False or 'auto'; got {choice!r}.")
    if choice == "auto":
        choice = has_mixed_units(X)
    return standardize(X) if choice else X


def dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def dense_column(X: Any, column: int | np.integer) -> np.ndarray:
    return dense(X[:, [column]]).ravel()


def without_gaps(X: Any) -> Any:
    """A dense or sparse table with 0 for NaN. Without a gap it is not copied."""
    is_sparse = sparse.issparse(X)
    gaps = np.isnan(X.data if is_sparse else X)
    if not gaps.any():
        return X
    filled = X.copy()
    (filled.data if is_sparse else filled)[gaps] = 0
    return filled


def without_offsets(X: Any) -> Any:
    """A sparse table in which each column that lies far from zero is shifted to start there.

    Sums of squares and products cancel where a column's mean dwarfs its spread. Only a column without a zero
    can be like that, so the shift fills no cell. A table without such a column is not copied.
    """
    n_rows, n_columns = X.shape
    full = np.flatnonzero(X.count_nonzero(axis=0) == n_rows)
    if not len(full):
        return X
    values = X[:, full].toarray()
    is_far = np.abs(values).min(axis=0) > _OFFSET_RANGES * np.ptp(values, axis=0)
    if not is_far.any():
        return X
    offsets = np.zeros((1, n_columns))
    offsets[0, full[is_far]] = values[0, is_far]
    return X - sparse.csr_array(np.ones((n_rows, 1))) @ sparse.csr_array(offsets)


def column_variances(X: Any) -> np.ndarray:
    """Of a dense or a sparse table."""
    if not sparse.issparse(X):
        return X.var(axis=0)
    X = without_offsets(X)
    return np.maximum(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2, 0.0)


def moments(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance. A constant column of a dense table has exactly none."""
    variances = column_variances(X)
    if not sparse.issparse(X):
        variances[np.ptp(X, axis=0) == 0] = 0
    return X.mean(axis=0), variances
