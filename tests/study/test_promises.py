"""What an earlier release stored still opens, and a copy of the book that it made can be brought along.

Each folder in ``releases`` is a small study as that release made it, with its templates and results. The study
files have format 1, and the results formats 1 and 2. Of its comparison, 0.3.0 has the files that are read again.
Never bring these files up to date.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from subsetlab.chapter import Results, compare_runs, shipped_studies
from subsetlab.study.lint import code_cells
from subsetlab.study.new import copy_book
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.store.agreement import DIFFERENT, compare_tables
from subsetlab.study.studies import read_study
from subsetlab.study.templates import Template

pytestmark = pytest.mark.usefixtures("shared_launcher")

RELEASES = Path(__file__).parent / "releases"
FORMATS = {"0.1.0": 1, "0.2.0": 2, "0.3.0": 2}
TODAY = Project.packaged()


def bring_along(release, destination):
    """The changelog's steps: a new copy, and in it every file of the old one that it does not have."""
    copy_book(destination)
    for path in (RELEASES / release / "book").rglob("*.*"):
        target = destination / path.relative_to(RELEASES / release)
        if path.is_file() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)
    return Project(destination)


@pytest.mark.parametrize(
    "path", sorted(RELEASES.glob("*/book/notebooks/*.ipynb")), ids=lambda path: path.stem
)
def test_a_template_keeps_its_parameters_and_their_defaults(path):
    then = Template.read(path.parents[1], path.stem)
    if then.settings:
        now = Template.read(TODAY.book, path.stem)
        assert {key: now.defaults.get(key, "gone") for key in then.defaults} == then.defaults
    else:
        assert path.stem in ("agreement", "few_rows")  # the user's own


@pytest.mark.parametrize("release", FORMATS)
def test_old_results_open_whole_beside_old_and_new_templates(release, tmp_path):
    old = Project(shutil.copytree(RELEASES / release, tmp_path / "old"))
    for _ in ("old templates", "new templates"):
        for run in read_study(old, "mine"):
            folder = folders.folder_of(old.results, run)
            record = folders.read_record(folder)
            assert record["format"] == FORMATS[release]
            for name in record["tables"]:
                stored = pd.read_csv(folder / f"{name}.csv", dtype={"columns": str})
                read = Results("mine", project=old).table(name, run=run.name)
                pd.testing.assert_frame_equal(read[stored.columns], stored)
        shutil.copytree(TODAY.book / "notebooks", old.book / "notebooks", dirs_exist_ok=True)


def test_a_study_of_the_first_release_runs_to_the_same_scores_and_its_chapter_builds(tmp_path, command):
    copy = bring_along("0.1.0", tmp_path / "new")
    chapter = copy.book / "chapters" / "mine.md"
    chapter.write_text(chapter.read_text().replace("from toolkit import", "from subsetlab.chapter import"))
    done = command(copy.root, "run", "mine", "--jobs", "1")
    assert done.returncode == 0, done.stderr
    for run in read_study(copy, "mine"):
        then, now = (
            pd.read_csv(folders.folder_of(root, run) / "scores.csv") for root in (copy.results, copy.runs)
        )
        verdict, detail = compare_tables(now[then.columns], then)
        assert verdict != DIFFERENT, f"{run}: {detail}"
    done = command(copy.root, "build", "--only", "mine")
    assert done.returncode == 0, done.stderr
    assert "data:image/png" in (copy.root / "_build" / "html" / "chapters" / "mine.html").read_text("utf-8")
    done = command(copy.root, "build", "--only", "runs/mine/spread/notebook.ipynb")
    assert done.returncode == 0, done.stderr
    downloads = {path.name for path in copy.root.glob("_build/html/_downloads/*/*")}
    assert {"mine-spread-notebook.ipynb", "mine-spread-scores.csv"} <= downloads


def test_a_study_of_the_second_release_runs_to_the_same_tables_with_its_own_template(tmp_path, command):
    copy = bring_along("0.2.0", tmp_path / "new")
    done = command(copy.root, "run", "mine", "--jobs", "1")
    assert done.returncode == 0, done.stderr
    assert compare_runs(copy)["agreement"].tolist() == ["identical"] * 4


def test_a_study_of_the_third_release_works_as_it_stands(tmp_path, command):
    old = Project(shutil.copytree(RELEASES / "0.3.0", tmp_path / "old"))
    done = command(old.root, "run", "mine", "--jobs", "1")
    assert done.returncode == 0, done.stderr
    assert compare_runs(old)["agreement"].tolist() == ["identical"] * 4


def test_a_chapter_of_the_third_release_finds_the_lead_that_it_found(tmp_path):
    chapter = shutil.copytree(RELEASES / "0.3.0", tmp_path / "old") / "book" / "chapters" / "mine.md"
    cells = [code for _, code in code_cells(chapter.read_text("utf-8"))]
    line = [sys.executable, "-X", "utf8", "-c", "\n".join([*cells, "print(difference.prose('points'))"])]
    done = subprocess.run(line, cwd=chapter.parent, capture_output=True, encoding="utf-8")
    assert "7.4 points (95% interval −19.3 to 34.1)" in done.stdout, done.stderr


def test_a_comparison_of_the_third_release_is_written_again_from_its_runs(tmp_path, command):
    old = shutil.copytree(RELEASES / "0.3.0", tmp_path / "old")
    done = command(old, "compare", "mine:Spread", "--only", "dataset=wine", "--keep-stale")
    assert done.returncode == 0 and "Keeping 1 finished runs." in done.stderr, done.stderr
    assert "lead over random subsets is −2.2 points" in done.stdout  # as 0.3.0 printed
    written_then = (RELEASES / "0.3.0" / "Spread-comparison" / ".subsetlab-comparison").read_text().split()
    assert set(written_then) <= {path.name for path in (old / "Spread-comparison").iterdir()}


def test_a_copy_that_was_not_brought_along_says_so(tmp_path, command):
    old = shutil.copytree(RELEASES / "0.2.0", tmp_path / "old")
    done = command(old, "run", "mine", "--only", "template=ranking")
    assert done.returncode == 1 and "CHANGELOG.md says how to bring it along" in done.stderr


def test_a_copy_is_not_asked_for_a_study_that_a_later_release_added(project):
    for name in ("bias", "mine"):
        (project.book / "studies" / f"{name}.toml").touch()
    assert shipped_studies() == ["bias"]


def test_the_old_script_prints_what_it_printed():
    script = RELEASES / "0.1.0" / "script.py"
    done = subprocess.run([sys.executable, script], cwd=script.parent, capture_output=True, encoding="utf-8")
    assert done.stdout == script.with_suffix(".out").read_text("utf-8"), done.stderr
