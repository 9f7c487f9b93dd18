"""Columns whose equal values tie rows together, as the number of a batch or of a patient does.

The rows decide which columns those are, and never a name. A *level* is the rows that share one value.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from subsetlab.basics.preprocessing import dense, dense_column, standardize, within_levels, without_gaps
from subsetlab.basics.targets import Target, group_codes
from subsetlab.heldout.relatives import FEWEST_GROUPS, agreement, narrow_view

#: The chance of taking rows for alike, or an amount for a code, by luck.
_SIGNIFICANCE = 1e-4
#: A curve through three values fits them all, so fewer than four are served as well by a number.
_FEWEST_CODES = 4
#: An amount acts through a polynomial of at most this degree, and of one degree for so many values.
_HIGHEST_DEGREE, _VALUES_A_DEGREE = 5, 4
#: The chance of taking codes for an amount, because they happen to follow the target.
_ORDERED = 1e-3
#: A column repeats if it has at most this share of as many values as rows.
_REPEATING = 0.7
#: So many levels show how much levels differ.
FEWEST_LEVELS = 20
#: By chance, so many pairs of rows with one value would differ in their targets. That none does is then no luck.
_TELLING_PAIRS = 10
_COMPONENTS = 10
#: Most columns show a fraction in so many rows. Codes are told from amounts in at most so many.
_FIRST_ROWS, _MOST_ROWS = 20, 50_000
_BLOCK_CELLS = 2_000_000


def _pair_sums(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each column of ``values`` and each level, the sum of the products of all pairs of different rows."""
    return np.array([np.bincount(codes, column) ** 2 - np.bincount(codes, column**2) for column in values.T])


def _between_squares(codes: np.ndarray, values: np.ndarray) -> float:
    """The sum of squares between the levels, less what chance gives."""
    return float(np.sum(_pair_sums(codes, values) / np.maximum(np.bincount(codes), 1)))


def likeness_p_value(codes: np.ndarray, values: np.ndarray) -> float:
    """A test of whether rows with equal codes are alike in the centred and uncorrelated columns of ``values``.

    Unlike the F-test, it holds where the levels differ in their spread, as they do with a rare class.
    """
    variances = 2 * _pair_sums(codes, values**2) / np.maximum(np.bincount(codes), 1) ** 2
    if variances.sum() < 1e-12:
        return 1.0
    z_score = _between_squares(codes, values) / np.sqrt(variances.sum())
    freedom = variances.sum() ** 2 / np.sum(variances**2)  # by Satterthwaite's rule
    return float(special.chdtrc(freedom, max(freedom + z_score * np.sqrt(2 * freedom), 0)))


def _whitened(centered: np.ndarray) -> np.ndarray:
    """The first principal components, each with a variance of 1."""
    variances, axes = np.linalg.eigh(centered.T @ centered / len(centered))
    largest = np.flatnonzero(variances > 1e-9)[-_COMPONENTS:]
    return centered @ axes[:, largest] / np.sqrt(variances[largest])


def _repeating_columns(X: Any, fewest_values: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each column whose values repeat, and of which no value fills over half of the rows, with its cells."""
    n_rows = X.shape[0]
    columns = np.arange(X.shape[1])
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        columns = columns[np.diff(X.indptr) >= n_rows / 2]
    width = max(1, _BLOCK_CELLS // n_rows)
    for part in np.split(columns, np.arange(width, len(columns), width)):
        cells = dense(X[:, part])
        ordered = np.sort(cells, axis=0)
        n_values = 1 + np.sum(np.diff(ordered, axis=0) > 0, axis=0)
        is_dominated = np.sum(cells == ordered[n_rows // 2], axis=0) > n_rows / 2
        repeats = (n_values >= fewest_values) & (n_values <= _REPEATING * n_rows) & ~is_dominated
        for place in np.flatnonzero(repeats):
            yield int(part[place]), cells[:, place]


def find_codes(
    X: Any, target: Target, labels: list[np.ndarray], further: Sequence[np.ndarray] = ()
) -> list[int]:
    """The columns of whole numbers that are the codes of a category, such as a site, and no amounts.

    The target differs between their levels, and most of that does not follow the order of the numbers. ``labels``
    are the codes of known categories and groups. What they explain does not count, or the age of a few patients
    would pass for their names. ``further`` columns are numbered on from those of ``X``.
    """
    if not further and not sparse.issparse(X) and np.any(X[:_FIRST_ROWS] % 1 > 0, axis=0).all():
        return []
    # Copies are alike in every column's levels, so they count once.
    rows = _distinct_rows(X, target, [*labels, *further])[:_MOST_ROWS]
    repeating = dict(_repeating_columns(X[rows], _FEWEST_CODES))
    if further:
        others = _repeating_columns(np.column_stack(further)[rows], _FEWEST_CODES)
        repeating |= {X.shape[1] + column: cells for column, cells in others}
    suspects = {column: cells for column, cells in repeating.items() if not np.any(cells % 1 > 0)}
    if not suspects:
        return []
    outputs = _whitened(standardize(stats.rankdata(target.outputs[rows], axis=0)))
    for label in labels:
        codes = group_codes(label[rows])
        if likeness_p_value(codes, outputs) < _SIGNIFICANCE:
            outputs = within_levels(codes, outputs)

    found = []
    limit = _SIGNIFICANCE / len(suspects)
    while suspects:
        p_values = {column: _of_filled(cells, outputs, limit) for column, cells in suspects.items()}
        suspects = {column: cells for column, cells in suspects.items() if p_values[column] < limit}
        if suspects:
            # Whatever describes a site differs between the sites too, and has no more values than they have.
            finest = max(suspects, key=lambda column: len(np.unique(suspects[column])))
            outputs = within_levels(group_codes(suspects.pop(finest)), outputs)
            found.append(finest)
    return sorted(found)


def _distinct_rows(X: Any, target: Target, labels: list[np.ndarray]) -> np.ndarray:
    """One of each kind of row, in an order that is as good as random but follows from their contents."""
    parts = [pd.DataFrame(narrow_view(without_gaps(X)), copy=False)]
    parts.append(pd.DataFrame(np.column_stack([target.codes, *labels])))
    hashes = sum(pd.util.hash_pandas_object(part, index=False).to_numpy() for part in parts)
    return np.unique(hashes, return_index=True)[1]


def _of_filled(cells: np.ndarray, outputs: np.ndarray, limit: float) -> float:
    is_filled = ~np.isnan(cells)
    return irregularity(np.unique(cells[is_filled], return_inverse=True)[1], outputs[is_filled], limit)


def irregularity(codes: np.ndarray, outputs: np.ndarray, limit: float) -> float:
    """The p-value of what a curve leaves of the differences between the levels, or 1 if their order tells much.

    ``codes`` count up from 0 with the numbers. Where the differences as a whole miss the ``limit``, it is 1 too.
    """
    sizes = np.bincount(codes)
    if len(sizes) < _FEWEST_CODES:
        return 1.0
    outputs = outputs - outputs.mean(axis=0)
    if likeness_p_value(codes, outputs) >= limit:
        return 1.0
    middles = 2 * (np.cumsum(sizes) - sizes / 2) / len(codes) - 1
    degree = min(_HIGHEST_DEGREE, len(sizes) // _VALUES_A_DEGREE)
    curves = np.polynomial.legendre.legvander(middles, degree)[codes]
    residuals = outputs - curves @ np.linalg.lstsq(curves, outputs)[0]
    if _between_squares(codes, residuals) < _between_squares(codes, outputs) / 2:
        return 1.0
    # The order counts if the curve fits better than it would fit the levels in any order.
    by_curve = np.sum((outputs - residuals) ** 2)
    between = np.sum((outputs - within_levels(codes, outputs)) ** 2)
    if stats.beta.sf(by_curve / between, degree / 2, (len(sizes) - 1 - degree) / 2) < _ORDERED:
        return 1.0
    return likeness_p_value(codes, residuals)


def has_one_target(values: np.ndarray, target: Target) -> bool:
    """Whether each value has one target, as each patient has one diagnosis, and chance does not explain that."""
    order = np.argsort(values)
    cells, targets = values[order], target.y[order]
    is_tie = cells[1:] == cells[:-1]
    if np.any(targets[1:][is_tie] != targets[:-1][is_tie]):
        return False
    by_chance = agreement(group_codes(values), target)[1]
    return is_tie.sum() * (1 - by_chance) >= _TELLING_PAIRS


def has_small_levels(values: np.ndarray) -> bool:
    """Whether a category has many values, and more than each has rows, as the names of patients have."""
    n_levels = len(pd.unique(values))
    return n_levels >= max(FEWEST_LEVELS, len(values) / n_levels)


def fewest_cases(target: Target) -> int:
    """Two for each class. A column with one value for each class is the target under another name."""
    return 2 * max(len(target.classes), 2)


def case_columns(X: Any, target: Target) -> list[int]:
    """The columns that name cases: each of their values has one target, so its rows are one piece of evidence."""
    suspects = {
        column: cells
        for column, cells in _repeating_columns(X, fewest_cases(target))
        if has_one_target(cells, target)
    }
    if not suspects:
        return []
    # Among copies every column has one target for each value, and copies are dealt with anyway.
    rows = _distinct_rows(X, target, [])
    X, target = X[rows], target.take(rows)
    return [
        column
        for column, cells in suspects.items()
        if has_one_target(cells[rows], target) and _are_cases(X, column, target)
    ]


def _are_cases(X: Any, column: int, target: Target) -> bool:
    """A few values may be a rule that sets the target. They are cases if their rows are alike in other columns too."""
    codes = group_codes(dense_column(X, column))
    if len(np.unique(codes)) >= FEWEST_GROUPS:
        return True
    others = narrow_view(without_gaps(X[:, np.arange(X.shape[1]) != column]))
    ranks = standardize(stats.rankdata(others, axis=0))
    return likeness_p_value(codes, _whitened(within_levels(target.codes, ranks))) < _SIGNIFICANCE
