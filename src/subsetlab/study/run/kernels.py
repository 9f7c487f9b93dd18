"""Start Jupyter kernels in this interpreter: forked from a warm launcher on Linux, and plainly elsewhere."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

from subsetlab.study.project import kernel_environment

# A short notebook is mostly imports, and collecting garbage less often saves a fifth of their time.
_LAUNCH = (
    "import gc, runpy; gc.set_threshold(50_000); runpy.run_module('ipykernel_launcher', None, '__main__')"
)
_PROGRAM = [sys.executable, "-c", _LAUNCH]
_LONGEST_SOCKET_PARENT = 60
#: In this variable of the environment, a process lends its launcher to those that it starts.
LAUNCHER = "SUBSETLAB_LAUNCHER"


def _socket_folder() -> tempfile.TemporaryDirectory[str]:
    """A private folder. A socket's path holds about 100 bytes, so a long ``TMPDIR`` will not do."""
    too_long = os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_SOCKET_PARENT
    return tempfile.TemporaryDirectory(prefix="subsetlab-", dir="/tmp" if too_long else None)


class Launcher(contextlib.ExitStack):
    """The process of ``launcher.py``, for as long as a ``with`` block lasts, unless one is lent to us.

    ``protocols`` says whether to start numba too, which the protocols of templates need and chapters do not.
    Only Linux gets a launcher: Windows cannot fork, and the system libraries of macOS do not survive it.
    """

    def __init__(self, protocols: bool = True) -> None:
        super().__init__()
        #: Where kernels are asked for; None if they must start plainly.
        self.address = os.environ.get(LAUNCHER) or None
        if self.address or sys.platform != "linux":
            return
        folder = self.enter_context(_socket_folder())
        self.address = f"{folder}/launcher"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(self.address)
            listener.listen(socket.SOMAXCONN)  # requests wait here while the libraries are imported
            command = [sys.executable, "-P", "-m", "subsetlab.study.run.launcher", str(listener.fileno())]
            self._process = subprocess.Popen(
                [*command, "--protocols"] if protocols else command,
                env=kernel_environment(),
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,  # closes when we end, however we end, and the launcher follows
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self.enter_context(self._process)
        self.callback(self._process.kill)


class _ForkedProcess:
    """What Jupyter asks of a ``Popen``, for a kernel that is the launcher's child rather than ours."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)

    def poll(self) -> int | None:
        with contextlib.suppress(psutil.NoSuchProcess):
            if self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE:
                return None
        return 0

    wait = poll  # Jupyter waits only once poll has said that the process has ended

    def send_signal(self, number: int) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)

    def kill(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()


class _ForkingProvisioner(LocalProvisioner):
    """Ask the launcher for the kernel. If it is gone, start one plainly."""

    parent: Any

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        request = {
            "arguments": cmd[len(_PROGRAM) :],
            "cwd": str(options.get("cwd") or Path.cwd()),
            "env": options["env"],
        }
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(self.parent.launcher_address)
                connection.sendall(json.dumps(request).encode() + b"\n")
                with connection.makefile() as reply:
                    pid = int(reply.readline())
        except (OSError, ValueError):
            return await super().launch_kernel(cmd, **options)
        self.process, self.pid, self.pgid = _ForkedProcess(pid), pid, pid  # type: ignore[assignment]
        return self.connection_info


class KernelManager(AsyncKernelManager):
    """Starts this interpreter, whichever kernels the user has installed."""

    #: A ``Launcher``'s address, or None for a plain start.
    launcher_address: str | None = None

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=[*_PROGRAM, "-f", "{connection_file}"], language="python")

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        self._folder = _socket_folder()
        self.connection_file = str(Path(self._folder.name) / "kernel.json")
        if os.name == "posix":  # two kernels that start at once can be given one port, but not one file
            self.transport, self.ip = "ipc", f"{self._folder.name}/socket"
        if self.launcher_address:
            self.provisioner = _ForkingProvisioner(kernel_spec=self.kernel_spec, parent=self)
        await super().start_kernel(**options)

    async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
        await super().cleanup_resources(restart)
        self._folder.cleanup()

    def kill(self) -> None:
        """End the kernel at once. Any thread may call this."""
        if process := getattr(self.provisioner, "process", None):
            process.kill()
