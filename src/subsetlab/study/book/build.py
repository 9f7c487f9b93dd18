"""Render the book with jupyter-book."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from subsetlab.names import check_name
from subsetlab.study.project import Project
from subsetlab.study.run.kernels import LAUNCHER, Launcher

# Sphinx colours its warnings even where it is asked not to.
_COLORS = re.compile(r"\x1b\[[0-9;]*m")


def find_page(project: Project, name: str) -> Path:
    """The source of a page, given as ``advice``, as ``chapters/advice``, or by the path of its file."""
    folders = [project.book, *project.book.glob("[!._]*/")]
    sources = [
        path
        for folder in folders
        if folder.name not in ("extensions", "notebooks")
        for path in sorted(folder.iterdir())
        if path.suffix in (".md", ".ipynb")
    ]
    pages = {path.relative_to(project.book).with_suffix("").as_posix(): path for path in sources}
    for start in (Path.cwd(), project.book, project.book / "chapters"):
        path = Path(os.path.normpath(start / name))
        if path.suffix in (".md", ".ipynb") and path.is_file() and path.is_relative_to(project.book):
            return path
    if name in pages:
        return pages[name]
    by_stem = {path.stem: path for path in reversed(sources)}
    check_name(name, by_stem, "page")
    return by_stem[name]


def build(
    project: Project, local: bool = False, only: str | None = None, changes: Sequence[str] = ()
) -> Path:
    """Build strictly and from nothing, so that no old number or page survives; return the front page.

    With ``only``, render that page alone into the earlier build, if there is one, and return it.
    With ``local``, the runs in ``book/runs`` take the place of the published ones, and first those that were
    made with the ``changes``, each of which is ``KEY=VALUE``.
    """
    settings = {"SUBSETLAB_RESULTS": "local" if local else "published", "SUBSETLAB_SET": shlex.join(changes)}
    source = find_page(project, only) if only else None
    output = project.root / "_build"
    output.mkdir(exist_ok=True)
    log = output / "build.log"
    with tempfile.TemporaryDirectory(dir=output, prefix="building-") as scratch:
        html = Path(scratch) / "html"
        done = _render(project, html, settings, source)
        errors = _COLORS.sub("", done.stderr)
        log.write_text(done.stdout + errors, "utf-8")
        if done.returncode:
            what = source.name if source else "The book"
            raise RuntimeError(f"{what} did not build; {log} has the whole log.\n{_causes(errors)}")
        if source is None:
            shutil.rmtree(output / "html", ignore_errors=True)
            html.rename(output / "html")
            return output / "html" / "index.html"
        page = _take_page(source.relative_to(project.book).with_suffix(".html"), html, output / "html")
    warnings = [line for line in errors.splitlines() if line.startswith(str(source.with_suffix("")) + ".")]
    if warnings:
        listed = "\n".join(warnings)
        raise RuntimeError(f"{page} is rendered, but these warnings would stop a full build:\n{listed}")
    return page


def _render(
    project: Project, html: Path, results: dict[str, str], only: Path | None
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "subsetlab.study.rendering", str(project.root), str(html)]
    with Launcher(protocols=False) as launcher:
        settings = results | {
            LAUNCHER: launcher.address or "",
            "NO_COLOR": "1",
            "PYTHONIOENCODING": "utf-8",
        }
        return subprocess.run(
            [*command, str(only)] if only else command,
            cwd=project.root,
            env=project.environment() | settings,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def _take_page(page: Path, new: Path, book: Path) -> Path:
    """Copy one page, with its styles, images and downloads, and leave the book's other pages alone."""
    for assets in new.glob("_*/"):
        shutil.copytree(assets, book / assets.name, dirs_exist_ok=True)
    (book / page).parent.mkdir(parents=True, exist_ok=True)
    return (new / page).replace(book / page)


def _causes(errors: str) -> str:
    plain = errors.splitlines()
    telling = r"WARNING:|ERROR:|ExecutionError: .*[.]md|^\w*Error(:|$)|^-+> *\d"
    causes = [line for line in plain if re.search(telling, line)]
    return "\n".join(list(dict.fromkeys(causes))[:20] or plain[-20:])
