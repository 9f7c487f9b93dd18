"""Calls that macOS or Windows cannot make are not made there. Each module is told that it is on that system."""

import os
import signal
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from subsetlab.protocols import cost
from subsetlab.study import project as projects
from subsetlab.study import rendering
from subsetlab.study.book import lab
from subsetlab.study.templates import Template


@pytest.fixture
def pretend(monkeypatch):
    return lambda module, platform: monkeypatch.setattr(
        module, "sys", SimpleNamespace(**vars(sys) | {"platform": platform})
    )


@pytest.mark.parametrize(("platform", "jobs"), [("linux", 4), ("darwin", 1), ("win32", 1)])
def test_sphinx_forks_only_on_linux(project, pretend, monkeypatch, platform, jobs):
    sphinx = Mock(return_value=0)
    monkeypatch.setattr("jupyter_book.sphinx.build_sphinx", sphinx)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    pretend(rendering, platform)
    assert rendering.render_book(project.root, project.root / "html")
    assert sphinx.call_args.kwargs["jobs"] == jobs


def test_on_macos_a_job_is_timed_without_a_fork(project, pretend, monkeypatch):
    contexts = Mock(wraps=cost.multiprocessing.get_context)
    monkeypatch.setattr(cost.multiprocessing, "get_context", contexts)
    monkeypatch.syspath_prepend(project.packaged().book / "extensions")
    pretend(cost, "darwin")
    template = Template.read(project.book, "cost")
    parameters = {"job": "cost.experiment.jobs:pca_loss", "dataset": "wine", "shapes": [], "seeds": [0]}
    timings = template.check(template.resolve(parameters)).run()["timings"]
    assert set(timings["status"]) == {"done"}
    assert {call.args for call in contexts.call_args_list} == {("spawn",)}


def test_on_windows_jupyterlab_is_a_child_whose_exit_code_is_passed_on(project, pretend, monkeypatch):
    (project.root / "jupyterlab.py").write_text("import sys\nsys.exit(int(sys.argv[1]))")
    monkeypatch.setattr(lab, "find_spec", Mock())
    monkeypatch.setattr(os, "execve", Mock())
    monkeypatch.setattr(signal, "signal", Mock())
    pretend(lab, "win32")
    with pytest.raises(SystemExit) as ending:
        lab.open_lab(project, ["7"])
    assert ending.value.code == 7
    os.execve.assert_not_called()


@pytest.mark.parametrize(
    ("architecture", "chosen", "expected"),
    [
        ("SkylakeX", None, "Haswell"),
        ("Zen", None, "Haswell"),
        ("SkylakeX", "Nehalem", "Nehalem"),
        ("Sandybridge", None, None),
        ("armv8", None, None),
    ],
)
def test_runs_get_the_published_arithmetic_where_the_processor_has_it(
    monkeypatch, architecture, chosen, expected
):
    monkeypatch.setattr("threadpoolctl.threadpool_info", lambda: [{"architecture": architecture}])
    monkeypatch.setattr(projects, "_common_arithmetic", projects._common_arithmetic.__wrapped__)
    environment = {"OPENBLAS_CORETYPE": chosen} if chosen else {}
    monkeypatch.setattr(projects, "os", SimpleNamespace(**vars(os) | {"environ": environment}))
    assert projects.kernel_environment().get("OPENBLAS_CORETYPE") == expected
