"""``subsetlab select`` as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.samples import draw_seed
from subsetlab.basics.tasks import Task
from subsetlab.names import listed, refuse_repeats
from subsetlab.select.check import Check, check_choice, quick_doubts
from subsetlab.select.choose import Choice, choose
from subsetlab.select.cohort import validate
from subsetlab.select.inputs import as_pandas, frame_or_matrix
from subsetlab.select.modelling import FormulaCheck, fit_model, row_checksums, why_no_formula
from subsetlab.select.roles import read_with_roles
from subsetlab.select.story import Story
from subsetlab.select.table import Options, PreparedTable
from subsetlab.select.validation import Validation
from subsetlab.selectors.discoveries.selector import check_fdr


class TableSelector(SelectorMixin, BaseEstimator):
    """Choose columns of a raw table, with its text and gaps, and return them untouched.

    Uses labels if ``fit`` is given any. A column of categories is kept or dropped whole. IDs, dates and free
    text are set aside, but the standings allow for those that mark a batch or a drift. Whole numbers that act as
    codes are categories. Messages name the flags of ``subsetlab select``, which the parameters below mirror.

    Parameters
    ----------
    n_features_to_select : int, default=None
        If None, a small number that scores about as well as the best. ``check`` measures what it costs.
    margin : float, default=None
        How much of the score may be lost for a shorter list. If None, 0.01 of AUC or R², 1% of the error with no
        column for a metric that is an error, and 0.05 without a target.
    fdr : float, default=0.1
        The share of false picks to allow among the columns and sets that are called needed. It does not change
        which columns are chosen.
    task : {"classification", "regression", "multilabel", "survival", "unsupervised"}, default=None
        Guessed from ``y`` if None. It is "survival" if ``y`` has two fields, the event and the time, as in
        scikit-survival; two columns need the word. With "unsupervised", ``y`` only judges the choice, in ``check``.
    event_value : list, default=()
        For survival, the values that mark the event. They are needed only where those are ambiguous.
    horizon : float, default=None
        For survival, the time by which the formula gives the risk of the event. If None, about the median time of
        the events. It does not change which columns are chosen.
    unsupervised : bool, default=False
        Select without ``y``, while ``task`` says how ``y`` judges the choice.
    keep : list of str, default=()
        Columns that are chosen in any case, whatever they look like. They count toward the size, and with a target
        the others are chosen for what they add to them.
    drop : list of str, default=()
        Columns that are never chosen, and that the standings do not allow for.
    ids : list of str, default=()
        Columns that name rows. They are never chosen, and rows with the same value never test each other.
    group : str, default=None
        A column whose equal values mark rows that belong together, such as the visits of one patient. They
        never test each other. ``groups`` in ``fit`` does the same for values that are not in the table.
    time : str, default=None
        A column of dates or numbers. Rows are then tested only by models fitted on earlier rows.
    independent_rows : bool, default=False
        Take the rows as separate cases. By default, rows do not test each other if they are copies or near copies,
        share an ID, or are neighbours that resemble each other.
    metric : str or callable, default=None
        One of scikit-learn's scorers. If None, ROC AUC for classes and labels, and R² for a number. Survival is
        always judged by the concordance of a Cox model.
    model : str or estimator, default=None
        "linear", "forest", "boosting", ``module:attribute``, or an estimator, which is given columns of numbers.
        If None or "ridge-forest", the average of a ridge regression and a forest.
    random_state : int, default=0

    Attributes
    ----------
    columns_ : list of str
        The chosen columns, best first. ``transform`` returns them in the order of the table.
    ranking_ : list of str
        All candidates, best first.
    standings_ : dict
        For each candidate, as ``Discoveries`` finds: "needed"; "needed for its gaps", if the evidence is in where
        values are missing, which can be a leak; "one of a needed set"; "not shown to add", if it is related to the
        target when taken alone; or "no evidence". It is "withheld" for those columns, or all, on which the rows or
        the task allow no verdict. The standings have no part in the choice, so a needed column may be dropped.
    sets_ : list of list of str
        Groups of columns that are needed together but cover each other, such as copies, a category and its code, or
        a total and its parts. At least one of each is needed, and keeping all is safe. A set may also list a column
        that was set aside.
    needs_summary_ : str
        How many columns and sets are needed, or why that is withheld.
    formula_ : Formula or None
        A penalised linear, logistic or Cox model on the chosen columns, with ``table`` and ``predict``. It takes a
        target.
    roles_ : dict
        For each column "number" or "category", or else why it was no candidate.
    task_ : str
    scores_ : Series
        The mean held-out score of each size that was tried. The chosen one is optimistic; see ``check``.
    notices_, warnings_ : list of str
        What was set aside or filled in; and reasons for doubt, which ``fit`` also issues as warnings.
        A column that is needed for its gaps is such a reason.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from subsetlab.select import TableSelector
    >>> random = np.random.default_rng(0)
    >>> frame = pd.DataFrame({"plan": random.choice(["basic", "plus", "max"], 400), "age": random.random(400)})
    >>> left = random.random(400) < np.where(frame["plan"] == "plus", 0.8, 0.1)
    >>> TableSelector().fit(frame, left).transform(frame).columns.tolist()
    ['plan']
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        margin: float | None = None,
        fdr: float = 0.1,
        task: str | None = None,
        event_value: Sequence[Any] = (),
        horizon: float | None = None,
        unsupervised: bool = False,
        keep: Sequence[str] = (),
        drop: Sequence[str] = (),
        ids: Sequence[str] = (),
        group: str | None = None,
        time: str | None = None,
        independent_rows: bool = False,
        metric: Any = None,
        model: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.margin = margin
        self.fdr = fdr
        self.task = task
        self.event_value = event_value
        self.horizon = horizon
        self.unsupervised = unsupervised
        self.keep = keep
        self.drop = drop
        self.ids = ids
        self.group = group
        self.time = time
        self.independent_rows = independent_rows
        self.metric = metric
        self.model = model
        self.random_state = random_state

    @property
    def uses_labels(self) -> bool:
        return not self.unsupervised and self._task() != Task.UNLABELLED

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Choose columns of a pandas or polars frame, an array or a sparse matrix, from the rows with a target."""
        choice = self.choose(X, y, groups)
        self._note_standings(choice)
        self.fit_formula(choice, None)
        for message in self.warnings_:
            warnings.warn(message, UserWarning, stacklevel=2)
        return self

    def check(self, X: Any, y: Any = None, groups: Any = None) -> Check:
        """Fit, and then measure on held-out rows what the choice costs and how far it can be trusted."""
        choice = self.choose(X, y, groups)
        self._note_standings(choice)
        with threadpool_limits(1):
            check = check_choice(choice)
            self.fit_formula(choice, check.formula_check)
        return check

    def validate(self, X: Any, y: Any, groups: Any = None) -> Validation:
        """Score ``formula_`` on a second table. Nothing is chosen or fitted again.

        Rows that the first table also holds do not count. The intervals respect ``groups``, or else the columns
        that grouped the first table. After ``check``, the result also holds what that expected.
        """
        check_is_fitted(self, "formula_")
        if self.model_ is None:
            raise ValueError(f"There is no formula to validate, as {self.why_no_formula_}.")
        if not hasattr(X, "columns") or not hasattr(self, "feature_names_in_"):
            X = self._by_position(X)
        with threadpool_limits(1):
            return validate(
                self.model_, self.checksums_, X, y, groups, independent_rows=self.independent_rows
            )

    def _by_position(self, X: Any) -> Any:
        """A table without names has the columns of the first, in their order."""
        X = frame_or_matrix(X)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {X.shape[1]} columns, but the selection was made from {self.n_features_in_}."
            )
        if isinstance(X, pd.DataFrame) or hasattr(self, "feature_names_in_"):
            return pd.DataFrame(dense(X)).set_axis(list(self.roles_), axis=1)
        return X

    def choose(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        is_typed: bool = False,
        on_step: Callable[[], None] = lambda: None,
    ) -> Choice:
        """Fit without running ``Discoveries``, and return the choice with its evidence.

        ``on_step`` is called after each fold, and at the end.
        """
        table, options = self.prepare(X, y, groups, is_typed=is_typed)
        validate_data(self, _with_text_names(as_pandas(X)), skip_check_array=True)
        # With one thread, sums are rounded alike on every run, and the many small fits are no slower.
        with threadpool_limits(1):
            choice = choose(table, options, on_step)
            self.warnings_ = [*choice.warnings, *quick_doubts(choice)]
        self.ranking_ = [table.names[place] for place in choice.order]
        self.columns_ = self.ranking_[: choice.size]
        self.roles_ = table.roles
        self.support_ = pd.Index(list(table.roles)).isin(self.columns_)
        self.task_ = choice.task.term
        self.scores_ = choice.curve(choice.trials.sizes)
        if choice.relatives.interpolated or choice.relatives.few_cases:  # they would mislead
            self.scores_[:] = np.nan
        self.notices_ = choice.notices
        return choice

    def _note_standings(self, choice: Choice) -> None:
        with threadpool_limits(1):
            story = Story(choice)
        self.standings_ = story.standings
        self.sets_, self.needs_summary_ = story.needs.sets, story.needs.summary
        self.warnings_ += story.warnings

    def fit_formula(self, choice: Choice, checked: FormulaCheck | None) -> None:
        """The step after ``choose``: set ``formula_``, and what a validation needs besides."""
        self.why_no_formula_ = why_no_formula(choice)
        with threadpool_limits(1):
            self.model_ = None if self.why_no_formula_ else fit_model(choice, checked)
        self.checksums_ = row_checksums(choice, self.model_) if self.model_ else None
        self.formula_ = self.model_.formula if self.model_ else None

    def _task(self) -> Task | None:
        return Task.read(self.task) if self.task else None

    def prepare(
        self, X: Any, y: Any, groups: Any = None, *, is_typed: bool = False
    ) -> tuple[PreparedTable, Options]:
        """The step before any choice: check the parameters, and give each column its role."""
        if self.n_features_to_select is not None:
            check_scalar(self.n_features_to_select, "n_features_to_select", Integral, min_val=1)
        if self.margin is not None and not (isinstance(self.margin, Real) and 0 <= self.margin < np.inf):
            raise ValueError(f"The margin is a loss of score, so it is a number from 0; got {self.margin!r}.")
        if self.horizon is not None and not (isinstance(self.horizon, Real) and 0 <= self.horizon < np.inf):
            raise ValueError(f"The horizon is a time, so it is a number from 0; got {self.horizon!r}.")
        check_fdr(self.fdr)
        options = Options(
            size=self.n_features_to_select,
            margin=self.margin,
            fdr=self.fdr,
            task=None if self._task() == Task.UNLABELLED else self._task(),
            event_values=_names(self.event_value),
            horizon=self.horizon,
            unsupervised=not self.uses_labels,
            keep=_names(self.keep),
            drop=_names(self.drop),
            ids=_names(self.ids),
            group=_one_name(self.group, "group"),
            time=_one_name(self.time, "time"),
            independent_rows=self.independent_rows,
            model=self.model,
            metric=self.metric,
            seed=draw_seed(self.random_state),
            is_typed=is_typed,
        )
        return read_with_roles(X, y, groups, options), options

    def transform(self, X: Any) -> Any:
        """The chosen columns, as they are. A frame stays a frame, and needs no column but those, in any order.

        Names are matched as text, so the column 2019 is also found as "2019".
        """
        support = self.get_support()
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            return _by_name(X, self.feature_names_in_[support].tolist())
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.loc[:, support]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The chosen columns' names as text, in the order of ``transform``."""
        return super().get_feature_names_out(None if input_features is None else _names(input_features))

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _with_text_names(X: Any) -> Any:
    """scikit-learn remembers a frame's names only if all are text, and otherwise goes by position."""
    return X.set_axis(_names(X.columns), axis=1) if isinstance(X, pd.DataFrame) else X


def _by_name(frame: Any, wanted: list[str]) -> Any:
    names = _names(frame.columns)
    refuse_repeats(names)
    positions = {name: position for position, name in enumerate(names)}
    if lacking := [name for name in wanted if name not in positions]:
        raise ValueError(f"The table lacks these chosen columns: {listed(lacking)}.")
    if isinstance(frame, pd.DataFrame):
        return frame.iloc[:, [positions[name] for name in wanted]]
    return frame[wanted]


def _names(given: Any) -> list[str]:
    """One name may stand without a list."""
    if given is None:
        return []
    return [str(name) for name in given] if pd.api.types.is_list_like(given) else [str(given)]


def _one_name(given: Any, parameter: str) -> str | None:
    names = _names(given)
    if len(names) > 1:
        raise ValueError(f"{parameter} names one column; got {listed(names)}.")
    return names[0] if names else None
