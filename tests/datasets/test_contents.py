"""A file as typed values, and as it is written."""

import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from subsetlab.datasets import load
from subsetlab.datasets.files import read_file


def test_typed_and_written(write):
    contents = read_file(write("id,paid,x,plan\n01,yes,NA,gold \n02,No,1.50,\n"))
    expected = pd.DataFrame(
        {"id": [1.0, 2.0], "paid": [1.0, 0.0], "x": [np.nan, 1.5], "plan": ["gold", None]}
    )
    pd.testing.assert_frame_equal(contents.frame, expected)
    assert contents.written(["ID", "paid", "x", "plan"]).iloc[0].tolist() == ["01", "yes", "NA", "gold "]


def test_cells_can_be_copied_while_their_numbers_are_ambiguous(write):
    contents = read_file(write("a;b\n1,234;5\n2,345;6\n"))
    assert contents.written(["a"])["a"].tolist() == ["1,234", "2,345"]
    with pytest.raises(ValueError, match="--decimal"):
        contents.target("a")


def test_a_number_in_a_column_of_words_raises_no_doubt(write):
    assert read_file(write('a,note\n1,"1,234"\n2,late\n3,lost\n')).frame["a"].tolist() == [1, 2, 3]


def test_classes_keep_their_spelling(write):
    contents = read_file(write("grade,count,paid\n1.1,1,Yes\n1.10,1.0,yes\n1.2,2,no\nNA,2,no\n"))
    assert contents.classes("grade").dropna().tolist() == ["1.1", "1.10", "1.2"]
    assert contents.classes("count").tolist() == ["1", "1", "2", "2"]
    assert contents.classes("paid").tolist() == ["yes", "yes", "no", "no"]


def test_a_stray_word_does_not_turn_a_numeric_target_into_classes(write):
    with pytest.raises(ValueError, match="Row 3, column 'y': 'lost'"):
        read_file(write("x,y\n1,0.5\n2,lost\n3,1.5\n4,2.5\n")).target("y")


def test_a_code_for_a_gap_counts_however_it_is_spelt(write):
    frame = read_file(write("a,b\n-999,1\n-999.0,2\n3,3\n"), missing="-999").frame
    assert frame["a"].isna().tolist() == [True, True, False]


def test_a_typed_cell_of_a_workbook_is_never_parsed_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["typed", "text", "both", "day", "ok"])
    for row in range(1, 5):
        both = 2.125 if row % 2 else "3,5"
        book.active.append([row + 0.001, f"{row},5", both, datetime.date(2024, 1, row), True])
    book.save(tmp_path / "t.xlsx")
    contents = read_file(tmp_path / "t.xlsx")
    assert contents.frame[["typed", "text", "both"]][:2].to_numpy().tolist() == [
        [1.001, 1.5, 2.125],
        [2.001, 2.5, 3.5],
    ]
    assert contents.written(contents.names).iloc[0].tolist() == [
        "1.001",
        "1,5",
        "2.125",
        "2024-01-01",
        "TRUE",
    ]


@pytest.mark.parametrize("index", [pd.Index([7, 3, 9]), pd.RangeIndex(10, 40, 10), pd.Index([0.5, 0.1, 0.7])])
def test_a_parquet_index_is_an_id(tmp_path, index):
    pd.DataFrame({"a": [1.5, 2, 3]}, index=index.rename("subject")).to_parquet(tmp_path / "t.parquet")
    contents = read_file(tmp_path / "t.parquet")
    assert contents.ids == ["subject"] and contents.frame["subject"].tolist() == index.tolist()
    assert load(tmp_path / "t.parquet").feature_names == ["a"]
    assert load(tmp_path / "t.parquet", keep="subject").feature_names == ["subject", "a"]


def test_parquet_types(tmp_path):
    columns = {
        "long": pd.array([2**60 + 1, None], dtype="Int64"),
        "price": [decimal.Decimal("1.001"), decimal.Decimal("2.000")],
        "text": ["1,5", "2,5"],
        "flag": [True, None],
        "when": pd.to_datetime(["2024-01-02 03:04:05", None]),
        "plan": pd.Categorical(["gold", None]),
        "tags": [["a"], []],
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "t.parquet")
    contents = read_file(tmp_path / "t.parquet")
    first = [str(2**60 + 1), "1.001", "1,5", "true", "2024-01-02 03:04:05", "gold", "['a']"]
    assert contents.written(contents.names).iloc[0].tolist() == first
    assert contents.frame.loc[0, ["price", "text", "flag"]].tolist() == [1.001, 1.5, 1]


def test_load_encodes_text_only_when_asked(write):
    path = write("age,plan,y\n30,gold,0\n41,basic,1\n35,free,0\n52,gold,1\n")
    assert load(path, "y").feature_names == ["age"]
    data = load(path, "y", encode=True)
    assert data.feature_names == ["age", "plan=basic", "plan=free", "plan=gold"]
    assert data.feature_sources == ["age", "plan", "plan", "plan"] and data.X[0].tolist() == [30, 0, 0, 1]
    assert load(path, "y", encode=True, drop="age").X.shape == (4, 3)


def test_values_that_look_the_same_are_the_same_but_are_copied_as_written(write):
    cities = ["Bad Köln", "Bad\u00a0Köln", "Bad Ko\u0308ln", "Oslo", "oslo"]
    contents = read_file(write("x,city\n" + "".join(f"1.5,{city}\n" for city in cities)))
    assert contents.classes("city").tolist() == ["Bad Köln"] * 3 + ["Oslo", "oslo"]
    assert contents.written(["city"])["city"].tolist() == cities
    assert contents.notices == ["In 'city', these count as different values: 'Oslo', 'oslo'."]
