"""The study's selector for classes."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import dense, standardize
from subsetlab.basics.ranks import rank_columns
from subsetlab.basics.targets import Target
from subsetlab.basics.ties import first_best
from subsetlab.selectors.base import merge
from subsetlab.selectors.blend.base import TREE_COLUMNS, Blend, BlendInput
from subsetlab.selectors.blend.elimination import elimination_order

# Trees that stop at nodes of this many rows give less of their importance to noise.
_SMALLEST_NODE = 20
# Near copies are moved back among this many of the first columns.
_SPREAD_COLUMNS = 100
# At this power a correlation of 0.7 hardly counts, and one of 0.98 almost as much as a copy.
_LIKENESS_POWER = 6


class BlendClasses(Blend):
    """Recursive elimination with extremely randomised trees, for predicting classes. It needs labels.

    It works on the columns' ranks, in three stages.

    1. All pairs of columns are scanned for those that matter only together, as in an exclusive or. The product
       of such a pair competes as one more column.
    2. Round after round, the least important columns are dropped. Importance comes from extremely randomised
       trees, which see curves and interactions. Earlier rounds count too, which makes the choice more stable.
    3. A column that is nearly a copy of a better one is moved back.

    Rare classes are given more weight. The order of the rows and of the columns does not change the picks,
    except between columns with equal ranks. Sparse input stays sparse. The method is this project's own; its
    trees follow Geurts, Ernst and Wehenkel (2006).

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep; half of them if None.
    find_size : bool, default=False
        If no size is given, keep a number of columns that held-out rows find about as good as the best
        number. That takes five more fits, on folds that do depend on the order of the rows.
    n_trees : int, default=200
        The trees grown in each round of elimination. A table of under 400 rows gets up to eight times as many.
    memory : float, default=0.7
        How much the earlier rounds count, where the present one counts 1.
    copy_penalty : float, default=0.9
        From 0 to 1. An exact copy of a better column loses this share of its score, which is 1 over its place.
    max_rows : int, default=2000
        The most rows that a round sees.
    random_state : int, default=0
        Seeds the trees and the samples of rows.

    Notes
    -----
    The elimination starts from the 1,000 columns that look best on their own or to a greedy ridge regression.
    Pairs are sought among at most 20,000 columns, and for the three largest classes. Three or more columns that
    say nothing until all are known are found only if the trees happen on them, which needs a narrow table. Of
    more than 20,000 rows a sample is used, which spares the rare classes.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import BlendClasses
    >>> X = np.random.default_rng(0).normal(size=(300, 40))
    >>> y = (X[:, 3] > 0) ^ (X[:, 17] > 0)
    >>> BlendClasses(2).fit(X, y).get_support(indices=True).tolist()
    [3, 17]
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        find_size: bool = False,
        n_trees: int = 200,
        memory: float = 0.7,
        copy_penalty: float = 0.9,
        max_rows: int = 2000,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.find_size = find_size
        self.n_trees = n_trees
        self.memory = memory
        self.copy_penalty = copy_penalty
        self.max_rows = max_rows
        self.random_state = random_state

    def _target(self, y: Any) -> Target:
        return Target.of_classes(y)

    def _blend(self, table: BlendInput, size: int, generator: np.random.Generator) -> np.ndarray:
        check_scalar(self.memory, "memory", Real, min_val=0)
        check_scalar(self.copy_penalty, "copy_penalty", Real, min_val=0, max_val=1)
        pool = table.screened[:TREE_COLUMNS]
        products = [_product(table.ranks, pair) for pair in table.pairs]
        candidates = np.column_stack([dense(table.ranks[:, pool]), *products])
        members = [[column] for column in pool] + table.pairs
        survival = elimination_order(
            candidates,
            table.target,
            self.n_trees,
            self.max_rows,
            generator,
            memory=self.memory,
            smallest_node=_SMALLEST_NODE,
        )
        best = survival[:_SPREAD_COLUMNS]
        widths = np.array([len(members[candidate]) for candidate in best])
        spread = best[_spread_order(candidates[:, best], widths, self.copy_penalty)]
        return merge(*(members[candidate] for candidate in merge(spread, survival)))


def _product(ranks: Any, pair: list[int]) -> np.ndarray:
    first, second = standardize(dense(ranks[:, pair])).T
    return dense(rank_columns((first * second).round(9)[:, None]))


def _spread_order(columns: np.ndarray, widths: np.ndarray, copy_penalty: float) -> list[int]:
    """Columns that come best first, with near copies moved back. So is a pair, as it fills two places."""
    columns = standardize(columns)
    likeness = (columns.T @ columns / len(columns)) ** _LIKENESS_POWER
    scores = 1 / (1 + np.arange(len(widths))) / widths
    closest = np.zeros(len(widths))
    order: list[int] = []
    while len(order) < len(widths):
        gains = scores * (1 - copy_penalty * closest)
        gains[order] = -1
        order.append(first_best(gains))
        closest = np.maximum(closest, likeness[order[-1]])
    return order
