"""The book's kinds of figure. Each draws a summary with ``mean``, ``low`` and ``high`` columns."""

import math
import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from subsetlab.report.style import KINDS, Style, label, style, styles, use_theme
from subsetlab.report.ticks import log_axis

LABELLED = " †"
#: In inches. On a phone 390 pixels wide, the theme's 10-point text is then about 9 pixels high.
WIDTH = 5.6
_PALE = "#BBBBBB"
_ROW_SHARE = 0.7  # of a row's height, over which its dots are spread evenly
_LEGEND_CHARACTERS = 68  # about what one line of a legend holds


def panels(
    count: int, columns: int = 2, height: float = 2.3, width: float | None = None, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure in the book's theme with ``count`` empty panels, each ``height`` inches high.

    With one or two columns it is legible on a phone. More columns get a wider figure, unless ``width``
    says otherwise. Further keywords, such as ``sharey``, go to matplotlib's ``subplots``.
    """
    use_theme()
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    if width is None:
        width = WIDTH if columns <= 2 else 1.5 * WIDTH
    figure = Figure(figsize=(width, height * rows + 0.6), layout=ConstrainedLayoutEngine(hspace=0.05))
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())
    for spare in axes[count:]:
        spare.remove()
    for axis in axes[max(count - columns, 0) : count]:  # the lowest panel of each column
        axis.tick_params(labelbottom=True)
    return figure, axes[:count]


def legend(figure: Figure) -> None:
    """One legend below all panels, in as many columns as fit."""
    entries: dict[str, Any] = {}
    for axis in figure.axes:
        handles, names = axis.get_legend_handles_labels()
        entries |= dict(zip(names, handles, strict=True))
        own = axis.get_legend()
        if own:
            own.remove()
    if not entries:
        return
    room = _LEGEND_CHARACTERS * figure.get_figwidth() / WIDTH
    entry_width = max(map(len, entries)) + 5
    columns = int(np.clip(room // entry_width, 1, len(entries)))
    names = [textwrap.fill(name, int(room) - 5) for name in entries]
    place: Any = "outside lower center"
    figure.legend(entries.values(), names, loc=place, ncols=columns, frameon=False, columnspacing=1.2)
    legend_rows = math.ceil(len(entries) / columns)
    figure.set_figheight(figure.get_figheight() + 0.2 * (legend_rows - 1))


def _facets(summary: pd.DataFrame, panel: str | None) -> list[tuple[str, pd.DataFrame]]:
    if panel is None:
        return [("", summary)]
    return [(label(str(key)), part) for key, part in summary.groupby(panel, sort=False)]


def _marked(name: str, uses_labels: bool) -> str:
    return name + LABELLED if uses_labels else name


def _draw_level(axis: Axes, rows: pd.DataFrame, look: Style) -> None:
    name, color, _ = look
    level = rows.iloc[0]
    axis.axhline(level["mean"], color=color, linestyle=":", linewidth=1.5, label=name)
    if pd.notna(level["low"]):
        axis.axhspan(level["low"], level["high"], color=color, alpha=0.07, linewidth=0)


def _draw_curve(axis: Axes, rows: pd.DataFrame, x: str, look: Style, uses_labels: bool) -> None:
    name, color, marker = look
    sns.lineplot(
        rows,
        x=x,
        y="mean",
        errorbar=None,
        color=color,
        linestyle="--" if uses_labels else "-",
        label=_marked(name, uses_labels),
        marker=marker,
        markevery=max(1, len(rows) // 10),
        markeredgewidth=0,
        legend=False,
        ax=axis,
    )
    axis.fill_between(rows[x], rows["low"], rows["high"], color=color, alpha=0.15, linewidth=0)


def curves(
    summary: pd.DataFrame,
    x: str,
    hue: str,
    panel: str | None = None,
    *,
    xlabel: str = "features",
    ylabel: str = "held-out accuracy",
    log: str = "",
    levels: Collection[str] = ("all", "none", "informative"),
    labelled: Collection[str] = (),
    greyed: Collection[str] = (),
    colors: Mapping[str, str] | None = None,
    zero: float | None = None,
    columns: int = 2,
    height: float = 2.3,
    sharey: bool = False,
) -> Figure:
    """A line with its interval for each method.

    Parameters
    ----------
    summary : DataFrame
        From ``summarize``.
    x, hue, panel : str
        The columns that give the horizontal position, the line and the panel.
    xlabel, ylabel : str
    log : {"", "x", "y", "xy"}
        The axes that are logarithmic.
    levels : collection of str
        Methods without a size, which are drawn as horizontal lines.
    labelled : collection of str
        Methods that use labels. They are dashed, and marked with †.
    greyed : collection of str
        Methods that are only context. They are thin and grey, and share one entry of the legend.
    colors : dict, default=None
        Colours for some methods in this figure, in place of their own.
    zero : float, default=None
        Where to draw a horizontal reference line, for a figure of differences.
    columns, height, sharey
        As in ``panels``.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.chapter import curves, summarize
    >>> ours = pd.DataFrame({"selector": "ours", "seed": [0, 1, 0, 1], "size": [5, 5, 10, 10]})
    >>> ours["accuracy"] = [0.80, 0.81, 0.90, 0.91]
    >>> theirs = ours.assign(selector="random", accuracy=[0.60, 0.62, 0.75, 0.76])
    >>> summary = summarize(pd.concat([ours, theirs]), "accuracy", by=["selector", "size"])
    >>> figure = curves(summary, x="size", hue="selector")
    >>> figure.axes[0].get_ylabel()
    'held-out accuracy'
    """
    facets = _facets(summary, panel)
    looks = styles(summary[hue])
    for method, color in (colors or {}).items():
        name, _, marker = looks[method]
        looks[method] = (name, color, marker)
    figure, axes = panels(len(facets), columns, height if panel else 3.0, sharey=sharey)
    for index, (axis, (title, part)) in enumerate(zip(axes, facets, strict=True)):
        for key, rows in part.sort_values(x, kind="stable").groupby(hue):
            if key in greyed:
                axis.plot(rows[x], rows["mean"], color=_PALE, linewidth=0.9, zorder=1, label="other methods")
            elif key in levels:
                _draw_level(axis, rows, looks[str(key)])
            else:
                _draw_curve(axis, rows, x, looks[str(key)], key in labelled)
        if zero is not None:
            axis.axhline(zero, color="black", linewidth=0.8)
        is_leftmost = index % columns == 0
        axis.set(title=title, xlabel=xlabel, ylabel=textwrap.fill(ylabel, 26) if is_leftmost else "")
        for name in log:
            axis.set(**{f"{name}scale": "log"})
            log_axis(getattr(axis, f"{name}axis"), *getattr(axis, f"get_{name}lim")())
    legend(figure)
    return figure


def dots(
    summary: pd.DataFrame,
    y: str,
    panel: str | None = None,
    *,
    xlabel: str,
    hue: str | None = None,
    zero: float | None = 0.0,
    labelled: Collection[str] = (),
    columns: int = 2,
    log: bool = False,
    sharex: bool = False,
) -> Figure:
    """One row for each method, in the summary's order, with its interval as a bar.

    Parameters
    ----------
    summary : DataFrame
        From ``summarize``.
    y, panel : str
        The columns that give the row and the panel.
    xlabel : str
    hue : str, default=None
        A column whose values stand under each other within a row, each in its own colour.
    zero : float or None, default=0
        Where to draw a vertical reference line.
    labelled : collection of str
        Methods that use labels. They are marked with †.
    columns, sharex
        As in ``panels``.
    log : bool, default=False
    """
    facets = _facets(summary, panel)
    keys = list(dict.fromkeys(summary[y]))
    shades = list(dict.fromkeys(summary[hue])) if hue else []
    offsets = {shade: _ROW_SHARE * ((index + 0.5) / len(shades) - 0.5) for index, shade in enumerate(shades)}
    looks = styles(summary[hue or y])
    row_height = max(0.21, 0.11 * len(shades))
    figure, axes = panels(len(facets), columns, row_height * len(keys) + 0.55, sharey=True, sharex=sharex)
    for axis, (title, part) in zip(axes, facets, strict=True):
        for row in part.to_dict("records"):
            name, color, marker = looks[str(row[hue or y])]
            place: float = keys.index(row[y])
            if hue:
                place += offsets[row[hue]]
            axis.hlines(place, row["low"], row["high"], color=color)
            mark = "o" if marker in ("", ".") else marker  # a line's faint marker would be lost here
            axis.plot(row["mean"], place, color=color, marker=mark, linestyle="", label=name if hue else None)
        if zero is not None:
            axis.axvline(zero, color="black", linewidth=0.8)
        axis.set_yticks(range(len(keys)), [_marked(label(key), key in labelled) for key in keys])
        axis.set(title=title, ylim=(len(keys) - 0.5, -0.5))
        if log:
            axis.set_xscale("log")
            log_axis(axis.xaxis, *axis.get_xlim())
    if hue or len(axes) == 1:  # a label for the whole figure would lie under the legend
        lowest = axes[-min(columns, len(axes)) :]
        for axis in lowest:
            axis.set_xlabel(textwrap.fill(xlabel, 48 // len(lowest)))
    else:
        figure.supxlabel(textwrap.fill(xlabel, 64), fontsize="medium")
    legend(figure)
    return figure


def composition(shares: pd.DataFrame, panel: str, columns: int = 2) -> Figure:
    """Stacked shares of each kind of feature, against ``size``."""
    facets = _facets(shares, panel)
    figure, axes = panels(len(facets), columns, height=2.0, sharey=True)
    for axis, (title, part) in zip(axes, facets, strict=True):
        bottom = np.zeros(len(part))
        for kind in (kind for kind in KINDS if kind in part):
            axis.bar(
                part["size"].astype(str),
                part[kind],
                0.9,
                bottom=bottom,
                color=style(kind)[1],
                label=kind,
                linewidth=0.4,
            )
            bottom += part[kind].to_numpy()
        axis.set(title=title, xlabel="features", ylim=(0, 1))
        axis.grid(False)
    figure.supylabel("share of the subset", fontsize="medium")
    legend(figure)
    return figure


def pixel_map(
    axis: Axes, background: np.ndarray, grid: np.ndarray, columns: Sequence[int], title: str
) -> None:
    """The chosen pixels over an image."""
    axis.imshow(background[grid], cmap="gray")
    down, across = np.nonzero(np.isin(grid, columns))
    axis.scatter(across, down, s=9, color="#F0E442", edgecolor="black", linewidth=0.4)
    axis.set_title(title, fontsize=9)
    axis.set_axis_off()
