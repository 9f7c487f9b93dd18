"""The benchmark's leagues, the rule that turns one into advice, and the tables that the chapters share."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import pandas as pd

from subsetlab.chapter import (
    COMPLEXITIES,
    MARGIN,
    Estimate,
    League,
    OwnSizeLeague,
    Results,
    benchmark_league,
    estimate,
    league_scope,
    method_records,
    own_size_league,
    rows,
    table_means,
)
from subsetlab.datasets import TABLES

CONFIRMATION, DEVELOPMENT = "confirmation", "development"
TASKS = {
    "classes": "classes",
    "number": "a number",
    "unlabelled": "no labels",
    "multilabel": "many labels",
    "survival": "survival",
}
MEASURES = {
    "classes": "AUC",
    "number": "R²",
    "unlabelled": "AUC",
    "multilabel": "average precision",
    "survival": "concordance",
}
#: The selector that `recommend` gives for each task and a fixed size.
ADVISED = {
    "classes": "blend_classes",
    "number": "blend_number",
    "unlabelled": "greedy_ranks",
    "multilabel": "greedy_least_squares",
    "survival": "subsetlab.selectors:ResidualCorrelation",
}

RESULTS = Results("benchmark")


def league(task: str, role: str = CONFIRMATION) -> League:
    """The advised selector among the others."""
    return _league(task, role)


@cache  # not on `league`, where a call with the default role and one without would each read the results
def _league(task: str, role: str) -> League:
    return benchmark_league(task, role, ADVISED[task], RESULTS)


@cache
def own_sizes(task: str) -> OwnSizeLeague:
    """The methods that find their own size."""
    return own_size_league(task, CONFIRMATION, results=RESULTS)


def league_runs(task: str, role: str = CONFIRMATION) -> Results:
    """The runs of a league at fixed sizes, as the ``source`` of a figure."""
    return runs_behind(league(task, role))


def runs_behind(contest: League, methods: list[str] | None = None) -> Results:
    """The runs of a league's methods, or of some. Random subsets count where they stand in for one of those."""
    if methods is None:
        is_own_size = isinstance(contest, OwnSizeLeague)
        methods = [*contest.ranking(), "all"] if is_own_size else list(contest.points())
    if contest.unfinished()[methods].any(axis=None):
        methods = [*methods, "random"]
    task, role = contest.means[["task", "group"]].iloc[0]
    return RESULTS.only(task=task, group=role, dataset=list(contest.families.index), selector=methods)


def kind_of(table: str) -> str:
    return TABLES[table].kind if table in TABLES else "your own"


def scope(task: str, role: str = CONFIRMATION) -> str:
    """Such as "40 confirmation tables of 30 families"."""
    return league_scope(league(task, role)).replace("table", f"{role} table")


def leader_of(contest: League) -> str:
    """The selector that wins the most duels. A projection may win more, but it is no selector."""
    return selectors_of(contest)[0]


def not_behind(contest: League) -> list[str]:
    """The leader, and the selectors that are shown to lose less than the margin to it; simplest first."""
    leader = leader_of(contest)
    return [
        method
        for method in simplest_first(selectors_of(contest))
        if method == leader or contest.versus(method, leader).typical.low > -MARGIN
    ]


def simplest_first(methods: Iterable[str]) -> list[str]:
    """The methods by the ``complexity`` and ``order`` of their records. Those without a record come last."""
    records = method_records()

    def position(method: str) -> tuple[float, float]:
        if method not in records:
            return math.inf, math.inf
        record = records[method]
        return COMPLEXITIES.index(record.complexity), math.inf if record.order is None else record.order

    return sorted(sorted(methods), key=position)


def selects(method: str) -> bool:
    """Whether a method chooses features. It does unless its record says otherwise."""
    record = method_records().get(method)
    return record is None or record.selects


def selectors_of(contest: League) -> list[str]:
    """Its methods that choose features, strongest first."""
    return [method for method in contest.ranking() if selects(method)]


def league_of(points: pd.DataFrame, families: pd.Series) -> League:
    """A league from a frame of tables by methods, whose scores may have been derived from others."""
    scores = (points / 100).rename_axis(index="dataset", columns="selector").stack()
    means = scores.rename("score").reset_index()
    return League(means.assign(family=means["dataset"].map(families)))


def simplest_on_both(task: str) -> str | None:
    """The simplest selector that is not behind on the development tables, and is confirmed not to be, if any is."""
    confirmed = not_behind(league(task, CONFIRMATION))
    return next((method for method in not_behind(league(task, DEVELOPMENT)) if method in confirmed), None)


def with_verdict(contest: League, verdict: str) -> list[str]:
    """The rivals against which the league's focus has this verdict, strongest first."""
    return [rival for rival in contest.rivals() if contest.versus(contest.focus, rival).verdict == verdict]


def lowest_corrected_p(contest: League) -> float:
    """The lowest p-value that Holm's correction could leave: that of a method that wins on every family."""
    n_comparisons = len(contest.gaps().columns)
    chance_of_one_sign = 2 * 0.5 ** contest.families.nunique()
    return min(1.0, n_comparisons * chance_of_one_sign)


def every_setting(task: str, by_size: bool = False, **where: object) -> pd.DataFrame:
    """As ``benchmark_means``, but with all settings, and with the methods that find their own size."""
    scores = RESULTS.table("scores", task=task, **where)
    return table_means(scores, RESULTS.table("timings", task=task, **where), by_size)


def with_stable_blend() -> League:
    """The league for classes, with the guide's setting for a stable list as its focus."""
    contest = league("classes")
    stable = every_setting("classes", by_size=True, group="confirmation stable").assign(selector="stable")
    return replace(contest, means=pd.concat([contest.means, stable]), focus="stable")


def with_control() -> League:
    """The league without labels, with the exact form of GreedyRanks as one more method."""
    contest = league("unlabelled")
    control = every_setting("unlabelled", by_size=True, group="confirmation control")
    return replace(contest, means=pd.concat([contest.means, control]))


def stability_lead(contest: League, other: str) -> Estimate:
    """The focus's stability minus another method's, as a mean over the families of tables."""
    stabilities = contest.stabilities()
    gaps = stabilities[contest.focus] - stabilities[other]
    return estimate(gaps.groupby(contest.families).mean())


def parts_table(task: str, names: dict[str, str]) -> pd.DataFrame:
    """Our selector against its variants, on the development tables. ``names`` has "selector setting" as keys."""
    variants = every_setting(task, by_size=True, group="ideas")
    variants["selector"] = (variants["selector"] + " " + variants["setting"]).map(names)
    developed = league(task, DEVELOPMENT)
    ours = rows(developed.means, selector=developed.focus)
    contest = replace(developed, means=pd.concat([ours, variants]))
    leads = contest.leads().loc[list(names.values())]
    table = leads[["verdict", "typical", "wins", "losses", "worst", "best"]]
    table = table.rename(columns={"typical": "typical lead", "worst": "lowest lead", "best": "largest lead"})
    gains = {variant: stability_lead(contest, variant) for variant in table.index}
    return table.assign(**{"lead in stability": pd.Series(gains)}).rename_axis("over")


def time_table(rivals: dict[str, list[str]]) -> pd.DataFrame:
    """The CPU seconds of the advised selector and of these rivals, for each task."""
    parts = {}
    for task, others in rivals.items():
        contest = league(task)
        seconds = contest.seconds()[[contest.focus, *others]]
        ratios = contest.time_ratios(contest.focus)[seconds.columns]
        columns = {"median": seconds.median(), "slowest": seconds.max(), "median ratio": ratios.median()}
        parts[TASKS[task]] = pd.DataFrame(columns)
    return pd.concat(parts, names=["task"])
