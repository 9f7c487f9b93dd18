"""Discoveries against the regression on real tables, from the stored counts."""

from collections.abc import Iterable
from functools import cache

import pandas as pd

from subsetlab.chapter import Estimate, Results, estimate, rows

from needed.experiment.real_tables import RATE, with_shares
from needed.results.real_tables import KIND_NAMES, OURS, SHARES, share

#: The regression as a statistician would fit it: with splines where the rows allow them, and else with lines.
REGRESSION = "regression"
RIVAL_NAMES = {
    REGRESSION: "regression",
    "regression_splines": "regression, splines",
    "regression_lines": "regression, lines",
    "marginal": "marginal tests",
    "random": "random subsets",
    "all": "all features",
}
LONG_NAMES = {"long_strong": "60% explained", "long_weak": "15% explained"}
_PROBLEM = ["dataset", "kind", "seed"]
_NAMES = {OURS: "Discoveries"} | RIVAL_NAMES


def with_richest_form(trials: pd.DataFrame) -> pd.DataFrame:
    """Adds the method ``REGRESSION``. Its form follows from the count of rows alone, and not from what it picks."""
    forms = [trials[trials["method"] == form] for form in ("regression_splines", "regression_lines")]
    richest = pd.concat(forms).drop_duplicates(_PROBLEM)
    return pd.concat([trials, richest.assign(method=REGRESSION)], ignore_index=True)


@cache
def group_trials(*groups: str) -> pd.DataFrame:
    """The problems of these groups of the study at the usual rate, with the shares in per cent."""
    table = with_shares(rows(Results("needed").table("trials", group=list(groups)), rate=RATE))
    table[[*SHARES, "named_share"]] *= 100
    return with_richest_form(table)


def where_it_ran(table: pd.DataFrame, rival: str = REGRESSION) -> pd.DataFrame:
    """All methods, on the problems that have enough rows for this rival."""
    return table.merge(rows(table, method=rival)[_PROBLEM])


def regression_contest(kinds: Iterable[str], rival: str = REGRESSION) -> pd.DataFrame:
    """Discoveries and the regression, on the confirmation problems of these kinds that the regression can run."""
    table = group_trials("confirmation", "confirmation_regression")
    return where_it_ran(table[table["kind"].isin(kinds)], rival)


def long_contest(role: str = "confirmation") -> pd.DataFrame:
    """The problems with at least 50 rows a feature, from the "confirmation" or the "development" tables."""
    return where_it_ran(group_trials(f"{role}_long"))


def fresh_unseen() -> pd.DataFrame:
    """The unseen shapes on a second set of seeds."""
    return group_trials("confirmation_fresh")


def lead(table: pd.DataFrame, value: str, rival: str = REGRESSION) -> Estimate:
    """The share of Discoveries minus that of a rival, on the problems that both ran. Each table counts once."""
    by_problem = table.pivot_table(value, _PROBLEM, "method")
    leads = (by_problem[OURS] - by_problem[rival]).dropna()
    return estimate(leads.groupby("dataset").mean())


def regression_table(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each method: its false and found shares, and the lead of Discoveries on the problems that it ran."""
    lines = {}
    for method, name in _NAMES.items():
        own = table[table["method"] == method]
        if own.empty:
            continue
        lines[name] = {
            "problems": len(own),
            "not needed": share(own, "false_share"),
            "found": share(own, "found_share"),
        }
        if method != OURS:
            lines[name]["Discoveries finds more by"] = lead(table, "found_share", method)
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("method")


def regression_by_kind(table: pd.DataFrame, rival: str = REGRESSION) -> pd.DataFrame:
    """A row for each kind of problem, with Discoveries beside the rival on the problems that both ran."""
    shared = where_it_ran(table, rival)
    lines = {}
    for kind, name in (KIND_NAMES | LONG_NAMES).items():
        own = shared[shared["kind"] == kind]
        if own["found_share"].isna().all():  # also pure noise, which has nothing to find
            continue
        lines[name] = {
            f"{SHARES[value]}: {_NAMES[method]}": share(rows(own, method=method), value)
            for value in ("false_share", "found_share")
            for method in (OURS, rival)
        }
        lines[name]["Discoveries finds more by"] = lead(own, "found_share", rival)
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("kind")
