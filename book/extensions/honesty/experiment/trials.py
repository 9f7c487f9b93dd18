"""Measure the own-table report against fresh rows: its verdict, its interval, and the size that it chooses."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from subsetlab.select import TableSelector
from subsetlab.template import Count, Judge, Settings, ladder

from honesty.experiment.raw_tables import RAW_KINDS, RawRows, draw_raw
from honesty.experiment.sizes import as_target
from honesty.experiment.tables import KINDS, Rows, draw

ALL_KINDS = KINDS | RAW_KINDS
#: As in the report, a category of at most so many values gets dummies, and a value's mean is shrunk by so many rows.
_FEW_VALUES, _SHRINKAGE = 4, 5


class HonestySettings(Settings):
    kind: Literal[tuple(ALL_KINDS)]
    n_seeds: Count
    first_seed: Annotated[int, Field(ge=0)] = 0


def draw_any(kind: str, seed: int, strength: float) -> tuple[Rows, Rows] | tuple[RawRows, RawRows]:
    return draw_raw(kind, seed, strength) if kind in RAW_KINDS else draw(kind, seed, strength)


def _coded_category(column: pd.Series, y: np.ndarray, fresh: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The table's rows and the fresh ones as the report's model sees them: each value's mean target, and dummies."""
    folds = KFold(shuffle=True, random_state=0)
    encoder = TargetEncoder(target_type="continuous", smooth=_SHRINKAGE, cv=folds)
    means = encoder.fit_transform(column.to_frame(), y.astype(float))
    fresh_means = encoder.transform(fresh.to_frame())
    values = np.unique(column) if column.nunique() <= _FEW_VALUES else []
    return (
        np.column_stack([means, *(column == value for value in values)]),
        np.column_stack([fresh_means, *(fresh == value for value in values)]),
    )


def scores_by_size(
    rows: Rows | RawRows, fresh: Rows | RawRows, selector: TableSelector, parts: np.ndarray | None
) -> pd.Series:
    """The score on fresh rows of the report's model, fitted to the first columns of the selector's ranking."""
    frame, fresh_frame = rows.frame, fresh.frame
    coded = {}
    for name in frame.columns.intersection(selector.ranking_):
        if selector.roles_[name] == "category":
            coded[name] = _coded_category(frame[name], rows.y, fresh_frame[name])
        else:
            coded[name] = frame[name].to_numpy(float), fresh_frame[name].to_numpy(float)

    is_number = rows.y.dtype != bool
    target, truth = as_target(rows.y, is_number), as_target(fresh.y, is_number)
    scores = {}
    for size in sorted({len(selector.columns_), *ladder(len(coded))}):
        kept = [coded[name] for name in coded if name in selector.ranking_[:size]]
        X, X_fresh = (np.column_stack(side) for side in zip(*kept, strict=True))
        (score,) = Judge(seed=0).scores(X, target, parts, [(X_fresh, truth)])
        scores[size] = score.value
    return pd.Series(scores)


def on_noise(kind: str, seed: int) -> dict[str, Any]:
    rows, _ = draw_any(kind, seed, strength=0)
    check = TableSelector(random_state=seed).check(rows.frame, rows.y)
    return {"false_signal": "carry signal" in check.trust}


def on_signal(kind: str, seed: int) -> dict[str, Any]:
    rows, fresh = draw_any(kind, seed, strength=1)
    selector = TableSelector(random_state=seed)
    check = selector.check(rows.frame, rows.y)

    folds = check.folds
    # The model tunes itself on whole blocks where the report's own did.
    parts = folds.parts(np.arange(len(rows.y))) if len(folds.blocks) == len(rows.y) else None
    size = len(selector.columns_)
    scores = scores_by_size(rows, fresh, selector, parts)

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
    seeds = range(settings.first_seed, settings.first_seed + settings.n_seeds)
    return pd.DataFrame([{"seed": seed} | on_noise(kind, seed) | on_signal(kind, seed) for seed in seeds])
