"""Plant a shift in a second table, or rows of the first, and see whether `validate` shows them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from honesty.experiment.validation.cohorts import (
    Cohort,
    Generator,
    fitted,
    generator_for,
    normal_columns,
    unfitted,
    with_target,
)
from honesty.experiment.validation.populations import EFFECTS, POPULATIONS, ROWS, signal_of

#: For each shift, the column that it moves, and how it changes a clinic's arguments.
SHIFTS: dict[str, tuple[str | None, dict[str, Any]]] = {
    "nothing": (None, {}),
    "older": ("age", {"mean_age": 65}),
    "other_unit": ("age", {"units_a_year": 12}),
    "more_gaps": ("age", {"gap_share": 0.2}),
    "other_stages": ("stage", {"stage_shares": (0.3, 0.3, 0.4)}),
    "higher_rate": (None, {"level": 1.0}),
    "weaker_effects": (None, {"strength": 0.5}),
}
#: So many rows of the first table are planted in the second.
PLANTED = 30


def clinic(
    generator: Generator,
    task: str,
    *,
    mean_age: float = 60,
    units_a_year: float = 1,
    gap_share: float = 0.05,
    stage_shares: tuple[float, ...] = (0.5, 0.3, 0.2),
    level: float = 0.0,
    strength: float = 1.0,
) -> Cohort:
    """Age with some gaps, a stage and eight measurements, of which four matter."""
    frame = normal_columns(generator, ROWS, "x", 8)
    age = generator.normal(mean_age, 10, ROWS)
    stage = generator.choice(3, ROWS, p=stage_shares)
    signal = signal_of(frame) + (age - 60) / 10 + 0.7 * (stage - 0.7)
    frame["age"] = np.where(generator.random(ROWS) < gap_share, np.nan, np.round(units_a_year * age))
    frame["stage"] = np.array(["early", "middle", "late"])[stage]
    return with_target(generator, task, frame, level + strength * signal)


def shifts(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """For each shift, what the validation says. One first table serves them all."""
    generator = generator_for(seed, "shifts", kind, task)
    first = clinic(generator, task)
    selector = unfitted(6, task, keep=["age", "stage"], random_state=seed)
    selector.check(first.frame, first.y)
    for shift, (column, changes) in SHIFTS.items():
        second = clinic(generator, task, **changes)
        validation = selector.validate(second.frame, second.y)
        estimates = validation.estimates["estimate"]
        yield {
            "shift": shift,
            "named": column in validation.shifted,
            "others_named": bool(set(validation.shifted) - {column}),
            "too_low": estimates["observed less predicted"].low > 0,
            "lower_score": "clearly lower" in validation.summary["Discrimination"],
            "too_extreme": estimates["calibration slope"].high < 1,
        }


def false_shifts(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """Whether a column or a row is named, though both tables are new draws from one population."""
    population, generator = POPULATIONS[kind], generator_for(seed, "false shifts", kind, task)
    first, second = (population.draw(generator, task, ROWS) for _ in range(2))
    selector = fitted(len(EFFECTS), task, first, group=population.group, random_state=seed)
    validation = selector.validate(second.frame, second.y)
    yield {"named": bool(validation.shifted), "false_rows": len(validation.overlap)}


def continuous(generator: Generator, n_rows: int) -> pd.DataFrame:
    """Twenty measurements have two decimals."""
    return normal_columns(generator, n_rows, "x", 20).round(2)


def discrete(generator: Generator, n_rows: int) -> pd.DataFrame:
    """Twenty columns have three values each."""
    return pd.DataFrame(generator.integers(-1, 2, (n_rows, 20))).add_prefix("x")


def few_discrete(generator: Generator, n_rows: int) -> pd.DataFrame:
    """Ten columns have three values each, so that some new rows equal old ones by chance."""
    return discrete(generator, n_rows).iloc[:, :10]


def gappy(generator: Generator, n_rows: int) -> pd.DataFrame:
    """Of those measurements a fifth is missing at random, and a fifth of the rows lack the first ten together."""
    frame = continuous(generator, n_rows)
    frame = frame.mask(generator.random(frame.shape) < 0.2)
    frame.iloc[generator.random(n_rows) < 0.2, :10] = np.nan
    return frame


OVERLAP_KINDS: dict[str, Callable[[Generator, int], pd.DataFrame]] = {
    kind.__name__: kind for kind in (continuous, discrete, few_discrete, gappy)
}


def overlap(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """How many planted rows are found, and how many new ones are named, with all columns and with the chosen."""
    generator = generator_for(seed, "overlap", kind, task)
    frame = OVERLAP_KINDS[kind](generator, 2 * ROWS)
    both = with_target(generator, task, frame, signal_of(frame.fillna(0)))
    selector = fitted(5, task, both.take(np.arange(ROWS)), random_state=seed)

    for planted in (0, PLANTED):
        rows = generator.permutation(np.arange(ROWS - planted, 2 * ROWS))
        second = both.take(rows)
        for columns, names in {"all": frame.columns, "chosen": selector.columns_}.items():
            validation = selector.validate(second.frame[names], second.y)
            is_old = rows[validation.overlap] < ROWS
            yield {
                "columns": columns,
                "planted": planted,
                "found": is_old.sum(),
                "false_rows": np.sum(~is_old),
                "unknown": any("is unknown" in notice for notice in validation.notices),
            }
