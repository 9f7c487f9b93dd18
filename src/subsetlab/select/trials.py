"""Order the columns on training rows, and score the first few on held-out rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.preprocessing import dense, moments
from subsetlab.heldout.folds import Fold, Folds
from subsetlab.heldout.judge import Judge, Score
from subsetlab.heldout.ridge_forest import PENALTIES
from subsetlab.heldout.sizes import MARGIN, PICKS, enough, ladder
from subsetlab.select.coding import Coding
from subsetlab.select.table import Named, Table
from subsetlab.select.tasks import rankers

#: Without a target, the score is a share of all columns' variance, of which a little is always noise.
_LABEL_FREE_MARGIN = 0.05


@dataclass(frozen=True)
class Options:
    """What the user asked for. ``TableSelector`` describes each."""

    named: Named
    size: int | None
    margin: float | None
    unsupervised: bool
    independent_rows: bool
    model: Any
    metric: Any
    seed: int


class FoldFit:
    """One set of training rows, coded once, on which any columns can be fitted and scored."""

    def __init__(self, table: Table, folds: Folds, train: frozenset[int], judge: Judge) -> None:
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
            variations = [rebuilt(self.coding.X, X, columns).sum(axis=1) for X, _ in self.tests.values()]
            shares = [explained / total if total else np.nan for explained, total in variations]
            scores = [Score(share, share) for share in shares]
        else:
            tests: list[Any] = [(X[:, columns], truth) for X, truth in self.tests.values()]
            scores = self.judge.scores(self.coding.X[:, columns], target, self.parts, tests)
        return dict(zip(self.tests, scores, strict=True))


class Trials:
    """Orders and scores for sets of training rows, each computed once. ``on_step`` is called after each new set."""

    def __init__(
        self, table: Table, folds: Folds, judge: Judge, options: Options, on_step: Callable[[], None]
    ) -> None:
        self.table, self.folds, self.judge, self.options, self.on_step = table, folds, judge, options, on_step
        #: The places of the columns that are kept in any case.
        self.keep = np.array([table.names.index(name) for name in dict.fromkeys(options.named.keep)], int)
        self.ladder = ladder(table.candidates.count, max(len(self.keep), 1))
        #: The sizes that a decision has to choose from.
        self.sizes = [options.size] if options.size else self.ladder
        self._orders: dict[frozenset[int], list[np.ndarray]] = {}
        self._scores: dict[tuple[frozenset[int], bytes], dict[int, Score]] = {}
        self._fits: dict[frozenset[int], FoldFit] = {}

    def fit(self, train: frozenset[int]) -> FoldFit:
        if train not in self._fits:  # only the last is kept, as each holds a copy of the table
            self._fits = {train: FoldFit(self.table, self.folds, train, self.judge)}
        return self._fits[train]

    def rankers(self, coding: Coding) -> list[Any]:
        """Unfitted, and asked for enough coded columns to cover the candidates that they are to pick."""
        options, count = self.options, self.table.candidates.count
        own_judge = options.model is not None or options.metric is not None

        def asked_for(size: int) -> list[Any]:
            coded = int(np.ceil(size * len(coding.places) / count))
            return rankers(self.table.task, coded, options.seed, own_judge)

        picks = max(min(PICKS, count, len(self.table) // 2), options.size or 1)
        pairs = zip(asked_for(picks), asked_for(options.size or picks), strict=True)
        return [for_all if for_all.nested else for_one for for_all, for_one in pairs]

    def order(self, table: Table, coding: Coding, ranker: Any) -> np.ndarray:
        """The places of all candidates, best first."""
        ranker.fit(coding.X, table.target and table.target.y)
        return self.kept_first(coding.order(ranker.order_))

    def kept_first(self, order: np.ndarray) -> np.ndarray:
        return pd.unique(np.concatenate([self.keep, order]))

    def orders(self, train: frozenset[int]) -> list[np.ndarray]:
        """Each selector's order on these training rows; none if nothing can be learnt there."""
        if train not in self._orders:
            fit = self.fit(train)
            tried = self.rankers(fit.coding) if fit.usable else []
            self._orders[train] = [self.order(fit.training, fit.coding, ranker) for ranker in tried]
            self.on_step()
        return self._orders[train]

    def score(self, fold: Fold, places: np.ndarray) -> Score:
        key = fold.train, np.sort(places).tobytes()
        if key not in self._scores:
            self._scores[key] = self.fit(fold.train).scores(places)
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

    def decide(self, folds: list[Fold]) -> tuple[int, int]:
        """Which selector's order to use, and how many of its columns, by the scores in these folds."""
        scores = self.scores(folds, self.sizes)
        if scores.empty:  # nothing speaks for dropping a column
            return 0, self.sizes[-1]
        margin = self.options.margin
        if margin is None:
            without_columns = scores["value"][scores["size"] == 0].mean()
            margin = usual_margin(self.table, self.options.metric, without_columns)
        return enough(scores, margin)


def usual_margin(table: Table, metric: Any, without_columns: float) -> float:
    """A difference of scores that is too small to matter. An error has units, so there it is a share."""
    if table.target is None:
        return _LABEL_FREE_MARGIN
    is_error = without_columns < 0 and (callable(metric) or str(metric).startswith("neg_"))
    return MARGIN * abs(without_columns) if is_error else MARGIN


def rebuilt(X: Any, X_test: Any, columns: np.ndarray) -> np.ndarray:
    """Two rows: how much of each column's variation in the test rows a ridge regression on ``columns`` explains,
    and how much there is. It is computed from cross products, so a sparse table is never filled in.
    """
    means, variances = moments(X)
    test_means, test_variances = moments(X_test)
    totals = X_test.shape[0] * (test_variances + (test_means - means) ** 2)
    if len(columns) in (0, X.shape[1]):
        return np.array([totals * (len(columns) > 0), totals])
    scales = np.where(variances[columns] > 0, np.sqrt(variances[columns]), np.inf)
    known, known_test = ((dense(part[:, columns]) - means[columns]) / scales for part in (X, X_test))
    spectrum, axes = np.linalg.eigh(known.T @ known)
    spectrum, n_rows = np.maximum(spectrum, 0), len(known)
    cross = (X.T @ (known @ axes)).T

    # Generalised cross-validation picks the penalty.
    inverses = 1 / (spectrum + PENALTIES[:, None] * n_rows)
    errors = n_rows * variances.sum() - (2 * inverses - spectrum * inverses**2) @ np.sum(cross**2, axis=1)
    freedom = n_rows - 1 - inverses @ spectrum
    criterion = np.where(freedom > 0.5, errors / np.maximum(freedom, 0.5) ** 2, np.inf)
    coefficients = inverses[criterion.argmin()][:, None] * cross

    rotated = known_test @ axes
    test_cross = (X_test.T @ rotated).T - np.outer(rotated.sum(axis=0), means)
    explained = np.sum(coefficients * (2 * test_cross - rotated.T @ rotated @ coefficients), axis=0)
    explained[columns] = totals[columns]  # a kept column needs no rebuilding
    return np.array([explained, totals])
