"""The shares, figures and tables of the chapter on needed features, from the stored counts."""

from collections.abc import Iterable
from functools import cache

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import (
    BLACK,
    BLUE,
    GREY,
    Estimate,
    Results,
    estimate,
    label,
    legend,
    panels,
    rows,
    style,
    summarize,
)

from needed.experiment.planted_tables import GROUPS
from needed.experiment.real_tables import RATE, with_shares

OURS = "discoveries"
#: The question that each method answers.
_QUESTIONS = {
    OURS: "needed",
    "knockoffs": "needed",
    "knockoffs_lenient": "needed",
    "knockoffs_forest": "needed",
    "ipss_lasso": "related",
    "ipss_boosting": "related",
    "marginal": "related",
    "discoveries_related": "related",
    "boruta": "related",
    "lasso": "prediction",
    "recommended": "prediction",
    "random": "",
    "all": "",
}
_DRAWN = [OURS, "knockoffs", "knockoffs_lenient", "ipss_lasso", "ipss_boosting", "marginal"]
_VARIED = {
    "few_needed": "3 needed",
    "many_needed": "20 needed",
    "weak": "30% explained",
    "strong": "90% explained",
    "few_rows": "150 rows",
    "many_rows": "2,000 rows",
    "unlike": "correlations under 0.5",
    "alike": "near copies left in",
    "twins": "twins added",
    "wide": "wide tables",
    "nothing": "pure noise",
}
#: The planted kinds of problem in the chapter's order, with their names.
KIND_NAMES = {shape: shape.replace("_", " ") for shape in GROUPS["unseen"] + GROUPS["met"]} | _VARIED
SHARES = {"false_share": "not needed", "unrelated_share": "unrelated", "found_share": "found"}


@cache
def trials() -> pd.DataFrame:
    """Every problem, method and rate of the contest of all rivals, with the shares in per cent."""
    groups = ["development", "development_rivals", "confirmation", "confirmation_rivals"]
    table = with_shares(Results("needed").table("trials", group=groups))
    table[[*SHARES, "named_share"]] *= 100
    return table


def confirmed(kinds: Iterable[str]) -> pd.DataFrame:
    """Discoveries at the usual rate, on all its problems of these kinds from the confirmation tables."""
    table = rows(trials(), group="confirmation", method=OURS, rate=RATE)
    return table[table["kind"].isin(kinds)]


def contest(kinds: list[str]) -> pd.DataFrame:
    """All methods, on those problems of these kinds that all of them ran."""
    table = trials()[trials()["kind"].isin(kinds)]
    shared = rows(table, method="all")[["dataset", "kind", "seed"]]
    return table.merge(shared)


def share(table: pd.DataFrame, value: str, unit: str = "dataset") -> Estimate:
    """The mean over the tables, each of which counts once."""
    return estimate(table.groupby(unit)[value].mean().dropna(), bounds=(0, 100))


def difference(value: str, table: pd.DataFrame, rival: str, rate: float) -> Estimate:
    """The share of Discoveries at the usual rate, minus that of a rival at this one, paired by table."""
    ours = rows(table, method=OURS, rate=RATE).groupby("dataset")[value].mean()
    theirs = rows(table, method=rival, rate=rate).groupby("dataset")[value].mean()
    return estimate(ours - theirs)


def closest_rival(table: pd.DataFrame) -> tuple[str, float]:
    """The rival, and the rate to ask of it, that finds most while its false picks stay within the usual rate."""
    by_table = table.groupby(["method", "rate", "dataset"])[["false_share", "found_share"]].mean()
    rivals = by_table.groupby(["method", "rate"]).mean().drop([OURS, "discoveries_related"])
    careful = rivals[rivals["false_share"] <= 100 * RATE]
    return careful["found_share"].idxmax()


def method_table(table: pd.DataFrame, unit: str = "dataset") -> pd.DataFrame:
    lines = {}
    for method, question in _QUESTIONS.items():
        own = rows(table, method=method, rate=RATE)
        shares = {
            title: share(own, value, unit) for value, title in SHARES.items() if own[value].notna().any()
        }
        empty = 100 * own["picks"].eq(0).mean()
        lines[label(method)] = {"seeks": question, **shares, "no pick": empty, "picks": own["picks"].mean()}
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("method")


def kind_table(table: pd.DataFrame, value: str) -> pd.DataFrame:
    """A row for each kind of problem, and a column for each method."""
    means = rows(table, rate=RATE).pivot_table(value, "kind", "method")
    kinds = [kind for kind in KIND_NAMES if kind in means.index]  # pure noise has no share found
    means = means.loc[kinds, list(_QUESTIONS)]
    return means.rename(index=KIND_NAMES, columns=label).rename_axis(index="kind", columns=None)


def _summary(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    parts = {
        SHARES[value]: summarize(table, value, by, unit="dataset", bounds=(0, 100))
        for value in ("false_share", "found_share")
    }
    return pd.concat(parts, names=["share"]).reset_index("share").reset_index(drop=True)


def _download(summary: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return summary[["share", *keys, "mean", "low", "high", "count"]].rename(columns={"count": "tables"})


def promise_figure(table: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    summary = _summary(table[table["method"].isin(_DRAWN)], ["method", "rate"])
    summary["promised"] = 100 * summary.pop("rate")
    figure, axes = panels(2, height=3.0)
    axes[0].plot([0, 32], [0, 32], color=BLACK, linestyle=":", label="as promised")
    titles = {"not needed": "picks that are not needed", "found": "needed features found"}
    for axis, (name, title) in zip(axes, titles.items(), strict=True):
        for method in reversed(_DRAWN):
            line = rows(summary, share=name, method=method)
            legend_name, color, marker = style(method)
            axis.fill_between(
                line["promised"], line["low"], line["high"], color=color, alpha=0.12, linewidth=0
            )
            axis.plot(line["promised"], line["mean"], color=color, marker=marker, label=legend_name)
        axis.set(title=title, xlabel="promised rate, %", xticks=[5, 10, 20, 30], xlim=(3, 32), ylim=(-2, 100))
    axes[0].set_ylabel("per cent")
    legend(figure)
    return figure, _download(summary, ["method", "promised"])


def kind_figure(table: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    summary = _summary(table, ["kind"])
    places = {kind: place for place, kind in enumerate(KIND_NAMES)}
    figure, axes = panels(2, height=0.2 * len(places) + 0.3, sharey=True)
    for axis, name in zip(axes, ("not needed", "found"), strict=True):
        part = rows(summary, share=name)
        heights = part["kind"].map(places)
        axis.hlines(heights, part["low"], part["high"], color=BLUE)
        axis.scatter(part["mean"], heights, color=BLUE, s=18, zorder=3)
        for end in (len(GROUPS["unseen"]), len(GROUPS["unseen"] + GROUPS["met"])):
            axis.axhline(end - 0.5, color=GREY, linewidth=0.8)
        axis.set(title=name, xlabel="per cent", ylim=(len(places) - 0.5, -0.5))
    axes[0].axvline(100 * RATE, color=BLACK, linestyle=":")
    axes[0].set_yticks(list(places.values()), list(KIND_NAMES.values()))
    axes[1].set_xlim(0, 100)
    return figure, _download(summary.assign(kind=summary["kind"].map(KIND_NAMES)), ["kind"])
