"""What the import contracts cannot say about the layout of the package and of the book's code.

The book imports only documented names, so that a copy survives an upgrade.
"""

import ast
import configparser
import graphlib
import importlib
import pkgutil
import re
import symtable
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import nbformat
import pytest

from subsetlab.basics.sources import PACKAGE, imports
from subsetlab.study import lint, templates
from subsetlab.study.project import Project

PROJECT = Project.packaged()
REFERENCE = (PROJECT.book / "manual" / "api.md").read_text("utf-8")
NOTEBOOKS = sorted(PROJECT.book.glob("notebooks/*.ipynb"))
EXTENSIONS = PROJECT.book / "extensions"


def code_of(path):
    if path.suffix == ".ipynb":
        cells = nbformat.read(path, as_version=4).cells
        return "\n".join(cell.source for cell in cells if cell.cell_type == "code")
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
    assert not is_documented("subsetlab.protocols.loop", "Row")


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


@pytest.fixture(scope="module")
def graph():
    """Of the package and the book's topics, with the imports inside functions."""
    topics = [path.parent.name for path in EXTENSIONS.glob("*/__init__.py")]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXTENSIONS)
        return grimp.build_graph("subsetlab", *topics, cache_dir=None)


def test_no_modules_import_each_other_in_a_circle(graph):
    imported = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    graphlib.TopologicalSorter(imported).prepare()  # which raises an error that lists the circle


def test_no_module_makes_up_its_attributes():
    """A module's ``__getattr__`` would hide an import from the contracts and from the fingerprints."""
    paths = [*PACKAGE.rglob("*.py"), *EXTENSIONS.rglob("*.py")]
    assert [path for path in paths if "__getattr__" in names_at_top(path)] == []


def names_at_top(path):
    return symtable.symtable(path.read_text("utf-8"), path.name, "exec").get_identifiers()


def test_every_room_stands_on_one_side_of_the_wall_and_no_import_is_exempt():
    contracts = configparser.ConfigParser()
    contracts.read(PROJECT.root / ".importlinter")
    wall = contracts["importlinter:contract:wall"]
    named = f"{wall['source_modules']} {wall['forbidden_modules']}".split()
    rooms = [f"subsetlab.{room.name}" for room in pkgutil.iter_modules([PACKAGE])]
    assert sorted(name for name in named if name.startswith("subsetlab.")) == sorted(rooms)
    assert [key for section in contracts.values() for key in section if "ignore" in key] == []


def test_all_of_the_books_code_lies_in_topics():
    folders = {path.parent for path in EXTENSIONS.rglob("*.py")}
    assert EXTENSIONS not in folders
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []


def test_what_makes_stored_numbers_imports_nothing_that_reads_or_judges_them(graph):
    """Or else an edit to a figure or to a claim would make runs stale."""

    def parts(*names):
        ours = (module for module in graph.modules if not module.startswith("subsetlab"))
        return {module for module in ours if set(module.split(".")[1:2]) & set(names)}

    experiments, readers = parts("experiment"), parts("results", "claims")
    assert {"benchmark.experiment", "needed.experiment.entrants"} <= experiments and "bias.claims" in readers
    reached = {module: graph.find_upstream_modules(module) & readers for module in experiments}
    assert {module: found for module, found in reached.items() if found} == {}
