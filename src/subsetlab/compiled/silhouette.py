"""The distances between all rows, in float32, and the mean silhouette of a clustering."""

from typing import Any

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, load, multiply_add, padded, splat, square_root, store


@kernel
def distance_matrix(points: np.ndarray) -> np.ndarray:
    """From differences, not inner products: in float32 those would put equal rows 1e-4 apart."""
    n_rows, n_features = points.shape
    width = padded(n_rows, 64)
    distances, block = aligned(n_rows, width, np.float32), aligned(n_features, 64, np.float32)
    for start in range(0, width, 64):
        for feature in range(n_features):
            for lane in range(64):
                block[feature, lane] = points[min(start + lane, n_rows - 1), feature]
        for row in range(0, n_rows, 2):
            other = min(row + 1, n_rows - 1)
            a = b = c = d = e = f = g = h = splat(np.float32(0))
            for feature in range(n_features):
                first, second = splat(points[row, feature]), splat(points[other, feature])
                a, e = _add_squares(a, e, load(block, feature, 0), first, second)
                b, f = _add_squares(b, f, load(block, feature, 16), first, second)
                c, g = _add_squares(c, g, load(block, feature, 32), first, second)
                d, h = _add_squares(d, h, load(block, feature, 48), first, second)
            for offset, upper, lower in ((0, a, e), (16, b, f), (32, c, g), (48, d, h)):
                store(distances, row, start + offset, square_root(upper))
                store(distances, other, start + offset, square_root(lower))
    return distances


@kernel(inline="always")
def _add_squares(first_sum: Any, second_sum: Any, values: Any, first: Any, second: Any) -> tuple:
    first, second = values - first, values - second
    return multiply_add(first, first, first_sum), multiply_add(second, second, second_sum)


@kernel(error_model="numpy", fastmath={"nnan", "nsz"})
def mean_silhouette(labels: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> float:
    """From one labelling's ``cluster_sums``. With fewer than two clusters it is 0."""
    n_rows = len(labels)
    if np.count_nonzero(sizes) < 2:
        return 0.0
    outside = np.full(n_rows, np.inf)
    for cluster in range(len(sizes)):
        if sizes[cluster]:
            for row in range(n_rows):
                mean = np.inf if labels[row] == cluster else sums[cluster, row] / sizes[cluster]
                outside[row] = min(outside[row], mean)
    total = 0.0
    for row in range(n_rows):
        inside = sums[labels[row], row] / max(sizes[labels[row]] - 1, 1)
        if sizes[labels[row]] > 1 and max(inside, outside[row]) > 0:
            total += (outside[row] - inside) / max(inside, outside[row])
    return total / n_rows
