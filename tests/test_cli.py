import ctypes
import os
import signal
import subprocess
import sys
import time

import numba
import numpy as np
import pytest

from subsetlab import __version__, cli
from subsetlab.study.project import Project


@pytest.fixture
def ctrl_c_works():
    """A shell that starts the tests in the background leaves Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def in_a_compiled_kernel(_):
    send = ctypes.CDLL(None)["raise"]
    send.argtypes = [ctypes.c_int]
    number = int(signal.SIGINT)

    @numba.njit
    def kernel():
        send(number)
        return np.zeros(1), np.zeros(1)

    kernel()


def in_a_callback_that_swallows_errors(_):
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    for _ in range(300):
        time.sleep(0.1)


@pytest.mark.parametrize("work", [in_a_compiled_kernel, in_a_callback_that_swallows_errors])
def test_ctrl_c_is_a_plain_stop(work, monkeypatch, capsys, ctrl_c_works):
    monkeypatch.setitem(cli._ACTIONS, "list", work)
    assert cli.main(["list"]) == 130
    assert capsys.readouterr().err.strip() == "subsetlab: Stopped."


def test_names_survive_an_output_that_cannot_spell_them():
    action = "cli._ACTIONS['list'] = lambda _: print('größe\\n温度')"
    code = f"import sys; from subsetlab import cli; {action}; sys.exit(cli.main())"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", code, "list"], env=environment, capture_output=True)
    assert (done.returncode, done.stdout.decode().split()) == (0, ["größe", "温度"])


def test_the_citation_names_this_version():
    root = Project.packaged().root
    assert f"\nversion: {__version__}\n" in (root / "CITATION.cff").read_text()
    assert f"version = {{{__version__}}}" in (root / "book" / "manual" / "reproduce.md").read_text()
