"""Execute one template with papermill, in a kernel of its own, and return what it made."""

import contextlib
import json
import logging
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import papermill

from subsetlab.study.notebook import OUTPUT, ROOT, SUMMARY
from subsetlab.study.project import Project
from subsetlab.study.run import machine
from subsetlab.study.run.kernels import KernelManager, Launcher

_live: set[KernelManager] = set()
stopping = threading.Event()
# papermill logs an error for each kernel that dies. That is no news while we are ending them ourselves.
logging.getLogger("papermill").addFilter(lambda record: not stopping.is_set())


@dataclass
class Execution:
    """The executed notebook, with either an error, or the tables and the facts of their making."""

    notebook: bytes = b""
    error: str | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


@contextlib.contextmanager
def kernel_threads(count: int, launcher: Launcher | None = None) -> Iterator[ThreadPoolExecutor]:
    """Threads to call ``execute`` in. Whatever ends the block early, such as Ctrl-C, ends all their kernels."""
    with ThreadPoolExecutor(count) as pool:
        try:
            yield pool
        except BaseException:
            stopping.set()
            pool.shutdown(wait=False, cancel_futures=True)
            for manager in list(_live):
                manager.kill()
            if launcher:  # it may still be importing, while threads wait for their kernels
                launcher.close()
            pool.shutdown()
            stopping.clear()
            raise


def execute(
    template: Path,
    parameters: dict[str, Any],
    root: Path,
    extra: dict[str, str] | None = None,
    launcher: Launcher | None = None,
) -> Execution:
    """Run a template with ``root`` as its working directory. Safe to call from several threads.

    A ``launcher`` saves the imports of every notebook but the first.
    """
    if threading.current_thread() is threading.main_thread():  # here nbclient would take Ctrl-C for itself
        with kernel_threads(1) as pool:
            return pool.submit(execute, template, parameters, root, extra, launcher).result()
    with tempfile.TemporaryDirectory(prefix="subsetlab-") as scratch:
        output, executed = Path(scratch) / "tables", Path(scratch) / "notebook.ipynb"
        environment = Project(root).environment() | {OUTPUT: str(output), ROOT: str(root)} | (extra or {})
        managers = []

        class Manager(KernelManager):
            launcher_address = launcher.address if launcher else None

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                if stopping.is_set():
                    raise InterruptedError("stopped")
                managers.append(self)
                _live.add(self)
                # Whatever a kernel prints is in its notebook already.
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                await super().start_kernel(**options | quiet | {"env": environment, "cwd": str(root)})
                if stopping.is_set():  # it came while there was no process to kill
                    self.kill()

        clock_start, cpu_start = time.perf_counter(), time.thread_time()
        error = None
        try:
            papermill.execute_notebook(
                _literal(template),
                _literal(executed),
                parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
                shutdown_kernel="immediate",
                kernel_manager_class=Manager,
            )
        except papermill.PapermillExecutionError as failure:
            error = f"{failure.ename}: {failure.evalue}"
        except Exception as failure:  # such as a kernel that died; it must not stop the other runs
            error = f"{type(failure).__name__}: {failure}"
        finally:
            _live.difference_update(managers)
        notebook = executed.read_bytes() if executed.is_file() else b""
        # After an interrupt papermill marks every cell completed, so only the saved tables prove an end.
        if error or not (output / SUMMARY).is_file():
            return Execution(notebook, error or "The notebook ended without calling save().")
        facts = json.loads((output / SUMMARY).read_text())
        cpu_seconds = facts.pop("kernel_seconds") + time.thread_time() - cpu_start
        facts["seconds"] = round(time.perf_counter() - clock_start, 1)
        facts["cpu_seconds"] = round(cpu_seconds, 1)
        facts["versions"] = machine.versions(facts.pop("loaded_modules"))
        facts["hardware"] = machine.hardware()
        return Execution(
            notebook, None, {path.name: path.read_bytes() for path in output.glob("*.csv")}, facts
        )


def _literal(path: Path) -> str:
    """papermill reads a path as a format string, in which a brace stands for itself only if it is doubled."""
    return str(path).replace("{", "{{").replace("}", "}}")
