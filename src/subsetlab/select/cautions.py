"""Signs that held-out scores mislead, which only the table's owner can settle. Each names the flag for that."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import Folds
from subsetlab.heldout.relatives import FEWEST_GROUPS
from subsetlab.heldout.ridge_forest import RidgeForest
from subsetlab.select.coding import Coding
from subsetlab.select.related import flag
from subsetlab.select.table import Table, group_codes

#: One column gives the target away if it explains this share of it. For two classes of equal size, that is
#: the target with one row in twenty changed.
_LEAK = {Task.CLASSES: 0.8, Task.MULTILABEL: 0.8, Task.NUMBER: 0.95}


def wild_targets(table: Table, rows: np.ndarray) -> Iterator[str]:
    for row in rows:
        assert table.target is not None
        value = f"{table.target.y[row]:.12g}"
        yield (
            f"Row {table.labels.index[row]} has the target {value}, so far from the others that it would decide "
            f"every score. Held-out scores leave it out. If it marks a gap, pass {flag('missing', value)}."
        )


def repeated_ids(table: Table, groups: np.ndarray, ordering: list[str]) -> Iterator[str]:
    """IDs whose rows could not be kept together. ``ordering`` are the columns of groups and times."""
    for name, column in table.labels.items():
        # Distinct numbers that are too long for a float look equal.
        is_too_long = column.dtype.kind == "f" and column.max() > 2**53
        if table.roles[str(name)] != "id" or name in ordering or is_too_long:
            continue
        rows = pd.DataFrame({"id": group_codes(column), "group": groups})
        parted = len(rows.drop_duplicates()) - rows["id"].nunique()
        if column.nunique() > 1 and parted > 0.02 * len(rows):
            yield (
                f"The ID {name!r} repeats: {len(rows):,} rows have {column.nunique():,} values, and such rows "
                f"test each other. If you will predict for new values of it, pass {flag('group', str(name))}."
            )


def running_numbers(table: Table, places: np.ndarray) -> dict[int, str]:
    """Those of these candidates that count up through the table, as the number of a batch does."""
    candidates, found = table.candidates, {}
    for at in np.flatnonzero(np.isin(candidates.number_places, places)):
        values, place = np.ravel(dense(candidates.numbers[:, [at]])), candidates.number_places[at]
        steps = np.diff(values)
        steps = steps[steps != 0]
        if (
            len(steps) + 1 >= FEWEST_GROUPS
            and np.all(steps > 0)
            and np.median(steps) <= 2
            and not np.any(values % 1)
        ):
            name = table.names[place]
            found[place] = (
                f"The column {name!r} may be a running number, not a measurement. If it marks rows that belong "
                f"together, pass {flag('group', name)}; if it only labels rows, {flag('id', name)}."
            )
    return found


def leaks(table: Table, coding: Coding, folds: Folds, places: list[int], seed: int) -> Iterator[str]:
    """Those of these candidates that alone all but fix the target."""
    assert table.target is not None
    outputs, parts = table.target.outputs, folds.parts(np.arange(len(table)))
    for place in places:
        model = RidgeForest(seed).fit(
            dense(coding.X[:, np.flatnonzero(coding.places == place)]), outputs, parts
        )
        errors = np.mean(model.misses_**2, axis=0)
        # Of the same rows, as a few far ones can hold nearly all of the variance.
        variances = outputs[model.weighing_rows_].var(axis=0)
        if table.task != Task.MULTILABEL:
            errors, variances = errors.sum(keepdims=True), variances.sum(keepdims=True)
        explained = np.max(1 - errors[variances > 0] / variances[variances > 0], initial=0)
        if explained >= _LEAK[table.task]:
            name = table.names[place]
            yield (
                f"The column {name!r} nearly gives the target away: alone it explains {explained:.0%} of it. "
                f"If it is a leak, known only once the target is, pass {flag('drop', name)}."
            )
