"""The figure and tables on raw tables, for the chapter on needed features. In a mean, each problem counts once."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import (
    BLACK,
    BLUE,
    GREY,
    Estimate,
    Results,
    estimate,
    legend,
    panels,
    rows,
    summarize,
)

from needed.experiment.planted_frames import RAW_GROUPS, RAW_KINDS
from needed.experiment.raw_tables import with_raw_shares
from needed.experiment.real_tables import RATE
from needed.results.regression import REGRESSION, RIVAL_NAMES, with_richest_form

SELECTOR = "table_selector"
_METHOD_NAMES = {SELECTOR: "TableSelector"} | RIVAL_NAMES
#: The methods in the figure, with their colours, their markers, and how far each stands from its row's middle.
_DRAWN = {SELECTOR: (BLUE, "o", -0.17), REGRESSION: ("#D55E00", "s", 0.17)}
RAW_NAMES = {kind: kind.replace("_", " ").replace(" id", " ID") for kind in RAW_KINDS}
RAW_SHARES = {
    "false_share": "not needed",
    "found_share": "found",
    "named_share": "named",
    "signal_kept": "signal kept",
}


@cache
def raw_trials(wide: str = "confirmation") -> pd.DataFrame:
    """The generated problems, and those of the "confirmation" or "development" radiomics tables, in per cent."""
    table = with_raw_shares(Results("needed").table("trials", group=["raw", f"{wide}_raw"]))
    table[list(RAW_SHARES)] *= 100
    table["problem"] = table.groupby(["dataset", "kind", "seed"]).ngroup()
    return with_richest_form(table)


def raw_share(table: pd.DataFrame, value: str, method: str = SELECTOR) -> Estimate:
    return estimate(rows(table, method=method)[value].dropna(), bounds=(0, 100))


def raw_lead(table: pd.DataFrame, value: str, rival: str = REGRESSION) -> Estimate:
    """The share of TableSelector minus that of a rival, paired on the problems that both ran."""
    by_problem = table.pivot_table(value, "problem", "method")
    return estimate((by_problem[SELECTOR] - by_problem[rival]).dropna())


def raw_kinds_table() -> pd.DataFrame:
    descriptions = {RAW_NAMES[kind]: make.__doc__ for kind, make in RAW_KINDS.items()}
    return pd.Series(descriptions).rename_axis("kind of table").to_frame("what it is")


def raw_table(table: pd.DataFrame, value: str) -> pd.DataFrame:
    """One share with its interval, for each kind of table that has it and each method that ran."""
    known = table.dropna(subset=value)
    lines = {}
    for kind, own in known.groupby("kind", sort=False):
        ran = [method for method in _METHOD_NAMES if method in set(own["method"])]
        lines[RAW_NAMES[kind]] = {_METHOD_NAMES[method]: raw_share(own, value, method) for method in ran}
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("kind of table")


def repeated_table(table: pd.DataFrame) -> pd.DataFrame:
    """Where columns repeat each other, the right pick is a set, so the share found says less than these do."""
    lines = {}
    for kind in RAW_GROUPS["redundant"]:
        own = rows(table, kind=kind)
        lines[RAW_NAMES[kind]] = {
            f"{RAW_SHARES[value]}: {_METHOD_NAMES[method]}": raw_share(own, value, method)
            for value in ("named_share", "signal_kept")
            for method in _DRAWN
        }
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("kind of table")


def raw_figure(table: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    """False and found for each kind, TableSelector beside the regression, which is missing where it cannot run."""
    drawn = table[table["method"].isin(_DRAWN)]
    parts = {
        RAW_SHARES[value]: summarize(drawn, value, ["kind", "method"], unit="problem", bounds=(0, 100))
        for value in ("false_share", "found_share")
    }
    places = {kind: place for place, kind in enumerate(RAW_NAMES)}
    figure, axes = panels(2, height=0.26 * len(places) + 0.3, sharey=True)
    for axis, (name, summary) in zip(axes, parts.items(), strict=True):
        for method, (color, marker, offset) in _DRAWN.items():
            part = rows(summary, method=method)
            heights = part["kind"].map(places) + offset
            axis.hlines(heights, part["low"], part["high"], color=color)
            axis.scatter(
                part["mean"], heights, color=color, marker=marker, s=14, zorder=3, label=_METHOD_NAMES[method]
            )
        for end in np.cumsum([len(kinds) for kinds in RAW_GROUPS.values()]):
            axis.axhline(end - 0.5, color=GREY, linewidth=0.8)
        axis.set(title=name, xlabel="per cent", ylim=(len(places) - 0.5, -0.5))
    axes[0].axvline(100 * RATE, color=BLACK, linestyle=":", label="as promised")
    axes[0].set_yticks(list(places.values()), list(RAW_NAMES.values()))
    axes[0].set_xticks([0, 5, 10, 15])
    axes[1].set_xlim(-3, 103)
    legend(figure)

    plotted = pd.concat(parts, names=["share"]).reset_index("share").reset_index(drop=True)
    plotted = plotted.replace({"kind": RAW_NAMES, "method": _METHOD_NAMES}).rename(
        columns={"count": "problems"}
    )
    return figure, plotted[["share", "kind", "method", "mean", "low", "high", "problems"]]
