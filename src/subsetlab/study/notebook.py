"""The two calls that a template makes: read its parameters, and hand over its tables."""

import json
import os
import re
import site
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pandas as pd

import subsetlab.compiled.cache  # noqa: F401 (before any module of the user's compiles a kernel)
from subsetlab.basics.settings import Settings
from subsetlab.datasets import Dataset, is_path
from subsetlab.study.project import Project
from subsetlab.study.templates import assignments

S = TypeVar("S", bound=Settings)
OUTPUT = "SUBSETLAB_OUTPUT"
ROOT = "SUBSETLAB_ROOT"
SUMMARY = "saved.json"


def read_parameters(settings: type[S], namespace: Mapping[str, Any]) -> S:
    """Check the notebook's parameters; pass ``globals()``.

    papermill only warns of a name that the notebook lacks. So the latest cell that starts with
    "# Parameters", which is papermill's or the one edited by hand, is searched for strangers too.
    A dataset's relative path starts at the project's root, wherever the notebook is run, as in a study.
    """
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters")]
    names = [*(assignments(cells[-1]) if cells else ()), *settings.model_fields]
    values = {name: namespace[name] for name in names if name in namespace}
    project = Project.around()
    if project is None:  # a template also runs outside any study
        return settings.parse(values)
    project.allow_imports()  # so that module:attribute also works by hand
    dataset = values.get("dataset")
    if isinstance(dataset, str) and is_path(dataset) and Path.cwd() != project.root:
        only_here = Path(dataset).is_file() and not project.locate(dataset).is_file()
        if not only_here:
            values["dataset"] = str(project.locate(dataset))
    return settings.parse(values)


def _imported_from(root: Path) -> list[str]:
    """The files below ``root`` that this kernel has imported, apart from libraries installed there."""
    libraries = [Path(__file__).parents[1], Path(os.__file__).parent, *map(Path, site.getsitepackages())]
    names = [
        vars(module).get("__file__")
        for module in list(sys.modules.values())
        if isinstance(module, ModuleType)
    ]
    paths = [Path(name) for name in names if isinstance(name, str) and name.startswith(f"{root}{os.sep}")]
    return [
        path.relative_to(root).as_posix()
        for path in paths
        if not any(path.is_relative_to(folder) for folder in libraries)
    ]


def save(tables: Mapping[str, pd.DataFrame], data: Dataset | None = None) -> None:
    """Write the tables to the folder in ``SUBSETLAB_OUTPUT``. By hand, without one, nothing is stored."""
    if OUTPUT not in os.environ:
        return
    folder = Path(os.environ[OUTPUT])
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if not re.fullmatch(r"[\w-]+", name):
            raise ValueError(f"A table's name becomes a file's, so it is one word; got {name!r}.")
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.7g", lineterminator="\n")
    summary: dict[str, Any] = {"tables": list(tables), "data_checksum": data.checksum() if data else None}
    used = os.times()
    summary["kernel_seconds"] = used.user + used.system + used.children_user + used.children_system
    summary["loaded_modules"] = [name for name in list(sys.modules) if "." not in name]
    if ROOT in os.environ:
        summary["imported"] = _imported_from(Path(os.environ[ROOT]))
    (folder / SUMMARY).write_text(json.dumps(summary))
