"""The cost study's job for our selectors on a large sparse table."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.selectors import BlendClasses, BlendNumber, GreedyLabels, GreedyRanks
from subsetlab.template import Job, Split

COLUMNS_PER_ROW, CELLS_PER_COLUMN = 2.5, 20
PLANTED, SIZE = 10, 20
SELECTORS = [BlendClasses, BlendNumber, GreedyLabels, GreedyRanks]


def _prepare(kind: type, part: Split) -> Callable[[], Any]:
    """The protocol's tables are dense, so only their number of rows is used. The first columns are the signal."""
    n_rows = len(part.X)
    generator = np.random.default_rng(0)
    shape = (n_rows, int(COLUMNS_PER_ROW * n_rows))
    X = sparse.random_array(shape, density=CELLS_PER_COLUMN / n_rows, format="csr", rng=generator)
    signal = X[:, :PLANTED].toarray()
    targets = {
        BlendClasses: signal.any(axis=1),
        BlendNumber: signal.sum(axis=1) + 0.01 * generator.normal(size=n_rows),
        GreedyLabels: signal.reshape(n_rows, -1, 2).any(axis=2),
        GreedyRanks: None,
    }
    return lambda: kind(SIZE).fit(X, targets[kind]).get_support(indices=True)


def _share_found(_: Split, columns: np.ndarray) -> float:
    return np.count_nonzero(columns < PLANTED) / PLANTED


job = Job(
    {kind.__name__: partial(_prepare, kind) for kind in SELECTORS},
    _share_found,
    "planted columns found",
)
