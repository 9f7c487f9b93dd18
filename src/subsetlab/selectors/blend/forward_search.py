"""BlendNumber's last stage: forward selection, scored by two leave-one-out models."""

from dataclasses import dataclass, replace

import numpy as np

from subsetlab.selectors.base import descending
from subsetlab.selectors.blend.leave_one_out import NeighborModel, RidgeModel, best_ridge

# The trees and the ridge regression each offer this many columns at a step.
_OFFERS = 6


@dataclass
class ForwardSearch:
    """Forward selection among columns that come in the trees' order."""

    ridge: RidgeModel
    neighbors: NeighborModel
    neighbor_share: float

    @classmethod
    def start(cls, X: np.ndarray, y: np.ndarray, rows: np.ndarray, neighbor_share: float) -> "ForwardSearch":
        # A number can be all but exactly linear in columns that hardly differ, as in spectra.
        penalty = best_ridge(X[:, :100], y)
        return cls(RidgeModel(X, y, penalty), NeighborModel(X[rows], y[rows]), neighbor_share)

    def adding(self, columns: list[int]) -> "ForwardSearch":
        ridge, neighbors = self.ridge, self.neighbors
        for column in columns:
            ridge, neighbors = ridge.adding(column), neighbors.adding(column)
        return replace(self, ridge=ridge, neighbors=neighbors)

    def score_with(self, columns: list[int]) -> float:
        """The weighted mean of the two models' leave-one-out scores, with these columns added."""
        *first, last = columns
        grown, share = self.adding(first), self.neighbor_share
        return (1 - share) * grown.ridge.score_with(last) + share * grown.neighbors.score_with(last)

    def run(self, n_steps: int, pairs: list[list[int]]) -> list[int]:
        n_columns = self.ridge.X.shape[1]
        search, score = self, 0.0
        picks: list[int] = []
        while len(picks) < min(n_steps, n_columns):
            by_ridge = descending(search.ridge.gains()).tolist()
            from_ridge = [column for column in by_ridge if column not in picks]
            from_trees = [column for column in range(n_columns) if column not in picks]
            moves = [[column] for column in sorted({*from_trees[:_OFFERS], *from_ridge[:_OFFERS]})]
            for pair in pairs:
                if missing := [column for column in pair if column not in picks]:
                    moves.append(missing)

            scores = np.array([search.score_with(move) for move in moves])
            gains = (scores - score) / [len(move) for move in moves]
            best = int(np.argmax(gains))
            search, score = search.adding(moves[best]), scores[best]
            picks += moves[best]
        return picks
