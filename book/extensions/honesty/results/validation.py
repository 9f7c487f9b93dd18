"""The validation chapter's tables, from the stored runs."""

from collections.abc import Iterable

import pandas as pd

from subsetlab.chapter import Estimate, estimate, rows

from honesty.experiment.validation.known_tables import MARKERS
from honesty.experiment.validation.questions import QUESTIONS
from honesty.results.trials import kind_name, percent

TASK_NAMES = {
    "classes": "two classes",
    "three_classes": "three classes",
    "number": "a number",
    "survival": "survival",
}
METHOD_NAMES = {"keep": "keep", "screen": "adjusted screen", "unadjusted": "unadjusted order"}
MEASURE_NAMES = {
    "covers_score": "score",
    "covers_lead": "added value",
    "covers_excess": "observed less predicted",
    "covers_slope": "calibration slope",
}
#: For each finding: the shift that should bring it about, its column in the trials, and both in words.
_FINDINGS = [
    ("older", "named", "age is higher by half a standard deviation", "age has shifted"),
    ("other_unit", "named", "age is in months", "age has shifted"),
    ("more_gaps", "named", "20% of the ages are missing, and not 5%", "age has shifted"),
    ("other_stages", "named", "40% are in the late stage, and not 20%", "the stage has shifted"),
    ("higher_rate", "too_low", "the signal is higher by 1 for all", "the predictions are too low"),
    ("weaker_effects", "lower_score", "all effects are halved", "the score is clearly lower"),
    ("weaker_effects", "too_extreme", "all effects are halved", "the calibration slope is below 1"),
]


def kinds_table(question: str, kinds: Iterable[str]) -> pd.DataFrame:
    _, makers = QUESTIONS[question]
    descriptions = {kind_name(kind): make.__doc__ for kind, make in makers.items() if kind in set(kinds)}
    return pd.Series(descriptions).rename_axis("kind of table").to_frame("what it is")


def share_of_picks(counts: pd.Series) -> Estimate:
    """In per cent. The picks of one table are not independent, so the interval is over the tables."""
    return 100 * estimate(counts / MARKERS, bounds=(0, 1))


def marker_lead(picks: pd.DataFrame, rival: str) -> Estimate:
    """By how many per cent more of the picks are markers with `keep`, paired by table."""
    markers = picks.pivot_table("markers", ["kind", "task", "seed"], "method")
    return 100 * estimate((markers["keep"] - markers[rival]) / MARKERS)


def picks_table(picks: pd.DataFrame) -> pd.DataFrame:
    """The first trial has a row for each task. The other kinds have one for all their tasks."""
    parts = {
        f"straight, {name}": rows(picks, kind="straight", task=task) for task, name in TASK_NAMES.items()
    }
    parts |= {kind_name(kind): own for kind, own in picks.groupby("kind", sort=False) if kind != "straight"}
    table = {
        name: {
            f"{picked}: {label}": share_of_picks(rows(own, method=method)[picked])
            for picked in ("markers", "proxies")
            for method, label in METHOD_NAMES.items()
        }
        for name, own in parts.items()
    }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("kind of table")


def claims_table(claims: pd.DataFrame) -> pd.DataFrame:
    table = {}
    for kind, own in claims.groupby("kind", sort=False):
        by_task = {TASK_NAMES[task]: percent(part["claimed"]) for task, part in own.groupby("task")}
        table[kind_name(kind)] = by_task | {"all three": percent(own["claimed"])}
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("kind of table")


def coverage_table(scores: pd.DataFrame) -> pd.DataFrame:
    """For each kind and task. An interval that was not given, for too few events, does not count."""
    table = {
        (kind_name(kind), TASK_NAMES[task]): _coverage(own)
        for (kind, task), own in scores.groupby(["kind", "task"], sort=False)
    }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis(["kind of table", "target"])


def plain_coverage_table(scores: pd.DataFrame) -> pd.DataFrame:
    """For each kind, over its tasks."""
    table = {kind_name(kind): _coverage(own) for kind, own in scores.groupby("kind", sort=False)}
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("kind of table")


def _coverage(scores: pd.DataFrame) -> dict[str, Estimate]:
    return {name: percent(scores[column].dropna()) for column, name in MEASURE_NAMES.items()}


def shifts_table(shifts: pd.DataFrame) -> pd.DataFrame:
    unshifted = rows(shifts, shift="nothing").assign(named=lambda trials: trials["others_named"])
    table = {
        (change, finding): {
            "with the shift": percent(rows(shifts, shift=shift)[column]),
            "without any": percent(unshifted[column]),
        }
        for shift, column, change, finding in _FINDINGS
    }
    names = ["in the second table", "the validation says"]
    return pd.DataFrame.from_dict(table, orient="index").rename_axis(names)


def overlap_table(overlap: pd.DataFrame) -> pd.DataFrame:
    table = {}
    for (kind, columns), own in overlap.groupby(["kind", "columns"], sort=False):
        planted, clean = own[own["planted"] > 0], own[own["planted"] == 0]
        table[kind_name(kind), f"{columns} columns"] = {
            "all planted rows found": percent(planted["found"] == planted["planted"]),
            "said to be unknown": percent(planted["unknown"]),
            "a new row named too": percent(planted["false_rows"] > 0),
            "a row named, with none planted": percent(clean["false_rows"] > 0),
        }
    names = ["kind of table", "the second table has"]
    return pd.DataFrame.from_dict(table, orient="index").rename_axis(names)
