"""Type the columns of a file or of a pandas frame: numbers as floats, text as text, and gaps as gaps."""

import itertools
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.numbers import decimal_mark, is_missing, missing_codes, parse_durations, parse_numbers
from subsetlab.datasets.table import BLOCK_CELLS, RawTable, is_nested, nested_cells, text_array
from subsetlab.names import refuse_repeats

# The decimal mark is judged from so many cells, in the first rows of the first columns.
_SAMPLE_CELLS = 200_000
_SAMPLE_COLUMNS = 10_000


def parse_table(table: RawTable, missing: Sequence[str] = (), decimal: str | None = None) -> pd.DataFrame:
    """A file's columns, typed. A column is numbers only if every cell is a number or a gap."""
    width, n_held = len(table.names), len(table.columns)
    sampled = range(min(width, _SAMPLE_COLUMNS))
    sample = table.take(sampled, _SAMPLE_CELLS // len(sampled))
    decimal = _decimal(decimal, sample, table.typed, table.separator)
    plain, others = pd.DataFrame(), list(range(n_held))
    if table.grid:
        matrix, is_plain = table.grid.numbers(decimal, missing)
        for code in missing_codes(missing):
            matrix[matrix == code] = np.nan
        plain = pd.DataFrame(matrix, columns=range(n_held, width), copy=False)
        others += plain.columns[~is_plain].tolist()
    parsed = _parse_columns(table.take(others), table.typed, missing, decimal)
    return _joined(plain, parsed, width).set_axis(table.names, axis=1)


def parse_frame(frame: pd.DataFrame, missing: Sequence[str] = (), decimal: str | None = None) -> pd.DataFrame:
    """A raw pandas frame, typed as a file's columns are. Categories, dates and sparse columns stay as they are.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.datasets.frames import parse_frame
    >>> raw = pd.DataFrame({"charge": ["1.5", " "], "paid": ["Yes", "no"], "plan": ["gold ", "NA"]})
    >>> parse_frame(raw).to_dict("list")
    {'charge': [1.5, nan], 'paid': [1.0, 0.0], 'plan': ['gold', nan]}
    """
    refuse_repeats(frame.columns.tolist())
    width = frame.shape[1]
    plain = frame.reset_index(drop=True).set_axis(range(width), axis=1)
    columns, typed = {}, {}
    for place, dtype in enumerate(frame.dtypes):
        if dtype != np.float64 or missing:
            columns[place] = _from_pandas(plain[place])
        # As in a workbook, the cells of such a column may be numbers or text.
        if pd.api.types.is_object_dtype(dtype) and isinstance(columns[place], pa.Array):
            cells = [cell if pd.api.types.is_number(cell) else np.nan for cell in plain[place]]
            typed[place] = np.array(cells, dtype=float)
    parsed = _parse_columns(columns, typed, missing, _decimal(decimal, columns, typed, None))
    return _joined(plain, parsed, width).set_axis(frame.index).set_axis(frame.columns, axis=1)


def float_columns(frame: pd.DataFrame) -> dict[Any, np.ndarray]:
    """The dense float columns as arrays. On a wide table, asking pandas for each is most of the work."""
    arrays: dict[Any, np.ndarray] = {}
    is_float = [dtype == np.float64 for dtype in frame.dtypes]
    step = max(1, BLOCK_CELLS // max(len(frame), 1))
    # pandas can give most parts without a copy, but not the whole.
    for start in range(0, frame.shape[1], step):
        part = frame.iloc[:, start : start + step].loc[:, is_float[start : start + step]]
        arrays.update(zip(part.columns.tolist(), part.to_numpy().T, strict=True))
    return arrays


def _joined(plain: pd.DataFrame, parsed: Mapping[int, Any], width: int) -> pd.DataFrame:
    """At each place, the parsed column or else the plain one, which is not copied."""
    parts = []
    for is_parsed, run in itertools.groupby(range(width), parsed.__contains__):
        places = list(run)
        if is_parsed:
            parts.append(pd.DataFrame({place: parsed[place] for place in places}))
        else:
            parts.append(plain.loc[:, places[0] : places[-1]])
    return pd.concat(parts, axis=1) if parts else plain


def _from_pandas(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.SparseDtype):
        if column.dtype.fill_value == 0:
            return column.array.astype(pd.SparseDtype(float, 0.0))
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "M":
        return column.array
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    if is_nested(column):
        return nested_cells(map(str, column))
    return text_array(column.astype("str").fillna("").tolist())


def _untyped(column: Any, typed: Any) -> pa.Array | None:
    """The cells that are yet to be parsed. One that its source typed is never read as text."""
    if not isinstance(column, pa.Array):
        return None
    if typed is None:
        return column
    if typed.dtype.kind != "f" or not np.isnan(typed).any():
        return None
    return pc.if_else(np.isnan(typed[: len(column)]), column, "")


def _decimal(
    stated: str | None, columns: Mapping[int, Any], typed: Mapping[int, Any], separator: str | None
) -> str:
    if stated not in (None, ".", ","):
        raise ValueError(f"The decimal mark is '.' or ','; got {stated!r}.")
    untyped = (_untyped(column, typed.get(place)) for place, column in columns.items())
    texts = [text for text in untyped if text is not None][:_SAMPLE_COLUMNS]
    return stated or decimal_mark([text[: _SAMPLE_CELLS // len(texts)] for text in texts], separator)


def _parse_columns(
    columns: Mapping[int, Any], typed: Mapping[int, Any], missing: Sequence[str], decimal: str
) -> dict[int, Any]:
    codes = missing_codes(missing)
    parsed = {}
    for place, column in columns.items():
        text = _untyped(column, typed.get(place))
        if text is None:
            column = typed.get(place, column)
        else:
            column = _parse_text(column, text, typed.get(place), missing, decimal)
        if isinstance(column, pd.Categorical):
            column = _without_missing_levels(column, missing)
        parsed[place] = _as_floats(column, codes) if column.dtype.kind in "biuf" else column
    return parsed


def _parse_text(
    column: pa.Array, untyped: pa.Array, typed: np.ndarray | None, missing: Sequence[str], decimal: str
) -> Any:
    values, words = parse_numbers(untyped, decimal, missing)
    if not words.any():
        return values if typed is None else np.where(np.isnan(typed), values, typed)
    durations = parse_durations(column, missing)
    return _words(column, missing) if durations is None else durations


def _without_missing_levels(category: pd.Categorical, missing: Sequence[str]) -> pd.Categorical:
    """A declared value is no gap, even if it is spelt NA, unless the user says so."""
    gaps = {word.strip().lower() for word in missing}
    marks = [level for level in category.categories if str(level).strip().lower() in gaps]
    return category.remove_categories(marks) if marks else category


def _words(text: pa.Array, missing: Sequence[str]) -> Any:
    """Text in which cells that look the same are the same, whichever way their accents and spaces were typed."""
    words = pc.utf8_trim_whitespace(text)
    if not pc.all(pc.string_is_ascii(words)).as_py():
        coded = words.dictionary_encode()
        spellings = coded.dictionary.to_pylist()
        plain = [unicodedata.normalize("NFC", word).replace("\u00a0", " ") for word in spellings]
        words = text_array(plain).take(coded.indices)
    gap = pa.scalar(None, text.type)
    return pd.array(pc.if_else(is_missing(text, missing), gap, words), dtype="str")


def _as_floats(numbers: Any, codes: list[float]) -> Any:
    """Floats, with NaN for the codes that mark a gap."""
    if isinstance(numbers, pd.arrays.SparseArray):
        if not codes:
            return numbers
        if 0 in codes:
            raise ValueError("0 cannot mark a gap in a sparse table, as nearly every cell would be one.")
        numbers = numbers.copy()
        numbers.sp_values[np.isin(numbers.sp_values, codes)] = np.nan
        return numbers
    numbers = numbers.astype(float, copy=False)
    return np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers
