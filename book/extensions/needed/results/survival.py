"""The figure and table on survival, for the chapter on needed features. In a mean, each table counts once."""

from functools import cache

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import BLACK, BLUE, GREY, Results, legend, panels, rows, summarize

from needed.experiment.planted_survival import KINDS
from needed.experiment.real_tables import RATE, with_shares
from needed.results.real_tables import OURS, SHARES

COX, SCREEN, AS_NUMBER = "cox_regression", "cox_screen", "residuals_as_number"
#: The methods in the figure: their names, colours and markers, and how far each stands from its row's middle.
_DRAWN = {
    OURS: ("Discoveries", BLUE, "o", -0.24),
    COX: ("Cox regression", "#D55E00", "s", 0),
    SCREEN: ("Cox screen", GREY, "P", 0.24),
}
SURVIVAL_NAMES = {kind: kind.replace("_", " ") for kind in KINDS} | {"many_columns": "many features"}


@cache
def survival_trials() -> pd.DataFrame:
    """Every problem and method, with the shares in per cent."""
    table = with_shares(Results("needed").table("trials", group="survival"))
    table[list(SHARES)] *= 100
    return table


def survival_kinds_table() -> pd.DataFrame:
    descriptions = {SURVIVAL_NAMES[name]: kind.description for name, kind in KINDS.items()}
    return pd.Series(descriptions).rename_axis("kind of problem").to_frame("what it is")


def survival_figure(table: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    """False and found for each kind. The regression has only the problems with enough rows and events for it."""
    drawn = table[table["method"].isin(_DRAWN)]
    parts = {
        SHARES[value]: summarize(drawn, value, ["kind", "method"], unit="dataset", bounds=(0, 100))
        for value in ("false_share", "found_share")
    }
    places = {kind: place for place, kind in enumerate(KINDS)}
    figure, axes = panels(2, height=0.3 * len(places) + 0.3, sharey=True)
    for axis, (title, summary) in zip(axes, parts.items(), strict=True):
        for method, (name, color, marker, offset) in _DRAWN.items():
            part = rows(summary, method=method)
            heights = part["kind"].map(places) + offset
            axis.hlines(heights, part["low"], part["high"], color=color)
            axis.scatter(part["mean"], heights, color=color, marker=marker, s=14, zorder=3, label=name)
        axis.axhline(places["risk_scores"] - 0.5, color=GREY, linewidth=0.8)
        axis.set(title=title, xlabel="per cent", xlim=(-3, 103), ylim=(len(places) - 0.5, -0.5))
    axes[0].axvline(100 * RATE, color=BLACK, linestyle=":", label="as promised")
    axes[0].set_yticks(list(places.values()), list(SURVIVAL_NAMES.values()))
    legend(figure)

    plotted = pd.concat(parts, names=["share"]).reset_index("share").reset_index(drop=True)
    method_names = {method: name for method, (name, *_) in _DRAWN.items()}
    plotted = plotted.replace({"kind": SURVIVAL_NAMES, "method": method_names})
    plotted = plotted.rename(columns={"count": "tables"})
    return figure, plotted[["share", "kind", "method", "mean", "low", "high", "tables"]]
