"""What workbooks, Parquet, MATLAB, statistical and zip files hold besides plain cells."""

import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from openpyxl.chart import BarChart
from scipy.io import savemat

from subsetlab.datasets import load
from subsetlab.datasets.files import read_file
from subsetlab.datasets.frames import parse_frame

ROWS = [["site", "dose"], ["north", 1.5], [None, 2.5], ["south", 3], [None, 4.5]]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    return book


def saved(book, folder):
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_merged_cell_fills_its_rows(book, tmp_path):
    book.active.merge_cells("A2:A3")
    assert read_file(saved(book, tmp_path)).frame["site"].fillna("").tolist() == [
        "north",
        "north",
        "south",
        "",
    ]


def test_a_formula_without_a_value_is_no_gap(book, tmp_path):
    book.active["B3"] = "=B2*2"
    with pytest.raises(ValueError, match="B3 holds a formula without a saved value"):
        read_file(saved(book, tmp_path))
    assert read_file(saved(book, tmp_path), skip=3).frame["dose"].tolist() == [1.5, 3, 4.5]


def test_a_formula_that_gave_an_empty_text_is_a_gap(book, tmp_path):
    book.active["B3"] = '=""'
    with zipfile.ZipFile(saved(book, tmp_path)) as archive:
        members = {
            name: archive.read(name).replace(b'r="B3"', b'r="B3" t="str"') for name in archive.namelist()
        }
    assert read_file(zipped(tmp_path / "u.xlsx", members)).frame["dose"].tolist() == [1.5, 3, 4.5]


def test_an_error_cell_is_no_gap(book, tmp_path):
    book.active["B3"] = "#DIV/0!"
    with pytest.raises(ValueError, match="Row 3, column 'dose': '#DIV/0!'"):
        load(saved(book, tmp_path))


def test_a_chart_sheet(book, tmp_path):
    book.create_chartsheet("Plot", 0).add_chart(BarChart())
    assert read_file(saved(book, tmp_path)).names == ROWS[0]
    with pytest.raises(ValueError, match="'Plot' holds a chart"):
        read_file(saved(book, tmp_path), sheet="Plot")


def test_an_open_document_sheet(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(
        f"<table:table-row>{cell(site or 'west')}{cell(dose)}</table:table-row>" for site, dose in ROWS
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>',
    }
    contents = read_file(zipped(tmp_path / "t.ods", members))
    assert contents.written(["dose"])["dose"].tolist() == ["1.5", "2.5", "3", "4.5"]


def test_parquet_gives_what_the_frame_gives(tmp_path):
    columns = {
        "level": pd.Categorical([10, 20, 30]),
        "wait": pd.to_timedelta([90, None, 1.5], unit="s"),
        "month": pd.period_range("2024-01", periods=3, freq="M"),
    }
    frame = pd.DataFrame(columns)
    frame.to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(read_file(tmp_path / "t.parquet").frame, parse_frame(frame))


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_statistical_files(tmp_path, suffix):
    frame = pd.DataFrame({"dose": [1.5, np.nan, 3], "sex": [1, 2, 1], "age": [30, 99, 41]})
    labels = {"sex": {1: "f", 2: "m"}, "age": {99: "very old"}}
    getattr(pyreadstat, f"write_{suffix}")(frame, tmp_path / f"t.{suffix}", variable_value_labels=labels)
    data = load(tmp_path / f"t.{suffix}", "sex")
    np.testing.assert_array_equal(data.X, frame[["dose", "age"]])
    assert data.y.tolist() == ["f", "m", "f"]


def test_a_zip_of_one_table(tmp_path):
    members = {"set/t.csv": "a,b\n1.5,2\n3,4\n", "README.txt": "Hello", "__MACOSX/._t.csv": "x"}
    assert load(zipped(tmp_path / "t.zip", members)).X.tolist() == [[1.5, 2], [3, 4]]
    with pytest.raises(ValueError, match="holds the tables 'set/t.csv', 'u.csv'"):
        load(zipped(tmp_path / "t.zip", members | {"u.csv": "a\n1\n"}))


def test_a_matlab_object_beside_the_matrix(tmp_path):
    def element(kind, content):
        return struct.pack("<2I", kind, len(content)) + content + bytes(-len(content) % 8)

    savemat(tmp_path / "t.mat", {"X": np.eye(3) / 2, "y": [0, 1, 1]})
    savemat(tmp_path / "inner.mat", {"a": np.uint32([1, 2])})
    plain, inner = (tmp_path / "t.mat").read_bytes(), (tmp_path / "inner.mat").read_bytes()[128:]
    texts = b"".join(element(1, text) for text in (b"notes", b"MCOS", b"string"))
    opaque = element(14, element(6, struct.pack("<2I", 17, 0)) + texts + inner)
    (tmp_path / "t.mat").write_bytes(plain[:128] + opaque + plain[128:])
    data = load(tmp_path / "t.mat")
    assert data.X.tolist() == (np.eye(3) / 2).tolist() and data.y.tolist() == [0, 1, 1]
