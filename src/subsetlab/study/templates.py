"""A template notebook: its parameters, their defaults, and the class that checks them."""

import ast
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subsetlab.names import check_name, resolve


def assignments(source: str) -> dict[str, ast.expr]:
    """The names that a cell assigns at its top level."""
    found: dict[str, ast.expr] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Assign):
            found |= {target.id: node.value for target in node.targets if isinstance(target, ast.Name)}
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
            found[node.target.id] = node.value
    return found


def _read_notebook(path: Path) -> dict[str, Any]:
    """As plain JSON, since every chapter reads templates, and nbformat is slow to import."""
    try:
        notebook = json.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path.name} is not a notebook: {error}.") from error
    if not (isinstance(notebook, dict) and {"cells", "metadata"} <= set(notebook)):
        raise ValueError(f"{path.name} is not a notebook: it has no cells.")
    return notebook


@dataclass(frozen=True)
class Template:
    name: str
    path: Path
    defaults: dict[str, Any]
    #: ``module:attribute`` of its ``Settings`` class, from the notebook's metadata. A template may have none.
    settings: str | None

    @classmethod
    def read(cls, book: Path, name: str) -> "Template":
        paths = {path.stem: path for path in (book / "notebooks").glob("*.ipynb")}
        check_name(name, paths, "template")
        notebook = _read_notebook(paths[name])
        cells = [cell for cell in notebook["cells"] if "parameters" in cell["metadata"].get("tags", [])]
        try:
            (cell,) = cells
            defaults = {
                key: ast.literal_eval(value) for key, value in assignments("".join(cell["source"])).items()
            }
        except (ValueError, SyntaxError) as error:
            raise ValueError(
                f"{name}.ipynb needs one cell tagged 'parameters', of literal values."
            ) from error
        return cls(name, paths[name], defaults, notebook["metadata"].get("subsetlab", {}).get("settings"))

    def resolve(self, given: dict[str, Any]) -> dict[str, Any]:
        """The defaults, overridden by ``given``."""
        for name in given:
            check_name(name, self.defaults, "parameter")
        return {**self.defaults, **given}

    def check(self, parameters: dict[str, Any]) -> Any:
        """Check types and the names of components, as the notebook itself will; returns the settings."""
        return resolve(self.settings, {}, "settings class").parse(parameters) if self.settings else None
