"""A file's columns before anything is made of them, and the limits on their size."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from subsetlab.names import listed

MAX_CELLS = 50_000_000
MAX_COLUMNS = 100_000
MAX_SPARSE_ROWS = 5_000_000
_CHUNK_CELLS = 1_000_000
# Control characters, and marks that are invisible or turn the direction of text. Joiners are not among
# them, as Persian and the Indic scripts spell words with those.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")

#: Text, which may yet hold numbers, is an Arrow array.
Column: TypeAlias = np.ndarray | pa.Array | pd.arrays.SparseArray


def check_size(n_rows: int, n_columns: int, stored: int | None = None, stopped_early: bool = False) -> None:
    """Refuse a table past the limits. Of a sparse table, only the ``stored`` cells count."""
    rows = f"at least {n_rows:,} rows" if stopped_early else f"{n_rows:,} rows"
    if stored is None:
        too_large = n_rows * n_columns > MAX_CELLS
        size, limit = f"{n_columns:,} columns and {rows}", f"{MAX_CELLS:,} cells"
    else:
        too_large = stored > MAX_CELLS or n_rows > MAX_SPARSE_ROWS
        size = f"{n_columns:,} columns, {rows} and {stored:,} stored cells"
        limit = f"{MAX_CELLS:,} stored cells, {MAX_SPARSE_ROWS:,} rows"
    if too_large or n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {size}, over the limit of {limit} and {MAX_COLUMNS:,} columns. Use a sample of it."
        )


def clean_name(name: object) -> str:
    """One line, without spaces around it or characters that a terminal would act on."""
    return " ".join(_UNPRINTABLE.sub(" ", str(name)).split())


@dataclass
class Table:
    """Named columns, with each cell as the file has it."""

    names: list[str]
    columns: list[Column]
    #: Each row's number, as the user sees it in the file.
    row_numbers: np.ndarray | None = None
    #: The columns that the file itself declares to be the target.
    labels: list[str] = field(default_factory=list)
    #: Columns that the file declares to be categories, with their values.
    categories: dict[str, list[str]] = field(default_factory=dict)
    test_rows: np.ndarray | None = None
    separator: str | None = None
    notices: list[str] = field(default_factory=list)
    #: The columns that the file declares to be its index.
    ids: list[str] = field(default_factory=list)
    #: By a text column's place, the numbers or dates that the file itself typed; NaN in the other cells.
    typed: dict[int, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.columns or not len(self.columns[0]):
            raise ValueError("The file is empty: it has no rows of data.")
        stored = None
        if any(isinstance(column, pd.arrays.SparseArray) for column in self.columns):
            stored = sum(getattr(column, "npoints", len(column)) for column in self.columns)
        check_size(len(self.columns[0]), len(self.columns), stored)
        self.names = [clean_name(name) or f"Unnamed: {place}" for place, name in enumerate(self.names)]
        repeated = [name for name, count in Counter(self.names).items() if count > 1]
        if repeated:
            raise ValueError(f"Column names are repeated: {listed(repeated)}. Give each column its own.")


def text_array(cells: Iterable[str]) -> pa.Array:
    return pa.array(cells, pa.large_string())


def as_text(column: Column) -> pa.Array:
    """Text as it is, and stored numbers in their shortest exact form. A gap is empty."""
    if not isinstance(column, pa.Array):
        column = pa.array(np.asarray(column), from_pandas=True)
    return pc.cast(column, pa.large_string()).fill_null("")


def text_columns(rows: Iterable[list[str]], width: int) -> list[pa.Array]:
    """Rows of equal width as columns. Reading stops as soon as the table is too large."""
    chunks, cells = [], []
    for n_rows, row in enumerate(rows, start=1):
        cells += row
        if len(cells) >= _CHUNK_CELLS:  # Arrow holds a cell in a fifth of the memory that Python takes
            check_size(n_rows, width, stopped_early=True)
            chunks.append(text_array(cells))
            cells = []
    flat = pa.concat_arrays([*chunks, text_array(cells)])
    del chunks
    return [flat.take(np.arange(place, len(flat), width)) for place in range(width)]


def sparse_columns(matrix: Any) -> list[Column]:
    """The columns of a scipy matrix. Only one with hardly a zero, as an ID has, is made dense."""
    matrix = sparse.csc_array(matrix, dtype=float)
    matrix.sum_duplicates()
    columns = [column.array for _, column in pd.DataFrame.sparse.from_spmatrix(matrix).items()]
    for column in columns:
        column.fill_value = 0.0  # pandas takes the cells that are not stored for gaps
    n_rows = matrix.shape[0]
    return [np.asarray(column) if column.npoints >= n_rows - 1 else column for column in columns]
