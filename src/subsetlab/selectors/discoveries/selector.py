"""The columns that are needed, with a stated share of false picks."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from subsetlab.basics.preprocessing import dense, standardize, without_gaps
from subsetlab.basics.samples import draw_seed
from subsetlab.basics.targets import Target, holds_classes, refuse_survival
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import sample
from subsetlab.heldout.relatives import Relatives, find_relatives, group_codes
from subsetlab.selectors.base import MAX_DENSE_CELLS, Selector
from subsetlab.selectors.discoveries.picks import find_needed

#: A column wanders if its ranks correlate more than this between neighbouring rows.
_WANDERING = 0.3


def check_fdr(fdr: Any) -> None:
    if not (isinstance(fdr, Real) and 0 < float(fdr) < 1):
        raise ValueError(
            f"fdr is a share of false picks, so it lies between 0 and 1, such as 0.1; got {fdr!r}."
        )


class Discoveries(Selector):
    """The columns that tell something about the target that no others do, with few false picks.

    It may keep nothing. Near copies that the rows cannot tell apart are reported in ``sets_``, and none of them is
    kept, so this is no way to choose columns for prediction: ``recommend`` is.

    A search builds a small model from lines, curves, steps and products of two columns. Each column in it must then
    be likelier than any other in its place, and must add something to its closest rivals together. The rate of false
    picks is measured, not proven: the book's chapter "Which features are needed" shows where it holds. A column that
    changes only the target's spread is not found, and there are at most 40 picks.

    Copies of a row count as one. If neighbouring rows are alike, as in a time series, columns that wander with them
    are never picked. Of a longer table, about 5,000 rows are used, and the search takes the 2,500,000 / n_samples
    columns that are most related to the target. NaN is a gap, and where the gaps are counts as information.

    Parameters
    ----------
    fdr : float, default=0.1
        The false discovery rate: the share of false picks to allow, on average. A set is one pick.
    task : {"classification", "regression"}, default=None
        Guessed from ``y`` if None: text, or up to 20 whole numbers, are classes.
    categorical : list of int, default=()
        The positions of the columns whose numbers are the codes of categories.
    random_state : int, default=0
        Only draws the rows of a long table.

    Attributes
    ----------
    sets_ : list of list of int
        Columns whose ranks correlate at least 0.9 with the first, and of which at least one is needed.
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
        codes = np.arange(X.shape[0]) if groups is None else group_codes(groups)

        with threadpool_limits(1):  # so that sums are rounded alike on every run
            rows = sample(without_gaps(X), target, draw_seed(self.random_state))
            if len(rows) * X.shape[1] > MAX_DENSE_CELLS:
                raise ValueError(
                    f"Discoveries examines {MAX_DENSE_CELLS:,} cells, zeros too; got {len(rows):,} x {X.shape[1]:,}. "
                    "TableSelector screens a table of this size first."
                )
            X, target = X[rows], target.take(rows)
            relatives = find_relatives(without_gaps(X), target, codes[rows], [np.arange(len(rows))])
            findings = find_needed(X, target, relatives.groups, is_category)

        self.q_values_ = np.ones(X.shape[1])
        for pick, q_value in zip(findings.picks, findings.q_values, strict=True):
            self.q_values_[pick] = q_value
        self.related_q_values_ = findings.related_q_values
        self._withhold(without_gaps(X), relatives, findings.picks)
        picks = [pick for pick in findings.at(self.fdr) if self.q_values_[pick[0]] <= self.fdr]
        self.sets_ = [pick for pick in picks if len(pick) > 1]
        self.support_ = np.isin(np.arange(X.shape[1]), [pick[0] for pick in picks if len(pick) == 1])
        return self

    def _withhold(self, X: Any, relatives: Relatives, picks: list[list[int]]) -> None:
        """Take back what rows that depend on each other cannot show, with a warning."""
        doubtful = np.flatnonzero((self.q_values_ < 1) | (self.related_q_values_ < 1))
        if relatives.interpolated:
            cause = (
                "Some rows seem to be made by interpolating between others, as SMOTE does. Leave those out."
            )
        elif relatives.sequence is not None:
            cause = (
                "Neighbouring rows are alike, as in a time series, so a column that wanders can follow the target by "
                "luck. If the rows are separate cases, shuffle them."
            )
            ranks = standardize(stats.rankdata(dense(X[:, doubtful]), axis=0))
            doubtful = doubtful[np.mean(ranks[1:] * ranks[:-1], axis=0) > _WANDERING]
        else:
            return
        self.related_q_values_[doubtful] = 1
        for pick in picks:
            if np.isin(pick, doubtful).any():
                self.q_values_[pick] = 1
        if len(doubtful):
            warnings.warn(f"The verdict on {len(doubtful):,} columns is withheld. {cause}", stacklevel=3)

    def _target(self, y: Any) -> Target:
        if y is None:
            raise ValueError("Discoveries requires y to be passed, but the target y is None.")
        refuse_survival(y)
        y = column_or_1d(y, warn=True)
        if n_gaps := pd.isna(y).sum():
            raise ValueError(f"y is missing (NaN) in {n_gaps:,} rows. Leave those out.")
        task = Task.read(self.task) if self.task else Task.CLASSES if holds_classes(y) else Task.NUMBER
        if task not in (Task.CLASSES, Task.NUMBER):
            raise ValueError(f"Discoveries needs classes or a number as its target; got task={self.task!r}.")
        return (
            Target.of_classes(pd.factorize(y, sort=True)[0]) if task == Task.CLASSES else Target.of_number(y)
        )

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
