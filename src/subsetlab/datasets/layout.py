"""Find the table among the rows of a text file or a sheet: its header, and the rows that are data."""

import itertools
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from subsetlab.datasets.numbers import MISSING, parse_numbers
from subsetlab.datasets.table import Table, text_columns
from subsetlab.names import listed

#: A row's number, as the user sees it, and its cells.
Row = tuple[int, list[str]]
#: How many rows a guess looks at.
SAMPLE = 60
NUMBER = re.compile(r"\s*[-+]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?\s*")
_TOTAL = re.compile(r"(?i)\s*((grand |sub-?)?totals?|sum):?\s*")


class TypedNumber(str):
    """The text of a cell that a workbook stores as a number."""


def table_from_rows(numbered: Iterable[Row], header: int | None, is_sheet: bool) -> Table:
    """``header`` is the number of the names' row, 0 for none, or None to guess. A sheet's rows may end early."""
    rows = (row for row in numbered if row[0] >= (header or 0) and _length(row[1]))
    sample = list(itertools.islice(rows, SAMPLE))
    if header and (not sample or sample[0][0] != header):
        raise ValueError(f"Row {header} is empty or past the end, so it cannot hold the column names.")
    if not sample:
        raise ValueError("The file is empty.")
    notices: list[str] = []
    if header == 0:
        names = [f"x{place}" for place in range(max(_length(cells) for _, cells in sample))]
        heading = None
    else:
        if header is None:
            sample = sample[_find_header(sample, is_sheet, notices) :]
        heading = sample.pop(0)[1]
        names = _names(heading, sample, is_sheet)

    width, row_numbers, typed_cells = len(names), array("q"), array("d")

    def data_rows() -> Iterator[list[str]]:
        for number, cells in itertools.chain(sample, rows):
            if cells == heading and not all(map(NUMBER.fullmatch, cells)):
                notices.append(f"Row {number} repeats the column names, and is skipped.")
                continue
            if len(cells) != width:
                cells = _fitted(number, cells, width, is_sheet)
            if is_sheet:
                typed_cells.extend(float(cell) if isinstance(cell, TypedNumber) else np.nan for cell in cells)
            row_numbers.append(number)
            yield cells

    columns = text_columns(data_rows(), width)
    n_rows = _rows_before_total(columns, row_numbers, notices)
    typed = dict(enumerate(np.array(typed_cells).reshape(-1, width)[:n_rows].T)) if is_sheet else {}
    columns = [column[:n_rows] for column in columns]
    return Table(names, columns, np.array(row_numbers[:n_rows]), notices=notices, typed=typed)


def _length(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length


def _usual_width(rows: list[Row]) -> int:
    lengths = Counter(_length(cells) for _, cells in rows)
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def _fitted(number: int, cells: list[str], width: int, is_sheet: bool) -> list[str]:
    if _length(cells) > width or (len(cells) < width and not is_sheet):
        raise ValueError(
            f"Row {number} has {len(cells)} cells, but there are {width} column names. "
            "Mend or remove that row or, if the names are in another row, pass --header ROW."
        )
    return cells[:width] + [""] * (width - len(cells))


def _names(heading: list[str], below: list[Row], is_sheet: bool) -> list[str]:
    """The header's cells, with a blank for each column that has no name."""
    width = _usual_width(below)
    if _lacks_row_names(heading, below) and not is_sheet:
        return ["", *heading]
    names = heading[: _length(heading)]
    if is_sheet or len(heading) >= width:
        names += [""] * (width - len(names))
    return names


def _lacks_row_names(heading: list[str], below: list[Row]) -> bool:
    """R writes a name at the start of each row, and no header for them."""
    starts = {cells[0] for _, cells in below}
    return len(heading) == _length(heading) == _usual_width(below) - 1 and len(starts) == len(below)


def _find_header(sample: list[Row], is_sheet: bool, notices: list[str]) -> int:
    """The place of the first row that spans the table. Rows above it are a title."""
    width = _usual_width(sample)
    for place, (number, cells) in enumerate(sample):
        below = sample[place + 1 :]
        if not _spans_table(cells, width, below):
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
    length, n_filled = _length(cells), sum(bool(cell.strip()) for cell in cells)
    if re.match(r"#\s+\S", cells[0]) and length != width:  # a comment
        return False
    if length == n_filled == width - 1 > 2:  # one name is lacking, which a title above the header also does
        return bool(below) and any(map(NUMBER.fullmatch, below[0][1]))
    return length >= width and 2 * n_filled >= width and n_filled >= min(2, width - 1)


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


def _rows_before_total(columns: list[pa.Array], row_numbers: array, notices: list[str]) -> int:
    """Leave out a last row that is called a total and does add up. Other rows so called are only pointed out."""
    n_rows = len(row_numbers)
    if n_rows > 2 and _TOTAL.fullmatch(columns[0][-1].as_py()) and _adds_up(columns[1:]):
        n_rows -= 1
        notices.append(f"Row {row_numbers[-1]} holds the totals of the rows above it, and is skipped.")
    starts = columns[0][:n_rows].to_pandas()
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
        for column in columns[:SAMPLE]:
            values, _ = parse_numbers(column, decimal, ())
            if np.isfinite(values[-1]) and values[-1] != 0:
                agree.append(np.isclose(values[:-1][np.isfinite(values[:-1])].sum(), values[-1], rtol=1e-3))
        if 2 * sum(agree) > len(agree):
            return True
    return False
