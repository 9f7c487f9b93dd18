"""The figures and tables of a league, for a chapter, a page of its own, and LaTeX."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from subsetlab.league.standings import League
from subsetlab.report.figures import log_axis, panels
from subsetlab.report.statistics import Estimate
from subsetlab.report.style import BLACK, BLUE, GREY, label
from subsetlab.report.text import number

#: The formats of the columns of ``League.standings`` and ``League.duels``.
PATTERNS = {
    "lead over random": "+.1f",
    "mean score": ".1f",
    "stability": ".2f",
    "CPU seconds": ".2f",
    "lead": "+.1f",
    "p_holm": ".2g",
    "worst table": "+.1f",
}
# Faster fits are drawn at this time, which is about what the clock resolves.
_SHORTEST_SECONDS = 0.001


def league_figure(league: League, measure: str) -> Figure:
    """Quality beside time: a row for each method, with its lead over random subsets and its CPU seconds."""
    leads = league.over_random()
    seconds = league.standings()["CPU seconds"].clip(lower=_SHORTEST_SECONDS)
    places = np.arange(len(leads))
    colors = [{league.focus: BLUE, "all": BLACK}.get(method, GREY) for method in leads.index]
    figure, (quality, time) = panels(2, height=0.22 * len(leads) + 0.4, sharey=True, width_ratios=[3, 2])
    quality.hlines(places, leads["low"], leads["high"], color=colors)
    quality.scatter(leads["mean"], places, color=colors, zorder=3)
    quality.axvline(0, color=BLACK, linewidth=0.8)
    quality.set_yticks(places, [label(method) for method in leads.index])
    quality.set(xlabel=f"lead over random subsets,\nin points of {measure}", ylim=(len(leads) - 0.5, -0.5))
    time.scatter(seconds, places, color=colors, marker="s")
    time.set(xscale="log", xlabel="CPU seconds\nfor one fit", xlim=(seconds.min() / 3, seconds.max() * 3))
    log_axis(time.xaxis, *time.get_xlim())
    return figure


def league_latex(league: League, measure: str) -> str:
    """The focus against each other method, as a table that needs the package booktabs."""
    table = league.duels().drop(columns="verdict")
    table.index = pd.Index([label(method) for method in table.index])
    table.columns = pd.Index(["lead [95\\% interval]", "wins", "ties", "losses", "$p$ (Holm)", "worst table"])
    formats = [_latex_points, str, str, str, _latex_p_value, _latex_points]
    styled = table.style.format(dict(zip(table.columns, formats, strict=True))).format_index(escape="latex")
    measure = measure.replace("²", "$^2$")
    n_tables = league.means["dataset"].nunique()
    caption = (
        f"The new method's lead over each other method in points of {measure}. Tables compared: {n_tables}."
    )
    counts = league.unfinished().sum()
    listed = ", ".join(f"{_latex_text(label(name))} {count}" for name, count in counts.items() if count)
    if listed:
        caption += f" Tables not finished, which count with the score of random subsets: {listed}."
    return styled.to_latex(hrules=True, caption=caption, column_format="lrrrrrr")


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
