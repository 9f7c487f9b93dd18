"""The commands and flags of ``subsetlab``. Only the standard library is imported, so that ``--help`` is quick."""

import argparse
import math
from pathlib import Path
from typing import Any, NoReturn

from subsetlab import __version__

_REPEATED: dict[str, Any] = {"action": "append", "default": []}
_COLUMNS: dict[str, Any] = _REPEATED | {"metavar": "COLUMN"}
_MOST_MINUTES = 100_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"subsetlab: {message}. See `{self.prog} --help`.\n")


def parser() -> argparse.ArgumentParser:
    """Its result names the ``command``."""
    root = _Parser(prog="subsetlab", description="Run and render a study of feature selection.")
    root.add_argument("--version", action="version", version=f"subsetlab {__version__}")
    add_command = root.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser

    command = add_command("report", help="repeat the quick runs and render the book")
    _add_running(command)
    command.add_argument("--full", action="store_true", help="recompute every run")
    command = add_command("run", help="execute a study")
    _add_running(command)
    command.add_argument("study", metavar="STUDY", help="a name from `subsetlab list`, or a .toml file")
    command = add_command("build", help="render the book")
    command.add_argument("--local", action="store_true", help="lay your runs over the published ones")
    command.add_argument(
        "--set", **_REPEATED, metavar="KEY=VALUE", help="with --local, also the runs made with this --set"
    )
    command.add_argument("--only", metavar="CHAPTER", help="render this page alone, and keep the others")
    _add_verify(add_command("verify", help="check that the published numbers are this code's"))
    command = add_command("lab", help="open the chapters and templates in JupyterLab")
    command.add_argument("options", nargs="*", metavar="OPTION", help="for JupyterLab, after --")
    add_command("list", help="list studies, datasets, selectors and objectives")
    command = add_command("init", help="lay out an editable copy of the book, or a blank study")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--blank", action="store_true", help="a study of your own, without our chapters")
    command.add_argument("--title", help="of a blank study (default: the folder's name)")
    command.add_argument("--author", help="of a blank study")
    _add_compare(add_command("compare", help="compare selectors with the benchmark's, and write it up"))
    _add_select(add_command("select", help="select columns of your own table"))
    _add_apply(add_command("apply", help="cut another file down to a stored selection"))
    _add_validate(add_command("validate", help="score a stored selection's formula on a second table"))
    return root


def _add_jobs(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--jobs", type=_positive, metavar="N", help="notebooks at once (default: one a core)"
    )


def _add_executing(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--resume", action="store_true", help="keep finished runs, unless their code or data has changed")
    add("--keep-stale", action="store_true", help="like --resume, but keep them whatever has changed")
    _add_jobs(command)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")


def _add_running(command: argparse.ArgumentParser) -> None:
    _add_executing(command)
    add = command.add_argument
    add(
        "--only",
        **_REPEATED,
        metavar="KEY=VALUE",
        help="keep the runs with this parameter; commas part several values; quick_run=False drops quick runs",
    )
    add("--set", **_REPEATED, metavar="KEY=VALUE", help="override a parameter")
    add("--publish", action="store_true", help="replace the tables in book/results")


def _add_verify(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--minutes", type=_minutes, metavar="N", help="also repeat a sample of the runs, within this time")
    add("--seed", type=int, default=0, metavar="N", help="draws the sample (default: 0)")
    _add_jobs(command)


def _add_compare(command: argparse.ArgumentParser) -> None:
    _add_executing(command)
    add = command.add_argument
    add("selectors", nargs="+", metavar="SELECTOR", help="module:attribute, or a name from `subsetlab list`")
    add(
        "--task",
        **_REPEATED,
        help="classes, number, survival, unlabelled or multilabel (default: by the selector)",
    )
    add("--vary", **_REPEATED, metavar="NAME=A,B,C", help="also run each of these values of one parameter")
    add("--only", **_REPEATED, metavar="KEY=VALUE", help="keep the tables with this dataset, kind or group")
    add(
        "--all-rows",
        action="store_true",
        help="without labels, add the usual, optimistic protocol on all rows",
    )
    add("--out", type=Path, metavar="DIR", help="default: the selectors' names with -comparison")

    add = command.add_argument_group("tables of your own, in place of the benchmark's").add_argument
    # Both go to one list, as their order says which target is of which file.
    add(
        "--data", **_REPEATED, dest="tables", type=Path, metavar="FILE", help="a table; repeat it for several"
    )
    add("--target", **_COLUMNS, dest="tables", help="the column to predict; repeat it for several labels")
    add("--event", **_COLUMNS, help="for survival, where --target is the time; once, or once for each file")
    add(
        "--event-value",
        **_REPEATED,
        metavar="VALUE",
        help="a value that marks the event, if that is ambiguous",
    )
    add("--group", metavar="COLUMN", help="rows with equal values never test each other")
    add("--independent-rows", action="store_true", help="go on, although some rows seem to be related")
    add("--keep", **_COLUMNS, help="use it as a feature, whatever it looks like")
    add("--drop", **_COLUMNS, help="leave it out")
    _add_cells(_add_reading(command))


def _add_select(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    formats = (
        "CSV, TSV, xlsx, xls, ods, Parquet, ARFF, MATLAB, npz, sav, dta, sas7bdat, or a zip of one table"
    )
    add("file", type=Path, metavar="FILE", help=formats)
    add("--target", **_COLUMNS, help="the column to predict; repeat it for several labels")
    add("--event", metavar="COLUMN", help="for survival: whether the event came; --target is then the time")
    add(
        "--event-value",
        **_REPEATED,
        metavar="VALUE",
        help="a value that marks the event, if that is ambiguous",
    )
    add("--horizon", type=float, metavar="TIME", help="the formula gives the risk of the event by this time")
    add("--unsupervised", action="store_true", help="use the target only to judge the selection")
    add(
        "--task",
        help="classification, regression, multilabel, survival or unsupervised (default: by the target)",
    )
    add(
        "--features",
        type=_positive,
        metavar="K",
        help="how many to keep (default: a small number that scores about as well as the best)",
    )
    add(
        "--margin", type=float, metavar="LOSS", help="the score to give up for a shorter list (default: 0.01)"
    )
    add(
        "--fdr",
        type=float,
        default=0.1,
        metavar="RATE",
        help="the share of false picks to allow among the columns that the report calls needed (default: 0.1)",
    )
    add("--out", type=Path, metavar="DIR", help="default: FILE's name with -selection, in this folder")
    add("--no-report", action="store_true", help="skip the full held-out check and the HTML report")
    add("--seed", type=int, default=0, help="fixes every random draw")

    add = command.add_argument_group("what a column is (each can be repeated)").add_argument
    add("--keep", **_COLUMNS, help="choose it in any case, and the others for what they add to it")
    add("--drop", **_COLUMNS, help="never choose it; with --transpose, also a column as the file has it")
    add("--id", **_COLUMNS, help="never choose it, but copy it to reduced.csv")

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

    _add_cells(_add_reading(command))
    command.set_defaults(transpose=False, skip=[])


def _add_apply(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="DIR", help="a folder that subsetlab select wrote")
    add("file", type=Path, metavar="FILE", help="a table with the chosen columns")
    add("--out", type=Path, metavar="FILE", help="the CSV file to write (default: standard output)")
    add(
        "--predict",
        action="store_true",
        help="add the formula's prediction: a probability, a number or a risk",
    )
    _add_reading_again(command)


def _add_validate(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="DIR", help="a folder that subsetlab select wrote")
    add("file", type=Path, metavar="FILE", help="a table with the chosen columns and the target")
    add("--out", type=Path, metavar="DIR", help="default: FILE's name with -validation, in this folder")
    add("--group", metavar="COLUMN", help="rows with equal values count as one (default: the selection's)")
    add("--independent-rows", action="store_true", help="take the rows as separate cases")
    add(
        "--event-value",
        **_REPEATED,
        metavar="VALUE",
        help="a value that marks the event (default: the selection's)",
    )
    _add_reading_again(command)


def _add_reading_again(command: argparse.ArgumentParser) -> None:
    """A flag that is not given is None, and the selection's own then holds."""
    group = _add_reading(command)
    group.add_argument(
        "--drop", action="append", metavar="COLUMN", help="a column to take out before transposing"
    )
    _add_cells(group)
    command.set_defaults(missing=None)


def _add_reading(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("how the file is read")
    add = group.add_argument
    add("--header", type=_row_number, metavar="ROW", help="the row of the names, from 1; 0 if there is none")
    add(
        "--skip", type=_rows, action="extend", metavar="ROWS", help="rows to leave out, from 1, such as 2-3,7"
    )
    add("--transpose", action=argparse.BooleanOptionalAction, help="the file has a row for each feature")
    add("--encoding", help="of a text file (default: UTF-8)")
    add("--sheet", help="of a workbook with several tables")
    return group


def _add_cells(group: Any) -> None:
    add = group.add_argument
    add("--missing", **_REPEATED, metavar="WORD", help="also read this as a missing value")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark, where the file leaves it open",
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _minutes(text: str) -> float:
    try:
        minutes = float(text)
    except ValueError:
        minutes = math.nan
    if not 0 < minutes <= _MOST_MINUTES:
        raise argparse.ArgumentTypeError(
            f"expected minutes above 0 and up to {_MOST_MINUTES:,}, not {text!r}"
        )
    return minutes


def _rows(text: str) -> list[str]:
    """No text names no row, which tells ``apply`` to skip none."""
    return [text] if text else []


def _row_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a row's number, or 0 for none, not {text!r}")
    return int(text)
