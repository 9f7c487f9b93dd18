"""How many columns to keep: the fewest that are clearly enough, or else the middle of the sizes that score well."""

from collections.abc import Iterable

import numpy as np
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
#: Scores are precise if their noise is at most this share of the margin. No size then passes for enough by luck.
_PRECISE = 0.5
#: Twice as many columns must gain this share of the margin, or a flat curve would favour no size.
_DOUBLING_COST = 1 / 3
#: Sizes within about so many times the noise of the best one count. Fewer let the seed decide; more lose score.
_BANDWIDTH = 2.5
#: A table is short and wide if it has at most so many rows, and at least so many columns for each.
_FEW_ROWS, _COLUMNS_A_ROW = 300, 10
#: Its scores stay flat over a dozen doublings, so each costs more. Its rows are dealt into folds so many more times.
_WIDE_DOUBLING_COST, FURTHER_DEALS = 1 / 2, 2
#: One of its rows can move a score by several margins, so a rise is clear only beyond so many.
_WIDE_RISE = 5


def is_short_and_wide(n_rows: int, n_columns: int) -> bool:
    """Whether the luck of the deal outweighs the differences between most sizes, as in a table of genes."""
    return n_rows <= _FEW_ROWS and n_columns >= _COLUMNS_A_ROW * n_rows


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


def choose_size(
    scores: pd.DataFrame, margin: float, is_wide: bool = False, further_deals: Iterable[pd.DataFrame] = ()
) -> tuple[int, int]:
    """The ``ranker`` and ``size`` to keep, from a row for each ``Score`` of each ``block``. Size 0 is the baseline.

    That is the smallest size that is shown to lose at most ``margin``, unless luck could have shown it. On a flat
    and noisy curve any size can pass that test, and another with each seed. There the middle size is kept.

    ``is_wide`` is for a short and wide table. Only if its middle size is needed are the ``further_deals`` read,
    which are scores from other folds of the same rows.
    """
    without_columns = by_block(scores[scores["size"] == 0], "ranker")[0]
    scores = scores[scores["size"] > 0]
    values = by_block(scores, ["size", "ranker"])
    leaders = values.mean().groupby("size").idxmax()
    curve = values[leaders.tolist()].droplevel("ranker", axis=1)
    # A dozen test rows are often all ranked right, and folds that agree so hide their noise.
    noise = max(_noise(curve), margin if is_wide else 0)
    cost = margin * (_WIDE_DOUBLING_COST if is_wide else _DOUBLING_COST)
    size, ranker = leaders[_middle_size(curve.mean(), noise, margin, cost)]

    if shown := _smallest_shown(scores, values, margin):
        shown_size, shown_ranker = shown
        smaller = curve.loc[:, curve.columns < shown_size]
        previous = without_columns if smaller.empty else smaller.iloc[:, -1]
        last_gain = values[shown] - previous
        error = np.fmax(last_gain.sem(), noise)
        least_rise = margin * (_WIDE_RISE if is_wide else 1)
        ends_clear_rise = last_gain.mean() - _STANDARD_ERRORS * error > least_rise
        is_precise = noise <= _PRECISE * margin
        is_shorter = shown_size <= size
        if (ends_clear_rise and (is_shorter or not is_wide)) or (is_precise and is_shorter):
            return int(shown_ranker), int(shown_size)

    if further := [by_block(deal, ["size", "ranker"]) for deal in further_deals if not deal.empty]:
        curves = [one[leaders.tolist()].droplevel("ranker", axis=1) for one in (values, *further)]
        noise = max(float(np.mean([_noise(one) for one in curves])), margin)
        size, ranker = leaders[_middle_size(pd.concat(curves).mean(), noise, margin, cost)]
    return int(ranker), int(size)


def preferring_first(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of the first of two rankers, and of the second only if it is clearly better, and not just lucky."""
    by_ranker = by_block(scores, "ranker")
    leads = by_ranker[1] - by_ranker[0]
    return scores if leads.mean() > _STANDARD_ERRORS * leads.sem() else scores[scores["ranker"] == 0]


def _smallest_shown(scores: pd.DataFrame, values: pd.DataFrame, margin: float) -> tuple[int, int] | None:
    """The first size and ranker that is shown to lose at most ``margin`` against the best size and the largest."""
    choices = ["size", "ranker"]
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
    return is_enough.idxmax() if is_enough.any() else None


def _shortfalls(values: pd.DataFrame, rival: tuple[int, int]) -> pd.Series:
    """How far each column may lie behind the column ``rival``, for all that the blocks show."""
    differences = values.rsub(values[rival], axis=0)
    return differences.mean() + _STANDARD_ERRORS * differences.sem().fillna(0)


def _noise(curve: pd.DataFrame) -> float:
    """The median standard error of the step from one size to the next. Five blocks tell little of any one step."""
    errors = curve.diff(axis=1).sem().dropna()
    return float(errors.median()) if len(errors) else 0.0


def _middle_size(means: pd.Series, noise: float, margin: float, doubling_cost: float) -> int:
    """The geometric mean of the sizes, each weighted by how near it comes to the best after a cost for its columns.

    Unlike the best size, or the first to pass a test, this moves little when the scores move a little.
    """
    sizes, scores = means.index.to_numpy(), means.to_numpy()
    if len(sizes) == 1:
        return int(sizes[0])
    doublings = np.log2(sizes)
    net_scores = scores - doubling_cost * doublings
    shortfalls = net_scores.max() - net_scores
    bandwidth = _BANDWIDTH * noise
    nearness = np.exp(-0.5 * (shortfalls / bandwidth) ** 2) if bandwidth else shortfalls == 0
    # A size also stands for the untried ones around it, of which the large sizes have more.
    middle = np.average(doublings, weights=nearness * np.gradient(doublings))

    place = np.abs(doublings - middle).argmin()
    is_rounded_down = doublings[place] < middle and place + 1 < len(sizes)
    if is_rounded_down and scores[place + 1] - scores[place] > margin:
        place += 1
    # The costs of many doublings can add up to more than the margin.
    first_allowed = np.argmax(scores >= scores.max() - margin - bandwidth)
    return int(sizes[max(place, first_allowed)])
