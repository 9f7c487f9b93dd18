"""A formula that can be printed: an intercept, plus a coefficient times each term, in the columns' own units."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from subsetlab.basics.extremes import fences
from subsetlab.basics.spellings import find_values, spelling
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.names import listed
from subsetlab.select.inputs import frame_or_matrix
from subsetlab.select.model.regressions import penalised_regression
from subsetlab.select.model.values import Outcome, read_values, typed_columns

#: A number is clipped to the fences of this share of the rows on each side, so that no wild cell tilts its slope.
_TAIL = 0.02
#: Predictions are made for so many cells at a time.
_BLOCK_CELLS = 5_000_000
#: A larger share of clipped numbers is suspect. A notice counts the cells of at most so many columns.
_MOST_CLIPPED, _NAMED = 0.3, 8


@dataclass(frozen=True)
class Term:
    """A "number" after its gaps are filled and it is clipped; or 1 if a category has a "value", or a "gap"."""

    column: str
    kind: Literal["number", "value", "gap"]
    value: str | None = None
    fill: float | None = None
    low: float | None = None
    high: float | None = None
    #: One for each of the outcome's outputs.
    coefficients: tuple[float, ...] = ()


@dataclass(frozen=True)
class Formula:
    """A ridge-penalised linear, logistic or Cox model on the chosen columns.

    The *linear predictor* of a row is the intercept plus each term times its coefficient. For a number, that is the
    prediction. A class or label has the probability 1 / (1 + exp(−predictor)), and several classes share theirs in
    proportion to exp(predictor). For survival, the risk of the event by the horizon is 1 − exp(−exp(predictor)).
    """

    outcome: Outcome
    intercepts: list[float]
    terms: list[Term]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(term.column for term in self.terms))

    @property
    def table(self) -> pd.DataFrame:
        """A row for the intercept and for each term, as in ``formula.csv``."""
        outputs = self.outcome.outputs
        names = ["coefficient"] if len(outputs) == 1 else [f"coefficient {output}" for output in outputs]
        terms = pd.DataFrame([{"kind": "intercept"}, *map(vars, self.terms)])
        terms = terms.astype(dict.fromkeys(["fill", "low", "high"], float)).drop(columns="coefficients")
        coefficients = [self.intercepts, *(term.coefficients for term in self.terms)]
        return terms.join(pd.DataFrame(coefficients, columns=names))

    def read(self, X: Any, rows: Any = slice(None)) -> dict[str, Any]:
        categories = {term.column for term in self.terms if term.kind != "number"}
        return read_values(typed_columns(frame_or_matrix(X), self.columns, rows), categories)

    def linear_predictors(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """Of shape (n_rows, n_outputs)."""
        rows = np.arange(np.shape(X)[0]) if rows is None else rows
        coefficients = np.array([term.coefficients for term in self.terms])
        blocks = np.array_split(rows, 1 + len(rows) * len(self.terms) // _BLOCK_CELLS)
        sums = [term_matrix(self.terms, self.read(X, block)) @ coefficients for block in blocks]
        return np.vstack(sums) + self.intercepts

    def notices(self, values: dict[str, Any]) -> list[str]:
        """Of the cells, from ``read``, that the formula does not take as they are."""
        numbers = [term for term in self.terms if term.kind == "number"]
        filled = {term.column: np.isnan(values[term.column]) for term in numbers}
        treated = {"Gaps were filled with the median": filled, "Numbers were clipped": self._clipped(values)}
        notices = []
        for treatment, masks in treated.items():
            if counts := [f"{mask.sum():,} in {name!r}" for name, mask in masks.items() if mask.any()]:
                more = ", and others" if len(counts) > _NAMED else ""
                notices.append(f"{treatment}: {', '.join(counts[:_NAMED])}{more}.")
        return notices + self._doubts(values)

    def _clipped(self, values: dict[str, Any]) -> dict[str, np.ndarray]:
        numbers = [(term, values[term.column]) for term in self.terms if term.kind == "number"]
        return {term.column: (cells < term.low) | (cells > term.high) for term, cells in numbers}

    def _doubts(self, values: dict[str, Any]) -> list[str]:
        """Signs that a column has another unit or spelling than in the first table."""
        doubts = []
        if names := [name for name, mask in self._clipped(values).items() if mask.mean() > _MOST_CLIPPED]:
            doubts.append(
                f"Many numbers of {listed(names)} lie outside the first table's range, as in another unit."
            )
        for name, known in _known_values(self.terms).items():
            cells = values[name].dropna()
            if len(unseen := cells[find_values(cells, known) < 0]):
                examples = listed([spelling(value) for value in unseen.unique()], 3)
                doubts.append(
                    f"In {name!r}, the first table lacks {examples}, so its commonest value stands in, "
                    f"for {len(unseen):,} of the rows."
                )
        return doubts

    def predict(self, X: Any) -> np.ndarray:
        """For each row a probability, a number or a risk. With several classes or labels, a column for each.

        It warns of a category's value that the first table lacks, and of a column that seems to have another unit.
        """
        for doubt in self._doubts(self.read(X)):
            warnings.warn(doubt, UserWarning, stacklevel=2)
        predictions = predicted(self.outcome.task, self.linear_predictors(X))
        return predictions[:, 0] if predictions.shape[1] == 1 else predictions


def predicted(task: Task, predictors: np.ndarray) -> np.ndarray:
    """From linear predictors, and in their shape."""
    if task == Task.NUMBER:
        return predictors
    if task == Task.SURVIVAL:
        return -np.expm1(-np.exp(np.minimum(predictors, 10)))  # past that, the risk is 1 to the last digit
    is_one_of_several = task == Task.CLASSES and predictors.shape[1] > 1
    return softmax(predictors, axis=1) if is_one_of_several else expit(predictors)


def _known_values(terms: list[Term]) -> dict[str, list[str]]:
    known: dict[str, list[str]] = {term.column: [] for term in terms if term.kind != "number"}
    for term in terms:
        if term.value is not None:
            known[term.column].append(term.value)
    return known


def term_matrix(terms: list[Term], values: dict[str, Any]) -> np.ndarray:
    """A column for each term. A value that has no term gets 0 in all, as the commonest value does."""
    known = _known_values(terms)
    positions = {name: find_values(values[name], known[name]) for name in known}
    columns = []
    for term in terms:
        cells = values[term.column]
        if term.kind == "number":
            columns.append(np.clip(np.where(np.isnan(cells), term.fill or 0.0, cells), term.low, term.high))
        elif term.value is None:
            columns.append(cells.isna().to_numpy())
        else:
            columns.append(positions[term.column] == known[term.column].index(term.value))
    return np.column_stack(columns).astype(float)


def fit_formula(values: dict[str, Any], target: Target, outcome: Outcome) -> Formula:
    """From ``read_values`` of the training rows."""
    terms = [term for name, cells in values.items() for term in _terms(name, cells)]
    X = term_matrix(terms, values)
    ranges = np.ptp(X, axis=0)
    ranges[ranges == 0] = np.inf
    # A flag is scaled as if it were common. By its own spread, a rare one would escape the penalty.
    is_flag = np.all((X.min(axis=0) == X) | (X.max(axis=0) == X), axis=0)
    spreads = np.std(
        X / ranges, axis=0
    )  # as shares of the ranges, since the squares of huge numbers overflow
    scales = ranges * np.where(is_flag, 0.5, spreads)
    center = X.mean(axis=0)
    intercepts, slopes = penalised_regression((X - center) / scales, target, outcome.horizon)
    coefficients = slopes / scales[:, None]
    intercepts = intercepts - center @ coefficients

    # Exactly one term of a category is 1, so its first, the commonest, can go into the intercept as the reference.
    references: dict[str, np.ndarray] = {}
    for position, term in enumerate(terms):
        own = coefficients[position]
        if term.kind != "number":
            own = own - references.setdefault(term.column, own)
        terms[position] = replace(term, coefficients=tuple(own.tolist()))
    return Formula(outcome, (intercepts + sum(references.values())).tolist(), terms)


def _terms(name: str, cells: Any) -> list[Term]:
    if isinstance(cells, pd.Series):
        counts = cells.astype(object).map(spelling, na_action="ignore").value_counts(dropna=False)
        return [Term(name, "gap") if pd.isna(value) else Term(name, "value", value) for value in counts.index]
    numbers = cells[~np.isnan(cells)]
    if not len(numbers):
        return [Term(name, "number", fill=0.0, low=0.0, high=0.0)]
    low, high = numbers.min(), numbers.max()
    lower_fence, upper_fence = fences(numbers, _TAIL)
    if lower_fence < upper_fence:  # otherwise the outliers are all that the column has
        low, high = max(low, lower_fence), min(high, upper_fence)
    return [Term(name, "number", fill=float(np.median(numbers)), low=float(low), high=float(high))]
