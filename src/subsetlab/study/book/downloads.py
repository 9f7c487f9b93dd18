"""Name each download of a run's page after its study and run: ``scores.csv`` becomes ``STUDY-RUN-scores.csv``.

The book's copy of the file gets the name, as browsers ignore the one that a link proposes on a page opened from disk.
"""

from pathlib import PurePosixPath
from typing import Any

from sphinx.addnodes import download_reference


def name_copies(_: Any, environment: Any) -> None:
    """For Sphinx's ``env-updated`` event. Any earlier, a parallel build would restore the stored names."""
    for source, (pages, copy) in environment.dlfiles.items():
        folder, *parts = PurePosixPath(source).parts
        if folder == "runs":
            named = PurePosixPath(copy).with_name("-".join(parts))
            environment.dlfiles[source] = (pages, str(named))


def link_to_copies(app: Any, document: Any, page: str) -> None:
    """For ``doctree-resolved``."""
    if not page.startswith("runs/"):
        return
    for link in document.findall(download_reference):
        source, _ = app.env.relfn2path(link["reftarget"], page)
        if source in app.env.dlfiles:  # it is not if it is on the web, or missing
            _, link["filename"] = app.env.dlfiles[source]
