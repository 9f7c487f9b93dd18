import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from subsetlab.datasets import load, table

CLEAN = "id,height,weight,kind\nA1,1.5,1200.25,x\nA2,-0.75,8,y\nA3,2,9.5,x\nA4,3.125,7,y\n"
X = [[1.5, 1200.25], [-0.75, 8], [2, 9.5], [3.125, 7]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title": "Survey, second wave\n\n" + CLEAN,
    "padded title": "Survey;;;\n;;;\n" + SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("A3", "\n,,,\nA3") + ",,,\n\n",
    "saved index": "".join(
        f"{row - 1 if row else ''},{line}\n" for row, line in enumerate(CLEAN.splitlines())
    ),
    "row names": "".join(
        f"{f'r{row},' if row else ''}{line}\n" for row, line in enumerate(CLEAN.splitlines())
    ),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing minus": CLEAN.replace("-0.75", "0.75-"),
    "row of totals": CLEAN + "Total,5.875,1224.75,\n",
    "single spaces": CLEAN.replace(",", " "),
    "aligned with spaces": "".join(f"  {line.replace(',', '   ')} \n" for line in CLEAN.splitlines()),
    "spaces and decimal commas": SEMICOLONS.replace(";", " "),
    "space after a quote": CLEAN.replace("A2,", '"A2" ,'),
    "line break in a cell": CLEAN.replace("A2,", '"A\n2",'),
    "typeset minus": CLEAN.replace("-", "−"),
}


def read(tmp_path, text, name="table.csv", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(tmp_path / name, **options)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, form):
    data = read(tmp_path, FORMS[form], target=" KIND")
    assert (data.X.tolist(), data.y.tolist(), data.feature_names) == (X, list("xyxy"), ["height", "weight"])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_binary_tables(tmp_path, suffix):
    frame = pd.DataFrame(X, columns=["height", "weight"], index=[7, 3, 9, 1]).assign(
        kind=list("xyxy"), day=pd.Timestamp("2020-01-02")
    )
    frame.to_excel(tmp_path / "t.xlsx", startrow=2) if suffix == "xlsx" else frame.to_parquet(
        tmp_path / "t.parquet"
    )
    data = load(tmp_path / f"t.{suffix}", target="kind")
    assert (data.X.tolist(), data.y.tolist()) == (
        X,
        list("xyxy"),
    ) and "Set aside as date: 'day'." in data.notices


def test_columns_are_set_aside_by_name_and_gaps_are_announced(tmp_path):
    text = "patient_id,mass index,note,seen,x,y\n"
    text += "7,21.5,ok,1 Jan 2020,NA,0\n3,22,ok,2 Jan 2020,2,1\n9,23,bad,3 Jan 2020,3,\n"
    data = read(tmp_path, text, target="y")
    assert data.feature_names == ["mass index", "x"] and np.isnan(data.X).tolist() == [
        [False, True],
        [False, False],
    ]
    for words in (
        "ID: 'patient_id'",
        "text: 'note'",
        "date: 'seen'",
        "without a target or without any value: 4",
        "imputed",
    ):
        assert any(words in notice for notice in data.notices)


def test_a_stray_word_stops_until_it_is_accepted(tmp_path):
    text = "Title\n\n" + CLEAN.replace("9.5", "not done")
    with pytest.raises(ValueError, match="Row 6, column 'weight': 'not done' .* --missing 'not done'"):
        read(tmp_path, text)
    assert np.isnan(read(tmp_path, text, missing="not done").X[2, 1])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        (CLEAN, {"target": "knid"}, "Did you mean 'kind'"),
        (CLEAN.replace("weight", "height "), {}, "repeated: 'height'"),
        (CLEAN.replace("x", "é").encode("cp1252"), {}, "--encoding"),
        (CLEAN.encode("utf-16-le"), {}, "--encoding"),
        (CLEAN[:-5], {}, "Row 5 has 2 cells"),
        (CLEAN.replace("9.5", "inf"), {}, "Row 4, column 'weight'"),
        ("3,1,2\n4,5,6\n", {}, "header"),
        ("a;b\n1,234;5\n2,345;6\n", {}, "--decimal"),
        ("a,b\nx,y\nx,z\n", {}, "No numeric column"),
        (CLEAN, {"target": ["kind", "weight"]}, "0/1"),
    ],
)
def test_refusals_name_their_cause_in_one_line(tmp_path, text, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(tmp_path, text, **options)
    assert "\n" not in str(caught.value)


def test_options_settle_what_a_file_leaves_open(tmp_path):
    assert read(tmp_path, "a;b\n1,234;5\n2,345;6\n", decimal=",").X[0, 0] == 1.234
    assert read(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16").X.tolist() == X


def test_a_table_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 10)
    with pytest.raises(ValueError, match="over the limit"):
        read(tmp_path, CLEAN)


ATTRIBUTES = "@attribute a {0,1}\n@attribute b {0,1}\n"
ATTRIBUTES += "@attribute size numeric\n@attribute colour {red,green,blue}\n@data\n"


@pytest.mark.parametrize(
    "rows", ["1,0,2.5,blue\n0,1,?,green\n0,0,0,red\n", "{0 1,2 2.5,3 blue}\n{1 1,2 ?,3 green}\n{}\n"]
)
@pytest.mark.parametrize("convention", ["meka", "mulan", "target"])
def test_arff(tmp_path, rows, convention):
    if convention == "mulan":
        (tmp_path / "set.xml").write_text('<labels xmlns="urn:x"><label name="b"/><label name="a"/></labels>')
    relation = "@relation 'set: -C 2'\n" if convention == "meka" else "@relation set\n"
    data = read(
        tmp_path,
        relation + ATTRIBUTES + rows,
        "set-train.arff",
        target=["a", "b"] if convention == "target" else None,
    )
    assert data.feature_names == ["size", "colour=red", "colour=green", "colour=blue"]
    np.testing.assert_array_equal(data.X, [[2.5, 0, 0, 1], [np.nan, 0, 1, 0], [0, 1, 0, 0]])
    assert data.y.tolist() == [[1, 0], [0, 1], [0, 0]]


def test_matlab_and_npz(tmp_path):
    signed = np.array([[1, -1, 1, -1], [-1, -1, 1, 1]])
    savemat(
        tmp_path / "a.mat",
        {
            "train_data": sparse.csc_array(X),
            "test_data": X[:3],
            "train_target": signed,
            "test_target": signed[:, :3],
        },
    )
    data = load(tmp_path / "a.mat")
    assert (
        data.X.tolist() == X + X[:3] and data.test_rows.sum() == 3 and data.y[:2].tolist() == [[1, 0], [0, 0]]
    )
    np.savez(tmp_path / "b.npz", X=X, y=list("xyxy"), feature_names=["h", "w"])
    data = load(tmp_path / "b.npz")
    assert (data.X.tolist(), data.y.tolist(), data.feature_names) == (X, list("xyxy"), ["h", "w"])


def test_matlab_73_says_how_to_save_again(tmp_path):
    with pytest.raises(ValueError, match="-v7"):
        read(tmp_path, b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(400), "new.mat")


@pytest.mark.parametrize(
    "suffix", ["xlsx", "xls", "ods", "parquet", "arff", "mat", "npz", "sav", "dta", "sas7bdat", "zip", "pdf"]
)
def test_a_damaged_file_is_one_clear_error(tmp_path, suffix):
    with pytest.raises(ValueError, match=f"Cannot read 'broken.{suffix}'"):
        read(tmp_path, "this is no table\n" * 20, f"broken.{suffix}")


def test_codes_that_are_mostly_numbers_are_text_and_near_classes_are_announced(tmp_path):
    rows = [
        f"{'PC ' * (row % 4 == 0)}{row // 2 * 7},{row % 5},{['ill', 'well', 'Ill'][row % 3]}"
        for row in range(60)
    ]
    data = read(tmp_path, "\n".join(["ticket,x,y", *rows]), target="y")
    assert data.notices == [
        "In 'y', these count as different values: 'ill', 'Ill'.",
        "Set aside as text: 'ticket'.",
    ]


def test_a_very_wide_table(tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(3, 9000))).add_prefix("g").to_csv(
        tmp_path / "w.csv", index=False
    )
    assert load(tmp_path / "w.csv").X.shape == (3, 9000)
