"""What was written against release 0.1.0 goes on working, and what it stored still opens.

The folder ``release`` is a small study as that release made it: its templates, its results, a chapter and a script.
Never bring these files up to date.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.store.agreement import DIFFERENT, compare_tables
from subsetlab.study.store.results import Results
from subsetlab.study.studies import read_study
from subsetlab.study.templates import Template

RELEASE = Path(__file__).parent / "release"
TEMPLATES = sorted(path.stem for path in (RELEASE / "book" / "notebooks").glob("*.ipynb"))


@pytest.fixture
def old(tmp_path):
    return Project(shutil.copytree(RELEASE, tmp_path / "old"))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_keeps_its_parameters_and_its_old_form_is_accepted(name, monkeypatch):
    monkeypatch.syspath_prepend(Project.packaged().book / "extensions")  # for the cost template's job
    then, now = (Template.read(book, name) for book in (RELEASE / "book", Project.packaged().book))
    assert {key: now.defaults.get(key, "gone") for key in then.defaults} == then.defaults
    then.check(then.defaults)


def test_old_results_open_whole_beside_old_and_new_templates(old):
    for _ in ("old templates", "new templates"):
        for run in read_study(old, "mine"):
            folder = folders.folder_of(old.results, run)
            for name in folders.read_record(folder)["tables"]:
                stored = pd.read_csv(folder / f"{name}.csv", dtype={"columns": str})
                read = Results("mine", project=old).table(name, run=run.name)
                pd.testing.assert_frame_equal(read[stored.columns], stored)
        shutil.copytree(Project.packaged().book / "notebooks", old.book / "notebooks", dirs_exist_ok=True)


def test_the_old_study_runs_to_the_same_scores_and_its_book_builds(old, command):
    done = command(old.root, "run", "mine", "--jobs", "1")
    assert done.returncode == 0, done.stderr
    for run in read_study(old, "mine"):
        then, now = (
            pd.read_csv(folders.folder_of(root, run) / "scores.csv") for root in (old.results, old.runs)
        )
        verdict, detail = compare_tables(now[then.columns], then)
        assert verdict != DIFFERENT, f"{run}: {detail}"
    done = command(old.root, "build")
    assert done.returncode == 0, done.stderr
    html = old.root / "_build" / "html"
    assert "data:image/png" in (html / "chapters" / "mine.html").read_text("utf-8")
    assert {"notebook.ipynb", "scores.csv"} <= {path.name for path in html.glob("_downloads/*/*")}


def test_the_old_script_prints_what_it_printed(old):
    done = subprocess.run([sys.executable, "script.py"], cwd=old.root, capture_output=True, encoding="utf-8")
    assert done.stdout == (old.root / "script.out").read_text("utf-8"), done.stderr
