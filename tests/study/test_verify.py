"""``subsetlab verify``, and what ``--publish`` says of uncommitted code."""

import json
import shutil
import subprocess
from dataclasses import replace

import nbformat
import pytest
from scipy import stats

from subsetlab.cli import main
from subsetlab.study.run import runner
from subsetlab.study.run.execute import Execution
from subsetlab.study.store import folders
from subsetlab.study.verify import sample
from subsetlab.study.verify.audit import audit

pytestmark = pytest.mark.usefixtures("shared_launcher")

# The number is read from a file that no parameter names, so fingerprints cannot see a change in it.
TEMPLATE = """
import pathlib
import pandas as pd
from subsetlab.study.notebook import save
from mine import TERM

exec(pathlib.Path("unseen.txt").read_text())
save({"scores": pd.DataFrame({"score": [TERM + unseen + value]})})
"""


@pytest.fixture
def summing(project, study):
    notebook = nbformat.read(project.book / "notebooks" / "toy.ipynb", 4)
    notebook.cells[0].source = "value = 1\ndataset = 'wine'"
    notebook.cells[1].source = TEMPLATE
    nbformat.write(notebook, project.book / "notebooks" / "sum.ipynb")
    (project.root / "mine.py").write_text("TERM = 1\n")
    (project.root / "unseen.txt").write_text("unseen = 0.5")
    study('template = "sum"')
    return project


@pytest.fixture
def without_kernels(monkeypatch):
    """Every run takes ten seconds by its record, and gives the same table."""

    def execute_here(project, runs, jobs, deadline=None):
        for run in runs:
            facts = {"tables": ["scores"], "data_checksum": None, "cpu_seconds": 10.0}
            yield run, Execution(run.template.path.read_bytes(), None, {"scores.csv": b"score\n1\n"}, facts)

    monkeypatch.setattr(runner, "execute_here", execute_here)
    monkeypatch.setattr(sample, "execute_here", execute_here)


def verified(capsys, *flags):
    capsys.readouterr()
    status = main(["verify", *flags])
    printed = capsys.readouterr()
    return status, printed.out + printed.err


def test_it_passes_until_a_rerun_differs_or_fails_and_stores_nothing(summing, capsys):
    assert main(["run", "mine", "--publish"]) == 0
    shutil.rmtree(summing.runs)
    status, printed = verified(capsys, "--minutes", "20")
    assert status == 0 and "Every published run is current" in printed and "agrees" in printed

    (summing.root / "unseen.txt").write_text("unseen = 0.75")
    assert verified(capsys)[0] == 0
    status, printed = verified(capsys, "--minutes", "20")
    assert status == 1 and "Different: mine/sum (score, by up to 0.25;" in printed
    assert "is 2.7500, and was 2.5000" in printed

    (summing.root / "unseen.txt").write_text("unseen = 1 / 0")
    status, printed = verified(capsys, "--minutes", "20")
    assert status == 1 and "Failed: mine/sum (ZeroDivisionError" in printed

    (summing.root / "unseen.txt").write_text("import absent_library")
    status, printed = verified(capsys, "--minutes", "20")
    assert status == 0 and "lack of the libraries 'absent_library'" in printed
    assert "nothing is ruled out" in printed
    assert not summing.runs.exists()


def test_it_fails_on_a_stale_a_missing_or_a_damaged_run(summing, study, without_kernels, capsys):
    study('template = "sum"\n[[grid]]\nvalue = [1, 2, 3]')
    assert main(["run", "mine", "--publish"]) == 0
    (summing.root / "mine.py").write_text("TERM = 1  # a comment\n")
    assert verified(capsys)[0] == 0

    (summing.root / "mine.py").write_text("TERM = 2\n")
    shutil.rmtree(summing.results / "mine" / "2")
    (summing.results / "mine" / "3" / "scores.csv").write_text("score\n2\n")
    status, printed = verified(capsys, "--minutes", "5")
    assert status == 1 and "2 missing, 1 stale" in printed
    assert "Stale: mine/1, as mine.py has changed." in printed
    assert "subsetlab run mine --resume --publish" in printed
    assert "agrees with the published one (1 in all)" in printed


def test_a_run_that_outlasts_the_time_is_stopped(summing, without_kernels, monkeypatch):
    assert main(["run", "mine", "--publish"]) == 0
    monkeypatch.undo()
    monkeypatch.chdir(summing.root)
    (summing.root / "unseen.txt").write_text("import time; time.sleep(3600)")
    instant = [replace(entry, seconds=0.0) for entry in audit(summing)]
    found = sample.rerun_sample(summing, instant, seconds=3, jobs=1, seed=0)
    assert [rerun.outcome for rerun in found.reruns] == [sample.NO_TIME]
    assert found.n_random == 0 and not found.is_whole


def test_lacking_data_is_named_and_is_no_fault(summing, study, without_kernels, monkeypatch, capsys):
    (summing.root / "own.csv").write_text("a\n1\n")
    study('template = "sum"\n[[grid]]\ndataset = ["own.csv", "sonar", "wine"]')
    monkeypatch.setattr(runner, "fetch_dataset", lambda name: [])
    assert main(["run", "mine", "--publish"]) == 0

    def fetch_dataset(name):
        if name == "sonar":
            raise OSError("no connection")

    monkeypatch.setattr(sample, "fetch_dataset", fetch_dataset)
    (summing.root / "own.csv").unlink()
    status, printed = verified(capsys, "--minutes", "5")
    assert status == 0 and "the data file own.csv is not here" in printed
    assert "lack of the datasets 'sonar'" in printed and "(1 in all)" in printed
    assert "Every published run is current" not in printed


@pytest.fixture
def two_studies(summing, study, without_kernels):
    study(f'template = "sum"\n[[grid]]\nvalue = {list(range(99))}')
    (summing.book / "studies" / "small.toml").write_text('template = "sum"')
    assert main(["run", "mine", "--publish"]) == main(["run", "small", "--publish"]) == 0
    return audit(summing)


def drawn(project, audited, seed):
    """Of 260 seconds on one core, 208 are planned for, so 20 runs fit."""
    return sample.rerun_sample(project, audited, seconds=260, jobs=1, seed=seed)


def test_the_sample_follows_its_seed_and_reaches_every_study(summing, two_studies):
    names = [[str(rerun.run) for rerun in drawn(summing, two_studies, seed).reruns] for seed in (0, 0, 1)]
    assert names[0] == names[1] != names[2]
    assert all(len(set(sampled)) == 20 and "small/sum" in sampled for sampled in names)


def test_what_a_sample_rules_out_is_wrongly_ruled_out_in_at_most_one_of_twenty(summing, two_studies):
    """With 15 of 100 runs different, a sample that meets none of them would rule that share out."""
    different = {f"mine/{value}" for value in range(15)}
    misled = 0
    for seed in range(200):
        found = drawn(summing, two_studies, seed)
        assert found.n_random in (19, 20)
        assert sample.largest_share_missed(found.n_random) < 0.15
        misled += not different & {str(rerun.run) for rerun in found.reruns}
    assert stats.binomtest(misled, 200, 0.05, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize("minutes", ["0", "-1", "ten", "nan", "inf"])
def test_minutes_are_a_positive_number(minutes, capsys):
    with pytest.raises(SystemExit):
        main(["verify", f"--minutes={minutes}"])
    assert "expected minutes above 0" in capsys.readouterr().err


def test_publishing_names_only_the_uncommitted_code_that_a_run_reaches(summing, without_kernels, capsys):
    def git(*arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=summing.root.parent, check=True, capture_output=True
        )

    def published():
        capsys.readouterr()
        assert main(["run", "mine", "--publish"]) == 0
        record = json.loads((summing.results / "mine" / "sum" / folders.RECORD).read_text())
        return record["commit"], capsys.readouterr().err

    commit, notices = published()
    assert commit is None and "committed" not in notices

    git("init")  # above the study's folder
    git("add", ".")
    git("commit", "-m", "All")
    (summing.root / "unrelated.py").write_text("TERM = 0\n")
    commit, notices = published()
    assert "+" not in commit and "committed" not in notices

    (summing.root / "mine.py").write_text("from unrelated import TERM\n")
    git("add", "my study/mine.py")
    commit, notices = published()
    assert commit.endswith("+changes") and "not committed: 'mine.py', 'unrelated.py'." in notices
