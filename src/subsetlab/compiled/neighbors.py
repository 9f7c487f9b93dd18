"""Nearest neighbours with one rule for ties, in memory linear in the rows."""

import numpy as np
from scipy import sparse

from subsetlab.compiled.cache import kernel

#: Squared distances this close, relative to the rows' squared norms, differ by rounding alone.
DISTANCE_TIE = 1e-12
_BLOCK_CELLS = 500_000
#: With so many columns and a smaller share of non-zero cells, as in text, a sparse product is the faster one.
_SPARSE_COLUMNS, _SPARSE_SHARE = 200, 0.08


def nearest_neighbors(
    X: np.ndarray, n_neighbors: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Indices into ``X`` of each query's Euclidean neighbours, nearest first, and squared distances.

    Ties go to the lower index. Without ``queries``, each row of ``X`` is one, and is not its own neighbour.
    """
    needed = n_neighbors + (queries is None)
    if len(X) < needed:
        raise ValueError(f"{n_neighbors} neighbours need at least {needed} rows; got n_samples={len(X)}.")
    points, asked = np.asarray(X, dtype=float), np.asarray(X if queries is None else queries, dtype=float)
    is_sparse = X.shape[1] >= _SPARSE_COLUMNS and np.count_nonzero(X) < _SPARSE_SHARE * X.size
    mostly_zero = is_sparse and not X.all(axis=0).any()
    if not mostly_zero:  # a large offset would cancel the digits that the distances are made of
        center = points.mean(axis=0)
        points = points - center
        asked = points if queries is None else asked - center
    columns = sparse.csc_array(points) if mostly_zero else None
    norms, asked_norms = (np.einsum("ij,ij->i", rows, rows) for rows in (points, asked))
    indices = np.zeros((len(asked), n_neighbors), dtype=np.intp)
    distances = np.full((len(asked), n_neighbors), np.inf)
    step = max(64, _BLOCK_CELLS // len(X))
    for start in range(0, len(asked), step):
        block = slice(start, start + step)
        own = start if queries is None else -len(asked)
        if columns is None:
            products = asked[block] @ points.T
        else:
            products = _sparse_products(asked[block], columns.indptr, columns.indices, columns.data, len(X))
        _keep_nearest(products, asked_norms[block], norms, own, indices[block], distances[block])
    return indices, np.maximum(distances, 0.0)


@kernel
def _sparse_products(
    queries: np.ndarray, starts: np.ndarray, rows: np.ndarray, values: np.ndarray, n_rows: int
) -> np.ndarray:
    """``queries @ X.T`` for X in compressed columns. scipy would skip the zeros of only one side."""
    products = np.zeros((len(queries), n_rows))
    for query in range(len(queries)):
        for column, value in enumerate(queries[query]):
            if value != 0:
                for place in range(np.uintp(starts[column]), np.uintp(starts[column + 1])):
                    products[query, np.uintp(rows[place])] += value * values[place]
    return products


@kernel
def _keep_nearest(
    products: np.ndarray,
    asked_norms: np.ndarray,
    norms: np.ndarray,
    own: int,
    indices: np.ndarray,
    distances: np.ndarray,
) -> None:
    last = indices.shape[1] - 1
    for query in range(len(products)):
        worst = np.inf
        for row in range(len(norms)):
            scale = asked_norms[query] + norms[row]
            distance = scale - 2.0 * products[query, row]
            if distance < worst and distance + DISTANCE_TIE * scale < worst and row != own + query:
                place = last
                while place > 0 and distance + DISTANCE_TIE * scale < distances[query, place - 1]:
                    distances[query, place] = distances[query, place - 1]
                    indices[query, place] = indices[query, place - 1]
                    place -= 1
                distances[query, place], indices[query, place] = distance, row
                worst = distances[query, last]
