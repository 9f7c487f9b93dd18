"""The book imports only documented names, so that a copy survives an upgrade. The package declares its imports."""

import ast
import importlib
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from subsetlab.basics.sources import PACKAGE, imports
from subsetlab.study import lint, templates
from subsetlab.study.project import Project

PROJECT = Project.packaged()
REFERENCE = (PROJECT.book / "manual" / "api.md").read_text("utf-8")
NOTEBOOKS = sorted(PROJECT.book.glob("notebooks/*.ipynb"))


def code_of(path):
    if path.suffix == ".ipynb":
        return "\n".join(templates.code_cells(path))
    text = path.read_text("utf-8")
    return text if path.suffix == ".py" else "\n".join(code for _, code in lint.code_cells(text))


def taken_from_us(path):
    """Each module and name, also of a module's attribute as in ``selectors.MCFS``."""
    nodes = list(ast.walk(ast.parse(code_of(path))))
    assert not [node for node in nodes if isinstance(node, ast.Import) and "subsetlab" in ast.unparse(node)]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "subsetlab":
            modules = {alias.name for alias in node.names}
            for used in nodes:
                if isinstance(used, ast.Attribute) and ast.unparse(used.value) in modules:
                    yield f"subsetlab.{ast.unparse(used.value)}", used.attr
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("subsetlab."):
            yield from ((node.module, alias.name) for alias in node.names)


def is_documented(module, name):
    if re.search(rf"{re.escape(module)}\.{name}\b", REFERENCE):
        return True
    is_whole = f"automodule:: {module}\n" in REFERENCE
    is_in_a_table = module in ("subsetlab.chapter", "subsetlab.template") and f"`{name}`" in REFERENCE
    return (is_whole or is_in_a_table) and name in importlib.import_module(module).__all__


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_template_imports_from_one_module(path):
    assert {module for module, _ in taken_from_us(path)} == {"subsetlab.template"}
    settings = templates.Template.read(PROJECT.book, path.stem).settings
    assert settings.startswith("subsetlab.template:") or not settings.startswith("subsetlab")


def test_the_book_imports_only_what_the_reference_describes():
    pages = [*NOTEBOOKS, *PROJECT.book.glob("extensions/**/*.py"), *PROJECT.book.glob("chapters/*.md")]
    taken = {pair for path in [*pages, PROJECT.book / "index.md"] for pair in taken_from_us(path)}
    assert ("subsetlab.selectors", "MCFS") in taken
    assert sorted(pair for pair in taken if not is_documented(*pair)) == []
    assert not is_documented("subsetlab.protocols.folds", "draw_folds")


@pytest.mark.parametrize("door", ["subsetlab.chapter", "subsetlab.template"])
def test_the_reference_describes_every_name_of_a_door(door):
    assert [name for name in importlib.import_module(door).__all__ if not is_documented(door, name)] == []


def test_every_library_that_the_package_imports_is_declared():
    def plain(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((PROJECT.root / "pyproject.toml").read_text())["project"]
    declared = set(map(plain, project["dependencies"])) | {"dask", "distributed"}  # those two are an extra's
    imported = {
        name.partition(".")[0] for path in PACKAGE.rglob("*.py") for name in imports(path.read_bytes())
    }
    providers = packages_distributions()
    libraries = imported - {"subsetlab", *sys.stdlib_module_names}
    assert [name for name in libraries if not declared.intersection(map(plain, providers[name]))] == []
