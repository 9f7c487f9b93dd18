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
from subsetlab.select.model.stored import FollowUp, Model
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


def _fit(table: PreparedTable, rows: np.ndarray, places: np.ndarray) -> Formula:
    assert table.target is not None
    return fit_formula(_values(table, rows, places), table.target.take(rows), _outcome(table))


def fit_model(choice: Choice, checked: "FormulaCheck | None") -> Model:
    table, keep, rows = choice.table, choice.trials.keep, formula_rows(choice)
    assert table.target is not None
    values = _values(table, rows, choice.chosen)
    estimates = checked.performance.estimates if checked else {}
    # JSON has no NaN, which an estimate without an interval holds.
    expected = {key: value for key, value in estimates.items() if np.isfinite(value.low)}
    return Model(
        formula=fit_formula(values, table.target.take(rows), _outcome(table)),
        known=_fit(table, rows, keep) if len(keep) else None,
        profiles=[Profile.of(name, cells, choice.groups[rows]) for name, cells in values.items()],
        group=choice.options.group,
        ids=[name for name, role in table.roles.items() if role == "id" and name != choice.options.time],
        follow_up=FollowUp.of(table.target.y) if table.events else None,
        expected=expected,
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


def check_formula(
    choice: Choice, fold_lists: dict[Fold, np.ndarray], added: dict[str, Estimate]
) -> FormulaCheck:
    """``fold_lists`` has the places that each fold chose, and ``added`` what the check found of known columns."""
    table, folds, seed = choice.judging.table, choice.folds, choice.options.seed
    assert table.target is not None
    judge = Judge(seed, ResidualForest(seed) if table.task == Task.SURVIVAL else None)
    records, predictors = [], []
    for fold, places in fold_lists.items():
        training, test = folds.training_rows(fold.train), folds.test_rows(fold.test)
        formula = _fit(table, _sample(table, training, places, seed), places)
        predictors.append(formula.linear_predictors(table.source, table.rows[test]))
        score = _score(table.target.take(test), table.target.take(training), predictors[-1])
        fit = FoldFit(table.only(places), folds, fold.train, judge)
        # Where the columns do not vary, no model can do more than the formula.
        flexible = fit.scores(places)[fold.test] if fit.usable else score
        records += [(fold.test, "formula", *score), (fold.test, "flexible", *flexible)]
    by_fold = by_block(pd.DataFrame(records, columns=["block", "model", *Score._fields]), "model").dropna()
    held_out = estimate(by_fold["formula"], folds.test_share, (-np.inf, 1.0))
    flexible_lead = estimate(by_fold["flexible"] - by_fold["formula"], folds.test_share)

    tested = np.concatenate([folds.test_rows(fold.test) for fold in fold_lists])
    predictions = Predictions(
        _outcome(table), table.target.take(tested), np.vstack(predictors), folds.groups[tested]
    )
    return FormulaCheck(Performance(predictions, {"score": held_out, **added}), flexible_lead)


def _score(truth: Target, training: Target, predictors: np.ndarray) -> Score:
    if truth.task == Task.NUMBER:
        return r2_score(truth, training, predictors)
    value = discrimination(truth, predictors)
    return Score(value, value)
