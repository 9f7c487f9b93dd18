"""A process that imports the heavy libraries once, and then forks a fresh Jupyter kernel for each request.

It never runs a notebook's code, and it does not see the project's folders. So every kernel starts from the same
clean state, and imports the user's modules for itself. ``kernels.py`` starts it and talks to it.
"""

import contextlib
import gc
import importlib
import io
import json
import os
import select
import signal
import socket
import sys
from typing import Any

from subsetlab.basics.startup import shorten_imports

# subsetlab.chapter is left to each kernel, as importing it looks for the project around the working directory.
_MODULES = (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "sqlite3",
    "subsetlab.league.placing",
    "subsetlab.league.stored",
    "subsetlab.report.claims",
    "subsetlab.study.store.agreement",
    "subsetlab.study.verify.audit",
    "subsetlab.template",
)


def _warm_up(protocols: bool) -> None:
    """Pay once for what every notebook would pay for."""
    from matplotlib.figure import Figure

    for name in _MODULES:
        importlib.import_module(name)
    figure = Figure()
    figure.add_subplot()
    figure.savefig(io.BytesIO(), format="png")  # loads the fonts and the PNG writer
    if protocols:
        from subsetlab.compiled.cache import warm_up

        warm_up()


def _become_kernel(request: dict[str, Any], launcher_id: int) -> None:
    """Take on the folder, environment and import path that a newly started kernel would have."""
    import numpy as np
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    sys.path[:] = dict.fromkeys([*folders, *sys.path])
    importlib.invalidate_caches()
    np.random.seed()  # or unseeded code would draw the same numbers in every notebook
    sys.argv[1:] = request["arguments"]
    IPKernelApp.launch_instance(parent_handle=launcher_id)  # the kernel ends when the launcher does


def serve(listener: socket.socket, protocols: bool) -> None:
    """Answer each request with a new kernel's process ID, until standard input closes."""
    shorten_imports()
    with contextlib.suppress(Exception):  # a notebook meets the same error, and can show it
        _warm_up(protocols)
    gc.freeze()  # a collection in a kernel would otherwise copy every page that it shares with us
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system clears away kernels that have ended
    launcher_id = os.getpid()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        if os.fork():
            connection.close()
            continue
        listener.close()
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        with connection, connection.makefile("rw") as stream:
            request = json.loads(stream.readline())
            print(os.getpid(), file=stream, flush=True)
        _become_kernel(request, launcher_id)
        return


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), protocols="--protocols" in sys.argv)
