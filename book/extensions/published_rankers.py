"""The published label-free rankers against random subsets, under each setting and judge of the benchmark."""

from functools import cache

import pandas as pd
from benchmark_leagues import CONFIRMATION, DEVELOPMENT, RESULTS, every_setting

from subsetlab.chapter import MARGIN, Estimate, estimate, rows
from subsetlab.datasets import TABLES

PUBLISHED = ["utsnefs", "udfs", "mcfs", "ndfs", "laplacian"]
FROZEN, ELSEWHERE, HINDSIGHT = "frozen", "chosen on the other tables", "hindsight"
OTHER_JUDGE, OTHER_SETTING = "another judge", "another setting"
SAME_KIND, OTHER_KIND = "another table of the same kind", "a table of another kind"
#: The column for the mean of the judges.
ALL_JUDGES = "score"
JUDGES = ["neighbors", "linear", "forest"]
_DEFAULT = "default"


@cache
def cases() -> pd.DataFrame:
    """One row for each table, method, setting and judge, with its ``lead`` over random subsets in points."""
    means = every_setting("unlabelled", group=[CONFIRMATION, DEVELOPMENT])
    scores = means.melt(["dataset", "family", "selector", "setting"], [ALL_JUDGES, *JUDGES], "judge", "value")
    random = rows(scores, selector="random").set_index(["dataset", "judge"])["value"].rename("random")
    scores = scores.join(random, on=["dataset", "judge"]).dropna(subset="value")
    scores["lead"] = 100 * (scores["value"] - scores["random"])
    scores["kind"] = [TABLES[name].kind for name in scores["dataset"]]
    return scores.drop(columns=["value", "random"])


def frozen_cases(methods: list[str]) -> pd.DataFrame:
    return rows(cases(), selector=methods, setting=_DEFAULT)


def grid_cases() -> pd.DataFrame:
    """The published methods' cases on the tables where they ran with all their settings."""
    published = rows(cases(), selector=PUBLISHED)
    has_grid = published.groupby("dataset")["setting"].transform("nunique") > 1
    return published[has_grid]


def by_choice() -> pd.DataFrame:
    """Each published method's lead on each table, by the mean of the judges, with its setting chosen in three ways."""
    parts = []
    for method in PUBLISHED:
        leads = rows(grid_cases(), selector=method, judge=ALL_JUDGES)
        leads = leads.pivot(index="dataset", columns="setting", values="lead")
        best_elsewhere = {name: leads.drop(index=name).mean().idxmax() for name in leads.index}
        chosen = {
            FROZEN: leads[_DEFAULT],
            ELSEWHERE: pd.Series({name: leads.loc[name, best] for name, best in best_elsewhere.items()}),
            HINDSIGHT: leads.max(axis=1),
        }
        table = pd.DataFrame(chosen).rename_axis("dataset").reset_index()
        parts.append(table.melt("dataset", var_name="choice", value_name="lead").assign(selector=method))
    return pd.concat(parts, ignore_index=True).dropna(subset="lead")


def luckiest_draw() -> Estimate:
    """What hindsight gains from luck alone: the best of the random draws on each table, over their mean."""
    scores = RESULTS.table("scores", task="unlabelled", group=DEVELOPMENT, selector="random")
    scores = rows(scores, dataset=list(grid_cases()["dataset"].unique()))
    draws = 100 * scores.pivot_table("score", "dataset", "draw")
    return estimate(draws.max(axis=1) - draws.mean(axis=1))


def losses() -> pd.DataFrame:
    """The cases in which a frozen published method is more than the margin behind random subsets, under one judge."""
    frozen = rows(frozen_cases(PUBLISHED), judge=JUDGES)
    return frozen[frozen["lead"] < -MARGIN]


def losing_share() -> float:
    """The share of all comparisons of a frozen published method, on a table under a judge, that are ``losses``."""
    return len(losses()) / len(rows(frozen_cases(PUBLISHED), judge=JUDGES))


def reversals() -> dict[str, Estimate]:
    """How often a loss becomes a lead when one thing is changed blindly, in per cent, with the family as the unit."""
    others = rows(cases(), selector=PUBLISHED, judge=JUDGES)
    pairs = losses().merge(others, on="selector", suffixes=("", "_other"))
    same = {name: pairs[name] == pairs[f"{name}_other"] for name in ("setting", "judge", "dataset", "kind")}
    changes = {
        OTHER_JUDGE: same["dataset"] & same["setting"] & ~same["judge"],
        OTHER_SETTING: same["dataset"] & same["judge"] & ~same["setting"],
        SAME_KIND: same["setting"] & same["judge"] & same["kind"] & ~same["dataset"],
        OTHER_KIND: same["setting"] & same["judge"] & ~same["kind"],
    }
    is_ahead = 100 * (pairs["lead_other"] > 0)
    shares = {}
    for change, is_changed in changes.items():
        per_family = is_ahead[is_changed].groupby(pairs["family"]).mean()
        shares[change] = estimate(per_family, bounds=(0, 100))
    return shares
