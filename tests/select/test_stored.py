"""Selections that are stored, by this version or an earlier one, and the reading flags that they remember."""

import json
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subsetlab.outputs.escaping import cells_to_csv
from subsetlab.select import load_table, stored

#: Folders that those releases wrote, for a made-up table. 0.2.0 was given --header 2.
RELEASES = Path(__file__).parent / "stored"
LATER = "weight,other,=dose,case_id\n1.50,9,-0.2,014\nNA,9,7,015\n"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_a_selection_of_an_earlier_release_is_applied(run, release):
    title = "a,title,above,names\n" if release == "0.2.0" else ""
    Path("later.csv").write_text(title + LATER)
    done = run("apply", str(RELEASES / release), "later.csv")
    assert done.names == ["case_id,'=dose,weight", "014,-0.2,1.50", "015,7,NA"]
    for command in (["validate"], ["apply", "--predict"]):
        refused = run(*command, str(RELEASES / release), "later.csv")
        assert (
            refused.code == 1
            and "needs a formula" in refused.notices
            and "earlier version" in refused.notices
        )


def test_skipped_rows_are_left_out_again_by_apply(noise, run):
    frame = noise(40, 3)
    frame["y"] = frame.n1 > 0
    header, *rows = frame.to_csv(index=False).splitlines(keepends=True)
    Path("table.csv").write_text("".join([header, "Size,Mass,Age,Ill?\n", "cm,kg,years,word\n", *rows]))
    done = run("select", "table.csv", "--target=y", "--skip=2", "--skip=3", "--features=1", "--no-report")
    expected = frame[["n1", "y"]].to_csv(index=False).splitlines()
    assert done.names == ["n1"] and Path("table-selection/reduced.csv").read_text().splitlines() == expected
    applied = run("apply", "table-selection", "table.csv")
    assert applied.names == expected and "--skip 2, --skip 3" in applied.notices

    frame.to_csv("plain.csv", index=False)
    assert run("apply", "table-selection", "plain.csv", "--skip=").names == expected
    assert (
        load_table("table.csv", "y", skip="2-3")[0].to_numpy().tolist()
        == frame.iloc[:, :3].to_numpy().tolist()
    )
    assert "--skip takes rows" in run("select", "table.csv", "--skip=3-2").notices


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_drop_names_a_column_of_the_file_or_a_feature_of_its_transpose(noise, run):
    samples = noise(30, 4).rename(index="s{}".format)
    samples.T.assign(taxonomy=list("abcd")).to_csv("table.csv", index_label="gene")
    done = run("select", "table.csv", "--transpose", "--drop=taxonomy", "--drop=n2", "--features=3")
    assert sorted(done.names) == ["n0", "n1", "n3"]
    reading = json.loads(Path("table-selection/selection.json").read_text())["reading"]
    assert reading == {"transpose": True, "drop": ["taxonomy"]}
    expected = samples.drop(columns="n2").to_csv(index_label="sample").splitlines()
    assert run("apply", "table-selection", "table.csv").names == expected
    assert (
        "no such column"
        in run("apply", "table-selection", "table.csv", "--drop=taxonomy", "--drop=n2").notices
    )

    made = {}
    page = Path("table-selection/report.html").read_text("utf-8")
    exec(unescape(page.split('<pre id="code">')[1].split("</pre>")[0]), made)
    assert made["selector"].columns_ == done.names and len(made["frame"]) == 30
    frame, _ = load_table("table.csv", transpose=True, drop=["taxonomy", "n2"])
    assert list(frame) == ["sample", "n0", "n1", "n3"]
    misspelt = run("select", "table.csv", "--transpose", "--drop=taxonomy", "--drop=n22")
    assert "no column 'n22'" in misspelt.notices


def test_too_many_cells_are_not_copied(noise, select, run, monkeypatch):
    monkeypatch.setattr(stored, "_MAX_COPIED_CELLS", 59)
    done = select(noise(30, 3), "--features=2")
    assert done.code == 0 and "There is no reduced.csv" in done.notices
    assert not Path("table-selection/reduced.csv").exists()
    assert "have 60 cells" in run("apply", "table-selection", "table.csv").notices


@pytest.mark.parametrize("width", [1, 3])
def test_cells_are_written_as_pandas_writes_them(random, width):
    cells = ["", "a,b", 'say "hi"', "two\nlines", "-1.5e-3", "-5%", " é ", "007"]
    frame = pd.DataFrame(random.choice(cells, (50, width)), dtype="str").add_prefix("a, ")
    assert cells_to_csv(frame) == (frame.to_csv(index=False, lineterminator="\n").encode(), 0)
    assert cells_to_csv(pd.DataFrame({"=a": np.array(["-b", "-b", "-1"])})) == (b"'=a\n'-b\n'-b\n-1\n", 3)


@pytest.mark.parametrize("fields", [{"chosen": "weight"}, {"reading": None}, {"numbered": "many"}])
def test_a_damaged_selection_is_named(tmp_path, fields):
    whole = json.loads((RELEASES / "0.2.0" / "selection.json").read_text("utf-8"))
    (tmp_path / "selection.json").write_text(json.dumps(whole | fields))
    with pytest.raises(ValueError, match="is damaged"):
        stored.StoredChoice.read(tmp_path)
