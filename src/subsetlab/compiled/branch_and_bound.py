"""The best subset of every size for a least-squares loss, by branch and bound."""

import numpy as np

from subsetlab.basics.ties import DEPENDENT
from subsetlab.compiled.cache import kernel


@kernel(error_model="numpy")
def branch_and_bound(gram: np.ndarray, fit: np.ndarray, best: np.ndarray, members: np.ndarray) -> int:
    """Depth-first over subsets in index order. Updates ``best`` and ``members``; returns the count scored."""
    width, largest = len(gram), len(best) - 1
    grams, fits = np.empty((largest + 1, width, width)), np.empty((largest + 1, width, width))
    grams[0], fits[0] = gram, fit
    losses, bounds = np.ones(largest + 1), np.zeros((largest + 1, width))
    limits, path = np.full(largest + 1, largest), np.full(largest + 1, -1)
    depth = scored = 0
    while depth >= 0:
        path[depth] += 1
        pick = path[depth]
        if pick == width:
            depth -= 1
            continue
        gram, fit = grams[depth], fits[depth]
        # The largest size that this branch can still win. Later picks have fewer columns, so none do better.
        limit = min(limits[depth], depth + width - pick)
        while limit > depth and bounds[depth, pick] >= best[limit]:
            limit -= 1
        if limit == depth:
            depth -= 1
            continue
        if gram[pick, pick] <= DEPENDENT:
            continue
        loss = losses[depth] - fit[pick, pick] / gram[pick, pick]
        scored += 1
        if loss < best[depth + 1] - 1e-13:
            best[depth + 1] = loss
            members[depth + 1, : depth + 1] = path[: depth + 1]
        if limit == depth + 2:  # the last level needs only diagonals
            scored += width - pick - 1
            for last in range(pick + 1, width):
                share = gram[pick, last] / gram[pick, pick]
                room = gram[last, last] - share * gram[pick, last]
                gain = fit[last, last] - share * (2 * fit[pick, last] - share * fit[pick, pick])
                if room > DEPENDENT and gain > (loss - best[limit] + 1e-13) * room:
                    best[limit], members[limit, depth + 1] = loss - gain / room, last
                    members[limit, : depth + 1] = path[: depth + 1]
        elif limit > depth + 2:
            depth += 1
            _eliminate(gram, fit, pick, pick + 1, width, (grams[depth], fits[depth]))
            losses[depth], limits[depth], path[depth] = loss, limit, pick
            bounds[depth] = 0.0
            if limit > depth + 2:  # nearer the leaves, a bound costs more than it saves
                gram, fit = grams[depth].copy(), fits[depth].copy()
                for first in range(width - 1, pick, -1):
                    if gram[first, first] > DEPENDENT:
                        loss -= fit[first, first] / gram[first, first]
                        _eliminate(gram, fit, first, pick + 1, first, (gram, fit))
                    bounds[depth, first] = loss - 1e-10
    return scored


@kernel(error_model="numpy", fastmath={"contract"})
def _eliminate(gram: np.ndarray, fit: np.ndarray, pick: int, low: int, high: int, into: tuple) -> None:
    """Project column ``pick`` out of columns ``low`` to ``high``, in XᵀX and in XᵀTTᵀX."""
    new_gram, new_fit = into
    for row in range(low, high):
        share = gram[pick, row] / gram[pick, pick]
        excess = (fit[pick, row] - share * fit[pick, pick]) / gram[pick, pick]
        for signed in range(low, high):
            column = np.uintp(signed)
            new_gram[row, column] = gram[row, column] - share * gram[pick, column]
            new_fit[row, column] = fit[row, column] - share * fit[pick, column] - excess * gram[pick, column]
