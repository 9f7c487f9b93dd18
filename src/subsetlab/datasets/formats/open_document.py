"""What calamine leaves unread in an ods workbook: its merged cells and its durations."""

import datetime
import re
import zipfile
from pathlib import Path
from xml.parsers import expat

#: The row and the column, counted from 0, of a merged cell's first corner and of its last.
Merge = tuple[tuple[int, int], tuple[int, int]]

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")


def with_duration(cell: object) -> object:
    """A time as a duration, since the format stores both alike. Any other cell stays as it is.

    calamine gives a time of day under 24 hours, and the file's own text, such as PT25H00M00S, from there on.
    """
    if isinstance(cell, datetime.time):
        return datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    match = _DURATION.fullmatch(cell) if isinstance(cell, str) else None
    if not match:
        return cell
    sign, *parts = match.groups(default="0")
    days, hours, minutes, seconds = map(float, parts)
    duration = datetime.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -duration if sign else duration


def merged_cells(path: Path, sheet: str) -> list[Merge]:
    """The cells of a sheet that span several rows."""
    merges: list[Merge] = []
    is_in_sheet = False
    row = next_row = column = 0

    # A cell states no address, and a run of equal ones is stored once, so rows and columns are counted as they pass.
    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_in_sheet, row, next_row, column
        if tag == "table:table":
            is_in_sheet = attributes.get("table:name") == sheet
        elif is_in_sheet and tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif is_in_sheet and tag in ("table:table-cell", "table:covered-table-cell"):
            n_rows = int(attributes.get("table:number-rows-spanned", 1))
            places = range(column, column + int(attributes.get("table:number-columns-repeated", 1)))
            if n_rows > 1:
                merges.extend(((row, place), (row + n_rows - 1, place)) for place in places)
            column = places.stop

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        parser.ParseFile(content)
    return merges
