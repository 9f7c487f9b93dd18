"""What it gains to choose a method for each table, in place of using the advised one on all."""

import pandas as pd

from subsetlab.chapter import Estimate, League

from benchmark.results.leagues import CONFIRMATION, RESULTS, TASKS, kind_of, league, league_of, selectors_of

HINDSIGHT, OTHER_FOLDS, SAME_KIND = "with hindsight", "on the other folds", "on tables of its kind"


def points_by_fold(task: str) -> pd.DataFrame:
    """Tables and folds by selectors. As in a league, a table that one did not finish gives it the random score."""
    contest = league(task)
    selectors = selectors_of(contest)
    where = {"dataset": list(contest.families.index), "selector": [*selectors, "random"]}
    scores = RESULTS.table("scores", task=task, group=CONFIRMATION, **where)
    points = 100 * scores.groupby(["dataset", "fold", "selector"])["score"].mean().unstack()
    return points[selectors].apply(lambda column: column.fillna(points["random"]))


def chosen_on_other_folds(points: pd.DataFrame) -> pd.Series:
    """Each table's score, if each fold gets the selector that did best on the table's other folds."""
    on_others = points.groupby("dataset").transform("sum") - points
    scores = {case: points.loc[case, best] for case, best in on_others.idxmax(axis=1).items()}
    return pd.Series(scores).groupby(level=0).mean()


def chosen_by_kind(contest: League) -> pd.Series:
    """Each table's score under the selector that wins the most duels on other families' tables of its kind.

    A table that has none of those gets the advised selector.
    """
    families, selectors = contest.families, selectors_of(contest)
    kinds = families.index.to_series().map(kind_of)
    points, shares = contest.points(), contest.table_shares()[selectors]
    scores = {}
    for table in families.index:
        others = shares[(kinds == kinds[table]) & (families != families[table])]
        best = others.groupby(families).mean().mean().idxmax() if len(others) else contest.focus
        scores[table] = points.loc[table, best]
    return pd.Series(scores)


def gains_from_choosing(task: str) -> dict[str, Estimate]:
    """The mean lead of each way to choose over the advised selector.

    The typical lead would be 0 wherever a way mostly chooses that very selector.
    """
    contest = league(task)
    points = contest.points()
    ways = {
        HINDSIGHT: points[selectors_of(contest)].max(axis=1),
        OTHER_FOLDS: chosen_on_other_folds(points_by_fold(task)),
        SAME_KIND: chosen_by_kind(contest),
    }
    choices = league_of(pd.DataFrame(ways | {contest.focus: points[contest.focus]}), contest.families)
    return {way: choices.versus(way, contest.focus).mean for way in ways}


def choosing_table() -> pd.DataFrame:
    gains = {name: gains_from_choosing(task) for task, name in TASKS.items()}
    return pd.DataFrame.from_dict(gains, orient="index").rename_axis("task")
