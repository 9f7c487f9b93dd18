"""The flags of ``subsetlab select`` and ``subsetlab apply``. They stand apart, so that ``--help`` imports little."""

import argparse
from pathlib import Path
from typing import Any


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def row_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a row's number, or 0 for none, not {text!r}")
    return int(text)


def add_select(command: argparse.ArgumentParser) -> None:
    columns: dict[str, Any] = {"action": "append", "default": [], "metavar": "COLUMN"}
    add = command.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx, Parquet, ARFF, MATLAB or npz")
    add("--target", **columns, help="the column to predict; repeat it for several labels")
    add("--unsupervised", action="store_true", help="use the target only to judge the selection")
    tasks = ["unsupervised", "classification", "regression", "multilabel"]
    add("--task", choices=tasks, help="default: by the target")
    add(
        "--features",
        type=positive,
        metavar="K",
        help="how many to keep (default: the fewest that are shown to score about as well as more)",
    )
    add(
        "--margin", type=float, metavar="LOSS", help="the score to give up for a shorter list (default: 0.01)"
    )
    add("--out", type=Path, metavar="DIR", help="default: FILE's name with -selection, in this folder")
    add("--no-report", action="store_true", help="skip the full held-out check and the HTML report")
    add("--seed", type=int, default=0, help="fixes every random draw")

    add = command.add_argument_group("what a column is (each can be repeated)").add_argument
    add("--keep", **columns, help="choose it in any case")
    add("--drop", **columns, help="never choose it")
    add("--id", **columns, help="never choose it, but copy it to reduced.csv")

    add = command.add_argument_group("how a choice is judged").add_argument
    add("--group", metavar="COLUMN", help="rows with equal values never test each other")
    add("--time", metavar="COLUMN", help="test only on rows later than those trained on")
    add(
        "--independent-rows", action="store_true", help="let copies, neighbours and equal IDs test each other"
    )
    add("--metric", metavar="NAME", help="a scikit-learn scorer (default: ROC AUC, or R2 for a number)")
    add(
        "--model", metavar="NAME", help="ridge-forest (default), linear, forest, boosting or module:attribute"
    )

    add = _add_reading(command).add_argument
    add("--missing", action="append", default=[], metavar="WORD", help="also read this as a missing value")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark, where the file leaves it open",
    )
    command.set_defaults(action=_select, transpose=False)


def add_apply(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="DIR", help="a folder that subsetlab select wrote")
    add("file", type=Path, metavar="FILE", help="a table with the chosen columns")
    add("--out", type=Path, metavar="FILE", help="the CSV file to write (default: standard output)")
    _add_reading(command)
    command.set_defaults(action=_apply)


def _add_reading(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("how the file is read")
    add = group.add_argument
    add("--header", type=row_number, metavar="ROW", help="the row of the names, from 1; 0 if there is none")
    add("--transpose", action=argparse.BooleanOptionalAction, help="the file has a row for each feature")
    add("--encoding", help="of a text file (default: UTF-8)")
    add("--sheet", help="of an xlsx file with several tables")
    return group


def _select(arguments: argparse.Namespace) -> None:
    from subsetlab.select.command import select_file

    others = ("action", "file", "out", "no_report")
    options = {key: value for key, value in vars(arguments).items() if key not in others}
    print("\n".join(select_file(arguments.file, arguments.out, not arguments.no_report, options)))


def _apply(arguments: argparse.Namespace) -> None:
    from subsetlab.select.apply import apply_file

    flags = {name: getattr(arguments, name) for name in ("header", "transpose", "encoding", "sheet")}
    reading = {name: value for name, value in flags.items() if value is not None}
    apply_file(arguments.folder, arguments.file, arguments.out, reading)
