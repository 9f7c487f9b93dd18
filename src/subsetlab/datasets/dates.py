"""Turn a column of dates or times into numbers that sort as they do."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from subsetlab.names import listed

# Common forms that pandas does not guess: years of two digits, months alone, and times of day.
_OTHER_FORMATS = (
    *(f"{day}{time}" for day in ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y") for time in ("", " %H:%M", " %H:%M:%S")),
    *("%d-%m-%y", "%m-%d-%y", "%d-%b-%y", "%b %Y", "%B %Y", "%H:%M", "%H:%M:%S"),
)
_YEAR_FIRST_FORMATS = (
    "ISO8601",
    *(f"{day} {time} %p" for day in ("%Y-%m-%d", "%Y/%m/%d") for time in ("%I:%M", "%I:%M:%S")),
)
_NAMED_ZONE = r"(?P<time>:\d\d(?:\.\d+)?(?: [AP]M)?) (?P<zone>[A-Z]{3,5}|[A-Z][a-z]+/[\w/-]+)\b"


def parse_times(column: pd.Series) -> np.ndarray:
    """Seconds since 1970, with NaN for a gap. Numbers are taken as they are.

    All cells must have one form. Where day and month could be swapped, and that would change the order of
    the rows, nothing is guessed.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.datasets.dates import parse_times
    >>> parse_times(pd.Series(["13/01/1970", "02/01/1970"])) / 86400
    array([12.,  1.])
    """
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind == "M":
        return _seconds(pd.to_datetime(column, utc=True))
    text = column.astype("str").str.strip().reset_index(drop=True)
    known = _without_zone_names(text.dropna())
    if known.empty:
        return np.full(len(text), np.nan)
    readings = [
        pd.to_datetime(known, format=form, errors="coerce", utc=True) for form in _formats(known.iloc[0])
    ]
    complete = [dates for dates in readings if dates.notna().all()]
    if not complete:
        unread = text.dropna()[max(readings, key=pd.Series.count).isna()]
        raise ValueError(
            f"In the column {column.name!r}, {unread.iloc[0]!r} cannot be read as a date. "
            "Write every date in one form, such as 2024-12-31."
        )
    for other in complete[1:]:
        if not other.rank().equals(complete[0].rank()):
            doubtful = text.dropna()[other != complete[0]].iloc[0]
            raise ValueError(
                f"In the column {column.name!r}, {doubtful!r} may have its day or its month first. "
                "Write the dates as 2024-12-31."
            )
    return _seconds(complete[0].reindex(text.index))


def _without_zone_names(text: pd.Series) -> pd.Series:
    """A name such as CST fits several zones. But if all times share one, they are in order without it."""
    text = text.str.replace(r"\s*(UTC|GMT)\b", "", regex=True)  # a time without a zone is read as UTC
    text = text.str.replace(r"([+-]\d\d:?\d\d) [A-Z]{3,5}$", r"\1", regex=True)  # the offset says it all
    zones = text.str.extract(_NAMED_ZONE)["zone"]
    if zones.nunique(dropna=False) > 1:
        raise ValueError(
            f"The column {text.name!r} has times in different zones, such as "
            f"{listed(zones.dropna().unique().tolist())}, and a zone's name can stand for several offsets. "
            "Write the times in UTC, or with offsets such as +01:00."
        )
    return text.str.replace(_NAMED_ZONE, r"\1", regex=True)


def _formats(example: str) -> list[str]:
    if re.match(r"\d{4}[-/.]", example):  # after a year, the month always comes first
        return list(_YEAR_FIRST_FORMATS)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas warns when only the other order fits
        guesses = [guess_datetime_format(example, dayfirst=day_first) for day_first in (True, False)]
    return [form for form in guesses if form] or list(_OTHER_FORMATS)


def _seconds(dates: pd.Series) -> np.ndarray:
    return (dates - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(float, na_value=np.nan)
