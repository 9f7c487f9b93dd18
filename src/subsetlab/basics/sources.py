"""Read Python source without running it: what it imports, and what it says apart from comments and layout."""

import ast
import json
import site
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
# The fields of a syntax tree that hold statements. No other can hold an import.
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


@cache
def is_library(path: Path) -> bool:
    """Whether a file belongs to Python or to an installed library other than ours, which nobody edits."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return not path.is_relative_to(PACKAGE) and any(path.is_relative_to(folder) for folder in folders)


def reached_files(
    modules: Iterable[str], find: Callable[[str], Path | None], parents: bool
) -> dict[str, Path]:
    """The files of these modules and of all that they import, by name. Where ``find`` gives None, the walk ends.

    With ``parents``, a module also leads to its package's ``__init__``, which runs before it.
    """
    files, seen, waiting = {}, set(), list(modules)
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        if parents:
            waiting.append(name.rpartition(".")[0])
        if path := find(name):
            files[name] = path
            package = name if path.name == "__init__.py" else name.rpartition(".")[0]
            waiting += imports(path.read_bytes(), package)
    return files


@lru_cache(maxsize=1024)
def imports(source: str | bytes, package: str = "") -> frozenset[str]:
    """Every module that the code may import, inside functions too."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return frozenset()
    names = set()
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = source_module(node, package)
            names |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
    return frozenset(names)


def source_module(node: ast.ImportFrom, package: str) -> str:
    """The full name of the module in ``from module import``, which may be relative to ``package``."""
    parents = package.split(".")
    start = parents[: len(parents) + 1 - node.level] if node.level else []
    return ".".join(filter(None, [*start, node.module]))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Many times faster than ``ast.walk``, which matters as every import of a kernel comes here."""
    for block in _BLOCKS:
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements(statement)


def bare_code(nodes: Iterable[ast.AST]) -> bytes:
    """Syntax trees without docstrings, in a form that no version of Python changes. Empty if there is no code."""
    return "".join(map(json.dumps, _plain(list(nodes)))).encode()


def _plain(node: Any) -> Any:
    if isinstance(node, list):
        return [_plain(item) for item in node if not _does_nothing(item)]
    if isinstance(node, ast.Constant):
        return [ascii(node.value)]
    if isinstance(node, ast.JoinedStr):  # some versions pad an f-string with empty text
        parts = [part for part in node.values if not (isinstance(part, ast.Constant) and part.value == "")]
        return {"JoinedStr": _plain(parts)}
    if isinstance(node, ast.AST):
        fields = {name: _plain(value) for name, value in sorted(ast.iter_fields(node))}
        # A field that a later version of Python adds is empty in code that an earlier one can read.
        return {type(node).__name__: {name: value for name, value in fields.items() if value}}
    return node


def _does_nothing(node: Any) -> bool:
    """A docstring, or the ``pass`` that takes its place."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return isinstance(node.value.value, str)
    return isinstance(node, ast.Pass)
