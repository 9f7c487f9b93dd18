"""Guess the role of each column of a typed frame: a number, a category, or a reason to set it aside."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.frames import float_columns
from subsetlab.datasets.numbers import are_whole
from subsetlab.datasets.stray_words import check_numbers, has_few_codes, split_numbers, stray_words
from subsetlab.datasets.table import clean_name, is_nested
from subsetlab.names import listed, suggestion

Role = Literal["number", "category", "id", "date", "text", "nested", "empty", "dropped"]

#: Text with more different values than this is a category only if they have ``_LEVEL_ROWS`` rows each on average.
MAX_LEVELS = 200
_LEVEL_ROWS = 5
#: So many values are a category, if one of them repeats. So many numbers in a run are a counter.
_FEW = 10
#: A measurement that should have so many ties has none in one table of 10,000.
_TELLING_TIES = np.log(10_000)
#: How closely numbers crowd is judged from the distance to so many neighbours.
_NEIGHBOURS = 10
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^unnamed: \d+(\.\d+)?$|^row[\W_]?names?$)|[a-z](Id|ID)$|^#?[FI]ID$"
)
# These names count only if no value repeats: PID is also a disease.
_COUNTER_NAME = re.compile(
    r"(?i)(^|[\W_])(index|idx|key|no|nr|number|row|code|(p|u|patient|subj|subject|sample|record)id)\.?$|^#$"
    r"|^(row(id|num|number)|patient|subject|participant|respondent|sample|record|case)$"
)
_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp)([\W_]|$)")
_DAY = r"(0?[1-9]|[12]\d|3[01])"
# With points and a short year, day and month have two digits each, which tells 01.02.24 from a version.
_DATE = re.compile(
    rf"(?i)(\d{{4}}[-/.]{_DAY}[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]\d{{4}}|\d\d?[-/]{_DAY}[-/]\d\d?)(?!\d)"
    r"|\d\d\.\d\d\.\d\d(?![\d.])|\d\d:\d\d|\d:\d\d(:\d\d)? ?[ap]m"
    r"|\d+.?[a-z]{3,9}.?\d{2,4}$|[a-z]{3,9} \d+, \d{4}"
)


def find_columns(names: Sequence[Any], wanted: Sequence[Any]) -> list[Any]:
    """The table's own spelling of each name, ignoring spaces and, where that is unambiguous, letter case."""
    exact, found = set(names), []
    for name in wanted:
        if name in exact or clean_name(name) in exact:
            found.append(name if name in exact else clean_name(name))
            continue
        alike = [other for other in names if _folded(other) == _folded(name)]
        if len(alike) > 1:
            raise ValueError(f"The column {name!r} could be {listed(alike)}. Spell it exactly.")
        if not alike:
            hint = suggestion(str(name), map(str, names))
            raise ValueError(f"There is no column {name!r}.{hint} The columns are {listed(names)}.")
        found += alike
    return list(dict.fromkeys(found))


def _folded(name: object) -> str:
    return unicodedata.normalize("NFC", clean_name(name)).casefold()


def guess_roles(
    frame: pd.DataFrame,
    keep: Collection[Hashable] = (),
    drop: Collection[Hashable] = (),
    ids: Collection[Hashable] = (),
    row_numbers: np.ndarray | None = None,
) -> dict[Any, Role]:
    """The role of each column. Only a "number" or a "category" can be selected.

    Parameters
    ----------
    frame : DataFrame
        Without its targets, and typed by ``parse_frame`` or ``read_file``.
    keep : list of names
        Columns to be a number or a category, whatever the guess and even if they are among ``ids``.
    drop, ids : list of names
        Columns to be "dropped" or an "id", whatever they hold.
    row_numbers : ndarray, default=None
        How an error numbers the rows. By default, as the frame's index does.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.datasets.columns import guess_roles
    >>> frame = pd.DataFrame({"pipe_ID": [52, 41, 35], "plan": ["a", "b", "a"], "note": ["x", "y", "z"]})
    >>> guess_roles(frame)
    {'pipe_ID': 'id', 'plan': 'category', 'note': 'id'}
    >>> guess_roles(frame, keep=["pipe_ID"], drop=["note"])
    {'pipe_ID': 'number', 'plan': 'category', 'note': 'dropped'}
    """
    columns = frame.columns.tolist()
    keep, drop, ids = (set(find_columns(columns, list(names))) for names in (keep, drop, ids))
    if keep & drop:
        raise ValueError(f"A column cannot be both kept and dropped: {listed(sorted(keep & drop, key=str))}.")
    roles: dict[Any, Role] = {}
    floats = float_columns(frame)
    for name, dtype in frame.dtypes.items():
        if name in drop:
            roles[name] = "dropped"
        elif name in keep:
            roles[name] = _kept_role(frame[name], row_numbers)
        elif name in ids:
            roles[name] = "id"
        elif isinstance(dtype, pd.SparseDtype):  # counts of words, even of the word "id"
            roles[name] = "number"
        elif name in floats and not np.isinf(floats[name]).any():
            roles[name] = _guess_numbers(str(name), floats[name])
        else:
            column = frame[name]
            roles[name] = _guess(column)
            if roles[name] == "number":
                check_numbers(column, row_numbers, is_feature=True)
    return roles


def role_notices(roles: Mapping[Any, Role]) -> list[str]:
    """A sentence for each reason why columns were set aside."""
    notices = []
    reasons = {"id": "ID", "date": "date", "text": "text", "nested": "lists or records", "empty": "empty"}
    for role, reason in reasons.items():
        names = [name for name in roles if roles[name] == role]
        if names:
            notices.append(f"Set aside as {reason}: {listed(names, 30)}.")
    return notices


def refuse_nested(column: pd.Series) -> None:
    if is_nested(column):
        raise ValueError(
            f"The column {column.name!r} holds lists or records, and a cell can have only one value. "
            "Give each of their parts a column of its own."
        )


def _kept_role(column: pd.Series, row_numbers: np.ndarray | None) -> Role:
    refuse_nested(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if not has_few_codes(column):
        check_numbers(column, row_numbers)
    if column.dtype.kind in "biufM":
        return "number"
    if not _are_dates(column):
        return "category"
    try:
        parse_times(column)
    except ValueError:
        if is_category(column):  # versions such as 1.2.10 only look like dates
            return "category"
        raise
    return "number"


def _guess(column: pd.Series) -> Role:
    name = str(column.name)
    if column.dtype.kind in "biuf":
        return _guess_numbers(name, column.to_numpy(float, na_value=np.nan))
    if column.isna().all():
        return "empty"
    if is_nested(column):
        return "nested"
    if column.dtype.kind == "M":
        return "date"
    if ID_NAME.search(name) and are_whole(split_numbers(column)[0]):
        return "id"
    if stray_words(column).any():
        return "number"
    if _are_dates(column):
        return "date"
    if is_category(column):
        return "category"
    # Words that differ in every row are an ID, unless they are sentences.
    are_short = all(len(cell.split()) <= 3 for cell in _first_cells(column))
    return "id" if are_short and column.nunique() == len(column) else "text"


def _guess_numbers(name: str, values: np.ndarray) -> Role:
    if len(values) and float(values[0]) % 1 > 0:  # a fraction settles most columns of a wide table at once
        return "number"
    numbers = values[~np.isnan(values)]
    if not len(numbers):
        return "empty"
    if not are_whole(numbers) or np.isinf(numbers).any():
        return "number"
    if ID_NAME.search(name):
        return "id"
    if _DATE_NAME.search(name) and numbers.min() > 10_000:  # 20240131, or a spreadsheet's count of days
        return "date"
    if len(numbers) >= _FEW and np.all(np.diff(numbers) == 1):
        return "id"
    distinct = np.unique(numbers)
    if len(distinct) == len(values) and _COUNTER_NAME.search(name):
        return "id"
    if len(distinct) == len(numbers) and _expected_ties(distinct) > _TELLING_TIES:
        return "id"
    return "number"


def _expected_ties(rising: np.ndarray) -> float:
    """How many pairs of rows would be equal, if whole numbers that crowd as these do were measurements.

    Numbers that are handed out never repeat. The chance that measurements do not is about exp(-ties).
    """
    if len(rising) <= _NEIGHBOURS:
        return 0.0
    spans = rising[_NEIGHBOURS:] - rising[:-_NEIGHBOURS]
    rows_per_number = np.mean(_NEIGHBOURS / spans)
    return float(len(rising) * rows_per_number / 2)


def _first_cells(column: pd.Series) -> list[str]:
    return [str(cell) for cell in column.dropna().iloc[:20]]


def _are_dates(column: pd.Series) -> bool:
    cells = _first_cells(column)
    if _DATE_NAME.search(str(column.name)):
        return all(re.search(r"\d", cell) for cell in cells)
    return all(_DATE.match(cell) for cell in cells)


def is_category(column: pd.Series) -> bool:
    n_levels, n_filled = column.nunique(), column.count()
    are_few = n_levels <= _FEW and n_levels < n_filled
    rows_a_level = 2 if n_levels <= MAX_LEVELS else _LEVEL_ROWS
    return are_few or n_filled >= rows_a_level * n_levels
