"""Seeded tables with known answers, of kinds that mislead a held-out check and of kinds that must not be spoilt.

Each kind comes as pure noise (``strength`` 0) or with a planted signal (``strength`` 1). Its fresh rows are new
cases of the same population: new patients, later days, and no copies.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.neighbors import NearestNeighbors

ROWS, COLUMNS, FRESH_ROWS = 200, 8, 4000
#: The effects of the first three columns. The others have none.
EFFECTS = np.array([1.0, 0.7, 0.4])
VISITS = 4
Generator = np.random.Generator


@dataclass(frozen=True)
class Rows:
    X: np.ndarray
    y: np.ndarray
    patients: np.ndarray | None = None

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.X[rows], self.y[rows])

    @property
    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.X).add_prefix("x")
        if self.patients is not None:
            frame["patient_id"] = self.patients
        return frame


def _signal(X: np.ndarray, strength: float) -> np.ndarray:
    return strength * X[..., : len(EFFECTS)] @ EFFECTS


def _number(generator: Generator, strength: float, n_rows: int) -> Rows:
    X = generator.normal(size=(n_rows, COLUMNS))
    return Rows(X, _signal(X, strength) + generator.normal(size=n_rows))


def _classes(generator: Generator, strength: float, n_rows: int, share: float = 0.5) -> Rows:
    rows = _number(generator, strength, n_rows)
    return Rows(rows.X, rows.y > np.quantile(rows.y, 1 - share))


def ordinary_classes(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Independent rows, and two equally common classes."""
    return _classes(generator, strength, ROWS), _classes(generator, strength, FRESH_ROWS)


def ordinary_number(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Independent rows, and a number with Gaussian noise."""
    return _number(generator, strength, ROWS), _number(generator, strength, FRESH_ROWS)


def rare_class_copied(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """One row in five is of the rare class, and those rows are copied until the classes are equally common."""
    rows = _classes(generator, strength, ROWS, share=0.2)
    copies = generator.choice(np.flatnonzero(rows.y), ROWS - 2 * rows.y.sum())
    order = generator.permutation(np.concatenate([np.arange(ROWS), copies]))
    return rows.take(order), _classes(generator, strength, FRESH_ROWS, share=0.2)


def every_row_twice(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Every row stands twice, in shuffled order."""
    order = generator.permutation(ROWS) // 2
    return _number(generator, strength, ROWS // 2).take(order), _number(generator, strength, FRESH_ROWS)


def near_copies(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Each patient has one class and four nearly equal rows. No column names the patient."""

    def measured(patients: Rows) -> Rows:
        return Rows(patients.X + 0.15 * generator.normal(size=patients.X.shape), patients.y)

    visits = generator.permutation(ROWS) // VISITS
    patients = _classes(generator, strength, ROWS // VISITS)
    return measured(patients.take(visits)), measured(_classes(generator, strength, FRESH_ROWS))


def groups(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Each patient has four loosely similar rows and a level of their own in the target. An ID names the patient."""

    def visits_of(patients: np.ndarray) -> Rows:
        own = _number(generator, 0, patients.max() + 1).take(patients)
        X = 0.9 * own.X + 0.45 * generator.normal(size=own.X.shape)
        y = _signal(X, strength) + own.y + 0.3 * generator.normal(size=len(X))
        return Rows(X, y, patients)

    return visits_of(generator.permutation(ROWS) // VISITS), visits_of(np.arange(FRESH_ROWS))


def interpolated(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """The rare class is filled up with rows that lie between two of its rows, as the method SMOTE does."""
    rows = _classes(generator, strength, ROWS, share=0.2)
    rare = rows.X[rows.y]
    count = ROWS - 2 * len(rare)
    neighbors = NearestNeighbors(n_neighbors=5).fit(rare).kneighbors(return_distance=False)
    starts = generator.integers(len(rare), size=count)
    ends = neighbors[starts, generator.integers(5, size=count)]
    made = rare[starts] + generator.random((count, 1)) * (rare[ends] - rare[starts])
    filled = Rows(np.vstack([rows.X, made]), np.concatenate([rows.y, np.ones(count, bool)]))
    return filled, _classes(generator, strength, FRESH_ROWS, share=0.2)


def _series(generator: Generator, strength: float, memory: float) -> tuple[Rows, Rows]:
    """Each day keeps the share ``memory`` of the last. The fresh rows are 100 possible runs of the next 40 days."""
    steps = generator.normal(size=(100, ROWS + 40, COLUMNS + 1))
    steps[:, :ROWS] = steps[0, :ROWS]
    series = lfilter([1], [1, -memory], steps, axis=1)
    X = series[..., :COLUMNS]
    y = _signal(X, 2 * strength) + series[..., COLUMNS]
    return Rows(X[0, :ROWS], y[0, :ROWS]), Rows(X[:, ROWS:].reshape(-1, COLUMNS), y[:, ROWS:].ravel())


def time_order(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Each column, and the target's noise, keeps 90% of its value from one row to the next. There is no date."""
    return _series(generator, strength, memory=0.9)


def random_walks(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Each column, and the target's noise, wanders without any pull to a mean. There is no date."""
    return _series(generator, strength, memory=1.0)


def heavy_tails(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """The noise follows Student's distribution with three degrees of freedom, so some targets lie far out."""
    X = generator.normal(size=(ROWS + FRESH_ROWS, COLUMNS))
    rows = Rows(X, _signal(X, strength) + generator.standard_t(3, len(X)))
    return rows.take(slice(ROWS)), rows.take(slice(ROWS, None))


def rare_large_effects(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """The target is 50 higher in 3% of 400 rows. With a signal, these are the rows where one column is highest."""
    rows = _number(generator, strength, 2 * ROWS + FRESH_ROWS)
    cause = rows.X[:, -1] if strength else generator.normal(size=len(rows.y))
    rows = Rows(rows.X, rows.y + 50 * (cause > np.quantile(cause, 0.97)))
    return rows.take(slice(2 * ROWS)), rows.take(slice(2 * ROWS, None))


def wide_and_weak(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """There are 100 rows and 300 columns, each of which tells the two classes apart a little."""
    y = generator.random(100 + FRESH_ROWS) < 0.5
    rows = Rows(generator.normal(size=(len(y), 300)) + 0.25 * strength * y[:, None], y)
    return rows.take(slice(100)), rows.take(slice(100, None))


def few_values(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Four yes/no columns, so that rows are equal by chance. The signal is whether two of the columns differ."""
    X = generator.integers(2, size=(ROWS + FRESH_ROWS, 4)).astype(float)
    chances = 0.5 + 0.6 * strength * ((X[:, 0] != X[:, 1]) - 0.5)
    rows = Rows(X, generator.random(len(X)) < chances)
    return rows.take(slice(ROWS)), rows.take(slice(ROWS, None))


def sorted_by_target(generator: Generator, strength: float) -> tuple[Rows, Rows]:
    """Independent rows, which the file lists from the lowest target to the highest."""
    rows, fresh = ordinary_number(generator, strength)
    return rows.take(np.argsort(rows.y)), fresh


KINDS: dict[str, Callable[[Generator, float], tuple[Rows, Rows]]] = {
    kind.__name__: kind
    for kind in (
        ordinary_classes,
        ordinary_number,
        rare_class_copied,
        every_row_twice,
        near_copies,
        groups,
        interpolated,
        time_order,
        random_walks,
        heavy_tails,
        rare_large_effects,
        wide_and_weak,
        few_values,
        sorted_by_target,
    )
}


def draw(kind: str, seed: int, strength: float) -> tuple[Rows, Rows]:
    """A table of this kind, and its fresh rows."""
    generator = np.random.default_rng([seed, list(KINDS).index(kind), int(strength > 0)])
    return KINDS[kind](generator, strength)
