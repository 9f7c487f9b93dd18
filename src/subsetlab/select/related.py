"""Decide which rows of a table may test each other, and say why."""

import shlex
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.datasets.dates import parse_times
from subsetlab.heldout.folds import Folds
from subsetlab.heldout.relatives import Relatives, agreement, are_enough, find_relatives, join, narrow_view
from subsetlab.select.table import Table, group_codes
from subsetlab.select.trials import Options

_UNDO = "If the rows are separate cases, pass --independent-rows."


def flag(name: str, value: str) -> str:
    """A flag with its value, ready to paste into a shell."""
    joint = "=" if value.startswith("-") else " "
    return f"--{name}{joint}{shlex.quote(value)}"


def named_groups(table: Table, options: Options) -> tuple[np.ndarray, list[str]]:
    """The groups that the user gave or else that columns name, with a notice for each such column."""
    if table.groups is not None:
        return table.groups, []
    groups = np.arange(len(table))
    notices: list[str] = []
    # To predict the future, a patient's own past is fair to use.
    if options.independent_rows or table.times is not None:
        return groups, notices
    for name, codes, reason in _grouping_columns(table, options):
        joined = join(groups, codes)
        if len(np.unique(joined)) < len(np.unique(groups)) and are_enough(joined):
            groups = joined
            notices.append(
                f"The column {name!r} {reason}: {len(table):,} rows have {len(np.unique(codes)):,} values. Rows "
                f"with the same value never test each other, as with {flag('group', name)}. {_UNDO}"
            )
    return groups, notices


def _grouping_columns(table: Table, options: Options) -> Iterator[tuple[str, np.ndarray, str]]:
    for name, column in table.labels.items():
        if table.roles[str(name)] != "date":
            yield str(name), group_codes(column), "repeats"
    if table.target is None or options.unsupervised:
        return
    candidates, columns = table.candidates, dict(table.candidates.categories)
    if not sparse.issparse(candidates.numbers):
        steps = np.diff(np.sort(candidates.numbers, axis=0), axis=0)
        n_values = 1 + np.count_nonzero(steps, axis=0)
        for at in np.flatnonzero((n_values >= 8) & (n_values <= 0.7 * len(table))):
            columns[candidates.number_places[at]] = candidates.numbers[:, at]
    suspects = [place for place in sorted(columns) if _fixes_target(columns[place], table.target)]
    if not suspects:
        return
    # Among copies every column fixes the target, and copies are dealt with anyway.
    distinct = np.unique(narrow_view(candidates.plain()), axis=0, return_index=True)[1]
    for place in suspects:
        name, values = table.names[place], columns[place]
        if name not in options.named.keep and _fixes_target(values[distinct], table.target.take(distinct)):
            yield name, group_codes(values), "has one target for each value, as a patient's name would"


def _fixes_target(values: np.ndarray, target: Target) -> bool:
    """Whether each value has one target, as each patient has one diagnosis, and chance does not explain that."""
    _, first, codes = np.unique(group_codes(values), return_index=True, return_inverse=True)
    if np.any(target.y != target.y[first[codes]]):
        return False
    by_chance = agreement(codes, target)[1]
    # A column with a value or two for each class is the target under another name.
    is_target = target.task != Task.NUMBER and len(first) < 3 * len(np.unique(target.codes))
    return not is_target and (len(codes) - len(first)) * (1 - by_chance) >= 10


def make_folds(table: Table, groups: np.ndarray, options: Options) -> tuple[Folds, Relatives, list[str]]:
    """Folds in which no row is tested by a copy, a near copy or a neighbour that resembles it."""
    target = None if options.unsupervised else table.target
    if options.independent_rows:
        return Folds(groups, target, options.seed, times=table.times), Relatives(groups), []
    if table.times is not None:
        found = find_relatives(
            table.candidates.plain(), table.target, groups, [np.argsort(table.times, kind="stable")]
        )
        return Folds(groups, target, options.seed, times=table.times), found, []

    dates = _dates(table)
    orders = [np.argsort(times, kind="stable") for times in (*dates.values(), np.arange(len(table)))]
    found = find_relatives(table.candidates.plain(), table.target, groups, orders)
    notices = [f"To test on later rows only, pass {flag('time', name)}." for name in list(dates)[:1]]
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


def _dates(table: Table) -> dict[str, np.ndarray]:
    """Each column of dates as numbers or, where its form is in doubt, in an order that keeps equal dates together."""
    dates = {}
    for name, column in table.labels.items():
        if table.roles[str(name)] == "date":
            try:
                dates[str(name)] = parse_times(column)
            except ValueError:
                dates[str(name)] = pd.factorize(column, sort=True)[0]
    return dates
