"""Kernels that are forked from one launcher must behave like kernels that start from nothing."""

import io
import os
import signal
import tempfile

import nbformat
import pandas as pd
import psutil
import pytest

from subsetlab.protocols.settings import DataSettings
from subsetlab.study.notebook import read_parameters
from subsetlab.study.run.execute import execute
from subsetlab.study.run.kernels import Launcher

PROBE = """
import os
import matplotlib.pyplot as plt, numpy as np, pandas as pd
import mine
from subsetlab.study.notebook import save

facts = {"answer": mine.ANSWER, "draw": np.random.rand(), "marked": hasattr(np, "mark"), "folder": os.getcwd()}
np.mark = True
plt.plot([1, 2])
save({"facts": pd.DataFrame([facts])})
"""


@pytest.fixture(scope="module")
def launcher():
    with Launcher() as launcher:
        yield launcher


def run(root, code, launcher):
    cells = [
        nbformat.v4.new_code_cell("", metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(code),
    ]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})
    nbformat.write(notebook, root / "probe.ipynb")
    return execute(root / "probe.ipynb", {}, root, launcher=launcher)


def test_kernels_share_no_state_and_import_the_users_modules_afresh(tmp_path, launcher):
    seen = []
    for answer in (1, 22):
        (tmp_path / "mine.py").write_text(f"ANSWER = {answer}\n")
        outcome = run(tmp_path, PROBE, launcher)
        assert outcome.error is None and b"image/png" in outcome.notebook
        seen.append(pd.read_csv(io.BytesIO(outcome.files["facts.csv"])))
    facts = pd.concat(seen)
    assert facts["answer"].tolist() == [1, 22] and facts["draw"].is_unique and not facts["marked"].any()
    assert set(facts["folder"]) == {str(tmp_path.resolve())}


def test_a_kernel_that_dies_fails_alone(tmp_path, launcher):
    assert "DeadKernelError" in run(tmp_path, "import os; os._exit(1)", launcher).error
    assert "ZeroDivisionError" in run(tmp_path, "1 / 0", launcher).error


def test_a_long_temporary_folder_and_a_lost_launcher(tmp_path, monkeypatch):
    folder = tmp_path / ("x" * 90)
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    with Launcher() as launcher:
        if launcher.address:
            launcher._process.kill()
        assert "ZeroDivisionError" in run(tmp_path, "1 / 0", launcher).error


def test_ctrl_c_stops_a_single_notebook_and_its_kernel(tmp_path, launcher, caplog):
    code = f"import os, time\nopen('pid', 'w').write(str(os.getpid()))\nos.kill({os.getpid()}, 2)\ntime.sleep(120)"
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path, code, launcher)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert "Kernel died" not in caplog.text


def test_a_path_starts_at_the_projects_root_by_hand_too(project, monkeypatch):
    (project.root / "table.csv").write_text("a,b\n1,2\n3,5\n4,9\n")
    monkeypatch.chdir(project.book / "notebooks")
    namespace = {"dataset": "table.csv", "target": None, "dataset_params": {}, "seeds": [0]}
    assert read_parameters(DataSettings, namespace).load().feature_names == ["a", "b"]
