"""What ``subsetlab init --blank`` makes of the names that it is given."""

import pytest
import yaml

from subsetlab.study.new import start_blank
from subsetlab.study.project import Project
from subsetlab.study.studies import read_study


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("My Paper (2)", "my_paper_2"),
        ("2027", "my_2027"),
        ("class", "my_class"),
        ("random", "my_random"),
        ("sklearn", "my_sklearn"),
        ("rivals", "my_rivals"),
        ("benchmark", "my_benchmark"),
        ("references", "my_references"),
        ("研究", "mine"),
    ],
)
def test_the_topic_can_be_imported_and_hides_nothing(tmp_path, folder, name):
    start_blank(tmp_path / folder)
    project = Project(tmp_path / folder)
    selectors = {run.parameters["selector"] for run in read_study(project, name)}
    assert selectors == {f"{name}.experiment:Spread", "random", "all"}
    assert f"from {name}.results import" in (project.book / "extensions" / name / "claims.py").read_text()
    assert yaml.safe_load((project.root / "_config.yml").read_text("utf-8"))["title"] == folder


def test_the_title_and_the_author_stay_text(tmp_path):
    title, author = 'No: a "mine" of *p* < 0.05 # TITLE', "yes\nexecute: {}"
    start_blank(tmp_path / "new", title, author)
    config = yaml.safe_load((tmp_path / "new" / "_config.yml").read_text("utf-8"))
    assert (config["title"], config["author"]) == (title, author)
    assert config["execute"]["execute_notebooks"] == "inline"
    heading = (tmp_path / "new" / "book" / "index.md").read_text("utf-8").splitlines()[0]
    assert heading == r"# No\: a \"mine\" of \*p\* \< 0\.05 \# TITLE"

    with pytest.raises(ValueError, match="would be read as HTML"):
        start_blank(tmp_path / "other", author="<script>")
    assert not (tmp_path / "other").exists()


def test_a_folder_that_holds_anything_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="not empty"):
        start_blank(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
