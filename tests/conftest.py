import contextlib
import os
import subprocess
import sys
from functools import cache

import pytest
from hypothesis import settings

from subsetlab.basics.startup import shorten_imports

shorten_imports()

# Tests run in parallel, and BLAS threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Property tests draw the same examples in every run, and a first call may have to compile.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def unavailable():
    return pytest.fail if os.environ.get("SUBSETLAB_NO_SKIPS") else pytest.skip


@pytest.fixture(scope="session")
def public(unavailable):
    """Load a public dataset if it is on this machine. Tests never download one."""
    from subsetlab.datasets import CATALOGUE, load
    from subsetlab.datasets.catalogue import cache_folder

    @cache
    def get(name):
        entry = CATALOGUE[name]
        names = [entry["reduced"]] if "reduced" in entry else [file["name"] for file in entry["files"]]
        folders = [os.environ.get("SUBSETLAB_DATA", "."), cache_folder()]
        if not all(any(os.path.isfile(f"{folder}/{file}") for folder in folders) for file in names):  # noqa: PTH113
            unavailable(f"{name} is neither in SUBSETLAB_DATA nor in the cache")
        return load(name)

    return get


@pytest.fixture(scope="session")
def command():
    """Run subsetlab as a user does, in a process of its own."""

    def run(folder, *arguments):
        line = [sys.executable, "-m", "subsetlab.cli", *map(str, arguments)]
        return subprocess.run(line, cwd=folder, capture_output=True, text=True, timeout=1200)

    return run


@pytest.fixture(scope="session")
def _launcher(tmp_path_factory):
    from subsetlab.study.run.kernels import Launcher

    # Started in the checkout, it would let every kernel import the book's extensions.
    with contextlib.chdir(tmp_path_factory.mktemp("launcher")):
        launcher = Launcher()
    with launcher:
        yield launcher


@pytest.fixture(scope="module")
def shared_launcher(_launcher):
    """The module's commands fork their kernels from one launcher, and do not each import the libraries for one."""
    from subsetlab.study.run.kernels import LAUNCHER

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(LAUNCHER, _launcher.address or "")
        yield


@pytest.fixture(autouse=True)
def _no_own_results_yet(monkeypatch):
    """What one test has read must not turn another's failed check into a note."""
    if results := sys.modules.get("subsetlab.study.store.results"):
        monkeypatch.setattr(results, "_own_studies_read", set())


@pytest.fixture(autouse=True, scope="module")
def _forget_users_modules(tmp_path_factory):
    """Several files write a ``mine.py``, and one must not be handed the module that another imported."""
    yield
    scratch = str(tmp_path_factory.getbasetemp())
    sys.path[:] = [folder for folder in sys.path if not folder.startswith(scratch)]
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch):
            del sys.modules[name]
