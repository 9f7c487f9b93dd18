"""Test each column in one regression on all columns, which takes many rows for each, and then finds weak effects."""

from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from subsetlab.basics.preprocessing import dense
from subsetlab.selectors.discoveries.evidence import LEAST_UNIQUE, LOOK_ALIKES
from subsetlab.selectors.discoveries.fits import Regression, regress
from subsetlab.selectors.discoveries.model import Model, link_terms, marginal_p_values
from subsetlab.selectors.discoveries.search import columns_of
from subsetlab.selectors.discoveries.terms import MOST_LEVELS, Effect, Outcome, Terms

#: The regression needs so many rows for each term, and for each weight, of which a term has one for each class but one.
_ROWS_A_TERM, _ROWS_A_WEIGHT = 9, 4
#: It has at most so many weights, and its terms so many cells (200 MB).
MOST_TERMS, MOST_CELLS = 600, 25_000_000
#: Every column may bend if there are so many rows for each. Otherwise only those of the search's model do.
_ROWS_A_CURVE = 50
#: The terms of a number in a line, and in a curve that the search did not ask for.
_LINE_TERMS, CURVE_TERMS = 2, 5
#: The share of the rate that these tests may spend. The rest allows for a wrong model, and for the search's picks.
_SHARE_OF_RATE = 0.5
#: Of a column's chance to pass by luck, the test of a straight line has this share, and that of all terms the rest.
_LINE_SHARE = 0.7
#: A combination of terms is tested if it varies at least this share of what the widest does.
_LEAST_SPREAD = 0.02
#: The search draws a rare class's chance with bends and products. The logistic model keeps those with this p-value.
_STILL_NEEDED = 0.01


class Tests(NamedTuple):
    """For each column, the lowest rate at which it passes, and the p-value of a test of it alone."""

    q_values: np.ndarray
    marginal_p_values: np.ndarray


class _Design(NamedTuple):
    #: A row for each term, and last the constant.
    terms: np.ndarray
    #: For each term, its column, or else -1.
    columns: np.ndarray
    #: For each term, the number of the search's effect for whose sake it is there, or else -1.
    effects: np.ndarray
    is_line: np.ndarray

    def only(self, is_kept: np.ndarray) -> "_Design":
        return _Design(*(part[is_kept] for part in self))


def regression_tests(
    X: Any, is_category: np.ndarray, outcome: Outcome, effects: list[Effect]
) -> Tests | None:
    """None if the rows are too few for so many columns.

    ``effects`` are those that the search found. They stand in the regression too, or other columns would make up
    for them.
    """
    number_terms = CURVE_TERMS if _effective_rows(outcome) >= _ROWS_A_CURVE * X.shape[1] else _LINE_TERMS
    n_levels = [len(np.unique(dense(X[:, [column]]))) for column in np.flatnonzero(is_category)]
    n_terms = number_terms * np.sum(~is_category) + np.minimum(n_levels, MOST_LEVELS).sum()
    n_weights = n_terms * len(outcome.outputs)
    most_weights = min(outcome.n_rows / _ROWS_A_WEIGHT, MOST_TERMS)
    if n_terms > outcome.n_rows / _ROWS_A_TERM or n_weights > most_weights:
        return None

    design, marginal = _design(dense(X), is_category, outcome, effects, number_terms)
    fit = regress(design.terms, outcome)
    if outcome.classes is not None:
        numbers = np.setdiff1d(design.effects, -1)
        idle = [number for number in numbers if _block_p_value(fit, design.effects == number) > _STILL_NEEDED]
        if idle:
            design = design.only(~np.isin(design.effects, idle))
            fit = regress(design.terms, outcome)
    p_values = [_column_p_value(design, fit, column, outcome) for column in range(X.shape[1])]
    return Tests(np.minimum(1, _q_values(np.array(p_values)) / _SHARE_OF_RATE), marginal)


def _q_values(p_values: np.ndarray) -> np.ndarray:
    """By Benjamini and Hochberg's rule, but counting one pick fewer, as that may be a batch which nobody is offered."""
    order = np.argsort(-p_values, kind="stable")
    n_others = np.maximum(np.arange(len(order))[::-1], 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(p_values[order] * len(order) / n_others)
    return q_values


def _effective_rows(outcome: Outcome) -> float:
    """Classes tell about as much as twice the rows outside the commonest, shared among the other classes."""
    if outcome.classes is None:
        return outcome.n_rows
    return min(1, 2 * (1 - outcome.classes[0].mean())) * outcome.n_rows / len(outcome.outputs)


def _design(
    X: np.ndarray, is_category: np.ndarray, outcome: Outcome, effects: list[Effect], number_terms: int
) -> tuple[_Design, np.ndarray]:
    """Also returns each column's marginal p-value.

    The terms are made a column at a time, as all that ``Terms`` holds would not fit for a long table.
    """
    blocks, labels, marginal = [], [], []

    def add(terms: np.ndarray, column: int = -1, effect: int = -1, is_line: bool = False) -> None:
        blocks.append(terms.copy())  # a view would keep its whole table alive
        labels.extend([(column, effect, is_line)] * len(terms))

    straight = Model(outcome)
    for column in range(X.shape[1]):
        terms = Terms(X[:, [column]], is_category[[column]], outcome)
        (line,), (curve,) = terms.lines, terms.curves
        marginal.append(marginal_p_values(outcome, [curve]))
        n_levels_or_gaps = len(line) if is_category[column] else len(line) - _LINE_TERMS
        n_usual = len(line) + number_terms - _LINE_TERMS
        add(line[:n_levels_or_gaps], column)
        add(line[n_levels_or_gaps:], column, is_line=True)
        add(curve[len(line) : n_usual], column)
        own = {form: number for number, (form, columns) in enumerate(effects) if columns == (column,)}
        if bent := [number for form, number in own.items() if form != "line"]:
            add(curve[n_usual:], column, bent[0])
        for form in sorted(own.keys() & {"detail", "levels"}):
            add(terms.of([Effect(form, (0,))]), effect=own[form])
        if outcome.classes is None and column in columns_of(effects):
            straight = straight.plus(line)
    for number, (form, pair) in enumerate(effects):
        if form == "product":
            terms = Terms(X[:, list(pair)], is_category[list(pair)], outcome)
            add(terms.of([Effect("product", (0, 1))]), effect=number)
    if outcome.classes is None and effects:
        add(link_terms(straight))
    add(np.ones((1, len(X))))
    return _Design(np.vstack(blocks), *map(np.array, zip(*labels, strict=True))), np.concatenate(marginal)


class _Wald:
    """What the rows tell about some terms' weights, given all other terms."""

    def __init__(self, fit: Regression, is_tested: np.ndarray) -> None:
        #: Of these terms' weights for all outputs, among the flat weights.
        self.places = np.flatnonzero(np.tile(is_tested, len(fit.weights)))
        self.precision = np.linalg.inv(fit.covariance[np.ix_(self.places, self.places)])
        self.scores = self.precision @ fit.weights.ravel()[self.places]
        spreads, axes = np.linalg.eigh(self.precision)
        self.widest_directions = axes[:, spreads > _LEAST_SPREAD * spreads[-1]]

    def weights(self, directions: np.ndarray) -> np.ndarray:
        """The best that lie along these directions. Their product with the ``scores`` is Wald's statistic."""
        precision = directions.T @ self.precision @ directions
        return directions @ np.linalg.solve(precision, directions.T @ self.scores)


def _block_p_value(fit: Regression, is_tested: np.ndarray) -> float:
    wald = _Wald(fit, is_tested)
    directions = wald.widest_directions
    return stats.chi2.sf(wald.weights(directions) @ wald.scores, directions.shape[1])


def _column_p_value(design: _Design, fit: Regression, column: int, outcome: Outcome) -> float:
    """Of two tests: of the column in a straight line, and of all its terms."""
    is_own = design.columns == column
    wald = _Wald(fit, is_own)
    tests = [(wald.widest_directions, 1.0)]
    if (line := design.is_line[is_own]).any():
        for_each_output = np.kron(np.eye(len(fit.weights)), line[:, None])
        tests = [(for_each_output, _LINE_SHARE), (wald.widest_directions, 1 - _LINE_SHARE)]

    p_values = []
    for directions, share in tests:
        weights = wald.weights(directions)
        statistic = weights @ wald.scores
        if_alone = weights @ fit.information[np.ix_(wald.places, wald.places)] @ weights
        caution = LOOK_ALIKES if statistic < LEAST_UNIQUE * if_alone else 1
        if fit.residuals is not None:
            # The evidence counts for less where the rows that give it are noisier than others, or depend on each other.
            effect = weights @ wald.precision @ fit.covariance[wald.places] @ design.terms
            products = effect * (fit.residuals + effect)
            robust = np.sum((outcome.members @ (products - products.mean())) ** 2)
            statistic *= statistic / max(statistic, robust, 1e-300)
        p_values.append(caution * stats.chi2.sf(statistic, directions.shape[1]) / share)
    return min(1.0, *p_values)
