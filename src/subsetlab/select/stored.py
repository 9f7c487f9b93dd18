"""A selection in its folder: write it, read it back, and cut another file down to it."""

import hashlib
import json
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from subsetlab.datasets.files import Contents, read_file
from subsetlab.datasets.options import as_tuple
from subsetlab.names import listed
from subsetlab.outputs.escaping import cells_to_csv
from subsetlab.outputs.files import check_folder, write_files

CHOICE = "selection.json"
#: Earlier versions wrote front.csv, which must go when their selection is replaced.
_OUTPUTS = ("reduced.csv", "ranking.csv", "front.csv", "columns.csv", "report.html", CHOICE)
_MARKER = ".subsetlab"
#: The apostrophe that keeps a name from running as a formula.
_ESCAPE = re.compile(r"^'(?=[-+=@])")
#: The reading flags that say where the cells are. The others say what they mean, which copying does not need.
_LAYOUT = ("header", "skip", "transpose", "drop", "encoding", "sheet")
#: Copying takes about 40 bytes a cell, and the zeros of a sparse table are cells too.
_MAX_COPIED_CELLS = 150_000_000


@dataclass(frozen=True)
class StoredChoice:
    """What ``subsetlab apply`` needs to know."""

    #: The chosen columns, and all columns of the reduced table, in its order.
    chosen: list[str]
    columns: list[str]
    #: The suffix of the file that was selected from, and the flags that it was read with.
    suffix: str
    reading: dict[str, Any]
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


def _copy_cells(cells: pd.DataFrame) -> tuple[bytes, list[str]]:
    """CSV of the cells as they were written, and a notice if any had to be kept from running as a formula."""
    text, count = cells_to_csv(cells)
    notice = f"{count:,} cells that a spreadsheet would run as a formula got a leading apostrophe."
    return text, [notice] if count else []


def reduced_table(contents: Contents, columns: list[str]) -> tuple[dict[str, str | bytes], list[str]]:
    """The file ``reduced.csv``, unless it would be too large, and notices."""
    if excess := _excess(contents, columns):
        return {}, [f"There is no reduced.csv. {excess}"]
    text, notices = _copy_cells(contents.written(columns))
    return {"reduced.csv": text}, notices


def _excess(contents: Contents, columns: list[str]) -> str | None:
    n_cells = len(contents.row_numbers) * len(columns)
    if n_cells <= _MAX_COPIED_CELLS:
        return None
    return (
        f"The chosen columns have {n_cells:,} cells, and at most {_MAX_COPIED_CELLS:,} are copied. "
        "Select with --features, or a larger --margin, for a shorter list."
    )


def check_destination(out: Path, file: Path) -> None:
    """Refuse to overwrite the input, or a file that subsetlab did not write."""
    for path in (out / name for name in _OUTPUTS):
        if path.exists() and file.exists() and path.samefile(file):
            raise ValueError(f"The output {str(path)!r} would overwrite the input. Choose another --out.")
    check_folder(out, _MARKER, _OUTPUTS)


def write_selection(out: Path, files: dict[str, str | bytes]) -> None:
    """Replace an earlier selection whole, so that no report describes other columns."""
    write_files(out, {_MARKER: "", **files}, stale=_OUTPUTS)


def apply_file(folder: Path, file: Path, out: Path | None, reading: dict[str, Any]) -> list[str]:
    """Write the chosen columns as CSV, with the IDs and the target if the file has them, and return notices.

    A file of the same kind is read with the selection's own flags, unless ``reading`` has others.
    """
    folder, file = folder.expanduser(), file.expanduser()
    choice = StoredChoice.read(folder)
    if out is not None:
        out = out.expanduser()
        _check_output(out, folder, file, choice)
    stored = choice.reading if file.suffix.lower() == choice.suffix else {}
    reused = {name: stored[name] for name in _LAYOUT if name in stored and name not in reading}
    # Otherwise one code without a label would turn a column's labels into codes.
    contents = read_file(file, **reused, **reading, labelled=choice.reading.get("labelled"))
    if unused := [name for name in reading.get("drop", ()) if name not in contents.dropped]:
        raise ValueError(
            f"--drop takes a column out before transposing, and {listed(unused)} is no such column."
        )
    flags = ", ".join(flag for name, value in reused.items() for flag in _spell_flags(name, value))
    notices = [f"Read with the selection's {flags}."] if reused else []
    if (reused | reading).get("header") == 0 or file.suffix.lower() in (".mat", ".npz"):
        _check_count(file, numbered_columns(contents.names), folder, choice)

    found = _spellings(choice.columns, contents.names)
    if lacking := [name for name in choice.chosen if name not in found]:
        problem = f"{file.name} lacks these chosen columns: {listed(lacking, len(lacking))}."
        raise ValueError(" ".join([problem, f"It has {listed(contents.names)}.", *notices]))
    if lacking := [name for name in choice.columns if name not in found]:
        notices.append(
            f"{file.name} lacks these ID or target columns, which are left out: {listed(lacking)}."
        )
    if excess := _excess(contents, list(found)):
        raise ValueError(excess)
    cells = contents.written(list(found.values())).set_axis(list(found), axis=1)
    text, escaped = _copy_cells(cells)
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(text)  # UTF-8 like every other table, whatever the terminal's
        sys.stdout.buffer.flush()
    else:
        write_files(out.parent, {out.name: text})
        escaped.append(f"Wrote {len(cells):,} rows and {len(found):,} columns to {out}.")
    return [*contents.notices, *notices, *escaped]


def _spell_flags(name: str, value: Any) -> list[str]:
    return [f"--{name}"] if value is True else [f"--{name} {one}" for one in as_tuple(value)]


def _check_output(out: Path, folder: Path, file: Path, choice: StoredChoice) -> None:
    if out.is_dir():
        raise ValueError(f"--out must name a file, but {str(out)!r} is a folder.")
    if out.exists() and file.exists() and out.samefile(file):
        loss = "the input"
    elif any(out.resolve() == (folder / name).resolve() for name in (*_OUTPUTS, _MARKER)):
        loss = "a file of the selection"
    elif choice.digest and file_digest(out) == choice.digest:
        loss = "the table that the columns were selected from"
    else:
        return
    raise ValueError(f"The output {str(out)!r} would overwrite {loss}. Choose another --out.")


def _check_count(file: Path, count: int, folder: Path, choice: StoredChoice) -> None:
    """Columns without names are known by their places alone, so one more or fewer would shift the others."""
    expected = choice.numbered
    if expected is None:  # an earlier format, whose tables name all columns but those that were set aside
        names = set(choice.columns)
        if (folder / "ranking.csv").is_file():
            names |= set(pd.read_csv(folder / "ranking.csv", dtype=str, keep_default_na=False)["column"])
        places = [int(name[1:]) for name in names if re.fullmatch(r"x\d+", name)]
        expected = max(count, max(places, default=-1) + 1)
    if count and expected and count != expected:
        raise ValueError(
            f"{file.name} has {count:,} columns without names, but the selection was made from {expected:,}, so they "
            "cannot be matched by their places. Give it the same columns, the target's too, or a row of names."
        )


def _spellings(wanted: list[str], names: list[str]) -> dict[str, str]:
    """The file's name for each wanted column that it has. Letter case may differ where that is unambiguous."""
    exact, folded = set(names), {}
    for name in sorted(exact - set(wanted)):
        folded[name.casefold()] = "" if name.casefold() in folded else name
    found = {name: name if name in exact else folded.pop(name.casefold(), "") for name in wanted}
    return {name: spelling for name, spelling in found.items() if spelling}
