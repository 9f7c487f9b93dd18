import numpy as np

from subsetlab.selectors import Ranker


class Spread(Ranker):
    def _score(self, X, y, size):
        return np.ptp(X, axis=0)


def uncovered(X):
    overlap = np.corrcoef(X.T) ** 2
    return lambda masks: [1 - overlap[mask].max(axis=0).mean() for mask in masks]
