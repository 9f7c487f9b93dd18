"""Choose the columns that the search has room for."""

from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import dense
from subsetlab.selectors.discoveries.model import marginal_p_values
from subsetlab.selectors.discoveries.terms import MOST_LEVELS, Outcome, Terms

#: The search takes as many columns as have so many cells of terms (160 MB): those most related to the target.
_MOST_CELLS, _TERMS_A_NUMBER = 20_000_000, 8


def screen(X: Any, is_category: np.ndarray, outcome: Outcome) -> tuple[Terms, np.ndarray, np.ndarray]:
    """The terms of the columns that fit in memory, those columns, and every column's marginal p-value."""
    cells = np.full(X.shape[1], _TERMS_A_NUMBER * X.shape[0])
    for column in np.flatnonzero(is_category):
        cells[column] = min(len(np.unique(dense(X[:, [column]]))), MOST_LEVELS) * X.shape[0]
    parts = np.cumsum(cells) // _MOST_CELLS
    marginal = np.empty(X.shape[1])
    for part in np.unique(parts):
        kept = np.flatnonzero(parts == part)
        terms = Terms(dense(X[:, kept]), is_category[kept], outcome)
        marginal[kept] = marginal_p_values(outcome, terms.curves)
    if len(kept) < X.shape[1]:
        order = np.argsort(marginal, kind="stable")
        kept = np.sort(order[np.cumsum(cells[order]) <= _MOST_CELLS])
        terms = Terms(dense(X[:, kept]), is_category[kept], outcome)
    return terms, kept, marginal
