"""Find the user's modules that a run depends on."""

import importlib.util
import sys
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from pathlib import Path

from subsetlab.basics.sources import is_library, reached_files
from subsetlab.study.project import Project
from subsetlab.study.store.dependencies import Code, Module, parse_module, reach, read_module, source_file

#: With these, code can get at a module that none of its imports names.
IMPORTERS = {"subsetlab", "importlib", "importlib.import_module", "pkgutil", "pkgutil.resolve_name"}


def users_code(project: Project, imports: frozenset[str], also: Iterable[str]) -> dict[str, set[Code]]:
    """The parts that count of each module, by its path. ``also`` has the paths of those that a kernel loaded.

    A module that is only loaded does not count, unless there is a sign of an import that cannot be followed.
    """
    paths: dict[str, Path] = {}

    @cache
    def read(name: str) -> Module | None:
        path = _find(project, name)
        return read_module(name, paths.setdefault(name, path)) if path else None

    modules: dict[str, set[Code]] = {}
    for module, parts in reach(imports, read).items():
        modules.setdefault(stored_name(project, paths[module.name], module.name), set()).update(parts)
    imports = imports.union(*(part.imports for parts in modules.values() for part in parts))
    others = {
        name: project.root / name for name in also if name not in modules and (project.root / name).is_file()
    }
    if others or imports & IMPORTERS:
        loaded = loaded_files(project, imports)
        if others.keys() - loaded.keys() or imports & IMPORTERS:
            return {name: {parse_module(path.read_bytes()).body} for name, path in (loaded | others).items()}
    return modules


def loaded_files(project: Project, imports: Iterable[str]) -> dict[str, Path]:
    """All the user's modules that Python loads for these imports."""
    files = reached_files(imports, partial(_find, project), parents=True)
    return {stored_name(project, path, name): path for name, path in files.items()}


def stored_name(project: Project, path: Path, otherwise: str) -> str:
    """A stored name holds no absolute path."""
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else otherwise


def _find(project: Project, name: str) -> Path | None:
    """The source of a module of the user's, found without running any of it."""
    top, *inner = name.split(".")
    if not top or top == "subsetlab" or top in sys.stdlib_module_names:
        return None
    stems = [*(folder / top for folder in project.import_folders), *_stems_elsewhere(top, *sys.path)]
    paths = (source_file(stem.joinpath(*inner)) for stem in dict.fromkeys(stems))
    return next((path for path in paths if path and not is_library(path)), None)


@lru_cache(maxsize=256)
def _stems_elsewhere(top: str, *_search_path: str) -> list[Path]:
    """Where a module on PYTHONPATH lies, or one that was installed with ``pip install -e``."""
    if not (spec := importlib.util.find_spec(top)):
        return []
    package_folders = [Path(folder) for folder in spec.submodule_search_locations or []]
    stems = package_folders or [Path(spec.origin or top).with_suffix("")]
    return [stem for stem in stems if not is_library(stem)]
