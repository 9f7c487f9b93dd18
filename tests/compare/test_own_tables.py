"""subsetlab compare on a user's files, against a small benchmark with two rivals."""

import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import jupytext
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.cli import main
from subsetlab.compare.own_tables import read_own_tables
from subsetlab.datasets import files
from subsetlab.study.project import Project

pytestmark = pytest.mark.usefixtures("shared_launcher")

BENCHMARK = """
template = "benchmark"

[parameters]
sizes = [2]
draws = 2
max_rows = 150
max_columns = 12
judges = ["ridge"]
record_failures = true

[when.task.classes]
judges = ["linear"]

[when.task.number]
judges = ["linear"]

[when.task.survival]
judges = ["cox"]

[[grid]]
group = "confirmation"
task = ["classes", "number", "multilabel"]
dataset = "never_read.csv"
selector = ["random", "all", "greedy_least_squares", "absent_rival:Absent"]

[[grid]]
group = "development"
task = "survival"
dataset = "never_read.csv"
selector = ["random", "all", "subsetlab.selectors:ResidualCorrelation"]
"""
ABSENT = """
from subsetlab.selectors import Ranker


class Absent(Ranker):
    def _score(self, X, y, size):
        import a_library_that_nobody_has
"""
ODD_NAME = "R&D_#1 {50%} <b>$x^2$.csv"


@pytest.fixture
def own(folder):
    (folder / "book" / "studies").mkdir(parents=True)
    shutil.copytree(Project.packaged().book / "notebooks", folder / "book" / "notebooks")
    (folder / "book" / "studies" / "benchmark.toml").write_text(BENCHMARK)
    (folder / "absent_rival.py").write_text(ABSENT)
    return folder


def planted(n_rows=120, n_columns=8):
    """Only the first two columns matter."""
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return pd.DataFrame(X.round(4)).add_prefix("x")


def scores_of(path):
    return pd.read_csv(path).pivot(index="dataset", columns="selector", values="score")


def test_each_file_enters_its_own_task_with_the_rivals_that_are_installed(own, capsys, typeset):
    small, large = planted(), planted(200, 15)
    small.assign(ill=np.where(small["x0"] + small["x1"] > 0, "yes", "no")).to_csv(ODD_NAME, index=False)
    large.assign(price=large.sum(axis=1), note="same").to_csv("large.csv", index=False, sep=";")
    tables = ["--data", ODD_NAME, "--target", "ill", "--data", "large.csv", "--target", "price"]
    tasks = ["--task", "classes", "--task", "number"]
    assert main(["compare", "entrant:First", *tables, *tasks, "--out", "out"]) == 0
    assert "is left out, as a_library_that_nobody_has is not installed" in capsys.readouterr().err

    classes = scores_of(own / "out" / "classes.csv").loc[ODD_NAME]
    assert set(classes.index) == {"First (new)", "greedy_least_squares", "random", "all"}
    assert classes["First (new)"] == pytest.approx(classes["greedy_least_squares"])
    assert classes["First (new)"] > 0.98 > 0.9 > classes["random"]
    assert list(scores_of(own / "out" / "number.csv").index) == ["large.csv"]

    page = BeautifulSoup((own / "out" / "report.html").read_text("utf-8"), "html.parser")
    assert ODD_NAME in page.text and not page.select("b")
    assert "A seeded sample of 150 rows was used for large.csv (of 200)." in page.text
    assert "A seeded sample of 12 features, the same for all methods, was used for large.csv" in page.text
    assert "Left out, as they were not installed: absent_rival:Absent." in page.text
    assert "nadeau2003" in typeset(own / "out")
    for path in (own / "out").glob("*.*"):
        assert str(own).encode() not in path.read_bytes(), path.name

    names = {}
    for cell in jupytext.read(own / "out" / "chapter.md").cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert list(names["league"].families) == ["large.csv"]


def test_the_users_words_stay_as_typed_though_the_book_uses_them_as_keys(own, typeset, monkeypatch):
    table = planted().assign(**{"all": 1.0, "age≥65": ["a", "b"] * 60, "ciąża 年": ["u", "v", "w"] * 40})
    table.assign(y=table["x0"] > 0).to_csv("random: 1.csv", index=False)
    reads = Mock(wraps=files.read_table)
    monkeypatch.setattr(files, "read_table", reads)
    flags = ["--data", "random: 1.csv", "--target", "y", "--drop", "all", "--vary", "α=all,none,random"]
    assert main(["compare", "entrant:Moody", "--task", "classes", *flags, "--out", "out"]) == 0
    assert reads.call_count == 1

    def written(name):
        return (own / "out" / name).read_text("utf-8")

    values = ["all", "none", "random", "chi2"]
    assert pd.read_csv(own / "out" / "classes-sensitivity-α.csv")["value of α"].tolist() == values
    assert re.findall(r"Moody \(new\) & (\w+) &", written("classes-sensitivity-α.tex")) == values
    for name in ("report.html", "protocol.tex", "chapter.md"):
        assert "These columns were left out: all." in written(name).replace("\\", "")
    for name in ("report.html", "classes-by-table.csv", "classes-by-table.tex", "classes-own-tables.csv"):
        assert "random: 1.csv" in written(name) and "random subsets (1.csv" not in written(name)
    assert r"age$\geq$65" in written("protocol.tex")
    typeset(own / "out")


def followed():
    table = planted()
    ends = np.exp(-2 * table["x0"] - 2 * table["x1"])
    state = np.where(ends < 3, "back", np.resize(["well", "moved"], len(table)))
    return table.assign(days=ends.clip(upper=3), state=state, died=1 + (ends < 3))


def test_a_time_and_an_event_are_survival(own, typeset):
    followed().drop(columns="died").to_csv("trial.csv", index=False)
    arguments = ["--data", "trial.csv", "--target", "days", "--event", "state", "--event-value", "back"]
    assert main(["compare", "entrant:PlainEarly", *arguments, "--out", "out"]) == 0
    scores = scores_of(own / "out" / "survival.csv").loc["trial.csv"]
    assert scores["PlainEarly (new)"] > 0.95 > 0.8 > scores["random"]
    text = (own / "out" / "protocol.tex").read_text("utf-8")
    assert "(120 rows and 8 features)" in text and "The judge is a Cox model" in text
    assert f"{(followed()['state'] == 'back').sum()} rows have the event" in text
    assert "therneau1990" in typeset(own / "out")


def test_each_file_may_have_its_own_event(own):
    followed().drop(columns="died").replace({"back": "dead"}).replace("moved", "well").to_csv(
        "a.csv", index=False
    )
    followed().drop(columns="state").to_csv("b.csv", index=False)
    words = [Path("a.csv"), Path("b.csv"), "days"]
    first, second = read_own_tables(words, {"event": ["state", "died"]}, [], independent_rows=False)
    assert first.data.y.tolist() == second.data.y.tolist() and first.predicted == "survival"
    with pytest.raises(ValueError, match="one for each; got 3 for 2"):
        read_own_tables(words, {"event": ["state", "died", "died"]}, [], independent_rows=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("entrant:Early --target days --target died", "looks like a time and an event.*--event"),
        ("entrant:Early --target days --task survival", "the event with --event"),
        ("entrant:Early --target days --event state", "ambiguous.*--event-value"),
        ("entrant:Spread --target days --event died --task classes", "a table for --task survival"),
        ("entrant:Unmarked --target days --event died --task survival", "takes_survival = True"),
    ],
)
def test_a_faulty_use_of_survival_is_named(own, capsys, arguments, cause):
    followed().to_csv("trial.csv", index=False)
    entrant, *flags = arguments.split()
    assert main(["compare", entrant, "--data", "trial.csv", *flags, "--out", "out"]) != 0
    assert re.search(cause, capsys.readouterr().err)


def test_several_targets_are_labels(own, typeset):
    table = planted()
    table.assign(a=(table["x0"] > 0) * 1, b=(table["x1"] > 0) * 1).to_csv("labels.csv", index=False)
    arguments = ["--task", "multilabel", "--data", "labels.csv", "--target", "a", "--target", "b"]
    assert main(["compare", "entrant:First", *arguments, "--out", "out"]) == 0
    scores = scores_of(own / "out" / "multilabel.csv").loc["labels.csv"]
    assert scores["First (new)"] > scores["random"]
    assert "demsar2006" in typeset(own / "out")


def visits():
    table = planted(40).assign(patient=range(40), y=["ill", "well"] * 20)
    table = table.loc[table.index.repeat(4)].reset_index(drop=True)
    table.iloc[:, :8] += np.random.default_rng(1).normal(0, 0.01, (160, 8))
    return table


def six_patients():
    patients = np.arange(180) % 6
    return planted(180).assign(patient_id=patients, y=np.where(patients < 3, "ill", "well"))


@pytest.mark.parametrize(
    ("table", "flags", "cause"),
    [
        (visits(), ["--target", "y"], "Pass --group patient"),
        (
            planted(160).assign(patient=visits()["patient"], y=visits()["y"]),
            ["--target", "y"],
            "--group patient",
        ),
        (
            planted(160).assign(code=visits()["patient"] * 7, y=visits()["y"]),
            ["--target", "y"],
            "--group code",
        ),
        (six_patients(), ["--target", "y"], "--group patient_id"),
        (six_patients(), ["--target", "y", "--group", "patient_id"], "only 6 separate cases"),
        (visits().drop(columns="patient"), ["--target", "y"], "near copies"),
        (planted(300).cumsum(), ["--target", "x0", "--task", "number"], "time series"),
        (planted(), [], "--target"),
        (planted(), ["--target", "x9"], "x9"),
        (planted(), ["--target", "x0", "--task", "multilabel"], "a table for --task number"),
        (planted(n_columns=3), ["--target", "x0", "--task", "number"], "table.csv: "),
    ],
)
def test_a_table_that_cannot_be_scored_fairly_is_refused_before_any_run(own, capsys, table, flags, cause):
    table.to_csv("table.csv", index=False)
    assert main(["compare", "entrant:First", "--data", "table.csv", *flags]) == 1
    assert cause in capsys.readouterr().err
    assert not list(own.glob("*-comparison"))


def test_exact_copies_are_no_reason_to_refuse_as_the_folds_keep_them_together(own):
    table = planted().assign(y=["ill", "well"] * 60)
    pd.concat([table, table]).to_csv("twice.csv", index=False)
    (read,) = read_own_tables([Path("twice.csv"), "y"], {}, [], independent_rows=False)
    assert read.predicted == "classes"


def test_with_a_group_a_patients_visits_do_not_give_each_other_away(own):
    (own / "book" / "studies" / "benchmark.toml").write_text(BENCHMARK.replace('"linear"', '"neighbors"'))
    visits().to_csv("visits.csv", index=False)
    scores = {}
    for name, flags in {"grouped": ["--group", "patient"], "loose": ["--independent-rows"]}.items():
        table = ["--data", "visits.csv", "--target", "y", *flags]
        assert main(["compare", "entrant:First", "--task", "classes", *table, "--out", name]) == 0
        scores[name] = scores_of(own / name / "classes.csv").loc["visits.csv", "all"]
    assert scores["grouped"] < 0.7 and scores["loose"] > scores["grouped"] + 0.2
    assert "These columns were left out: patient." in (own / "loose" / "protocol.tex").read_text("utf-8")
