"""Find or download the files of the public datasets, and verify them."""

import hashlib
import os
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

CATALOGUE: dict[str, Any] = tomllib.loads(
    (resources.files(__package__) / "catalogue.toml").read_text("utf-8")
)


@dataclass(frozen=True)
class TableInfo:
    """What the benchmark knows of a table without reading it.

    Attributes
    ----------
    task : {"classes", "number", "multilabel", "survival"}
        What the target is.
    kind : str
        What the features are: "genes", "images", "molecules", "mutations", "radiomics", "spectra", "synthetic" or
        "text", or for survival "clinical". Any other table has "measurements", "categories", or both, which makes it
        "mixed".
    role : {"development", "confirmation"}
        Methods are designed and tuned on development tables. Confirmation tables only test the result.
    family : str
        Tables of one family share a source, so they are not independent evidence. In ``TABLES``, a table
        without relatives has its own name here.
    """

    task: str
    kind: str
    role: str
    family: str = ""


#: Every table of the benchmark, by the name that ``load`` takes.
TABLES = {
    "digits": TableInfo("classes", "images", "development", "digits"),
    "wine": TableInfo("classes", "measurements", "development", "wine"),
    "breast_cancer": TableInfo("classes", "measurements", "development", "breast_cancer"),
} | {
    name: TableInfo(entry["task"], entry["kind"], entry["role"], entry.get("family", name))
    for name, entry in CATALOGUE.items()
    if "task" in entry
}


def cache_folder() -> Path:
    """Where downloads are kept: ``SUBSETLAB_CACHE``, or the user's cache."""
    import pooch

    return Path(os.environ.get("SUBSETLAB_CACHE") or pooch.os_cache("subsetlab")).expanduser()


def _in_data_folder(name: str) -> Path | None:
    folder = os.environ.get("SUBSETLAB_DATA")
    if not folder:
        return None
    path = Path(folder).expanduser() / name
    return path if path.is_file() else None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(file: dict[str, Any]) -> Path:
    """One verified file: from ``SUBSETLAB_DATA``, else from the cache, else from its URL or a mirror."""
    name, url, expected = file["name"], file["url"], file["sha256"]
    path = _in_data_folder(name)
    if path:
        if _checksum(path) != expected:
            raise ValueError(
                f"{path} is damaged or another file: its checksum differs. Replace it from {url}."
            )
        return path
    path = cache_folder() / name
    # A whole cache needs no lock, so it may be read-only.
    if not path.is_file() or _checksum(path) != expected:
        from subsetlab.datasets.download import download

        download([url, *file.get("mirrors", [])], expected, path)
    return path


def fetch_dataset(source: str | Path) -> list[Path]:
    """Download and verify a dataset's files without reading them. Only the catalogue's datasets have any."""
    if not isinstance(source, str) or source not in CATALOGUE:
        return []
    entry = CATALOGUE[source]
    if "reduced" not in entry:
        return [fetch(file) for file in entry["files"]]
    path = _in_data_folder(entry["reduced"]) or cache_folder() / entry["reduced"]
    if not path.is_file():  # a derived file is built once, and cached
        from filelock import FileLock

        from subsetlab.datasets.images import reduce_coil100

        original = fetch(entry["files"][0])
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.is_file():  # another process may have built it while we waited
                reduce_coil100(original, path, entry["pixels_sha256"])
    return [path]
