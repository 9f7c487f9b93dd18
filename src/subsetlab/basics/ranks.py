"""Columns as ranks, which have no unit and no heavy tail, in a form that keeps a sparse table sparse."""

from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.basics.preprocessing import dense

# A table with a smaller share of non-zero cells is held sparse. The values decide, not the form in which
# they came, so that both forms give the same result.
_SPARSE_SHARE = 0.1


def rank_columns(X: Any) -> Any:
    """Each cell's rank in its column, as a share of the rows, minus the rank that zero has or would have.

    Equal cells share their mean rank. Zeros stay zeros, and the result is sparse if most cells are.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.template import rank_columns
    >>> rank_columns(np.array([[0.0], [0.0], [7.0], [900.0]])).ravel().tolist()
    [0.0, 0.0, 0.375, 0.625]
    """
    n_rows, n_columns = X.shape
    filled = X.count_nonzero() if sparse.issparse(X) else np.count_nonzero(X)
    if filled < _SPARSE_SHARE * n_rows * n_columns:
        ranks = sparse.csc_array(X, dtype=float, copy=True)
        ranks.sum_duplicates()
        columns = np.split(ranks.data, ranks.indptr[1:-1])
    else:
        ranks = np.array(dense(X), dtype=float, order="F")
        columns = list(ranks.T)
    for cells in columns:
        values, places, counts = np.unique(cells, return_inverse=True, return_counts=True)
        zeros = n_rows - np.count_nonzero(cells)
        middles = np.cumsum(counts) - counts / 2
        middles[values > 0] += n_rows - len(cells)  # the zeros that are not stored
        middle_of_zero = np.count_nonzero(cells < 0) + zeros / 2
        cells[:] = (middles[places] - middle_of_zero) / n_rows
    return ranks
