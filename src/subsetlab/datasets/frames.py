"""Type the columns of a file or of a pandas frame: numbers as floats, text as text, and gaps as gaps."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.numbers import decimal_mark, is_missing, missing_codes, parse_numbers
from subsetlab.datasets.table import Table, text_array
from subsetlab.names import listed


def parse_table(table: Table, missing: Sequence[str] = (), decimal: str | None = None) -> pd.DataFrame:
    """A file's columns, typed. A column is numbers only if every cell is a number or a gap."""
    columns = list(table.columns)
    for place, name in enumerate(table.names):
        if name in table.categories:
            columns[place] = _declared_category(columns[place], table.categories[name], missing)
    parsed = _parse_columns(columns, table.typed, missing, decimal, table.separator)
    return pd.DataFrame(dict(zip(table.names, parsed, strict=True)))


def parse_frame(frame: pd.DataFrame, missing: Sequence[str] = (), decimal: str | None = None) -> pd.DataFrame:
    """A raw pandas frame, typed as a file's columns are. Categories, dates and sparse columns stay as they are.

    Examples
    --------
    >>> raw = pd.DataFrame({"charge": ["1.5", " "], "paid": ["Yes", "no"], "plan": ["gold ", "NA"]})
    >>> parse_frame(raw).to_dict("list")
    {'charge': [1.5, nan], 'paid': [1.0, 0.0], 'plan': ['gold', nan]}
    """
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique().tolist()
        raise ValueError(f"Column names are repeated: {listed(repeated)}. Give each column its own.")
    columns, typed = [], {}
    for place, (_, column) in enumerate(frame.items()):
        columns.append(_from_pandas(column))
        if column.dtype == object:  # as in a workbook, its cells may be numbers or text
            cells = [cell if pd.api.types.is_number(cell) else np.nan for cell in column]
            typed[place] = np.array(cells, dtype=float)
    parsed = _parse_columns(columns, typed, missing, decimal, None)
    return pd.DataFrame(dict(enumerate(parsed)), index=frame.index).set_axis(frame.columns, axis=1)


def float_columns(frame: pd.DataFrame) -> dict[Any, np.ndarray]:
    """The dense float columns as arrays. On a wide table, asking pandas for each is most of the work."""
    floats = frame.loc[:, [dtype == np.float64 for dtype in frame.dtypes]]
    return dict(zip(floats.columns, floats.to_numpy().T, strict=True))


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
    return text_array(column.astype("str").fillna("").tolist())


def _declared_category(text: pa.Array, levels: list[str], missing: Sequence[str]) -> pd.Categorical:
    """A value that the file declares is no gap, even if it is spelt NA, unless the user says so."""
    gaps = {word.strip().lower() for word in missing}
    levels = [level for level in levels if level.strip().lower() not in gaps]
    codes = pc.index_in(text, text_array(levels)).fill_null(-1)
    return pd.Categorical.from_codes(codes.to_numpy(), levels)


def _parse_columns(
    columns: list[Any],
    typed: dict[int, np.ndarray],
    missing: Sequence[str],
    decimal: str | None,
    separator: str | None,
) -> list[Any]:
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark is '.' or ','; got {decimal!r}.")
    # A cell that its source typed is never parsed as text, and has no say in the decimal mark.
    untyped = {place: column for place, column in enumerate(columns) if isinstance(column, pa.Array)}
    for place, values in typed.items():
        if np.isnan(values).any():
            untyped[place] = pc.if_else(np.isnan(values), columns[place], "")
        else:
            del untyped[place]
    decimal = decimal or decimal_mark(list(untyped.values()), separator)
    codes = missing_codes(missing)
    parsed = []
    for place, column in enumerate(columns):
        if place in typed and (place not in untyped or typed[place].dtype.kind == "M"):
            column = typed[place]
        elif place in untyped:
            values, words = parse_numbers(untyped[place], decimal, missing)
            if words.any():
                column = _words(column, missing)
            elif place in typed:
                column = np.where(np.isnan(typed[place]), values, typed[place])
            else:
                column = values
        parsed.append(_as_floats(column, codes) if column.dtype.kind in "biuf" else column)
    return parsed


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
