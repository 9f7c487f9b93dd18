"""Neighbourhoods along one column as bit sets, and their overlaps, for neighbourhood mutual information."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from subsetlab.compiled.cache import kernel


@kernel
def neighborhood_spans(values: np.ndarray, labels: np.ndarray, radius: int) -> np.ndarray:
    """For each position of a sorted column, the start and end of its neighbourhood."""
    n_rows = len(values)
    smallest, largest = np.full(n_rows, np.inf), np.zeros(n_rows)
    total, counted = np.zeros(n_rows), np.zeros(n_rows)
    nearest = np.empty((2, n_rows))  # the distance to the nearest other row with each value of the label
    for label in range(labels.shape[1]):
        below0 = below1 = -np.inf
        above0 = above1 = np.inf
        for row in range(n_rows):
            nearest[0, row], nearest[1, row] = values[row] - below0, values[row] - below1
            below0, below1 = (below0, values[row]) if labels[row, label] else (values[row], below1)
        for row in range(n_rows - 1, -1, -1):
            to0, to1 = min(nearest[0, row], above0 - values[row]), min(nearest[1, row], above1 - values[row])
            above0, above1 = (above0, values[row]) if labels[row, label] else (values[row], above1)
            if max(to0, to1) < np.inf:
                margin = max(to0 - to1 if labels[row, label] else to1 - to0, 0.0)
                smallest[row], largest[row] = min(smallest[row], margin), max(largest[row], margin)
                total[row] += margin
                counted[row] += 1
    radii = np.where(counted > 0, (smallest, total / np.maximum(counted, 1), largest)[radius], 0.0)
    radii += 1e-12 * (values[-1] - values[0])  # a row exactly on the rim is inside, whatever the rounding
    return np.column_stack(
        (np.searchsorted(values, values - radii), np.searchsorted(values, values + radii, side="right"))
    )


@kernel
def fill_sets(sets: np.ndarray, order: np.ndarray, spans: np.ndarray) -> None:
    """Set the bits of each span's rows. ``order`` gives the row at each sorted position."""
    for index in range(len(spans)):
        for row in order[spans[index, 0] : spans[index, 1]]:
            sets[index, row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def mean_log_overlap(
    sets: np.ndarray, which: np.ndarray, other: np.ndarray, rows: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """The mean of log |A ∩ B| over rows. ``rows`` sorts ``other``, so that an overlap is counted once a pair."""
    means = np.zeros(len(which))
    partner, known = np.full(len(sets), -1, np.int32), np.empty(len(sets))
    logs = np.log(np.arange(len(rows) + 1.0).clip(1.0, None))
    for feature in np.flatnonzero(free):
        for row in rows:
            ours, theirs = which[feature, row], other[row]
            if partner[ours] != theirs:
                overlap = np.uint64(0)
                for word in range(sets.shape[1]):
                    overlap += _count_bits(sets[ours, word] & sets[theirs, word])
                partner[ours], known[ours] = theirs, logs[overlap]
            means[feature] += known[ours]
    return means / len(rows)
