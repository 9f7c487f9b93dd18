"""Where each run is read from, when a reader's runs are laid over the published ones."""

import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from subsetlab.study.project import Project
from subsetlab.study.store import fingerprints, folders
from subsetlab.study.studies import Run, overridden, parse_assignment, read_study, study_names


@dataclass(frozen=True)
class Place:
    """A run as it is stored: among the local or the published ones, and with which parameters."""

    project: Project
    run: Run
    is_local: bool

    @cached_property
    def root(self) -> Path:
        return self.project.runs if self.is_local else self.project.results

    @cached_property
    def folder(self) -> Path:
        return folders.folder_of(self.root, self.run)

    @cached_property
    def is_own(self) -> bool:
        """Whether it is another run than the one that subsetlab ships."""
        if self.is_local:
            return True
        shipped = Project.packaged().results
        return self.root != shipped and _record_lines(self.root, self.run) != _record_lines(shipped, self.run)

    @cached_property
    def why_stale(self) -> str | None:
        """What has changed since the reader made this run. The shipped runs are the book's record, and stand."""
        if not self.is_own or folders.fault(self.root, self.run):
            return None
        return fingerprints.why_stale(self.project, self.run, folders.read_record(self.folder))

    def is_filled(self) -> bool:
        """A damaged run counts, so that reading it is an error and no other takes its place in silence."""
        try:
            with suppress(folders.DamagedRun):
                folders.checked_record(self.root, self.run)
        except folders.MissingRun:
            return False
        return True


def local_place(project: Project, run: Run, changes: list[str]) -> Place:
    """A run made with the ``changes`` comes first, then one made as it is, then the published one."""
    changed = Place(project, overridden(run, changes), is_local=True)
    plain = Place(project, run, is_local=True)
    published = Place(project, run, is_local=False)
    return next((place for place in (changed, plain, published) if place.is_filled()), plain)


def changes_of(runs: list[Run], changes: list[str]) -> list[str]:
    """Those of the changes that these runs have a parameter for."""
    known = {name for run in runs for name in run.parameters}
    return [change for change in changes if parse_assignment(change)[0] in known]


def why_redo(project: Project, run: Run, keep_stale: bool = False) -> str | None:
    """Why ``book/runs`` holds no current result of this run; None if it does."""
    if folders.pending_marker(project, run).exists():
        return "the last attempt did not finish"
    if fault := folders.fault(project.runs, run):
        return f"the stored run {fault}"
    return None if keep_stale else Place(project, run, is_local=True).why_stale


def check_changes(project: Project, changes: list[str]) -> None:
    """Refuse changes with which no run was made, as the book would then look as if they had no effect."""
    runs = [run for study in study_names(project) for run in read_study(project, study) if not run.quick]
    changed = [run for run in runs if local_place(project, run, changes).run.overridden]
    if len(changes_of(changed, changes)) < len(changes):
        flags = shlex.join(word for change in changes for word in ("--set", change))
        raise ValueError(f"No run in book/runs was made with just {flags}. Use the flags that `run` had.")


def _record_lines(root: Path, run: Run) -> list[bytes]:
    path = folders.folder_of(root, run) / folders.RECORD
    return path.read_bytes().splitlines() if path.is_file() else []
