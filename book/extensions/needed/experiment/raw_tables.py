"""Count the true and false picks on raw tables, which go through ``TableSelector`` as a user's table does."""

import itertools
import time
import warnings
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from subsetlab.datasets import TABLES
from subsetlab.template import Count, Settings, standardize

from needed.experiment.planted_frames import GENERATED, RAW_GROUPS, RAW_KINDS, RawProblem, draw_raw
from needed.experiment.raw_entrants import RAW_ENTRANTS, terms
from needed.experiment.real_tables import Seed, credit
from needed.experiment.regression import dummies, spline

#: A column with at most so many values may be the codes of a category.
_MOST_CODES = 10


class RawSettings(Settings):
    dataset: Literal[
        (GENERATED, *(name for name, table in TABLES.items() if table.task in ("classes", "number")))
    ]
    kinds: Annotated[list[Literal[(*RAW_GROUPS, *RAW_KINDS)]], Field(min_length=1)]
    entrants: Annotated[list[Literal[tuple(RAW_ENTRANTS)]], Field(min_length=1)]
    n_seeds: Count
    first_seed: Seed = 0


def _flexible(values: np.ndarray) -> np.ndarray:
    """A spline cannot follow the effects of a category that is coded as numbers."""
    return dummies(values) if len(np.unique(values)) <= _MOST_CODES else spline(values)


def signal_kept(problem: RawProblem, names: list[str]) -> float:
    """The share of the noiseless signal's variance that splines of these columns and their products recover.

    It is the adjusted R², as otherwise any column would recover a little.
    """
    blocks = [block for name, block in terms(problem, _flexible).items() if name in names]
    if not blocks:
        return 0.0
    numbers = problem.frame.filter(names).select_dtypes("number").to_numpy(float)
    products = [first * second for first, second in itertools.combinations(numbers.T, 2)]
    design = standardize(np.column_stack([*blocks, *products]))
    signal = problem.signal - problem.signal.mean()
    coefficients, _, rank, _ = np.linalg.lstsq(design, signal, rcond=1e-8)
    residual_variance = np.sum((signal - design @ coefficients) ** 2) / (len(signal) - 1 - rank)
    return max(0.0, 1 - residual_variance / signal.var(ddof=1))


def count_raw(problem: RawProblem, picks: list[list[str]]) -> dict[str, Any]:
    """A pick is true if it holds a column that made the target, or a batch column that is not set aside.

    All methods are held to that, so a copy of a needed column is false unless a set joins the two.
    """
    acting = set(problem.needed) | (set(problem.batches) - set(problem.set_aside))
    false = [pick for pick in picks if acting.isdisjoint(pick)]
    picked = [name for pick in picks for name in pick]
    counts = {
        "picks": len(picks),
        "sets": sum(len(pick) > 1 for pick in picks),
        "columns": len(picked),
        "needed": len(problem.needed),
        "false": len(false),
        "false_sets": sum(len(pick) > 1 for pick in false),
        "named": len(set(problem.needed).intersection(picked)),
        "credit": credit(picks, problem.needed),
    }
    if problem.signal is not None:
        counts["signal_kept"] = round(signal_kept(problem, picked), 4)
    return counts


def run_raw_entrant(entrant: str, problem: RawProblem, seed: int) -> list[dict[str, Any]]:
    """A row for each of the entrant's methods that can run. A withheld answer counts as no pick."""
    np.random.seed(seed)  # for the random baseline
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):  # the doubts that TableSelector has about such tables
        answers = RAW_ENTRANTS[entrant](problem)
    seconds = round(time.process_time() - start, 3)
    return [
        {"method": method, "seconds": seconds, "withheld": picks is None} | count_raw(problem, picks or [])
        for method, picks in answers.items()
    ]


def run_raw(settings: RawSettings) -> pd.DataFrame:
    """A row for each kind of table, seed and method."""
    rows = []
    for kind in [kind for name in settings.kinds for kind in RAW_GROUPS.get(name, [name])]:
        for seed in range(settings.first_seed, settings.first_seed + settings.n_seeds):
            problem = draw_raw(settings.dataset, kind, seed)
            for entrant in settings.entrants:
                rows += [
                    {"kind": kind, "seed": seed} | row for row in run_raw_entrant(entrant, problem, seed)
                ]
    if not rows:
        raise ValueError(f"{settings.kinds} on {settings.dataset} has too few rows for {settings.entrants}.")
    return pd.DataFrame(rows)


def with_raw_shares(trials: pd.DataFrame) -> pd.DataFrame:
    """Adds the share of the picks that are false, and the shares of the needed columns that are found and named.

    In a set, a needed column is named in full, and found by 1 / the set's size. No pick means no false one.
    """
    needed = trials["needed"].where(trials["needed"] > 0)
    return trials.assign(
        false_share=trials["false"] / trials["picks"].clip(lower=1),
        found_share=trials["credit"] / needed,
        named_share=trials["named"] / needed,
        signal_kept=trials.get("signal_kept", np.nan),
    )
