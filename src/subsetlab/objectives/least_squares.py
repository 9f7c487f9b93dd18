"""The share of a target that a linear fit on the chosen columns leaves unexplained."""

from functools import cached_property
from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import center, standardize
from subsetlab.compiled.least_squares import cholesky_losses, orthogonal_loss
from subsetlab.objectives.base import check_data, check_masks

# Above this many columns XᵀX (128 MB) is not stored; its blocks are made on demand.
_STORED_COLUMNS = 4000
# Skipped columns are tested together, in one mix. The test is stricter, as their remainders may partly cancel.
_DEPENDENT_MIX = 1e-11


class LeastSquaresLoss:
    """Least-squares loss: the share of a numeric target's variance that the chosen columns cannot explain.

    For a centred target ``T`` it is ``‖T - fit of T on the chosen columns, with intercept‖² / ‖T‖²``, which
    is one minus the training R². It needs a target. For classes, use ``TargetLoss``.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The table whose columns are chosen.
    y : array-like of shape (n_samples,) or (n_samples, n_targets)
        The target, always read as numbers.

    Examples
    --------
    >>> from subsetlab.objectives import LeastSquaresLoss
    >>> X = [[1, 1], [2, -1], [3, -1], [4, 1]]
    >>> LeastSquaresLoss(X, [2, 4, 6, 8])([[True, False], [False, True]]).round(3).tolist()
    [0.0, 1.0]
    """

    reference = 1.0

    def __init__(self, X: Any, y: Any) -> None:
        X = check_data(X)
        target = center(check_data(np.reshape(y, (len(y), -1))))
        if len(target) != len(X):
            raise ValueError(f"X has {len(X)} rows, but the target has {len(target)}.")
        if not target.any():
            raise ValueError(f"There is nothing to explain: the target is the same in all {len(X)} rows.")
        self.n_features = X.shape[1]
        #: Centred columns of unit length (or zero), one a row.
        self.columns = np.ascontiguousarray(standardize(X).T)
        self.columns /= np.sqrt(len(X))
        self.target = target / np.linalg.norm(target)
        self.cross = self.columns @ self.target
        self.varies: np.ndarray = np.asarray(self.columns.any(axis=1))

    @cached_property
    def gram(self) -> np.ndarray:
        return self.columns @ self.columns.T

    def gram_rows(self, chosen: Any) -> np.ndarray:
        """Rows of XᵀX."""
        if self.n_features <= _STORED_COLUMNS:
            return self.gram[chosen]
        return self.columns[chosen] @ self.columns.T

    def __call__(self, masks: Any) -> np.ndarray:
        """Boolean masks of shape (m, d) to m losses between 0 and 1."""
        masks = check_masks(masks, self.n_features) & self.varies
        losses = np.full(len(masks), np.nan)
        if self.n_features <= _STORED_COLUMNS:
            losses = self._from_gram(masks)
        for unsafe in np.flatnonzero(np.isnan(losses)):
            losses[unsafe] = orthogonal_loss(*self._reduced, np.flatnonzero(masks[unsafe]))
        return np.clip(losses, 0.0, 1.0)

    def _from_gram(self, masks: np.ndarray) -> np.ndarray:
        """Losses by Cholesky factors, and NaN where those cannot be trusted.

        XᵀX cannot tell a column that is an exact sum of others, and adds nothing, from one that differs in
        its ninth digit, and adds a whole direction. So the factorisation skips both, and returns a linear
        relation that holds only if all skipped columns are of the first kind. The columns themselves test it.
        """
        losses, suspects, relations = cholesky_losses(self.gram, self.cross, masks, self._mix)
        if len(suspects):
            remainders = relations @ self._reduced[0]
            holds = np.einsum("ij,ij->i", remainders, remainders) < _DEPENDENT_MIX**2
            losses[suspects[~holds]] = np.nan
        return losses

    @cached_property
    def _mix(self) -> np.ndarray:
        """A weight for each column, without any pattern that the data could share."""
        return np.random.default_rng(0).uniform(1, 2, self.n_features)

    @cached_property
    def _reduced(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns and target in at most d coordinates, so that no evaluation costs more with more rows."""
        if len(self.target) <= self.n_features:
            return self.columns, self.target
        basis, triangle = np.linalg.qr(self.columns.T)
        return np.ascontiguousarray(triangle.T), basis.T @ self.target
