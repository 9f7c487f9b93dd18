"""The cost study's job for the recommended selectors on a large sparse table."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.selectors import recommend
from subsetlab.template import Job, Split

COLUMNS_PER_ROW, CELLS_PER_COLUMN = 2.5, 20
PLANTED, SIZE = 10, 20
RECOMMENDED = {
    "BlendClasses": "supervised",
    "BlendNumber": "regression",
    "GreedyLabels": "multilabel",
    "GreedyRanks": "unsupervised",
}


def _prepare(task: str, part: Split) -> Callable[[], Any]:
    """The protocol's tables are dense, so only their number of rows is used. The first columns are the signal."""
    n_rows = len(part.X)
    generator = np.random.default_rng(0)
    shape = (n_rows, int(COLUMNS_PER_ROW * n_rows))
    X = sparse.random_array(shape, density=CELLS_PER_COLUMN / n_rows, format="csr", rng=generator)
    signal = X[:, :PLANTED].toarray()
    targets = {
        "supervised": signal.any(axis=1),
        "regression": signal.sum(axis=1) + 0.01 * generator.normal(size=n_rows),
        "multilabel": signal.reshape(n_rows, -1, 2).any(axis=2),
        "unsupervised": None,
    }
    return lambda: recommend(task, SIZE).fit(X, targets[task]).get_support(indices=True)


def _share_found(_: Split, columns: np.ndarray) -> float:
    return np.count_nonzero(columns < PLANTED) / PLANTED


job = Job(
    {name: partial(_prepare, task) for name, task in RECOMMENDED.items()},
    _share_found,
    "planted columns found",
)
