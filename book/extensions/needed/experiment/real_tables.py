"""Count each method's true and false picks, on problems whose truth is known."""

import time
import warnings
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.optimize import linear_sum_assignment

from subsetlab.datasets import TABLES
from subsetlab.template import Count, Settings

from needed.experiment.entrants import ENTRANTS, HIGHEST_RATE, Picks
from needed.experiment.planted_tables import GROUPS, KINDS, NEAR_COPY, Problem, draw

RATE = 0.1
RATES = (0.05, 0.08, RATE, 0.15, 0.2, HIGHEST_RATE)
Seed = Annotated[int, Field(ge=0)]


class NeededSettings(Settings):
    dataset: Literal[
        ("taxonomy", *(name for name, table in TABLES.items() if table.task in ("classes", "number")))
    ]
    kinds: Annotated[list[Literal[(*GROUPS, *KINDS)]], Field(min_length=1)]
    entrants: Annotated[list[Literal[tuple(ENTRANTS)]], Field(min_length=1)]
    n_seeds: Count
    first_seed: Seed = 0


def credit(picks: Sequence[Sequence[Any]], needed: Sequence[Any]) -> float:
    """How many needed columns are found, if a true set counts as 1 / its size, so that large sets cannot win.

    That is the count of Spector and Janson. No pick counts twice, and no needed column does if sets overlap.
    """
    worth = np.array([[(column in pick) / len(pick) for column in needed] for pick in picks])
    worth = worth.reshape(len(picks), len(needed))
    return round(float(worth[linear_sum_assignment(worth, maximize=True)].sum()), 4)


def count(problem: Problem, picks: list[list[int]]) -> dict[str, Any]:
    """A pick is a column or a set of columns, and it is true if it holds a needed one.

    The ``forgiving`` counts take a near copy of a needed column for that column, as a method without sets cannot say
    that it means either.
    """
    counts = {
        "picks": len(picks),
        "unrelated": sum(problem.unrelated[pick].all() for pick in picks),
        "sets": sum(len(pick) > 1 for pick in picks),
        "columns": sum(map(len, picks)),
    }
    if problem.needed is None:
        return counts
    false = [pick for pick in picks if not np.isin(pick, problem.needed).any()]
    is_near = problem.likeness >= NEAR_COPY
    picked = [column for pick in picks for column in pick]
    return counts | {
        "needed": len(problem.needed),
        "false": len(false),
        "false_sets": sum(len(pick) > 1 for pick in false),
        "credit": credit(picks, problem.needed),
        "false_forgiving": sum(not is_near[:, pick].any() for pick in picks),
        "found_forgiving": int(is_near[:, picked].any(axis=1).sum()),
    }


def counts_by_rate(problem: Problem, picks: Picks, rates: tuple[float, ...]) -> list[dict[str, Any]]:
    return [
        {"rate": rate} | count(problem, [columns for columns, q_value in picks if q_value <= rate])
        for rate in rates
    ]


def run_entrant(entrant: str, problem: Problem, seed: int) -> list[dict[str, Any]]:
    """A row for each of the entrant's methods and each rate."""
    enter, promises_rate = ENTRANTS[entrant]
    np.random.seed(seed)  # the only way to seed ipss and knockpy
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):  # of convergence, mostly
        answers = enter(problem.X, problem.y)
    seconds = round(time.process_time() - start, 3)
    return [
        {"method": method, "seconds": seconds} | counts
        for method, picks in answers.items()
        for counts in counts_by_rate(problem, picks, RATES if promises_rate else (RATE,))
    ]


def run_needed(settings: NeededSettings) -> pd.DataFrame:
    """A row for each kind of problem, seed, method and rate."""
    rows = []
    for kind in [kind for name in settings.kinds for kind in GROUPS.get(name, [name])]:
        for seed in range(settings.first_seed, settings.first_seed + settings.n_seeds):
            problem = draw(settings.dataset, kind, seed)
            if problem is None:
                continue
            for entrant in settings.entrants:
                rows += [{"kind": kind, "seed": seed} | row for row in run_entrant(entrant, problem, seed)]
    if not rows:
        raise ValueError(
            f"{settings.dataset} has too few columns that vary to plant {settings.kinds}, "
            f"or too few rows for {settings.entrants}."
        )
    return pd.DataFrame(rows)


def with_shares(trials: pd.DataFrame) -> pd.DataFrame:
    """Adds the share of the picks that are false, and unrelated, and the share of the needed features found.

    No pick means no false one. ``Discoveries`` is held to what it says, and other methods may pick a near copy.
    Their picks are single columns, so each that is true counts in full. In ``named_share`` a true set does too.
    """
    counts = ["needed", "false", "credit", "false_forgiving", "found_forgiving"]
    trials = trials.reindex(columns=trials.columns.union(counts))
    is_strict = trials["method"] == "discoveries"
    picks = trials["picks"].clip(lower=1)
    false = trials["false"].where(is_strict, trials["false_forgiving"])
    named = (trials["picks"] - trials["false"]).where(is_strict, trials["found_forgiving"])
    found = trials["credit"].where(is_strict).fillna(named)
    needed = trials["needed"].where(trials["needed"] > 0)
    return trials.assign(
        false_share=false / picks,
        unrelated_share=trials["unrelated"] / picks,
        found_share=found / needed,
        named_share=named / needed,
    )
