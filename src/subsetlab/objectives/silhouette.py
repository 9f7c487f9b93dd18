"""Minus the best mean silhouette of k-means clusterings."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import center, draw_seed, sample_rows
from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, load, multiply_add, padded, splat, square_root, store
from subsetlab.objectives.base import SubsetLoss, check_data
from subsetlab.objectives.kmeans import cluster_sums, kmeans, starting_rows

MAX_ROWS = 2000


def usable_counts(cluster_counts: Iterable[int], n_rows: int) -> np.ndarray:
    """The numbers of clusters for which a silhouette exists."""
    counts = list(cluster_counts)
    if not counts or not all(isinstance(count, Integral) and count >= 2 for count in counts):
        raise ValueError(f"cluster_counts needs whole numbers from 2; got {counts}.")
    if min(counts) >= n_rows:
        raise ValueError(f"A silhouette of {min(counts)} clusters needs more rows than n_samples={n_rows}.")
    return np.array([count for count in counts if count < n_rows])


class Silhouette(SubsetLoss):
    """Minus the best mean silhouette of k-means on the chosen columns; its short name is "silhouette".

    It needs no labels. It prefers few columns whatever they hold, and often does worse than a random subset.
    Above 2,000 rows, one seeded sample of 2,000 is used. A subset whose rows are all equal scores 0.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        Taken as given: standardise it first if the columns have different units.
    cluster_counts : iterable of int, default=range(2, 11)
        The numbers of clusters, k, that k-means tries. The best silhouette among them counts.
    random_state : int, default=0
        Fixes the k-means++ start of each k.

    References
    ----------
    Rousseeuw (1987) for the silhouette; Cherpitel et al. (2026), arXiv 2605.21561, for the loss.

    Examples
    --------
    >>> from subsetlab.objectives import Silhouette
    >>> coin_flips = [[0], [1], [1], [0], [1], [0]]
    >>> Silhouette(coin_flips)([[True]]).tolist()
    [-1.0]
    """

    reference = 0.0

    def __init__(self, X: Any, cluster_counts: Iterable[int] = range(2, 11), random_state: Any = 0) -> None:
        X, seed = check_data(X), draw_seed(random_state)
        self.X = center(X[sample_rows(len(X), MAX_ROWS, seed)])
        self.n_features = X.shape[1]
        self.counts = usable_counts(cluster_counts, len(self.X))
        generator = np.random.default_rng(seed)
        self._draws = [generator.random((count, 2 + int(np.log(count)))) for count in self.counts]

    def clusterings(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The k-means labels of centred ``points`` and their mean silhouette, for each k."""
        # The silhouette has no unit, so rescale to keep float32 from overflow and underflow.
        points = np.ascontiguousarray(points / (np.abs(points).max() or 1.0), dtype=np.float32)
        distances = _distances(points)
        labels = kmeans(distances, [starting_rows(distances, draws) for draws in self._draws])
        sums, sizes = cluster_sums(distances, labels, self.counts, False)
        return labels, np.array([_mean_silhouette(*run) for run in zip(labels, sums, sizes, strict=True)])

    def loss(self, columns: np.ndarray) -> float:
        return -self.clusterings(self.X[:, columns])[1].max()


@kernel
def _distances(points: np.ndarray) -> np.ndarray:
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
def _mean_silhouette(labels: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> float:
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
