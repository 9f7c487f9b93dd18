"""Lint the code cells of MyST pages with ruff: ``python -m subsetlab.study.lint [PAGE ...]``."""

import json
import re
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt

from subsetlab.study.project import Project

# Given here in full, as a folder made by `subsetlab init` has no settings for ruff.
_SETTINGS = (
    "--isolated",
    "--select=E,F,I,B,UP,SIM,PTH,C4",
    "--ignore=E402,B018",  # a cell may import what it needs where it needs it, and may end in a value to show
    "--target-version=py311",
    "--config=line-length=110",
    "--config=lint.pycodestyle.max-line-length=120",
    "--config=lint.isort.known-first-party=['subsetlab']",
)


def code_cells(text: str) -> list[tuple[int, str]]:
    """Each cell's code, without its options, and the number of the page's line before that code."""
    cells = []
    for token in MarkdownIt().disable("inline").parse(text):
        if token.type == "fence" and token.info.startswith("{code-cell}") and token.map:
            lines = token.content.splitlines()
            start = lines.index("---", 1) + 1 if lines[:1] == ["---"] else 0
            while start < len(lines) and (lines[start].startswith(":") or not lines[start].strip()):
                start += 1
            cells.append((token.map[0] + 1 + start, "\n".join(lines[start:])))
    return cells


def _extensions(page: Path) -> list[str]:
    """The book's own modules. They are sorted last, as ``subsetlab.chapter`` must be imported to find them."""
    folders = [folder / "extensions" for folder in page.resolve().parents[:2]]
    modules = [module.stem for folder in folders for module in folder.glob("*.py")]
    return modules + [marker.parent.name for folder in folders for marker in folder.glob("*/__init__.py")]


def lint(page: Path) -> list[str]:
    """What ruff finds in a page's cells, each as ``page:line: rule message``."""
    text = page.read_text("utf-8")
    cells = code_cells(text)
    if not cells:
        return []
    sources = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": code} for _, code in cells]
    notebook = {"cells": sources, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    command = [sys.executable, "-m", "ruff", "check", "--no-cache", "--output-format=json"]
    command.append(f"--config=lint.isort.known-local-folder={json.dumps(_extensions(page))}")
    done = subprocess.run(
        [*command, *_SETTINGS, f"--stdin-filename={page.with_suffix('.ipynb')}"],
        input=json.dumps(notebook),
        capture_output=True,
        encoding="utf-8",
    )
    if not done.stdout:
        raise RuntimeError(f"ruff did not run: {done.stderr.strip()}")
    evaluated = set(re.findall(r"\w+", " ".join(re.findall(r"\{eval\}`([^`]*)`", text))))
    findings = []
    for found in json.loads(done.stdout):
        name = re.search(r"(\w+)` imported but unused", found["message"])
        if name and name[1] in evaluated:  # the prose uses it
            continue
        line = cells[(found["cell"] or 1) - 1][0] + found["location"]["row"]
        findings.append(f"{page}:{line}: {found['code']} {found['message']}")
    return findings


def main(names: list[str]) -> bool:
    """Print the findings in these pages, or in all of the book's; return whether there were none."""
    pages = list(map(Path, names)) or sorted(Project.find().book.rglob("*.md"))
    findings = [finding for page in pages for finding in lint(page)]
    print("\n".join(findings) or "The cells of every page are clean.")
    return not findings


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
