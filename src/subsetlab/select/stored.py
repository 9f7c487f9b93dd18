"""A selection in its folder: write it, and read it back."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from subsetlab.datasets.files import Contents
from subsetlab.outputs.escaping import cells_to_csv
from subsetlab.outputs.files import refuse_foreign, write_files
from subsetlab.select import figures, methods
from subsetlab.select.model.stored import Model

CHOICE, CHECKSUMS = "selection.json", "rows.parquet"
#: Earlier versions wrote these, and must lose front.csv when their selection is replaced.
_TABLES = ("reduced.csv", "ranking.csv", "front.csv", "columns.csv", "report.html", CHOICE)
OUTPUTS = (*_TABLES, "formula.csv", CHECKSUMS, *figures.FILES, *methods.FILES)
#: It lists the files that subsetlab wrote. That of an earlier version is empty.
MARKER = ".subsetlab"
#: The apostrophe that keeps a name from running as a formula.
_ESCAPE = re.compile(r"^'(?=[-+=@])")
#: Copying takes about 40 bytes a cell, and the zeros of a sparse table are cells too.
_MAX_COPIED_CELLS = 150_000_000


@dataclass(frozen=True)
class StoredChoice:
    """What ``apply`` and ``validate`` need to know."""

    #: The chosen columns, and all columns of the reduced table, in its order.
    chosen: list[str]
    columns: list[str]
    #: The suffix of the file that was selected from, and the flags that it was read with.
    suffix: str
    reading: dict[str, Any]
    #: How many of that file's columns were called x0, x1 and so on, and the file's SHA-256. Format 1 has neither.
    numbered: int | None = None
    digest: str | None = None
    #: Format 3 adds the seed, and the formula or else why there is none.
    seed: int | None = None
    model: Model | None = None
    why_no_model: str | None = "it was made by an earlier version of subsetlab. Run subsetlab select again"

    def needed_model(self, use: str) -> Model:
        if self.model is None:
            raise ValueError(f"{use} needs a formula, which this selection lacks: {self.why_no_model}.")
        return self.model

    def json(self) -> str:
        return json.dumps({"format": 3, **asdict(self)}, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "StoredChoice":
        if not (folder / CHOICE).is_file():
            return cls._from_tables(folder)
        try:
            return TypeAdapter(cls).validate_json((folder / CHOICE).read_bytes())
        except ValueError as error:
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
        chosen = [_ESCAPE.sub("", name) for name in table["column"][table["kept"] == "True"]]
        return cls(chosen, [_ESCAPE.sub("", name) for name in header], suffix="", reading={})


def numbered_columns(names: list[str]) -> int:
    """How many names are those that a file without names gets for their places."""
    return sum(name == f"x{place}" for place, name in enumerate(names))


def file_digest(file: Path) -> str | None:
    """None for a pipe, which can be read only once."""
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def copy_cells(cells: pd.DataFrame) -> tuple[bytes, list[str]]:
    """CSV of the cells as they were written, and a notice if any had to be kept from running as a formula."""
    text, count = cells_to_csv(cells)
    notice = f"{count:,} cells that a spreadsheet would run as a formula got a leading apostrophe."
    return text, [notice] if count else []


def reduced_table(contents: Contents, columns: list[str]) -> tuple[dict[str, str | bytes], list[str]]:
    """The file ``reduced.csv``, unless it would be too large, and notices."""
    if excess := excess_cells(contents, columns):
        return {}, [f"There is no reduced.csv. {excess}"]
    text, notices = copy_cells(contents.written(columns))
    return {"reduced.csv": text}, notices


def excess_cells(contents: Contents, columns: list[str]) -> str | None:
    n_cells = len(contents.row_numbers) * len(columns)
    if n_cells <= _MAX_COPIED_CELLS:
        return None
    return (
        f"The chosen columns have {n_cells:,} cells, and at most {_MAX_COPIED_CELLS:,} are copied. "
        "Select with --features, or a larger --margin, for a shorter list."
    )


def read_checksums(folder: Path) -> pd.DataFrame | None:
    """None if the selection was handed over without them."""
    return pd.read_parquet(folder / CHECKSUMS) if (folder / CHECKSUMS).is_file() else None


def check_not_input(out: Path, file: Path, names: Iterable[str]) -> None:
    for path in (out / name for name in names):
        if path.exists() and file.exists() and path.samefile(file):
            raise ValueError(f"The output {str(path)!r} would overwrite the input. Choose another --out.")


def check_destination(out: Path, file: Path) -> None:
    """Refuse to overwrite the input, or a file that subsetlab did not write, such as a user's own roc.pdf."""
    check_not_input(out, file, OUTPUTS)
    written: list[str] = []
    if (out / MARKER).is_file():
        written = [*_TABLES, *(out / MARKER).read_text("utf-8").split()]
    refuse_foreign(out, [name for name in OUTPUTS if name not in written])


def write_selection(out: Path, files: dict[str, str | bytes]) -> None:
    """Replace an earlier selection whole, so that no report describes other columns."""
    write_files(out, {MARKER: "\n".join(files), **files}, stale=OUTPUTS)
