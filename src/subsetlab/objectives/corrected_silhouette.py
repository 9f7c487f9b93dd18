"""The silhouette, less what the same columns score when nothing ties them together."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from subsetlab.basics.samples import draw_seed
from subsetlab.objectives.silhouette import Silhouette


class CorrectedSilhouette(Silhouette):
    """Silhouette corrected for its bias in size, a loss of our own; its short name is "corrected_silhouette".

    It needs no labels. It is minus the largest excess, over the numbers of clusters, of the silhouette above
    that of the same columns shuffled one by one. The shuffled copy has the subset's size and each column's
    distribution, so neither earns anything: one column alone scores about 0.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        Taken as given: standardise it first if the columns have different units.
    cluster_counts : iterable of int, default=range(2, 11)
        The numbers of clusters that k-means tries.
    random_state : int, default=0
        Seeds the shuffle, the starts of k-means, and the sample that stands for more than 2,000 rows.

    Examples
    --------
    >>> from subsetlab.objectives import CorrectedSilhouette
    >>> coin_flips = [[0], [1], [1], [0], [1], [0]]
    >>> abs(CorrectedSilhouette(coin_flips)([[True]])).tolist()
    [0.0]
    """

    def __init__(self, X: Any, cluster_counts: Iterable[int] = range(2, 11), random_state: Any = 0) -> None:
        super().__init__(X, cluster_counts, random_state)
        self._shuffled = np.random.default_rng([draw_seed(random_state), 1]).permuted(self.X, axis=0)

    def loss(self, columns: np.ndarray) -> float:
        real, null = (self.clusterings(X[:, columns])[1] for X in (self.X, self._shuffled))
        return -(real - null).max()
