"""Measure what `keep` promises: that the other picks are no mere proxies, and that added value is not made up."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

from honesty.experiment.validation.cohorts import fitted, generator_for, unfitted
from honesty.experiment.validation.known_tables import KNOWN_KINDS, MARKER_EFFECT, MARKERS, KnownTable


def _regression(task: str, y: np.ndarray, X: np.ndarray) -> Any:
    if task == "survival":
        return sm.PHReg(y["time"], X, status=y["event"])
    X = sm.add_constant(X)
    return sm.GLM(y, X) if task == "number" else sm.MNLogit(np.unique(y, return_inverse=True)[1], X)


def score_tests(task: str, y: np.ndarray, terms: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Rao's statistic for adding each of the other columns to a linear, logistic or Cox regression on ``terms``."""
    # A row for each term, and a column for each class but the first.
    known = np.column_stack([_regression(task, y, terms).fit(disp=False).params])
    slopes = np.vstack([known, np.zeros((others.shape[1], known.shape[1]))])
    full = _regression(task, y, np.hstack([terms, others]))
    gradient = full.score(slopes.ravel("F"))
    information = -full.hessian(slopes.ravel("F"))

    places = np.arange(slopes.size).reshape(slopes.shape, order="F")
    statistics = []
    for own in places[len(known) :]:
        tested = np.append(places[: len(known)], own)
        statistics.append(
            gradient[tested] @ np.linalg.solve(information[np.ix_(tested, tested)], gradient[tested])
        )
    return np.array(statistics)


def _orders(table: KnownTable, task: str, seed: int) -> dict[str, list[str]]:
    cohort = table.cohort
    others = cohort.frame.drop(columns=table.known)
    statistics = score_tests(task, cohort.y, table.terms, others.to_numpy())
    return {
        "keep": fitted(1 + MARKERS, task, cohort, keep=[table.known], random_state=seed).ranking_,
        "screen": others.columns[np.argsort(-statistics)].tolist(),
        "unadjusted": fitted(1 + MARKERS, task, cohort, random_state=seed).ranking_,
    }


def picks(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """For each method, what its three picks beside the known column are."""
    table = KNOWN_KINDS[kind](generator_for(seed, "picks", kind, task), task, MARKER_EFFECT)
    for method, order in _orders(table, task, seed).items():
        picked = pd.Index(order).drop(table.known, errors="ignore")[:MARKERS]
        yield {
            "method": method,
            "markers": picked.str.startswith("marker").sum(),
            "proxies": picked.str.startswith("proxy").sum(),
            "first_marker": "marker0" in picked,
        }


def _claim(kind: str, task: str, seed: int, effect: float) -> dict[str, Any]:
    table = KNOWN_KINDS[kind](generator_for(seed, "claims", kind, task), task, effect)
    selector = unfitted(1 + MARKERS, task, keep=[table.known], random_state=seed)
    check = selector.check(table.cohort.frame, table.cohort.y)
    return {"claimed": check.added.startswith("The other columns add"), "lead": check.lead("known").mean}


def false_claims(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """Whether the report claims added value, though only the known column matters."""
    yield _claim(kind, task, seed, effect=0)


def true_claims(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """Whether it does so where the markers are real."""
    yield _claim(kind, task, seed, MARKER_EFFECT)
