"""Read the rows of a delimited text file or of an xlsx workbook."""

import bz2
import csv
import datetime
import gzip
import itertools
import lzma
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from subsetlab.datasets.layout import NUMBER, SAMPLE, Row, TypedNumber, table_from_rows
from subsetlab.datasets.table import Table, check_size
from subsetlab.names import listed

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def open_text(path: Path, encoding: str) -> TextIO:
    """A text file, compressed or not, with its line ends untouched."""
    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    return opener(path, "rt", encoding=encoding, newline="")


def read_delimited(path: Path, encoding: str, header: int | None = None) -> Table:
    with open_text(path, encoding) as file:
        head = list(itertools.islice(file, SAMPLE + (header or 0)))
        if head and "\0" in head[0]:  # UTF-16 without a byte-order mark decodes without an error
            raise UnicodeError("it holds NUL bytes")
        stated = re.fullmatch(r"sep=(.)\s*", head[0]) if head else None  # written for and by Excel
        n_skipped = max((header or 1) - 1, 1 if stated else 0)
        head = head[n_skipped:]
        separator = stated[1] if stated else _guess_separator(head)
        _check_length(file, separator, head)
    with open_text(path, encoding) as file:
        lines: Iterable[str] = itertools.islice(file, n_skipped, None)
        if separator == " ":
            lines = map(_single_spaced, lines)
        notices: list[str] = []
        table = table_from_rows(_rows(lines, separator, n_skipped + 1, notices), header, is_sheet=False)
    table.separator = separator
    table.notices += notices
    return table


def _single_spaced(line: str) -> str:
    return line.replace("\t", " ").strip() + "\n"


def _split(lines: Iterable[str], separator: str) -> list[list[str]]:
    """The lines that this separator cuts, each taken alone so that a stray quote cannot swallow the rest."""
    try:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines]
    except csv.Error:  # under the wrong separator, a wide table's line is one oversized cell
        return []
    return [row for row in rows if len(row) > 1]


def _n_even(rows: list[list[str]]) -> int:
    """How many rows have the commonest number of cells."""
    return max(Counter(map(len, rows)).values(), default=0)


def _guess_separator(lines: list[str]) -> str:
    # Commas come last, as the others' files may have them in every number.
    n_even = {separator: _n_even(_split(lines, separator)) for separator in "\t;|,"}
    best = max(n_even, key=n_even.__getitem__)
    # Spaces stand in titles, times and sentences too, so they must cut more lines, and cut numbers out.
    spaced = _split(map(_single_spaced, lines), " ")
    n_with_numbers = sum(any(map(NUMBER.fullmatch, row)) for row in spaced)
    leaves_separators = any(cell.endswith(best) for row in spaced[-5:] for cell in row)
    if _n_even(spaced) > n_even[best] and 2 * n_with_numbers > len(spaced) and not leaves_separators:
        return " "
    return best if n_even[best] else ","


def _check_length(lines: Iterable[str], separator: str, head: list[str]) -> None:
    """Refuse a table that is too large before parsing it, as counting its full lines is far quicker."""
    widths = Counter(map(len, _split(map(str.strip, head), separator)))
    if not widths:
        return
    width = widths.most_common(1)[0][0]
    blank = f"{separator} \r\n"
    full_lines = (line for line in lines if line.count(separator) >= width - 1 and line.strip(blank))
    for n_rows, _ in enumerate(full_lines, start=1):
        if n_rows % 100 == 0:
            check_size(n_rows, width, stopped_early=True)


def _rows(lines: Iterable[str], separator: str, number: int, notices: list[str]) -> Iterator[Row]:
    """Each row with the number of its first line. A quote that is never closed is an error."""
    row_lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    suspects = []
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(row_lines) > 1:
                # Within one line, text after a closing quote is harmless. Across lines, it hides lost rows.
                next(csv.reader(row_lines, delimiter=separator, skipinitialspace=True, strict=True))
                if all(line.count(separator) == len(cells) - 1 for line in row_lines):
                    suspects.append(number)
            yield number, cells
            number += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        if len(row_lines) == 1:
            raise ValueError(f"Row {number} cannot be read: {error}.") from error
        raise ValueError(
            f'Row {number} opens a quote (") that is not closed where its cell ends. Close it or remove it.'
        ) from error
    if suspects:
        notices.append(
            f"A quoted cell holds lines that look like rows. Check the quotes in row {listed(suspects)}."
        )


def read_workbook(path: Path, sheet: str | None, header: int | None = None) -> Table:
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        for page in book.worksheets:
            page.reset_dimensions()  # some writers state them wrongly
        if sheet is None:
            sheet = _only_sheet(book.worksheets)
        if sheet not in book.sheetnames:
            raise ValueError(f"There is no sheet {sheet!r}, only {listed(book.sheetnames)}.")
        rows = ([_cell_text(cell) for cell in row] for row in book[sheet].values)
        return table_from_rows(enumerate(rows, start=1), header, is_sheet=True)
    finally:
        book.close()


def _only_sheet(pages: list[Any]) -> str:
    titles = [page.title for page in pages if page.sheet_state == "visible" and _holds_table(page.values)]
    if len(titles) > 1:
        raise ValueError(f"The sheets {listed(titles)} all hold tables. Pick one with --sheet.")
    return titles[0] if titles else pages[0].title


def _holds_table(rows: Iterable[tuple]) -> bool:
    n_filled = [sum(cell is not None for cell in row) for row in itertools.islice(rows, SAMPLE)]
    return sum(count > 1 for count in n_filled) > 2


def _cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return TypedNumber(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
