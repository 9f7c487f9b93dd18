"""Whether git holds the code that a run reaches. Outside a git checkout, nothing is known."""

import os
import shutil
import subprocess
from collections.abc import Iterable

from subsetlab.study.project import Project
from subsetlab.study.store import fingerprints
from subsetlab.study.studies import Run


def commits_of(project: Project, runs: list[Run]) -> dict[str, str | None]:
    """For each run, the checkout's commit, with "+changes" if code that the run reaches differs from it."""
    commit = _git(project, "rev-parse", "--verify", "-q", "--short=12", "HEAD").strip()
    if not commit:
        return dict.fromkeys(map(str, runs))
    uncommitted = uncommitted_code(project, runs)
    return {str(run): f"{commit}+changes" if str(run) in uncommitted else commit for run in runs}


def uncommitted_code(project: Project, runs: Iterable[Run]) -> dict[str, set[str]]:
    """For each run that reaches any, the paths of the files of code that are new or changed since the last commit."""
    changed = _git(project, "diff", "--name-only", "--relative", "-z", "HEAD")
    new = _git(project, "ls-files", "--others", "--exclude-standard", "-z")
    paths = {(project.root / name).resolve(): name for name in (changed + new).split("\0") if name}
    found = {}
    for run in runs if paths else ():
        if names := {paths[file] for file in fingerprints.code_files(project, run) if file in paths}:
            found[str(run)] = names
    return found


def _git(project: Project, *arguments: str) -> str:
    if not shutil.which("git"):
        return ""
    done = subprocess.run(["git", *arguments], cwd=project.root, capture_output=True)
    return os.fsdecode(done.stdout)
