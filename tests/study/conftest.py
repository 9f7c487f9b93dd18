import importlib
import shutil
import time

import nbformat
import pytest

from subsetlab.study.project import Project

collect_ignore = ["releases"]

TOY = """
import os, pathlib, time
import pandas as pd
from subsetlab.study.notebook import save

if gate:  # tell the test that this run has started, and wait until it is let through
    pathlib.Path(f"{gate}.started").write_text(str(os.getpid()))
    for _ in range(1200):
        if os.path.exists(gate):
            break
        time.sleep(0.1)
save({"scores": pd.DataFrame({"accuracy": [1 / value]})})
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A study with the real templates and a fast toy one, in a folder with a space in its name."""
    project = Project(tmp_path / "my study")
    shutil.copytree(Project.packaged().book / "notebooks", project.book / "notebooks")
    (project.book / "studies").mkdir()
    cells = [
        nbformat.v4.new_code_cell("value = 1\ngate = ''", metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(TOY),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), project.book / "notebooks" / "toy.ipynb"
    )
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def study(project):
    return lambda text: (project.book / "studies" / "mine.toml").write_text(text)


@pytest.fixture
def wait_for():
    def wait(condition):
        for _ in range(1200):
            if condition():
                return
            time.sleep(0.1)
        pytest.fail("waited two minutes in vain")

    return wait


@pytest.fixture(scope="module")
def extension():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Project.packaged().book / "extensions")
        yield importlib.import_module
