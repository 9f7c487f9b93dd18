"""The benchmark's leagues, and the tables and figures that its chapters share."""

from functools import cache

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import (
    BLACK,
    BLUE,
    GREY,
    WIDTH,
    League,
    Results,
    benchmark_means,
    estimates,
    label,
    panels,
    rows,
    table_means,
)
from subsetlab.datasets import TABLES

CONFIRMATION, DEVELOPMENT = "confirmation", "development"
ROLES = [CONFIRMATION, DEVELOPMENT]
#: The selector that the book recommends for each task.
OURS = {"classes": "blend_classes", "number": "blend_number", "unlabelled": "greedy_ranks"}
TASK_NAMES = {"classes": "classes", "number": "a number", "unlabelled": "no labels"}
MEASURES = {"classes": "AUC", "number": "R²", "unlabelled": "AUC"}


@cache
def _means(task: str) -> pd.DataFrame:
    return benchmark_means(task)


def league(task: str, role: str) -> League:
    """Our selector among its rivals, on the development tables or on the confirmation tables."""
    return League(rows(_means(task), group=role), OURS[task])


def every_setting(task: str, **where: object) -> pd.DataFrame:
    """As ``benchmark_means``, but with all settings, and with the methods that find their own size."""
    results = Results("benchmark")
    scores = results.table("scores", task=task, **where)
    return table_means(scores, results.table("timings", task=task, **where))


def gaps_to_best(contest: League) -> pd.Series:
    """For each table, our lead over whichever rival did best on that table."""
    return contest.gaps()[contest.rivals()].min(axis=1)


def table_figure(task: str, measure: str, limit: float) -> Figure:
    """A row for each table, with each rival's score minus ours. Gaps past ``limit`` are drawn at the edge."""
    leagues = {role: league(task, role) for role in ROLES}
    counts = [len(contest.gaps()) for contest in leagues.values()]
    height = 0.095 * sum(counts) + 0.35
    figure, axes = panels(2, columns=1, height=height, width=WIDTH, sharex=True, height_ratios=counts)
    for axis, (role, contest) in zip(axes, leagues.items(), strict=True):
        order = gaps_to_best(contest).sort_values(ascending=False).index
        rivals = -contest.gaps().loc[order, contest.rivals()].clip(-limit, limit)
        for place, (_, scores) in enumerate(rivals.iterrows()):
            axis.plot(scores, [place] * len(scores), "o", color=GREY, alpha=0.55, markersize=4)
        axis.axvline(0, color=BLUE)
        axis.set_yticks(range(len(order)), [label(name) for name in order], color=BLACK)
        axis.set(title=f"{role} tables", ylim=(len(order) - 0.5, -0.5))
    axes[-1].set_xlabel(f"a rival's {measure} minus that of {label(OURS[task])}, in points")
    return figure


def by_kind(task: str, others: list[str]) -> pd.DataFrame:
    """Our mean lead over some other methods, for each role and kind of table."""
    parts = {}
    for role in ROLES:
        gaps = league(task, role).gaps()[others]
        grouped = gaps.groupby([TABLES[name].kind for name in gaps.index])
        parts[role] = pd.concat([grouped.size().rename("tables"), grouped.mean()], axis=1)
    return pd.concat(parts, names=["role", "kind of table"])


def by_judge(task: str, others: list[str]) -> pd.DataFrame:
    """Our lead over some other methods, for each role and judge."""
    parts = {role: league(task, role).by_judge(others) for role in ROLES}
    return pd.concat(parts, names=["role"])


def ideas_table(task: str, names: dict[str, str]) -> pd.DataFrame:
    """Our lead over the ideas that lost, on the development tables. ``names`` has "selector setting" as keys."""
    tried = every_setting(task, group="ideas")
    tried["selector"] = (tried["selector"] + " " + tried["setting"]).map(names)
    ours = rows(league(task, DEVELOPMENT).means, selector=OURS[task], dataset=list(tried["dataset"]))
    contest = League(pd.concat([ours, tried]), OURS[task])
    leads = contest.leads()
    columns = {
        "lead": estimates(leads),
        "verdict": leads["verdict"],
        "wins": leads["wins"],
        "losses": leads["losses"],
        "largest lead": contest.gaps().max(),
    }
    return pd.DataFrame(columns).loc[leads.index].rename_axis("over")


def time_ratios(task: str, other: str) -> pd.Series:
    """For each table of both roles, our CPU seconds divided by another method's."""
    seconds = League(_means(task), OURS[task]).seconds()
    return seconds[OURS[task]] / seconds[other]


def time_table(rivals: dict[str, list[str]]) -> pd.DataFrame:
    """The CPU seconds of our selector and of these rivals, for each task."""
    parts = {}
    for task, others in rivals.items():
        seconds = League(_means(task), OURS[task]).seconds()[[OURS[task], *others]]
        parts[TASK_NAMES[task]] = pd.DataFrame({"median": seconds.median(), "slowest": seconds.max()})
    return pd.concat(parts, names=["task"])
