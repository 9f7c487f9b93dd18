"""Read a sheet of an xlsx, xls or ods workbook.

calamine opens all three, but gives a blank for an error such as #DIV/0! and for a formula without a value.
So openpyxl reads the cells of xlsx, where it can tell those from gaps.
"""

import datetime
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import python_calamine
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from subsetlab.datasets.formats.header import filled_length
from subsetlab.datasets.formats.layout import SAMPLE, TypedNumber, table_from_rows
from subsetlab.datasets.formats.open_document import Merge, merged_cells, with_duration
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import RawTable, check_size
from subsetlab.names import listed


def read_workbook(path: Path, options: ReadOptions) -> RawTable:
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheet = _chosen_sheet(path, book, options.sheet)
            rows = _text_rows(_values(path, book, sheet))
            merged = _merges(path, book, sheet)
    except CalamineError as error:
        raise OSError(error) from error
    if path.suffix.lower() == ".xlsx":
        _check_formulas(path, sheet, rows, options)
    _fill_down(rows, merged)
    numbered = (row for row in enumerate(rows, start=1) if not options.skips(row[0]))
    return table_from_rows(numbered, options, is_sheet=True)


def _chosen_sheet(path: Path, book: CalamineWorkbook, sheet: str | None) -> str:
    if sheet is not None and sheet not in book.sheet_names:
        raise ValueError(f"There is no sheet {sheet!r}, only {listed(book.sheet_names)}.")
    asked = [page for page in book.sheets_metadata if sheet in (None, page.name)]
    pages = [page for page in asked if page.typ == SheetTypeEnum.WorkSheet]
    if not pages:
        raise ValueError(f"The sheet {asked[0].name!r} holds a chart or a macro, and no cells.")
    if len(pages) == 1:
        return pages[0].name
    visible = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
    tables = [name for name in visible if _holds_table(_values(path, book, name))]
    if len(tables) > 1:
        raise ValueError(f"The sheets {listed(tables)} all hold tables. Pick one with --sheet.")
    return tables[0] if tables else pages[0].name


def _holds_table(rows: Iterable[Sequence[Any]]) -> bool:
    n_filled = [sum(cell not in (None, "") for cell in row) for row in itertools.islice(rows, SAMPLE)]
    return sum(count > 1 for count in n_filled) > 2


def _values(path: Path, book: CalamineWorkbook, sheet: str) -> Iterator[Sequence[Any]]:
    if path.suffix.lower() == ".xlsx":
        return ([cell.value for cell in row] for row in _xlsx_cells(path, sheet, data_only=True))
    page = _page(book, sheet, load_merged_cells=False)
    check_size(page.total_height, page.total_width, is_slow=True)
    rows = page.to_python(skip_empty_area=False)
    if path.suffix.lower() == ".ods":
        return ([with_duration(cell) for cell in row] for row in rows)
    return iter(rows)


def _merges(path: Path, book: CalamineWorkbook, sheet: str) -> list[Merge]:
    if path.suffix.lower() == ".ods":
        return merged_cells(path, sheet)
    return _page(book, sheet, load_merged_cells=True).merged_cell_ranges or []


def _page(book: CalamineWorkbook, sheet: str, **loading: Any) -> CalamineSheet:
    """From version 0.12 on, calamine must be told what to load. Before, it loads all and cannot be told."""
    can_be_told = hasattr(python_calamine, "MergedCellsNotLoaded")
    return book.get_sheet_by_name(sheet, **(loading if can_be_told else {}))


def _xlsx_cells(path: Path, sheet: str, data_only: bool) -> Iterator[Sequence[Any]]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=data_only)
    except AttributeError as error:
        raise ValueError(
            f"Cannot read {path.name!r}. If it has an empty chart sheet, delete that."
        ) from error
    with closing(book):
        book[sheet].reset_dimensions()  # some writers state them wrongly
        yield from book[sheet].rows


def _text_rows(values: Iterable[Sequence[Any]]) -> list[list[str]]:
    rows, width = [], 0
    for row in values:
        cells = [_cell_text(cell) for cell in row]
        rows.append(cells[: filled_length(cells)])
        if rows[-1]:
            width = max(width, len(rows[-1]))
            check_size(len(rows), width, stopped_early=True, is_slow=True)
    return rows


def _cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, int | float):
        return TypedNumber(str(cell).removesuffix(".0"))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)


def _check_formulas(path: Path, sheet: str, rows: list[list[str]], options: ReadOptions) -> None:
    """Refuse a formula that was never calculated. One that gave an empty text is a gap."""
    blanks = set()
    for number, cells in enumerate(_xlsx_cells(path, sheet, data_only=False), start=1):
        if number >= (options.header or 0) and not options.skips(number):
            filled = {place for place, text in enumerate(rows[number - 1]) if text}
            empty = (cell for place, cell in enumerate(cells) if place not in filled)
            blanks |= {cell.coordinate for cell in empty if cell.data_type == "f"}
    if not blanks:
        return
    for cell in itertools.chain.from_iterable(_xlsx_cells(path, sheet, data_only=True)):
        if cell.data_type == "n" and getattr(cell, "coordinate", None) in blanks:
            raise ValueError(
                f"The cell {cell.coordinate} holds a formula without a saved value. "
                "Open the workbook in a spreadsheet program and save it, which calculates the values."
            )


def _fill_down(rows: list[list[str]], merged: list[Merge]) -> None:
    """Give a merged cell's value to each of its rows. Across columns it is a title, and stays one cell."""
    for (top, left), (bottom, _) in merged:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        for cells in filter(None, rows[top + 1 : bottom + 1]):
            cells += [""] * (left + 1 - len(cells))
            cells[left] = rows[top][left]
