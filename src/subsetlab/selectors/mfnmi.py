"""Multi-label selection by neighbourhood mutual information."""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic

from subsetlab.basics.targets import label_matrix
from subsetlab.compiled.cache import kernel
from subsetlab.names import check_name
from subsetlab.selectors.base import Ranker, stepwise_order

RADII = ("min", "mean", "max")
MAX_BYTES = 2 * 2**30


class MFNMI(Ranker):
    """Multi-label feature selection by neighbourhood mutual information. Needs labels.

    Each pick has the most information with the labels, minus its mean with the features picked before.
    This is our reconstruction, after Lin, Hu, Liu, Chen and Duan (2016), whose text we did not have. Along
    one feature, a row's margin under a label is its distance to the nearest row of the other value minus
    that to the nearest of its own, floored at 0. Memory grows with columns times rows squared, and more
    than 2 GiB is refused.

    Parameters
    ----------
    n_features_to_select : int, default=None
        Half of the columns if None.
    radius : {"min", "mean", "max"}, default="mean"
        Which of a row's margins, over the labels, is the radius of its neighbourhood.

    Examples
    --------
    >>> from subsetlab.datasets import make_topics
    >>> from subsetlab.selectors import MFNMI
    >>> data = make_topics(200)
    >>> MFNMI(10).fit_transform(data.X, data.y).shape
    (200, 10)
    """

    uses_labels = True
    nested = True

    def __init__(self, n_features_to_select: int | None = None, *, radius: str = "mean") -> None:
        self.n_features_to_select = n_features_to_select
        self.radius = radius

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_name(self.radius, RADII, "radius")
        labels = label_matrix(y)
        words = math.ceil(len(X) / 64)
        used, parts = 0, []
        for column in X.T:
            order = np.argsort(column, kind="stable")
            spans = _spans(column[order], labels[order], RADII.index(self.radius))
            parts.append(_distinct(order, spans))
            used += 8 * words * len(parts[-1][1])
            if used > MAX_BYTES:
                raise ValueError(
                    f"MFNMI needs over 2 GiB for {len(X):,} rows and {X.shape[1]:,} columns. Sample rows."
                )
        for label in labels.T:
            order, negatives = np.argsort(label, kind="stable"), int(np.sum(~label))
            parts.append(_distinct(order, np.where(label[order, None], [negatives, len(X)], [0, negatives])))

        # A neighbourhood is a bit set. On sparse data most rows share one, so each is stored once.
        firsts = np.cumsum([0] + [len(spans) for _, spans, _ in parts])
        sets = np.zeros((firsts[-1], words), np.uint64)
        for first, (order, spans, _) in zip(firsts, parts, strict=False):
            _fill(sets[first:], order, spans)
        which = np.array(
            [first + members for first, (_, _, members) in zip(firsts, parts, strict=False)], np.uint32
        )
        sizes = np.concatenate([spans[:, 1] - spans[:, 0] for _, spans, _ in parts])
        log_sizes = np.log(sizes)[which].mean(axis=1)
        free = np.ones(X.shape[1], bool)

        def information(other: int) -> np.ndarray:
            """With a label or a picked feature. The values of picked features are never read, so are skipped."""
            if other < X.shape[1]:
                free[other] = False
            rows = np.argsort(which[other], kind="stable").astype(np.uint32)
            shared = _mean_log_overlap(sets, which[: X.shape[1]], which[other], rows, free)
            return shared + np.log(len(X)) - log_sizes[: X.shape[1]] - log_sizes[other]

        relevance = np.sum([information(label) for label in range(X.shape[1], len(parts))], axis=0)
        return stepwise_order(relevance, size, information, average=True)


def _distinct(order: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct spans of sorted positions, and which of them each row has."""
    _, first, members = np.unique(
        spans[:, 0] * (len(order) + 1) + spans[:, 1], return_index=True, return_inverse=True
    )
    return order, spans[first], members[np.argsort(order)]


@kernel
def _spans(values: np.ndarray, labels: np.ndarray, radius: int) -> np.ndarray:
    """For each position of a sorted column, the start and end of its neighbourhood."""
    n_rows = len(values)
    smallest, total, largest, counted = (
        np.full(n_rows, np.inf),
        np.zeros(n_rows),
        np.zeros(n_rows),
        np.zeros(n_rows),
    )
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
def _fill(sets: np.ndarray, order: np.ndarray, spans: np.ndarray) -> None:
    for index in range(len(spans)):
        for row in order[spans[index, 0] : spans[index, 1]]:
            sets[index, row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _mean_log_overlap(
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
