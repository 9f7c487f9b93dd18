"""Files that could be misread in silence. Where the reader stops, the test follows its advice."""

import re
import shlex

import numpy as np
import pytest

from subsetlab.datasets import load
from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.files import read_file

SAMPLES = "\t".join(f"S{place}" for place in range(12))
COUNTS = np.random.default_rng(0).poisson(30, (6, 12))
VALUES = np.random.default_rng(0).normal(6, 1, 60).round(2)


def advice(flag, path, **options):
    """What the error tells the user to pass to this flag."""
    with pytest.raises(ValueError, match=f"--{flag}") as caught:
        load(path, **options)
    return [shlex.split(value)[0] for value in re.findall(rf"--{flag} ('.*?'|\S*[^\s.,])", str(caught.value))]


def counts(before=lambda row: "", after=""):
    return "".join(
        f"g{row}\t{before(row)}" + "\t".join(map(str, values)) + f"{after}\n"
        for row, values in enumerate(COUNTS)
    )


@pytest.mark.parametrize("answers", [["Good", "Fair", "Poor"], ["1", "2", "3"]])
@pytest.mark.parametrize("question", ["How warm?", '"How warm\nwas it?"'])
def test_rows_of_descriptions_under_the_names(write, answers, question):
    rows = [f"R_{row}x,{answers[row % 3]},{answers[row % 2]}\n" for row in range(40)]
    path = write(f"Who,Q1,Q2\nResponse,How tasty?,{question}\n{{id}},{{QID1}},{{QID2}}\n" + "".join(rows))
    assert len(read_file(path, skip=advice("skip", path)).frame) == 40
    assert len(read_file(path, skip=advice("skip", path, skip=[3 + question.count("\n")])).frame) == 40
    kept = read_file(path, header=int(advice("header", path)[0]))
    assert len(kept.frame) == 42 and "--skip" in kept.notices[0]


def test_a_first_row_of_rare_values_is_data(write):
    path = write("land,zone,income\nPeru,south,$1 200\n" + "Fiji,east,$2 500\nChad,west,$1 900\n" * 9)
    assert len(read_file(path).frame) == 19


def test_a_unit_above_the_only_column_of_numbers(write):
    path = write("name,dose\n,mg\nAl,1.5\nBo,2.5\nCy,3.5\n")
    assert load(path, skip=advice("skip", path)).X.ravel().tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("skip", ["2,5-6", [2, 5, 6], ["2", "5 - 6"]])
def test_skipped_rows_keep_the_numbers_of_the_others(write, skip):
    contents = read_file(write('a,b\n"open\n3,1\n4,2\n5\n6,1,1\n7,5\n'), skip=skip)
    assert contents.frame["a"].tolist() == contents.row_numbers.tolist() == [3, 4, 7]


@pytest.mark.parametrize("skip", [0, "3-2", "two", "2,"])
def test_skip_takes_only_rows(write, skip):
    with pytest.raises(ValueError, match="--skip takes rows counted from 1"):
        read_file(write("a,b\n1,2\n"), skip=skip)


def test_rows_that_do_not_fit_are_all_named(write):
    path = write("a,b,c\n1,2,3\n4,5,7\npage 2\n7,8,2\n1,5,3\nend of list\n")
    assert load(path, skip=advice("skip", path)).X[:, 0].tolist() == [1, 4, 7, 1]


@pytest.mark.parametrize("names", ["Start\tEnd\tLength", "From\tTo\tBases"])
def test_columns_that_describe_the_features_do_not_become_samples(write, names):
    path = write(f"Geneid\t{names}\t{SAMPLES}\n" + counts(lambda row: f"{row}007\t{row + 1}507\t1500\t"))
    drop = advice("drop", path, transpose=True)
    assert drop == names.split()
    np.testing.assert_array_equal(load(path, transpose=True, drop=drop).X, COUNTS.T)


def test_a_sample_that_is_only_named_differently_is_kept(write):
    contents = read_file(write(f"gene\t{SAMPLES.replace('S0', 'control')}\n" + counts()), transpose=True)
    assert len(contents.frame) == 12 and "--drop control" in contents.notices[0]


def test_drop_names_a_column_of_the_file_or_a_feature(write):
    path = write(f"# Made by a program\n#OTU ID\t{SAMPLES}\ttaxonomy\n" + counts(after="\tk__Bacteria; p__"))
    assert advice("drop", path, transpose=True) == ["taxonomy"]
    assert read_file(path, transpose=True, drop=["g0", "Taxonomy"]).dropped == ["Taxonomy"]
    assert "taxonomy" in read_file(path, drop="taxonomy").names
    np.testing.assert_array_equal(load(path, transpose=True, drop=["taxonomy", "g0"]).X, COUNTS[1:].T)


def test_a_preamble_as_wide_as_the_table(write):
    states = "\t".join(["dry", "wet"] * 6)
    path = write(
        f'!Title\t"A series"\n\n!Name\t{SAMPLES}\n!State\t{states}\n!begin\nID\t{SAMPLES}\n{counts()}!end\n'
    )
    np.testing.assert_array_equal(load(path, transpose=True).X, COUNTS.T)
    data = load(path, "!State", transpose=True, header=3)
    assert data.y.tolist() == states.split() and data.X.tolist() == COUNTS.T.tolist()


def test_several_markers_that_outnumber_the_measurements(write):
    cells = [[value, "<LOD", "<LOQ", "ND", "trace"][row % 5] for row, value in enumerate(VALUES)]
    path = write("crp,zinc\n" + "".join(f"{cell},1.5\n" for cell in cells))
    assert load(path, missing=advice("missing", path)).X[::5, 0].tolist() == VALUES[::5].tolist()


@pytest.mark.parametrize("n_points", [1, 60])
def test_mixed_decimal_marks(write, n_points):
    commas = [str(value).replace(".", ",") for value in VALUES]
    cells = [*VALUES[:n_points], *commas[n_points:]]
    path = write("a;b;c\n" + "".join(f"{a};{b};{b}\n" for a, b in zip(cells, commas, strict=True)))
    with pytest.raises(ValueError, match="Row 2, column 'a': the file mixes decimal marks"):
        load(path)


def test_versions_and_durations_are_no_dates(write):
    rows = "1.21.5,3:20,09:30,01.02.24\n1.2.10,12:05,17:00,13.02.24\n" * 3
    frame = read_file(write("version,lap,clock,day\n" + rows)).frame
    assert guess_roles(frame) == {"version": "category", "lap": "number", "clock": "date", "day": "date"}
    assert frame["lap"][:2].tolist() == [200, 725]
