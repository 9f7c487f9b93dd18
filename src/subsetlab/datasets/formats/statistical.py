"""Read the files of SPSS, Stata and SAS."""

import bisect
import datetime
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from subsetlab.datasets.formats.parquet import arrow_column
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import RawTable, check_size, clean_name
from subsetlab.names import listed

#: pyreadstat's reader, bound to a file. It returns a frame and the file's metadata.
Reader = Callable[..., tuple[pd.DataFrame, Any]]
#: For each code of a variable, its label.
Labels = dict[Any, str]


def read_statistical(path: Path, options: ReadOptions) -> RawTable:
    """A labelled variable is a category of its labels, and a time counts in seconds."""
    import pyreadstat

    kind = path.suffix.lower().removeprefix(".")
    read = partial(getattr(pyreadstat, f"read_{kind}"), path, encoding=options.encoding)
    try:
        _, about = read(metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns, is_slow=True)
        frame, about = _read_values(read, about.column_names, ticks_per_second=1000 if kind == "dta" else 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(error) from error
    columns, typed, labelled, notices = [], {}, [], []
    for place, (name, column) in enumerate(frame.items()):
        labels = about.variable_value_labels.get(name, {})
        if _is_labelled(column, labels, options.labelled):
            codes = _codes(column)
            unlabelled = {code: _spell(code) for code in codes if code not in labels}
            if spelt := list(unlabelled.values()):
                notices.append(f"In {name!r}, these codes have no label: {listed(spelt)}.")
            column = column.map(_told_apart(labels) | unlabelled)
            typed[place] = pd.Categorical(column)
            labelled.append(clean_name(name))
        columns.append(arrow_column(pa.array(column)))
    return RawTable(list(frame.columns), columns, notices=notices, typed=typed, labelled=labelled)


def _read_values(read: Reader, names: list[str], ticks_per_second: int) -> tuple[pd.DataFrame, Any]:
    """With dates as dates, but times in seconds, as pyreadstat's clock starts again after 24 hours."""
    try:
        frame, about = read()
    except OverflowError as error:
        raise _impossible_date(read, names) from error
    times = [name for name in names if _holds_times(frame[name])]
    if times:
        ticks, _ = read(usecols=times, disable_datetime_conversion=True)
        frame[times] = ticks[times] / ticks_per_second
    return frame, about


def _holds_times(column: pd.Series) -> bool:
    first = column.first_valid_index()
    return first is not None and isinstance(column[first], datetime.time)


def _impossible_date(read: Reader, names: list[str]) -> ValueError:
    """pyreadstat does not say where the date is, so the columns are halved until one is left."""

    def fails_up_to(place: int) -> bool:
        try:
            read(usecols=names[: place + 1])
        except OverflowError:
            return True
        return False

    name = names[bisect.bisect_left(range(len(names)), True, key=fails_up_to)]
    numbers = read(usecols=[name], disable_datetime_conversion=True)[0][name]
    row = int(numbers.abs().argmax())
    return ValueError(
        f"Row {row + 1}, column {name!r}: the stored number {numbers[row]:g} is no date between the years 1 and "
        "9999. Correct it, or declare it missing, in the program that wrote the file."
    )


def _is_labelled(column: pd.Series, labels: Labels, stated: Sequence[str] | None) -> bool:
    """Unless it is stated, every value needs a label: an age whose 99 means "very old" is still a number."""
    if stated is not None:
        return clean_name(column.name).casefold() in {name.casefold() for name in stated}
    return bool(labels) and all(code in labels for code in _codes(column))


def _codes(column: pd.Series) -> list[Any]:
    """The different values. A variable of text has an empty one for a gap."""
    return [code for code in column.dropna().unique().tolist() if code != ""]


def _spell(code: Any) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")


def _told_apart(labels: Labels) -> Labels:
    """A label that is blank or shared, as in the middle of a rating scale, gets its code in front."""
    texts = {code: label.strip() for code, label in labels.items()}
    counts = Counter(texts.values())
    shared = {code: f"{_spell(code)}: {text}" for code, text in texts.items() if counts[text] > 1}
    blank = {code: _spell(code) for code, text in texts.items() if not text}
    return labels | shared | blank
