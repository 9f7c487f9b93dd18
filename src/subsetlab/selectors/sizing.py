"""Let a selector find its own size, by the rule and the default model of ``subsetlab select``."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from subsetlab.basics.extremes import outlying_rows
from subsetlab.basics.samples import draw_seed
from subsetlab.basics.targets import Target
from subsetlab.heldout.folds import Folds, sample
from subsetlab.heldout.judge import Judge, Score
from subsetlab.heldout.relatives import find_relatives
from subsetlab.heldout.sizes import FURTHER_DEALS, MARGIN, PICKS, choose_size, is_short_and_wide, ladder
from subsetlab.selectors.base import Ranker, fit_input, varying_columns


class SizeFinder(Ranker):
    """A nested ranker with labels, which finds its size on held-out rows if ``find_size`` is set and none is given."""

    find_size: bool

    def _target(self, y: Any) -> Target:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> "SizeFinder":
        """Order the columns of ``X``, of shape (n_samples, n_features)."""
        if not self.find_size or self.n_features_to_select is not None:
            super().fit(X, y)
            return self
        X = fit_input(self, X, y)
        picks = max(1, min(PICKS, X.shape[1], X.shape[0] // 2))
        ranker = clone(self).set_params(n_features_to_select=picks)
        self.order_ = ranker.fit(X, y).order_
        seed = draw_seed(getattr(self, "random_state", 0))
        size = _held_out_size(ranker, X, self._target(y), seed)
        self.support_ = np.isin(np.arange(X.shape[1]), self.order_[:size]) & varying_columns(X)
        return self


def _held_out_size(ranker: Ranker, X: Any, target: Target, seed: int) -> int:
    rows = np.setdiff1d(sample(X, target, seed), outlying_rows(X, target))
    X, target, alone = X[rows], target.take(rows), np.arange(len(rows))
    relatives = find_relatives(X, target, alone, [alone])
    scores = _scores(ranker, X, target, relatives.folds(target, seed), seed)
    if scores.empty:
        return X.shape[1]
    is_wide = is_short_and_wide(*X.shape)
    seeds = range(seed + 1, seed + 1 + FURTHER_DEALS) if is_wide and relatives.sequence is None else []
    further_deals = (_scores(ranker, X, target, relatives.folds(target, other), seed) for other in seeds)
    return choose_size(scores, MARGIN, is_wide, further_deals)[1]


def _scores(ranker: Ranker, X: Any, target: Target, folds: Folds, seed: int) -> pd.DataFrame:
    records = []
    for fold in folds.outer:
        train, test = folds.training_rows(fold.train), folds.test_rows(fold.test)
        X_train, X_test, known = X[train], X[test], target.take(train)
        if not known.varies or not varying_columns(X_train).any():
            continue
        order = ranker.fit(X_train, known.y).order_
        for size in [0, *ladder(X.shape[1])]:
            columns = np.sort(order[:size])
            tests = [(X_test[:, columns], target.take(test))]
            (score,) = Judge(seed).scores(X_train[:, columns], known, folds.parts(train), tests)
            records.append((fold.test, 0, size, *score))
    return pd.DataFrame(records, columns=["block", "ranker", "size", *Score._fields]).dropna()
