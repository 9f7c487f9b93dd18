"""The one figure of the front page and the README."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from subsetlab.chapter import BLACK, BLUE, RED, panels, rows

from benchmark.results.size_and_method import MEDIAN, SIZES, against_all_features, wide_enough

ALT = (
    "Lines that rise with the number of features kept. Those of the selection methods run close together, and "
    "all but reach the score of all features at 20. That of random features lies far below them."
)


def caption() -> str:
    return (
        f"How well classes are predicted from a few features, on {len(wide_enough('classes').families)} tables. "
        "Higher is better, and each blue line is one method. AUC is a score of 50 points for guessing and 100 for "
        "a perfect classifier."
    )


def headline_leads() -> pd.DataFrame:
    """For classes, each method's typical lead over all features at each size."""
    return against_all_features("classes").rename(columns={"mean": "typical lead"})


def headline_figure() -> Figure:
    """Each line is named where it runs, so that no legend is needed."""
    leads = headline_leads()
    selectors = leads[~leads["selector"].isin([MEDIAN, "random"])]
    at_random = rows(leads, selector="random")
    figure, (axis,) = panels(1, height=2.3, width=4.8)

    axis.axhline(0, color=BLACK, linestyle=":", linewidth=1.5)
    axis.annotate("all features", (SIZES[0], 0), (0, 4), textcoords="offset points", color=BLACK)

    for _, line in selectors.groupby("selector"):
        axis.plot(line["size"], line["typical lead"], color=BLUE, linewidth=0.9, alpha=0.6)
    _name_below(axis, selectors, f"{selectors['selector'].nunique()} selection methods", BLUE)

    axis.plot(at_random["size"], at_random["typical lead"], color=RED, marker="o")
    _name_below(axis, at_random, "features picked at random", RED)

    axis.set(
        xscale="log", xlabel="number of features kept", ylabel="score against all features\n(points of AUC)"
    )
    axis.set_xticks(SIZES, SIZES)
    axis.margins(y=0.17)
    axis.minorticks_off()
    return figure


def _name_below(axis: Axes, lines: pd.DataFrame, name: str, color: str) -> None:
    lowest = lines["typical lead"].min()
    axis.annotate(
        name, (SIZES[0], lowest), (0, -5), textcoords="offset points", va="top", color=color, weight="bold"
    )
