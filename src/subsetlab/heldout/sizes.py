"""How many columns to keep: the fewest that held-out rows show to be about as good as any larger number."""

import numpy as np
import pandas as pd

#: A loss of AUC or R² that is too small to matter.
MARGIN = 0.01
#: A greedy selector is asked for at most so many picks. Later columns follow by their last gain.
PICKS = 100
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_LARGE_SIZES = (200, 500)


def ladder(n_columns: int, smallest: int = 1) -> list[int]:
    """The sizes that are compared, from ``smallest`` up to all columns."""
    sizes = [*_SIZES, *(size for size in _LARGE_SIZES if 2 * size <= n_columns)]
    return sorted({smallest, n_columns, *(size for size in sizes if smallest < size < n_columns)})


def by_block(scores: pd.DataFrame, columns: str | list[str], value: str = "value") -> pd.DataFrame:
    """From a row for each ``Score``, a table with a row for each tested block.

    Blocks may differ in weight, as where one holds a rare large target. Each entry is moved toward or away from
    the weighted mean, so that a column's plain mean and standard error are those of all blocks pooled.
    """
    table = scores.pivot_table(value, "block", columns)
    weights = scores.groupby("block")["weight"].first()
    weights /= weights.mean()
    pooled = table.mul(weights, axis=0).mean()
    return pooled + (table - pooled).mul(weights, axis=0)


def enough(scores: pd.DataFrame, margin: float) -> tuple[int, int]:
    """The ``ranker`` and ``size`` to keep, from a row for each ``Score`` of each ``block``."""
    values = by_block(scores, ["size", "ranker"])
    means = values.mean()
    size, ranker = means.index[np.argmax(means >= means.max() - margin / 2)]
    return int(ranker), int(size)
