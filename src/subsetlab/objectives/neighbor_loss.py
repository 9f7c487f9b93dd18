"""A non-linear reconstruction loss."""

from typing import Any

import numpy as np

from subsetlab.basics.samples import draw_seed, sample_rows
from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.objectives.base import SubsetLoss, check_data
from subsetlab.objectives.pca_loss import principal_scores

_MAX_ROWS = 2000


class NeighborLoss(SubsetLoss):
    """Neighbour loss, a non-linear form of PCA loss of our own; its short name is "neighbor_loss".

    It needs no labels. The linear fit is replaced by the mean over each row's neighbours in the chosen columns.
    A row is not its own neighbour, so useless columns score about ``1 + 1 / n_neighbors``.
    Above 2,000 rows, one seeded sample of 2,000 is used.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        Taken as given: standardise it first if the columns have different units.
    n_components : int or float, default=0.95
        How many principal components are to be rebuilt, or the share of the variance that they hold.
    n_neighbors : int, default=10
        How many of the nearest rows are averaged.
    random_state : int, default=0
        Seeds the sample of rows.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.objectives import NeighborLoss
    >>> x = np.linspace(-1, 1, 200)
    >>> NeighborLoss(np.column_stack([x, x**2]), n_components=2)([[True, False]]).round(2).tolist()
    [0.0]
    """

    reference = 1.0  # what predicting the mean scores, without any column

    def __init__(
        self, X: Any, n_components: float = 0.95, n_neighbors: int = 10, random_state: Any = 0
    ) -> None:
        X = check_data(X)
        self.X = X[sample_rows(len(X), _MAX_ROWS, draw_seed(random_state))]
        self.n_features, self.n_neighbors = X.shape[1], n_neighbors
        scores = principal_scores(self.X, n_components)
        self._scores = scores / np.linalg.norm(scores)

    def loss(self, columns: np.ndarray) -> float:
        neighbors, _ = nearest_neighbors(self.X[:, columns], self.n_neighbors)
        rebuilt = sum(self._scores[rank] for rank in neighbors.T) / self.n_neighbors
        return np.sum((self._scores - rebuilt) ** 2)
