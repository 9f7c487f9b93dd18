"""Populations from which a first table, many second ones and a very large sample are drawn alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from honesty.experiment.validation.cohorts import (
    NUMBER_NOISE,
    Cohort,
    Generator,
    normal_columns,
    with_target,
)
from needed.experiment.planted_tables import planted_values, real_table

#: The effects of the first four columns, of which the first is known. The other four have none.
EFFECTS, COLUMNS, KNOWN = np.array([1.0, 0.8, 0.6, 0.4]), 8, "x0"
ROWS = 300


def signal_of(frame: pd.DataFrame) -> np.ndarray:
    return frame.iloc[:, : len(EFFECTS)].to_numpy() @ EFFECTS


def _columns(generator: Generator, n_rows: int) -> pd.DataFrame:
    return normal_columns(generator, n_rows, "x", COLUMNS)


def ordinary(generator: Generator, task: str, n_rows: int) -> Cohort:
    """The rows are independent."""
    frame = _columns(generator, n_rows)
    return with_target(generator, task, frame, signal_of(frame))


def few_events(generator: Generator, task: str, n_rows: int) -> Cohort:
    """About 20 rows have the event or the rarer class."""
    frame = _columns(generator, n_rows)
    level = -5.6 if task == "survival" else -3.5
    return with_target(generator, task, frame, level + signal_of(frame), study_end=1.2)


def few_rows(generator: Generator, task: str, n_rows: int) -> Cohort:
    """The second table has 20 rows."""
    return ordinary(generator, task, n_rows)


def _in_groups(generator: Generator, task: str, members: np.ndarray, name: str, spread: float) -> Cohort:
    """A group shifts each column by ``spread`` of its standard deviation, and the signal by twice that."""
    n_groups = members.max() + 1
    by_group = generator.normal(size=(n_groups, COLUMNS))[members]
    frame = np.sqrt(1 - spread**2) * _columns(generator, len(members)) + spread * by_group
    signal = signal_of(frame) + 2 * spread * generator.normal(size=n_groups)[members]
    labels = pd.Series(members + generator.integers(10**9)).astype(str).radd("g")
    return with_target(generator, task, frame.assign(**{name: labels}), signal)


def patients_as_group(generator: Generator, task: str, n_rows: int) -> Cohort:
    """Sixty patients have five alike rows each, and a risk of their own. The option `group` names them."""
    return _in_groups(generator, task, generator.permutation(n_rows) // 5, "patient", spread=0.8)


def patients_as_id(generator: Generator, task: str, n_rows: int) -> Cohort:
    """The same, but only a repeating ID says so."""
    return _in_groups(generator, task, generator.permutation(n_rows) // 5, "patient_id", spread=0.8)


def dozen_sites(generator: Generator, task: str, n_rows: int) -> Cohort:
    """Twelve sites of unequal size shift the columns and the target. The option `group` names them."""
    sizes = generator.gamma(3, size=12 * n_rows // ROWS)
    members = generator.choice(len(sizes), n_rows, p=sizes / sizes.sum())
    return _in_groups(generator, task, members, "site", spread=0.4)


def copies(generator: Generator, task: str, n_rows: int) -> Cohort:
    """Each row stands three times, and nothing says so."""
    return ordinary(generator, task, n_rows // 3).take(generator.permutation(n_rows) // 3)


def heavy_tails(generator: Generator, task: str, n_rows: int) -> Cohort:
    """A number's noise follows Student's t with three degrees of freedom."""
    frame = _columns(generator, n_rows)
    return Cohort(frame, signal_of(frame) + NUMBER_NOISE * generator.standard_t(3, n_rows) / np.sqrt(3))


def with_exact_noise(sample: Cohort) -> Cohort:
    """With such tails, even a very large sample can miss the noise's variance by a third. But that is known."""
    signal = signal_of(sample.frame)
    noise = sample.y - signal
    return replace(sample, y=signal + NUMBER_NOISE * noise / noise.std())


def skewed(generator: Generator, task: str, n_rows: int) -> Cohort:
    """A number is log-normal, as costs are. Its logarithm has a standard deviation of 1."""
    cohort = ordinary(generator, task, n_rows)
    return replace(cohort, y=np.exp(cohort.y / np.sqrt(EFFECTS @ EFFECTS + NUMBER_NOISE**2)))


def heavy_censoring(generator: Generator, task: str, n_rows: int) -> Cohort:
    """Four rows in five are censored, and about 25 are followed up to the horizon."""
    frame = _columns(generator, n_rows)
    return with_target(generator, task, frame, signal_of(frame) - 1.5, mean_follow_up=0.5)


def nearly_perfect(generator: Generator, task: str, n_rows: int) -> Cohort:
    """The effects are ten times as large."""
    frame = _columns(generator, n_rows)
    return with_target(generator, task, frame, 10 * signal_of(frame))


def real_columns(generator: Generator, task: str, n_rows: int, *, pool: np.ndarray) -> Cohort:
    """Eight skewed and related columns of the table of CPU activity, with a planted target."""
    # No row is drawn twice, unless more are wanted than there are.
    rows = pool[np.resize(generator.permutation(len(pool)), n_rows)]
    frame = pd.DataFrame(rows[:, :COLUMNS]).add_prefix("x")
    return with_target(generator, task, frame, rows[:, COLUMNS])


def real_pools(generator: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows for a first table and for all others, each with its signal in the last column."""
    X, _ = real_table("cpu_activity")
    X = generator.permutation(X)[:, generator.choice(X.shape[1], COLUMNS, replace=False)]
    rows = np.column_stack([X, planted_values(X[:, : len(EFFECTS)]) @ EFFECTS])
    return rows[:ROWS], rows[ROWS:]


@dataclass(frozen=True)
class Population:
    draw: Callable[..., Cohort]
    second_rows: int = ROWS
    group: str | None = None
    #: Whether rows belong together, so that it is wrong to take them as independent.
    is_grouped: bool = False
    #: What makes a very large sample stand for the population.
    correct: Callable[[Cohort], Cohort] = lambda sample: sample


POPULATIONS = {
    population.draw.__name__: population
    for population in (
        Population(ordinary),
        Population(few_events),
        Population(few_rows, second_rows=20),
        Population(patients_as_group, group="patient", is_grouped=True),
        Population(patients_as_id, is_grouped=True),
        Population(dozen_sites, group="site", is_grouped=True),
        Population(copies, is_grouped=True),
        Population(heavy_tails, correct=with_exact_noise),
        Population(skewed),
        Population(heavy_censoring),
        Population(nearly_perfect),
        Population(real_columns),
    )
}
