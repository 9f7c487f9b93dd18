"""ARFF files as Weka writes and reads them."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

from subsetlab.datasets import fetch_dataset, load
from subsetlab.datasets.files import read_file

PLAIN = (
    "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute c {u,v}\n@data\n2.6,0,u\n3,11,v\n"
)
FORMS = {
    "plain": PLAIN,
    "integer": PLAIN.replace("a numeric", "a INTEGER"),
    "range": PLAIN.replace("a numeric", "a integer [0,9]").replace("b numeric", "b real[0.0, 11.0]"),
    "no space": PLAIN.replace("c {", "c{"),
    "trailing commas": PLAIN.replace("u\n", "u,\n").replace("v\n", "v,\n"),
    "tabs and spaces": PLAIN.replace("2.6,0,", "2.6\t0  ").replace("3,11", "3 , 11"),
    "levels parted by a space": PLAIN.replace("{u,v}", "{u v,w}"),
    "quotes": PLAIN.replace(",u\n", ",'u'\n").replace("{u,v}", "{ 'u' , \"v\" }"),
    "comments": "% it's mine\n" + PLAIN.replace("\n", " % it's so\r\n"),
    "weights": PLAIN.replace(",u\n", ",u,{2}\n"),
    "sparse": PLAIN.replace("2.6,0,u", "{0 2.6}").replace("3,11,v", "{0 3, 1 11, 2 v}, {2}"),
    "sparse, then dense": PLAIN.replace("2.6,0,u", "{0 2.6}"),
    "dense, then sparse": PLAIN.replace("3,11,v", "{0 3,1 11,2 v}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(write, form):
    data = load(write(FORMS[form], "t.arff"), "c")
    assert (data.X.tolist(), data.y.tolist()) == ([[2.6, 0], [3, 11]], ["u", "v"])


def test_levels_with_spaces_need_no_quotes_where_commas_part_them(write):
    text = (
        PLAIN.replace("{u,v}", "{very high, high}").replace(",u\n", ",very high\n").replace(",v\n", ",high\n")
    )
    data = load(write(text, "t.arff"), "c")
    assert (data.X.tolist(), data.y.tolist()) == ([[2.6, 0], [3, 11]], ["very high", "high"])
    with pytest.raises(ValueError, match="'very low' is not among"):
        load(write(text.replace(",high\n", ",very low\n"), "t.arff"), "c")


@pytest.mark.parametrize(
    ("pattern", "cell"),
    [('"yyyy-MM-dd"', "2021-03-10"), ("yyyyMMdd", "20210310"), ("", "2021-03-10T00:00:00")],
)
def test_dates(write, pattern, cell):
    path = write(
        f"@relation r\n@attribute day date {pattern}\n@attribute b real\n@data\n{cell},1\n?,2\n", "t.arff"
    )
    contents = read_file(path)
    assert contents.frame["day"].tolist() == [pd.Timestamp("2021-03-10"), pd.NaT]
    assert contents.written(["day"])["day"].tolist() == [cell, "?"] and load(path).feature_names == ["b"]


def test_an_escaped_quote_in_a_name_matches_the_label_file(write):
    write("""<labels xmlns="urn:x"><label name="king's road"/></labels>""", "t.xml")
    path = write(
        "@relation r\n@attribute a real\n@attribute 'king\\'s road' {0,1}\n@data\n1.5,1\n2,0\n", "t.arff"
    )
    assert read_file(path).targets == ["king's road"]


@pytest.mark.parametrize(
    ("relation", "targets"),
    [("'svm -C 1.0 -N 0'", []), ("'svm -C 1 -N 0'", []), ("'set: -C 1.5'", []), ("'set: -C -1'", ["c"])],
)
def test_only_mekas_option_declares_a_target(write, relation, targets):
    assert (
        read_file(write(PLAIN.replace("@relation r", f"@relation {relation}"), "t.arff")).targets == targets
    )


def test_a_declared_value_is_no_gap(write):
    frame = read_file(write(PLAIN.replace("u,", "NA,").replace(",u\n", ",NA\n") + "1,1,?\n", "t.arff")).frame
    assert frame["c"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "1,2,w\n", "Row 8, column 'c': 'w' is not among"),
        (PLAIN + "1,2\n", "Row 8 has 2 values"),
        (PLAIN + "1,2,'u\n", "Row 8 opens a quote"),
        (PLAIN + "1,x,u\n", "Row 8, column 'b': 'x'"),
        (PLAIN + "{3 1}\n", "Row 8 .* from 0 to 2"),
        (FORMS["sparse"] + "{1 x}\n", "Row 8, column 'b': 'x'"),
        (PLAIN.replace("b numeric", "b relational"), "Row 3: the type of 'b'"),
    ],
)
def test_errors_name_the_row(write, text, message):
    with pytest.raises(ValueError, match=message):
        load(write(text, "t.arff"))


def test_a_public_file_agrees_with_scipy(public):
    data = public("sonar")
    expected = pd.DataFrame(arff.loadarff(fetch_dataset("sonar")[0])[0])
    np.testing.assert_array_equal(data.X, expected.iloc[:, :-1])
    assert data.y.tolist() == expected["Class"].str.decode("ascii").tolist()


@pytest.mark.parametrize("rows", ["1,'?'\n2,?\n3,u\n", "{0 1,1 '?'}\n{0 2,1 ?}\n{0 3}\n"])
def test_a_quoted_question_mark_is_a_value(write, rows):
    path = write("@relation r\n@attribute a real\n@attribute c {u,'?'}\n@data\n" + rows, "t.arff")
    np.testing.assert_array_equal(load(path).X[:, 1], [1, np.nan, 0])


def test_the_label_file_of_a_sparse_training_part(write):
    write('<labels xmlns="urn:x"><label name="c"/></labels>', "Set5k.xml")
    assert read_file(write(FORMS["sparse"], "Set5k-train-sparse.arff")).targets == ["c"]
