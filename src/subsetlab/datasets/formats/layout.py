"""Find the table among the rows of a text file or a sheet: its header, and the rows that are data."""

import itertools
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.formats.transposing import transposing_hint
from subsetlab.datasets.grid import Grid
from subsetlab.datasets.numbers import MISSING, parse_numbers
from subsetlab.datasets.options import ReadOptions, as_tuple, spell_rows
from subsetlab.datasets.table import BLOCK_CELLS, RawTable, grid_of
from subsetlab.names import listed

#: A row's number, as the user sees it, and its cells.
Row = tuple[int, list[str]]
#: How many rows a guess looks at.
SAMPLE = 60
NUMBER = re.compile(r"\s*[-+]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?\s*")
_MOST_DESCRIPTIONS = 5
_MOST_MISFITS = 20
_COMMENT_MARKS = ("#", "!")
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
    rows = (
        row
        for row in numbered
        if isinstance(row, Block) or (row[0] >= (header or 0) and filled_length(row[1]))
    )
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
            sample = sample[_find_header(sample, is_sheet, notices) :]
        heading = sample.pop(0)
        names = _names(heading[1], sample, is_sheet)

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
            if cells == self.heading and not all(map(NUMBER.fullmatch, cells)):
                self.notices.append(f"Row {number} repeats the column names, and is skipped.")
            elif len(cells) == 1 < self.width and cells[0].startswith(_COMMENT_MARKS) and not self.is_sheet:
                self._comments.append(number)
            elif filled_length(cells) > self.width or (len(cells) < self.width and not self.is_sheet):
                self._misfits[number] = len(cells)
                if len(self._misfits) > _MOST_MISFITS:
                    raise self._misfit_error()
            else:
                if len(cells) != self.width:
                    cells = cells[: self.width] + [""] * (self.width - len(cells))
                if self.is_sheet:
                    self.typed.extend(
                        float(cell) if isinstance(cell, TypedNumber) else np.nan for cell in cells
                    )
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


def filled_length(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length


def _usual_width(rows: list[Row]) -> int:
    lengths = Counter(filled_length(cells) for _, cells in rows)
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def _names(heading: list[str], below: list[Row], is_sheet: bool) -> list[str]:
    """The header's cells, with a blank for each column that has no name."""
    width = _usual_width(below)
    if _lacks_row_names(heading, below) and not is_sheet:
        return ["", *heading]
    names = heading[: filled_length(heading)]
    if is_sheet or len(heading) >= width:
        names += [""] * (width - len(names))
    return names


def _lacks_row_names(heading: list[str], below: list[Row]) -> bool:
    """R writes a name at the start of each row, and no header for them."""
    starts = {cells[0] for _, cells in below}
    return len(heading) == filled_length(heading) == _usual_width(below) - 1 and len(starts) == len(below)


def _find_header(sample: list[Row], is_sheet: bool, notices: list[str]) -> int:
    """The place of the first row that spans the table. Rows above it are a title."""
    width = _usual_width(sample)
    for place, (number, cells) in enumerate(sample):
        below = sample[place + 1 :]
        if not _spans_table(cells, width, below) or _is_in_preamble(sample, place, width):
            continue
        names = _names(cells, below, is_sheet)
        if _is_data(names, [row for _, row in below if row != cells]):
            raise ValueError(
                f"Row {number} looks like data, not like column names. Pass --header 0 if the file has no "
                f"names, or --header {sample[max(place - 1, 0)][0]} if that row holds them."
            )
        if place:
            notices.append(f"The column names are in row {number}; the text above it is skipped.")
        if all(NUMBER.fullmatch(name) for name in names if name.strip()):
            notices.append(
                f"The numbers in row {number} are taken as names. If they are data, pass --header 0."
            )
        return place
    raise ValueError("No row of column names was found. Pass --header ROW, or --header 0 if there is none.")


def _spans_table(cells: list[str], width: int, below: list[Row]) -> bool:
    length, n_filled = filled_length(cells), sum(bool(cell.strip()) for cell in cells)
    if re.match(r"#\s+\S", cells[0]) and length != width:  # a comment
        return False
    if length == n_filled == width - 1 > 2:  # one name is lacking, which a title above the header also does
        return bool(below) and any(map(NUMBER.fullmatch, below[0][1]))
    return length >= width and 2 * n_filled >= width and n_filled >= min(2, width - 1)


def _is_in_preamble(sample: list[Row], place: int, width: int) -> bool:
    """Whether a row is one of several marked as comments, under which stand names and then numbers."""
    is_marked = [cells[0].startswith(_COMMENT_MARKS) for _, cells in sample]
    if not is_marked[place] or all(is_marked[place:-1]):
        return False
    end = is_marked.index(False, place)
    names, first = sample[end][1], sample[end + 1][1]
    are_names = len(set(names)) >= width and not any(map(NUMBER.fullmatch, names))
    return sum(is_marked[:end]) > 1 and are_names and any(map(NUMBER.fullmatch, first))


def _value(cell: str) -> float:
    return float(cell.replace(",", "."))


def _is_data(names: list[str], below: list[list[str]]) -> bool:
    """Whether the row that should name the columns is just like the rows below it."""
    numbers, n_unusual, n_words, n_recurring = [], 0, 0, 0
    for place, name in enumerate(names):
        if name.strip().lower() in MISSING:
            continue
        cells = [
            row[place] for row in below if place < len(row) and row[place].strip().lower() not in MISSING
        ]
        values = [_value(cell) for cell in cells if NUMBER.fullmatch(cell)]
        if NUMBER.fullmatch(name):
            numbers.append(_value(name))
            n_unusual += not values or not min(values) <= numbers[-1] <= max(values)
        elif 2 * len(values) > len(cells):  # a word above numbers is a name
            return False
        else:
            n_words += 1
            n_recurring += name in cells
    if len(numbers) <= n_words:
        return 2 * n_recurring > n_words or 2 * n_unusual < len(numbers)
    # Wavelengths, years or 0, 1, 2 can be names. They run one way, evenly or far from the values below them.
    steps = np.diff(numbers)
    run_one_way = len(numbers) > 2 and (np.all(steps > 0) or np.all(steps < 0))
    return not (run_one_way and (np.allclose(steps, steps[0]) or 2 * n_unusual > len(numbers)))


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
        are_numbers = 2 * sum(map(_has_only_figures, below)) > len(below)
        if not below or not (are_numbers or 3 * len(set(below)) <= len(below)):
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
        if 2 * sum(agree) > len(agree):
            return True
    return False
