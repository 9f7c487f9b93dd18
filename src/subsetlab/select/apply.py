"""``subsetlab apply``: cut another file down to a stored choice."""

import re
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from subsetlab.datasets.files import read_file
from subsetlab.names import listed
from subsetlab.report.outputs import write_files
from subsetlab.select.folder import (
    StoredChoice,
    copy_cells,
    digest,
    is_part_of,
    numbered_columns,
)
from subsetlab.select.progress import say

_LAYOUT = ("header", "transpose", "encoding", "sheet")


def apply_file(folder: Path, file: Path, out: Path | None, reading: dict[str, Any]) -> None:
    """Write the chosen columns as CSV, with the IDs and the target if the file has them.

    A file of the same kind is read with the selection's own flags, unless ``reading`` has others.
    """
    folder, file, out = folder.expanduser(), file.expanduser(), out and out.expanduser()
    choice = StoredChoice.read(folder)
    if out is not None:
        _check_output(out, folder, file, choice)
    stored = choice.reading if file.suffix.lower() == choice.suffix else {}
    reused = {name: stored[name] for name in _LAYOUT if name in stored and name not in reading}
    contents = read_file(file, **reused, **reading)
    flags = ", ".join(f"--{name}" if value is True else f"--{name} {value}" for name, value in reused.items())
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
    cells = contents.written(list(found.values())).set_axis(list(found), axis=1)
    text, escaped = copy_cells(cells)
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(text)  # UTF-8 like every other table, whatever the terminal's
        sys.stdout.buffer.flush()
    else:
        write_files(out.parent, {out.name: text})
        escaped.append(f"Wrote {len(cells):,} rows and {len(found):,} columns to {out}.")
    for notice in [*contents.notices, *notices, *escaped]:
        say(notice)


def _check_output(out: Path, folder: Path, file: Path, choice: StoredChoice) -> None:
    if out.is_dir():
        raise ValueError(f"--out must name a file, but {str(out)!r} is a folder.")
    if out.exists() and file.exists() and out.samefile(file):
        loss = "the input"
    elif is_part_of(out, folder):
        loss = "a file of the selection"
    elif choice.digest and digest(out) == choice.digest:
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
