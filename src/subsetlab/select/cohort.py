"""Score a selection's formula on the rows of a second table that count. Nothing is chosen or fitted again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from subsetlab.basics.events import event_notice
from subsetlab.basics.targets import Target, group_codes
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import MAX_ROWS
from subsetlab.heldout.relatives import FEWEST_GROUPS, are_enough, find_relatives, join
from subsetlab.names import listed
from subsetlab.select.inputs import frame_or_matrix, target_frame
from subsetlab.select.model.formula import term_matrix
from subsetlab.select.model.overlap import checksums, find_overlap, shares_ids, target_checksums
from subsetlab.select.model.predictions import FEWEST_EVENTS, Predictions
from subsetlab.select.model.shifts import find_shifts
from subsetlab.select.model.stored import Model
from subsetlab.select.model.values import typed_columns
from subsetlab.select.performance import Performance
from subsetlab.select.table import is_named_like_id
from subsetlab.select.validation import Validation
from subsetlab.select.verdict import counted

#: Related rows are sought in a table of up to so many rows.
_SEARCHED_ROWS = 4 * MAX_ROWS


def validate(
    model: Model,
    first_rows: pd.DataFrame | None,
    X: Any,
    y: Any,
    groups: Any = None,
    event_values: Sequence[str] = (),
    independent_rows: bool = False,
) -> Validation:
    """``first_rows`` are the first table's ``row_checksums``."""
    formula, outcome, X = model.formula, model.formula.outcome, frame_or_matrix(X)
    targets = target_frame(y, outcome.task)
    if targets is None:
        raise ValueError(f"A validation needs the target, {listed(outcome.names)}.")
    check_consistent_length(X, targets, groups)
    labels = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(targets))
    has_gap = targets.isna().any(axis=1).to_numpy()
    rows = np.flatnonzero(~has_gap)
    notices = [f"Left out {counted(has_gap.sum(), 'row')} without a target."] if has_gap.any() else []
    if not len(rows):
        raise ValueError(f"No row has a value in {listed(outcome.names)}.")
    targets = targets.set_axis(labels).iloc[rows]
    if outcome.events:
        outcome = replace(outcome, events=outcome.coding(targets.iloc[:, 0], event_values))
        notices.append(event_notice(targets.iloc[:, 0], outcome.events))
    target = outcome.read(targets)

    groups = _named_groups(model, X, groups, independent_rows, notices)[rows]
    is_old = _held_by_first(model, first_rows, X, rows, target, groups, notices)
    overlap = labels[rows[is_old]].tolist()
    if overlap:
        notices.append(
            f"Left out {counted(len(overlap), 'row')} that the first table also holds, or whose group it does: "
            f"{listed(overlap)}."
        )
    rows, target, groups = rows[~is_old], target.take(~is_old), groups[~is_old]

    predictions = Predictions(outcome, target, formula.linear_predictors(X, rows), groups)
    _check_size(predictions, notices)
    values = formula.read(X, rows)
    notices += formula.notices(values)
    if len(np.unique(groups)) == 1:
        notices.append("All rows are in one group, so the intervals hold for that group alone.")
        groups = np.arange(len(rows))
    elif len(np.unique(groups)) < FEWEST_GROUPS:
        notices.append(
            "So few groups give very wide intervals. Use --independent-rows for these groups alone."
        )
    if not independent_rows and len(rows) <= _SEARCHED_ROWS:
        groups = _with_relatives(term_matrix(formula.terms, values), target, groups, notices)
    predictions = replace(predictions, groups=groups)

    scores = {"score": predictions.score()}
    if model.known:
        known = replace(predictions, predictors=model.known.linear_predictors(X, rows))
        scores |= {"known": known.score(), "lead": predictions.lead(known)}
    shifts = find_shifts(model.profiles, values, groups)
    return Validation(model, Performance(predictions, scores), shifts, overlap, notices)


def _named_groups(model: Model, X: Any, given: Any, independent_rows: bool, notices: list[str]) -> np.ndarray:
    """Those that were given, or else those of the first table's group column, and of either table's IDs."""
    if given is not None:
        return group_codes(given)
    groups = np.arange(X.shape[0])
    if independent_rows:
        return groups
    present = _present(X, model.ids)
    if model.group is not None and model.group not in present:
        raise ValueError(
            f"The table lacks {model.group!r}, which names the groups. Name another column with --group, or pass "
            "--independent-rows if every row is a separate case."
        )
    if isinstance(X, pd.DataFrame):
        used = {*present, *model.formula.columns}
        present += [name for name in X.columns if is_named_like_id(name) and name not in used]
    for name, column in typed_columns(X, present).items():
        joined = join(groups, group_codes(column))
        if len(np.unique(joined)) < len(np.unique(groups)) and (name == model.group or are_enough(joined)):
            notices.append(
                f"Rows with the same {name!r} count as one group, of which there are {joined.max() + 1:,}."
            )
            groups = joined
    return groups


def _present(X: Any, names: Sequence[str]) -> list[str]:
    """A matrix has all columns of the first table."""
    return [name for name in names if not isinstance(X, pd.DataFrame) or name in X.columns]


def _held_by_first(
    model: Model,
    first: pd.DataFrame | None,
    X: Any,
    rows: np.ndarray,
    target: Target,
    groups: np.ndarray,
    notices: list[str],
) -> np.ndarray:
    """A mask of the rows that the first table holds too, and of the rest of their groups."""
    unknown = (
        "Whether the first table holds some of these rows is unknown, as {}. Make sure that it does not."
    )
    if first is None:
        notices.append(unknown.format("the selection's checksums of its rows are missing"))
        return np.zeros(len(rows), bool)
    targets = model.formula.outcome.names
    names = _present(X, [name for name in first if name not in targets])
    second = checksums(typed_columns(X, names, rows)).join(target_checksums(target, targets))
    features = [name for name in first if name not in (*model.ids, *targets)]
    keys = [model.formula.columns, features, [*features, *targets], list(first)]
    is_copy = find_overlap(first, second, keys)
    if is_copy is None:
        notices.append(unknown.format("the columns that both have do not tell rows apart"))
    is_old = np.zeros(len(rows), bool) if is_copy is None else np.isin(groups, groups[is_copy])
    for name in names:
        if name in model.ids and shares_ids(first[name], second[name][~is_old]):
            notices.append(
                f"Some rows that count have a {name!r} that the first table has too, but other values. "
                "If they are the same cases, remove them and run validate again."
            )
    return is_old


def _check_size(predictions: Predictions, notices: list[str]) -> None:
    task, n_rows = predictions.target.task, len(predictions.groups)
    if not n_rows:
        problem = "No row is left to validate on."
    elif predictions.n_cases < FEWEST_EVENTS:
        rows = {Task.NUMBER: "rows", Task.SURVIVAL: "events"}.get(task, "events (rows of the rarer class)")
        problem = (
            f"There are too few {rows} to validate on: {predictions.n_cases}, where it takes {FEWEST_EVENTS}."
        )
    elif not predictions.target.varies:
        problem = f"The target is the same in all {n_rows:,} rows, so there is nothing to score."
    else:
        return
    raise ValueError(" ".join([problem, *notices]))


def _with_relatives(terms: np.ndarray, target: Target, groups: np.ndarray, notices: list[str]) -> np.ndarray:
    """Copies join their originals' groups. If neighbouring rows are alike, the groups are stretches of them."""
    found = find_relatives(terms, target, groups, [np.arange(len(groups))])
    if found.copies:
        notices.append(
            f"{found.copies:,} rows are copies or near copies of others, and count as one with those."
        )
    if found.interpolated:
        notices.append("Some rows seem to be made by interpolation, as by SMOTE. Validate without them.")
    if found.sequence is None:
        return found.groups
    notices.append(
        "Neighbouring rows are alike, as in a time series, so the intervals come from whole stretches."
    )
    starts = pd.Series(found.sequence.places).groupby(found.groups).transform("min")
    return (FEWEST_GROUPS * (starts.rank(method="min") - 1) // len(starts)).to_numpy(int)
