"""Recognise the rows of a second table that the first also holds, by checksums of a few telling columns."""

import zlib
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import comb

from subsetlab.basics.spellings import plain_spelling
from subsetlab.basics.targets import Target

#: Columns identify rows if a new row has at most this chance of matching one of the first table in them.
_CHANCE = 1e-5
#: Failing that, they will do if at most this share of the first table's rows repeat another, and if chance gives as
#: many matches as there are no more often than this.
_REPEATS, _LEVEL = 0.01, 0.01
#: So many columns are looked at, and so many of them are kept at most.
MOST_EXAMINED, _MOST_KEPT = 200, 60
#: The largest prime of 16 bits. So short a checksum does not give a measurement away.
_MODULUS = 65521


def checksums(typed: pd.DataFrame) -> pd.DataFrame:
    """Equal for equal cells, however a file spells them, and also if it stores numbers with 32 bits."""
    return pd.DataFrame({name: _checksums(typed[name]) for name in typed}, dtype="uint16")


def target_checksums(target: Target, names: list[str]) -> pd.DataFrame:
    """Of the target as it was read, so that its coding does not matter."""
    return checksums(pd.DataFrame(target.y).set_axis(names, axis=1))


def _checksums(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return _of_numbers(column.to_numpy(float))
    codes, distinct = pd.factorize(column)
    words = pd.Series([*map(plain_spelling, distinct), "nan"])  # the code of a gap is -1
    numbers = pd.to_numeric(words, errors="coerce").to_numpy(float)
    of_words = [zlib.crc32(word.encode()) % _MODULUS for word in words]
    return np.where(np.isnan(numbers) & (words != "nan"), of_words, _of_numbers(numbers))[codes]


def _of_numbers(numbers: Any) -> np.ndarray:
    with np.errstate(over="ignore"):
        bits = (numbers + 0.0).astype("<f4").view("<u4")  # adding zero takes the sign from a negative one
    return np.where(np.isnan(numbers), 1, bits % _MODULUS)


def _chances(first: pd.DataFrame) -> pd.Series:
    """For each column, the chance that two rows are equal in it. One pair is added, so that it is never 0."""
    counts = {name: np.bincount(first[name]) for name in first}
    equal_pairs = pd.Series({name: comb(counts[name], 2).sum() for name in first}, dtype=float)
    return (equal_pairs + 1) / (comb(len(first), 2) + 1)


def telling_columns(sums: pd.DataFrame) -> pd.DataFrame:
    """As few of these checksums as identify the rows, with a wide margin for columns that say the same."""
    chances = _chances(sums).sort_values(kind="stable")
    n_needed = 1 + np.sum(len(sums) * chances.cumprod() > _CHANCE**2)
    return sums[chances.index[: min(n_needed, _MOST_KEPT)]]


def find_overlap(first: pd.DataFrame, second: pd.DataFrame, keys: list[list[str]]) -> np.ndarray | None:
    """A mask of the second table's rows that equal a row of the first in all columns of some identifying key.

    The last two ``keys`` hold the target, and the last also the IDs.
    The result is None if the columns that both have cannot tell rows apart.
    """
    chances = _chances(first)
    shared = [[name for name in key if name in first and name in second] for key in keys]
    limits = [(key, _CHANCE) for key in shared]
    # One column may have another unit or coding in the second table, so each is left out in turn.
    for key in shared[-2:]:
        limits += [([name for name in key if name != omitted], _CHANCE / len(key)) for omitted in key]
    # Columns that have their gaps together match far more often than their chances say. Repeats show that.
    most_repeats = _repeats(first, shared[-2]) + _REPEATS
    identifying = [
        key
        for key, limit in limits
        if len(first) * chances[key].prod() <= limit and _repeats(first, key) <= most_repeats
    ]
    if identifying:
        return np.any([_matches(first, second, key) for key in identifying], axis=0)
    for key in shared[-2:]:
        if (share := _repeats(first, key)) <= _REPEATS:
            matches = _matches(first, second, key)
            # A row meets all rows of the first table, where that table's own meet half of them on average.
            by_chance = len(second) * max(len(first) * chances[key].prod(), 2 * share)
            return None if 0 < matches.sum() <= stats.poisson.isf(_LEVEL, by_chance) else matches
    return None


def shares_ids(first: pd.Series, second: pd.Series) -> bool:
    """Whether far more of the second table's IDs stand in the first than equal checksums explain."""
    return second.isin(first).mean() > 2 * first.nunique() / _MODULUS + _REPEATS


def _matches(first: pd.DataFrame, second: pd.DataFrame, key: list[str]) -> np.ndarray:
    return np.isin(_row_hashes(second, key), _row_hashes(first, key))


def _repeats(first: pd.DataFrame, key: list[str]) -> float:
    return 1 - len(np.unique(_row_hashes(first, key))) / len(first)


def _row_hashes(sums: pd.DataFrame, key: list[str]) -> np.ndarray:
    """Sums that wrap around at 64 bits, and so are equal only for equal rows."""
    multipliers = np.random.default_rng(0).integers(2**64, size=len(key), dtype=np.uint64)
    return sums[key].to_numpy(np.uint64) @ multipliers
