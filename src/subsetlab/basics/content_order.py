"""An order of a table's rows and columns that follows from their contents alone.

A seeded method that first sorts its table this way gives the same answer however the table was arranged.
"""

from typing import Any

import numpy as np
from pandas.util import hash_array
from scipy import sparse

# After the first round, columns differ by their cells in each class. The later ones tell the rest apart.
_ROUNDS = 3


def content_order(X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns, each sorted by a hash. Only those that nothing tells apart keep their order.

    A column's hash comes from its cells and their rows' hashes, and a row's from its cells and their columns'
    hashes, in turn. The sums are of whole numbers that wrap around, so no order of summation changes them.
    """
    cells = _bits(X)
    target_keys = hash_array(np.asarray(y, np.float32))
    row_keys = target_keys
    for _ in range(_ROUNDS):
        column_keys = _hashed_sums(cells.T, row_keys)
        row_keys = _hashed_sums(cells, column_keys) ^ target_keys
    return np.argsort(row_keys, kind="stable"), np.argsort(column_keys, kind="stable")


def _bits(X: Any) -> Any:
    """Each cell as a whole number that is 0 for a zero, so that a sparse table and its dense form agree."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        return sparse.csr_array((_bits(X.data), X.indices, X.indptr), shape=X.shape)
    with np.errstate(over="ignore"):
        cells = X.astype(np.float32)
    cells += 0.0  # turns -0.0 into 0.0
    return cells.view(np.uint32)


def _hashed_sums(cells: Any, keys: np.ndarray) -> np.ndarray:
    # The hash of 0 is 0, which as a key would hide its row or column.
    odd_keys = keys | np.uint64(1)
    if sparse.issparse(cells):
        return hash_array(cells @ odd_keys)
    return hash_array(np.einsum("ij,j->i", cells, odd_keys))  # unlike `@`, it makes no wider copy
