"""Minus the best mean silhouette of k-means clusterings."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import center
from subsetlab.basics.samples import draw_seed, sample_rows
from subsetlab.compiled.kmeans import cluster_sums, kmeans, starting_rows
from subsetlab.compiled.silhouette import distance_matrix, mean_silhouette
from subsetlab.objectives.base import SubsetLoss, check_data

MAX_CLUSTERED_ROWS = 2000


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
        self.X = center(X[sample_rows(len(X), MAX_CLUSTERED_ROWS, seed)])
        self.n_features = X.shape[1]
        self.counts = usable_counts(cluster_counts, len(self.X))
        generator = np.random.default_rng(seed)
        self._draws = [generator.random((count, 2 + int(np.log(count)))) for count in self.counts]

    def clusterings(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The k-means labels of centred ``points`` and their mean silhouette, for each k."""
        # The silhouette has no unit, so rescale to keep float32 from overflow and underflow.
        points = np.ascontiguousarray(points / (np.abs(points).max() or 1.0), dtype=np.float32)
        distances = distance_matrix(points)
        labels = kmeans(distances, [starting_rows(distances, draws) for draws in self._draws])
        sums, sizes = cluster_sums(distances, labels, self.counts, False)
        return labels, np.array([mean_silhouette(*run) for run in zip(labels, sums, sizes, strict=True)])

    def loss(self, columns: np.ndarray) -> float:
        return -self.clusterings(self.X[:, columns])[1].max()
