"""The Fisher score."""

from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import center
from subsetlab.basics.targets import class_codes
from subsetlab.selectors.base import Ranker


class FisherScore(Ranker):
    """The Fisher score: a feature's scatter between classes over its scatter within them. Needs labels.

    As in Duda, Hart and Stork's Pattern Classification (2001). Each feature is scored on its own.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> from subsetlab.selectors import FisherScore
    >>> FisherScore().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).scores_.tolist()
    [4.0]
    """

    uses_labels = True
    nested = True

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        y, X = class_codes(y), center(X)
        between, within = np.zeros((2, X.shape[1]))
        for code in range(y.max() + 1):
            rows = X[y == code]
            between += len(rows) * rows.mean(axis=0) ** 2
            within += len(rows) * rows.var(axis=0)
        # The floor keeps a column that separates the classes perfectly finite, and first.
        return between / np.maximum(within, np.finfo(float).eps * between)
