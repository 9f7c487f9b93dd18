"""subsetlab compare, on the bundled tables of the published benchmark."""

import re
import shutil
from unittest.mock import Mock

import jupytext
import pandas as pd
import pybtex.database
import pytest
from bs4 import BeautifulSoup

from subsetlab.basics.tasks import Task
from subsetlab.cli import main
from subsetlab.compare.entrants import read_entrants
from subsetlab.compare.plan import make_plan
from subsetlab.compare.ranks import critical_difference
from subsetlab.compare.sources import Sources
from subsetlab.datasets import TABLES
from subsetlab.study.lint import lint
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results
from subsetlab.study.studies import read_study

pytestmark = pytest.mark.usefixtures("shared_launcher")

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


@pytest.fixture(scope="module")
def anova(compared):
    """A comparison of a method that the benchmark also stores."""
    return compared("entrant:Anova", "--task", "classes", *BUNDLED)


def plan(project, selector, task, only=()):
    return make_plan(
        project, read_entrants([selector], [Task.read(task)], []), [], list(only), all_rows=False
    )


def test_a_stored_rival_entered_again_gets_its_stored_scores(anova):
    scores = pd.read_csv(anova / "classes.csv").pivot(index="dataset", columns="selector", values="score")
    assert scores["Anova (new)"].tolist() == pytest.approx(scores["rivals:Anova"].tolist(), abs=0.002)
    assert {"random", "all", "blend_classes"} < set(scores)
    assert "in a tie with ANOVA" in (anova / "report.html").read_text("utf-8")
    assert "Anova (new) has score\\_func=f\\_classif." in (anova / "protocol.tex").read_text("utf-8")
    assert len(list(anova.glob("runs/classes/*/notebook.ipynb"))) == 2


def test_the_files_are_fit_for_a_paper(anova):
    figures = {path.stem: path.read_bytes() for path in anova.glob("*.pdf")}
    assert set(figures) == {"classes", "classes-critical-difference", "classes-by-size", "classes-by-table"}
    for figure in figures.values():
        assert b"/FontFile2" in figure and b"/Type3" not in figure and b"/Subtype /Image" not in figure
    table = (anova / "classes.tex").read_text("utf-8")
    assert "\\toprule" in table and "forest RFE" in table and table.isascii()
    page = (anova / "report.html").read_text("utf-8")
    assert "Holm" in page and "http" not in page.replace("base64", "").split("data:")[0]


def test_every_table_of_the_page_names_its_rows(anova):
    page = BeautifulSoup((anova / "report.html").read_text("utf-8"), "html.parser")
    headings = [table.th.text for table in page.select("table")]
    assert headings == ["method", "against", "judge", "dataset"]


def test_the_page_links_to_every_file(anova):
    page = BeautifulSoup((anova / "report.html").read_text("utf-8"), "html.parser")
    linked = {link["href"].rstrip("/") for link in page.select("a:not([href^='#'], [href^='data:'])")}
    assert linked | {"report.html"} == {path.name for path in anova.glob("[!.]*")}


def test_the_latex_compiles_and_cites_rivals_and_tables(anova, typeset):
    bibliography = typeset(anova)
    assert all(f"\\bibitem{{{key}}}" in bibliography for key in ("demsar2006", "guyon2002", "pedregosa2011"))
    assert bibliography.count("\\bibitem") == (anova / "experiments.bib").read_text("utf-8").count("\n@") + 1


def test_the_check_of_the_latex_can_fail(anova, typeset, tmp_path):
    copy = shutil.copytree(anova, tmp_path / "copy")
    with (copy / "protocol.tex").open("a") as file:
        file.write("As \\cite{nobody} shows.")
    with pytest.raises(AssertionError):
        typeset(copy)


def test_every_rival_and_table_of_the_benchmark_has_its_reference():
    sources = Sources(Project.packaged(), Project.packaged())
    runs = read_study(Project.packaged(), "benchmark")
    keys = [key for name in {run.parameters["selector"] for run in runs} for key in sources.of_method(name)]
    for name in TABLES:
        assert sources.of_table(name), name
        keys += sources.of_table(name)
    entries = pybtex.database.parse_string(sources.bibtex(keys), "bibtex").entries
    assert set(entries) == set(keys)


def test_the_references_give_a_tables_credit_without_our_doubts_about_it():
    sources = Sources(Project.packaged(), Project.packaged())
    bibtex = sources.bibtex([key for name in TABLES for key in sources.of_table(name)])
    assert not re.search("unchecked|names no", bibtex)
    entries = pybtex.database.parse_string(bibtex, "bibtex").entries
    assert entries["table:glioma"].fields["note"] == "Credit: Nutt et al., 2003"
    assert "note" not in entries["table:srbct"].fields
    assert "Nutt et al., 2003 (unchecked)" in (Project.packaged().book / "manual/datasets.md").read_text(
        "utf-8"
    )


def test_every_file_says_when_only_development_tables_were_run(anova):
    for name in ("report.html", "chapter.md", "experiments.tex"):
        assert "only development tables were run" in (anova / name).read_text("utf-8")


def test_the_critical_difference_is_demsars():
    """His example has four methods on fourteen datasets, and his table 5 the quantile for ten methods."""
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    assert critical_difference(10, 110 / 6) == pytest.approx(3.164, abs=0.001)


def test_the_mean_ranks_are_those_of_the_scores(anova):
    scores = pd.read_csv(anova / "classes.csv").pivot(index="dataset", columns="selector", values="score")
    expected = scores.rank(axis=1, ascending=False).mean()
    ranks = pd.read_csv(anova / "classes-critical-difference.csv", index_col="method")["mean rank"]
    assert ranks["random subsets"] == expected["random"]
    assert ranks["forest RFE"] == expected["rivals:ForestRFE"]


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
    assert main(["compare", "entrant:Narrow", "--only", "dataset=wine,digits", "--out", "out"]) == 1
    printed = capsys.readouterr()
    assert "too wide for me" in printed.err
    assert "It did not finish digits, and gets the score of random" in printed.out
    assert "Narrow (new) on digits" in (folder / "out" / "report.html").read_text("utf-8")
    by_size = pd.read_csv(folder / "out" / "unlabelled-by-size.csv").query("tables == 'digits'")
    scores = by_size.pivot(index="size", columns="method", values="mean score")
    assert len(scores) > 1 and scores["Narrow (new)"].tolist() == scores["random subsets"].tolist()
    assert main(["compare", "entrant:Narrow", "--only", "dataset=wine", "--out", "out", "--resume"]) == 0
    assert "Keeping 1 finished runs." in capsys.readouterr().err


def test_a_table_that_cannot_be_fetched_does_not_count_against_the_entrant(folder, capsys, monkeypatch):
    monkeypatch.setattr(
        "subsetlab.study.run.runner.fetch_dataset", Mock(side_effect=OSError("no connection"))
    )
    assert main(["compare", "entrant:Spread", "--only", "wine", "--only", "colon", "--out", "out"]) == 1
    assert "on 1 development table. It wins" in capsys.readouterr().out
    assert "left out for every method: colon" in (folder / "out" / "report.html").read_text("utf-8")


def test_an_entrant_that_always_sleeps_is_refused_before_any_run(folder, capsys, monkeypatch):
    monkeypatch.setattr("subsetlab.compare.entrants.FIRST_FIT_SECONDS", 0.2)
    assert main(["compare", "entrant:Sleeper", *BUNDLED]) == 1
    assert "did not finish a table of 200 rows" in capsys.readouterr().err
    assert not list(folder.glob("*-comparison"))


@pytest.mark.parametrize(
    ("only", "tables"),
    [
        (["kind=genes", "dataset=wine", "dataset=colon"], {"colon"}),
        (["kind=genes", "kind=images", "wine", "colon", "digits"], {"colon", "digits"}),
    ],
)
def test_a_table_must_match_every_key_of_only(only, tables):
    assert {table.name for table in plan(Project.packaged(), "fisher", "classes", only).tables} == tables


def test_an_entrant_gets_the_protocol_of_each_role_from_the_study(tmp_path):
    (tmp_path / "book" / "studies").mkdir(parents=True)
    shutil.copytree(Project.packaged().book / "notebooks", tmp_path / "book" / "notebooks")
    (tmp_path / "book" / "studies" / "benchmark.toml").write_text(TWO_PROTOCOLS)
    full, light = (entry.run for entry in plan(Project(tmp_path), "fisher", "classes").entries)
    assert light.parameters.items() >= {"sizes": [4], "max_rows": 90, "max_columns": 8}.items()
    assert full.parameters.items() >= {"sizes": [2, 7], "judges": ["linear"]}.items()
    with pytest.raises(ValueError, match="no runs for the task 'multilabel'"):
        plan(Project(tmp_path), "pmu", "multilabel")


def test_rivals_that_an_earlier_linear_judge_scored_are_refused(folder, capsys):
    packaged, own = Project.packaged(), Project(folder)
    packaged.allow_imports()
    for part in ("studies", "notebooks"):
        shutil.copytree(packaged.book / part, own.book / part)
    name = "benchmark/development-number-triazines-random"
    stored = shutil.copytree(packaged.results / name, own.results / name) / "run.json"
    stored.write_text(stored.read_text().replace('"scheme": 3', '"scheme": 2'))
    assert main(["compare", "greedy_least_squares", "--task", "number", "--only", "dataset=triazines"]) == 1
    assert "subsetlab run benchmark --only task=number --publish" in capsys.readouterr().err


def test_the_page_states_the_protocol_of_the_stored_runs(anova):
    (record,) = Results("benchmark", "published", Project.packaged()).records(
        task="classes", dataset="wine", selector="random"
    )
    page = (anova / "report.html").read_text("utf-8")
    assert f"and {record['parameters']['sizes'][-1]} as far as" in page
    assert f"{record['parameters']['draws']} draws of random subsets" in page
    assert "No table was cut to a sample of its rows." in page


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
        (["entrant:Spread", "entrant:Broken"], "no attribute 'spread' (entrant.py, line "),
        (["entrant:Blank"], "NaN for every column"),
        (["entrant:Short"], "one score for each of 30 columns"),
        (["entrant:Forgetful"], "uses_labels = True"),
        (["entrant.py:Spread"], "entrant:Spread"),
        (["Spread"], "mine:Spread"),
        (["entrant:Spread", "--only", "dataset=wine,emotions"], "emotions is a table for --task multilabel"),
        (["entrant:Spread", "entrant:Spread"], "named twice"),
        (["entrant:Spread", "--vary", "sing=1,2"], "sign"),
        (["entrant:Spread", "--vary", "sign=1"], "two values or more"),
        (["entrant:Spread", "--vary", "sign=1,up"], "with sign='up'"),
        (["entrant:Anova", "--task", "classes", "--all-rows"], "--all-rows is for"),
        (["entrant:Spread", "--group", "id"], "Name one with --data"),
        (["entrant:Spread", "--data", "absent.csv", "--target", "y"], "absent.csv"),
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
