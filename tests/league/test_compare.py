"""subsetlab compare, on the bundled tables of the published benchmark."""

import shutil
import sys
from unittest.mock import Mock

import jupytext
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.cli import main
from subsetlab.league.entry import plan_runs
from subsetlab.study.lint import lint
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results

BUNDLED = ["--only", "dataset=wine", "--only", "dataset=breast_cancer"]
TWO_PROTOCOLS = """
template = "benchmark"

[[grid]]
group = "development"
dataset = "wine"
selector = "random"
parameters = { sizes = [4], max_rows = 90, max_columns = 8 }

[[grid]]
group = "confirmation"
dataset = "digits"
selector = "random"
parameters = { sizes = [2, 7], judges = ["linear"], judge_params = {} }
"""
MINE = """
import time

from sklearn.feature_selection import SelectKBest

from subsetlab.selectors import Ranker

Anova = SelectKBest


class Spread(Ranker):
    nested = True

    def _score(self, X, y, size):
        return X.std(axis=0)


class Narrow(Spread):
    def _score(self, X, y, size):
        if X.shape[1] > 20:
            raise ValueError("too wide for me")
        return X.std(axis=0)


class Sleeper(Spread):
    def _score(self, X, y, size):
        time.sleep(3600)


class Sizeless:
    def get_params(self, deep=True):
        return {}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "entrant.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "entrant", raising=False)
    return tmp_path


@pytest.fixture(scope="module")
def anova(tmp_path_factory, command):
    """A comparison made outside any study, of a method that the benchmark also stores."""
    folder = tmp_path_factory.mktemp("compare")
    (folder / "entrant.py").write_text(MINE)
    done = command(folder, "compare", "entrant:Anova", "--task", "classes", *BUNDLED)
    assert done.returncode == 0, done.stderr
    assert "Anova (new) ranks" in done.stdout
    return folder / "Anova-comparison"


def test_a_stored_rival_entered_again_gets_its_stored_scores(anova):
    scores = pd.read_csv(anova / "classes.csv").pivot(index="dataset", columns="selector", values="score")
    assert scores["Anova (new)"].tolist() == pytest.approx(scores["rivals:Anova"].tolist(), abs=0.002)
    assert {"random", "all", "blend_classes"} < set(scores)
    assert sorted(path.name for path in (anova / "runs" / "classes").iterdir()) == ["breast_cancer", "wine"]


def test_the_files_are_fit_for_a_paper(anova):
    figure = (anova / "classes.pdf").read_bytes()
    assert b"/FontFile2" in figure and b"/Type3" not in figure and b"/Subtype /Image" not in figure
    table = (anova / "classes.tex").read_text("utf-8")
    assert "\\toprule" in table and "forest RFE" in table and table.isascii()
    page = (anova / "report.html").read_text("utf-8")
    assert "Holm" in page and "http" not in page.replace("base64", "").split("data:")[0]


def test_every_table_of_the_page_names_its_rows(anova):
    page = BeautifulSoup((anova / "report.html").read_text("utf-8"), "html.parser")
    headings = [table.th.text for table in page.select("table")]
    assert headings == ["against", "selector", "judge", "dataset"]


def test_the_chapter_runs_and_says_what_the_page_says(anova, monkeypatch, capsys):
    from subsetlab.league.placing import placing

    assert lint(anova / "chapter.md") == []
    monkeypatch.chdir(Project.packaged().root)
    names = {}
    for cell in jupytext.read(anova / "chapter.md").cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert placing(names["league"]) in (anova / "report.html").read_text("utf-8")


def test_a_failed_table_is_named_and_resume_keeps_the_others(folder, capsys):
    assert main(["compare", "entrant:Narrow", *BUNDLED, "--out", "out"]) == 1
    printed = capsys.readouterr()
    assert "too wide for me" in printed.err
    assert "It did not finish breast_cancer, and gets the score of random" in printed.out
    assert "unlabelled/breast_cancer" in (folder / "out" / "report.html").read_text("utf-8")
    assert main(["compare", "entrant:Narrow", "--only", "dataset=wine", "--out", "out", "--resume"]) == 0
    assert "Keeping 1 finished runs." in capsys.readouterr().err


def test_a_table_that_cannot_be_fetched_does_not_count_against_the_entrant(folder, capsys, monkeypatch):
    monkeypatch.setattr(
        "subsetlab.study.run.runner.fetch_dataset", Mock(side_effect=OSError("no connection"))
    )
    assert main(["compare", "entrant:Spread", "--only", "wine", "--only", "colon", "--out", "out"]) == 1
    assert "on 1 table. It wins" in capsys.readouterr().out
    assert "left out for every method: unlabelled/colon" in (folder / "out" / "report.html").read_text(
        "utf-8"
    )


def test_an_entrant_that_always_sleeps_is_refused_before_any_run(folder, capsys, monkeypatch):
    monkeypatch.setattr("subsetlab.league.entry.FIRST_FIT_SECONDS", 0.2)
    assert main(["compare", "entrant:Sleeper", *BUNDLED]) == 1
    assert "did not finish a table of 120 rows" in capsys.readouterr().err
    assert not list(folder.glob("*-comparison"))


@pytest.mark.parametrize(
    ("only", "tables"),
    [
        (["kind=genes", "dataset=wine", "dataset=colon"], {"colon"}),
        (["kind=genes", "kind=images", "wine", "colon", "digits"], {"colon", "digits"}),
    ],
)
def test_a_table_must_match_every_key_of_only(only, tables):
    assert {run.name for run in plan_runs(Project.packaged(), "fisher", ["classes"], only)} == tables


def test_an_entrant_gets_the_protocol_of_each_role_from_the_study(tmp_path):
    (tmp_path / "book" / "studies").mkdir(parents=True)
    shutil.copytree(Project.packaged().book / "notebooks", tmp_path / "book" / "notebooks")
    (tmp_path / "book" / "studies" / "benchmark.toml").write_text(TWO_PROTOCOLS)
    light, full = plan_runs(Project(tmp_path), "fisher", ["classes"], [])
    assert light.parameters.items() >= {"sizes": [4], "max_rows": 90, "max_columns": 8}.items()
    assert full.parameters.items() >= {"sizes": [2, 7], "judges": ["linear"]}.items()
    with pytest.raises(ValueError, match="no runs for the task 'multilabel'"):
        plan_runs(Project(tmp_path), "pmu", ["multilabel"], [])


def test_the_page_states_the_protocol_of_the_stored_runs(anova):
    (record,) = Results("benchmark", "published", Project.packaged()).records(
        task="classes", dataset="wine", selector="random"
    )
    page = (anova / "report.html").read_text("utf-8")
    assert f"development tables: at most {record['parameters']['max_rows']:,} rows" in page
    assert f"and {record['parameters']['sizes'][-1]}, and" in page


def test_another_method_in_the_same_folder_is_not_mistaken_for_the_first(folder):
    scores = []
    for selector in ("entrant:Spread", "laplacian"):
        assert main(["compare", selector, "--only", "dataset=wine", "--out", "out", "--resume"]) == 0
        scores.append(pd.read_csv(folder / "out" / "unlabelled.csv")["score"].iloc[0])
    assert scores[0] != scores[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["entrant:Missing"], "Missing"),
        (["nowhere:Spread"], "nowhere"),
        (["entrant:Sizeless"], "Sizeless"),
        (["entrant:Spread", "--task", "clases"], "classes"),
        (["entrant:Spread", "--only", "kind=films"], "genes"),
        (["entrant:Spread", "--only", "dataset=vine"], "vine"),
        (["entrant:Spread", "--only", "kind=genes", "--only", "dataset=wine"], "No run matches all of"),
        (["fisher", "--task", "unlabelled"], "uses labels"),
        (["entrant:Spread", "--out", "."], "subsetlab did not write it"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, capsys, arguments, cause):
    assert main(["compare", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert not list(folder.glob("*-comparison"))
