"""Which rows are examined, and how they depend on each other. No name of a column has a part in that."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from subsetlab.basics.content_order import content_order
from subsetlab.basics.preprocessing import dense_column, without_gaps
from subsetlab.basics.targets import Target, group_codes
from subsetlab.heldout.folds import MAX_ROWS, sample
from subsetlab.heldout.levels import FEWEST_LEVELS, case_columns, has_small_levels
from subsetlab.heldout.relatives import TooManyRowsError, are_enough, find_relatives, join
from subsetlab.selectors.discoveries.regression import CURVE_TERMS, MOST_CELLS, MOST_TERMS

#: Near copies are linked among at most so many rows. A longer table that has some is sampled.
_MOST_LINKED = 20_000


@dataclass(frozen=True)
class Rows:
    """Rows of a table in an order that follows from their contents, so that the file's order changes nothing."""

    #: Dense or sparse, with NaN for a gap.
    X: Any
    is_category: np.ndarray
    target: Target
    #: Rows with equal codes are no separate evidence.
    groups: np.ndarray
    #: Ways to line the rows up, each as a number for every row.
    times: list[np.ndarray]
    #: Only if neighbouring rows are alike: each row's place among them.
    sequence: np.ndarray | None = None
    is_interpolated: bool = False

    def __len__(self) -> int:
        return len(self.groups)

    def take(self, rows: np.ndarray) -> "Rows":
        return replace(
            self,
            X=self.X[rows],
            target=self.target.take(rows),
            groups=self.groups[rows],
            times=[times[rows] for times in self.times],
            sequence=None if self.sequence is None else self.sequence[rows],
        )

    def with_columns(self, columns: list[np.ndarray], is_category: bool) -> "Rows":
        if not columns:
            return self
        added = np.column_stack(columns).astype(float)
        X = sparse.hstack([self.X, added], "csr") if sparse.issparse(self.X) else np.hstack([self.X, added])
        return replace(self, X=X, is_category=np.append(self.is_category, [is_category] * len(columns)))

    def with_few_groups_as_category(self) -> "Rows":
        """If the groups are too few to show how much groups differ, each gets an effect of its own, as a batch does."""
        if len(np.unique(self.groups)) >= min(FEWEST_LEVELS, len(self)):
            return self
        return replace(self.with_columns([self.groups], is_category=True), groups=np.arange(len(self)))

    def column(self, column: int) -> np.ndarray:
        return dense_column(self.X, column)

    def sample(self, seed: int) -> "Rows":
        """About as many rows as the search can take."""
        return self if len(self) <= MAX_ROWS else self.take(sample(None, self.target, seed))


def most_rows(n_columns: int) -> int:
    """A narrow table can use far more rows than the search takes, in the regression on all columns."""
    n_terms = CURVE_TERMS * n_columns
    return MAX_ROWS if n_terms > MOST_TERMS else MOST_CELLS // n_terms


def arranged(rows: Rows, seed: int) -> Rows:
    """As many rows as can be used, sorted by content, with each category's values numbered as they then appear."""
    categories = np.flatnonzero(rows.is_category).tolist()
    targets = rows.target.codes
    keys = [targets]
    for column in categories:  # a value is known by its rows' targets, and not by its code
        codes = _codes(rows.column(column))
        keys.append(np.bincount(codes, targets + len(rows))[codes])
    hashes = pd.util.hash_pandas_object(pd.DataFrame(np.column_stack(keys)), index=False)
    numbers = rows.X[:, ~rows.is_category] if len(categories) else rows.X
    order, _ = content_order(numbers, pd.factorize(hashes, sort=True)[0])
    order = order[sample(None, rows.target.take(order), seed, most=most_rows(rows.X.shape[1]))]
    rows = rows.take(order)
    if len(categories):
        X = sparse.lil_array(rows.X) if sparse.issparse(rows.X) else rows.X
        X[:, categories] = np.column_stack([_renumbered(rows.column(column)) for column in categories])
        rows = replace(rows, X=sparse.csr_array(X) if sparse.issparse(X) else X)
    return rows


def _codes(values: np.ndarray) -> np.ndarray:
    return pd.factorize(values, use_na_sentinel=False)[0]


def _renumbered(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), np.nan, 1 + _codes(values))


def grouped_by_cases(rows: Rows) -> tuple[Rows, list[int]]:
    """With the rows of each case in one group, and the columns that name the cases.

    Such a column has one target for each value, or is a category with more values than each has rows. The model then
    allows for a level of each case's own, which leaves room for what describes the case, such as a patient's age.
    """
    categories = np.flatnonzero(rows.is_category).tolist()
    many = [column for column in categories if has_small_levels(rows.column(column))]
    many.sort(key=lambda column: -len(pd.unique(rows.column(column))))
    with_one_target = case_columns(rows.X, rows.target)
    groups, naming = rows.groups, []
    for column in dict.fromkeys([*with_one_target, *many]):
        joined = join(groups, group_codes(rows.column(column)))
        if are_enough(joined) or (column in with_one_target and len(np.unique(joined)) > 2):
            groups = joined
            naming.append(column)
    return replace(rows, groups=groups), naming


def with_relatives(rows: Rows, seed: int) -> Rows:
    """With copies in one group, and with the sequence if neighbours are alike."""
    orders = [np.argsort(times, kind="stable") for times in rows.times]
    try:
        found = find_relatives(without_gaps(rows.X), rows.target, rows.groups, orders, _MOST_LINKED)
    except TooManyRowsError:
        return with_relatives(rows.sample(seed), seed)
    rows = replace(rows, groups=found.groups, is_interpolated=bool(found.interpolated))
    if found.sequence is None:
        return rows
    return replace(rows, sequence=found.sequence.positions).sample(seed)
