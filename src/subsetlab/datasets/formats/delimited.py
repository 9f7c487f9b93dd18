"""Read a delimited text file. Python's csv module defines the result, and Arrow cuts the regular stretches."""

import bz2
import csv
import gzip
import itertools
import lzma
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.formats.header import NUMBER, Row
from subsetlab.datasets.formats.layout import SAMPLE, Block, table_from_rows
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import RawTable, check_size
from subsetlab.names import listed

_BATCH_CHARACTERS = 4_000_000
_FEWEST_LINES = 5
#: PLINK starts each row with the IDs of a family, a person, and that person's father and mother.
_PEDIGREE = ["FID", "IID", "PAT", "MAT"]
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def open_lines(path: Path, options: ReadOptions) -> Iterator[Iterator[str]]:
    """The lines of a text file, compressed or not. A skipped line is blank, so the others keep their numbers."""
    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    with opener(path, "rt", encoding=options.encoding or "utf-8-sig", newline="") as file:
        yield ("\n" if options.skips(number) else line for number, line in enumerate(file, start=1))


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    n_above = (options.header or 1) - 1
    with open_lines(path, options) as lines:
        first = next(lines, "")
        if "\0" in first:  # UTF-16 without a byte-order mark decodes without an error
            raise UnicodeError("it holds NUL bytes")
        stated = re.fullmatch(r"sep=(.)\s*", first)  # written for and by Excel
        n_above = max(n_above, 1 if stated else 0)
        lines = filter(str.strip, itertools.islice(itertools.chain([first], lines), n_above, None))
        head = _batch(itertools.islice(lines, SAMPLE))
        separator = stated[1] if stated else _guess_separator(head)
        _check_length(lines, separator, head)
    with open_lines(path, options) as lines:
        lines = itertools.islice(lines, n_above, None)
        if separator == " ":
            lines = map(_single_spaced, lines)
        notices: list[str] = []
        table = table_from_rows(_rows(lines, separator, n_above + 1, notices), options, is_sheet=False)
    table.separator = separator
    table.notices += notices
    if table.names[: len(_PEDIGREE)] == _PEDIGREE:
        table.ids = list(_PEDIGREE)
    return table


def _batch(lines: Iterator[str]) -> list[str]:
    """The next lines, of about the same total length however wide the table is."""
    batch, n_characters = [], 0
    for line in lines:
        batch.append(line)
        n_characters += len(line)
        if n_characters >= _BATCH_CHARACTERS and len(batch) >= _FEWEST_LINES:
            break
    return batch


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
    if _n_even(spaced) > n_even[best] and n_with_numbers > len(spaced) / 2 and not leaves_separators:
        return " "
    return best if n_even[best] else ","


def _check_length(lines: Iterable[str], separator: str, head: list[str]) -> None:
    """Refuse a table that is too large before parsing it, as counting its full lines is far quicker."""
    widths = Counter(map(len, _split(map(str.strip, head), separator)))
    if not widths:
        return
    width = widths.most_common(1)[0][0]
    check_size(1, width, stopped_early=True)
    blank = f"{separator} \r\n"
    full_lines = (line for line in lines if line.count(separator) >= width - 1 and line.strip(blank))
    for n_rows, _ in enumerate(full_lines, start=1):
        if n_rows % 100 == 0:
            check_size(n_rows, width, stopped_early=True)


def _rows(lines: Iterator[str], separator: str, number: int, notices: list[str]) -> Iterator[Row | Block]:
    """Each row with the number of its first line, or a block of many."""
    suspects: list[int] = []
    is_first = True
    while batch := _batch(lines):
        cells = None if is_first else _regular_cells(batch, separator)
        is_first = False
        if cells is not None:
            yield Block(number, len(cells) // len(batch), cells)
            number += len(batch)
            continue
        end = number + len(batch)
        # A quoted cell may run on past the batch.
        for row, row_lines in _parsed(itertools.chain(batch, lines), separator, number):
            if len(row_lines) > 1 and all(line.count(separator) == len(row) - 1 for line in row_lines):
                suspects.append(number)
            yield number, row
            number += len(row_lines)
            if number >= end:
                break
    if suspects:
        notices.append(
            f"A quoted cell holds lines that look like rows. Check the quotes in row {listed(suspects)}."
        )


def _regular_cells(lines: list[str], separator: str) -> pa.Array | None:
    """The cells of full lines of one width, in which quotes only wrap whole cells. None for any other lines."""
    filled = re.compile(rf'[^\s"{re.escape(separator)}]')
    if not all(map(filled.search, lines)) or (separator == " " and any("  " in line for line in lines)):
        return None
    rows = pc.split_pattern(pa.array([line.rstrip("\r\n") for line in lines]), separator)
    if len(pc.list_value_length(rows).unique()) > 1:
        return None
    cells = rows.flatten()
    if any(" " in line for line in lines):
        cells = pc.ascii_ltrim(cells, " ")
    if not any('"' in line for line in lines):
        return cells
    is_quoted = pc.starts_with(cells, '"')
    if pc.match_substring_regex(cells.filter(is_quoted), '^"[^"]*"$').false_count:
        return None
    return pc.if_else(is_quoted, pc.ascii_trim(cells, '"'), cells)


def _parsed(lines: Iterable[str], separator: str, number: int) -> Iterator[tuple[list[str], list[str]]]:
    """Each row's cells and lines. A quote that is never closed is an error."""
    row_lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(row_lines) > 1:
                # Within one line, text after a closing quote is harmless. Across lines, it hides lost rows.
                next(csv.reader(row_lines, delimiter=separator, skipinitialspace=True, strict=True))
            yield cells, row_lines
            number += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        if len(row_lines) == 1:
            raise ValueError(f"Row {number} cannot be read: {error}.") from error
        raise ValueError(
            f'Row {number} opens a quote (") that is not closed where its cell ends. Close it or remove it.'
        ) from error
