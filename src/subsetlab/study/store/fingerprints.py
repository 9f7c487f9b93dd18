"""What a run's numbers depend on besides its parameters: its data, its template, the user's code and ours."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from subsetlab.basics.sources import PACKAGE
from subsetlab.datasets import CATALOGUE, DATASETS, is_path
from subsetlab.names import listed
from subsetlab.study.project import Project
from subsetlab.study.store.dependencies import (
    REGISTRIES,
    Code,
    components,
    every_key,
    our_code,
    our_module,
    parse_module,
    registry_keys,
    source_file,
)
from subsetlab.study.store.folders import checksum
from subsetlab.study.store.users_code import IMPORTERS, loaded_files, stored_name, users_code
from subsetlab.study.studies import Run

Fingerprints = dict[str, Any]
CodeReader = Callable[[Project, frozenset[str], tuple[str, ...]], dict[str, set[Code]]]
#: Stands for a file that changed while the run was under way. It matches no file's fingerprint.
UNKNOWN = "unknown"
# How fingerprints are taken. Those of another scheme cannot be compared with today's.
_SCHEME = 3
# A template calls these parts of the package to show and to store results. They count only if other code needs them.
_PRESENTING = re.compile(r"subsetlab\.(chapter|league|report|study)\b")
# These keys of the catalogue do not say how a dataset is read. Its files count by their checksums alone.
_DESCRIPTIVE = ("title", "kind", "role", "family", "note", "credit", "cite", "files")
# With these, code can go through the datasets without naming any.
_DATASET_LISTS = ("CATALOGUE", "DATASETS", "TABLES")
_WORD = re.compile(r"\.?[^\W_]+(?:_[^\W_]+)*")
_MAGIC = re.compile(rb"^( *)[%!].*", re.MULTILINE)
_LENGTH = 16
# The digits for each module of ours. They only serve to name the one that changed, so a few will do.
_SHORT_LENGTH = 4


def take(project: Project, run: Run, also: Iterable[str] = ()) -> Fingerprints:
    """The fingerprints as they are now. ``also`` names the modules that a kernel imported, by their paths."""
    return take_in_detail(project, run, also)[0]


def take_in_detail(
    project: Project, run: Run, also: Iterable[str] = (), read_code: CodeReader = users_code
) -> tuple[Fingerprints, dict[str, str]]:
    """The fingerprints, and that of each module of ours."""
    template, named = _template_and_named(run)
    modules = read_code(project, named.imports, tuple(also))
    parts = [named, *(part for parts in modules.values() for part in parts)]
    imports = frozenset(name for part in parts for name in part.imports)
    if imports & IMPORTERS:
        imports |= {"subsetlab.template"}
    imports = frozenset(name for name in imports if name.startswith("subsetlab."))
    words = _words(project, {text for part in parts for text in part.strings}, imports)
    keys = frozenset(key for key in every_key(PACKAGE) if any(map(words.issuperset, _spellings(key))))
    ours = _our_fingerprints(PACKAGE, imports, keys)
    fingerprints = {
        "scheme": _SCHEME,
        "data": _data(project, run),
        "template": template,
        "modules": {name: _of_code(frozenset(modules[name])) for name in sorted(modules)},
        "package": _of_text("".join(ours.values()).encode()),
        "package_modules": " ".join(fingerprint[:_SHORT_LENGTH] for fingerprint in ours.values()),
    }
    return fingerprints, ours


def code_files(project: Project, run: Run) -> set[Path]:
    """The files of the template and of the modules that the run's numbers depend on, and the catalogue if it does."""
    taken, ours = take_in_detail(project, run)
    files = [run.template.path, *(project.root / name for name in taken["modules"])]
    files += filter(None, (source_file(PACKAGE.joinpath(*name.split(".")[1:])) for name in ours))
    if CATALOGUE.keys() & _strings(run.parameters):
        files.append(PACKAGE / "datasets" / "catalogue.toml")
    return {_resolved(file) for file in files}


_resolved = cache(Path.resolve)  # thousands of runs share their files


def data_file(project: Project, run: Run) -> Path | None:
    """The user's file that a run reads. A relative path starts at the project's root."""
    dataset = run.parameters.get("dataset")
    return project.locate(dataset) if isinstance(dataset, str) and is_path(dataset) else None


def imported_files(project: Project, run: Run) -> set[str]:
    """The user's modules that the run needs in order to start, even those that its numbers do not depend on."""
    _, named = _template_and_named(run)
    return set(loaded_files(project, named.imports))


def after_run(
    project: Project, run: Run, before: Fingerprints, imported: list[str], start: float
) -> Fingerprints:
    """The fingerprints to store, given those from before the run and the modules that its kernel imported.

    Of a file that changed meanwhile, nobody can say which version the run saw.
    """
    after, again = take(project, run, imported), take(project, run)
    if after["template"] != before["template"]:
        after["template"] = UNKNOWN
    for kind in ("data", "modules"):
        for name in after[kind]:
            if name in before[kind]:
                changed = again[kind].get(name) != before[kind][name]
            else:
                changed = name not in imported or (project.root / name).stat().st_mtime > start
            if changed:
                after[kind][name] = UNKNOWN
    return after


def why_stale(
    project: Project, run: Run, record: dict[str, Any], read_code: CodeReader = users_code
) -> str | None:
    """What has changed since the run was made; None if nothing has.

    A caller that asks about many runs at one moment can have their shared modules read once, through ``read_code``.
    """
    if "fingerprints" not in record:
        return "an older subsetlab stored no fingerprints, so a change cannot be ruled out"
    then = record["fingerprints"]
    if then.get("scheme") != _SCHEME:
        return "another version of subsetlab took its fingerprints, so a change cannot be ruled out"
    now, ours = take_in_detail(project, run, then["modules"], read_code)
    for kind in ("modules", "data"):
        for name in sorted({*then[kind], *now[kind]}):
            if then[kind].get(name) != now[kind].get(name):
                return f"{name} has changed"
    if then["template"] != now["template"]:
        return f"the code of {run.template.path.name} has changed"
    if then["package"] != now["package"]:
        known = then.get("package_modules", "").split()
        changed = [name for name in ours if ours[name][:_SHORT_LENGTH] not in known]
        return "subsetlab's own code has changed" + (f", in {listed(changed, most=3)}" if changed else "")
    return None


def _template_and_named(run: Run) -> tuple[str, Code]:
    """The template's fingerprint, and all the imports and strings of its code and of the run's parameters."""
    fingerprint, cells = _read_template(run.template.path.read_bytes())
    strings = {*cells.strings, *_strings(run.parameters), run.template.settings or ""}
    imports = {name for name in cells.imports | components(strings) if not _presents(name)}
    return fingerprint, Code(b"", frozenset(imports), frozenset(strings))


def _presents(dotted: str) -> bool:
    module_name, _, attribute = dotted.rpartition(".")
    module = our_module(PACKAGE, module_name)
    origins = module.passed_on[attribute].imports if module and attribute in module.passed_on else [dotted]
    return all(map(_PRESENTING.match, origins))


@lru_cache(maxsize=64)
def _read_template(content: bytes) -> tuple[str, Code]:
    """Its fingerprint, and its imports and strings. Those in the cell of parameters give way to the run's own."""
    bare, imports, strings = b"", set[str](), set[str]()
    for cell in json.loads(content)["cells"]:
        if cell["cell_type"] != "code":
            continue
        source = "".join(cell["source"]).encode()
        code = parse_module(source).body
        bare += code.bare
        # A line with a magic is no Python, and must not hide the cell's imports.
        python = code if code.imports else parse_module(_MAGIC.sub(rb"\1pass", source)).body
        if "parameters" not in cell["metadata"].get("tags", []):
            strings |= code.strings
        imports |= python.imports - components(code.strings)
    return _of_text(bare), Code(b"", frozenset(imports), frozenset(strings))


def _words(project: Project, strings: set[str], imports: frozenset[str]) -> set[str]:
    """The words and suffixes in the strings, and the suffixes of the files in the datasets and zips that they name."""
    words = {word for text in strings for word in _WORD.findall(text.lower())}
    if any(name.endswith(_DATASET_LISTS) for name in imports):
        words |= set(DATASETS)
    datasets = (words | strings) & CATALOGUE.keys()
    files = [file["name"] for name in datasets for file in CATALOGUE[name]["files"]]
    for text in strings:
        if text.lower().endswith(".zip"):
            with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(project.locate(text)) as archive:
                files += archive.namelist()
    return words | {suffix for file in files for suffix in re.findall(r"\.\w+", file.lower())}


@cache
def _spellings(key: str) -> list[set[str]]:
    """The words that name a key. Code may also put it together from two halves, as f"plain_{loss}" does."""
    halved = [f"{key[:place]} {key[place:]}" for place, letter in enumerate(key) if letter == "_"]
    return [set(_WORD.findall(text.lower())) for text in (key, *halved)]


@cache
def _our_fingerprints(folder: Path, imports: frozenset[str], keys: frozenset[str]) -> dict[str, str]:
    """For each module of ours. Code that holds a registry or a whole module can look up any key in its reach."""
    endings = (".*", *(f".{name}" for name in REGISTRIES.values()))
    whole = frozenset(name for name in imports if name.endswith(endings) or our_module(folder, name))
    keys |= registry_keys(our_code(folder, whole, every_key(folder)))
    reached = our_code(folder, imports, keys)
    modules = {module.name: _of_code(frozenset(parts)) for module, parts in reached.items()}
    return {name: _of_text(f"{name} {modules[name]}".encode()) for name in sorted(modules)}


@lru_cache(maxsize=1024)
def _of_code(parts: frozenset[Code]) -> str:
    return _of_text(b"".join(sorted(part.bare for part in parts)))


def _of_text(content: bytes) -> str:
    return checksum(content)[:_LENGTH]


@lru_cache(maxsize=256)
def _of_data(path: Path, *_version: int) -> str:
    """Cached by the file's times and size, as many runs read one large file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for entry in value.items() if isinstance(value, dict) else value:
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
        # Path.is_file raises on a long sentence.
        if is_path(text) and os.path.isfile(path := project.locate(text)):  # noqa: PTH113
            for file in filter(None, [path, label_file(path)]):
                status = file.stat()
                version = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
                found[stored_name(project, file, file.name)] = _of_data(file, *version)
    return found
