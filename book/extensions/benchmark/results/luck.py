"""How much of a league's order would stay on other tables."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import BLUE, GREY, League, label, panels

from benchmark.results.leagues import TASKS, league

_RESAMPLES = 2000


def _shares_by_family(contest: League) -> pd.DataFrame:
    return contest.table_shares()[contest.ranking()].groupby(contest.families).mean()


def places(contest: League) -> pd.DataFrame:
    """Each method's place, and the range that holds 95% of its places when the families are drawn again."""
    shares = _shares_by_family(contest)
    draws = np.random.default_rng(0).integers(len(shares), size=(_RESAMPLES, len(shares)))
    means = pd.DataFrame(shares.to_numpy()[draws].mean(axis=1), columns=shares.columns)
    drawn_places = means.rank(axis=1, ascending=False, method="min")
    columns = {
        "place": shares.mean().round(9).rank(ascending=False, method="min"),
        "best": drawn_places.quantile(0.025, interpolation="lower"),
        "worst": drawn_places.quantile(0.975, interpolation="higher"),
        "per cent first": 100 * (drawn_places == 1).mean(),
    }
    return pd.DataFrame(columns).rename_axis("selector")


def places_figure(tasks: list[str]) -> Figure:
    counts = [len(league(task).ranking()) for task in tasks]
    height = 0.2 * sum(counts) / len(tasks) + 0.5
    figure, axes = panels(len(tasks), columns=1, height=height, height_ratios=counts)
    for axis, task in zip(axes, tasks, strict=True):
        table = places(league(task))
        colors = [BLUE if method == league(task).focus else GREY for method in table.index]
        lines = range(len(table))
        axis.hlines(lines, table["best"], table["worst"], color=colors)
        axis.scatter(table["place"], lines, color=colors, s=18, zorder=3)
        axis.set_yticks(lines, [label(method) for method in table.index])
        axis.set_xticks(range(1, len(table) + 1, 2))
        axis.set(title=f"predicting {TASKS[task]}", xlabel="place", ylim=(len(table) - 0.5, -0.5))
    return figure


def agreement_of_halves(contest: League, first: int, last: int) -> float:
    """The mean correlation between the shares of duels won on two random halves of the families.

    It is over the methods in the places ``first`` to ``last`` of one half. To take them from the whole league
    would make the halves disagree by construction.
    """
    shares = _shares_by_family(contest).to_numpy()
    generator = np.random.default_rng(0)
    correlations = []
    for _ in range(_RESAMPLES):
        halves = np.array_split(generator.permutation(shares), 2)
        one, other = (half.mean(axis=0) for half in halves)
        methods = np.argsort(-one)[first - 1 : last]
        correlations.append(np.corrcoef(one[methods], other[methods])[0, 1])
    return float(np.mean(correlations))
