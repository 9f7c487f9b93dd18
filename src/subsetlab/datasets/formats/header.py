"""Find the row that holds the column names, among the first rows of a text file or a sheet."""

import re
from collections import Counter

import numpy as np

from subsetlab.datasets.numbers import MISSING

#: A row's number, as the user sees it, and its cells.
Row = tuple[int, list[str]]
NUMBER = re.compile(r"\s*[-+]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?\s*")
COMMENT_MARKS = ("#", "!")


def filled_length(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length


def _usual_width(rows: list[Row]) -> int:
    lengths = Counter(filled_length(cells) for _, cells in rows)
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def column_names(heading: list[str], below: list[Row], is_sheet: bool) -> list[str]:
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


def find_header(sample: list[Row], is_sheet: bool, notices: list[str]) -> int:
    """The place of the first row that spans the table. Rows above it are a title."""
    width = _usual_width(sample)
    for place, (number, cells) in enumerate(sample):
        below = sample[place + 1 :]
        if not _spans_table(cells, width, below) or _is_in_preamble(sample, place, width):
            continue
        names = column_names(cells, below, is_sheet)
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
    if length == n_filled == width - 1 and length > 2:  # one name is lacking, as in some titles too
        return bool(below) and any(map(NUMBER.fullmatch, below[0][1]))
    return length >= width and n_filled >= width / 2 and n_filled >= min(2, width - 1)


def _is_in_preamble(sample: list[Row], place: int, width: int) -> bool:
    """Whether a row is one of several marked as comments, under which stand names and then numbers."""
    is_marked = [cells[0].startswith(COMMENT_MARKS) for _, cells in sample]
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
        cells = [row[place] for row in below if place < len(row)]
        cells = [cell for cell in cells if cell.strip().lower() not in MISSING]
        values = [_value(cell) for cell in cells if NUMBER.fullmatch(cell)]
        if NUMBER.fullmatch(name):
            numbers.append(_value(name))
            n_unusual += not values or not min(values) <= numbers[-1] <= max(values)
        elif len(values) > len(cells) / 2:  # a word above numbers is a name
            return False
        else:
            n_words += 1
            n_recurring += name in cells
    if len(numbers) <= n_words:
        return n_recurring > n_words / 2 or n_unusual < len(numbers) / 2
    # Wavelengths, years or 0, 1, 2 can be names. They run one way, evenly or far from the values below them.
    steps = np.diff(numbers)
    run_one_way = len(numbers) > 2 and (np.all(steps > 0) or np.all(steps < 0))
    return not (run_one_way and (np.allclose(steps, steps[0]) or n_unusual > len(numbers) / 2))
