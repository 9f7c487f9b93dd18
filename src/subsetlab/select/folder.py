"""The folder that holds a selection. Its files are written aside and renamed, so a failure loses nothing."""

import hashlib
import json
import re
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

CHOICE = "selection.json"
#: Earlier versions wrote front.csv, which must go when their selection is replaced.
_OUTPUTS = ("reduced.csv", "ranking.csv", "front.csv", "columns.csv", "report.html", CHOICE)
_MARKER = ".subsetlab"
# What a spreadsheet would run. A signed number in any notation is not that, nor is a bare sign such as "-".
_FORMULA = re.compile(r"\s*[-+=@]")
_HARMLESS = re.compile(r"(?i)\s*([-+]\s*[$€£]?([\d.,'’\s]+(e[-+]?\d+)?|inf|infinity|nan)\s*[$€£%]?|[-+/\s]+)")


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


def copy_cells(cells: pd.DataFrame) -> tuple[str, list[str]]:
    """CSV of the cells as they were written, and a notice if any had to be kept from running as a formula."""
    rows = pd.concat(
        [pd.DataFrame([cells.columns], columns=cells.columns), cells.fillna("")], ignore_index=True
    )
    count = 0
    for name, column in rows.items():
        signed = column[column.str.match(_FORMULA.pattern)]
        formulas = signed[[not _HARMLESS.fullmatch(cell) for cell in signed]]
        rows.loc[formulas.index, name] = "'" + formulas
        count += len(formulas)
    notice = f"{count:,} cells that a spreadsheet would run as a formula got a leading apostrophe."
    return rows.to_csv(index=False, header=False, lineterminator="\n"), [notice] if count else []


def check_folder(out: Path, file: Path) -> None:
    """Refuse to overwrite the input, or a file that subsetlab did not write."""
    if out.exists() and not out.is_dir():
        raise ValueError(f"--out must name a folder, but {str(out)!r} is a file.")
    for path in (out / name for name in _OUTPUTS if (out / name).exists()):
        if file.exists() and path.samefile(file):
            raise ValueError(f"The output {str(path)!r} would overwrite the input. Choose another --out.")
        if not (out / _MARKER).exists():
            raise ValueError(f"{str(path)!r} exists, and subsetlab did not write it. Choose another --out.")


def write_files(folder: Path, files: dict[str, str]) -> None:
    """Nothing in the folder is replaced until every new file is whole."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f"{_MARKER}-", dir=folder) as aside:
            for name, text in files.items():
                Path(aside, name).write_text(text, "utf-8", newline="")
            for name in files:
                Path(aside, name).replace(folder / name)
    except OSError as error:
        raise OSError(f"Could not write in {str(folder)!r}: {error.strerror or error}.") from error


def write_selection(out: Path, files: dict[str, str]) -> None:
    """Replace an earlier selection whole, so that no report describes other columns."""
    write_files(out, {_MARKER: "", **files})
    for name in set(_OUTPUTS) - set(files):
        (out / name).unlink(missing_ok=True)
