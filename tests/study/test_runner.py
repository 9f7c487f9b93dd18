import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

from subsetlab.cli import main
from subsetlab.study.project import Project
from subsetlab.study.run.kernels import LAUNCHER
from subsetlab.study.run.pages import write_appendix
from subsetlab.study.run.runner import check_runs
from subsetlab.study.store import folders
from subsetlab.study.store.agreement import compare_runs, compare_tables
from subsetlab.study.store.results import Results
from subsetlab.study.studies import read_study, study_names

pytestmark = pytest.mark.usefixtures("shared_launcher")

TOY = 'template = "toy"\n[[grid]]\nvalue = {}\n'


def publish_other_scores(project):
    folder, table = project.results / "mine" / "2", b"accuracy\n0.6\n"
    (folder / "scores.csv").write_bytes(table)
    record = folders.read_record(folder) | {"checksums": {"scores": folders.checksum(table)}}
    (folder / "run.json").write_text(json.dumps(record))


def test_a_failure_is_named_and_stops_nothing_else(project, study, capsys):
    study(TOY.format([0, 2]))
    assert main(["run", "mine", "--publish"]) == 1
    errors = capsys.readouterr().err
    assert "mine/0: ZeroDivisionError" in errors and not project.results.exists()
    assert [path.name for path in (project.runs / "mine").iterdir()] == ["2"]


SLEEPER = """
import time

from subsetlab.protocols import benchmark
from subsetlab.selectors import Ranker

benchmark.FIRST_FIT_SECONDS = 0.1  # or the test would wait five minutes


class Sleeper(Ranker):
    def _score(self, X, y, size):
        time.sleep(3600)
"""


def test_no_cell_of_the_benchmark_waits_for_a_selector_that_sleeps(project, study, command):
    (project.root / "sleeper.py").write_text(SLEEPER)
    study('template = "benchmark"\n[parameters]\nselector = "sleeper:Sleeper"\nlimit_seconds = 0.1\n')
    done = command(project.root, "run", "mine")
    assert done.returncode == 0, done.stderr
    assert set(Results("mine", "local").table("scores")["status"]) == {"time limit"}


@pytest.mark.parametrize("name", ["{study}", "{value}", "a}b{"])
def test_braces_in_a_folders_name_are_plain_text(project, study, tmp_path, monkeypatch, name):
    study(TOY.format([2]))
    monkeypatch.chdir(project.root.rename(tmp_path / name))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / name))
    assert main(["run", "mine"]) == 0
    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [0.5]


def test_publish_override_and_compare(project, study, capsys):
    study(TOY.format([2]))
    with pytest.raises(FileNotFoundError, match="mine/2 is missing.*subsetlab run mine"):
        Results("mine").table("scores")
    assert main(["run", "mine", "--publish"]) == 0
    assert Results("mine").table("scores")[["value", "accuracy"]].to_numpy().tolist() == [[2, 0.5]]
    assert {path.name for path in (project.results / "mine" / "2").iterdir()} == {"run.json", "scores.csv"}
    assert compare_runs()["agreement"].tolist() == ["identical"]

    assert main(["run", "mine", "--set", "value=4", "--publish"]) == 1
    assert main(["run", "mine", "--set", "value=4"]) == 0
    assert (
        len(list((project.runs / "mine").iterdir())) == 2
        and Results("mine", "local").table("scores")["accuracy"][0] == 0.5
    )

    publish_other_scores(project)
    assert compare_runs()["agreement"].tolist() == ["different"]
    study(TOY.format([2]) + "parameters.gate = 'x'\n")
    with pytest.raises(FileNotFoundError, match="made with gate='', not 'x'"):
        Results("mine").table("scores")


def test_a_report_compares_before_it_publishes(project, study, capsys, monkeypatch):
    monkeypatch.setattr("subsetlab.cli._build", lambda _: None)
    study(TOY.format([2]))
    assert main(["run", "mine", "--publish"]) == 0
    publish_other_scores(project)
    assert main(["report", "--full", "--resume", "--publish"]) == 0
    assert "published tables: 1 different" in capsys.readouterr().out
    assert compare_runs()["agreement"].tolist() == ["identical"]


def test_rounding_is_told_from_a_difference():
    table = pd.DataFrame({"size": [3], "loss": [0.1234567], "columns": ["1 2 3"]})
    assert compare_tables(table, table.assign(loss=0.1234568))[0] == "rounding only"
    steps = compare_tables(table.assign(n_iter=40), table.assign(n_iter=41))
    assert steps == ("rounding only", "the solver's number of steps")
    assert compare_tables(table.assign(seconds=0.1), table.assign(seconds=0.2))[0] == "identical"
    short = [table.assign(loss=loss) for loss in (0.03251, 0.03252, 0.03253)]
    assert [compare_tables(short[0], other)[0] for other in short[1:]] == ["rounding only", "different"]
    for other in (
        table.assign(loss=0.124),
        table.assign(size=4),
        table.assign(columns="1 2 4"),
        table.iloc[:0],
        table.assign(loss="none"),
    ):
        assert compare_tables(table, other)[0] == "different"


def test_a_count_of_work_may_move_a_little_but_hides_nothing():
    history = pd.DataFrame({"evaluations": [50, 3000], "hypervolume": [0.61, 0.72]})
    moved = history.assign(evaluations=[50, 3003])
    assert compare_tables(moved, history) == ("rounding only", "evaluations")
    assert compare_tables(moved.assign(hypervolume=[0.61, 0.73]), history)[0] == "different"
    assert compare_tables(history.assign(evaluations=[50, 3300]), history)[0] == "different"
    scores = pd.DataFrame({"columns": ["1 2"], "status": ["done"], "cpu_seconds": [1.0]})
    assert compare_tables(scores.assign(cpu_seconds=2.0), scores)[0] == "identical"
    assert compare_tables(scores.assign(columns="1", status="time limit"), scores) == ("different", "status")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_study_is_whole_and_resumes(project, study, wait_for, monkeypatch, stop):
    monkeypatch.delenv(LAUNCHER)  # the study's own launcher is stopped with it
    study(TOY.format([2]) + TOY.partition("\n")[2].format([4]) + "parameters.gate = 'gate'\n")
    line = [sys.executable, "-m", "subsetlab.cli", "run", "mine", "--jobs", "1"]
    # A shell that starts the tests in the background leaves Ctrl-C ignored.
    process = subprocess.Popen(
        line, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    record = project.runs / "mine" / "2" / "run.json"
    wait_for(
        lambda: (
            (project.root / "gate.started").exists()
            and record.exists()
            and not (project.runs / ".pending/mine/2").exists()
        )
    )
    os.killpg(process.pid, stop)
    assert process.wait(60) == (130 if stop == signal.SIGINT else -9)
    write_appendix(project)
    appendix = (project.runs / "index.md").read_text()
    assert "mine/2/" in appendix and "mine/4/" not in appendix and not (project.runs / "mine" / "4").exists()

    written = record.stat().st_mtime_ns
    (project.root / "gate").touch()
    assert main(["run", "mine", "--resume"]) == 0
    assert record.stat().st_mtime_ns == written and Results("mine", "local").table("scores")[
        "accuracy"
    ].tolist() == [0.5, 0.25]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ('template = "frnt"', [], "Did you mean 'front'"),
        ('template = "front"\n[parameters]\nevaluatons = 5', [], "Did you mean 'evaluations'"),
        (
            'template = "front"\n[[grid]]\nobjective = ["pca_loss", "silhuette"]',
            [],
            "Did you mean 'silhouette'",
        ),
        ('template = "front"\n[[grid]]\nseeds = [0, 1]', [], "under `parameters`"),
        ('template = "front"\n[[grid]]\ndataset = "gone.csv"', [], "no file"),
        ('template = "front"\n[[grids]]', [], "Did you mean 'grid'"),
        ('template = "front"\nformat = 2', [], "format 2"),
        ('template = "front"\nexclusive = "yes"', [], "`exclusive` must be true or false; got 'yes'"),
        ('template = "front"\ngrid = [1]', [], "`grid` must be one or more [[grid]] tables"),
        ('template = "front"\n[[quick]]\ngroup = 3', [], "`group` must be text"),
        ('template = "front', [], "mine.toml"),
        ('template = "front"', ["--set", "evaluations=lots"], "valid integer"),
        ('template = "front"', ["--only", "dataset=taxonmy"], "Did you mean 'taxonomy'"),
    ],
)
def test_mistakes_stop_before_any_work(project, study, capsys, text, flags, message):
    study(text)
    assert main(["run", "mine", *flags]) == 1
    assert message in capsys.readouterr().err and not project.runs.exists()


def test_plain_papermill(project):
    def papermill(*parameters):
        line = [
            sys.executable,
            "-m",
            "papermill",
            "book/notebooks/front.ipynb",
            "out.ipynb",
            "-p",
            "dataset",
            "wine",
            *parameters,
        ]
        return subprocess.run(line, capture_output=True, text=True)

    assert papermill("-p", "objective", "silhouette", "-p", "evaluations", "60").returncode == 0
    assert "image/png" in (project.root / "out.ipynb").read_text()
    misspelt = papermill("-p", "objectiv", "silhouette")
    assert misspelt.returncode and "Did you mean 'objective'" in misspelt.stderr


def test_every_expected_run_is_published_and_portable():
    project = Project.packaged()
    runs = [run for study in study_names(project) for run in read_study(project, study)]
    check_runs(project, runs)
    assert [str(run) for run in runs if folders.fault(project.results, run)] == []
    files = [path for path in project.results.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 40e6
    assert sum(path.name == "run.json" for path in files) == len(runs)
    assert not [path for path in files if path.name == "run.json" and '"/' in path.read_text()]
