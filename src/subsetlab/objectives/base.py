"""What the losses share: checked input, and one call for many masks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import check_array

from subsetlab.basics.preprocessing import dense

Objective = Callable[[np.ndarray], np.ndarray]


def check_data(X: Any) -> np.ndarray:
    """``X`` as a dense, finite float matrix."""
    X = check_array(X, accept_sparse="csr", dtype=float, ensure_min_samples=2, input_name="X")
    return dense(X)


def check_masks(masks: Any, n_features: int) -> np.ndarray:
    """``masks`` as a boolean (m, d) array without an empty row."""
    masks = np.atleast_2d(masks)
    if masks.ndim != 2 or masks.shape[1] != n_features:
        raise ValueError(f"Masks need the shape (m, {n_features}); got {masks.shape}.")
    if masks.dtype != bool and not np.isin(masks, (0, 1)).all():
        raise ValueError("Masks hold True and False, not column indices.")
    if not masks.any(axis=1).all():
        raise ValueError(f"Mask {masks.any(axis=1).argmin()} is empty; a subset needs at least one column.")
    return np.ascontiguousarray(masks, dtype=bool)


class SubsetLoss:
    """A loss that scores one subset at a time: set ``n_features`` and write ``loss``.

    A class may also declare ``reference``, the loss of a useless subset, from which a study measures the
    hypervolume of a front. Without it, the study derives one from the losses of random subsets.
    """

    n_features: int

    def loss(self, columns: np.ndarray) -> float:
        """The loss of the subset with these column indices."""
        raise NotImplementedError

    def __call__(self, masks: Any) -> np.ndarray:
        """Boolean masks of shape (m, d) to m losses; lower is better."""
        return np.array([self.loss(np.flatnonzero(mask)) for mask in check_masks(masks, self.n_features)])
