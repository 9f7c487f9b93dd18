"""A real scheduler and two workers, all started here on 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
import sys

import pandas as pd
import psutil
import pytest
from sklearn.datasets import load_wine

from subsetlab.cli import main
from subsetlab.study.store.results import Results

DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def cluster(tmp_path, wait_for):
    file, quiet = tmp_path / "scheduler.json", {"stderr": subprocess.DEVNULL, "start_new_session": True}
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
    processes = [subprocess.Popen([*DASK, "scheduler", "--port", "0", *local], cwd=tmp_path, **quiet)]
    try:
        for name in ("first", "second"):
            (tmp_path / name).mkdir()
            processes.append(
                subprocess.Popen(
                    [*DASK, "worker", "--nthreads", "1", "--no-nanny", *local], cwd=tmp_path / name, **quiet
                )
            )
        wait_for(lambda: file.exists() and file.read_text().strip().endswith("}"))
        yield json.loads(file.read_text())["address"], [process.pid for process in processes[1:]]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_users_data_and_code_travel_and_the_scores_are_the_local_ones(project, study, cluster):
    load_wine(as_frame=True).frame.to_csv(project.root / "my wine.csv", index=False)
    (project.root / "mine.py").write_text("from parts.methods import Mine\n")
    (project.root / "parts").mkdir()
    (project.root / "parts" / "methods.py").write_text(
        "from subsetlab.selectors import FisherScore as Mine\n"
    )
    study(
        'template = "ranking"\n[parameters]\ndataset = "my wine.csv"\ntarget = "target"\nsizes = [2, 4]\n'
        '[[grid]]\nselector = ["mine:Mine", "mcfs"]\n'
    )
    assert main(["run", "mine", "--jobs", "1", "--publish"]) == 0
    (project.runs / "mine" / "mcfs" / "notebook.ipynb").unlink()
    assert main(["run", "mine", "--scheduler", cluster[0]]) == 0
    pd.testing.assert_frame_equal(
        *(Results("mine", source).table("scores") for source in ("local", "published"))
    )
    assert "image/png" in (project.runs / "mine" / "mcfs" / "notebook.ipynb").read_text()


def test_a_killed_worker_loses_nothing(project, study, cluster, tmp_path, wait_for):
    gate, (address, workers) = tmp_path / "gate", cluster
    study(f'template = "toy"\n[[grid]]\nvalue = [2, 4]\nparameters.gate = "{gate}"\n')
    client = subprocess.Popen([sys.executable, "-m", "subsetlab.cli", "run", "mine", "--scheduler", address])
    started = tmp_path / "gate.started"
    wait_for(lambda: started.exists() and started.read_text())
    kernel = psutil.Process(int(started.read_text()))
    (busy,) = {parent.pid for parent in kernel.parents()} & set(workers)
    os.kill(busy, signal.SIGKILL)
    gate.touch()
    assert client.wait(180) == 0
    assert Results("mine", "local").table("scores")["accuracy"].tolist() == [0.5, 0.25]


def test_an_absent_scheduler_is_a_clear_error(study, capsys):
    study('template = "toy"')
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        assert main(["run", "mine", "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}"]) == 1
    assert "No Dask scheduler answers at tcp://127.0.0.1" in capsys.readouterr().err


def test_compare_runs_on_the_cluster(project, cluster, capsys):
    (project.root / "entering.py").write_text("from subsetlab.selectors import FisherScore as Mine\n")
    flags = ["--task", "classes", "--only", "dataset=wine", "--scheduler", cluster[0]]
    assert main(["compare", "entering:Mine", *flags]) == 0
    assert "Mine (new) ranks" in capsys.readouterr().out
