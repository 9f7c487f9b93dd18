"""Read a user's file, both as typed values and as it is written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from subsetlab.basics.spellings import FLAGS
from subsetlab.datasets.columns import MAX_LEVELS, find_columns, refuse_nested
from subsetlab.datasets.formats import read_table
from subsetlab.datasets.formats.transposing import names_a_row
from subsetlab.datasets.frames import parse_table
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.stray_words import check_numbers
from subsetlab.datasets.table import RawTable, as_text, clean_name, is_nested
from subsetlab.names import listed


class Contents:
    """Every row and every column of a file.

    Attributes
    ----------
    frame : DataFrame
        Numbers and yes/no as floats, text as text, and gaps as NaN. A sparse file's columns are sparse.
        It is computed on first use, so copying cells never depends on how a number is to be read.
    names : list of str
        The columns.
    targets, ids : list of str
        The columns that the file itself declares to be its targets, or its index.
    dropped : list of str
        The names in ``drop`` that were columns of the file, and were taken out before transposing.
    labelled : list of str or None
        The columns whose codes gave way to their labels. None if the format has no labels.
    row_numbers : ndarray
        Each row's number as the user sees it in the file.
    notices : list of str
        What the user should be told of how the file was read. Computing ``frame`` may add to them.
    """

    def __init__(self, table: RawTable, missing: Sequence[str] = (), decimal: str | None = None) -> None:
        self.table, self.missing, self.decimal = table, missing, decimal
        self.names, self.targets, self.ids = table.names, table.targets, table.ids
        self.notices = list(table.notices)
        self.dropped, self.labelled = table.dropped, table.labelled
        from_one = np.arange(1, table.n_rows + 1)
        self.row_numbers = from_one if table.row_numbers is None else table.row_numbers
        self._places = {name: place for place, name in enumerate(table.names)}

    @cached_property
    def frame(self) -> pd.DataFrame:
        frame = parse_table(self.table, self.missing, self.decimal)
        self.notices += _near_spellings(frame)
        return frame

    def find(self, names: Sequence[str]) -> list[str]:
        """The file's own spelling of each name."""
        try:
            return find_columns(self.names, names)
        except ValueError as error:
            for name in names:
                if name not in self._places and names_a_row(self.table, name):
                    raise ValueError(
                        f"There is no column {clean_name(name)!r}, but a row starts with it. "
                        "If each row is a feature, pass --transpose."
                    ) from error
            raise

    def event_and_time(self, event: str, targets: Sequence[str]) -> list[str]:
        """The file's own spelling of a survival target's two columns."""
        names = self.find([event, *targets])
        if len(targets) != 1 or len(names) != 2:
            raise ValueError("With --event, --target names one other column, which holds the time.")
        return names

    def written(self, names: Sequence[str]) -> pd.DataFrame:
        """The cells of these columns as text, exactly as in the file: 01, yes and NA stay what they are."""
        places = {name: self._places[name] for name in self.find(names)}
        columns = self.table.take(places.values())
        cells = {name: pd.array(as_text(columns[place]), dtype="str") for name, place in places.items()}
        return pd.DataFrame(cells, index=range(len(self.row_numbers)))

    def target(self, name: str) -> pd.Series:
        """A target as floats, or as text if it is made of words. A stray word among numbers is an error."""
        column = self.frame[self.find([name])[0]]
        refuse_nested(column)
        check_numbers(column, self.row_numbers)
        if column.dtype.kind == "f":
            return pd.Series(column.to_numpy(float), name=column.name)
        return self.classes(name)

    def classes(self, name: str) -> pd.Series:
        """A target or a group as text, with NaN for gaps. 1.1 and 1.10 differ; 1 and 1.0, or Yes and yes, do not."""
        name = self.find([name])[0]
        column = self.frame[name]
        refuse_nested(column)
        if column.dtype.kind not in "fM":
            return column.astype("str")
        cells = self.written([name])[name].str.strip().mask(column.isna().to_numpy())
        spellings = {cell: _plain_spelling(cell) for cell in cells.dropna().unique()}
        return cells.map(spellings).astype("str")


def _near_spellings(frame: pd.DataFrame) -> list[str]:
    """Notices of values such as ill, Ill and "ill.", which may or may not be meant as one."""
    notices = []
    for name, dtype in frame.dtypes.items():
        if dtype.kind != "O" or is_nested(frame[name]):
            continue
        values = frame[name].unique().dropna()
        if len(values) > MAX_LEVELS:
            continue
        # On so few values, pandas' text methods would take most of the time that a wide table needs.
        folded = {
            value: unicodedata.normalize("NFKC", value).casefold().rstrip(".") for value in map(str, values)
        }
        counts = Counter(folded.values())
        alike = [value for value in folded if counts[folded[value]] > 1]
        if alike:
            notices.append(f"In {name!r}, these count as different values: {listed(alike)}.")
    return notices


def _plain_spelling(number: str) -> str:
    if number.lower() in FLAGS:
        return number.lower()
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", number)


def read_file(
    path: str | Path,
    header: int | None = None,
    transpose: bool = False,
    missing: str | Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip: str | int | Sequence[str | int] = (),
    drop: str | Sequence[str] = (),
    labelled: str | Sequence[str] | None = None,
) -> Contents:
    """Read delimited text, a workbook, or a Parquet, ARFF, MATLAB, npz, SPSS, Stata or SAS file.

    Parameters
    ----------
    path : str or Path
    header : int, default=None
        The row that holds the column names, counted from 1, or 0 if no row does. By default it is guessed.
    transpose : bool, default=False
        Whether each row of the file is a feature, and each column a sample.
    missing : str or list of str, default=()
        Further words or numbers that mark a gap.
    decimal : {".", ","}, default=None
        The decimal mark of numbers that are written as text. By default it is taken from the numbers.
    encoding : str, default=None
        Of a text file that is not UTF-8.
    sheet : str, default=None
        Of a workbook in which several sheets hold tables.
    skip : int, str or list of them, default=()
        Rows of the file to leave out, counted from 1, such as ``2``, ``"2-3"`` or ``"2,5-7"``.
    drop : str or list of str, default=()
        Columns of the file to take out before it is transposed. Without ``transpose``, all are read.
    labelled : str or list of str, default=None
        The variables of an SPSS or Stata file to read as their labels, while the others keep their codes.
        By default, those whose values all have labels.
    """
    options = ReadOptions(header, transpose, missing, decimal, encoding, sheet, skip, drop, labelled)
    table = read_table(Path(path).expanduser(), options)
    return Contents(table, options.missing, decimal)
