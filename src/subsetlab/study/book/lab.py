"""Open the chapters and templates in JupyterLab."""

import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from subsetlab.study.project import Project


def open_lab(project: Project, options: list[str]) -> NoReturn:
    """Become JupyterLab in the project's folder, set to open Markdown files as notebooks."""
    if not (find_spec("jupyterlab") and find_spec("jupytext")):
        raise ValueError("JupyterLab and jupytext are not installed. Run: pip install jupyterlab jupytext")
    folders = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).parent)]  # ours holds labconfig/
    environment = os.environ | {"JUPYTER_CONFIG_PATH": os.pathsep.join(filter(None, folders))}
    environment["PYTHONPATH"] = project.environment()["PYTHONPATH"]  # whatever a chapter imports first
    os.chdir(project.root)
    command = [sys.executable, "-m", "jupyterlab", *options]
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches both, and is for JupyterLab to answer.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
