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
#: So many columns are looked at, and the few that identify rows are at most so many.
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
    """As few of these checksums as identify the rows with a wide margin; or all, if those few take rows for copies."""
    chances = _chances(sums).sort_values(kind="stable")
    n_needed = 1 + np.sum(len(sums) * chances.cumprod() > _CHANCE**2)
    few = sums[chances.index[: min(n_needed, _MOST_KEPT)]]
    return few if few.duplicated().sum() == sums.duplicated().sum() else sums


def find_overlap(first: pd.DataFrame, second: pd.DataFrame, keys: list[list[str]]) -> np.ndarray | None:
    """A mask of the second table's rows that equal a row of the first in all columns of some identifying key.

    The last two ``keys`` hold the target, and the last also the IDs.
    The result is None if the columns that both have cannot tell rows apart.
    """
    chances = _chances(first)
    copies = first.duplicated(keys[-2]).sum()
    shared = [[name for name in key if name in first and name in second] for key in keys]
    both = pd.concat([first[shared[-1]], second[shared[-1]]])
    # A row's hash is the sum of these over a key, which wraps around at 64 bits.
    parts = both.astype(np.uint64) * np.random.default_rng(0).integers(
        2**64, size=both.shape[1], dtype=np.uint64
    )

    def compare(hashes: np.ndarray) -> tuple[int, np.ndarray]:
        """How many of the first table's rows repeat another, and which of the second's match one."""
        distinct = np.unique(hashes[: len(first)])
        return len(first) - len(distinct), np.isin(hashes[len(first) :], distinct)

    found, last_resorts = [], []
    for key in shared:
        hashes, chance = parts[key].to_numpy(np.uint64).sum(axis=1), len(first) * chances[key].prod()
        tries = [(hashes, chance)]
        if key in shared[-2:]:
            last_resorts.append((chance, *compare(hashes)))
            # One column may have another unit or coding in the second table, so each is left out in turn.
            tries += [(hashes - parts[name].to_numpy(), chance / chances[name] * len(key)) for name in key]
        compared = [compare(tried) for tried, its_chance in tries if its_chance <= _CHANCE]
        # Columns that say the same, such as those of a district, match far more often than their chances say. They
        # then repeat in more of the first table's rows than its true copies explain.
        found += [matches for n_repeats, matches in compared if n_repeats <= copies]
    if found:
        return np.any(found, axis=0)
    for chance, n_repeats, matches in last_resorts:
        if n_repeats <= _REPEATS * len(first):
            # A row meets all rows of the first table, where that table's own meet half of them on average.
            by_chance = len(second) * max(chance, 2 * n_repeats / len(first))
            return None if 0 < matches.sum() <= stats.poisson.isf(_LEVEL, by_chance) else matches
    return None


def shares_ids(first: pd.Series, second: pd.Series) -> bool:
    """Whether far more of the second table's IDs stand in the first than equal checksums explain."""
    return second.isin(first).mean() > 2 * first.nunique() / _MODULUS + _REPEATS
