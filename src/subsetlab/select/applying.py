"""``subsetlab apply``: read another file as the first was read, cut it down to the selection, and predict."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.datasets.files import Contents, read_file
from subsetlab.datasets.options import as_tuple
from subsetlab.names import listed, refuse_repeats
from subsetlab.outputs.files import write_files
from subsetlab.select.model.formula import Formula, predicted
from subsetlab.select.stored import (
    MARKER,
    OUTPUTS,
    StoredChoice,
    copy_cells,
    excess_cells,
    file_digest,
    numbered_columns,
)

#: The reading flags that say where the cells are, and those that say what they mean.
_LAYOUT, _MEANING = ("header", "skip", "transpose", "drop", "encoding", "sheet"), ("decimal", "missing")


def read_like_first(
    choice: StoredChoice,
    folder: Path,
    file: Path,
    reading: dict[str, Any],
    targets: Sequence[str] = (),
    optional: Iterable[str] = (),
) -> tuple[Contents, dict[str, str], list[str]]:
    """The file, its spelling of each of the selection's columns that it has, and notices.

    It must have the chosen columns and ``targets``. A file of the same kind is read with the selection's own flags,
    unless ``reading`` has others. What marks a gap holds for any kind.
    """
    is_same_kind = file.suffix.lower() == choice.suffix
    reusable = (*_LAYOUT, *_MEANING) if is_same_kind else ("missing",)
    reused = {
        name: choice.reading[name] for name in reusable if name in choice.reading and name not in reading
    }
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

    found = _spellings(list(dict.fromkeys([*choice.columns, *optional])), contents.names)
    for kind, names in (("chosen", choice.chosen), ("target", targets)):
        if lacking := [name for name in names if name not in found]:
            problem = f"{file.name} lacks these {kind} columns: {listed(lacking, len(lacking))}."
            raise ValueError(" ".join([problem, f"It has {listed(contents.names)}.", *notices]))
    return contents, found, notices


def apply_file(
    folder: Path, file: Path, out: Path | None = None, predict: bool = False, **reading: Any
) -> list[str]:
    """Write the chosen columns as CSV, with the IDs and the target if the file has them, and return notices."""
    folder, file = folder.expanduser(), file.expanduser()
    choice = StoredChoice.read(folder)
    formula = choice.needed_model("--predict").formula if predict else None
    if out is not None:
        out = out.expanduser()
        _check_output(out, folder, file, choice)
    contents, found, notices = read_like_first(choice, folder, file, reading)
    if lacking := [name for name in choice.columns if name not in found]:
        notices.append(
            f"{file.name} lacks these ID or target columns, which are left out: {listed(lacking)}."
        )
    if excess := excess_cells(contents, list(found)):
        raise ValueError(excess)
    cells = contents.written(list(found.values())).set_axis(list(found), axis=1)
    if formula:
        frame = contents.frame[[found[name] for name in formula.columns]]
        frame = frame.set_axis(formula.columns, axis=1).set_axis(contents.row_numbers)
        cells = pd.concat([cells, _predictions(formula, frame)], axis=1)
        refuse_repeats(cells.columns)
        notices += [
            f"The prediction is the {formula.outcome.quantity}.",
            *formula.notices(formula.read(frame)),
        ]
    text, escaped = copy_cells(cells)
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(text)  # UTF-8 like every other table, whatever the terminal's
        sys.stdout.buffer.flush()
    else:
        write_files(out.parent, {out.name: text})
        escaped.append(f"Wrote {len(cells):,} rows and {cells.shape[1]:,} columns to {out}.")
    return [*contents.notices, *notices, *escaped]


def _predictions(formula: Formula, frame: pd.DataFrame) -> pd.DataFrame:
    """As text. Several classes or labels get a column each, and of classes ``prediction`` is then the likeliest."""
    outcome, values = formula.outcome, predicted(formula.outcome.task, formula.linear_predictors(frame))
    if len(outcome.outputs) == 1:
        return pd.DataFrame({"prediction": values[:, 0]}).astype("str")
    table = pd.DataFrame(values, columns=[f"prediction {output}" for output in outcome.outputs]).astype("str")
    if outcome.task == Task.CLASSES:
        table.insert(0, "prediction", [outcome.outputs[best] for best in values.argmax(axis=1)])
    return table


def _spell_flags(name: str, value: Any) -> list[str]:
    return [f"--{name}"] if value is True else [f"--{name} {one}" for one in as_tuple(value)]


def _check_output(out: Path, folder: Path, file: Path, choice: StoredChoice) -> None:
    if out.is_dir():
        raise ValueError(f"--out must name a file, but {str(out)!r} is a folder.")
    if out.exists() and file.exists() and out.samefile(file):
        loss = "the input"
    elif any(out.resolve() == (folder / name).resolve() for name in (*OUTPUTS, MARKER)):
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
