"""The score against the number of features."""

from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import estimate
from subsetlab.compare.contest import Contest
from subsetlab.compare.exhibit import Exhibit
from subsetlab.league.placing import scope
from subsetlab.league.standings import BASELINES, League
from subsetlab.report.figures import curves
from subsetlab.report.style import GREEN, PINK, RED, label

# Up to so many tables, each gets a panel of its own.
_MOST_PANELS = 8
# For the strongest rivals, which are named.
_RIVALS_COLORS = [RED, GREEN, PINK]
_LEAD = "lead over random"


def by_size(contest: Contest) -> Exhibit:
    league, measure = contest.league, contest.task.measure
    rivals = [name for name in league.ranking() if name not in contest.keys]
    methods = [*contest.keys, *rivals, *BASELINES]
    parts = _panels(league)
    table = pd.concat({name: _scores(part, methods) for name, part in parts.items()}, names=["tables"])

    summary = table.reset_index().rename(columns={"mean score": "mean"})
    bands = [_band(row, contest.keys) for row in summary.to_dict("records")]
    summary[["low", "high"]] = bands
    ylabel = f"{measure}, in points"
    colors = contest.colors | dict(zip(rivals, _RIVALS_COLORS, strict=False))
    greyed = rivals[len(_RIVALS_COLORS) :]
    figure = curves(summary, "size", "method", "tables", ylabel=ylabel, log="x", greyed=greyed, colors=colors)
    for axis, part in zip(figure.axes, parts.values(), strict=True):
        axis.set_xticks(part.sizes, map(str, part.sizes))
    caption = f"The mean {measure} against the number of features on {scope(league)}, with the strongest rivals named."
    if summary["low"].notna().any():
        caption += (
            " Within a panel, every size rests on the same tables: those that are wide enough for the largest. A new "
            "method's band is the 95% interval of its lead over random subsets, so it shows whether it clears "
            "their line."
        )
    pattern = {"mean score": ".1f", _LEAD: "+.1f"}
    stem = f"{contest.stem}-by-size"
    return Exhibit(stem, "Score against size", table, figure=figure, figure_caption=caption, pattern=pattern)


def _scores(league: League, methods: list[str]) -> pd.DataFrame:
    rows = {}
    for size in league.sizes:
        at_size = league.at([size])
        by_family = at_size.points().groupby(at_size.families).mean()
        for method in methods:
            lead = estimate(by_family[method] - by_family["random"])
            rows[size, method] = {"mean score": by_family[method].mean(), _LEAD: lead}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["size", "method"])


def _band(row: dict[str, Any], entrants: list[str]) -> tuple[float, float]:
    """The interval of the paired lead, laid around the score. That of the score would only show how tables differ."""
    if row["method"] not in entrants:
        return np.nan, np.nan
    of_random = row["mean"] - row[_LEAD].mean
    return of_random + row[_LEAD].low, of_random + row[_LEAD].high


def _panels(league: League) -> dict[str, League]:
    """A mean over other tables at each size would bend the curves."""
    if len(league.families) <= _MOST_PANELS:
        return {label(table): league.on([table]) for table in league.families.index}
    random = league.means[league.means["selector"] == "random"]
    widest = league.on(random.loc[random["size"] == random["size"].max(), "dataset"])
    return {scope(widest): widest}
