"""Check that each finding on the front page stands, word for word, at the anchor that it links to."""

from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.util import logging


def misplaced_findings(html: Path) -> list[str]:
    """One message for each finding of the rendered book whose link does not lead to the same text."""
    messages = []
    for item in _parse(html / "index.html").select("ul.findings li"):
        address = str(item.select("a.evidence")[0]["href"])
        page, _, anchor = address.partition("#")
        text = item.select(".text")[0].get_text()
        target = _parse(html / page).find(id=anchor) if (html / page).is_file() else None
        if target is None:
            messages.append(f"The front page links to {address}, but no finding is shown there.")
        elif text not in target.get_text():
            messages.append(f"The front page says {text!r}, but {address} says {target.get_text()!r}.")
    return messages


def warn_of_misplaced_findings(app: Any, failure: Exception | None) -> None:
    """For Sphinx's ``build-finished`` event. A strict build takes the warnings as errors."""
    if failure or app.builder.name != "html":
        return
    for message in misplaced_findings(Path(app.outdir)):
        logging.getLogger(__name__).warning(message)


def _parse(page: Path) -> BeautifulSoup:
    return BeautifulSoup(page.read_text("utf-8"), "html.parser")
