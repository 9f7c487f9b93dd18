"""Turn each candidate column into one or a few columns of numbers, which stay together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from subsetlab.basics.preprocessing import dense_column, has_mixed_units, moments, standardize, without_gaps
from subsetlab.basics.targets import Target
from subsetlab.heldout.folds import deal
from subsetlab.heldout.judge import linear_strengths

#: With a target, a category of more values than this gets no 0/1 columns.
_FEW_VALUES = 4
#: Without a target, so many of a category's commonest values get a 0/1 column.
_COMMON_VALUES = 20
#: A value's mean target is shrunk as if so many average rows had that value too.
_SHRINKAGE = 5
_MOST_OUTPUTS = 3
#: Dense numbers are screened so many cells at a time, so that copies stay small.
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Candidates:
    """The columns to choose from. A column's *place* is its position among them."""

    #: A dense or CSR matrix with NaN for gaps, and the place of each of its columns.
    numbers: Any
    number_places: np.ndarray
    #: For each category's place, a code for each row. A gap is a value like any other.
    categories: dict[int, np.ndarray]

    @property
    def count(self) -> int:
        return len(self.number_places) + len(self.categories)

    def take(self, rows: np.ndarray) -> "Candidates":
        categories = {place: codes[rows] for place, codes in self.categories.items()}
        return replace(self, numbers=self.numbers[rows], categories=categories)

    def only(self, places: np.ndarray) -> "Candidates":
        """Those at these places, which they keep."""
        is_wanted = np.isin(self.number_places, places)
        numbers = self.numbers if is_wanted.all() else self.numbers[:, np.flatnonzero(is_wanted)]
        wanted = np.intersect1d(list(self.categories), places)
        categories = {place: codes for place, codes in self.categories.items() if place in wanted}
        return Candidates(numbers, self.number_places[is_wanted], categories)

    def joined(self) -> Any:
        """The numbers, and then the categories' codes, both with NaN for gaps."""
        if not self.categories:
            return self.numbers
        codes = np.column_stack([np.where(codes == 0, np.nan, codes) for codes in self.categories.values()])
        if sparse.issparse(self.numbers):
            return sparse.hstack([self.numbers, sparse.csr_array(codes)], "csr", float)
        return np.hstack([self.numbers, codes])

    @property
    def joined_places(self) -> np.ndarray:
        return np.array([*self.number_places, *self.categories], int)

    def with_categories(self, columns: list[int]) -> "Candidates":
        """With these columns of ``numbers`` read as the codes of categories."""
        categories = dict(self.categories)
        for column in columns:
            values = dense_column(self.numbers, column)
            categories[int(self.number_places[column])] = pd.factorize(values, sort=True)[0] + 1
        others = self.only(np.delete(self.number_places, columns))
        return replace(others, categories=dict(sorted(categories.items())))

    def plain(self) -> Any:
        """Joined, with 0 for gaps: enough to tell which rows are alike."""
        return without_gaps(self.joined())


class Coding:
    """A numeric form of the candidates, learnt from training rows alone.

    A gap among numbers takes the median, and a 0/1 column tells where the gaps were. A category becomes 0/1
    columns and, with a target, the mean target of its value. For a training row that mean comes from other
    groups of rows, or a column of many rare values would seem to know the target.

    Attributes
    ----------
    X : matrix of shape (n_rows, n_coded)
        The training rows. Sparse if the candidates are.
    places : ndarray of shape (n_coded,)
        The candidate that each coded column stands for.
    """

    def __init__(self, training: Candidates, target: Target | None, groups: np.ndarray, seed: int) -> None:
        gaps = find_gaps(training.numbers)
        self._gappy = np.flatnonzero(gaps.sum(axis=0))
        if not sparse.issparse(gaps):
            self._medians = pd.DataFrame(training.numbers[:, self._gappy]).median().fillna(0).to_numpy()
        self._flagged: dict[int, np.ndarray] = {}
        self._means: dict[int, np.ndarray] = {}
        out_of_fold = {}
        if target is not None and training.categories:
            outputs, parts = _few_outputs(target, seed), deal(groups, target, seed)
        for place, codes in training.categories.items():
            values = pd.Series(codes).value_counts().index.to_numpy()
            if len(values) <= 2:
                self._flagged[place] = np.sort(values)[-1:]
            elif target is None or len(values) <= _FEW_VALUES:
                self._flagged[place] = values[:_COMMON_VALUES]
            if len(values) > 2 and target is not None:
                self._means[place] = _value_means(codes, outputs)
                out_of_fold[place] = _out_of_fold_means(codes, outputs, parts)
        self.X, self.places = self._join(training, out_of_fold)
        self._scales = None
        if target is None and not sparse.issparse(self.X):
            plain = not training.categories and not len(self._gappy)
            if not plain or has_mixed_units(self.X):
                self._scales = self._equal_shares(len(training.number_places))
                self.X = self.X * self._scales

    def transform(self, rows: Candidates) -> Any:
        means = {place: _look_up(table, rows.categories[place]) for place, table in self._means.items()}
        X, _ = self._join(rows, means)
        return X if self._scales is None else X * self._scales

    def order(self, coded_order: np.ndarray) -> np.ndarray:
        """The candidates, each at the rank of its best coded column."""
        return pd.unique(self.places[coded_order])

    def _join(self, rows: Candidates, means: dict[int, np.ndarray]) -> tuple[Any, np.ndarray]:
        numbers = rows.numbers.copy()
        gaps = find_gaps(numbers)[:, self._gappy]
        if not sparse.issparse(numbers):
            numbers[:, self._gappy] = np.where(gaps, self._medians, numbers[:, self._gappy])
            self._fill_new_gaps(numbers)
        else:
            numbers.data[np.isnan(numbers.data)] = 0
        blocks, places = [numbers, gaps], [rows.number_places, rows.number_places[self._gappy]]
        flags = {place: rows.categories[place][:, None] == values for place, values in self._flagged.items()}
        for place, block in [*flags.items(), *means.items()]:
            blocks.append(block)
            places.append(np.full(block.shape[1], place))
        if sparse.issparse(numbers):
            X = sparse.hstack([sparse.csr_array(block) for block in blocks], "csr", float)
        else:
            X = np.hstack(blocks)
        return X, np.concatenate(places)

    def _fill_new_gaps(self, numbers: np.ndarray) -> None:
        """Test rows can have gaps in a column whose training rows had none."""
        for column in np.flatnonzero(np.isnan(numbers).any(axis=0)):
            median = np.median(self.X[:, column])
            if self._scales is not None:
                median /= self._scales[column]
            numbers[np.isnan(numbers[:, column]), column] = median

    def _equal_shares(self, n_numbers: int) -> np.ndarray:
        """Factors that give each candidate a variance of 1 in all, so that no unit or category outweighs another."""
        variances = moments(self.X)[1]
        scales = np.ones(len(variances))
        scales[:n_numbers] = np.where(variances > 0, variances, 1)[:n_numbers] ** -0.5
        totals = np.bincount(self.places, variances * scales**2)[self.places]
        return scales / np.sqrt(np.where(totals > 0, totals, 1))


def screening_order(candidates: Candidates, rows: np.ndarray, target: Target | None, seed: int) -> np.ndarray:
    """All places, by their correlation with the target: for numbers, in a straight line or in a U. Only ``rows`` count.

    Without a target they come at random, so that the first ones are a fair sample of what is to be rebuilt.
    """
    if target is None:
        strengths = np.random.default_rng(seed).random(candidates.count)
        return candidates.joined_places[np.argsort(-strengths, kind="stable")]
    outputs = standardize(target.outputs[rows])
    if sparse.issparse(candidates.numbers):
        numbers = without_gaps(candidates.numbers[rows])
        strengths = linear_strengths(numbers, moments(numbers)[1], outputs)
    else:
        strengths = np.zeros(len(candidates.number_places))
        width = max(1, _BLOCK_CELLS // len(candidates.numbers))
        for start in range(0, len(strengths), width):
            block = slice(start, start + width)
            deviations = centered(candidates.numbers[:, block][rows])
            variances = np.einsum("ij,ij->j", deviations, deviations) / len(rows)
            straight = linear_strengths(deviations, variances, outputs)
            bent = np.abs(deviations)
            in_a_u = linear_strengths(bent, variances - bent.mean(axis=0) ** 2, outputs)
            strengths[block] = np.maximum(straight, in_a_u)
    of_categories = [_category_strength(codes[rows], outputs) for codes in candidates.categories.values()]
    return candidates.joined_places[np.argsort(-np.append(strengths, of_categories), kind="stable")]


def _category_strength(codes: np.ndarray, outputs: np.ndarray) -> float:
    """The squared correlation ratio on the scale of ``linear_strengths``, less what further values gain by chance."""
    counts = np.bincount(codes)
    sums = np.array([np.bincount(codes, output) for output in outputs.T])
    explained = np.sum(sums**2 / np.maximum(counts, 1))
    by_chance = (np.count_nonzero(counts) - 2) * outputs.shape[1]
    return len(codes) * (explained - by_chance)


def centered(numbers: np.ndarray) -> np.ndarray:
    """Less each column's mean, which a gap takes."""
    gaps = np.isnan(numbers)
    filled = np.where(gaps, 0, numbers)
    filled -= filled.sum(axis=0) / np.maximum(len(gaps) - gaps.sum(axis=0), 1)
    filled[gaps] = 0
    return filled


def find_gaps(numbers: Any) -> Any:
    if not sparse.issparse(numbers):
        return np.isnan(numbers)
    gaps = sparse.csr_array(numbers, copy=True)
    gaps.data = np.isnan(gaps.data)
    gaps.eliminate_zeros()
    return gaps


def _few_outputs(target: Target, seed: int) -> np.ndarray:
    """Many classes or labels are mixed at random into a few numbers, which still tell them apart."""
    outputs = target.outputs
    if outputs.shape[1] > _MOST_OUTPUTS:
        outputs = outputs @ np.random.default_rng(seed).normal(size=(outputs.shape[1], _MOST_OUTPUTS))
    return outputs


def _value_means(codes: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """For each code, how far its rows' outputs lie from the mean. A last row of zeros serves unseen codes."""
    size = codes.max() + 2
    sums = [np.bincount(codes, output - output.mean(), size) for output in outputs.T]
    return np.column_stack(sums) / (np.bincount(codes, minlength=size)[:, None] + _SHRINKAGE)


def _look_up(means: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return means[np.minimum(codes, len(means) - 1)]


def _out_of_fold_means(codes: np.ndarray, outputs: np.ndarray, parts: np.ndarray) -> np.ndarray:
    means = np.zeros(outputs.shape)
    for part in np.unique(parts):
        inside = parts == part
        if not inside.all():
            means[inside] = _look_up(_value_means(codes[~inside], outputs[~inside]), codes[inside])
    return means
