"""Read numbers as people write them: decimal commas, thousands separators, signs of currency and per cent."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.basics.spellings import FLAGS

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
_SPACES = "[ \u00a0\u202f'’]"
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_DURATION = r"^\d+(:[0-5]\d){1,2}(\.\d+)?$"
_TIME_OF_DAY = r"^([01]\d|2[0-3]):"


def _pattern(decimal: str) -> str:
    group = "," if decimal == "." else r"\."
    whole = rf"(\d+|[1-9]\d{{0,2}}(({group}|{_SPACES})\d{{3}})+)"
    return rf"^[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?$"


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def _bare(text: pa.Array) -> pa.Array:
    """Lower case, with one minus sign and no unit."""
    text = pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(text)), "−", "-")
    text = pc.replace_substring_regex(text, r"^\((.*\d.*)\)$", r"-\1")  # as accountants write a minus
    text = pc.replace_substring_regex(text, r"^([\d.,]+)-$", r"-\1")
    return pc.replace_substring_regex(text, f"^(-?)[$€£]{_SPACES}?|{_SPACES}?[$€£%]$", r"\1")


def is_missing(text: pa.Array, missing: Sequence[str]) -> np.ndarray:
    """A mask of the cells that are blank, or hold one of our words for a gap or one of the user's."""
    words = pa.array([word.strip().lower() for word in (*MISSING, *missing)], text.type)
    return pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(text)), words).to_numpy(zero_copy_only=False)


def are_whole(values: np.ndarray) -> bool:
    return bool(np.all(values == np.round(values)))


def missing_codes(missing: Sequence[str]) -> list[float]:
    """The user's words for a gap that are numbers, such as -999. They count however a cell spells them."""
    return [float(word) for word in missing if re.fullmatch(r"[-+]?(\d+\.?\d*|inf)", word)]


def decimal_mark(columns: list[pa.Array], separator: str | None) -> str:
    """The mark that most numbers can only be read with."""
    if not columns:
        return "."
    text = pa.concat_arrays(columns)
    if separator != ";" and not _matches(text, r",|\..*\.").any():
        return "."
    text = _bare(text)
    point, comma = _matches(text, _pattern(".")), _matches(text, _pattern(","))
    if (point != comma).any():
        return "." if point.sum() >= comma.sum() else ","
    # All that is left is 1,234 or 1.234. Only files with semicolons use a point for thousands.
    doubtful = point & _matches(text, "[.,]" if separator == ";" else ",")
    # Such a cell does not matter in a column of words.
    n_numbers = point.reshape(len(columns), -1).sum(axis=1)
    n_filled = (~is_missing(text, ())).reshape(len(columns), -1).sum(axis=1)
    doubtful &= np.repeat(n_numbers >= n_filled / 2, len(text) // len(columns))
    if doubtful.any():
        cell = text[int(doubtful.argmax())].as_py()
        raise ValueError(f"{cell!r} may have decimals or thousands. Pass --decimal . or --decimal , to say.")
    return "."


def plain_numbers(text: pa.Array) -> np.ndarray:
    """Numbers as programs write them. Anything else raises ``ArrowInvalid``."""
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)


def plain_numbers_or_nan(text: pa.Array) -> np.ndarray:
    with suppress(pa.ArrowInvalid):
        return plain_numbers(text)
    is_number = pc.match_substring_regex(text, _PLAIN_NUMBER)
    return plain_numbers(pc.if_else(is_number, text, pa.scalar(None, text.type)))


def quick_numbers(text: pa.Array, decimal: str, missing: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The values of plain numbers and gaps, and a mask of the other cells, which need ``parse_numbers``."""
    gaps = [spelt for word in (*MISSING, *missing) for spelt in (word, word.lower(), word.upper())]
    absent = pc.is_in(text, pa.array(["NaN", *gaps], text.type))
    if absent.true_count:
        text = pc.if_else(absent, pa.scalar(None, text.type), text)
    if decimal == ",":  # then a point parts thousands, which is not plain
        text = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    values = plain_numbers_or_nan(text)
    return values, ~np.isfinite(values) & ~absent.to_numpy(zero_copy_only=False)


def parse_numbers(text: pa.Array, decimal: str, missing: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The values, NaN where there is none, and a mask of the cells that are neither a number nor missing."""
    no_words = np.zeros(len(text), dtype=bool)
    # Most columns are plain numbers, perhaps with gaps, and need none of the patterns below.
    if decimal == "." and not missing:
        with suppress(pa.ArrowInvalid):
            return plain_numbers(text), no_words
    absent, values = is_missing(text, missing), np.full(len(text), np.nan)
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            values[~absent] = plain_numbers(text.filter(~absent))
            return values, no_words
    bare = _bare(text)
    if pc.all(pc.is_in(bare.filter(~absent), pa.array(FLAGS, text.type))).as_py():
        values[~absent] = [FLAGS[word] for word in bare.filter(~absent).to_pylist()]
        return values, no_words
    valid = _matches(bare, _pattern(decimal)) & ~absent
    digits = pc.replace_substring_regex(bare.filter(valid), f"[^-+0-9e{decimal}]", "")
    values[valid] = plain_numbers(pc.replace_substring(digits, ",", "."))
    values[_matches(text, r"%\s*$")] /= 100
    return values, ~valid & ~absent


def parse_durations(text: pa.Array, missing: Sequence[str]) -> np.ndarray | None:
    """Cells such as 3:20 in their last unit, 200. None for any other column, and for times of day such as 09:30."""
    present = ~is_missing(text, missing)
    cells = pc.utf8_trim_whitespace(text.filter(present))
    if not _matches(cells, _DURATION).all() or _matches(cells, _TIME_OF_DAY).all():
        return None
    values = np.full(len(text), np.nan)
    sexagesimal_digits = [list(map(float, cell.split(":"))) for cell in cells.to_pylist()]
    values[present] = [np.polyval(digits, 60) for digits in sexagesimal_digits]
    return values
