"""The command's flags and files."""

import errno
import io
import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from subsetlab.outputs.lock import locked
from subsetlab.select import command, trials

NASTY = ["<script>alert(1)</script>", "=SUM(A1)", "**bold** $x^$ {{ 1 }}"]


@pytest.fixture
def frame(noise):
    return noise(300, 10).set_axis(list("abcdefghij"), axis=1).assign(id=[f"{row:04}" for row in range(300)])


def written(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def folder_contents():
    return {path.name: path.read_bytes() for path in Path("table-selection").iterdir()}


@pytest.mark.parametrize("task", ["classification", "regression", "multilabel"])
def test_the_task_is_recognised_and_the_planted_columns_found(frame, select, task):
    targets = {
        "classification": {"y": np.where(frame.c > 0, "up", np.where(frame.h > 0, "left", "right"))},
        "regression": {"y": 3 * frame.c + frame.h},
        "multilabel": {"y": frame.c > 0, "z": np.where(frame.h > 0, "yes", "no")},
    }[task]
    frame.loc[5, "c"] = np.nan
    done = select(frame.assign(**targets), *(f"--target={name.upper()}" for name in targets))
    assert (done.code, sorted(done.names)) == (0, ["c", "h"])
    assert f"Task: {task}" in done.notices and "imputed" in done.notices and "Nothing" not in done.notices
    assert written("table-selection/reduced.csv").equals(written("table.csv")[["id", "c", "h", *targets]])
    ranking = pd.read_csv("table-selection/ranking.csv")
    assert ranking["column"][ranking["kept"]].tolist() == done.names and len(ranking) == 10
    assert ranking["held_out_score"][1] > ranking["held_out_score"][0]


@pytest.mark.parametrize(("spelling", "term"), [("number", "regression"), ("unlabelled", "unsupervised")])
def test_a_task_may_have_the_benchmarks_name(noise, select, spelling, term):
    done = select(noise(40, 3).assign(y=[0, 1] * 20), "--target=y", "--task", spelling, "--features=1")
    assert f"Task: {term}" in done.notices


def test_unsupervised_does_not_look_at_the_target(frame, select):
    frame = frame.assign(k=frame.a + frame.b, plan=np.resize(list("xyz"), 300))
    without = select(frame)
    judged = select(frame.assign(y=frame.a > 0), "--target", "y", "--unsupervised", report=True)
    assert judged.names == without.names and "judged by classification" in judged.notices
    assert "AUC" in judged.page


def test_the_report_is_self_contained_and_names_stay_text(frame, select):
    frame = frame.rename(columns=dict(zip("abc", NASTY, strict=True)))
    flags = ["--target", "y", "--out", "out {x}", "--keep", NASTY[0]]
    done = select(frame.assign(y=frame[NASTY].sum(axis=1)), *flags, report=True)
    page = Path("out {x}/report.html").read_text("utf-8")
    assert done.code == 0 and set(done.names) == set(NASTY) and "ahead of as many random columns" in page
    assert "<script" not in page and "&lt;script&gt;" in page and NASTY[2] in page and "://" not in page
    for name in ("reduced", "ranking", "columns"):
        text = Path(f"out {{x}}/{name}.csv").read_text()
        assert text.count("=SUM") == text.count("'=SUM") > 0


@pytest.mark.parametrize(
    ("target", "flags", "message"),
    [
        (["odd"] + ["even"] * 299, [], "'odd' has only one row"),
        ([1] * 300, [], "same in all 300 rows"),
        (["a", "b"] * 150, ["--task", "regression"], "numeric target"),
        ([0, 1] * 150, ["--features", "11"], "only 10 numeric columns"),
        ([0, 1] * 150, ["--margin=-0.1"], "a number from 0"),
        ([0, 1] * 150, ["--margin", "0.1", "--features", "2"], "Give one"),
        ([0, 1] * 150, ["--task", "regresion"], "Did you mean 'regression'"),
        ([0, 1] * 150, ["--seed", "-1"], "'seed'"),
        ([0, 1] * 150, ["--out", "table.csv"], "must name a folder"),
        ([0, 1] * 150, ["--group", "idd"], "Did you mean 'id'"),
        ([0, 1] * 150, ["--keep", "a", "--drop", "a"], "only one of"),
        ([0, 1] * 150, ["--keep", "a", "--keep", "b", "--features", "1"], "--keep names 2"),
        ([0, 1] * 150, ["--drop", "y"], "is the target"),
        ([0, 1] * 150, ["--metric", "f1_makro"], "Did you mean 'f1_macro'"),
        ([0, 1] * 150, ["--metric", "r2"], "does not fit the task"),
        ([0, 1, 2] * 100, ["--metric", "f1"], "f1_macro"),
        ([0, 1] * 150, ["--model", "forrest"], "Did you mean 'forest'"),
        ([0, 1] * 150, ["--model", "sklearn.linear_model:Ridge"], "must be a classifier"),
    ],
)
def test_refusals_are_one_line(frame, select, target, flags, message):
    done = select(frame.assign(y=target), "--target", "y", *flags)
    assert done.code == 1 and not done.names and message in done.notices and done.notices.count("\n") == 1


def test_neither_the_input_nor_a_strangers_file_is_overwritten(frame, select, run):
    frame.to_csv("reduced.csv", index=False)
    before = Path("reduced.csv").read_bytes()
    assert "overwrite the input" in run("select", "reduced.csv", "--out", ".").notices
    assert "did not write it" in select(frame, "--out", ".").notices
    assert Path("reduced.csv").read_bytes() == before


@pytest.mark.parametrize(
    "out",
    [
        "next.csv",
        "table.csv",
        "table-selection/reduced.csv",
        "table-selection/../table-selection/ranking.csv",
    ],
)
def test_apply_overwrites_neither_a_table_that_was_read_nor_the_selection(frame, select, run, out):
    select(frame, "--features", "2")
    frame.head().to_csv("next.csv", index=False)
    before = Path(out).read_bytes()
    done = run("apply", "table-selection", "next.csv", "--out", out)
    assert done.code == 1 and "would overwrite" in done.notices and Path(out).read_bytes() == before


@pytest.mark.parametrize("stored_format", [1, 2])
def test_apply_refuses_a_file_without_names_that_has_another_count_of_columns(noise, run, stored_format):
    frame = noise(60, 5)
    frame["n0"] = frame.n1 + frame.n2
    frame.to_csv("table.csv", index=False, header=False)
    run("select", "table.csv", "--header=0", "--target=x0", "--no-report")
    if stored_format == 1:
        stored = {
            "chosen": ["x1", "x2"],
            "columns": ["x1", "x2", "x0"],
            "suffix": ".csv",
            "reading": {"header": 0},
        }
        Path("table-selection/selection.json").write_text(json.dumps({"format": 1, **stored}))
    assert run("apply", "table-selection", "table.csv").names[0] == "x1,x2,x0"
    frame.drop(columns="n0").to_csv("later.csv", index=False, header=False)
    done = run("apply", "table-selection", "later.csv")
    assert done.code == 1 and "has 4 columns without names, but the selection was made from 5" in done.notices


def test_no_file_of_a_selection_holds_a_local_path(frame, run, tmp_path):
    frame.to_csv("table.csv", index=False)
    assert "table.csv" in run("select", str(tmp_path / "table.csv"), "--features=2").page
    assert not any(tmp_path.name.encode() in content for content in folder_contents().values())


@pytest.mark.parametrize("rows", [4, 9, 16])
def test_few_rows_still_get_a_choice(noise, select, rows):
    done = select(noise(rows, 3).assign(y=np.arange(rows) % 2), "--target", "y", report=True)
    assert done.code == 0 and done.names and ("No report" in done.notices) == (rows < 15)


def test_cells_are_copied_as_written(select, run):
    cells = {
        "case_id": [f"{row:03}" for row in range(40)],
        "smoker": ["yes", "No", "NA", "yes"] * 10,
        "温度": ["01", "1.50", "-1.2e-05", "+7"] * 10,
        "blood": ["-", "A+", 'é, "x"', "=1+1"] * 10,
        "y": ["01", "02", "02", "01", "NA"] * 8,
    }
    keep = ["--keep=smoker", "--keep=温度", "--keep=blood"]
    done = select(pd.DataFrame(cells), "--target", "y", *keep)
    expected = pd.DataFrame(cells).replace("=1+1", "'=1+1")
    assert written("table-selection/reduced.csv").equals(expected) and "10 cells" in done.notices
    assert run("apply", "table-selection", "table.csv", "--out", "next.csv").code == 0
    assert written("next.csv").equals(expected)


def test_classes_that_look_like_one_number_stay_apart(noise, select):
    frame = noise(90, 3)
    grade = np.where(frame.n0 > 0.4, "1.1", np.where(frame.n0 < -0.4, "1.10", "2"))
    done = select(frame.assign(grade=grade), "--target=grade", "--task=classification", report=True)
    assert done.names == ["n0"] and "mean over all classes" in done.page


def test_apply_cuts_another_file_and_names_what_it_lacks(frame, select, run):
    select(frame.assign(y=3 * frame.c + frame.h), "--target", "y")
    later = pd.DataFrame({"H": ["1,5", "NA"], "new": 0, "c": ["007", "oops"], "id": ["01", "02"]})
    later.to_csv("later.csv", index=False, sep=";")
    done = run("apply", "table-selection", "later.csv")
    assert done.names == ["id,c,h", '01,007,"1,5"', "02,oops,NA"] and "'y'" in done.notices

    Path("table-selection/selection.json").unlink()  # as version 0.1 left the folder
    assert run("apply", "table-selection", "later.csv").names == done.names

    later[["new", "id"]].to_csv("later.csv", index=False)
    done = run("apply", "table-selection", "later.csv", "--out", "cut.csv")
    assert done.code == 1 and "'c'" in done.notices and "'h'" in done.notices and not Path("cut.csv").exists()
    assert "holds no selection" in run("apply", ".", "later.csv").notices


@pytest.mark.parametrize("failing", ["reduced.csv", "selection.json"])
def test_a_full_disk_leaves_the_earlier_selection(frame, select, monkeypatch, failing):
    select(frame, "--features", "2")
    before, write = folder_contents(), Path.write_bytes

    def fill_up(path, text, *arguments, **options):
        write(path, text[: len(text) // 2], *arguments, **options)
        if path.name == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    done = select(frame, "--features", "3")
    assert done.code == 1 and os.strerror(errno.ENOSPC) in done.notices and folder_contents() == before


def test_a_new_selection_takes_the_old_report_away(frame, select):
    select(frame, report=True)
    select(frame, "--features", "1")
    assert set(folder_contents()) == {
        ".subsetlab",
        ".subsetlab-lock",
        "reduced.csv",
        "ranking.csv",
        "selection.json",
    }


def test_the_list_survives_a_narrow_encoding(noise, tmp_path):
    noise(30, 3).set_axis(["a", "温度", "z"], axis=1).to_csv(tmp_path / "table.csv", index=False)
    line = [sys.executable, "-m", "subsetlab.cli", "select", "table.csv", "--features=3", "--no-report"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert set(done.stdout.decode().split()) in ({"a", "温度", "z"}, {"a", r"\u6e29\u5ea6", "z"})


def test_a_sparse_file_stays_sparse(run, random, monkeypatch):
    X = sparse.random_array((400, 1200), density=0.01, rng=random, format="lil")
    y = np.arange(400) % 2
    X[:, 7] = (y * (random.random(400) < 0.8))[:, None]
    rows = [
        ", ".join(f"{column} {value:.3f}" for column, value in [*zip(*cells, strict=True), (1200, label)])
        for *cells, label in zip(X.rows, X.data, y, strict=True)
    ]
    header = "".join(f"@attribute w{column} numeric\n" for column in range(1201))
    Path("table.arff").write_text(
        f"@relation words\n{header}@data\n" + "".join(f"{{{row}}}\n" for row in rows)
    )
    seen, order = [], trials.Coding.order
    monkeypatch.setattr(trials.Coding, "order", lambda self, ranks: seen.append(self.X) or order(self, ranks))
    done = run("select", "table.arff", "--target", "w1200", "--features", "1", "--no-report")
    assert done.names == ["w7"] and seen and all(map(sparse.issparse, seen))


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_is_one_bar_or_a_few_lines(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(command, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(command, "_LOG_QUIET_SECONDS", -1)
    with closing(command.Progress("Selecting", 100)) as counter:
        for _ in range(100):
            counter.step()
    text = stream.getvalue()
    assert "Selecting" in text and ("\r" in text) == terminal and text.count("\n") == (0 if terminal else 3)


def test_a_folder_in_which_another_command_writes_is_refused(frame, select):
    with locked(Path("table-selection")):
        done = select(frame.assign(y=frame.c > 0), "--target", "y")
        assert done.code == 1 and "Another command is writing in" in done.notices
    assert select(frame.assign(y=frame.c > 0), "--target", "y").names[0] == "c"
