"""Order the columns on training rows, and score the first few on held-out rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.preprocessing import moments
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import Fold, Folds
from subsetlab.heldout.judge import Judge, Score
from subsetlab.heldout.sizes import (
    FURTHER_DEALS,
    MARGIN,
    PICKS,
    choose_size,
    is_short_and_wide,
    ladder,
    preferring_first,
)
from subsetlab.select.coding import Coding, screening_order
from subsetlab.select.known import RidgeForward, adjusted_columns, known_basis
from subsetlab.select.stand_ins import rebuilt
from subsetlab.select.table import Options, PreparedTable
from subsetlab.select.tasks import rankers
from subsetlab.selectors.base import merge

#: Without a target, the score is a share of all columns' variance, of which a little is always noise.
_LABEL_FREE_MARGIN = 0.05
#: Of more columns of numbers than ``_WIDE``, a selector is offered only ``_SCREENED``.
_WIDE, _SCREENED = 100_000, 10_000


class FoldFit:
    """One set of training rows, coded once, on which any of the table's candidates can be fitted and scored."""

    def __init__(self, table: PreparedTable, folds: Folds, train: frozenset[int], judge: Judge) -> None:
        rows = folds.training_rows(train)
        self.judge, self.parts, self.training = judge, folds.parts(rows), table.take(rows)
        self.coding = Coding(self.training.candidates, self.training.target, folds.groups[rows], judge.seed)
        self.tests = {}
        for block in folds.tested_by(train):
            tested = table.take(folds.test_rows(block))
            self.tests[block] = self.coding.transform(tested.candidates), tested.target
        target = self.training.target
        # Few or early rows may all be of one class, or all alike.
        self.usable = len(rows) > 1 and (target is None or target.varies) and moments(self.coding.X)[1].any()

    def scores(self, places: np.ndarray) -> dict[int, Score]:
        """The score of these candidates on each block that may test them."""
        columns = np.flatnonzero(np.isin(self.coding.places, places))
        target = self.training.target
        if not self.usable:
            scores = [Score(np.nan, np.nan) for _ in self.tests]
        elif target is None:
            weights = self._weights(columns, len(places))
            by_column = [rebuilt(self.coding.X, X, columns, weights) for X, _ in self.tests.values()]
            variations = [one.sum(axis=1) for one in by_column]
            shares = [explained / total if total else np.nan for explained, total in variations]
            scores = [Score(share, share) for share in shares]
        else:
            tests: list[Any] = [(X[:, columns], truth) for X, truth in self.tests.values()]
            scores = self.judge.scores(self.coding.X[:, columns], target, self.parts, tests)
        return dict(zip(self.tests, scores, strict=True))

    def _weights(self, columns: np.ndarray, size: int) -> np.ndarray:
        """How many columns each coded one stands for. In a screened table, the dropped ones are only a sample."""
        n_dropped, n_sampled = len(self.training.names) - size, self.training.candidates.count - size
        weights = np.full(len(self.coding.places), n_dropped / n_sampled if n_sampled > 0 else 1.0)
        weights[columns] = 1
        return weights


@dataclass
class Trials:
    """Orders and scores for sets of training rows, each computed once. ``on_step`` is called after each new set."""

    table: PreparedTable
    folds: Folds
    judge: Judge
    options: Options
    on_step: Callable[[], None]

    def __post_init__(self) -> None:
        table, options = self.table, self.options
        #: The places of the columns that are kept in any case.
        self.keep = np.array([table.names.index(name) for name in dict.fromkeys(options.keep)], int)
        self.is_adjusted = len(self.keep) > 0 and table.target is not None
        self.ladder = ladder(table.candidates.count, max(len(self.keep), 1))
        #: How many candidates a selector is offered.
        self.n_offered = table.candidates.count
        if len(table.candidates.number_places) > _WIDE:
            n_screened = len(self.keep) + len(table.candidates.categories) + _SCREENED
            self.n_offered = min(max(n_screened, options.size or 0), table.candidates.count)
        #: The sizes that a decision has to choose from.
        self.sizes = [options.size] if options.size else self.ladder
        self.is_wide = table.target is not None and is_short_and_wide(len(table), table.candidates.count)
        self._screened: dict[frozenset[int], np.ndarray] = {}
        self._orders: dict[frozenset[int], list[np.ndarray]] = {}
        self._scores: dict[tuple[frozenset[int], bytes], dict[int, Score]] = {}
        self._fits: dict[frozenset[int], FoldFit] = {}

    def screen(self, table: PreparedTable, rows: np.ndarray) -> np.ndarray:
        """All places, with those first that a selector is offered for these training rows."""
        if self.n_offered == table.candidates.count:
            return np.arange(self.n_offered)
        order = screening_order(table.candidates, rows, table.target, self.options.seed)
        categories = np.array(list(table.candidates.categories), int)
        return self.kept_first(categories, order)

    def screened(self, train: frozenset[int]) -> np.ndarray:
        if train not in self._screened:
            self._screened[train] = self.screen(self.table, self.folds.training_rows(train))
        return self._screened[train]

    def fit(self, train: frozenset[int]) -> FoldFit:
        if train not in self._fits:  # only the last is kept, as each holds a copy of the table
            offered = self.table.only(self.screened(train)[: self.n_offered])
            self._fits = {train: FoldFit(offered, self.folds, train, self.judge)}
        return self._fits[train]

    def rankers(self, coding: Coding, training: PreparedTable) -> tuple[list[Any], Any]:
        """Unfitted selectors, and the coded columns that they are to order.

        Each is asked for enough of those to cover the candidates that it is to pick.
        """
        options, count, X = self.options, self.n_offered, coding.X
        own_judge = options.model is not None or options.metric is not None
        basis = np.zeros((len(training), 0))
        if self.is_adjusted:
            basis = known_basis(coding, training.candidates, self.keep)
            X = adjusted_columns(coding, basis, self.keep)

        def asked_for(size: int) -> list[Any]:
            coded = int(np.ceil(size * len(coding.places) / count))
            usual = rankers(training.task, coded, seed=options.seed, own_judge=own_judge)
            forward = RidgeForward(coded, task=training.task, basis=basis)
            if self.is_adjusted:  # the usual selector sees curves, but finds fewer of the straight effects
                return [forward, usual[0]]
            # The usual one for survival rates each column alone, so near copies can fill its list.
            return [usual[0], forward] if training.task == Task.SURVIVAL else usual

        picks = max(min(PICKS, count, len(self.table) // 2), options.size or 1)
        pairs = zip(asked_for(picks), asked_for(options.size or picks), strict=True)
        return [for_all if for_all.nested else for_one for for_all, for_one in pairs], X

    def kept_first(self, *orders: np.ndarray) -> np.ndarray:
        """The places that are kept in any case, and then one order after the other, without repeats."""
        return merge(self.keep, *orders)

    def orders(self, train: frozenset[int]) -> list[np.ndarray]:
        """Each selector's order of all places on these training rows; none if nothing can be learnt there."""
        if train not in self._orders:
            fit = self.fit(train)
            tried, X = self.rankers(fit.coding, fit.training) if fit.usable else ([], None)
            orders = [ranked(ranker, X, fit.coding, fit.training.target) for ranker in tried]
            self._orders[train] = [self.kept_first(order, self.screened(train)) for order in orders]
            self.on_step()
        return self._orders[train]

    def score(self, fold: Fold, places: np.ndarray) -> Score:
        key = fold.train, np.sort(places).tobytes()
        if key not in self._scores:
            fit = self.fit(fold.train)
            # Random columns lie outside the screen. For all columns, the screened ones stand.
            if len(places) < self.table.candidates.count and not np.isin(places, fit.coding.places).all():
                widened = self.table.only(np.union1d(places, fit.coding.places))
                fit = FoldFit(widened, self.folds, fold.train, self.judge)
            self._scores[key] = fit.scores(places)
        return self._scores[key][fold.test]

    def scores(self, folds: list[Fold], sizes: Iterable[int]) -> pd.DataFrame:
        """A row for each ``block``, ``ranker`` and ``size``, with its ``Score``. Size 0 is always among them."""
        records = [
            (fold.test, ranker, size, *self.score(fold, order[:size]))
            for fold in folds
            for ranker, order in enumerate(self.orders(fold.train))
            for size in (0, *sizes)
        ]
        scores = pd.DataFrame(records, columns=["block", "ranker", "size", *Score._fields])
        unscored = scores["block"][scores["value"].isna()]
        return scores[~scores["block"].isin(unscored)]

    def further_deals(self) -> Iterator[pd.DataFrame]:
        """For a short and wide table, the scores with its rows dealt into other folds."""
        if not self.is_wide or self.folds.sequence is not None or len(self.sizes) == 1:
            return
        for seed in self.options.seed + 1 + np.arange(FURTHER_DEALS):
            folds = Folds(self.folds.groups, self.table.target, int(seed))
            options = replace(self.options, seed=int(seed))
            yield Trials(self.table, folds, self.judge, options, lambda: None).scores(folds.outer, self.sizes)

    def decide(self, folds: list[Fold], further_deals: Iterable[pd.DataFrame] = ()) -> tuple[int, int]:
        """Which selector's order to use, and how many of its columns, by the scores in these folds."""
        scores = self.scores(folds, self.sizes)
        if scores.empty:  # nothing speaks for dropping a column
            return 0, self.sizes[-1]
        if self.is_adjusted or self.table.task == Task.SURVIVAL:
            scores = preferring_first(scores)
        margin = self.options.margin
        if margin is None:
            without_columns = scores["value"][scores["size"] == 0].mean()
            margin = usual_margin(self.table, self.options.metric, without_columns)
        return choose_size(scores, margin, self.is_wide, further_deals)


def ranked(ranker: Any, X: Any, coding: Coding, target: Target | None) -> np.ndarray:
    """The places of the coded candidates, best first."""
    return coding.order(ranker.fit(X, None if target is None else target.y).order_)


def usual_margin(table: PreparedTable, metric: Any, without_columns: float) -> float:
    """A difference of scores that is too small to matter. An error has units, so there it is a share."""
    if table.target is None:
        return _LABEL_FREE_MARGIN
    is_error = without_columns < 0 and (callable(metric) or str(metric).startswith("neg_"))
    return MARGIN * abs(without_columns) if is_error else MARGIN
