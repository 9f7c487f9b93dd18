"""Guess the role of each column of a typed frame: a number, a category, or a reason to set it aside."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.frames import float_columns
from subsetlab.datasets.numbers import parse_numbers
from subsetlab.datasets.table import clean_name, is_nested, text_array
from subsetlab.names import listed, suggestion

Role = Literal["number", "category", "id", "date", "text", "nested", "empty", "dropped"]

#: Text with more different values than this is a category only if they have ``_LEVEL_ROWS`` rows each on average.
MAX_LEVELS = 200
_LEVEL_ROWS = 5
_FEW = 10
#: A measurement that should have so many ties has none in one table of 10,000.
_TELLING_TIES = np.log(10_000)
#: How closely numbers crowd is judged from the distance to so many neighbours.
_NEIGHBOURS = 10
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^unnamed: \d+(\.\d+)?$)|[a-z](Id|ID)$|^#?[FI]ID$"
)
# These names count only if no value repeats: PID is also a disease.
_COUNTER_NAME = re.compile(
    r"(?i)(^|[\W_])(index|idx|key|no|nr|number|row|code|(p|u|patient|subj|subject|sample|record)id)\.?$|^#$"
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


def check_numbers(column: pd.Series, row_numbers: np.ndarray | None = None, is_feature: bool = False) -> None:
    """Refuse a column of numbers that holds an infinity or a stray word. A column of words passes."""
    strays = np.isinf(_floats(column)) if column.dtype.kind in "biuf" else _strays(column)
    if not strays.any():
        return
    place = int(strays.argmax())
    row = column.index[place] if row_numbers is None else row_numbers[place]
    words = [clean_name(word) for word in column[strays].unique()[:_FEW]]
    start = f"Row {row}, column {column.name!r}"
    if re.search(r"[.,]", words[0]) and _are_numbers(words[:1]):
        raise ValueError(
            f"{start}: the file mixes decimal marks, as {words[0]!r} has another than most of its numbers. "
            "Write them all with one mark, or pass --drop to leave the column out."
        )
    # Without the equals sign, a word such as -inf would be taken for a flag.
    flags = [("--missing=" if word.startswith("-") else "--missing ") + shlex.quote(word) for word in words]
    ways = [f"{' '.join(flags)} if it marks a missing value"]
    if is_feature:
        ways.append("--drop to leave the column out")
    if is_feature and _has_few_codes(column):
        ways.append("--keep to make it a category")
    advice = f"Pass {', or '.join(ways)}."
    if place == 0 and isinstance(row, int | np.integer) and row > 1:  # then it stands under a header
        advice += f" If that row holds units, pass --skip {row}."
    raise ValueError(f"{start}: {words[0]!r} is not a finite number. {advice}")


def _are_numbers(cells: list[str]) -> bool:
    """By either decimal mark."""
    return any(not parse_numbers(text_array(cells), decimal, ())[1].any() for decimal in ".,")


def _floats(column: pd.Series) -> np.ndarray:
    return column.to_numpy(float, na_value=np.nan)


def _kept_role(column: pd.Series, row_numbers: np.ndarray | None) -> Role:
    refuse_nested(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if not _has_few_codes(column):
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
        return _guess_numbers(name, _floats(column))
    if column.isna().all():
        return "empty"
    if is_nested(column):
        return "nested"
    if column.dtype.kind == "M":
        return "date"
    if _ID_NAME.search(name) and _are_whole(_split_numbers(column)[0]):
        return "id"
    if _strays(column).any():
        return "number"
    if _are_dates(column):
        return "date"
    if is_category(column):
        return "category"
    # Words that differ in every row are an ID, unless they are sentences.
    are_short = all(len(cell.split()) <= 3 for cell in _first_cells(column))
    return "id" if are_short and column.nunique() == len(column) else "text"


def _guess_numbers(name: str, values: np.ndarray) -> Role:
    if len(values) and 0 < float(values[0]) % 1 < 1:  # which settles most columns of a wide table at once
        return "number"
    numbers = values[~np.isnan(values)]
    if not len(numbers):
        return "empty"
    if not _are_whole(numbers) or np.isinf(numbers).any():
        return "number"
    if _ID_NAME.search(name):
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


def _are_whole(values: np.ndarray) -> bool:
    return bool(np.all(values == np.round(values)))


def _first_cells(column: pd.Series) -> list[str]:
    return [str(cell) for cell in column.dropna().iloc[:20]]


def _are_dates(column: pd.Series) -> bool:
    cells = _first_cells(column)
    if _DATE_NAME.search(str(column.name)):
        return all(re.search(r"\d", cell) for cell in cells)
    return all(_DATE.match(cell) for cell in cells)


def is_category(column: pd.Series) -> bool:
    n_levels, n_filled = column.nunique(), column.count()
    return n_levels <= max(min(MAX_LEVELS, n_filled / 2), min(_FEW, n_filled - 1), n_filled / _LEVEL_ROWS)


def _split_numbers(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A text column's numbers, and a mask of its words, by the decimal mark that leaves the fewest words."""
    codes, spellings = pd.factorize(column.astype("str").fillna(""))
    readings = []
    for decimal in ".,":
        values, words = parse_numbers(text_array(spellings.tolist()), decimal, ())
        values, words = values[codes], words[codes]
        readings.append((values[np.isfinite(values)], words))
    # A mark that leaves no word is not the table's mark, or the column would not be text.
    return min(readings, key=lambda reading: reading[1].sum() or np.inf)


def _has_few_codes(column: pd.Series) -> bool:
    """Whether the numbers in a text column are few and whole, as the levels of a category would be."""
    if column.dtype.kind in "biufM":
        return False
    numbers, _ = _split_numbers(column)
    return _are_whole(numbers) and len(np.unique(numbers)) <= 2 * _FEW


def _strays(column: pd.Series) -> np.ndarray:
    """A mask of the words that have strayed among numbers. Where words are the column's nature, none has."""
    nothing = np.zeros(len(column), dtype=bool)
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "M":
        return nothing
    numbers, words = _split_numbers(column)
    kinds, n_values = column[words].astype("str").unique(), len(np.unique(numbers))
    if len(kinds) > _FEW and _are_numbers(kinds.tolist()):
        return words  # they are numbers, with another decimal mark than the table's
    if words.sum() > len(numbers):  # a few words, such as "<LOD", can outnumber real measurements
        are_measured = n_values > 2 * _FEW or not _are_whole(numbers)
        return words if n_values >= 5 and len(kinds) <= (_FEW if are_measured else 2) else nothing
    if not _are_whole(numbers):
        return words
    # Whole numbers may be levels beside a last one such as "3+", or codes beside others with letters.
    are_levels = n_values <= _FEW and all(
        re.fullmatch(r"\d+ ?(\+|or more)|[<>]=? ?\d+", kind) for kind in kinds
    )
    n_lettered = sum(any(map(str.isalpha, kind)) for kind in kinds)
    are_codes = n_lettered > max(_FEW, len(numbers) / 10)
    return nothing if are_levels or are_codes else words
