"""The code that some imports depend on, found without running any of it.

A module counts as a whole, with all that it imports. There are two exceptions. A name that a module only passes on
leads to where it comes from, and to nothing else. And an entry of a registry counts only if its key is named.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import accumulate
from pathlib import Path

from subsetlab.basics.sources import bare_code, source_module

#: The tables in which subsetlab looks up a short name or a suffix, by their modules.
REGISTRIES = {
    "subsetlab.selectors": "SELECTORS",
    "subsetlab.objectives": "OBJECTIVES",
    "subsetlab.judges": "JUDGES",
    "subsetlab.select.tasks": "MODELS",
    "subsetlab.datasets": "GENERATORS",
    "subsetlab.datasets.formats": "FORMATS",
}
# These fields of a registry's entry are for a reader, and change no number.
_FOR_READERS = ("title", "description", "by_task", "benchmarked")
_COMPONENT = re.compile(r"\w[\w.]*:[\w.]+")


@dataclass(frozen=True)
class Code:
    """A part of a module. Its ``imports`` are dotted names, of a module or of an attribute of one."""

    bare: bytes
    imports: frozenset[str] = frozenset()
    strings: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Module:
    name: str
    #: All but the parts below.
    body: Code
    #: The import of each name that it can pass on.
    passed_on: dict[str, Code] = field(default_factory=dict)
    #: The entries of its registry.
    entries: dict[str, Code] = field(default_factory=dict)


Find = Callable[[str], Module | None]
Reached = dict[Module, set[Code]]


def reach(imports: Iterable[str], find: Find, keys: Collection[str] = ()) -> Reached:
    """The parts of each module that these imports lead to. Where ``find`` gives None, the walk ends."""
    reached: Reached = {}
    waiting = list(imports)
    seen = set(waiting)
    while waiting:
        for module, parts in _imported(waiting.pop(), find, keys):
            reached.setdefault(module, set()).update(parts)
            new = {name for part in parts for name in part.imports} - seen
            seen |= new
            waiting += new
    return reached


def _imported(dotted: str, find: Find, keys: Collection[str]) -> Iterator[tuple[Module, list[Code]]]:
    """What one import takes from each module along its dotted name."""
    steps = dotted.split(".")
    for length, attribute in enumerate([*steps[1:], "*"], start=1):
        module = find(".".join(steps[:length]))
        if module is None:
            continue
        if attribute == "*":
            yield module, [module.body, *module.passed_on.values(), *module.entries.values()]
        elif attribute in module.passed_on:
            yield module, [module.passed_on[attribute]]
        elif not _only_holds(module, attribute, find):
            yield module, [module.body, *(module.entries[key] for key in module.entries if key in keys)]


def _only_holds(package: Module, name: str, find: Find) -> bool:
    """Whether ``name`` is a module in a package of ours. Unlike a user's, loading one changes nothing."""
    return _is_ours(package.name) and find(f"{package.name}.{name}") is not None


def _is_ours(name: str) -> bool:
    return name.startswith("subsetlab.")


def source_file(stem: Path) -> Path | None:
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


@cache  # our code is imported once for all the runs of a command
def our_module(folder: Path, name: str) -> Module | None:
    """The package's own ``__init__`` is left out, as a new version number changes no result."""
    path = source_file(folder.joinpath(*name.split(".")[1:])) if _is_ours(name) else None
    return read_module(name, path) if path else None


def registry_keys(modules: Iterable[Module | None]) -> frozenset[str]:
    return frozenset(key for module in modules if module for key in module.entries)


@cache
def every_key(folder: Path) -> frozenset[str]:
    return registry_keys(our_module(folder, name) for name in REGISTRIES)


@cache
def our_code(folder: Path, imports: frozenset[str], keys: frozenset[str]) -> Reached:
    """Our code names keys too, such as a selector's default objective, and their entries may name more."""
    reached = reach(imports, partial(our_module, folder), keys)
    strings = {text for parts in reached.values() for part in parts for text in part.strings}
    named = strings & every_key(folder)
    return reached if named <= keys else our_code(folder, imports, keys | named)


def read_module(name: str, path: Path) -> Module:
    return parse_module(path.read_bytes(), name, is_package=path.name == "__init__.py")


@lru_cache(maxsize=1024)
def parse_module(source: bytes, name: str = "", is_package: bool = False) -> Module:
    """Of a user's modules, only an ``__init__`` without code of its own passes names on."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return Module(name, Code(source, strings=frozenset([source.decode(errors="replace")])))
    package = name if is_package else name.rpartition(".")[0]
    imported: dict[str, ast.AST] = {}
    body = []
    for node in statements:
        if isinstance(node, ast.ImportFrom) and node.module and node.names[0].name != "*":
            for alias in node.names:
                imported[alias.asname or alias.name] = ast.ImportFrom(node.module, [alias], node.level)
        elif _assigned(node) != "__all__":
            body.append(node)
    if not _is_ours(name) and (bare_code(body) or not is_package):
        return Module(name, _code(package, {}, statements))
    code = partial(_code, package, imported)
    entries = {key: code([value]) for key, value in _take_entries(body, REGISTRIES.get(name)).items()}
    return Module(name, code(body), {bound: code([node]) for bound, node in imported.items()}, entries)


def _assigned(node: ast.AST) -> str | None:
    """The name that a statement assigns."""
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    return ast.unparse(node.target) if isinstance(node, ast.AnnAssign) else None


def _take_entries(body: list[ast.stmt], registry: str | None) -> dict[str, ast.expr]:
    """Empty the registry in the syntax tree. One that is not written out key by key stays, and counts as a whole."""
    for node in body:
        table = getattr(node, "value", None)
        if not (registry and _assigned(node) == registry and isinstance(table, ast.Dict)):
            continue
        keys = [str(key.value) for key in table.keys if isinstance(key, ast.Constant)]
        if len(keys) == len(table.values):
            entries = dict(zip(keys, table.values, strict=True))
            table.keys, table.values = [], []
            for entry in entries.values():
                if isinstance(entry, ast.Call):
                    entry.keywords = [given for given in entry.keywords if given.arg not in _FOR_READERS]
            return entries
    return {}


def _code(package: str, imported: dict[str, ast.AST], nodes: Sequence[ast.AST]) -> Code:
    """These nodes, with those of the module's imports that they use."""
    inner = [child for node in nodes for child in ast.walk(node)]
    names = {node.id for node in inner if isinstance(node, ast.Name)}
    used = [imported[name] for name in sorted(names & imported.keys())]
    # Nothing is looked up by a docstring, or by a string that is only compared with.
    holders = [node for node in inner if isinstance(node, ast.Expr | ast.Compare)]
    unused = {child for node in holders for child in ast.iter_child_nodes(node)}
    constants = [node.value for node in inner if isinstance(node, ast.Constant) and node not in unused]
    strings = frozenset(value for value in constants if isinstance(value, str))
    imports = {name for node in [*inner, *used] for name in _dotted_names(node, package)}
    return Code(bare_code([*used, *nodes]), frozenset(imports | components(strings)), strings)


def _dotted_names(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.ImportFrom):
        yield from (f"{source_module(node, package)}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        for alias in node.names:  # `import a.b` also gives all of `a`
            packages = set(accumulate(alias.name.split("."), "{}.{}".format))
            yield from {alias.name} | (packages - {"subsetlab"})


def components(strings: Iterable[str]) -> set[str]:
    """The dotted name of each ``module:attribute``."""
    return {text.replace(":", ".") for text in strings if _COMPONENT.fullmatch(text)}
