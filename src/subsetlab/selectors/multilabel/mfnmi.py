"""Multi-label selection by neighbourhood mutual information."""

import math
from typing import Any

import numpy as np

from subsetlab.basics.targets import label_matrix
from subsetlab.compiled.neighborhood_bits import fill_sets, mean_log_overlap, neighborhood_spans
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
            spans = neighborhood_spans(column[order], labels[order], RADII.index(self.radius))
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
            fill_sets(sets[first:], order, spans)
        which = (firsts[:-1, None] + [members for _, _, members in parts]).astype(np.uint32)
        sizes = np.concatenate([spans[:, 1] - spans[:, 0] for _, spans, _ in parts])
        log_sizes = np.log(sizes)[which].mean(axis=1)
        free = np.ones(X.shape[1], bool)

        def information(other: int) -> np.ndarray:
            """With a label or a picked feature. The values of picked features are never read, so are skipped."""
            if other < X.shape[1]:
                free[other] = False
            rows = np.argsort(which[other], kind="stable").astype(np.uint32)
            shared = mean_log_overlap(sets, which[: X.shape[1]], which[other], rows, free)
            return shared + np.log(len(X)) - log_sizes[: X.shape[1]] - log_sizes[other]

        relevance = np.sum([information(label) for label in range(X.shape[1], len(parts))], axis=0)
        return stepwise_order(relevance, size, information, average=True)


def _distinct(order: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct spans of sorted positions, and which of them each row has."""
    codes = spans[:, 0] * (len(order) + 1) + spans[:, 1]
    _, first, members = np.unique(codes, return_index=True, return_inverse=True)
    return order, spans[first], members[np.argsort(order)]
