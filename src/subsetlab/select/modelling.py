"""Fit the formula to a choice, and score that way of making one on held-out rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import AHEAD, Estimate, estimate
from subsetlab.basics.samples import sample_rows
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.cox import ResidualForest
from subsetlab.heldout.folds import Fold
from subsetlab.heldout.judge import Judge, Score, r2_score
from subsetlab.heldout.sizes import by_block
from subsetlab.select.choose import Choice
from subsetlab.select.model.formula import Formula, fit_formula
from subsetlab.select.model.overlap import MOST_EXAMINED, checksums, target_checksums, telling_columns
from subsetlab.select.model.predictions import Predictions, discrimination
from subsetlab.select.model.shifts import Profile
from subsetlab.select.model.stored import Model
from subsetlab.select.model.values import Outcome, read_values, typed_columns
from subsetlab.select.performance import Performance
from subsetlab.select.table import PreparedTable
from subsetlab.select.trials import FoldFit

#: A formula has at most so many terms, and is fitted to a seeded sample of the rows that has at most so many cells.
MOST_TERMS, _MOST_CELLS = 10_000, 10_000_000


def why_no_formula(choice: Choice) -> str | None:
    if choice.table.target is None:
        return "it takes a target"
    if (n_terms := _count_terms(choice.table, choice.chosen)) > MOST_TERMS:
        return f"it would have {n_terms:,} terms, and can have {MOST_TERMS:,}. Pass --features for a shorter list"
    return None


def _count_terms(table: PreparedTable, places: np.ndarray) -> int:
    categories = table.candidates.categories
    return sum(categories[place].max() if place in categories else 1 for place in places)


def _sample(table: PreparedTable, rows: np.ndarray, places: np.ndarray, seed: int) -> np.ndarray:
    return rows[sample_rows(len(rows), _MOST_CELLS // _count_terms(table, places), seed)]


def formula_rows(choice: Choice) -> np.ndarray:
    """Those that the formula is fitted to. A target that lies far from all others would decide every slope."""
    rows = np.setdiff1d(np.arange(len(choice.table)), choice.outliers)
    return _sample(choice.table, rows, choice.chosen, choice.options.seed)


def _values(table: PreparedTable, rows: np.ndarray, places: np.ndarray) -> dict[str, Any]:
    names = [table.names[place] for place in places]
    categories = {name for name in names if table.roles[name] == "category"}
    return read_values(typed_columns(table.source, names, table.rows[rows]), categories)


def _outcome(table: PreparedTable) -> Outcome:
    assert table.target is not None
    return Outcome(table.task, table.target_names, list(table.target.classes), table.events, table.horizon)


def _fit(table: PreparedTable, rows: np.ndarray, places: np.ndarray, outcome: Outcome) -> Formula:
    assert table.target is not None
    return fit_formula(_values(table, rows, places), table.target.take(rows), outcome)


def fit_model(choice: Choice, checked: "FormulaCheck | None") -> Model:
    table, keep, rows = choice.table, choice.trials.keep, formula_rows(choice)
    assert table.target is not None
    outcome, values = _outcome(table), _values(table, rows, choice.chosen)
    estimates = checked.performance.estimates if checked else {}
    return Model(
        formula=fit_formula(values, table.target.take(rows), outcome),
        known=_fit(table, rows, keep, outcome) if len(keep) else None,
        profiles=[Profile.of(name, cells, choice.groups[rows]) for name, cells in values.items()],
        group=choice.options.group,
        ids=[name for name, role in table.roles.items() if role == "id" and name != choice.options.time],
        expected={
            key: value for key, value in estimates.items() if np.isfinite(value.low)
        },  # JSON has no NaN
    )


def row_checksums(choice: Choice, model: Model) -> pd.DataFrame:
    """By which a second table's copies of these rows are known, also if it has only the chosen columns."""
    table = choice.table
    assert table.target is not None
    names = [table.names[place] for place in choice.order]
    parts = [target_checksums(table.target, table.target_names)]
    for examined in (names[: choice.size], names[choice.size :], model.ids):
        if examined:
            typed = typed_columns(table.source, examined[:MOST_EXAMINED], table.rows)
            parts.append(telling_columns(checksums(typed)))
    return pd.concat(parts, axis=1)


@dataclass(frozen=True)
class FormulaCheck:
    """How formulas fare on held-out rows, when their columns too are chosen without those."""

    performance: Performance
    #: What a model that also follows curves and interactions gains on the same columns.
    flexible_lead: Estimate

    @property
    def summary(self) -> str:
        measure, score = self.performance.measure, self.performance.estimates["score"]
        sentences = [f"On held-out rows, its {measure.name} is {score.prose('', measure.pattern)}."]
        lead = measure.difference(self.flexible_lead)
        if measure.word(self.flexible_lead) == AHEAD:
            sentences.append(
                f"A more flexible model on the same columns is clearly better, by {lead}: the formula misses curves, "
                "interactions, or what gaps tell."
            )
        else:
            sentences.append(
                f"A model that follows curves too is not clearly ahead of that: its lead is {lead}."
            )
        return " ".join(sentences)


def check_formula(choice: Choice, fold_lists: dict[Fold, np.ndarray]) -> FormulaCheck:
    """``fold_lists`` has the places that each fold chose."""
    table, folds, keep, seed = choice.judging.table, choice.folds, choice.trials.keep, choice.options.seed
    assert table.target is not None
    flexible = Judge(seed, ResidualForest(seed) if table.task == Task.SURVIVAL else None)
    outcome, records, predictors = _outcome(table), [], {}
    for fold, places in fold_lists.items():
        training, test = folds.training_rows(fold.train), folds.test_rows(fold.test)
        subsets = {"score": places, "known": keep} if len(keep) else {"score": places}
        scores = {}
        for name, subset in subsets.items():
            formula = _fit(table, _sample(table, training, subset, seed), subset, outcome)
            predictors[name, fold] = formula.linear_predictors(table.source, table.rows[test])
            scores[name] = _score(
                table.target.take(test), table.target.take(training), predictors[name, fold]
            )
        fit = FoldFit(table.only(places), folds, fold.train, flexible)
        # Where the columns do not vary, no model can do more than the formula.
        flexible_score = fit.scores(places)[fold.test] if fit.usable else scores["score"]
        records += [
            (fold.test, name, *score) for name, score in (scores | {"flexible": flexible_score}).items()
        ]
    by_fold = by_block(pd.DataFrame(records, columns=["block", "model", *Score._fields]), "model").dropna()

    def over_folds(values: pd.Series) -> Estimate:
        return estimate(values, folds.test_share, (-np.inf, 1.0))

    estimates = {"score": over_folds(by_fold["score"])}
    if len(keep):
        estimates["known"] = over_folds(by_fold["known"])
        estimates["lead"] = over_folds(by_fold["score"] - by_fold["known"])
    tested = np.concatenate([folds.test_rows(fold.test) for fold in fold_lists])
    pooled = np.vstack([predictors["score", fold] for fold in fold_lists])
    predictions = Predictions(outcome, table.target.take(tested), pooled, folds.groups[tested])
    return FormulaCheck(
        Performance(predictions, estimates), over_folds(by_fold["flexible"] - by_fold["score"])
    )


def _score(truth: Target, training: Target, predictors: np.ndarray) -> Score:
    if truth.task == Task.NUMBER:
        return r2_score(truth, training, predictors)
    value = discrimination(truth, predictors)
    return Score(value, value)
