"""What the two blends share: a sample of a long table, ranks, a fixed arrangement, pairs, and a screen."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.content_order import content_order
from subsetlab.basics.preprocessing import column_variances, standardize
from subsetlab.basics.ranks import rank_columns
from subsetlab.basics.samples import draw_seed, sample_by_group
from subsetlab.basics.targets import Target
from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.base import descending, merge
from subsetlab.selectors.blend.pairs import interacting_pairs
from subsetlab.selectors.blend.targets import groups_of, winsorized_target
from subsetlab.selectors.greedy.forward_loss import ForwardLoss
from subsetlab.selectors.greedy.order import greedy_order
from subsetlab.selectors.sizing import SizeFinder

#: Of a longer table, a sample of this many rows is used.
_SAMPLE_ROWS = 20_000
#: How many columns the trees see.
TREE_COLUMNS = 1000
#: So many of the screen's first columns are those of a greedy ridge regression.
LINEAR_STEPS = 50
# That regression's penalty for each row, on standardised columns.
_RIDGE = 0.3
# Pairs are sought for this many classes, the largest.
_PAIRED_CLASSES = 3


@dataclass
class BlendInput:
    """A table as a blend works on it."""

    X: Any
    ranks: Any
    target: Target
    #: The rows whose rare large value a sample must not lose.
    extremes: np.ndarray
    #: Columns that matter only together.
    pairs: list[list[int]]
    #: All columns, with those first that a ridge regression picks, and then by how they look alone.
    screened: np.ndarray


class Blend(SizeFinder):
    uses_labels = True
    nested = True
    keeps_sparse = True
    n_trees: int
    max_rows: int
    random_state: Any

    def _blend(self, table: BlendInput, size: int, generator: np.random.Generator) -> np.ndarray:
        """The best columns, in order. The screen orders the others."""
        raise NotImplementedError

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        check_scalar(self.n_trees, "n_trees", Integral, min_val=1)
        check_scalar(self.max_rows, "max_rows", Integral, min_val=10)
        generator = np.random.default_rng(draw_seed(self.random_state))
        target, extremes = winsorized_target(X, self._target(y))
        if X.shape[0] > _SAMPLE_ROWS:
            rows, _ = content_order(X, target.codes)
            rows = rows[sample_by_group(groups_of(target)[rows], _SAMPLE_ROWS, generator, extremes[rows])]
            X, target, extremes = X[rows], target.take(rows), extremes[rows]

        # Arranged by the ranks, so that a column's unit does not change the random draws either. The target
        # counts by its codes, as the last digits of a standardised number depend on the order of its rows.
        ranks = rank_columns(X)
        rows, columns = content_order(ranks, target.codes)
        X, ranks = X[np.ix_(rows, columns)], ranks[np.ix_(rows, columns)]
        target, extremes = target.take(rows), extremes[rows]

        # Standardised, so that a rare class counts as much as a common one.
        outputs = standardize(target.outputs)
        pairs = interacting_pairs(ranks, _largest_classes(outputs, target), generator)
        table = BlendInput(X, ranks, target, extremes, pairs, _screen(ForwardLoss(ranks, outputs)))
        return columns[merge(self._blend(table, size, generator), table.screened)]


def _largest_classes(outputs: np.ndarray, target: Target) -> np.ndarray:
    if outputs.shape[1] == 1:
        return outputs
    return outputs[:, descending(np.bincount(target.y))[:_PAIRED_CLASSES]]


def _screen(loss: ForwardLoss) -> np.ndarray:
    by_ridge = greedy_order(loss, min(LINEAR_STEPS, loss.n_features), ridge=_RIDGE)
    return merge(by_ridge[:LINEAR_STEPS], descending(merge_ties(_relevance(loss))))


def _relevance(loss: ForwardLoss) -> np.ndarray:
    """The share of the target that a column's ranks explain in a straight line or, if more, in a U."""
    straight = np.sum(loss.cross**2, axis=1)
    if not isinstance(loss.table, np.ndarray):  # the ranks of a mostly empty column have no middle
        return straight
    bent = np.abs(loss.table - loss.table.mean(axis=0))
    squares = len(bent) * column_variances(bent)
    return np.maximum(straight, np.sum((bent.T @ loss.target) ** 2, axis=1) / (squares + 1e-9))
