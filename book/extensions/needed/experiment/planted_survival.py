"""Survival problems with a known truth: times to an event that are planted on the real columns of a table.

A column is needed if it changes the hazard. One that only changes how long a row is followed is not.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from needed.experiment import planted_tables
from needed.experiment.planted_shapes import bent, interactions, noisy, steps, straight
from needed.experiment.planted_tables import Problem, plantable, planted_values

#: Gives each row's follow-up, in any unit, from the problem, the log hazards and a random generator.
Censoring = Callable[[Problem, np.ndarray, np.random.Generator], np.ndarray]
#: Changes a finished problem, given its log hazards and a random generator.
Change = Callable[[Problem, np.ndarray, np.random.Generator], Problem]


def _survival(event: np.ndarray, time: np.ndarray) -> np.ndarray:
    return np.asarray(np.rec.fromarrays([event, time], names=["event", "time"]))


def _unneeded_ranks(problem: Problem, generator: np.random.Generator) -> np.ndarray:
    """Of one column that is not needed, between 0 and 1."""
    column = generator.choice(np.setdiff1d(plantable(problem.X), problem.needed))
    return stats.rankdata(problem.X[:, column]) / len(problem.X)


def at_random(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    return generator.uniform(size=len(log_hazards))


def by_entry(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    return 1.02 - _unneeded_ranks(problem, generator)


def by_site(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    ranks = _unneeded_ranks(problem, generator)
    return np.where(ranks > ranks.mean(), 0.1, 1) * generator.uniform(0.5, 1, len(ranks))


def by_risk(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    return generator.exponential(np.exp(-log_hazards / 2 - 2 * _unneeded_ranks(problem, generator)))


def _with_columns(problem: Problem, columns: np.ndarray, is_unrelated: bool) -> Problem:
    unrelated = np.append(problem.unrelated, [is_unrelated] * columns.shape[1])
    return replace(problem, X=np.hstack([problem.X, columns]), unrelated=unrelated)


def _with_rows(problem: Problem, rows: np.ndarray) -> Problem:
    return replace(problem, X=problem.X[rows], y=problem.y[rows])


def add_scores(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> Problem:
    first, second, third = (noisy(log_hazards, 0.7, generator) for _ in range(3))
    return _with_columns(problem, np.column_stack([first, np.exp(second), third > 1]), is_unrelated=False)


def add_flags(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> Problem:
    rows = np.arange(len(log_hazards))
    flags = [generator.permutation(rows) < count for count in generator.integers(1, 6, 10)]
    return _with_columns(problem, np.column_stack(flags), is_unrelated=True)


def round_times(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> Problem:
    periods = np.floor(5 * problem.y["time"] / problem.y["time"].max())
    return replace(problem, y=_survival(problem.y["event"], periods))


def sort_rows(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> Problem:
    event, time = problem.y["event"], problem.y["time"]
    keys = [[time], [event], [time, event]]
    return _with_rows(problem, np.lexsort(keys[generator.integers(len(keys))]))


def copy_rows(problem: Problem, log_hazards: np.ndarray, generator: np.random.Generator) -> Problem:
    rows = np.repeat(np.arange(len(log_hazards)), generator.integers(1, 4, len(log_hazards)))
    return _with_rows(problem, generator.permutation(rows))


@dataclass(frozen=True)
class Kind:
    """How a survival problem is drawn."""

    description: str
    #: The kind of planted table that gives the columns, and which of them are needed.
    columns: str = "long_strong"
    n_rows: int = 500
    #: Of that table's needed columns, at most so many act.
    most_needed: int = 10
    #: One of these makes the log hazard.
    shapes: tuple[Callable, ...] = (straight,)
    #: The standard deviation of the log hazard.
    spread: float = 1.2
    event_share: float = 0.6
    censoring: Censoring = at_random
    #: Otherwise the times are log-normal, so that the ratio of two rows' hazards fades with time.
    is_proportional: bool = True
    change: Change | None = None


def _strong(description: str, **settings: object) -> Kind:
    """Many rows and strong effects show a flaw of the model, and beside three true picks one false one counts."""
    return replace(Kind(description, n_rows=2000, most_needed=3, spread=2.0, event_share=0.5), **settings)


KINDS = {
    "usual": Kind("The log hazard is a weighted sum, and rows are censored at random."),
    "bent": Kind("The features act through bends, steps or products.", shapes=(bent, steps, interactions)),
    "few_events": Kind("A tenth of the rows have the event.", event_share=0.1),
    "rare_flags": Kind(
        "Ten further features each mark 1 to 5 random rows, and 30% of the rows have the event.",
        event_share=0.3,
        change=add_flags,
    ),
    "tied_times": Kind(
        "The times are rounded down to five periods, of which the first is 0.", change=round_times
    ),
    "sorted_rows": Kind("The rows are sorted by the time, by the event, or by both.", change=sort_rows),
    "copied_rows": Kind("Each row stands in the table one to three times.", change=copy_rows),
    "many_columns": Kind("There are up to 100 real features, and as many decoys.", columns="straight"),
    "wide": Kind(
        "There are up to 500 real features and as many decoys, and four are needed.",
        columns="wide",
        spread=2.0,
    ),
    "nothing": Kind(
        "No feature changes the hazard, and one sets the follow-up.",
        spread=0.0,
        event_share=0.3,
        censoring=by_entry,
    ),
    "risk_scores": _strong("Three further features are noisy scores of the true risk.", change=add_scores),
    "year_of_entry": _strong("A feature that is not needed sets the follow-up.", censoring=by_entry),
    "short_site": _strong(
        "Rows that are high in a feature that is not needed are followed a tenth as long.", censoring=by_site
    ),
    "dropout": _strong(
        "Rows leave sooner if their risk is high, or a feature that is not needed.", censoring=by_risk
    ),
    "fading_effects": _strong(
        "As with the short site, but the times are log-normal, so that the hazards are not proportional.",
        censoring=by_site,
        is_proportional=False,
    ),
}


def draw(dataset: str, kind_name: str, seed: int) -> Problem | None:
    """One problem, the same for every method. None if the table has too few columns to plant."""
    kind = KINDS[kind_name]
    generator = np.random.default_rng([zlib.crc32(f"{dataset} survival {kind_name}".encode()), seed])
    problem = planted_tables.draw(dataset, kind.columns, int(generator.integers(2**32)))
    if problem is None:
        return None
    problem = _with_rows(problem, np.arange(len(problem.X))[: kind.n_rows])
    problem = replace(problem, needed=problem.needed[: kind.most_needed])
    shape = kind.shapes[generator.integers(len(kind.shapes))]
    log_hazards = kind.spread * shape(planted_values(problem.X[:, problem.needed]), 1.0, generator)
    if not kind.spread:
        problem = replace(problem, needed=np.zeros(0, int), unrelated=np.ones_like(problem.unrelated))

    n_rows = len(log_hazards)
    noise = generator.exponential(size=n_rows) if kind.is_proportional else generator.lognormal(size=n_rows)
    weibull_shape = generator.uniform(0.8, 2)
    times = (noise / np.exp(log_hazards)) ** (1 / weibull_shape)
    follow_up = kind.censoring(problem, log_hazards, generator)
    follow_up *= np.quantile(times / follow_up, kind.event_share)
    problem = replace(problem, y=_survival(times <= follow_up, np.minimum(times, follow_up)))
    return kind.change(problem, log_hazards, generator) if kind.change else problem
