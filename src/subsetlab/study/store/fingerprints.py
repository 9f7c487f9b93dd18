"""What a run's numbers depend on besides its parameters: its data, its template, the user's code and ours."""

import hashlib
import importlib.util
import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from subsetlab.basics.sources import PACKAGE, bare_code, imported_names, imports, is_library, reached_files
from subsetlab.datasets import CATALOGUE, is_path
from subsetlab.study.project import Project
from subsetlab.study.store.folders import checksum
from subsetlab.study.studies import Run
from subsetlab.study.templates import code_cells

Fingerprints = dict[str, Any]
#: Stands for a file that changed while the run was under way. It matches no file's fingerprint.
UNKNOWN = "unknown"
# How fingerprints are taken. Those of another scheme cannot be compared with today's.
_SCHEME = 2
# A template calls these parts of the package to show and to store results. They count only if other code needs them.
_PRESENTING = re.compile(r"subsetlab\.(chapter|league|report|study)\b")
# These keys of the catalogue do not say how a dataset is read. Its files count by their checksums alone.
_DESCRIPTIVE = ("kind", "role", "family", "note", "credit", "cite", "files")
# These modules gather names from all over the package. A run depends only on those that it takes.
_DOORS = ("chapter", "template")
_COMPONENT = re.compile(r"([\w.]+):([\w.]+)")
_MAGIC = re.compile(r"^( *)[%!].*", re.MULTILINE)
_LENGTH = 16


def take(project: Project, run: Run, also: Iterable[str] = ()) -> Fingerprints:
    """The fingerprints as they are now. ``also`` names further modules, by their paths in the project."""
    cells = code_cells(run.template.path)
    named = [*_strings(run.parameters), run.template.settings or ""]
    components = [match for text in named if (match := _COMPONENT.fullmatch(text))]
    modules = _behind_doors({name for match in components for name in (match[1], f"{match[1]}.{match[2]}")})
    for cell in cells:
        modules |= {name for name in _behind_doors(_cell_imports(cell)) if not _PRESENTING.match(name)}
    users = reached_files(modules, partial(_find_users, project), parents=True)
    files = {_label(project, path, name): path for name, path in users.items()}
    files |= {name: project.root / name for name in also if (project.root / name).is_file()}
    sources = {name: path.read_bytes() for name, path in sorted(files.items())}
    modules |= {name for source in sources.values() for name in _behind_doors(imports(source))}
    return {
        "scheme": _SCHEME,
        "data": _data(project, run),
        "template": _of_text(b"".join(map(bare_code, cells))),
        "modules": {name: _of_text(bare_code(source)) for name, source in sources.items()},
        "package": _package(PACKAGE, frozenset(name for name in modules if name.startswith("subsetlab."))),
    }


def after_run(
    project: Project, run: Run, before: Fingerprints, imported: list[str], start: float
) -> Fingerprints:
    """The fingerprints to store, given those from before the run and the modules that its kernel imported.

    Of a file that changed meanwhile, nobody can say which version the run saw.
    """
    after = take(project, run, imported)
    if after["template"] != before["template"]:
        after["template"] = UNKNOWN
    for kind in ("data", "modules"):
        for name, fingerprint in after[kind].items():
            if name in before[kind]:
                changed = fingerprint != before[kind][name]
            else:
                changed = name not in imported or (project.root / name).stat().st_mtime > start
            if changed:
                after[kind][name] = UNKNOWN
    return after


def why_stale(project: Project, run: Run, record: dict[str, Any]) -> str | None:
    """What has changed since the run was made; None if nothing has."""
    if "fingerprints" not in record:
        return "an older subsetlab stored no fingerprints, so a change cannot be ruled out"
    then = record["fingerprints"]
    if then.get("scheme") != _SCHEME:
        return "another version of subsetlab took its fingerprints, so a change cannot be ruled out"
    now = take(project, run, then["modules"])
    for kind in ("modules", "data"):
        for name in sorted({*then[kind], *now[kind]}):
            if then[kind].get(name) != now[kind].get(name):
                return f"{name} has changed"
    if then["template"] != now["template"]:
        return f"the code of {run.template.path.name} has changed"
    if then["package"] != now["package"]:
        return "subsetlab's own code has changed"
    return None


def _behind_doors(imported: Collection[str]) -> set[str]:
    """The imports, with each name that comes through a door replaced by the module that the door has it from."""
    found = set(imported)
    for door in _DOORS:
        taken = {name for name in imported if name.startswith(f"subsetlab.{door}.")}
        if not taken or "subsetlab" in imported:  # code that imports the door itself may use any of its names
            continue
        offered = imported_names((PACKAGE / f"{door}.py").read_bytes())
        found -= {f"subsetlab.{door}", *taken}
        found |= {offered.get(name.split(".")[2], f"subsetlab.{door}") for name in taken}
    return found


def _cell_imports(cell: str) -> frozenset[str]:
    """A line with a magic is no Python, and must not hide the cell's imports."""
    return imports(cell) or imports(_MAGIC.sub(r"\1pass", cell))


def _of_text(content: bytes) -> str:
    return checksum(content)[:_LENGTH]


@lru_cache(maxsize=256)
def _of_data(path: Path, *_version: int) -> str:
    """Cached by the file's times and size, as many runs read one large file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]


@cache  # our code is imported once for all the runs of a command
def _package(folder: Path, modules: frozenset[str]) -> str:
    """Of these modules of ours, and of all that they import."""
    files = reached_files(modules, partial(_find_ours, folder), parents=True)
    return _of_text(b"".join(name.encode() + _our_code(files[name]) for name in sorted(files)))


@cache
def _our_code(path: Path) -> bytes:
    return bare_code(path.read_bytes())


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _strings(entry)


def _data(project: Project, run: Run) -> dict[str, str]:
    """Each file that a parameter names. A public dataset is known by its entry in the catalogue."""
    from subsetlab.datasets.formats.arff import label_file

    found: dict[str, str] = {}
    for text in _strings(run.parameters):
        if text in CATALOGUE:
            found |= {file["name"]: file["sha256"][:_LENGTH] for file in CATALOGUE[text]["files"]}
            entry = {key: value for key, value in CATALOGUE[text].items() if key not in _DESCRIPTIVE}
            found[f"the catalogue's entry for {text}"] = _of_text(json.dumps(entry, sort_keys=True).encode())
        path = project.locate(text)
        if is_path(text) and os.path.isfile(path):  # noqa: PTH113, as Path.is_file raises on a long sentence
            for file in filter(None, [path, label_file(path)]):
                status = file.stat()
                version = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
                found[_label(project, file, file.name)] = _of_data(file, *version)
    return found


def _label(project: Project, path: Path, otherwise: str) -> str:
    """A stored name holds no absolute path."""
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else otherwise


def _source(stem: Path) -> Path | None:
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def _find_ours(folder: Path, name: str) -> Path | None:
    """The package's own ``__init__`` is left out, as a new version number changes no result."""
    top, *inner = name.split(".")
    return _source(folder.joinpath(*inner)) if top == "subsetlab" and inner else None


def _find_users(project: Project, name: str) -> Path | None:
    """The source of a module of the user's, found without running any of it."""
    top, *inner = name.split(".")
    if not top or top == "subsetlab" or top in sys.stdlib_module_names:
        return None
    stems = [folder / top for folder in project.import_folders]
    if spec := importlib.util.find_spec(top):  # on PYTHONPATH, or installed with `pip install -e`
        package_folders = [Path(folder) for folder in spec.submodule_search_locations or []]
        stems += package_folders or [Path(spec.origin or top).with_suffix("")]
    paths = (_source(stem.joinpath(*inner)) for stem in stems)
    return next((path for path in paths if path and not is_library(path)), None)
