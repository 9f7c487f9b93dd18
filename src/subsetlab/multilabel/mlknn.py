"""Multi-label k-nearest neighbours."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.multilabel.base import LabelClassifier


class MLkNN(LabelClassifier):
    """Multi-label k-nearest neighbours (Zhang and Zhou, 2007).

    For each label, Bayes' rule turns the number of a row's neighbours that have it into a probability.
    Distances are Euclidean, a training row is not its own neighbour, and ties go to the lower index.

    Parameters
    ----------
    n_neighbors : int, default=10
        How many training rows are asked.
    smoothing : float, default=1.0
        Added to every count, so that no probability is 0 or 1.

    Examples
    --------
    >>> from subsetlab.multilabel import MLkNN
    >>> model = MLkNN(n_neighbors=1).fit([[0], [1], [10], [11]], [[1], [0], [1], [0]])
    >>> model.predict_proba([[0.1]]).tolist()
    [[0.25]]
    """

    def __init__(self, n_neighbors: int = 10, smoothing: float = 1.0) -> None:
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing

    def fit(self, X: Any, y: Any) -> "MLkNN":
        """``y`` is a label matrix of shape (n_samples, n_labels)."""
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.smoothing, "smoothing", Real, min_val=0, include_boundaries="neither")
        self._X, self._Y = self._training_data(X, y)
        smoothing, bins = self.smoothing, self.n_neighbors + 1
        self.prior_ = (smoothing + self._Y.sum(axis=0)) / (2 * smoothing + len(self._Y))
        counts = self._count(None)
        # For each label, tally the counts of the rows without it, and then of those with it.
        cells = (counts + bins * self._Y).T
        tallies = np.array([np.bincount(label, minlength=2 * bins) for label in cells])
        tallies = smoothing + tallies.reshape(-1, 2, bins)
        if_absent, if_present = (tallies / tallies.sum(axis=2, keepdims=True)).transpose(1, 2, 0)
        present, absent = self.prior_ * if_present, (1 - self.prior_) * if_absent
        #: Shape (n_neighbors + 1, n_labels): the posterior for each count of positive neighbours.
        self.posterior_ = present / (present + absent)
        #: For the training rows, each judged by its neighbours and not by itself.
        self.training_probabilities_ = np.take_along_axis(self.posterior_, counts, axis=0)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each label, of shape (n_samples, n_labels)."""
        check_is_fitted(self, "posterior_")
        return np.take_along_axis(self.posterior_, self._count(self._dense(X, reset=False)), axis=0)

    def predict(self, X: Any) -> np.ndarray:
        """1 where the probability is above one half."""
        return (self.predict_proba(X) > 0.5).astype(int)

    def _count(self, queries: np.ndarray | None) -> np.ndarray:
        return self._Y[nearest_neighbors(self._X, self.n_neighbors, queries)[0]].sum(axis=1)
