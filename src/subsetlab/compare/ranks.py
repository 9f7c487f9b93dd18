"""The critical-difference diagram of Demšar (2006): mean ranks, with Friedman's and Nemenyi's tests."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from subsetlab.compare.contest import Contest
from subsetlab.compare.exhibit import Exhibit
from subsetlab.league.placing import scope
from subsetlab.report.figures import panels
from subsetlab.report.significance import friedman
from subsetlab.report.style import BLACK, BLUE, label

_LEVEL = 0.05


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """By how much two mean ranks must differ for Nemenyi's test at the 5% level."""
    quantile = stats.studentized_range.isf(_LEVEL, n_methods, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def mean_ranks(contest: Contest) -> Exhibit:
    league = contest.league
    by_family = league.points().groupby(league.families).mean().round(9)  # so that rounding breaks no tie
    ranks, friedman_p, nemenyi_p = friedman(by_family)
    n_families, n_methods = by_family.shape
    difference = critical_difference(n_methods, n_families)
    columns = {f"p against {key}": nemenyi_p[key].drop(key) for key in contest.keys}
    table = pd.DataFrame({"mean rank": ranks, **columns, "critical difference": difference})
    chance = "p < 0.001" if friedman_p < 0.001 else f"p = {friedman_p:.3f}"
    caption = (
        f"Mean ranks on {scope(league)}, where 1 is best and a family counts once. Friedman's test gives "
        f"{chance}. Nemenyi's test at the 5% level cannot tell apart methods whose ranks differ by less than the "
        f"critical difference of {difference:.2f}; in the diagram, a bar joins them."
    )
    return Exhibit(
        f"{contest.stem}-critical-difference",
        "Mean ranks and their critical difference",
        table.sort_values("mean rank").rename_axis("method"),
        figure=_diagram(ranks, nemenyi_p, contest.keys),
        figure_caption=caption,
        marked=contest.keys,
        pattern=dict.fromkeys(columns, ".3f") | {"mean rank": ".2f", "critical difference": ".2f"},
    )


def _diagram(ranks: pd.Series, nemenyi_p: pd.DataFrame, marked: list[str]) -> Figure:
    import scikit_posthocs

    figure, (axis,) = panels(1, height=0.11 * len(ranks) + 0.8, width=7.0)
    scikit_posthocs.critical_difference_diagram(
        ranks.rename(label),
        nemenyi_p.rename(index=label, columns=label),
        alpha=_LEVEL,
        ax=axis,
        label_fmt_left="{label} ({rank:.1f})  ",
        label_fmt_right="  ({rank:.1f}) {label}",
        label_props={"size": 8},
        elbow_props={"linewidth": 0.7},
        crossbar_props={"linewidth": 2.2},
        marker_props={"s": 10},
        color_palette={label(name): BLUE if name in marked else BLACK for name in ranks.index},
    )
    axis.grid(False)
    axis.set_title("mean rank", fontsize="medium")
    return figure
