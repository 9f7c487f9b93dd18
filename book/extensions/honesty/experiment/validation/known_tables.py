"""Tables with a known column, proxies of it that add nothing, markers that add something, and noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from honesty.experiment.validation.cohorts import Cohort, Generator, normal_columns, with_target

ROWS, PROXIES, MARKERS, NOISE = 300, 5, 3, 60
#: The effects of one standard deviation on the log odds, and a proxy's correlation with the known column.
KNOWN_EFFECT, MARKER_EFFECT, CORRELATION = 1.5, 0.6, 0.7


@dataclass(frozen=True)
class KnownTable:
    cohort: Cohort
    known: str
    #: The terms through which the known column acts. The plain screen is told them.
    terms: np.ndarray


def _columns(generator: Generator, known: np.ndarray, n_noise: int = NOISE) -> pd.DataFrame:
    """In a random order, so that no tie favours a marker. ``known`` has a variance of 1."""
    proxies = np.sqrt(1 - CORRELATION**2) * normal_columns(generator, len(known), "proxy", PROXIES)
    parts = [
        proxies.add(CORRELATION * known, axis=0),
        normal_columns(generator, len(known), "marker", MARKERS),
        normal_columns(generator, len(known), "noise", n_noise),
    ]
    return pd.concat(parts, axis=1).sample(frac=1, axis=1, random_state=generator)


def _markers(frame: pd.DataFrame) -> pd.Series:
    return frame.filter(like="marker").sum(axis=1)


def _with_age(generator: Generator, n_rows: int = ROWS, n_noise: int = NOISE) -> pd.DataFrame:
    age = generator.normal(size=n_rows)
    return _columns(generator, age, n_noise).assign(age=age)


def _of_age(cohort: Cohort) -> KnownTable:
    return KnownTable(cohort, "age", cohort.frame[["age"]].to_numpy())


def straight(generator: Generator, task: str, effect: float) -> KnownTable:
    """Age and the markers act in straight lines."""
    frame = _with_age(generator)
    signal = KNOWN_EFFECT * frame["age"] + effect * _markers(frame)
    return _of_age(with_target(generator, task, frame, signal))


def weak_markers(generator: Generator, task: str, effect: float) -> KnownTable:
    """The same, with two thirds of the markers' effect."""
    return straight(generator, task, 2 / 3 * effect)


def known_category(generator: Generator, task: str, effect: float) -> KnownTable:
    """The known column is one of four sites, in text. The proxies follow the site's effect."""
    sites = generator.integers(4, size=ROWS)
    by_site = np.array([1, -3, 3, -1])[sites] / np.sqrt(5)
    frame = _columns(generator, by_site).assign(site=np.array(["north", "east", "south", "west"])[sites])
    cohort = with_target(generator, task, frame, KNOWN_EFFECT * by_site + effect * _markers(frame))
    return KnownTable(cohort, "site", np.eye(4)[sites, 1:])


def two_values(generator: Generator, task: str, effect: float) -> KnownTable:
    """The known column is yes or no, so alone it ties half of all pairs of rows."""
    smokes = generator.integers(2, size=ROWS)
    signs = 2.0 * smokes - 1
    frame = _columns(generator, signs).assign(smokes=np.array(["no", "yes"])[smokes])
    cohort = with_target(generator, task, frame, KNOWN_EFFECT * signs + effect * _markers(frame))
    return KnownTable(cohort, "smokes", signs[:, None])


def curved_age(generator: Generator, task: str, effect: float) -> KnownTable:
    """Age acts through a J-shaped curve, and the proxies follow that curve."""
    age = generator.normal(size=ROWS)
    curve = (age + age**2 - 1) / np.sqrt(3)
    frame = _columns(generator, curve).assign(age=age)
    cohort = with_target(generator, task, frame, KNOWN_EFFECT * curve + effect * _markers(frame))
    return KnownTable(cohort, "age", np.column_stack([age, age**2]))


def narrow_curved_age(generator: Generator, task: str, effect: float) -> KnownTable:
    """The same without the columns of noise, so that proxies are often among the picks."""
    table = curved_age(generator, task, effect)
    frame = table.cohort.frame.filter(regex="^(?!noise)")
    return replace(table, cohort=replace(table.cohort, frame=frame))


def _with_odd_marker(
    generator: Generator, task: str, effect: float, shape: Callable[[pd.DataFrame], pd.Series]
) -> KnownTable:
    """The first marker acts through ``shape``, which has a variance of 1, and twice as strongly as the others."""
    frame = _with_age(generator)
    markers = 2 * shape(frame) + frame["marker1"] + frame["marker2"]
    return _of_age(with_target(generator, task, frame, KNOWN_EFFECT * frame["age"] + effect * markers))


def u_shaped_marker(generator: Generator, task: str, effect: float) -> KnownTable:
    """One marker acts through a U, twice as strongly as the others."""
    return _with_odd_marker(generator, task, effect, lambda frame: (frame["marker0"] ** 2 - 1) / np.sqrt(2))


def marker_with_age(generator: Generator, task: str, effect: float) -> KnownTable:
    """One marker acts only through its product with age, twice as strongly as the others."""
    return _with_odd_marker(generator, task, effect, lambda frame: frame["marker0"] * frame["age"])


def wide(generator: Generator, task: str, effect: float) -> KnownTable:
    """There are 100 rows, and 1,000 columns of noise."""
    frame = _with_age(generator, n_rows=100, n_noise=1000)
    signal = KNOWN_EFFECT * frame["age"] + effect * _markers(frame)
    return _of_age(with_target(generator, task, frame, signal))


def few_events(generator: Generator, task: str, effect: float) -> KnownTable:
    """About 20 of the rows have the event or the rarer class. For a number, there are 40 rows."""
    frame = _with_age(generator, n_rows=40 if task == "number" else ROWS)
    level = -5.6 if task == "survival" else -3.5
    signal = level + KNOWN_EFFECT * frame["age"] + effect * _markers(frame)
    return _of_age(with_target(generator, task, frame, signal, study_end=1.2))


def patients(generator: Generator, task: str, effect: float) -> KnownTable:
    """Sixty patients have five alike rows each, and a risk of their own. Only a repeating ID says so."""
    members = generator.permutation(ROWS) // 5
    by_patient = _with_age(generator, n_rows=ROWS // 5).iloc[members].reset_index(drop=True)
    frame = 0.8 * by_patient + 0.6 * _with_age(generator)
    signal = KNOWN_EFFECT * frame["age"] + effect * _markers(frame)
    signal += 1.5 * generator.normal(size=ROWS // 5)[members]
    return _of_age(with_target(generator, task, frame.assign(patient_id=members), signal))


KNOWN_KINDS: dict[str, Callable[[Generator, str, float], KnownTable]] = {
    kind.__name__: kind
    for kind in (
        straight,
        weak_markers,
        known_category,
        two_values,
        curved_age,
        narrow_curved_age,
        u_shaped_marker,
        marker_with_age,
        wide,
        few_events,
        patients,
    )
}
