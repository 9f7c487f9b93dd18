"""Whatever table is written to a file comes back with the same values."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from subsetlab.datasets import grid
from subsetlab.datasets.files import read_file
from subsetlab.datasets.formats import delimited

NUMBERS = st.one_of(st.floats(-1e12, 1e12), st.integers(-999, 999).map(float), st.just(np.nan))
WORDS = st.sampled_from(["gold", "a,b", "a;b", 'say "no"', "it's", "two words", "温度", "50% off"])
ROWS = st.lists(st.tuples(st.floats(-9, 9), NUMBERS, WORDS, NUMBERS), min_size=3, max_size=25)
FRAMES = ROWS.map(lambda rows: pd.DataFrame(rows, columns=["dose", "mass", "plan", "größe"]))
FEW = settings(max_examples=25, deadline=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trips")


def assert_reads_as(frame, path, rtol=0, **options):
    pd.testing.assert_frame_equal(read_file(path, **options).frame, frame, rtol=rtol, atol=0)


@FEW
@given(FRAMES, st.sampled_from(",;\t|"), st.sampled_from(".,"), st.sampled_from(["", "NA"]))
def test_delimited_text(folder, frame, separator, decimal, gap):
    frame.loc[0, "dose"] = 0.5  # which settles the decimal mark
    frame.to_csv(folder / "t.csv", sep=separator, decimal=decimal, na_rep=gap, index=False)
    assert_reads_as(frame, folder / "t.csv")


@settings(FEW, max_examples=10)
@given(FRAMES)
def test_excel(folder, frame):
    frame.to_excel(folder / "t.xlsx", index=False)
    assert_reads_as(frame, folder / "t.xlsx", rtol=1e-15)  # the writer keeps 16 digits


@FEW
@given(FRAMES)
def test_parquet(folder, frame):
    frame.to_parquet(folder / "t.parquet")
    assert_reads_as(frame, folder / "t.parquet")


@FEW
@given(FRAMES, st.booleans())
def test_arff(folder, frame, is_sparse):
    lines = [f"@attribute {name} {'string' if name == 'plan' else 'real'}" for name in frame]
    lines.append("@data")
    for row in frame.to_numpy().tolist():
        cells = ["?" if pd.isna(cell) else repr(cell) for cell in row]
        pairs = [f"{place} {cell}" for place, cell in enumerate(cells) if cell != "0.0"]
        lines.append("{" + ",".join(pairs) + "}" if is_sparse else ",".join(cells))
    (folder / "t.arff").write_text("\n".join(["@relation r", *lines]), "utf-8")
    read = read_file(folder / "t.arff").frame
    for name in frame:
        np.testing.assert_array_equal(np.asarray(read[name]), np.asarray(frame[name]))


ODD_CELLS = ["", "NA", " 7", "1.50", "$5", "yes", "x y", "a,b", 'a"b', "two\nlines", "inf", "-999"]


@FEW
@given(
    st.dictionaries(st.tuples(st.integers(0, 89), st.integers(1, 3)), st.sampled_from(ODD_CELLS), max_size=8),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_a_file_of_many_blocks_reads_as_one_of_a_single_block(folder, odd, quoting, transpose):
    rows = [[f"r{row}", str(row / 4), str(row % 7), str(-row)] for row in range(90)]
    for (row, place), cell in odd.items():
        rows[-1 - row % 80][place] = cell
    names = ["name", "s1", "s2", "s3"]
    with (folder / "t.csv").open("w", newline="") as file:
        csv.writer(file, quoting=quoting).writerows([names, *rows[:70], names, [], *rows[70:]])
    small = read_file(folder / "t.csv", transpose=transpose, missing="-999")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BATCH_CHARACTERS", 1)
        patch.setattr(grid, "_BYTES_IN_MEMORY", 1)
        large = read_file(folder / "t.csv", transpose=transpose, missing="-999")
    pd.testing.assert_frame_equal(large.frame, small.frame, check_exact=True)
    pd.testing.assert_frame_equal(large.written(large.names), small.written(small.names))
    assert large.row_numbers.tolist() == small.row_numbers.tolist() and large.notices == small.notices
