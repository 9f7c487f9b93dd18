"""The published label-free rankers against random subsets, under each setting and judge of the benchmark."""

from functools import cache

import pandas as pd

from subsetlab.chapter import MARGIN, Estimate, Results, estimate, rows, table_means

from benchmark.results.leagues import CONFIRMATION, DEVELOPMENT, RESULTS, kind_of, league

PUBLISHED = ["utsnefs", "udfs", "mcfs", "ndfs", "laplacian"]
ELSEWHERE = "the setting that did best on the other tables"
WITH_HINDSIGHT = "the best setting, with hindsight"
LUCK = "the best random draw, with hindsight"
OTHER_JUDGE, OTHER_SETTING = "another judge", "another setting"
SAME_KIND, OTHER_KIND = "another table of the same kind", "a table of another kind"
#: The column for the mean of the judges.
ALL_JUDGES = "score"
JUDGES = ["neighbors", "linear", "forest"]
_DEFAULT = "default"

RUNS = RESULTS.only(task="unlabelled", group=[CONFIRMATION, DEVELOPMENT], selector=[*PUBLISHED, "random"])


@cache
def cases() -> pd.DataFrame:
    """One row for each table, method, setting and judge, with its ``lead`` over random subsets in points."""
    counted = [
        name for role in (CONFIRMATION, DEVELOPMENT) for name in league("unlabelled", role).families.index
    ]
    means = rows(table_means(RUNS.table("scores"), RUNS.table("timings")), dataset=counted)
    scores = means.melt(["dataset", "family", "selector", "setting"], [ALL_JUDGES, *JUDGES], "judge", "value")
    random = rows(scores, selector="random").set_index(["dataset", "judge"])["value"].rename("random")
    scores = scores.join(random, on=["dataset", "judge"]).dropna(subset="value")
    scores["lead"] = 100 * (scores["value"] - scores["random"])
    scores["kind"] = scores["dataset"].map(kind_of)
    return scores.drop(columns=["value", "random"])


def frozen_cases() -> pd.DataFrame:
    return rows(cases(), selector=PUBLISHED, setting=_DEFAULT)


def varied_tables() -> list[str]:
    """The tables on which the published methods ran with several settings."""
    return list(cases().loc[cases()["setting"] != _DEFAULT, "dataset"].unique())


def varied_runs() -> Results:
    return RUNS.only(dataset=varied_tables())


def setting_gains() -> dict[str, Estimate]:
    """What a choice of setting gains over the frozen one, and what luck gains, with the table as the unit."""
    varied = rows(cases(), dataset=varied_tables(), judge=ALL_JUDGES)
    gains = []
    for method in PUBLISHED:
        leads = rows(varied, selector=method).pivot(index="dataset", columns="setting", values="lead")
        best_elsewhere = {name: leads.drop(index=name).mean().idxmax() for name in leads.index}
        elsewhere = pd.Series({name: leads.loc[name, best] for name, best in best_elsewhere.items()})
        chosen = pd.DataFrame({ELSEWHERE: elsewhere, WITH_HINDSIGHT: leads.max(axis=1)})
        gains.append(chosen.sub(leads[_DEFAULT], axis=0))
    per_table = pd.concat(gains).groupby(level=0).mean()

    random = varied_runs().table("scores", selector="random")
    draws = 100 * random.pivot_table("score", "dataset", "draw")
    per_table[LUCK] = draws.max(axis=1) - draws.mean(axis=1)
    return {choice: estimate(per_table[choice]) for choice in per_table}


def losses() -> pd.DataFrame:
    """The cases in which a frozen published method is more than the margin behind random subsets, under one judge."""
    frozen = rows(frozen_cases(), judge=JUDGES)
    return frozen[frozen["lead"] < -MARGIN]


def losing_share() -> float:
    """The share of all comparisons of a frozen published method, on a table under a judge, that are ``losses``."""
    return len(losses()) / len(rows(frozen_cases(), judge=JUDGES))


def leading_share() -> float:
    """The share of those comparisons in which the method scores above random subsets."""
    return float((rows(frozen_cases(), judge=JUDGES)["lead"] > 0).mean())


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
