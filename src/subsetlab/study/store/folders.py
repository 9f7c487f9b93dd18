"""Run folders on disk. A folder is written aside and renamed, so it appears whole or not at all."""

import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError, model_validator

from subsetlab.study.project import Project
from subsetlab.study.studies import Run

FORMAT = 2
RECORD, NOTEBOOK = "run.json", "notebook.ipynb"
_CONFLICT = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)
_NO_FILE = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


class MissingRun(FileNotFoundError):
    """The folder does not hold this run. The message continues a sentence that begins with the run's name."""


class DamagedRun(ValueError):
    """A file of the run cannot be read. The message names it."""


class _Fingerprints(BaseModel):
    data: dict[str, str]
    template: str
    modules: dict[str, str]
    package: str


class _Record(BaseModel):
    """The fields of ``run.json`` that its readers rely on."""

    format: int
    title: str
    template: str
    parameters: dict[str, Any]
    tables: list[str]
    data_checksum: str | None
    checksums: dict[str, str] = {}
    fingerprints: _Fingerprints | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.format == 2 and (self.fingerprints is None or set(self.checksums) != set(self.tables)):
            raise ValueError("a fingerprint or checksum is missing")
        return self


def checksum(text: bytes) -> str:
    """SHA-256 of a text file, whichever line ends git has given it."""
    if b"\r" in text:  # far quicker than looking for both bytes
        text = text.replace(b"\r\n", b"\n")
    return hashlib.sha256(text).hexdigest()


def folder_of(root: Path, run: Run) -> Path:
    return root.joinpath(run.study, run.name)


def portable(value: Any) -> Any:
    """Parameters as they are stored: JSON, with an absolute path cut to its file's name."""
    if isinstance(value, dict):
        return {key: portable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [portable(entry) for entry in value]
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def write_whole(project: Project, destination: Path, files: dict[str, bytes]) -> None:
    aside = project.runs / ".partial"
    aside.mkdir(parents=True, exist_ok=True)
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=aside) as scratch:
        (new := Path(scratch) / "new").mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        if destination.exists():
            destination.rename(Path(scratch) / "old")
        new.rename(destination)


def read_record(folder: Path) -> dict[str, Any]:
    """A run's ``run.json``, of any format so far. If it is damaged, a ``DamagedRun`` names the file."""
    path = folder / RECORD
    try:
        record = json.loads(path.read_bytes().decode("utf-8-sig"))
    except ValueError as error:
        raise DamagedRun(f"{path} is damaged: {error}") from error
    if isinstance(record, dict) and isinstance(record.get("format"), int) and record["format"] > FORMAT:
        raise DamagedRun(f"{path} has format {record['format']}; this subsetlab reads up to {FORMAT}")
    try:
        _Record.model_validate(record)
    except ValidationError as failure:
        first = failure.errors()[0]
        raise DamagedRun(": ".join([f"{path} is damaged", *map(str, first["loc"]), first["msg"]])) from None
    return record


def seconds_taken(record: dict[str, Any]) -> float:
    """A run's time on one core. Runs of 0.3.0 and earlier have only the clock's, which other work lengthens."""
    if record.get("template") == "cost":  # its jobs run in other processes, which its CPU time leaves out
        return record.get("seconds", 0.0)
    return record.get("cpu_seconds", record.get("seconds", 0.0))


def checked_record(root: Path, run: Run) -> dict[str, Any]:
    """The record of this very run. A ``MissingRun`` says why the folder holds none."""
    folder = folder_of(root, run)
    if _publishing_marker(root, run).exists():
        raise MissingRun("belongs to a --publish that did not finish, so old and new runs may be mixed")
    try:
        record = read_record(folder)
    except _NO_FILE:
        raise MissingRun("is missing") from None
    if record["template"] != run.template.name:
        raise MissingRun(f"was made by the template {record['template']!r}, not {run.template.name!r}")
    # A parameter that the template gained later had its default's behaviour when the run was made.
    stored = run.template.defaults | record["parameters"]
    for key, value in run.parameters.items():
        # Nearly all are equal as they are, and a chapter checks thousands of runs.
        if stored[key] != value and portable(stored[key]) != portable(value):
            raise MissingRun(f"was made with {key}={stored[key]!r}, not {portable(value)!r}")
    return record


def checked_table(folder: Path, record: dict[str, Any], name: str) -> bytes:
    """The bytes of a table. If they are not those that the run wrote, a ``DamagedRun`` names the file."""
    path = folder / f"{name}.csv"
    try:
        content = path.read_bytes()
    except _NO_FILE:
        raise MissingRun(f"has lost {path.name}") from None
    if "checksums" in record and record["checksums"].get(name) == checksum(content):
        return content
    # Format 1 has no checksums, so these signs are all that tells of damage there.
    if not content:
        raise DamagedRun(f"{path} is empty")
    if _CONFLICT.search(content):
        raise DamagedRun(f"{path} holds the markers of a merge conflict")
    if not content.endswith(b"\n"):
        raise DamagedRun(f"{path} is cut short")
    if "checksums" in record:
        raise DamagedRun(f"{path} was cut or changed after the run: its checksum differs")
    return content


def fault(root: Path, run: Run) -> str | None:
    """Why the stored folder is not this run's whole result, for a message; None if it is."""
    try:
        record = checked_record(root, run)
        for name in record["tables"]:
            checked_table(folder_of(root, run), record, name)
    except MissingRun as error:
        return str(error)
    except DamagedRun as error:
        return f"cannot be read: {error}"
    return None


def _publishing_marker(root: Path, run: Run) -> Path:
    return root.joinpath(run.study, f"{run.name}.unfinished")


def pending_marker(project: Project, run: Run) -> Path:
    """Exists from the moment that a run is asked for until it is stored, so an older result is not resumed."""
    return project.runs / ".pending" / run.study / run.name


def publish(project: Project, runs: list[Run], expected: list[Run]) -> None:
    """Copy the runs' tables to ``book/results``, and remove results that their studies no longer expect.

    Every run is marked until the last is copied. So if this is stopped, readers refuse the mixture.
    """
    for run in runs:
        if reason := fault(project.runs, run):
            raise ValueError(f"Nothing is published, as the run {run} {reason}.")
    markers = [_publishing_marker(project.results, run) for run in runs]
    for marker in markers:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    for run in runs:
        files = [path for path in folder_of(project.runs, run).iterdir() if path.suffix in (".csv", ".json")]
        contents = {path.name: path.read_bytes() for path in files}
        write_whole(project, folder_of(project.results, run), contents)
    for marker in markers:
        marker.unlink()
    published = set(map(str, runs))
    kept = {folder_of(project.results, run) for run in expected}
    for study in {run.study for run in runs}:
        if all(str(run) in published for run in expected if run.study == study):
            for record in list((project.results / study).glob(f"*/{RECORD}")):
                if record.parent not in kept:
                    shutil.rmtree(record.parent)
            for marker in list((project.results / study).glob("*.unfinished")):
                marker.unlink()
