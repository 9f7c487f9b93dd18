"""No page shows a stale run of the reader's as current."""

import json
import shlex
import shutil

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.cli import main
from subsetlab.report.display import table_html
from subsetlab.study.project import Project
from subsetlab.study.run.pages import mark_stale, stale_notes, write_appendix
from subsetlab.study.store import results
from subsetlab.study.store.agreement import compare_runs
from subsetlab.study.store.results import Results

pytestmark = pytest.mark.usefixtures("shared_launcher")

STUDY = 'template = "toy"\n[[grid]]\nvalue = [2, 4]\n'
REASON = "toy.ipynb has changed"


@pytest.fixture
def edited(project, study):
    """Two runs were made and published. Then the template was edited, and only the first was made again."""
    study(STUDY)
    assert main(["run", "mine", "--publish"]) == 0
    template = project.book / "notebooks" / "toy.ipynb"
    template.write_text(template.read_text().replace("1 / value", "2 / value"))
    assert main(["run", "mine", "--only", "value=2"]) == 0
    results._print_once.cache_clear()
    return project


def notice(source):
    caption = BeautifulSoup(table_html(pd.DataFrame({"a": [1]}), "A table.", source), "html.parser")
    return "".join(line.text for line in caption.select(".stale"))


def test_a_stale_local_run_opens_and_is_marked_until_its_command_is_run(edited, capsys):
    fresh = Results("mine", "local").only(value=2)
    assert notice(fresh) == "" and "stale" not in capsys.readouterr().err

    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [1, 0.25]
    assert "mine/4 is stale" in capsys.readouterr().err
    shown = notice(Results("mine", "local"))
    assert "mine/4 is stale" in shown and REASON in shown
    assert "stale" not in capsys.readouterr().err  # a page says it once

    assert main(shlex.split(shown.partition("Make it with: subsetlab")[2])) == 0
    assert notice(Results("mine", "local")) == ""
    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [1, 0.5]


def test_published_runs_are_marked_only_if_they_are_the_readers_own(edited, monkeypatch):
    comparison = compare_runs().set_index("run")
    assert comparison["agreement"].to_dict() == {"2": "changed since publishing", "4": "stale"}
    assert comparison["detail"].str.contains(REASON).all() and pd.isna(comparison.loc["4", "here"])
    shown = notice(Results("mine"))
    assert "mine/2 is stale, like 1 more" in shown and shown.endswith("subsetlab run mine --resume --publish")

    monkeypatch.setattr(Project, "packaged", lambda: edited)
    assert notice(Results("mine")) == ""
    assert compare_runs()["agreement"].tolist() == ["different", "stale"]


def test_the_appendix_and_a_runs_page_say_which_are_stale(edited, study):
    shutil.copytree(edited.runs / "mine" / "2", edited.runs / "mine" / "unlisted")
    write_appendix(edited)
    fresh, stale, unlisted = (edited.runs / "index.md").read_text().splitlines()[-3:]
    assert "stale" not in fresh and "cannot tell" in unlisted
    assert "This run is stale" in stale and "`subsetlab run mine --only run=4`" in stale

    for name, is_stale in [("2", False), ("4", True)]:
        source = [(edited.runs / "mine" / name / "notebook.ipynb").read_text()]
        mark_stale(stale_notes(edited), None, f"runs/mine/{name}/notebook", source)
        head = "".join(json.loads(source[0])["cells"][0]["source"])
        assert head.startswith("# mine") and ("This run is stale" in head) == is_stale

    study(STUDY + "parameters.gate = 'other'\n")
    assert "was made with gate" in stale_notes(edited)["runs/mine/2/notebook"]
