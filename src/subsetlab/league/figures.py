"""The figures of a league, and the formats of its tables."""

from collections.abc import Collection

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from subsetlab.league.coverage import BASELINES
from subsetlab.league.standings import League
from subsetlab.report.figures import panels
from subsetlab.report.style import BLACK, BLUE, GREY, label

#: The formats of the columns of ``standings`` and ``duels``.
PATTERNS = {
    "duels won": ".0f",
    "lead over random": "+.1f",
    "median lead": "+.1f",
    "mean score": ".1f",
    "stability": ".2f",
    "relative time": ".3g",
    "CPU seconds": ".2f",
    "typical lead": "+.1f",
    "lead": "+.1f",
    "p_holm": ".2g",
    "worst table": "+.1f",
    "mean lead": "+.1f",
    "lowest lead": "+.1f",
    "points lost": "+.1f",
    "mean points lost": "+.1f",
    "lead over as many random": "+.1f",
    "per cent kept": ".1f",
}


def draw_standings(axis: Axes, league: League, marked: Collection[str] = ()) -> None:
    """Draw each method's share of duels won with its 95% interval, strongest at the top, on a panel of your own.

    The focus is blue, as are the ``marked`` methods, and the baselines are hollow.
    """
    stressed = {league.focus, *marked}
    shares = league.shares()
    for place, (method, share) in enumerate(shares.items()):
        color = _color(method, stressed)
        axis.hlines(place, share.low, share.high, color=color, linewidth=1.5)
        filling = "white" if method in BASELINES else color
        axis.plot(share.mean, place, "o", color=color, markerfacecolor=filling, clip_on=False, zorder=3)
    axis.axvline(50, color=GREY, linewidth=0.8, linestyle=":")
    axis.set_yticks(range(len(shares)), [label(method) for method in shares.index])
    for name, method in zip(axis.get_yticklabels(), shares.index, strict=True):
        name.set_fontweight("bold" if method in stressed else "normal")
        name.set_fontstyle("italic" if method in BASELINES else "normal")
    axis.set(xlim=(0, 100), xticks=range(0, 101, 25), ylim=(len(shares) - 0.5, -0.5), xlabel="duels won (%)")


def league_figure(league: League, measure: str, time: bool = True, marked: Collection[str] = ()) -> Figure:
    """The standings: a row for each method, with its share of duels won and, with ``time``, its relative time."""
    methods = league.shares().index
    widths = [2, 1] if time else [1]
    figure, axes = panels(len(widths), height=0.22 * len(methods) + 0.4, sharey=True, width_ratios=widths)
    draw_standings(axes[0], league, marked)
    axes[0].set_xlabel(f"duels won (%),\nby {measure}")
    if time:
        ratios = league.relative_time().map(lambda ratio: ratio.mean).reindex(methods)
        colors = [_color(method, {league.focus, *marked}) for method in methods]
        axes[1].scatter(ratios, range(len(methods)), color=colors, marker="s")
        reach = max(ratios.max(), 1 / ratios.min(), 10)
        tick = 10 ** np.ceil(np.log10(reach))
        limit = tick**1.4  # leaves room for the outer ticks' labels
        axes[1].set(xscale="log", xlabel="time, relative\nto the median", xlim=(1 / limit, limit))
        axes[1].set_xticks([1 / tick, 1, tick])
        axes[1].xaxis.set_major_formatter(ticker.FormatStrFormatter("%g×"))
        axes[1].xaxis.set_minor_locator(ticker.NullLocator())
    return figure


def _color(method: str, stressed: Collection[str | None]) -> str:
    if method in stressed:
        return BLUE
    return BLACK if method in BASELINES else GREY


def league_scope(league: League) -> str:
    """What a league rests on, for a sentence: "40 tables of 30 families", or "1 table"."""
    n_tables, n_families = len(league.families), league.families.nunique()
    tables = "1 table" if n_tables == 1 else f"{n_tables} tables"
    if n_families == n_tables:
        return tables
    return f"{tables} of one family" if n_families == 1 else f"{tables} of {n_families} families"
