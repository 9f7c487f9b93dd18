"""Least-squares losses of many subsets: by Cholesky factors, and by Gram-Schmidt where those are not safe."""

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, load, multiply_add, padded, splat, store

# Normal equations lose about eps / pivot. Below this pivot the columns themselves are used instead.
_SAFE_PIVOT = 1e-6
# What is left of a unit column that depends on earlier ones is shorter than this.
_DEPENDENT = 1e-10


@kernel(error_model="numpy")
def cholesky_losses(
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
def orthogonal_loss(columns: np.ndarray, target: np.ndarray, chosen: np.ndarray) -> float:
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
