"""Centring, standardising, and seeded samples of rows: what a method does to its data before it starts."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state


def draw_seed(random_state: Any) -> int:
    """One integer, drawn once, so that a loss never depends on what was evaluated before it."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def sample_rows(n_rows: int, max_rows: int, seed: int) -> np.ndarray | slice:
    """Every row, or a seeded sample of ``max_rows`` in their order."""
    if n_rows <= max_rows:
        return slice(None)
    return np.sort(np.random.default_rng(seed).choice(n_rows, max_rows, replace=False))


def center(X: np.ndarray) -> np.ndarray:
    """Subtract column means. A constant column becomes exactly zero, not the mean's rounding error."""
    shifted = X - X[0]
    shifted -= shifted.mean(axis=0)
    return shifted


def standardize(X: np.ndarray) -> np.ndarray:
    """Centre, and scale to unit variance. A constant column stays zero."""
    centered = center(X)
    deviations = np.sqrt(np.einsum("ij,ij->j", centered, centered) / len(X))
    centered /= np.where(deviations > 0, deviations, 1.0)
    return centered


def dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def column_variances(X: Any) -> np.ndarray:
    """Of a dense table, or of a sparse one, whose zeros keep a column's mean from dwarfing its spread."""
    if not sparse.issparse(X):
        return X.var(axis=0)
    return np.maximum(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2, 0.0)


def moments(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance. A constant column of a dense table has exactly none."""
    variances = column_variances(X)
    if not sparse.issparse(X):
        variances[np.ptp(X, axis=0) == 0] = 0
    return X.mean(axis=0), variances
