"""What would make held-out scores mislead.

Rows that give each other away are kept together, with a notice. What only the table's owner can settle gets a warning.
Each message names the flag that decides the matter.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.basics.preprocessing import dense, dense_column
from subsetlab.basics.targets import Target, group_codes
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import Folds
from subsetlab.heldout.levels import case_columns, fewest_cases, has_one_target, has_small_levels
from subsetlab.heldout.relatives import FEWEST_GROUPS, Relatives, are_enough, find_relatives, join
from subsetlab.heldout.ridge_forest import RidgeForest
from subsetlab.select.coding import Coding
from subsetlab.select.covariates import date_numbers
from subsetlab.select.table import Options, PreparedTable

#: One column gives the target away if it explains this share of it. For two classes of equal size, that is
#: the target with one row in twenty changed.
_LEAK = {Task.CLASSES: 0.8, Task.MULTILABEL: 0.8, Task.NUMBER: 0.95, Task.SURVIVAL: 0.8}
#: So small a share of the rows, tested by others of their ID, hardly moves a score.
_NEGLIGIBLE = 0.02
#: Names that a survival target's two columns often have. A span of time is suspected only beside such an event.
_FOLLOW_UP = re.compile(r"(?i)follow|surv.*time|(?<![a-z])(time.?to|futime|os|[dpre]fs)(?![a-z])|^time$")
_SPAN = re.compile(
    r"(?i)^(?!age).*(time|surviv|(?<![a-z])(days|weeks|months|years|duration|tenure)(?![a-z]))"
)
_EVENT = re.compile(r"(?i)event|status|dea[dt]|died|decease|relaps|recur|cens|surviv|alive|churn|progress")
_UNDO = "If the rows are separate cases, pass --independent-rows."


def shell_flag(name: str, value: str) -> str:
    """A flag with its value, ready to paste into a shell."""
    joint = "=" if value.startswith("-") else " "
    return f"--{name}{joint}{shlex.quote(value)}"


def named_groups(table: PreparedTable, options: Options) -> tuple[np.ndarray, list[str]]:
    """The groups that the user gave or else that columns name, with a notice for each such column."""
    if table.groups is not None:
        return table.groups, []
    groups = np.arange(len(table))
    notices: list[str] = []
    # To predict the future, a patient's own past is fair to use.
    if options.independent_rows or table.times is not None:
        return groups, notices
    for name, codes, reason in grouping_columns(table, options):
        if joins_more_rows(groups, codes, None if options.unsupervised else table.target):
            groups = join(groups, codes)
            notices.append(
                f"The column {name!r} {reason}: {len(table):,} rows have {len(np.unique(codes)):,} values. Rows "
                f"with the same value never test each other, as with {shell_flag('group', name)}. {_UNDO}"
            )
    return groups, notices


def joins_more_rows(groups: np.ndarray, codes: np.ndarray, target: Target | None) -> bool:
    """Whether the codes tie rows together that the groups do not, and still leave enough groups for folds.

    Cases that have one target each are never parted, however few: a model would only have to recognise them.
    """
    joined = join(groups, codes)
    n_groups = len(np.unique(joined))
    are_cases = target is not None and n_groups >= fewest_cases(target) and has_one_target(joined, target)
    return n_groups < len(np.unique(groups)) and (are_enough(joined) or are_cases)


def grouping_columns(table: PreparedTable, options: Options) -> Iterator[tuple[str, np.ndarray, str]]:
    """Each column that may name groups of rows: its name, a code for each row, and why it is suspected."""
    for name, column in table.set_aside.items():
        if table.roles[str(name)] != "date":
            yield str(name), group_codes(column), "repeats"
    if table.target is None or options.unsupervised:
        return
    X, places = table.candidates.joined(), table.candidates.joined_places
    for column in case_columns(X, table.target):
        name = table.names[places[column]]
        if name not in options.keep:
            codes = group_codes(dense_column(X, column))
            yield name, codes, "has one target for each value, as a patient's name would"


def make_folds(
    table: PreparedTable, groups: np.ndarray, options: Options
) -> tuple[Folds, Relatives, list[str]]:
    """Folds in which no row is tested by a copy, a near copy or a neighbour that resembles it."""
    target = None if options.unsupervised else table.target
    if options.independent_rows:
        return Folds(groups, target, options.seed, times=table.times), Relatives(groups), []
    if table.times is not None:
        in_time = np.argsort(table.times, kind="stable")
        found = find_relatives(table.candidates.plain(), table.target, groups, [in_time])
        return Folds(groups, target, options.seed, times=table.times), found, []

    dates = [name for name in table.set_aside if table.roles[name] == "date"]
    orders = [np.argsort(date_numbers(table.set_aside[name]), kind="stable") for name in dates]
    orders.append(np.arange(len(table)))
    found = find_relatives(table.candidates.plain(), table.target, groups, orders)
    n_groups = len(np.unique(found.groups))
    if target is not None and n_groups < FEWEST_GROUPS and has_one_target(found.groups, target):
        found = replace(found, few_cases=n_groups)
    notices = [f"To test on later rows only, pass {shell_flag('time', name)}." for name in dates[:1]]
    if found.copies:
        notices.append(
            f"Rows that are copies or near copies of others ({found.copies:,} of {len(table):,}) are held out "
            f"together with those, so that they do not test each other. {_UNDO}"
        )
    if found.sequence:
        notices.append(
            "Neighbouring rows are alike, as in a time series, so whole stretches of rows are held out, "
            f"with a gap around each. {_UNDO}"
        )
    return found.folds(target, options.seed), found, notices


def outlying_targets(table: PreparedTable, rows: np.ndarray) -> Iterator[str]:
    for row in rows:
        assert table.target is not None
        value = f"{table.target.y[row]:.12g}"
        yield (
            f"Row {table.set_aside.index[row]} has the target {value}, so far from the others that it would decide "
            f"every score. Held-out scores leave it out. If it marks a gap, pass {shell_flag('missing', value)}."
        )


def shared_ids(table: PreparedTable, groups: np.ndarray, ordering: list[str]) -> Iterator[str]:
    """IDs whose rows could not be kept together. ``ordering`` are the columns of groups and times."""
    for name, column in table.set_aside.items():
        # Distinct numbers that are too long for a float look equal.
        is_too_long = column.dtype.kind == "f" and column.max() > 2**53
        if table.roles[str(name)] != "id" or name in ordering or is_too_long:
            continue
        rows = pd.DataFrame({"id": group_codes(column), "group": groups})
        parted = len(rows.drop_duplicates()) - rows["id"].nunique()
        if column.nunique() > 1 and parted > _NEGLIGIBLE * len(rows):
            yield str(name)


def repeated_ids(table: PreparedTable, names: list[str]) -> Iterator[str]:
    """A warning for each of these ``shared_ids``."""
    assert table.target is not None
    for name in names:
        column = table.set_aside[name]
        if has_one_target(group_codes(column), table.target):
            yield (
                f"The ID {name!r} has one target for each of its {column.nunique():,} values, so whatever differs "
                "between those predicts the target, and no column can be shown to add to it. If it is only the "
                f"target under another name, pass {shell_flag('drop', name)}."
            )
        else:
            yield (
                f"The ID {name!r} repeats: {len(table):,} rows have {column.nunique():,} values, and such rows "
                f"test each other. If you will predict for new values of it, pass {shell_flag('group', name)}."
            )


def running_numbers(table: PreparedTable, places: np.ndarray) -> dict[int, str]:
    """Those of these candidates that count up through the table, as the number of a batch does."""
    candidates, found = table.candidates, {}
    first, last = dense(candidates.numbers[[0, -1]])
    rises = last - first >= FEWEST_GROUPS - 1
    for at in np.flatnonzero(rises & np.isin(candidates.number_places, places)):
        values, place = dense_column(candidates.numbers, at), candidates.number_places[at]
        steps = np.diff(values)
        steps = steps[steps != 0]
        counts_up = len(steps) + 1 >= FEWEST_GROUPS and np.all(steps > 0) and np.median(steps) <= 2
        if counts_up and not np.any(values % 1):
            name = table.names[place]
            found[place] = (
                f"The column {name!r} may be a running number, not a measurement. If it marks rows that belong "
                f"together, pass {shell_flag('group', name)}; if it only labels rows, {shell_flag('id', name)}."
            )
    return found


def possible_cases(table: PreparedTable, groups: np.ndarray, places: np.ndarray) -> Iterator[str]:
    """Those of these candidates that may name patients, and whose rows test each other."""
    for place in np.intersect1d(places, list(table.candidates.categories)):
        codes, name = table.candidates.categories[place], table.names[place]
        if has_small_levels(codes) and joins_more_rows(groups, codes, None):
            yield (
                f"The column {name!r} has {len(np.unique(codes)):,} values with few rows each, and the scores hold "
                "only for values that this table has. If you will predict for new ones, pass "
                f"{shell_flag('group', name)}."
            )


def ignored_censoring(table: PreparedTable, chosen: np.ndarray) -> Iterator[str]:
    """A warning if the target is named like one half of a survival target, and a column like the other."""
    assert table.target is not None
    target, names = table.target_names[0], np.array(table.names, object)
    pairs = []
    if len(table.target.classes) == 2:
        times = [name for name in names[chosen] if _are_named_for_survival(name, target)]
        pairs = [(name, target) for name in times if _is_duration(table, name)]
    elif table.task == Task.NUMBER and table.target.y.min() >= 0:
        events = [name for name in names if _EVENT.search(name) and _are_named_for_survival(target, name)]
        pairs = [(target, name) for name in events if table.source[name].nunique() == 2]
    for time, event in pairs[:1]:
        yield (
            f"If {time!r} is how long each row was followed for the event in {event!r}, these scores mislead: neither "
            "is known beforehand, and a row that left early may have had the event later. Select for survival then, "
            f"with {shell_flag('target', time)} {shell_flag('event', event)}."
        )


def _are_named_for_survival(time: str, event: str) -> bool:
    return bool(_FOLLOW_UP.search(time) or (_SPAN.search(time) and _EVENT.search(event)))


def _is_duration(table: PreparedTable, name: str) -> bool:
    values = np.ravel(dense(table.candidates.only(np.array([table.names.index(name)])).numbers))
    return len(np.unique(values)) > 2 and np.nanmin(values) >= 0


def leaks(table: PreparedTable, folds: Folds, places: list[int], seed: int) -> Iterator[str]:
    """Those of these candidates that alone all but fix the target."""
    assert table.target is not None
    coding = Coding(table.candidates.only(np.array(places, int)), table.target, folds.groups, seed)
    outputs, parts = table.target.outputs, folds.parts(np.arange(len(table)))
    if table.task == Task.SURVIVAL:  # a column may give either part away
        outputs = np.column_stack(
            [table.target.y["event"], stats.rankdata(table.target.y["time"]) / len(table)]
        )
    for place in places:
        alone = dense(coding.X[:, np.flatnonzero(coding.places == place)])
        model = RidgeForest(seed).fit(alone, outputs, parts)
        errors = np.mean(model.residuals_**2, axis=0)
        # Of the same rows, as a few far ones can hold nearly all of the variance.
        variances = outputs[model.weighing_rows_].var(axis=0)
        if table.task in (Task.CLASSES, Task.NUMBER):
            errors, variances = errors.sum(keepdims=True), variances.sum(keepdims=True)
        explained = np.max(1 - errors[variances > 0] / variances[variances > 0], initial=0)
        if explained >= _LEAK[table.task]:
            name = table.names[place]
            yield (
                f"The column {name!r} nearly gives the target away: alone it explains {explained:.0%} of it. "
                f"If it is a leak, known only once the target is, pass {shell_flag('drop', name)}."
            )
