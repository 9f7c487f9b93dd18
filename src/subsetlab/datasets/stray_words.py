"""Tell a column of numbers into which a few words have strayed from a column of text, and say what to do about it."""

import re
import shlex

import numpy as np
import pandas as pd

from subsetlab.datasets.numbers import are_whole, parse_numbers
from subsetlab.datasets.table import clean_name, text_array

#: Up to so many different words can be marks such as "<LOD", and up to so many whole numbers a category's codes.
_FEW_WORDS, _FEW_CODES = 10, 20
#: Where words are in the majority, it takes so many different numbers to show a measurement.
_FEWEST_NUMBERS = 5


def check_numbers(column: pd.Series, row_numbers: np.ndarray | None = None, is_feature: bool = False) -> None:
    """Refuse a column of numbers that holds an infinity or a stray word. A column of words passes."""
    is_numeric = column.dtype.kind in "biuf"
    strays = np.isinf(column.to_numpy(float, na_value=np.nan)) if is_numeric else stray_words(column)
    if not strays.any():
        return
    place = int(strays.argmax())
    row = column.index[place] if row_numbers is None else row_numbers[place]
    words = [clean_name(word) for word in column[strays].unique()[:_FEW_WORDS]]
    start = f"Row {row}, column {column.name!r}"
    if re.search(r"[.,]", words[0]) and _are_numbers(words[:1]):
        raise ValueError(
            f"{start}: the file mixes decimal marks, as {words[0]!r} has another than most of its numbers. "
            "Write them all with one mark, or pass --drop to leave the column out."
        )
    # Without the equals sign, a word such as -inf would be taken for a flag.
    flags = [("--missing=" if word.startswith("-") else "--missing ") + shlex.quote(word) for word in words]
    ways = [f"{' '.join(flags)} if it marks a missing value"]
    if is_feature:
        ways.append("--drop to leave the column out")
    if is_feature and has_few_codes(column):
        ways.append("--keep to make it a category")
    advice = f"Pass {', or '.join(ways)}."
    if place == 0 and isinstance(row, int | np.integer) and row > 1:  # then it stands under a header
        advice += f" If that row holds units, pass --skip {row}."
    raise ValueError(f"{start}: {words[0]!r} is not a finite number. {advice}")


def _are_numbers(cells: list[str]) -> bool:
    """By either decimal mark."""
    return any(not parse_numbers(text_array(cells), decimal, ())[1].any() for decimal in ".,")


def split_numbers(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A text column's numbers, and a mask of its words, by the decimal mark that leaves the fewest words."""
    codes, spellings = pd.factorize(column.astype("str").fillna(""))
    readings = []
    for decimal in ".,":
        values, words = parse_numbers(text_array(spellings.tolist()), decimal, ())
        values, words = values[codes], words[codes]
        readings.append((values[np.isfinite(values)], words))
    # A mark that leaves no word is not the table's mark, or the column would not be text.
    return min(readings, key=lambda reading: reading[1].sum() or np.inf)


def has_few_codes(column: pd.Series) -> bool:
    """Whether the numbers in a text column are few and whole, as the levels of a category would be."""
    if column.dtype.kind in "biufM":
        return False
    numbers, _ = split_numbers(column)
    return are_whole(numbers) and len(np.unique(numbers)) <= _FEW_CODES


def stray_words(column: pd.Series) -> np.ndarray:
    """A mask of the words that have strayed among numbers. Where words are the column's nature, none has."""
    nothing = np.zeros(len(column), dtype=bool)
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "M":
        return nothing
    numbers, words = split_numbers(column)
    kinds, n_values = column[words].astype("str").unique(), len(np.unique(numbers))
    if len(kinds) > _FEW_WORDS and _are_numbers(kinds.tolist()):
        return words  # they are numbers, with another decimal mark than the table's
    if words.sum() > len(numbers):  # a few words, such as "<LOD", can outnumber real measurements
        are_measured = n_values > _FEW_CODES or not are_whole(numbers)
        most_kinds = _FEW_WORDS if are_measured else 2
        return words if n_values >= _FEWEST_NUMBERS and len(kinds) <= most_kinds else nothing
    if not are_whole(numbers):
        return words
    # Whole numbers may be levels beside a last one such as "3+", or codes beside others with letters.
    are_open_ended = all(re.fullmatch(r"\d+ ?(\+|or more)|[<>]=? ?\d+", kind) for kind in kinds)
    are_levels = are_open_ended and n_values <= _FEW_CODES / 2
    n_lettered = sum(any(map(str.isalpha, kind)) for kind in kinds)
    are_codes = n_lettered > max(_FEW_WORDS, len(numbers) / 10)
    return nothing if are_levels or are_codes else words
