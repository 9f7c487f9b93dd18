"""BlendNumber's last stage: forward selection, scored by two leave-one-out models."""

import numpy as np
from sklearn.linear_model import RidgeCV

from subsetlab.selectors.base import descending
from subsetlab.selectors.blend.leave_one_out import NeighborModel, RidgeModel

# The trees and the ridge regression each offer this many columns at a step.
_OFFERS = 6


def forward_search(
    X: np.ndarray, y: np.ndarray, rows: np.ndarray, pairs: list[list[int]], n_steps: int, share: float
) -> list[int]:
    """Picks among columns that come in the trees' order. The neighbours see ``rows``, and count for ``share``."""
    # The penalty for each row with the least leave-one-out error. It is not fixed, as a number can be all but
    # exactly linear in columns that hardly differ, as in spectra.
    penalty = RidgeCV(np.geomspace(0.01, 1e4, 13)).fit(X[:, :100], y).alpha_ / len(X)
    ridge, neighbors = RidgeModel(X, y, penalty), NeighborModel(X[rows], y[rows])
    picks: list[int] = []
    score = 0.0
    while len(picks) < min(n_steps, X.shape[1]):
        from_ridge = [column for column in descending(ridge.gains()).tolist() if column not in picks]
        from_trees = [column for column in range(X.shape[1]) if column not in picks]
        moves = [[column] for column in sorted({*from_trees[:_OFFERS], *from_ridge[:_OFFERS]})]
        for pair in pairs:
            if missing := [column for column in pair if column not in picks]:
                moves.append(missing)

        scores = [(1 - share) * _score(ridge, move) + share * _score(neighbors, move) for move in moves]
        gains = (np.array(scores) - score) / [len(move) for move in moves]
        best = int(np.argmax(gains))
        score = scores[best]
        for column in moves[best]:
            ridge, neighbors = ridge.adding(column), neighbors.adding(column)
            picks.append(column)
    return picks


def _score(model: RidgeModel | NeighborModel, added: list[int]) -> float:
    """The model's leave-one-out score with these columns added."""
    for column in added[:-1]:
        model = model.adding(column)
    return model.score_with(added[-1])
