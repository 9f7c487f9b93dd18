"""Merged cells and durations in workbooks."""

import datetime
import zipfile

import openpyxl
import pytest

from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.files import read_file

# calamine announces its changes so.
pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning")
COVERED = "<table:covered-table-cell/>"


def cell(value, attributes=""):
    if isinstance(value, str):
        return f'<table:table-cell office:value-type="string" {attributes}><text:p>{value}</text:p></table:table-cell>'
    return f'<table:table-cell office:value-type="float" office:value="{value}" {attributes}/>'


def row(*cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cells)}</table:table-row>'


def write_ods(path, **sheets):
    tables = [
        f'<table:table table:name="{name}">{"".join(rows)}</table:table>' for name, rows in sheets.items()
    ]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{''.join(tables)}</office:spreadsheet>")
    return path


def test_a_merged_cell_of_an_open_document_fills_its_own_rows(tmp_path):
    header = row(cell("left"), cell("right"), cell("ward"))
    visits = [
        row("<table:table-cell/>", repeats=2),
        header,
        row(cell(1), cell(2), cell("east"), repeats=2),
        row(cell(7, 'table:number-columns-repeated="2"'), cell("west", 'table:number-rows-spanned="3"')),
        row(cell(3, 'table:number-rows-spanned="2"'), cell(4), COVERED),
        row(COVERED, cell(5), COVERED),
        row(cell(8), cell(9), "<table:table-cell/>"),
    ]
    other = [header, row(cell(1), cell(2, 'table:number-rows-spanned="9"'), cell("north"))]
    contents = read_file(write_ods(tmp_path / "t.ods", other=other, visits=visits), sheet="visits")
    assert contents.frame.fillna("").to_dict("list") == {
        "left": [1, 1, 7, 3, 3, 8],
        "right": [2, 2, 7, 4, 5, 9],
        "ward": ["east", "east", "west", "west", "west", ""],
    }


def test_durations_of_an_open_document_are_seconds(tmp_path):
    stays = {"PT01H30M00S": 5400, "PT26H00M00S": 93600, "PT100H00M01.5S": 360001.5, "-PT00H02M00S": -120}
    cells = [f'<table:table-cell office:value-type="time" office:time-value="{stay}"/>' for stay in stays]
    rows = [row(cell("stay"), cell("dose")), *(row(stay, cell(0.5)) for stay in cells)]
    assert read_file(write_ods(tmp_path / "t.ods", stays=rows)).frame["stay"].tolist() == list(stays.values())


@pytest.mark.parametrize("hours", [[2, 26, 240], [10, 11, 23]])
def test_durations_of_an_excel_sheet_are_seconds_and_times_of_day_are_not(tmp_path, hours):
    book = openpyxl.Workbook()
    book.active.append(["stay", "arrival"])
    for count in hours:
        book.active.append([datetime.timedelta(hours=count), datetime.time(count % 24, 15)])
    book.save(tmp_path / "t.xlsx")
    contents = read_file(tmp_path / "t.xlsx")
    assert guess_roles(contents.frame) == {"stay": "number", "arrival": "date"}
    assert contents.written(["stay"])["stay"].tolist() == [str(3600 * count) for count in hours]
