"""Measure the own-table report against fresh rows: its verdict, its interval, and the size that it chooses."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from honesty_sizes import as_target, fresh_scores, places
from honesty_tables import KINDS, draw

from subsetlab.select import TableSelector
from subsetlab.template import Count, Settings


class HonestySettings(Settings):
    kind: Literal[tuple(KINDS)]
    n_seeds: Count


def on_noise(kind: str, seed: int) -> dict[str, Any]:
    rows, _ = draw(kind, seed, strength=0)
    check = TableSelector(random_state=seed).check(rows.frame, rows.y)
    return {"false_signal": "carry signal" in check.trust}


def on_signal(kind: str, seed: int) -> dict[str, Any]:
    rows, fresh = draw(kind, seed, strength=1)
    selector = TableSelector(random_state=seed)
    check = selector.check(rows.frame, rows.y)

    is_number = rows.y.dtype != bool
    training = rows.X, as_target(rows.y, is_number)
    tested = fresh.X, as_target(fresh.y, is_number)
    folds = check.folds
    # The model tunes itself on whole blocks where the report's own did.
    parts = folds.parts(np.arange(len(rows.y))) if len(folds.blocks) == len(rows.y) else None
    size = len(selector.columns_)
    scores = fresh_scores(training, tested, places(selector), size, parts)

    cost = -check.lead("all")
    true_cost = scores.iloc[-1] - scores[size]
    return {
        "found": "carry signal" in check.trust,
        "withheld": "withheld" in check.trust,
        "cost_low": cost.low,
        "cost_high": cost.high,
        "true_cost": true_cost,
        "covers": cost.low <= true_cost <= cost.high,
        "size": size,
        "loss": scores.max() - scores[size],
    }


def run_honesty(settings: HonestySettings) -> pd.DataFrame:
    """A row for each seed, from one table of noise and one with a signal."""
    kind = settings.kind
    seeds = range(settings.n_seeds)
    return pd.DataFrame([{"seed": seed} | on_noise(kind, seed) | on_signal(kind, seed) for seed in seeds])
