"""The target and the columns in the form that a linear model of bends, steps and products takes.

A *term* is a function of one or two columns. It is stored as a row, scaled by how large its effect is expected to be.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task

#: The variance that a needed column's effect is expected to have, as a share of the noise's.
_EFFECT = 0.15
#: Waves over a column's ranks. The slow ones draw a curve, and the fast ones a step or a spike.
_CURVE_WAVES, _DETAIL_WAVES = np.arange(2, 7), np.arange(3, 21)
_FARTHEST = 5
#: Rarer classes count as one class, and so do a category's rarer values.
_MOST_CLASSES, _FEWEST_CLASS_ROWS, MOST_LEVELS = 12, 5, 300
#: A number that could be a code has so many rows for each value.
_LEVEL_ROWS = 4
#: A group has all but one target if less than this share of the target's variance lies within groups.
_ONE_TARGET = 0.1
#: So many of a category's commonest values can change another column's effect.
_INTERACTING_LEVELS = 4


class Effect(NamedTuple):
    """How columns act on the target: two as a "product", or one as a "line", a "curve", in fine "detail", or with
    its own effect for each of its "levels"."""

    form: str
    columns: tuple[int, ...]


def _unit(terms: np.ndarray) -> np.ndarray:
    """With a mean of 0 and a variance of 1 along the last axis. A term that varies only by rounding becomes 0."""
    centered = terms - terms.mean(axis=-1, keepdims=True)
    deviations = np.sqrt(np.einsum("...i,...i->...", centered, centered) / terms.shape[-1])[..., None]
    centered /= np.where(deviations > 1e-9, deviations, np.inf)
    return centered


def waves(ranks: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Cosines over the ranks, with a first axis for the frequencies. Ranks are whole or half, so a table has all."""
    n_halves = 2 * ranks.shape[-1]
    table = np.cos(np.pi * np.outer(frequencies, np.arange(n_halves) / n_halves))
    return _unit(np.take(table, (2 * ranks - 1).astype(int), axis=1))


def _indicators(codes: np.ndarray, count: int, fewest_rows: int = 1) -> np.ndarray:
    """A 0/1 row for each of the ``count`` commonest codes."""
    places, values = pd.factorize(codes)
    sizes = np.bincount(places)
    commonest = np.argsort(-sizes, kind="stable")[:count]
    return (values[commonest[sizes[commonest] >= fewest_rows], None] == codes).astype(float)


def _level_terms(codes: np.ndarray) -> np.ndarray:
    return _indicators(codes, MOST_LEVELS) * np.sqrt(2 * _EFFECT)


def _gap_term(is_gap: np.ndarray) -> np.ndarray:
    return is_gap * np.sqrt(4 * _EFFECT)


class Outcome:
    """The target as uncorrelated ``outputs``, and how far the rows of a group repeat each other.

    A number is replaced by the normal scores of its ranks, so that neither its unit nor its tails matter.
    Survival is replaced by its martingale residuals.
    ``noise_share`` is how much of the variation within groups is noise.
    """

    def __init__(self, target: Target, groups: np.ndarray, noise_share: float = 1.0) -> None:
        n_rows = len(groups)
        _, self.groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        self.members = sparse.csr_array((np.ones(n_rows), (self.groups, np.arange(n_rows))))
        self.classes = None
        if target.classes:
            self.classes = _indicators(target.y, _MOST_CLASSES, _FEWEST_CLASS_ROWS)
            _, lengths, axes = np.linalg.svd(_unit(self.classes), full_matrices=False)
            self.plain = _unit(axes[lengths > 1e-6])
        elif target.task == Task.SURVIVAL:  # only as they are do the residuals average 0 for any follow-up
            self.plain = _unit(target.outputs.T)
        else:
            self.plain = _unit(stats.norm.ppf(stats.rankdata(target.y) / (n_rows + 1))[None])
        n_within = n_rows - len(sizes)
        within = min(1, self.within_groups(self.plain) / max(n_within * len(self.plain), 1))
        # All variation between groups counts as noise, as a few columns could fit a few groups by luck.
        between = 1 - within
        #: The correlation of the noise in two rows of one group.
        self.correlation = min(0.99, between / (between + noise_share * within)) if n_within else 0.0
        #: Whether a group has all but one target, as copies do, and so counts as one row: its mean.
        self.is_averaged = n_within > 0 and within < _ONE_TARGET
        #: How many independent rows these are worth.
        self.n_rows = len(sizes) if self.is_averaged else n_rows
        self._within_scale = 0.0 if self.is_averaged else (1 - self.correlation) ** -0.5
        self._weights = 1 / (1 + (sizes[self.groups] - 1) * (1.0 if self.is_averaged else self.correlation))
        #: By this factor the groups raise the variance of a mean.
        self.design_effect = 1 / self._weights.mean()
        outputs = self.decorrelate(self.plain.copy())
        self.outputs = outputs * np.sqrt(self.n_rows / np.maximum(np.sum(outputs**2, axis=1), 1e-12))[:, None]

    def _group_means(self, rows: np.ndarray) -> np.ndarray:
        return (self.members @ rows.T / self.members.sum(axis=1)[:, None])[self.groups].T

    def within_groups(self, rows: np.ndarray) -> float:
        """The sum of the squares around each group's mean."""
        return float(np.sum((rows - self._group_means(rows)) ** 2))

    def decorrelate(self, terms: np.ndarray) -> np.ndarray:
        """Centre in place, and rescale as generalised least squares does for a random intercept of each group."""
        terms -= (terms @ self._weights / self._weights.sum())[:, None]
        if self.correlation:
            means = self._group_means(terms)
            terms *= self._within_scale
            terms += (np.sqrt(self._weights) - self._within_scale) * means
        return terms


class Terms:
    """The terms of every effect that the columns of a dense table can have. A gap is NaN, and a term of its own."""

    def __init__(self, X: np.ndarray, is_category: np.ndarray, outcome: Outcome) -> None:
        self.outcome, self.is_category = outcome, is_category
        values, gaps = X.T.copy(), np.isnan(X.T)
        # Numbered as they appear, so that renamed copies are equal.
        for column in np.flatnonzero(is_category):
            values[column] = pd.factorize(values[column], use_na_sentinel=False)[0]
        self.gaps = gaps
        is_gappy = gaps.any(axis=1) & ~gaps.all(axis=1) & ~is_category
        medians = np.zeros(len(values))
        medians[is_gappy] = np.nanmedian(values[is_gappy], axis=1)
        values = np.where(np.isnan(values), medians[:, None], values)
        self._places = stats.rankdata(values, axis=1)
        self.ranks = _unit(self._places)
        self.n_values = 1 + np.count_nonzero(np.diff(np.sort(values, axis=1), axis=1), axis=1)
        repeats = (self.n_values > 2) & (self.n_values <= min(MOST_LEVELS, len(X) / _LEVEL_ROWS))
        #: The whole numbers that repeat so often that they could be codes, with an effect for each value.
        self.has_levels = repeats & ~is_category
        self.has_levels[self.has_levels] = ~np.any(X[:, self.has_levels] % 1 > 0, axis=0)
        largest = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300)  # whose square could overflow
        self._values = _unit(np.clip(standardize((values / largest).T).T, -_FARTHEST, _FARTHEST))

        shapes = [self.ranks, self._values, *waves(self._places, _CURVE_WAVES), _unit(self._values**2)]
        numbers = np.stack(shapes, axis=1)
        numbers *= np.sqrt(_EFFECT / 2) * np.array([1, 1, *(1 / (_CURVE_WAVES - 1)), 0.7])[:, None]
        blocks = list(numbers)
        for column in np.flatnonzero(is_gappy):
            blocks[column] = np.vstack([_gap_term(gaps[column]), blocks[column]])
        for column in np.flatnonzero(is_category):
            blocks[column] = _level_terms(values[column])
        widths = [len(block) for block in blocks]
        is_uniform = not (is_gappy | is_category).any()  # which spares a copy
        #: The terms of all curves, and the column of each.
        self.stacked = outcome.decorrelate(numbers.reshape(-1, len(X)) if is_uniform else np.vstack(blocks))
        self.owners = np.repeat(np.arange(len(blocks)), widths)
        self.curves = np.split(self.stacked, np.cumsum(widths)[:-1])
        n_bends = len(_CURVE_WAVES) + 1
        pairs = zip(self.curves, is_category, strict=True)
        self.lines = [curve if category else curve[:-n_bends] for curve, category in pairs]
        self._details: dict[int, np.ndarray] = {}
        self._category_factors: dict[int, np.ndarray] = {}

    def of(self, effects: list[Effect]) -> np.ndarray:
        """The terms of these effects, one below the other."""
        return np.concatenate([self.stacked[:0], *map(self._block, effects)])

    def _block(self, effect: Effect) -> np.ndarray:
        column = effect.columns[0]
        if effect.form in ("line", "curve"):
            return self.lines[column] if effect.form == "line" else self.curves[column]
        if effect.form == "product":
            first, second = map(self._factors, effect.columns)
            products = _unit(first[:, None] * second).reshape(-1, first.shape[1])
            return self.outcome.decorrelate(products * np.sqrt(_EFFECT / len(products)))
        if effect.form == "levels":
            return self.outcome.decorrelate(_level_terms(self._places[column]))
        if effect.form == "gaps":
            return self.outcome.decorrelate(_gap_term(self.gaps[column])[None])
        if column not in self._details:
            details = waves(self._places[column], _DETAIL_WAVES) * np.sqrt(_EFFECT) / _DETAIL_WAVES[:, None]
            self._details[column] = self.outcome.decorrelate(details)
        return self._details[column]

    def single_lines(self, columns: list[int]) -> np.ndarray:
        """For each of these numbers, one term that stands for the two of its line."""
        return np.array([self.lines[column][-2:].sum(axis=0) for column in columns]) / np.sqrt(2)

    def levels(self, column: int) -> np.ndarray:
        """A code for each row, which rises with the column's value."""
        return np.unique(self._places[column], return_inverse=True)[1]

    def _factors(self, column: int) -> np.ndarray:
        if not self.is_category[column]:
            return np.array([self.ranks[column], self._values[column]])
        if column not in self._category_factors:
            self._category_factors[column] = _unit(_indicators(self._places[column], _INTERACTING_LEVELS))
        return self._category_factors[column]
