"""The columns that are needed, with a stated share of false picks."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from subsetlab.basics.events import is_survival
from subsetlab.basics.preprocessing import dense_column
from subsetlab.basics.samples import draw_seed
from subsetlab.basics.targets import Target, group_codes, holds_classes, refuse_survival
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import MAX_ROWS
from subsetlab.heldout.levels import find_codes
from subsetlab.selectors.base import MAX_DENSE_CELLS, Selector
from subsetlab.selectors.discoveries.findings import Request
from subsetlab.selectors.discoveries.needed import find_needed
from subsetlab.selectors.discoveries.rows import Rows

_INTERPOLATED = "Some rows seem to be made by interpolating between others, as SMOTE does. Leave those out."
_WANDERING = (
    "Neighbouring rows are alike, as in a time series, so a column that wanders can follow the target by luck. "
    "If the rows are separate cases, shuffle them."
)


def check_fdr(fdr: Any) -> None:
    if not (isinstance(fdr, Real) and 0 < float(fdr) < 1):
        raise ValueError(
            f"fdr is a share of false picks, so it lies between 0 and 1, such as 0.1; got {fdr!r}."
        )


class Discoveries(Selector):
    """The columns that tell something about the target that no others do, with few false picks.

    It may keep nothing. Columns that cover each other, such as copies or a total and its parts, are reported in
    ``sets_``, and none of them is kept. So this is no way to choose columns for prediction: ``recommend`` is.

    A search builds a small model from lines, curves, steps and products of two columns. Each column in it must then
    be likelier than any other in its place, and must add something to its closest rivals together. One that fails
    is joined by the columns that cover it, until the group passes as a set. With many rows for each column, a column
    can also pass a test in one regression on all columns. The rate of false picks is measured, not proven: the book's
    chapter "Which features are needed" shows where it holds. A column that changes only the target's spread is not
    found.

    Whole numbers are read as categories where the rows show them to be codes, and classes also as ordered grades.
    Copies of a row count as one. If neighbouring rows are alike, as in a time series, columns that wander with the
    noise are never picked. NaN is a gap, and where the gaps are counts as information.

    For survival, a column is needed if it changes the hazard. The search takes the martingale residuals, and each pick
    must also pass a test in a Cox model. A column that acts only in a product with another is then not found.

    The search takes about 5,000 rows, and the 2,500,000 / n_samples columns that are most related to the target. It
    holds at most 40 columns. The regression takes up to 5,000,000 / n_features rows, for up to 120 columns.

    Parameters
    ----------
    fdr : float, default=0.1
        The false discovery rate: the share of false picks to allow, on average. A set is one pick.
    task : {"classification", "regression", "survival"}, default=None
        Guessed from ``y`` if None: two fields, the event and the time, are survival. Text, or up to 20 whole numbers,
        are classes.
    categorical : list of int, default=()
        The positions of the columns whose numbers are the codes of categories.
    random_state : int, default=0
        Only draws the search's rows from a long table.

    Attributes
    ----------
    sets_ : list of list of int
        The smallest groups that were found of which at least one column is needed. They are formed at ``fdr``, or at
        0.1 if that is lower.
    q_values_ : ndarray of shape (n_features,)
        The lowest ``fdr`` at which a column is picked, alone or in its set. It is 1 for a column that never is.
    related_q_values_ : ndarray of shape (n_features,)
        The same for another question: whether a column, taken alone, has anything to do with the target.

    References
    ----------
    The sets follow Wang, Sarkar, Carbonetto and Stephens (2020), "A simple new approach to variable selection in
    regression, with application to genetic fine mapping".

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import Discoveries
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(300, 20))
    >>> X[:, 9] = X[:, 4] + 0.01 * random.normal(size=300)
    >>> y = X[:, 0] ** 2 + X[:, 4] + random.normal(size=300)
    >>> found = Discoveries(fdr=0.1).fit(X, y)
    >>> found.get_support(indices=True).tolist(), [sorted(columns) for columns in found.sets_]
    ([0], [[4, 9]])
    """

    uses_labels = True
    keeps_sparse = True
    takes_survival = True

    def __init__(
        self, fdr: float = 0.1, *, task: str | None = None, categorical: Any = (), random_state: Any = 0
    ) -> None:
        self.fdr = fdr
        self.task = task
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with equal ``groups``, such as the visits of one patient, do not count as separate evidence."""
        check_fdr(self.fdr)
        X = validate_data(
            self, X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        target = self._target(y)
        check_consistent_length(X, target.y, groups)
        is_category = self._is_category()
        n_rows, n_columns = X.shape
        if min(n_rows, MAX_ROWS) * n_columns > MAX_DENSE_CELLS:
            raise ValueError(
                f"Discoveries examines {MAX_DENSE_CELLS:,} cells, zeros too; got {min(n_rows, MAX_ROWS):,} x "
                f"{n_columns:,}. TableSelector screens a table of this size first."
            )
        codes = np.arange(n_rows) if groups is None else group_codes(groups)

        with threadpool_limits(1):  # so that sums are rounded alike on every run
            labels = [dense_column(X, column) for column in np.flatnonzero(is_category)]
            is_category[find_codes(X, target, labels if groups is None else [codes, *labels])] = True
            rows = Rows(X, is_category, target, codes, times=[np.arange(n_rows)])
            rows = rows.with_few_groups_as_category()
            findings = find_needed(rows, Request(self.fdr, draw_seed(self.random_state), n_columns), dates=[])

        # A pick that holds a further column, such as the groups, says nothing of these.
        picks = [pick for pick in findings.picks if max(pick.members) < n_columns]
        self.q_values_ = np.ones(n_columns)
        for pick in picks:
            self.q_values_[pick.members] = pick.q_value
        self.related_q_values_ = findings.related_q_values[:n_columns]
        made = [pick.members for pick in picks if pick.q_value <= self.fdr]
        self.sets_ = [members for members in made if len(members) > 1]
        self.support_ = np.isin(np.arange(n_columns), [members[0] for members in made if len(members) == 1])
        if n_withheld := findings.withheld[:n_columns].sum():
            cause = _INTERPOLATED if findings.is_interpolated else _WANDERING
            warnings.warn(f"The verdict on {n_withheld:,} columns is withheld. {cause}", stacklevel=2)
        return self

    def _target(self, y: Any) -> Target:
        if y is None:
            raise ValueError("Discoveries requires y to be passed, but the target y is None.")
        task = Task.read(self.task) if self.task else None
        if task == Task.SURVIVAL or (task is None and is_survival(y)):
            return Target.of_survival(y)
        refuse_survival(y)
        given, y = y, column_or_1d(y, warn=True)
        if n_gaps := pd.isna(y).sum():
            raise ValueError(f"y is missing (NaN) in {n_gaps:,} rows. Leave those out.")
        if task is None:  # an array no longer tells that it was a pandas categorical
            task = Task.CLASSES if holds_classes(given if hasattr(given, "dtype") else y) else Task.NUMBER
        if task not in (Task.CLASSES, Task.NUMBER):
            raise ValueError(f"Discoveries needs classes, a number or survival; got task={self.task!r}.")
        if task == Task.NUMBER:
            return Target.of_number(y)
        return Target.of_classes(pd.factorize(y, sort=True)[0])

    def _is_category(self) -> np.ndarray:
        places, given = np.arange(self.n_features_in_), np.asarray(self.categorical)
        if given.size and (given.dtype.kind not in "iu" or not np.isin(given, places).all()):
            raise ValueError(
                f"categorical holds positions of columns, from 0 to {places[-1]}; got {self.categorical!r}."
            )
        return np.isin(places, given)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
