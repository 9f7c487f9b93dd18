"""Make a table of the rows of a text file or a sheet, without its comments, descriptions and totals."""

import itertools
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.formats.header import (
    COMMENT_MARKS,
    NUMBER,
    Row,
    column_names,
    filled_length,
    find_header,
)
from subsetlab.datasets.formats.transposing import transposing_hint
from subsetlab.datasets.grid import Grid
from subsetlab.datasets.numbers import MISSING, parse_numbers
from subsetlab.datasets.options import ReadOptions, as_tuple, spell_rows
from subsetlab.datasets.table import BLOCK_CELLS, RawTable, grid_of
from subsetlab.names import listed

#: How many rows a guess looks at.
SAMPLE = 60
#: A column is categorical if each of its values has so many rows on average.
_ROWS_A_VALUE = 3
_MOST_DESCRIPTIONS = 5
_MOST_MISFITS = 20
_TOTAL = re.compile(r"(?i)\s*((grand |sub-?)?totals?|sum):?\s*")


class TypedNumber(str):
    """The text of a cell that a workbook stores as a number."""


@dataclass
class Block:
    """Consecutive rows of one width, none of them empty, as one flat array."""

    number: int
    width: int
    cells: pa.Array

    def rows(self) -> Iterator[Row]:
        for number, start in enumerate(range(0, len(self.cells), self.width), start=self.number):
            yield number, self.cells[start : start + self.width].to_pylist()

    def starts_a_row(self, cell: str) -> bool:
        starts = self.cells.take(np.arange(0, len(self.cells), self.width))
        return bool(pc.equal(starts, cell).true_count)


def table_from_rows(numbered: Iterable[Row | Block], options: ReadOptions, is_sheet: bool) -> RawTable:
    """The table under the header. A sheet's rows may end early."""
    header = options.header
    first = header or 0
    rows = (row for row in numbered if isinstance(row, Block) or (row[0] >= first and filled_length(row[1])))
    sample, beyond = _sample(rows)
    if header and (not sample or sample[0][0] != header):
        raise ValueError(f"Row {header} is empty or past the end, so it cannot hold the column names.")
    if not sample:
        raise ValueError("The file is empty.")
    notices: list[str] = []
    if header == 0:
        names = [f"x{place}" for place in range(max(filled_length(cells) for _, cells in sample))]
        heading: Row = (0, [])
    else:
        if header is None:
            sample = sample[find_header(sample, is_sheet, notices) :]
        heading = sample.pop(0)
        names = column_names(heading[1], sample, is_sheet)

    body = _Body(heading[1], len(names), is_sheet, options, notices)
    grid = grid_of(body.cells(itertools.chain(sample, beyond, rows)), len(names))
    n_rows = _rows_before_total(grid, body.row_numbers, notices)
    grid, row_numbers = grid.head(n_rows), np.array(body.row_numbers[:n_rows])
    if is_sheet:
        typed = dict(enumerate(np.array(body.typed).reshape(-1, len(names))[:n_rows].T))
        table = RawTable(names, grid.text(), row_numbers, notices=notices, typed=typed)
    else:
        table = RawTable(names, [], row_numbers, notices=notices, grid=grid)
    if not options.transpose:  # there, a row of words is a category or the classes
        _check_descriptions(table, heading[0], options)
    return table


def _sample(rows: Iterator[Row | Block]) -> tuple[list[Row], list[Row]]:
    """The first rows, of which a very wide table needs fewer, and any that were read beyond them."""
    sample: list[Row] = []
    for row in rows:
        sample += row.rows() if isinstance(row, Block) else [row]
        if len(sample) >= SAMPLE or (len(sample) > 4 and len(sample) * len(sample[-1][1]) > BLOCK_CELLS):
            break
    return sample[:SAMPLE], sample[SAMPLE:]


class _Body:
    """Sorts the rows under the header, and notes the numbers of those that are data."""

    def __init__(
        self, heading: list[str], width: int, is_sheet: bool, options: ReadOptions, notices: list[str]
    ) -> None:
        self.heading, self.width, self.is_sheet = heading, width, is_sheet
        self.options, self.notices = options, notices
        self.row_numbers, self.typed = array("q"), array("d")
        self._comments: list[int] = []
        self._misfits: dict[int, int] = {}

    def cells(self, rows: Iterable[Row | Block]) -> Iterator[list[str] | pa.Array]:
        for row in rows:
            if not isinstance(row, Block):
                yield from self._data([row])
            elif row.width != self.width or (self.heading and row.starts_a_row(self.heading[0])):
                yield from self._data(row.rows())
            else:
                self.row_numbers.extend(range(row.number, row.number + len(row.cells) // row.width))
                yield row.cells
        if self._misfits:
            raise self._misfit_error()
        if self._comments:
            self.notices.append(f"These rows are comments, and are skipped: {listed(self._comments)}.")

    def _data(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        for number, cells in rows:
            is_comment = len(cells) == 1 and self.width > 1 and cells[0].startswith(COMMENT_MARKS)
            if cells == self.heading and not all(map(NUMBER.fullmatch, cells)):
                self.notices.append(f"Row {number} repeats the column names, and is skipped.")
            elif is_comment and not self.is_sheet:
                self._comments.append(number)
            elif filled_length(cells) > self.width or (len(cells) < self.width and not self.is_sheet):
                self._misfits[number] = len(cells)
                if len(self._misfits) > _MOST_MISFITS:
                    raise self._misfit_error()
            else:
                if len(cells) != self.width:
                    cells = cells[: self.width] + [""] * (self.width - len(cells))
                if self.is_sheet:
                    numbers = (float(cell) if isinstance(cell, TypedNumber) else np.nan for cell in cells)
                    self.typed.extend(numbers)
                self.row_numbers.append(number)
                yield cells

    def _misfit_error(self) -> ValueError:
        number, n_cells = next(iter(self._misfits.items()))
        advice = "Mend such rows"
        if len(self._misfits) <= _MOST_MISFITS and self.row_numbers:
            advice += f", or leave them out with {_skip_flag(self._misfits, self.options)}"
        return ValueError(
            f"Row {number} has {n_cells} cells, but there are {self.width} column names. "
            f"{advice}. If the names are in another row, pass --header ROW."
        )


def _skip_flag(rows: Iterable[int], options: ReadOptions) -> str:
    """The flag that skips these rows, and those that are skipped already."""
    return "--skip " + ",".join([*map(str, as_tuple(options.skip)), spell_rows(rows)]).replace(" ", "")


def _check_descriptions(table: RawTable, header: int, options: ReadOptions) -> None:
    """Stop at rows of questions or units under the names. Under a stated header, only point them out."""
    gaps = {word.strip().lower() for word in (*MISSING, *options.missing)}
    texts = table.take(range(min(len(table.names), SAMPLE)), SAMPLE).values()
    cells = [[cell.strip().lower() for cell in text.tolist()] for text in texts]
    columns = [["" if cell in gaps else cell for cell in column] for column in cells]
    counts = range(min(_MOST_DESCRIPTIONS, table.n_rows - 2), 0, -1)
    n_rows = next((count for count in counts if _are_descriptions(columns, count)), 0)
    if not n_rows:
        return
    assert table.row_numbers is not None
    rows = range(table.row_numbers[0], table.row_numbers[n_rows])
    subject = f"Row {rows[0]} seems" if len(rows) == 1 else f"Rows {spell_rows(rows)} seem"
    message = (
        f"{subject} to describe the columns, and not to be data. If so, pass {_skip_flag(rows, options)}."
    )
    if options.header is not None:
        table.notices.append(message)
        return
    raise ValueError(" ".join([message, f"If not, pass --header {header}.", *transposing_hint(table)]))


def _are_descriptions(columns: list[list[str]], n_rows: int) -> bool:
    """Whether the first rows hold only new words wherever the others hold numbers or a few recurring values."""
    n_new = np.zeros(n_rows)
    for column in columns:
        below = list(filter(None, column[n_rows:]))
        is_numeric = sum(map(_has_only_figures, below)) > len(below) / 2
        is_categorical = len(below) >= _ROWS_A_VALUE * len(set(below))
        if not below or not (is_numeric or is_categorical):
            continue
        if any(_has_only_figures(cell) or cell in below for cell in column[:n_rows]):
            return False
        n_new += [bool(cell) for cell in column[:n_rows]]
    return bool(np.all(n_new >= 2))


def _has_only_figures(cell: str) -> bool:
    """As a number or a date has, however it is written."""
    has_digits_and_no_letter = re.search(r"\d", cell) and not any(map(str.isalpha, cell))
    return bool(has_digits_and_no_letter or NUMBER.fullmatch(cell))


def _rows_before_total(grid: Grid, row_numbers: array, notices: list[str]) -> int:
    """Leave out a last row that is called a total and does add up. Other rows so called are only pointed out."""
    n_rows, width = grid.shape
    starts = grid.only([0]).text()[0].to_pandas()
    is_called_total = n_rows > 2 and _TOTAL.fullmatch(starts.iloc[-1])
    if is_called_total and _adds_up(grid.only(range(1, min(width, SAMPLE))).text()):
        n_rows -= 1
        notices.append(f"Row {row_numbers[-1]} holds the totals of the rows above it, and is skipped.")
    starts = starts[:n_rows]
    totals = np.flatnonzero(starts.str.fullmatch(r"\s*(grand |sub-?)?totals?:?\s*", case=False))
    if len(totals):
        rows = listed([row_numbers[place] for place in totals])
        notices.append(
            f"Rows that start with {starts[totals[0]]!r} are read as data: {rows}. Remove any sums."
        )
    return n_rows


def _adds_up(columns: list[pa.Array]) -> bool:
    """Whether most of the numbers in the last row are the sums of their columns."""
    for decimal in ".,":
        agree = []
        for column in columns:
            values, _ = parse_numbers(column, decimal, ())
            if np.isfinite(values[-1]) and values[-1] != 0:
                agree.append(np.isclose(values[:-1][np.isfinite(values[:-1])].sum(), values[-1], rtol=1e-3))
        if sum(agree) > len(agree) / 2:
            return True
    return False
