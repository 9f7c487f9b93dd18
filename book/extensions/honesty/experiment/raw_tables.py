"""Raw tables for the check of the report: with batches, IDs, text, and columns that repeat others.

As in ``honesty_tables``, each kind comes as noise or with a signal, and with fresh rows. In a table of noise, no
column that may be chosen predicts the fresh rows, so a claim of signal is false. What is fresh depends on the coding.
A batch column that may be chosen serves new rows of the same batches, so in noise the batch leaves the target alone.
Rows with the same ID never test each other, so there the claim is about new batches, and in noise too a batch shifts
the target.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from subsetlab.template import standardize

from honesty.experiment.tables import COLUMNS, EFFECTS, FRESH_ROWS
from needed.experiment.planted_frames import CODINGS, Generator, coded, effects, normal_columns, shifts
from needed.experiment.planted_shapes import straight
from needed.experiment.planted_tables import plantable, planted_values, real_table

#: The radiomics tables with most rows, which leave 125 or more to hold back.
_RADIOMICS = ["granuloma", "gist"]


@dataclass(frozen=True)
class RawRows:
    frame: pd.DataFrame
    y: np.ndarray


def _split(frame: pd.DataFrame, y: np.ndarray, n_rows: int) -> tuple[RawRows, RawRows]:
    """The table, and the rest as its fresh rows."""
    return RawRows(frame[:n_rows], y[:n_rows]), RawRows(frame[n_rows:], y[n_rows:])


def _signal(frame: pd.DataFrame, strength: float) -> np.ndarray:
    return strength * frame[["x0", "x1", "x2"]].to_numpy() @ EFFECTS


def _number_or_classes(generator: Generator, signal: np.ndarray) -> np.ndarray:
    y = signal + generator.normal(size=len(signal))
    return y if generator.random() < 0.5 else y > np.median(y)


def _in_batches(
    generator: Generator, strength: float, word: str, coding: str, n_batches: int, n_rows: int
) -> tuple[RawRows, RawRows]:
    is_id = coding == "id"
    fresh = n_batches + np.arange(FRESH_ROWS) if is_id else generator.integers(n_batches, size=FRESH_ROWS)
    members = np.concatenate([generator.integers(n_batches, size=n_rows), fresh])
    frame = normal_columns(generator, len(members), COLUMNS) + shifts(generator, members, COLUMNS)
    by_batch = shifts(generator, members, 1)[:, 0] if is_id or strength else 0
    y = _number_or_classes(generator, _signal(frame, strength) + by_batch)
    return _split(frame.join(coded(word, members, coding)), y, n_rows)


def batches_as_text(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """Four batches, named in text, shift the columns and, with a signal, the target. Fresh rows share the batches."""
    return _in_batches(generator, strength, "batch", "text", n_batches=4, n_rows=200)


def batches_as_numbers(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """The same, with the batch as a whole number."""
    return _in_batches(generator, strength, "batch", "numbers", n_batches=4, n_rows=200)


def batches_as_id(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """Four batches in `batch_id` shift the columns and the target, also in noise. Fresh rows are of new batches."""
    return _in_batches(generator, strength, "batch", "id", n_batches=4, n_rows=200)


def sites_as_text(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """As the batches in text, but with 40 sites in 400 rows."""
    return _in_batches(generator, strength, "site", "text", n_batches=40, n_rows=400)


def sites_as_numbers(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """The same, with the site as a whole number."""
    return _in_batches(generator, strength, "site", "numbers", n_batches=40, n_rows=400)


def sites_as_id(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """As the batches in `batch_id`, but with 40 sites in 400 rows."""
    return _in_batches(generator, strength, "site", "id", n_batches=40, n_rows=400)


def few_patients(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """Six patients have 50 rows and one class each, and an ID names them. Fresh rows are of new patients."""
    patients = np.concatenate([generator.permutation(300) // 50, 6 + np.arange(FRESH_ROWS)])
    is_ill = np.concatenate([generator.permutation(6) < 3, generator.random(FRESH_ROWS) < 0.5])[patients]
    frame = normal_columns(generator, len(patients), COLUMNS) + shifts(generator, patients, COLUMNS)
    frame[["x0", "x1", "x2"]] += 3 * strength * np.outer(is_ill, EFFECTS)
    return _split(frame.join(coded("patient", patients, "id")), is_ill, 300)


def repeated_columns(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """A column that matters stands beside its code, its dummies, its parts, its fellow shares or factors, or copies."""
    n_rows = 200 + FRESH_ROWS
    columns, _, effect = CODINGS[generator.integers(len(CODINGS))](generator, n_rows)
    others = normal_columns(generator, n_rows, 5)
    signal = standardize(effect[:, None])[:, 0] + 0.5 * others["x0"].to_numpy()
    return _split(others.join(columns), _number_or_classes(generator, strength * signal), 200)


def rare_class(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """About 50 of 4,000 rows are of the rare class. There are 40,000 fresh rows, so that enough of them are too."""
    frame = normal_columns(generator, 44_000, COLUMNS)
    log_odds = _signal(frame, strength)
    intercept = optimize.brentq(lambda level: special.expit(level + log_odds).mean() - 50 / 4000, -30, 0)
    return _split(frame, generator.random(len(frame)) < special.expit(intercept + log_odds), 4000)


def long_narrow(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """Of 20,000 rows the report scores only a sample, and five columns have effects of 10 to 30 standard errors."""
    frame = normal_columns(generator, 40_000, COLUMNS)
    signal = strength * frame.to_numpy()[:, :5] @ effects(generator, 5, 20_000, (10, 30))
    return _split(frame, _number_or_classes(generator, signal), 20_000)


def real_wide(generator: Generator, strength: float) -> tuple[RawRows, RawRows]:
    """Four of 300 radiomics columns make a number in 120 rows. The table's other rows, 125 or more, are fresh."""
    X, _ = real_table(generator.choice(_RADIOMICS))
    # Neighbouring columns are the most alike, so a run of them keeps the near copies.
    start = generator.integers(X.shape[1] - 300)
    X = generator.permutation(X)[:, start : start + 300]
    # The held-back rows are few, so each gets 20 targets, which at least averages their noise out.
    X = np.vstack([X[:120], np.tile(X[120:], (20, 1))])
    places = generator.choice(plantable(X), 4, replace=False)
    y = straight(planted_values(X[:, places]), 0.6 * strength, generator)
    return _split(pd.DataFrame(X).add_prefix("x"), y, 120)


RAW_KINDS: dict[str, Callable[[Generator, float], tuple[RawRows, RawRows]]] = {
    kind.__name__: kind
    for kind in (
        batches_as_text,
        batches_as_numbers,
        batches_as_id,
        sites_as_text,
        sites_as_numbers,
        sites_as_id,
        few_patients,
        repeated_columns,
        rare_class,
        long_narrow,
        real_wide,
    )
}


def draw_raw(kind: str, seed: int, strength: float) -> tuple[RawRows, RawRows]:
    """A table of this kind, and its fresh rows."""
    generator = np.random.default_rng([seed, zlib.crc32(kind.encode()), int(strength > 0)])
    return RAW_KINDS[kind](generator, strength)
