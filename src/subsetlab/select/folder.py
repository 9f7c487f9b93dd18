"""The folder that holds a selection, and the choice that is stored there."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from subsetlab.report.outputs import check_folder, write_files
from subsetlab.report.text import cells_to_csv

CHOICE = "selection.json"
#: Earlier versions wrote front.csv, which must go when their selection is replaced.
_OUTPUTS = ("reduced.csv", "ranking.csv", "front.csv", "columns.csv", "report.html", CHOICE)
_MARKER = ".subsetlab"


@dataclass(frozen=True)
class StoredChoice:
    """What ``subsetlab apply`` needs to know."""

    #: The chosen columns, and all columns of the reduced table, in its order.
    chosen: list[str]
    columns: list[str]
    #: The suffix of the file that was selected from, and the flags that it was read with.
    suffix: str = ""
    reading: dict[str, Any] = field(default_factory=dict)
    #: How many of that file's columns were called x0, x1 and so on, and the file's SHA-256. Format 1 has neither.
    numbered: int | None = None
    digest: str | None = None

    def json(self) -> str:
        return json.dumps({"format": 2, **asdict(self)}, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "StoredChoice":
        if not (folder / CHOICE).is_file():
            return cls._from_tables(folder)
        try:
            stored = json.loads((folder / CHOICE).read_text("utf-8"))
            names = list(stored["chosen"]), list(stored["columns"])
            return cls(
                *names,
                stored["suffix"],
                dict(stored["reading"]),
                stored.get("numbered"),
                stored.get("digest"),
            )
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{str(folder / CHOICE)!r} is damaged. Run subsetlab select again.") from error

    @classmethod
    def _from_tables(cls, folder: Path) -> "StoredChoice":
        """Version 0.1 stored its choice in the tables alone."""
        tables = [folder / name for name in ("ranking.csv", "front.csv") if (folder / name).is_file()]
        if not tables or not (folder / "reduced.csv").is_file():
            raise ValueError(
                f"{str(folder)!r} holds no selection. Name a folder that subsetlab select wrote."
            )
        table = pd.read_csv(tables[0], dtype=str, keep_default_na=False)
        header = pd.read_csv(folder / "reduced.csv", nrows=0).columns
        chosen, columns = (
            [re.sub(r"^'(?=[-+=@])", "", name) for name in names]
            for names in (table["column"][table["kept"] == "True"], header)
        )
        return cls(chosen, columns)


def numbered_columns(names: list[str]) -> int:
    """How many names are those that a file without names gets for their places."""
    return sum(name == f"x{place}" for place, name in enumerate(names))


def digest(file: Path) -> str | None:
    """None for a pipe, which can be read only once."""
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_part_of(path: Path, folder: Path) -> bool:
    """Whether ``path`` is one of a selection's files, or would be taken for one."""
    return any(path.resolve() == (folder / name).resolve() for name in (*_OUTPUTS, _MARKER))


def copy_cells(cells: pd.DataFrame) -> tuple[bytes, list[str]]:
    """CSV of the cells as they were written, and a notice if any had to be kept from running as a formula."""
    text, count = cells_to_csv(cells)
    notice = f"{count:,} cells that a spreadsheet would run as a formula got a leading apostrophe."
    return text, [notice] if count else []


def check_destination(out: Path, file: Path) -> None:
    """Refuse to overwrite the input, or a file that subsetlab did not write."""
    for path in (out / name for name in _OUTPUTS):
        if path.exists() and file.exists() and path.samefile(file):
            raise ValueError(f"The output {str(path)!r} would overwrite the input. Choose another --out.")
    check_folder(out, _MARKER, _OUTPUTS)


def write_selection(out: Path, files: dict[str, str | bytes]) -> None:
    """Replace an earlier selection whole, so that no report describes other columns."""
    write_files(out, {_MARKER: "", **files}, stale=_OUTPUTS)
