"""The order in which forward selection picks the columns."""

import itertools
from typing import Any

import numpy as np

from subsetlab.basics.ties import merge_ties
from subsetlab.search.rank_one import LinearFit, forward_steps
from subsetlab.selectors.base import descending, merge

# Each pick keeps a number for every column. On a very wide table the picks stop at this many numbers (400 MB).
_MAX_FACTOR_CELLS = 50_000_000


def greedy_order(loss: LinearFit, size: int, **options: Any) -> np.ndarray:
    """``size`` greedy picks, then the rest by their last gain.

    With few rows the target is soon explained in full. The search then starts again among the other
    columns. Copies of a chosen column come last.

    Parameters
    ----------
    loss : LeastSquaresLoss or ForwardLoss
        The table, and the target that a linear fit is to explain.
    size : int
        How many columns to pick. To bound the memory, a table of 50,000 columns gets at most 1,000 picks, and
        a wider one fewer.
    **options
        ``ridge`` is a penalty in units of a column's variance, and ``weights`` multiply the gains; each is one
        number, or one for each column. With ``positive=True`` only positive correlations count towards a gain.

    Returns
    -------
    ndarray of shape (n_features,)
        Column indices, best first.
    """
    size = min(size, max(100, _MAX_FACTOR_CELLS // loss.n_features))
    order: list[int] = []
    free, gains = loss.varies.copy(), np.zeros(loss.n_features)
    while len(order) < size and free.any():
        for pick, step_gains in itertools.islice(forward_steps(loss, free, **options), size - len(order)):
            order.append(pick)
            gains = step_gains
            free &= np.abs(loss.gram_rows(pick)) < 1 - 1e-9
    return merge(order, descending(np.where(free, merge_ties(gains), -np.inf)))
