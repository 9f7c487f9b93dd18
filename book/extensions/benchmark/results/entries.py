"""The page of methods, as MyST. What each method does is in its record, and the rest is computed."""

import importlib
import inspect
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from subsetlab.chapter import Record, Results, label, method_records
from subsetlab.selectors import SELECTORS

from benchmark.results.divisions import Division, anchor, decisive
from benchmark.results.leagues import selects
from benchmark.results.performance import literal, partial_report, reports

_EXAMPLE_SIZE = 10
_SIZE_NAMES = ("n_features_to_select", "k", "max_features", "n_components")
_EXTENSIONS = Path(__file__).parents[2]


def tested_in_chapters() -> list[str]:
    """The methods whose records name a chapter. Many of them are in no league."""
    return [method for method, record in method_records().items() if record.chapter]


def alphabet_markdown(divisions: list[Division], others: Iterable[str]) -> str:
    """A folded list of the methods that have an entry."""
    methods = set(others)
    for division in divisions:
        methods.update(_entered(division), division.partial_entries)
    return f":::{{dropdown}} All {len(methods)} methods from A to Z\n\n{_links(_alphabetical(methods))}\n:::"


def _entered(division: Division) -> list[str]:
    return division.league.ranking() if division.own_size else list(division.league.points())


def _alphabetical(methods: Iterable[str]) -> list[str]:
    return sorted(methods, key=lambda method: label(method).lower())


def entries_markdown(divisions: list[Division], results: Results, others: Iterable[str] = ()) -> str:
    """The contents, and then an entry for each method of the leagues and of ``others``, in alphabetical order."""
    parts: dict[str, list[str]] = {method: [] for method in others}
    placed = set()
    for division in divisions:
        # A method is described on the development tables only if it has no place on the confirmation tables.
        new = [method for method in _entered(division) if (method, division.name) not in placed]
        placed |= {(method, division.name) for method in new}
        found = reports(division) if new else {}
        found |= {method: partial_report(method, division) for method in division.partial_entries}
        for method in [*new, *division.partial_entries]:
            usage = _usage(method, division, stored_parameters(method, division, results))
            parts.setdefault(method, []).append(
                f"**{division.name.capitalize()}.** {found[method]}\n\n{usage}"
            )
    methods = _alphabetical(parts)
    contents = list(_index_lines(divisions))
    if in_no_league := [method for method in methods if not parts[method]]:
        contents.append(f"- **In no league**, but tested in a chapter: {_links(in_no_league)}.")
    blocks = ["\n".join(contents)]
    for method in methods:
        blocks += [f"({anchor(method)})=\n## {literal(label(method))}", _description(method), *parts[method]]
    return "\n\n".join(blocks)


def _index_lines(divisions: list[Division]) -> Iterator[str]:
    """A line for each league, and one for each group of methods that this line lacks."""
    for first in decisive(divisions):
        title = f"**{first.name.capitalize()}**"
        ranked = first.league.standings().index if first.own_size else first.league.ranking()
        order = "smallest loss first" if first.own_size else "most duels won first"
        yield f"- {title}, with the {order}: {_links(ranked)}."
        for division in (other for other in divisions if other.name == first.name):
            if elsewhere := [method for method in division.league.ranking() if method not in ranked]:
                yield f"- {title}, with a place on the {division.role} tables only: {_links(elsewhere)}."
            if partial := division.partial_entries:
                yield f"- {title}, partial entries on the {division.role} tables: {_links(partial)}."


def _links(methods: Iterable[str]) -> str:
    # Some names hold a comma.
    return " · ".join(f"{{ref}}`{anchor(method)}`" for method in methods)


def stored_parameters(method: str, division: Division, results: Results) -> dict[str, Any]:
    """Those of the method's first run in this league."""
    means = division.league.means
    dataset = means.loc[means["selector"] == method, "dataset"].iloc[0]
    (record,) = results.records(task=division.task, group=division.role, dataset=dataset, selector=method)
    return record["parameters"]


def example(method: str, division: Division, settings: dict[str, Any]) -> str:
    """Code that fits the method as the benchmark did."""
    if method == "all":
        return "kept = [True] * X.shape[1]"
    if method in SELECTORS:
        module, name = "subsetlab.selectors", SELECTORS[method].__name__
    else:
        module, _, name = method.partition(":")
    found = getattr(importlib.import_module(module), name)
    if Path(sys.modules[module].__file__).is_relative_to(_EXTENSIONS):
        module = f"book.extensions.{module}"
    is_instance = not inspect.isclass(found) and hasattr(found, "get_params")
    known = found.get_params() if is_instance else inspect.signature(found).parameters
    # The benchmark sets these by itself, so they are not among the stored settings.
    if division.task == "number" and "regression" in known:
        settings = {"regression": True} | settings
    size_name = next((key for key in _SIZE_NAMES if key in known), _SIZE_NAMES[0])
    size = {} if division.own_size else {size_name: _EXAMPLE_SIZE}
    arguments = ", ".join(f"{key}={value!r}" for key, value in (size | settings).items())
    data = "X" if division.task == "unlabelled" else "X, y"
    built = f"{name}.set_params({arguments})" if is_instance else f"{name}({arguments})"
    if not selects(method):
        return f"from {module} import {name}\nmixed = {built}.fit_transform({data})"
    return f"from {module} import {name}\nkept = {built}.fit({data}).get_support()"


def study_lines(method: str, parameters: dict[str, Any]) -> list[str]:
    """How a grid of a study file names the method and its settings."""
    settings = [key for key in ("selector_params", "tune") if parameters.get(key)]
    return [
        f"selector = {_toml(method)}",
        *(f"parameters.{key} = {_toml(parameters[key])}" for key in settings),
    ]


def _toml(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{ " + ", ".join(f"{key} = {_toml(entry)}" for key, entry in value.items()) + " }"


def _usage(method: str, division: Division, parameters: dict[str, Any]) -> str:
    settings = parameters["selector_params"]
    lines = " and ".join(f"`{line}`" for line in study_lines(method, parameters))
    text = f"```python\n{example(method, division, settings)}\n```\n\nIn a study file it is {lines}."
    takes_clusters = method in SELECTORS and "n_clusters" in inspect.signature(SELECTORS[method]).parameters
    if takes_clusters and "n_clusters" not in settings:
        text += " The benchmark also gave it each table's number of classes as `n_clusters`."
    return text


def _description(method: str) -> str:
    # A method that a reader has added to the study should not stop their book from building.
    record = method_records().get(method)
    if record is None:
        return (
            f'This method has no record. Add the table `["{method}"]`, with its `name`, `does`, `source` and '
            "`complexity`, to a file `records.toml` in its folder under `book/extensions`."
        )
    paragraphs = [f"{record.does} {record.source}", _names(method, record), _savings(record)]
    if record.chapter:
        tested = "its paper's claims" if record.reproduced else "it"
        paragraphs.append(f"The chapter {{doc}}`{record.chapter}` tests {tested}.")
    return "\n\n".join(filter(None, paragraphs))


def _names(method: str, record: Record) -> str:
    """Its class and its other names. A search for one of those leads to this paragraph, and shows it."""
    sentences = []
    if method in SELECTORS:
        sentences.append(f"In Python it is {{class}}`~subsetlab.selectors.{SELECTORS[method].__name__}`.")
    if not record.known_as:
        return " ".join(sentences)
    names = [name.strip() for name in record.known_as.split(",")]
    sentences.append(f"Other names for {literal(record.name)} or its kind: {literal(', '.join(names))}.")
    entries = "\n".join(f"   ! single: {name}" for name in names)
    return f"```{{eval-rst}}\n.. index::\n{entries}\n```\n\n{' '.join(sentences)}"


def _savings(record: Record) -> str:
    sentences = [record.shortcuts] if record.shortcuts else []
    if record.cuts:
        sentences.append(f"On a wide table, it {record.cuts}.")
    return " ".join(["**It ran cut down, to save time.**", *sentences]) if sentences else ""
