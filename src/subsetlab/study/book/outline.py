"""Render one page of the book: every other page is read as its outline, so that none of its code runs."""

import re
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

_LABEL = re.compile(r"^\([^()\s]+\)=$", re.MULTILINE)
# Citations and terms need the pages that define them.
_DEFINITIONS = re.compile(r"\{(bibliography|glossary)\}")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def outline(text: str) -> str:
    """The headings and labels of a MyST page: all that the sidebar and links from other pages need."""
    kept = []
    tokens = MarkdownIt().disable("inline").parse(_FRONT_MATTER.sub("", text))
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            kept.append(f"{'#' * int(token.tag[1])} {following.content}")
        elif token.type == "paragraph_open":
            kept += _LABEL.findall(following.content)
        elif token.type == "fence" and token.info.startswith("{"):
            kept += [f"({name})=\n### {name}" for name in re.findall(r"^:name: (\S+)$", token.content, re.M)]
    return "\n\n".join(kept) + "\n"


def keep_outlines(app: Any, page: str, source: list[str]) -> None:
    """For Sphinx's ``source-read`` event."""
    if page == app.config.subsetlab_only:
        return
    if Path(app.env.doc2path(page)).suffix == ".ipynb":
        import nbformat

        title = nbformat.v4.new_markdown_cell(f"# {Path(page).name}")
        metadata = {"mystnb": {"execution_mode": "off"}}
        source[0] = nbformat.writes(nbformat.v4.new_notebook(cells=[title], metadata=metadata))
    elif not _DEFINITIONS.search(source[0]) or "{code-cell}" in source[0]:
        source[0] = outline(source[0])


def allow_orphan(app: Any, _: Any) -> None:
    """For ``env-updated``: a new chapter can be looked at before it is in ``_toc.yml``."""
    app.env.metadata[app.config.subsetlab_only]["orphan"] = True
