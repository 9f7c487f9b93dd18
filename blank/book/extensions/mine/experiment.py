"""What makes the stored numbers. After an edit here, the runs that use this file are made again."""

import numpy as np

from subsetlab.selectors import Ranker


class Spread(Ranker):
    """Keep the features with the widest range."""

    uses_labels = False  # so y is None
    nested = True  # the order does not depend on the size, so one fit serves all sizes

    def _score(self, X: np.ndarray, y: np.ndarray | None, size: int) -> np.ndarray:
        return np.ptp(X, axis=0)
