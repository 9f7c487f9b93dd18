"""The root folders of the two books that may be at hand: the user's, and the packaged one."""

from pathlib import Path


def root_around(start: Path) -> Path | None:
    """The project at or above a folder."""
    return next((folder for folder in (start, *start.parents) if (folder / "book/studies").is_dir()), None)


def packaged_root() -> Path:
    """The copy that a wheel carries, or the checkout of an editable install."""
    package = Path(__file__).parents[1]
    return package / "project" if (package / "project").is_dir() else package.parents[1]
