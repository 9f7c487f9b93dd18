"""A file's columns before anything is made of them, and the limits on their size."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from subsetlab.datasets.grid import Grid, RowStore
from subsetlab.names import refuse_repeats

MAX_CELLS = 250_000_000
#: For the formats that are read cell by cell: workbooks, dense ARFF, and the files of SPSS, Stata and SAS.
MAX_SLOW_CELLS = 50_000_000
MAX_STORED_CELLS = 100_000_000
MAX_COLUMNS = 1_000_000
MAX_SPARSE_ROWS = 5_000_000
BLOCK_CELLS = 500_000
# Control characters, and marks that are invisible or turn the direction of text. Joiners are not among
# them, as Persian and the Indic scripts spell words with those.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")

#: Text, which may yet hold numbers, is an Arrow array.
Column: TypeAlias = np.ndarray | pa.Array | pd.arrays.SparseArray


def check_size(
    n_rows: int, n_columns: int, stored: int | None = None, stopped_early: bool = False, is_slow: bool = False
) -> None:
    """Refuse a table past the limits. Of a sparse table, only the ``stored`` cells count."""
    rows = f"at least {n_rows:,} rows" if stopped_early else f"{n_rows:,} rows"
    if stored is None:
        most = MAX_SLOW_CELLS if is_slow else MAX_CELLS
        too_large = n_rows * n_columns > most
        size, limit = f"{n_columns:,} columns and {rows}", f"{most:,} cells"
    else:
        too_large = stored > MAX_STORED_CELLS or n_rows > MAX_SPARSE_ROWS
        size = f"{n_columns:,} columns, {rows} and {stored:,} stored cells"
        limit = f"{MAX_STORED_CELLS:,} stored cells, {MAX_SPARSE_ROWS:,} rows"
    if too_large or n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {size}, over the limit of {limit} and {MAX_COLUMNS:,} columns. Use a sample of it."
        )


def clean_name(name: object) -> str:
    """One line, without spaces around it or characters that a terminal would act on."""
    return " ".join(_UNPRINTABLE.sub(" ", str(name)).split())


def _with_blanks_named(names: list[str]) -> list[str]:
    """As pandas names them. A table that it saved twice already has "Unnamed: 0", so the blank is "Unnamed: 0.1"."""
    taken = set(names)

    def free_name(place: int) -> str:
        numbered = (f"Unnamed: {place}.{count}" for count in itertools.count(1))
        return next(name for name in itertools.chain([f"Unnamed: {place}"], numbered) if name not in taken)

    return [name or free_name(place) for place, name in enumerate(names)]


@dataclass
class RawTable:
    """Named columns, with each cell as the file has it. ``Contents`` describes the fields that it passes on."""

    names: list[str]
    columns: list[Column]
    row_numbers: np.ndarray | None = None
    targets: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    labelled: list[str] | None = None
    notices: list[str] = field(default_factory=list)
    test_rows: np.ndarray | None = None
    separator: str | None = None
    #: The columns that an ARFF file declares to be nominal.
    nominal: list[str] = field(default_factory=list)
    #: By a text column's place, its categories or nested cells as the file typed them, or its numbers, with
    #: NaN in the cells that the file left as text.
    typed: dict[int, Any] = field(default_factory=dict)
    #: Columns of text that follow ``columns``.
    grid: Grid | None = None

    def __post_init__(self) -> None:
        if not self.n_rows:
            raise ValueError("The file is empty: it has no rows of data.")
        stored = None
        if any(isinstance(column, pd.arrays.SparseArray) for column in self.columns):
            stored = sum(getattr(column, "npoints", len(column)) for column in self.columns)
        check_size(self.n_rows, len(self.names), stored)
        self.names = _with_blanks_named([clean_name(name) for name in self.names])
        refuse_repeats(self.names)

    @property
    def n_rows(self) -> int:
        if self.grid:
            return self.grid.shape[0]
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def first(self) -> Column:
        return self.take([0])[0]

    def take(self, places: Iterable[int], n_rows: int | None = None) -> dict[int, Column]:
        """Columns by their place, in the table's order. Asking for all at once saves passes over the grid."""
        places, n_held = sorted(set(places)), len(self.columns)
        columns = [self.columns[place] for place in places if place < n_held]
        if n_rows:
            columns = [column[:n_rows] for column in columns]
        if self.grid:
            grid = self.grid.only([place - n_held for place in places if place >= n_held])
            columns += grid.head(n_rows or self.n_rows).text()
        return dict(zip(places, columns, strict=True))


def text_array(cells: Iterable[str]) -> pa.Array:
    return pa.array(cells, pa.large_string())


def is_nested(column: pd.Series) -> bool:
    """Whether any cell holds several values, as a list, an array or a record does."""
    may_be = pd.api.types.is_object_dtype(column) or isinstance(column.dtype, pd.ArrowDtype)
    return may_be and any(map(pd.api.types.is_list_like, column))


def nested_cells(texts: Iterable[str]) -> np.ndarray:
    """The typed form of nested cells: each one's text in a tuple, which is still nested, but can be hashed."""
    return np.fromiter(((text,) for text in texts), dtype=object)


def as_text(column: Column) -> pa.Array:
    """Text as it is, and stored numbers in their shortest exact form. A gap is empty."""
    if not isinstance(column, pa.Array):
        column = pa.array(np.asarray(column), from_pandas=True)
    return pc.cast(column, pa.large_string()).fill_null("")


def grid_of(rows: Iterable[list[str] | pa.Array], width: int, is_slow: bool = False) -> Grid:
    """Of rows of equal width, or flat arrays of many such. Reading stops as soon as the table is too large."""
    store, n_cells = RowStore(width), 0
    cells: list[str] = []
    for row in rows:
        n_cells += len(row)
        if isinstance(row, list):
            cells += row
        if len(cells) >= BLOCK_CELLS or isinstance(row, pa.Array):
            check_size(n_cells // width, width, stopped_early=True, is_slow=is_slow)
            store.append(text_array(cells))
            cells = []
        if isinstance(row, pa.Array):
            store.append(row)
    store.append(text_array(cells))
    return Grid(store, np.arange(store.n_rows), np.arange(width))


def sparse_columns(matrix: Any) -> list[Column]:
    """The columns of a scipy matrix. Only one with hardly a zero, as an ID has, is made dense."""
    matrix = sparse.csc_array(matrix, dtype=float)
    matrix.sum_duplicates()
    columns = [column.array for _, column in pd.DataFrame.sparse.from_spmatrix(matrix).items()]
    for column in columns:
        column.fill_value = 0.0  # pandas takes the cells that are not stored for gaps
    n_rows = matrix.shape[0]
    return [np.asarray(column) if column.npoints >= n_rows - 1 else column for column in columns]
