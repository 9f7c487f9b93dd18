"""Find pairs of columns that tell about the target only together, as in an exclusive or."""

from typing import Any

import numpy as np
from scipy.stats import norm

from subsetlab.basics.preprocessing import column_variances, dense, standardize
from subsetlab.selectors.base import descending

#: Pairs are sought among at most this many columns, those with the fewest ties.
MAX_PAIRED_COLUMNS = 20_000
# A 0/1 column has this variance of ranks when about one row in twenty differs. Rarer ones hardly ever meet.
_LEAST_VARIANCE = 0.012
# The scan of all pairs takes as many rows as this many multiplications allow, but no fewer than _LEAST_ROWS.
_WORK = 4e9
_LEAST_ROWS = 200
_BLOCK = 256
# No partial sum of a product of two columns this long exceeds 2**24, up to which float32 holds whole numbers.
# There is room for what rounding adds to the length of 20,000 rows.
_LENGTH = 4000
_SHORTLIST = 300
_MAX_PAIRS = 5
# The chance of reporting any pair for a target that is pure noise.
_LEVEL = 0.01


def interacting_pairs(ranks: Any, target: np.ndarray, generator: np.random.Generator) -> list[list[int]]:
    """Disjoint pairs whose product correlates with a column of ``target`` beyond chance, strongest first.

    All pairs are scanned on a sample of the rows. The best are then tested on every row, with Bonferroni's
    correction for the number of pairs.
    """
    variances = column_variances(ranks)
    columns = descending(variances)[:MAX_PAIRED_COLUMNS]
    columns = np.sort(columns[variances[columns] > _LEAST_VARIANCE])
    n_tests = len(columns) * (len(columns) - 1) // 2 * target.shape[1]
    if not n_tests:
        return []
    rows = np.sort(generator.permutation(len(target))[: max(_LEAST_ROWS, int(_WORK / n_tests))])
    sample = standardize(dense(ranks[rows][:, columns]))

    least_strength = norm.isf(_LEVEL / (2 * n_tests))
    found = []
    for values in target.T:
        shortlist = columns[_scan(sample, values[rows] - values[rows].mean())]
        for pair, strength in zip(shortlist.tolist(), _strengths(ranks, shortlist, values), strict=True):
            if strength > least_strength:
                found.append((strength, pair))

    pairs: list[list[int]] = []
    for _, pair in sorted(found, reverse=True):
        if not any(column in earlier for earlier in pairs for column in pair):
            pairs.append(pair)
    return pairs[:_MAX_PAIRS]


def _scan(sample: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The most promising pairs, one a row. Each column offers its best partner among the later ones."""
    n_columns = sample.shape[1]
    weighted, sample = _whole_numbers(sample * values[:, None]), _whole_numbers(sample)
    partners, sizes = np.zeros(n_columns, int), np.zeros(n_columns)
    for start in range(0, n_columns, _BLOCK):
        block = slice(start, start + _BLOCK)
        products = np.abs(weighted[:, block].T @ sample[:, start:])
        products[np.tril_indices(len(products))] = 0
        partners[block] = start + products.argmax(axis=1)
        sizes[block] = products.max(axis=1)
    best = descending(sizes)[:_SHORTLIST]
    best = best[sizes[best] > 0]
    return np.column_stack([best, partners[best]])


def _whole_numbers(columns: np.ndarray) -> np.ndarray:
    """The columns, scaled alike and rounded, so that their products in float32 are exact on any processor."""
    longest = np.sqrt(np.einsum("ij,ij->j", columns, columns).max())
    return np.rint(columns * (_LENGTH / (longest or 1.0))).astype(np.float32)


def _strengths(ranks: Any, pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A z statistic for each pair's product, after taking out what its two columns explain on their own.

    The variance is estimated from the terms themselves, so a few rows of a rare class cannot make it large.
    """
    first = standardize(dense(ranks[:, pairs[:, 0]]))
    second = standardize(dense(ranks[:, pairs[:, 1]]))
    products = standardize(first * second)
    left = np.repeat(values[:, None] - values.mean(), len(pairs), axis=1)
    for column in (first, second):
        left -= column * np.mean(column * left, axis=0)
    terms = products * left
    return np.abs(terms.sum(axis=0)) / np.sqrt(np.sum(terms**2, axis=0) + 1e-12)
