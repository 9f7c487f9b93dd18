"""The study's selector for a number."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.samples import sample_by_group
from subsetlab.basics.targets import Target
from subsetlab.selectors.base import merge
from subsetlab.selectors.blend.base import LINEAR_STEPS, TREE_COLUMNS, Blend, BlendInput
from subsetlab.selectors.blend.elimination import elimination_order
from subsetlab.selectors.blend.forward_search import forward_search
from subsetlab.selectors.blend.rare_columns import unproven_rare_columns
from subsetlab.selectors.blend.targets import groups_of, winsorized_columns
from subsetlab.selectors.greedy.forward_loss import least_squares_loss
from subsetlab.selectors.greedy.order import greedy_order

# The search chooses among this many of the trees' best columns, the screen's linear picks, and the pairs.
_SEARCHED_SURVIVORS = 150


class BlendNumber(Blend):
    """Forward selection that a ridge regression and nearest neighbours judge, for predicting a number.

    It needs the target, whose far outliers are pulled in first unless a column explains them. It has three stages.

    1. Recursive elimination with extremely randomised trees orders the columns' ranks. Trees see curves.
    2. All pairs of columns are scanned for those that matter only together.
    3. A forward search picks the first columns. At each step it tries the trees' next six, the six that would
       help a ridge regression most, and the pairs. It takes the one with which that regression and nearest
       neighbours best predict each row from all the others. The regression chooses its own penalty.

    A column that is the same in all but nine rows or fewer, and in all but 2.5% of them, can fit a few large targets
    by luck. The search skips it, unless those rows' targets are high or low beyond chance. It keeps its place among
    the later columns, which follow the trees' order.

    The order of the rows and of the columns does not change the picks, except between columns with equal ranks.
    Sparse input stays sparse. The limits are those of :class:`BlendClasses`. A target of several numbers is left
    to the method of ``GreedyLeastSquares``.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep; half of them if None.
    find_size : bool, default=False
        If no size is given, find one on held-out rows, as ``BlendClasses`` does.
    n_trees : int, default=50
        The trees grown in each round of elimination. A table of under 400 rows gets up to eight times as many.
    n_steps : int, default=20
        How many columns the forward search picks. Later ones follow the trees' order.
    neighbor_share : float, default=0.5
        How much the neighbours count in the search's score. The ridge regression has the rest.
    max_rows : int, default=2000
        The most rows that the trees and the neighbours see. The neighbours' time and memory grow with its square.
    random_state : int, default=0
        Seeds the trees and the samples of rows.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import BlendNumber
    >>> X = np.random.default_rng(0).normal(size=(300, 40))
    >>> y = X[:, 3] + X[:, 17] ** 2
    >>> BlendNumber(2).fit(X, y).get_support(indices=True).tolist()
    [3, 17]
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        find_size: bool = False,
        n_trees: int = 50,
        n_steps: int = 20,
        neighbor_share: float = 0.5,
        max_rows: int = 2000,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.find_size = find_size
        self.n_trees = n_trees
        self.n_steps = n_steps
        self.neighbor_share = neighbor_share
        self.max_rows = max_rows
        self.random_state = random_state

    def _target(self, y: Any) -> Target:
        return Target.of_number(y)

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        target = self._target(y)
        if target.is_one_number:
            return super()._order(X, y, size)
        return greedy_order(least_squares_loss(X, target.y), size)

    def _blend(self, table: BlendInput, size: int, generator: np.random.Generator) -> np.ndarray:
        check_scalar(self.n_steps, "n_steps", Integral, min_val=0)
        check_scalar(self.neighbor_share, "neighbor_share", Real, min_val=0, max_val=1)
        target, extremes = table.target, table.extremes
        by_trees = self._by_trees(table, generator)
        pool = merge(by_trees[:_SEARCHED_SURVIVORS], table.screened[:LINEAR_STEPS])
        is_unproven = unproven_rare_columns(dense(table.ranks[:, pool]), target.y, table.X.shape[1])
        if not is_unproven.all():
            pool = pool[~is_unproven]
        pool = merge(pool, *table.pairs)
        places = {column: place for place, column in enumerate(pool.tolist())}
        pairs = [[places[column] for column in pair] for pair in table.pairs]
        rows = sample_by_group(groups_of(target), self.max_rows, generator, extremes)
        columns = winsorized_columns(dense(table.X[:, pool]))
        picks = forward_search(columns, target.y, rows, pairs, min(size, self.n_steps), self.neighbor_share)
        return merge(pool[picks], by_trees)

    def _by_trees(self, table: BlendInput, generator: np.random.Generator) -> np.ndarray:
        """A step of its own, so that a variant can measure what the trees add."""
        seen = table.screened[:TREE_COLUMNS]
        ranks = table.ranks[:, seen]
        order = elimination_order(ranks, table.target, self.n_trees, self.max_rows, generator, table.extremes)
        return seen[order]
