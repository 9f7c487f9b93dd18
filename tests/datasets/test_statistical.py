"""Times, dates and value labels in the files of SPSS and Stata."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from subsetlab.cli import main
from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.files import read_file

SCALE = {1: "Never", 2: "-", 3: "- ", 4: "", 5: "Always"}


@pytest.mark.parametrize(
    ("suffix", "form", "ticks"),
    [("sav", "TIME8", 1), ("sav", "TIME11.2", 1), ("sav", "DTIME11", 1), ("dta", "%tcHH:MM:SS", 1000)],
)
def test_a_time_is_seconds_however_long(tmp_path, suffix, form, ticks):
    seconds = np.array([np.nan, 600, 26 * 3600, -90.5])
    frame = pd.DataFrame({"dose": [1.5, 2, 3, 4], "stay": seconds * ticks})
    getattr(pyreadstat, f"write_{suffix}")(frame, tmp_path / f"t.{suffix}", variable_format={"stay": form})
    contents = read_file(tmp_path / f"t.{suffix}")
    np.testing.assert_array_equal(contents.frame["stay"], seconds)
    assert contents.written(["stay"])["stay"].tolist() == ["", "600", "93600", "-90.5"]
    assert guess_roles(contents.frame)["stay"] == "number"


@pytest.mark.parametrize("column", ["born", "seen", "left"])
@pytest.mark.parametrize("number", [9e14, -1e11])
def test_an_impossible_date_is_named(tmp_path, column, number):
    forms = {"born": "DATE11", "seen": "DATETIME20", "left": "EDATE10"}
    frame = pd.DataFrame(1.39e10, index=range(4), columns=["born", "dose", "seen", "left"])
    frame.loc[2, column] = number
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_format=forms)
    with pytest.raises(ValueError, match=f"Row 3, column '{column}': the stored number .* is no date"):
        read_file(tmp_path / "t.sav")


def test_codes_that_share_a_label_stay_apart(tmp_path):
    frame = pd.DataFrame({"often": [1, 2, 3, 4, 5, np.nan], "arm": ["a", "b", "", "a", "b", "a"]})
    labels = {"often": SCALE, "arm": {"a": "drug", "b": "placebo"}}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels)
    contents = read_file(tmp_path / "t.sav")
    assert contents.frame.nunique().to_dict() == {"often": 5, "arm": 2}
    assert contents.written(["often"])["often"].tolist() == ["Never", "2: -", "3: -", "4", "Always", ""]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [([1, 5], [1, 5, 8], ["Never", "Always", "8"]), ([1, 5, 8], [1, 5], ["1", "5"])],
)
def test_apply_writes_the_coding_that_select_wrote(tmp_path, monkeypatch, capsys, first, second, expected):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for name, codes in {"first": first, "second": second}.items():
        often = np.r_[codes, random.choice(codes, 60)]
        frame = pd.DataFrame({"often": often, "y": often + random.normal(size=len(often))})
        pyreadstat.write_sav(frame, f"{name}.sav", variable_value_labels={"often": SCALE})
    assert main(["select", "first.sav", "--target", "y", "--no-report"]) == 0
    assert main(["apply", "first-selection", "second.sav", "--out", "second.csv"]) == 0
    selected, applied = (
        pd.read_csv(name, dtype=str) for name in ("first-selection/reduced.csv", "second.csv")
    )
    assert selected["often"][:2].tolist() == expected[:2]
    assert applied["often"][: len(second)].tolist() == expected
    assert ("these codes have no label: '8'" in capsys.readouterr().err) == (8 in second)
