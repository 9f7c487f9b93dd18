"""The exhibits that say who is ahead: the league, the duels, the judges, and the scores on each table."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from subsetlab.basics.estimates import estimate
from subsetlab.compare.contest import Contest
from subsetlab.compare.exhibit import Exhibit
from subsetlab.league.figures import league_figure
from subsetlab.league.placing import RANKED_PATTERNS, scope, with_ranks
from subsetlab.league.standings import BASELINES, UNFINISHED, League
from subsetlab.report.figures import panels
from subsetlab.report.style import label

_PATTERNS = RANKED_PATTERNS | {"CPU seconds": ".2g"}


def standings(contest: Contest) -> Exhibit:
    league, measure = contest.league, contest.task.measure
    table = with_ranks(league.standings(), league)
    return Exhibit(
        f"{contest.stem}-standings",
        "Standings",
        table.rename_axis("method").rename(columns={"lead over random": "mean lead"}),
        f"The league on {contest.scope}, by duels won in per cent. The leads are over random subsets, in points of "
        f"{measure}, and brackets hold 95% intervals. Stability is 1 if every fold chooses the same features, and 0 by "
        f"chance. The relative time is a multiple of the median method's. {UNFINISHED}",
        league_figure(league, measure, marked=contest.keys),
        f"Each method's share of duels won, with its 95% interval, and its time, on {contest.scope}. "
        "New methods are blue.",
        pattern=_PATTERNS,
        marked=contest.keys,
        other_stems={"pdf": contest.stem},
    )


def duels(contest: Contest) -> Exhibit:
    tables = {
        entrant.key: with_ranks(contest.league_of(entrant).duels(), contest.league)
        for entrant in contest.entrants
    }
    table = _stacked(tables).drop(columns=["median lead", "duels won"])
    table = table.rename(columns={"lead": "mean lead", "worst table": "lowest lead"})
    caption = (
        f"The lead of {_who(contest)} over each other method, by that method's rank, in points of "
        f"{contest.task.measure}, with 95% intervals, and the tables won and lost. The verdict is that of the typical "
        "lead alone, while p is corrected for the number of rows. The lowest lead is that on a single table. "
        f"Compared on {contest.scope}."
    )
    counts = contest.league.unfinished().sum()
    if listed := ", ".join(f"{label(name)} {count}" for name, count in counts.items() if count):
        caption += f" Tables not finished, which count as random subsets: {listed}."
    return Exhibit(
        f"{contest.stem}-duels", "Duels", table, caption, pattern=_PATTERNS, other_stems={"tex": contest.stem}
    )


def by_judge(contest: Contest) -> Exhibit:
    strongest = next(name for name in contest.league.ranking() if name not in contest.keys)
    others = [strongest, *BASELINES]
    tables = {entrant.key: contest.league_of(entrant).by_judge(others) for entrant in contest.entrants}
    caption = (
        f"The typical lead of {_who(contest)} under each judge, in points, over the strongest rival and the "
        f"baselines, on {contest.scope}."
    )
    return Exhibit(
        f"{contest.stem}-by-judge", "Leads under each judge", _stacked(tables), caption, pattern="+.1f"
    )


def by_table(
    league: League, keys: list[str], stem: str, title: str, caption: str, value: str = "score"
) -> Exhibit:
    """Tables by methods: the entrants, their ranks on each table, and then the rivals from the strongest."""
    methods = list(dict.fromkeys([*keys, *league.ranking(value)]))
    points = league.points(value).mask(league.unfinished())
    points = points[[*methods, *BASELINES]].rename_axis(index="dataset", columns=None)
    ranks = points[methods].round(9).rank(axis=1, method="min", ascending=False)[keys]
    ranks.columns = ["its rank"] if len(keys) == 1 else [f"rank of {key}" for key in keys]
    table = pd.concat([points[keys], ranks, points.drop(columns=keys)], axis=1)
    pattern = dict.fromkeys(points, ".1f") | dict.fromkeys(ranks, ".0f")
    caption += f" It covers {scope(league)}. A dash marks a table that was not finished."
    return Exhibit(stem, title, table, caption, _heat_map(points), pattern=pattern, contenders=methods)


def _heat_map(points: pd.DataFrame) -> Figure:
    """The higher a score is within its row, the darker its cell."""
    n_tables, n_methods = points.shape
    figure, (axis,) = panels(1, height=0.17 * n_tables + 1.2, width=0.36 * n_methods + 1.5)
    shades = points.rank(axis=1, pct=True).rename(index=label, columns=label)
    numbers = {"annot": points.to_numpy(), "fmt": ".1f", "annot_kws": {"size": 6.5}}
    sns.heatmap(
        shades, cmap="Blues", vmin=0, vmax=1.6, cbar=False, xticklabels=1, yticklabels=1, ax=axis, **numbers
    )
    axis.xaxis.tick_top()
    axis.tick_params(labelsize=7, length=0)
    axis.tick_params(axis="x", rotation=90)
    axis.tick_params(axis="y", rotation=0)
    axis.set(xlabel="", ylabel="")
    axis.grid(False)
    return figure


def on_own_tables(contest: Contest) -> Exhibit:
    """A few tables give no interval across them, but the folds of each give one for that table."""
    scores = contest.scores[contest.scores["setting"] == "default"]
    methods = list(contest.league.shares().index)
    columns = {}
    for table in (survey.table for survey in contest.surveys):
        own = scores[scores["dataset"] == table.name]
        by_fold = 100 * own.groupby(["seed", "fold", "selector"])["score"].mean().unstack().reindex(
            columns=methods
        )
        test_share = 1 / table.model.parameters["n_folds"]
        leads = {}
        for entrant in contest.keys:
            for other in methods:
                gaps = by_fold[entrant] - by_fold[other]
                if other != entrant:
                    leads[entrant, other] = estimate(gaps, test_share) if gaps.notna().all() else np.nan
        columns[table.name] = pd.Series(leads, dtype=object)
    whole = pd.DataFrame(columns).rename_axis([None, "against"])
    caption = (
        f"The lead of {_who(contest)} on each table, in points of {contest.task.measure}. The 95% intervals are "
        "over the folds, and widened as Nadeau and Bengio propose, since folds share training rows."
    )
    leads_table = _stacked({key: whole.loc[key] for key in contest.keys})
    return Exhibit(
        f"{contest.task}-own-tables", "Leads on single tables", leads_table, caption, pattern="+.1f"
    )


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The entrants' tables under each other. A single one needs no column to say whose it is."""
    stacked = pd.concat(tables, names=["new method"])
    return stacked if len(tables) > 1 else stacked.droplevel(0)


def _who(contest: Contest) -> str:
    return contest.keys[0] if len(contest.keys) == 1 else "each new method"
