"""Entropies of two-bin features and binary labels, for all pairs at once."""

import numpy as np
from scipy.special import entr


def binarize(X: np.ndarray) -> np.ndarray:
    """``x > median``. Where the median is also the maximum that would leave one bin, so it is ``x >= median``."""
    medians = np.median(X, axis=0)
    return np.where(medians < X.max(axis=0), medians < X, medians <= X)


def pair_counts(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The 2 x 2 table of every feature with every label, of shape (4, features, labels): 11, 10, 01, 00."""
    both = (features.T.astype(float) @ labels.astype(float)).astype(np.intp)
    feature_only, label_only = features.sum(axis=0)[:, None] - both, labels.sum(axis=0) - both
    return np.array([both, feature_only, label_only, len(features) - both - feature_only - label_only])


def _margins(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return counts[[0, 2]] + counts[[1, 3]], counts[[0, 1]] + counts[[2, 3]]


def shannon_information(counts: np.ndarray) -> np.ndarray:
    """Mutual information in nats, from ``pair_counts``."""
    shares = counts / counts[:, 0, 0].sum()
    first, second, joint = (entr(part).sum(axis=0) for part in (*_margins(shares), shares))
    return first + second - joint


def fuzzy_information(counts: np.ndarray, excess: bool = False) -> np.ndarray:
    """``E(X) + E(Y) - E(X, Y)`` with ``E = Σ p(1 - p)``; ``excess`` subtracts its value under independence."""
    shares = counts / counts[:, 0, 0].sum()
    first, second, joint = (np.sum(part * (1 - part), axis=0) for part in (*_margins(shares), shares))
    information = first + second - joint
    return information - first * second if excess else information
