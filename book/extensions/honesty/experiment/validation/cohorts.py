"""Rows with a planted target, for each task. A signal is on the scale of the log odds."""

import warnings
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.select import TableSelector

TASKS = ["classes", "number", "survival", "three_classes"]
#: The time for which the risk of the event is predicted.
HORIZON = 1.0
#: With these, a row tells about as much of an effect in a number or a survival time as it does in two classes.
NUMBER_NOISE, _LOG_HAZARD = 2.0, 0.5
Generator = np.random.Generator


@dataclass(frozen=True)
class Cohort:
    frame: pd.DataFrame
    y: np.ndarray
    #: With survival, when each row has the event, even if it is censored before.
    event_times: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Cohort":
        event_times = None if self.event_times is None else self.event_times[rows]
        return Cohort(self.frame.iloc[rows].reset_index(drop=True), self.y[rows], event_times)


def generator_for(seed: int, *names: str) -> Generator:
    return np.random.default_rng([seed, zlib.crc32(" ".join(names).encode())])


def normal_columns(generator: Generator, n_rows: int, word: str, n_columns: int) -> pd.DataFrame:
    return pd.DataFrame(generator.normal(size=(n_rows, n_columns))).add_prefix(word)


def with_target(
    generator: Generator,
    task: str,
    frame: pd.DataFrame,
    signal: Any,
    mean_follow_up: float = 3.0,
    study_end: float = np.inf,
) -> Cohort:
    """Rows are censored at random, after ``mean_follow_up`` on average, and at ``study_end`` at the latest."""
    signal, n_rows = np.asarray(signal), len(frame)
    if task == "number":
        return Cohort(frame, signal + NUMBER_NOISE * generator.normal(size=n_rows))
    if task == "survival":
        event_times = generator.exponential(np.exp(-_LOG_HAZARD * signal))
        followed = np.minimum(generator.exponential(mean_follow_up, n_rows), study_end)
        y = np.empty(n_rows, [("event", bool), ("time", float)])
        y["event"], y["time"] = event_times <= followed, np.minimum(event_times, followed)
        return Cohort(frame, y, event_times)
    latent = signal + generator.logistic(size=n_rows)
    if task == "three_classes":
        return Cohort(frame, np.array(["low", "middle", "high"])[np.digitize(latent, [-1, 1])])
    return Cohort(frame, latent > 0)


def fitted(size: int, task: str, cohort: Cohort, **options: Any) -> TableSelector:
    """Its warnings, such as that nothing is clearly explained, are no part of these trials."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return unfitted(size, task, **options).fit(cohort.frame, cohort.y)


def unfitted(size: int, task: str, **options: Any) -> TableSelector:
    return TableSelector(size, horizon=HORIZON if task == "survival" else None, **options)
