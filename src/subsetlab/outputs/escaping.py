"""Keep a user's text as text, wherever it is written."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# What a spreadsheet would run. A signed number in any notation is not that, nor is a bare sign such as "-".
_FORMULA = re.compile(r"\s*[-+=@]")
_HARMLESS = re.compile(r"(?i)\s*([-+]\s*[$€£]?([\d.,'’\s]+(e[-+]?\d+)?|inf|infinity|nan)\s*[$€£%]?|[-+/\s]+)")


def escape_markdown(text: str) -> str:
    """One line in which no punctuation has a meaning."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def escape_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value)
    return f"'{value}" if is_formula else value


def to_csv(table: pd.DataFrame, **options: Any) -> str:
    """CSV in which no name or text is a formula."""
    safe = table.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(escape_cell))
    return safe.to_csv(
        index=False, header=[escape_cell(str(name)) for name in table], lineterminator="\n", **options
    )


def cells_to_csv(cells: pd.DataFrame) -> tuple[bytes, int]:
    """As ``to_csv``, for a frame of text of any size. Also returns how many cells got an apostrophe."""
    header, n_escaped = _fields(pa.array(cells.columns.tolist(), pa.large_string()))
    columns = []
    for _, column in cells.items():
        fields, count = _fields(pa.array(column, pa.large_string()).fill_null(""))
        columns.append(fields)
        n_escaped += count
    lines = pc.binary_join_element_wise(*columns, pa.scalar(",", pa.large_string()))
    # An empty line would be skipped on reading, so a lone empty cell is quoted.
    rows = (line or b'""' for line in lines.cast(pa.large_binary()).to_pylist())
    return b"\n".join([",".join(header.to_pylist()).encode(), *rows, b""]), n_escaped


def _fields(cells: pa.Array) -> tuple[pa.Array, int]:
    """The cells escaped and quoted, and how many were escaped. Python sees only the distinct ones that may need it."""
    if pc.all(pc.match_substring_regex(cells, r"^(-?[\d.]+(e[-+]?\d+)?|\w*)$")).as_py():
        return cells, 0
    distinct = pc.value_counts(cells)
    fields, n_escaped = [], 0
    for cell, count in zip(distinct.field(0).to_pylist(), distinct.field(1).to_pylist(), strict=True):
        field = str(escape_cell(cell))
        if field != cell:
            n_escaped += count
        if re.search(r'[,"\r\n]', field):
            field = '"' + field.replace('"', '""') + '"'
        fields.append(field)
    return pa.array(fields, pa.large_string()).take(pc.index_in(cells, distinct.field(0))), n_escaped
