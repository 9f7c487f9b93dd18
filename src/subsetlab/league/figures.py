"""The figures and tables of a league, for a chapter, a page of its own, and LaTeX."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from subsetlab.league.standings import BASELINES, League
from subsetlab.report.figures import panels
from subsetlab.report.statistics import Estimate
from subsetlab.report.style import BLACK, BLUE, GREY, label
from subsetlab.report.text import number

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
    "points lost": "+.1f",
    "mean points lost": "+.1f",
    "lead over as many random": "+.1f",
    "per cent kept": ".1f",
}


def draw_standings(axis: Axes, league: League) -> None:
    """Draw each method's share of duels won with its 95% interval, strongest at the top, on a panel of your own.

    The focus is blue, and the baselines are hollow.
    """
    shares = league.shares()
    for place, (method, share) in enumerate(shares.items()):
        color = _color(league, method)
        axis.hlines(place, share.low, share.high, color=color, linewidth=1.5)
        filling = "white" if method in BASELINES else color
        axis.plot(share.mean, place, "o", color=color, markerfacecolor=filling, clip_on=False, zorder=3)
    axis.axvline(50, color=GREY, linewidth=0.8, linestyle=":")
    axis.set_yticks(range(len(shares)), [label(method) for method in shares.index])
    for name, method in zip(axis.get_yticklabels(), shares.index, strict=True):
        name.set_fontweight("bold" if method == league.focus else "normal")
        name.set_fontstyle("italic" if method in BASELINES else "normal")
    axis.set(xlim=(0, 100), xticks=range(0, 101, 25), ylim=(len(shares) - 0.5, -0.5), xlabel="duels won (%)")


def league_figure(league: League, measure: str, time: bool = True) -> Figure:
    """The standings: a row for each method, with its share of duels won and, with ``time``, its relative time."""
    methods = league.shares().index
    widths = [2, 1] if time else [1]
    figure, axes = panels(len(widths), height=0.22 * len(methods) + 0.4, sharey=True, width_ratios=widths)
    draw_standings(axes[0], league)
    axes[0].set_xlabel(f"duels won (%),\nby {measure}")
    if time:
        ratios = league.relative_time().map(lambda ratio: ratio.mean).reindex(methods)
        colors = [_color(league, method) for method in methods]
        axes[1].scatter(ratios, range(len(methods)), color=colors, marker="s")
        reach = max(ratios.max(), 1 / ratios.min(), 10)
        tick = 10 ** np.ceil(np.log10(reach))
        axes[1].set(xscale="log", xlabel="time, relative\nto the median", xlim=(tick**-1.4, tick**1.4))
        axes[1].set_xticks([1 / tick, 1, tick])
        axes[1].xaxis.set_major_formatter(ticker.FormatStrFormatter("%g×"))
        axes[1].xaxis.set_minor_locator(ticker.NullLocator())
    return figure


def _color(league: League, method: str) -> str:
    if method == league.focus:
        return BLUE
    return BLACK if method in BASELINES else GREY


def league_scope(league: League) -> str:
    """What a league rests on, for a sentence: "40 tables of 30 families", or "1 table"."""
    n_tables, n_families = len(league.families), league.families.nunique()
    tables = "1 table" if n_tables == 1 else f"{n_tables} tables"
    if n_families == n_tables:
        return tables
    return f"{tables} of one family" if n_families == 1 else f"{tables} of {n_families} families"


def league_latex(league: League, measure: str) -> str:
    """The focus against each other method, as a table that needs the package booktabs."""
    table = league.duels().drop(columns=["verdict", "median lead", "duels won"])
    table["lead"] = table["lead"].map(lambda lead: lead.mean)
    table.index = pd.Index([label(method) for method in table.index])
    headings = [
        "typical lead [95\\% interval]",
        "mean",
        "wins",
        "ties",
        "losses",
        "$p$ (Holm)",
        "worst table",
    ]
    table.columns = pd.Index(headings)
    formats = [_latex_points, _latex_points, str, str, str, _latex_p_value, _latex_points]
    styled = table.style.format(dict(zip(table.columns, formats, strict=True))).format_index(escape="latex")
    measure = measure.replace("²", "$^2$")
    caption = (
        f"The new method's lead over each other method in points of {measure}. The typical lead is the "
        f"Hodges--Lehmann estimate. Compared on {league_scope(league)}."
    )
    counts = league.unfinished().sum()
    listed = ", ".join(f"{_latex_text(label(name))} {count}" for name, count in counts.items() if count)
    if listed:
        caption += f" Tables not finished, which count with the score of random subsets: {listed}."
    return styled.to_latex(hrules=True, caption=caption, column_format="lrrrrrrr")


def _latex_points(value: Estimate | float) -> str:
    """The page's own digits, as a formula."""
    shown = value.text("+.1f") if isinstance(value, Estimate) else number(value, "+.1f")
    formula = shown.replace("−", "-").replace(" [", "\\ [")
    return f"${formula}$"


def _latex_text(name: str) -> str:
    """Of LaTeX's special characters, a Python name can hold only the underscore."""
    return name.replace("_", "\\_")


def _latex_p_value(p_value: float) -> str:
    return "$<0.001$" if p_value < 0.001 else f"${p_value:.3f}$"
