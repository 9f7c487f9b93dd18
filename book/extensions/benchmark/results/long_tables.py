"""The benchmark's long tables, with all their rows and a tuned judge, beside what the benchmark made of them."""

from functools import cache

import pandas as pd

from subsetlab.chapter import League, Results, rows, table_means

from benchmark.results.leagues import ADVISED, CONFIRMATION, DEVELOPMENT, RESULTS, TASKS, league
from benchmark.results.size_and_method import MEDIAN, variance_shares, with_median

LONG = Results("long")
LONG_TASKS = ["classes", "number"]
TUNED, SMALL = "tunedboosting", "boosting"
AS_BENCHMARKED, ALL_ROWS = "as in the benchmark", "all rows, tuned judge"


@cache
def long_league(task: str, judge: str = TUNED) -> League:
    means = table_means(LONG.table("scores", task=task), LONG.table("timings", task=task), by_size=True)
    return League(means, ADVISED[task]).judged_by([judge])


@cache
def as_benchmarked(task: str) -> League:
    """The same tables, methods and sizes, with the benchmark's sample of rows and its four small judges."""
    long = long_league(task)
    means = pd.concat([league(task, role).means for role in (CONFIRMATION, DEVELOPMENT)])
    means = rows(means, dataset=list(long.families.index), selector=list(long.points()))
    return League(means, ADVISED[task]).at(long.sizes)


def long_runs() -> list[Results]:
    runs = [LONG]
    for task in LONG_TASKS:
        long = long_league(task)
        where = {"dataset": list(long.families.index), "selector": list(long.points())}
        runs.append(RESULTS.only(task=task, group=[CONFIRMATION, DEVELOPMENT], **where))
    return runs


def long_table() -> pd.DataFrame:
    table = {}
    for task in LONG_TASKS:
        for protocol, contest in {AS_BENCHMARKED: as_benchmarked(task), ALL_ROWS: long_league(task)}.items():
            shares = variance_shares(contest)
            at_any_size, longest = with_median(contest), with_median(contest.at([max(contest.sizes)]))
            table[TASKS[task], protocol] = {
                "median selector over random subsets": at_any_size.versus(MEDIAN, "random").typical,
                "advised over median selector": at_any_size.versus(contest.focus, MEDIAN).typical,
                "all features over the median with 20": longest.versus("all", MEDIAN).typical,
                "per cent due to size": shares["size"],
                "per cent due to method": shares["method"],
            }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis(["task", "protocol"])
