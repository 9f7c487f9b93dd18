"""Read a survival target: how long each row was followed, and whether that ended with the event."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.spellings import find_values, plain_spelling, spelling
from subsetlab.basics.survival import survival_array
from subsetlab.names import listed

# cBioPortal writes "1:DECEASED" and "0:LIVING".
_EVENT = re.compile(
    r"1|1:.*|dead|death|died|deceased|event|fail(ed|ure)|relapsed?|recur(red|rence)|progress(ed|ion)|churn(ed)?"
)
_CENSORED = re.compile(
    r"0|0:.*|alive|living|surviv(ed|or)|censored|none|(no|not|non)[\W_].*|\w+[\W_]free|lost.*|active"
)
#: In a column of such a name, 1 marks the event in some files, and its absence in others.
_NAMES_CENSORING = re.compile(r"(?i)censor|cnsr|(?<![a-z])(alive|living|survived|survivor)(?![a-z])")


def is_survival(y: Any) -> bool:
    """Whether ``y`` has two fields, as scikit-survival's targets have."""
    return len(getattr(getattr(y, "dtype", None), "names", None) or ()) == 2


def survival_columns(y: Any) -> pd.DataFrame:
    """The event and the time, in this order, of two fields or two columns. The time may have come first."""
    if not is_survival(y) and np.shape(y)[1:] != (2,):
        raise ValueError(
            "A survival target has two fields, the event and the time. Name their columns with --event and --target."
        )
    frame = pd.DataFrame(y).infer_objects()
    first, second = (column for _, column in frame.items())
    is_time_first = first.dtype.kind in "iufm" and first.nunique() > 2 * second.nunique()
    return frame.iloc[:, ::-1] if is_time_first else frame


def event_coding(column: pd.Series, event_values: Sequence[Any] = ()) -> dict[str, bool]:
    """For each value of an event's column, whether it marks the event. The others mark a censored time."""
    column = column.astype(int) if column.dtype == bool else column
    values = sorted(spelling(value) for value in column.dropna().unique())
    if event_values:
        positions = find_values(list(event_values), values)
        if np.all(positions < 0):
            raise ValueError(
                f"No row has the event: {column.name!r} holds {listed(values)}, and not {listed(event_values)}."
            )
        return {value: position in positions for position, value in enumerate(values)}
    plain = [plain_spelling(value) for value in values]
    if plain == ["1", "2"]:  # as in R's package survival
        meanings: list[bool | None] = [False, True]
    else:
        meanings = [_meaning(word) for word in plain]
    if len(meanings) == 2 and meanings.count(None) == 1 and not any(map(_is_number, plain)):
        is_other_event = True in meanings
        meanings = [not is_other_event if meaning is None else meaning for meaning in meanings]
    are_flags = all(map(_is_number, plain))
    if None in meanings or (are_flags and _NAMES_CENSORING.search(str(column.name))):
        raise ValueError(
            f"It is ambiguous which of the values in {column.name!r} mark the event: it holds {listed(values)}. "
            "Name each that does with --event-value. The others then count as censored, unless you pass one that "
            "means unknown to --missing."
        )
    return {value: bool(meaning) for value, meaning in zip(values, meanings, strict=True)}


def _meaning(word: str) -> bool | None:
    if _CENSORED.fullmatch(word):
        return False
    return True if _EVENT.fullmatch(word) else None


def _is_number(word: str) -> bool:
    return re.fullmatch(r"-?[\d.]+", word) is not None


def event_notice(column: pd.Series, coding: dict[str, bool]) -> str:
    marks = " or ".join(repr(value) for value in coding if coding[value])
    return (
        f"In {column.name!r}, {marks} marks the event, which {_events(column, coding).sum():,} of "
        f"{len(column):,} rows have. The others are censored. Use --event-value for another."
    )


def _events(column: pd.Series, coding: dict[str, bool]) -> np.ndarray:
    return np.array(list(coding.values()))[find_values(column, list(coding))]


def read_survival(columns: pd.DataFrame, coding: dict[str, bool]) -> np.ndarray:
    """From ``survival_columns`` and their ``event_coding``."""
    event, time = (column for _, column in columns.items())
    if n_gaps := columns.isna().any(axis=1).sum():
        raise ValueError(f"The time or the event is missing (NaN) in {n_gaps:,} rows. Leave those out.")
    if time.dtype.kind == "m":
        time = time / pd.Timedelta(days=1)
    times = pd.to_numeric(time.astype(object), errors="coerce").to_numpy(float)
    is_wrong = ~(np.isfinite(times) & (times >= 0))
    if is_wrong.any():
        raise ValueError(
            f"A time is how long a row was followed, so it is a number and never negative. But row "
            f"{time.index[is_wrong][0]} of {time.name!r} holds {spelling(time[is_wrong].iloc[0])!r}. "
            "If that marks a gap, pass it to --missing."
        )
    events = _events(event, coding)
    if not events.any():
        values = [spelling(value) for value in event.unique()]
        raise ValueError(
            f"There are no events: {event.name!r} holds only {listed(values)}. See --event-value."
        )
    return survival_array(events, times)
