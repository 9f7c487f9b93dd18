"""The share of a target that a linear fit on the chosen columns leaves unexplained."""

from functools import cached_property
from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import center, standardize
from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, load, multiply_add, padded, splat, store
from subsetlab.objectives.base import check_data, check_masks

# Above this many columns XᵀX (128 MB) is not stored; its blocks are made on demand.
_STORED_COLUMNS = 4000
# Normal equations lose about eps / pivot. Below this pivot the columns themselves are used instead.
_SAFE_PIVOT = 1e-6
# What is left of a unit column that depends on earlier ones is shorter than this.
_DEPENDENT = 1e-10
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
            losses[unsafe] = _orthogonal_loss(*self._reduced, np.flatnonzero(masks[unsafe]))
        return np.clip(losses, 0.0, 1.0)

    def _from_gram(self, masks: np.ndarray) -> np.ndarray:
        """Losses by Cholesky factors, and NaN where those cannot be trusted.

        XᵀX cannot tell a column that is an exact sum of others, and adds nothing, from one that differs in
        its ninth digit, and adds a whole direction. So the factorisation skips both, and returns a linear
        relation that holds only if all skipped columns are of the first kind. The columns themselves test it.
        """
        losses, suspects, relations = _cholesky_losses(self.gram, self.cross, masks, self._mix)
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


@kernel(error_model="numpy")
def _cholesky_losses(
    gram: np.ndarray, cross: np.ndarray, masks: np.ndarray, mix: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Factor [XᵀX | XᵀT] of each subset by rows; its right part then holds the fit.

    Returns the losses, the indices of the masks in which a column was skipped, and a relation for each of those.
    """
    n_masks, n_features = masks.shape
    n_targets = cross.shape[1]
    losses = np.empty(n_masks)
    suspects, relations, n_suspects = np.empty(n_masks, np.intp), np.empty((n_masks, n_features)), 0
    chosen, kept = np.empty(n_features + 1, np.uintp), np.empty(n_features, np.intp)
    weights = np.empty(n_features)
    most = masks.sum(axis=1).max() if n_masks else 0
    # An odd number of cache lines a row spreads a column over the cache.
    rows = aligned(most, padded(most + n_targets, 16) + 40, np.float64)
    for index in range(n_masks):
        size = 0
        for column in range(n_features):
            chosen[size] = column
            size += masks[index, column]
        for row in range(size):
            for lane in range(32):  # what lies past the row's end is computed too, so keep it finite
                rows[row, np.uintp(size + n_targets + lane)] = 0.0
            for other in range(row // 8 * 8, size):
                rows[row, np.uintp(other)] = gram[chosen[row], chosen[other]]
            for target in range(n_targets):
                rows[row, np.uintp(size + target)] = cross[chosen[row], target]
        explained, rank = _factor(rows, size, size + n_targets, kept)
        losses[index] = 1.0 - explained
        if rank < size:
            for place in range(size):
                weights[place] = mix[chosen[place]]
            _cancel_skipped(rows, size, kept[:rank], weights)
            relations[n_suspects] = 0.0
            for place in range(size):
                relations[n_suspects, chosen[place]] = weights[place]
            suspects[n_suspects] = index
            n_suspects += 1
    return losses, suspects[:n_suspects], relations[:n_suspects]


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _factor(rows: np.ndarray, size: int, width: int, kept: np.ndarray) -> tuple[float, int]:
    """The explained share, and how many columns had a safe pivot. ``kept`` lists those; their rows move up."""
    rank = 0
    for row in range(size):
        scale = splat(0.0)
        for start in range(row // 8 * 8, width, 32):
            a, b = load(rows, row, start), load(rows, row, start + 8)
            c, d = load(rows, row, start + 16), load(rows, row, start + 24)
            for above in range(rank):
                factor = splat(-rows[above, row])
                a = multiply_add(factor, load(rows, above, start), a)
                b = multiply_add(factor, load(rows, above, start + 8), b)
                c = multiply_add(factor, load(rows, above, start + 16), c)
                d = multiply_add(factor, load(rows, above, start + 24), d)
            if start <= row:
                store(rows, rank, start, a)
                if rows[rank, row] < _SAFE_PIVOT:
                    break
                scale = splat(1.0 / np.sqrt(rows[rank, row]))
            store(rows, rank, start, a * scale)
            store(rows, rank, start + 8, b * scale)
            store(rows, rank, start + 16, c * scale)
            store(rows, rank, start + 24, d * scale)
        else:
            kept[rank] = row
            rank += 1
    explained = 0.0
    for row in range(rank):
        for column in range(size, width):
            explained += rows[row, np.uintp(column)] ** 2
    return explained, rank


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _cancel_skipped(rows: np.ndarray, size: int, kept: np.ndarray, weights: np.ndarray) -> None:
    """Back-substitution: set the kept columns' weights so that they cancel the skipped ones as far as they can."""
    for row in range(len(kept) - 1, -1, -1):
        pivot, total = kept[row], 0.0
        for place in range(pivot + 1, size):
            total += rows[row, np.uintp(place)] * weights[np.uintp(place)]
        weights[pivot] = -total / rows[row, pivot]


@kernel(fastmath={"reassoc", "contract"})
def _orthogonal_loss(columns: np.ndarray, target: np.ndarray, chosen: np.ndarray) -> float:
    """Gram-Schmidt that skips dependent columns."""
    length = columns.shape[1]
    basis = np.zeros((min(len(chosen), length) + 1, length))
    rank = 0
    for column in chosen:
        vector = basis[rank]
        for position in range(length):
            vector[position] = columns[column, position]
        norm = 1.0
        for _ in range(2):
            for earlier in range(rank):
                overlap = 0.0
                for position in range(length):
                    overlap += basis[earlier, position] * vector[position]
                for position in range(length):
                    vector[position] -= overlap * basis[earlier, position]
            norm = np.sqrt(np.dot(vector, vector))
            # Only a column that lost most of its length needs a second pass to stay orthogonal.
            if norm > 0.01:
                break
        if norm > _DEPENDENT and rank < length:
            vector /= norm
            rank += 1
    fit = (basis[: max(rank, 1)] @ target).ravel()
    return 1.0 - np.dot(fit, fit)
