"""From a figure to the command for its runs, and from a reader's runs back to the figure."""

import base64
import json
import random
import shlex
from itertools import combinations

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.cli import main
from subsetlab.flags import parser
from subsetlab.report.display import table_html
from subsetlab.study.commands import remaking_commands
from subsetlab.study.new import copy_book
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results
from subsetlab.study.studies import filter_runs, read_study

pytestmark = pytest.mark.usefixtures("shared_launcher")

TOY = 'template = "toy"\n[[grid]]\nvalue = [2, 4, 5]\n'


def runs_of(command, runs):
    only = parser().parse_args(shlex.split(command)[1:]).only
    return filter_runs(runs, only) if only else runs


@pytest.mark.parametrize("study", ["bias", "multilabel", "ranking", "pca", "cost", "needed"])
def test_the_commands_make_each_wanted_run_once_and_no_other(study):
    runs = read_study(Project.packaged(), study)
    generator = random.Random(0)
    full = [run for run in runs if not run.quick]
    for _ in range(10):
        wanted = generator.sample(full, generator.randint(1, len(full)))
        made = [run.name for command in remaking_commands(wanted, runs) for run in runs_of(command, runs)]
        assert sorted(made) == sorted(run.name for run in wanted)


@pytest.mark.parametrize(
    ("study", "where"),
    [
        ("searches", {"dataset": "wine"}),
        ("bias", {"dataset": "taxonomy", "baseline": "random"}),
        ("ranking", {"group": "", "selector": ["random", "fisher"]}),
        ("losses", {}),
    ],
)
def test_a_captions_command_makes_no_quick_run(study, where):
    results = Results(study, project=Project.packaged()).only(**where)
    (command,) = results.commands
    made = runs_of(command, read_study(Project.packaged(), study))
    assert list(map(str, made)) == list(results.origin().seconds) and len(command) < 130


def test_a_command_leaves_out_a_quick_run_that_has_the_same_parameters(project, study):
    study(f"{TOY}[[quick]]\nvalue = [4]\n")
    runs = read_study(project, "mine")
    for wanted, conditions in [
        (runs[:1], "--only value=2"),
        (runs[1:2], "--only value=4 --only quick_run=False"),
        (runs[:3], "--only quick_run=False"),
    ]:
        (command,) = remaking_commands(wanted, runs)
        assert command == f"subsetlab run mine {conditions}" and runs_of(command, runs) == wanted


def test_a_command_carries_any_value_through_the_shell_and_toml(project, study):
    gates = ["0.10", "true", "a,b", "1_000", "it's $(here); #1", " ą ", '"quoted"', "other"]
    study(f'template = "toy"\n[[grid]]\ngate = {json.dumps(gates)}')
    runs = read_study(project, "mine")
    for wanted in [*combinations(runs, 1), *combinations(runs, 2)]:
        (command,) = remaking_commands(list(wanted), runs)
        assert runs_of(command, runs) == list(wanted)


def caption(results):
    html = table_html(pd.DataFrame({"a": [1]}), "A table.", results)
    return BeautifulSoup(html, "html.parser").figcaption


def test_a_local_run_takes_the_place_of_the_published_one_and_is_named(project, study, monkeypatch):
    study(TOY)
    assert main(["run", "mine", "--publish"]) == 0
    # As if the published runs were the package's, and the reader had made only one again.
    monkeypatch.setattr(Project, "packaged", lambda: project)
    (project.runs / "mine").rename(project.root / "made earlier")
    assert main(["run", "mine", "--only", "value=4"]) == 0
    assert caption(Results("mine")).summary.text == "From 3 runs"
    mixed = caption(Results("mine", "local"))
    assert mixed.summary.text == "From 3 runs, 1 of them yours"
    assert [line.text for line in mixed.select(".runs")] == [
        "1 run of yours in the study mine: mine/4.",
        "2 published runs of the study mine: 2, 5.",
    ]
    assert [link.text for link in mixed.select("a.run")] == ["mine/4"]
    assert "yours" not in caption(Results("mine", "local").only(value=2)).text
    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [0.5, 0.25, 0.2]

    (project.runs / "mine" / "4" / "scores.csv").write_text("")
    with pytest.raises(ValueError, match="local run mine/4 .* subsetlab run mine --only value=4 --resume$"):
        Results("mine", "local").table("scores")


def test_a_run_made_with_set_is_shown_only_when_asked_for(project, study, monkeypatch, capsys):
    study(TOY)
    assert main(["run", "mine", "--publish"]) == 0
    assert main(["run", "mine", "--only", "value=4", "--set", "value=10"]) == 0
    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [0.5, 0.25, 0.2]
    monkeypatch.setenv("SUBSETLAB_SET", "value=10")
    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [0.5, 0.1, 0.2]
    assert "subsetlab run mine --only value=4 --set value=10" in Results("mine", "local").commands
    assert Results("mine", "published").table("scores")["accuracy"].tolist() == [0.5, 0.25, 0.2]

    assert main(["build", "--local", "--set", "value=11"]) == 1
    assert "No run in book/runs was made with just --set value=11" in capsys.readouterr().err
    assert main(["build", "--set", "value=10"]) == 1
    assert "Add --local" in capsys.readouterr().err


def test_a_captions_command_gives_its_figures_table_again(tmp_path, command):
    root = tmp_path / "my copy"
    copy_book(root)

    def subsetlab(*arguments):
        done = command(root, *arguments)
        assert done.returncode == 0, done.stderr

    def figure(*flags):
        subsetlab("build", "--only", "bias-search", *flags)
        html = (root / "_build" / "html" / "chapters" / "bias-search.html").read_text("utf-8")
        # The one on the synthetic data, whose runs take under a minute and need no download.
        return BeautifulSoup(html, "html.parser").select("figure.result")[1]

    def table(shown):
        return base64.b64decode(shown.select_one("a[download]")["href"].partition(",")[2]).decode()

    published = figure()
    (code,) = published.select("code.command")
    subsetlab(*shlex.split(code.text)[1:])
    for run in (root / "book" / "runs" / "searches").iterdir():
        (root / "book" / "results" / "searches" / run.name / "run.json").unlink()
    ours = figure("--local")
    assert "yours" not in published.text and "all yours" in ours.summary.text
    assert table(ours) == table(published) and table(ours).count("\n") > 5
