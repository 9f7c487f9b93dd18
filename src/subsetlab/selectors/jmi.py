"""Selection by joint mutual information."""

from typing import Any

import numpy as np
from scipy.special import entr

from subsetlab.basics.targets import class_codes
from subsetlab.selectors.base import Ranker, stepwise_order

_BINS = 5
#: Columns are counted in blocks of about so many cells, which stay in the processor's cache.
_BLOCK_CELLS = 100_000


class JMI(Ranker):
    """Joint mutual information (Yang and Moody, 1999). Needs classes.

    The first pick says most about the class y. Each later pick f has the highest ``Σₛ I(f,s;y)`` over the features s
    picked before, so it is judged by what it says together with each of them. A feature is cut into five bins of
    about equal frequency, with equal values in one bin. A feature of at most five values keeps them.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import JMI
    >>> X, y = load_digits(return_X_y=True)
    >>> JMI(10).fit_transform(X[:300], y[:300]).shape
    (300, 10)
    """

    uses_labels = True
    nested = True

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        classes = class_codes(y)
        bins = np.array([_binned(column) for column in X.T])
        relevance = _joint_information(bins, np.zeros_like(classes), classes)

        def redundancy(pick: int) -> np.ndarray:
            """The relevance less the mean of these is the mean of I(f,s;y)."""
            return relevance - _joint_information(bins, bins[pick], classes)

        return stepwise_order(relevance, size, redundancy, average=True)


def _binned(column: np.ndarray) -> np.ndarray:
    """Each cell's bin. Equal cells go where the middle one of them falls."""
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) > _BINS:
        middles = np.cumsum(counts) - counts / 2
        codes = (_BINS * middles / len(column))[codes]
    return codes.astype(np.uint8)


def _joint_information(bins: np.ndarray, partner: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """I(f,partner;classes) in nats, for each feature f. ``bins`` has a row for each feature."""
    n_rows, n_classes = len(classes), classes.max() + 1
    terms = entr(np.arange(n_rows + 1) / n_rows)
    table_size = n_classes * _BINS**2
    width = min(len(bins), max(1, _BLOCK_CELLS // max(n_rows, table_size)))
    # Where a row falls in each feature's table of class by partner's bin by own bin, but for its own bin.
    places = table_size * np.arange(width)[:, None] + _BINS * (_BINS * classes + partner)
    conditional_entropies = []
    for start in range(0, len(bins), width):
        block = bins[start : start + width]
        counts = np.bincount((places[: len(block)] + block).ravel(), minlength=len(block) * table_size)
        counts = counts.reshape(len(block), n_classes, -1)
        conditional_entropies.append(terms[counts].sum(axis=(1, 2)) - terms[counts.sum(axis=1)].sum(axis=1))
    return terms[np.bincount(classes)].sum() - np.concatenate(conditional_entropies)
