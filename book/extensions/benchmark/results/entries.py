"""The page of methods, as MyST. What each method does is in its record, and the rest is computed."""

import importlib
import inspect
import json
from typing import Any

from subsetlab.chapter import Results, label, method_records
from subsetlab.selectors import SELECTORS

from benchmark.results.divisions import Division, anchor, decisive
from benchmark.results.leagues import selects
from benchmark.results.performance import records

_EXAMPLE_SIZE = 10


def entries_markdown(divisions: list[Division], results: Results) -> str:
    """A list of the methods by league, and then an entry for each in the order of the alphabet."""
    parts: dict[str, dict[str, str]] = {}
    for division in divisions:
        # A method is described on the development tables only if it has not met the confirmation tables.
        methods = division.league.ranking() if division.own_size else division.league.points().columns
        new = [method for method in methods if division.name not in parts.setdefault(method, {})]
        found = records(division) if new else {}
        for method in new:
            usage = _usage(method, division, stored_parameters(method, division, results))
            parts[method][division.name] = f"**{division.name.capitalize()}.** {found[method]}\n\n{usage}"
    blocks = ["\n".join(map(_index_line, decisive(divisions)))]
    for method in sorted(parts, key=lambda method: label(method).lower()):
        blocks += [f"({anchor(method)})=\n## {label(method)}", _description(method), *parts[method].values()]
    return "\n\n".join(blocks)


def _index_line(division: Division) -> str:
    league = division.league
    methods = league.standings().index if division.own_size else league.ranking()
    order = "smallest loss first" if division.own_size else "most duels won first"
    links = ", ".join(f"{{ref}}`{anchor(method)}`" for method in methods)
    return f"- **{division.name.capitalize()}**, with the {order}: {links}."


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
        module, kind = "subsetlab.selectors", SELECTORS[method]
    else:
        extension, _, attribute = method.partition(":")
        module, kind = f"book.extensions.{extension}", getattr(importlib.import_module(extension), attribute)
    name = kind.__name__
    # The benchmark sets this by itself, so it is not among the stored settings.
    if division.task == "number" and "regression" in kind().get_params():
        settings = {"regression": True} | settings
    size = {} if division.own_size else {"n_features_to_select": _EXAMPLE_SIZE}
    arguments = ", ".join(f"{key}={value!r}" for key, value in (size | settings).items())
    data = "X" if division.task == "unlabelled" else "X, y"
    if not selects(method):
        return (
            f"from {module} import {name}\nmixed = {name}(n_components={_EXAMPLE_SIZE}).fit_transform({data})"
        )
    return f"from {module} import {name}\nkept = {name}({arguments}).fit({data}).get_support()"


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
    return f"{record.does} {record.source}"
