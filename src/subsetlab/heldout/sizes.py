"""How many columns to keep: the fewest that held-out rows show to be about as good as the best number, and as all."""

import pandas as pd

#: A loss of AUC or R² that is too small to matter.
MARGIN = 0.01
#: A greedy selector is asked for at most so many picks. Later columns follow by their last gain.
PICKS = 100
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_LARGE_SIZES = (200, 500)
#: With five blocks, this gives a one-sided 90% limit.
_STANDARD_ERRORS = 1.5
#: Where a larger share of the predictions tie, a size may be shown to be enough by its ``Score.fit``.
_TIED = 0.1
#: All columns lose much if they lose this share of what the best size gains over no column.
_MUCH = 0.25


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
    """The ``ranker`` and ``size`` to keep, from a row for each ``Score`` of each ``block``. Size 0 is the baseline.

    That is the smallest size that is shown to lose at most ``margin`` against the best size, and against the
    largest. A size that merely cannot be told from those does not do.
    """
    without_columns = by_block(scores[scores["size"] == 0], "ranker")[0]
    scores = scores[scores["size"] > 0]
    choices = ["size", "ranker"]
    values = by_block(scores, choices)
    fits = by_block(scores, choices, "fit")
    has_ties = scores.groupby(choices)["ties"].mean() > _TIED

    means = values.mean()
    best = means.idxmax()
    largest = means.loc[[scores["size"].max()]].idxmax()
    is_enough = pd.Series(True, means.index)
    for rival in (best, largest):
        by_value = _shortfalls(values, rival) <= margin
        by_fit = _shortfalls(fits, rival) <= margin
        is_enough &= by_value | (by_fit & has_ties)

    if is_enough.any():
        size, ranker = is_enough.idxmax()
    else:
        # The doubt counts for keeping, unless the largest size is behind, or loses much of what can be gained.
        lead = values[best] - values[largest]
        gain = values[best] - without_columns
        size, ranker = best if lead.mean() > min(lead.sem(), _MUCH * gain.mean()) else largest
    return int(ranker), int(size)


def _shortfalls(values: pd.DataFrame, rival: tuple[int, int]) -> pd.Series:
    """How far each column may lie behind the column ``rival``, for all that the blocks show."""
    differences = values.rsub(values[rival], axis=0)
    return differences.mean() + _STANDARD_ERRORS * differences.sem().fillna(0)
