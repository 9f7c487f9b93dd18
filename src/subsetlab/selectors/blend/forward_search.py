"""The blend's last stage: forward selection, scored by two leave-one-out models."""

from dataclasses import dataclass

import numpy as np

from subsetlab.basics.targets import Target
from subsetlab.selectors.base import descending
from subsetlab.selectors.blend.leave_one_out import NeighborModel, RidgeModel, best_ridge

#: The penalty for each row, on standardised columns.
RIDGE = 0.3
# Each of the lists that the search draws on offers this many columns at a step.
_OFFERS = 3


@dataclass
class ForwardSearch:
    """Forward selection among columns that come in the blended order."""

    ridge: RidgeModel
    neighbors: NeighborModel

    @classmethod
    def start(cls, X: np.ndarray, target: Target, rows: np.ndarray) -> "ForwardSearch":
        # A number can be all but exactly linear in columns that hardly differ, as in spectra.
        penalty = best_ridge(X[:, :100], target.y) if target.is_one_number else RIDGE
        return cls(RidgeModel(X, target, penalty), NeighborModel(X[rows], target.take(rows)))

    def adding(self, columns: list[int]) -> "ForwardSearch":
        ridge, neighbors = self.ridge, self.neighbors
        for column in columns:
            ridge, neighbors = ridge.adding(column), neighbors.adding(column)
        return ForwardSearch(ridge, neighbors)

    def score_with(self, columns: list[int]) -> float:
        """The mean of the two models' leave-one-out scores, with these columns added."""
        *first, last = columns
        grown = self.adding(first)
        return (grown.ridge.score_with(last) + grown.neighbors.score_with(last)) / 2

    def run(self, n_steps: int, caution: float, by_trees: list[int], pairs: list[list[int]]) -> list[int]:
        n_rows, n_columns = self.ridge.X.shape
        search, score = self, 0.0
        picks: list[int] = []
        while len(picks) < min(n_steps, n_columns):
            blended = [column for column in range(n_columns) if column not in picks]
            from_trees = [column for column in by_trees if column not in picks]
            from_ridge = [
                column for column in descending(search.ridge.gains()).tolist() if column not in picks
            ]
            offered = sorted({*blended[:_OFFERS], *from_trees[:_OFFERS], *from_ridge[:_OFFERS]})
            moves = [[column] for column in offered]
            doubts = [np.log1p(blended.index(column) + from_trees.index(column)) for column in offered]
            for pair in pairs:
                if missing := [column for column in pair if column not in picks]:
                    moves.append(missing)
                    doubts.append(0.0)

            scores = np.array([search.score_with(move) for move in moves])
            gains = (scores - score) / [len(move) for move in moves]
            # Luck in a score grows with what is still unexplained, and shrinks with the rows.
            luck = np.sqrt(max(1 - scores.max(), 0.1)) / n_rows
            best = int(np.argmax(gains - caution * luck * np.array(doubts)))
            search, score = search.adding(moves[best]), scores[best]
            picks += moves[best]
        return picks
