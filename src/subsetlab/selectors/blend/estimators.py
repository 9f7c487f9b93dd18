"""Selectors for classes and for a number, which blend the advice of trees, a linear model and neighbours."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import column_variances, dense, standardize
from subsetlab.basics.ranks import rank_columns
from subsetlab.basics.samples import draw_seed, sample_by_group
from subsetlab.basics.targets import Target
from subsetlab.selectors.base import descending
from subsetlab.selectors.blend.elimination import elimination_order
from subsetlab.selectors.blend.forward_search import RIDGE, ForwardSearch
from subsetlab.selectors.blend.pairs import interacting_pairs
from subsetlab.selectors.blend.targets import groups_of, tamed_columns, tamed_target
from subsetlab.selectors.greedy.forward_loss import ForwardLoss, least_squares_loss
from subsetlab.selectors.greedy.order import greedy_order
from subsetlab.selectors.sizing import SizeFinder

#: Of a longer table, a sample of this many rows is used.
MAX_ROWS = 20_000
# How many columns the trees see, and how many the forward search chooses among.
_TREE_COLUMNS = 1000
_SEARCH_COLUMNS = 200
_LINEAR_STEPS = 50
# Pairs are sought for this many classes, the largest.
_PAIRED_CLASSES = 3


class _Blend(SizeFinder):
    uses_labels = True
    nested = True
    keeps_sparse = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        find_size: bool = False,
        n_trees: int = 50,
        n_steps: int = 20,
        caution: float = 10.0,
        max_rows: int = 2000,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.find_size = find_size
        self.n_trees = n_trees
        self.n_steps = n_steps
        self.caution = caution
        self.max_rows = max_rows
        self.random_state = random_state

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        check_scalar(self.n_trees, "n_trees", Integral, min_val=1)
        check_scalar(self.n_steps, "n_steps", Integral, min_val=0)
        check_scalar(self.caution, "caution", Real, min_val=0)
        check_scalar(self.max_rows, "max_rows", Integral, min_val=10)
        generator = np.random.default_rng(draw_seed(self.random_state))
        target, extremes = tamed_target(X, self._target(y))
        if X.shape[0] > MAX_ROWS:
            rows = sample_by_group(groups_of(target), MAX_ROWS, generator, extremes)
            X, target, extremes = X[rows], target.take(rows), extremes[rows]

        ranks = rank_columns(X)
        # Standardised, so that a rare class counts as much as a common one.
        outputs = standardize(target.outputs)
        loss = ForwardLoss(ranks, outputs)
        pairs = interacting_pairs(ranks, _largest_classes(outputs, target), generator)
        paired = [column for pair in pairs for column in pair]
        by_ridge = greedy_order(loss, min(_LINEAR_STEPS, X.shape[1]), ridge=RIDGE)

        screened = _merge(paired, by_ridge[:_LINEAR_STEPS], descending(_relevance(loss)))
        pool = np.sort(screened[:_TREE_COLUMNS])
        survival = elimination_order(ranks[:, pool], target, self.n_trees, self.max_rows, generator, extremes)
        by_trees = _merge(pool[survival], screened)
        blended = descending(1 / (3 + np.argsort(by_trees)) + 1 / (3 + np.argsort(by_ridge)))

        pool = _merge(blended[:_SEARCH_COLUMNS], paired)
        places = {column: place for place, column in enumerate(pool.tolist())}
        rows = sample_by_group(groups_of(target), self.max_rows, generator, extremes)
        search = ForwardSearch.start(tamed_columns(dense(X[:, pool])), target, rows)
        picks = search.run(
            min(size, self.n_steps),
            self.caution,
            by_trees=[places[column] for column in by_trees.tolist() if column in places],
            pairs=[[places[column] for column in pair] for pair in pairs],
        )
        return _merge(pool[picks], blended)


def _merge(*orders: Any) -> np.ndarray:
    """One order after the other, without repeats."""
    joined = np.concatenate(orders).astype(int)
    return joined[np.sort(np.unique(joined, return_index=True)[1])]


def _largest_classes(outputs: np.ndarray, target: Target) -> np.ndarray:
    if outputs.shape[1] == 1:
        return outputs
    return outputs[:, descending(np.bincount(target.y))[:_PAIRED_CLASSES]]


def _relevance(loss: ForwardLoss) -> np.ndarray:
    """The share of the target that a column's ranks explain in a straight line or, if more, in a U."""
    straight = np.sum(loss.cross**2, axis=1)
    if not isinstance(loss.table, np.ndarray):  # the ranks of a mostly empty column have no middle
        return straight
    bent = np.abs(loss.table - loss.table.mean(axis=0))
    squares = len(bent) * column_variances(bent)
    return np.maximum(straight, np.sum((bent.T @ loss.target) ** 2, axis=1) / (squares + 1e-9))


class BlendClasses(_Blend):
    """A blend of trees, ridge regression and nearest neighbours, for predicting classes. It needs labels.

    It works in three stages.

    1. Two orders are made from the columns' ranks: one by recursive elimination with extremely randomised
       trees, which see curves and interactions, and one by greedy ridge regression, which avoids redundant
       columns. Their reciprocal ranks are added, to give the blended order.
    2. All pairs of columns are scanned for those that matter only together, as in an exclusive or.
    3. A forward search picks the first columns. At each step it tries the next few of each order, and the
       pairs, and scores them by the leave-one-out predictions of a ridge regression and of nearest neighbours.
       It departs from the blended order only for a gain that is large for the number of rows.

    Every class counts alike in the scores, however rare it is. Sparse input stays sparse. The method is this
    project's own; its trees follow Geurts, Ernst and Wehenkel (2006).

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep; half of them if None.
    find_size : bool, default=False
        If no size is given, keep the fewest columns that held-out rows show to be about as good as the best
        number, and as all. That takes five more fits.
    n_trees : int, default=50
        The trees grown in each round of elimination. A table of under 400 rows gets up to eight times as many.
    n_steps : int, default=20
        How many columns the forward search picks. Later ones follow the blended order.
    caution : float, default=10.0
        How much better a column must score to be picked ahead of its place in the blended order. At 0 the
        search trusts its scores fully. Its effect fades as the rows grow.
    max_rows : int, default=2000
        The most rows that the trees and the neighbours see. The neighbours' time and memory grow with its square.
    random_state : int, default=0
        Seeds the trees and the samples of rows.

    Notes
    -----
    The trees see the 1,000 columns that look best on their own or to the ridge regression. Pairs are sought
    among at most 20,000 columns, and for the three largest classes. Three or more columns that say nothing
    until all are known are found only if the trees happen on them, which needs a narrow table. Of more than
    20,000 rows a sample is used, which spares the rare classes.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import BlendClasses
    >>> X = np.random.default_rng(0).normal(size=(300, 40))
    >>> y = (X[:, 3] > 0) ^ (X[:, 17] > 0)
    >>> BlendClasses(2).fit(X, y).get_support(indices=True).tolist()
    [3, 17]
    """

    def _target(self, y: Any) -> Target:
        return Target.of_classes(y)


class BlendNumber(_Blend):
    """A blend of trees, ridge regression and nearest neighbours, for predicting a number. It needs the target.

    The method, its parameters and its limits are those of :class:`BlendClasses`, with two differences. Far
    outliers of the target are pulled in first, unless a column explains them. The search's ridge regression chooses
    its own penalty by leave-one-out error, as a number can depend on small differences between similar columns.
    Sparse input stays sparse. A target of several numbers is left to the method of ``GreedyLeastSquares``.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import BlendNumber
    >>> X = np.random.default_rng(0).normal(size=(300, 40))
    >>> y = X[:, 3] + X[:, 17] ** 2
    >>> BlendNumber(2).fit(X, y).get_support(indices=True).tolist()
    [3, 17]
    """

    def _target(self, y: Any) -> Target:
        return Target.of_number(y)

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        target = self._target(y)
        if target.is_one_number:
            return super()._order(X, y, size)
        return greedy_order(least_squares_loss(X, target.y), size)
