"""``subsetlab init``: lay out a copy of the book, or a blank study."""

import datetime
import json
import keyword
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from subsetlab.outputs.escaping import escape_markdown
from subsetlab.study.project import Project

#: All of the book but local runs.
BOOK_PARTS = (
    "_static", "_toc.yml", "chapters", "extensions", "index.md", "jupytext.toml", "manual", "notebooks",
    "references.bib", "results", "studies",
)  # fmt: skip
# What a blank study takes from the book: the looks of its pages, and the templates that need none of its modules.
_TEMPLATES = ("baseline", "benchmark", "front", "multilabel", "ranking")
_SHARED_PARTS = (
    "_static/book.css", "_static/book.js", "jupytext.toml", *(f"notebooks/{name}.ipynb" for name in _TEMPLATES),
)  # fmt: skip
# In the files of `blank`, this word stands for the new study's name.
_PLACEHOLDER = re.compile(r"\bmine\b")


def copy_book(destination: Path, parts: tuple[str, ...] = BOOK_PARTS) -> None:
    """An editable copy, by default with all chapters and the published results."""
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise FileExistsError(f"{destination} exists and is not empty. Name a new folder.")
    ours = Project.packaged().root
    for part in ("_config.yml", *(f"book/{name}" for name in parts)):
        (destination / part).parent.mkdir(parents=True, exist_ok=True)
        if (ours / part).is_dir():
            shutil.copytree(
                ours / part, destination / part, ignore=shutil.ignore_patterns("__pycache__", ".*")
            )
        else:
            shutil.copyfile(ours / part, destination / part)
    (destination / ".gitignore").write_text("/_build/\n/book/runs/\n__pycache__/\n.ipynb_checkpoints/\n")


def start_blank(destination: Path, title: str | None = None, author: str | None = None) -> None:
    """A study with one method, one study file and one chapter, all named after the folder."""
    folder_name = destination.resolve().name
    name = _module_name(folder_name)
    title = title or folder_name
    author = author or "Your name"
    if tag := re.search(r"<[A-Za-z/!?]", f"{title} {author}"):  # the theme does not escape these two
        raise ValueError(
            f"In the title or the author, {tag[0]!r} would be read as HTML. Put a space after the <."
        )
    copy_book(destination, _SHARED_PARTS)
    blank = Project.packaged().root / "blank"
    for source in blank.rglob("*"):
        if source.is_file() and "__pycache__" not in source.parts:
            path = destination / _PLACEHOLDER.sub(name, source.relative_to(blank).as_posix())
            text = _PLACEHOLDER.sub(name, source.read_text("utf-8"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("# TITLE", f"# {escape_markdown(title)}"), "utf-8")
    _name_the_book(destination / "_config.yml", title, author)


def _module_name(folder_name: str) -> str:
    """One that can be imported, and that hides neither a library nor a part of the book that it may join."""
    name = re.sub(r"[^a-z0-9]+", "_", folder_name.lower()).strip("_") or "mine"
    ours = {path.stem for path in Project.packaged().book.glob("*/*")}
    is_free = name.isidentifier() and not keyword.iskeyword(name) and name not in ours and not find_spec(name)
    return name if is_free else f"my_{name}"


def _name_the_book(config: Path, title: str, author: str) -> None:
    own = {"title": title, "author": author, "copyright": str(datetime.date.today().year)}
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in own.items()]
    lines += [line for line in config.read_text("utf-8").splitlines() if line.partition(":")[0] not in own]
    config.write_text("\n".join(lines) + "\n", "utf-8")
