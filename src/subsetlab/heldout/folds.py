"""Which rows train and which test: dealt at random, in stretches of neighbours, or in the order of time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.extremes import explained_extremes
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task

FOLDS = 5
#: Of a longer table, held-out scores come from a seeded sample of about this many rows.
MAX_ROWS = 5000
#: In a sample, all classes together are topped up to so many rows, which a rare one needs for a steady AUC.
_CLASS_ROWS = 500
#: A sample grows until a row with a rare large effect holds no more than this share of its variation.
_EXTREME_SHARE = 0.01
_PERIODS = 8
#: This share of the rows, on each side of a tested stretch, does not train.
_GAP = 0.02
#: With this many groups for each row, the few rows that share one hardly flatter a model.
_NEARLY_ALL = 0.95


def sample(
    X: Any, target: Target | None, seed: int, tops_up: bool = True, most: int = MAX_ROWS
) -> np.ndarray:
    """Rows to score on: about ``most``, and more where a few rows decide the score.

    Without ``X``, no rows are added for a rare large effect, which does not decide anything about ranks.
    Without ``tops_up`` the classes stay nearly as common as they are, for a metric that depends on that.
    """
    n_rows = len(target.y) if target is not None else X.shape[0]
    if n_rows <= most:
        return np.arange(n_rows)
    order = np.random.default_rng(seed).permutation(n_rows)
    kept = np.arange(n_rows) < most
    if target is not None and target.is_one_number and X is not None:
        # Adding the extreme rows alone would make them look common, and the R² too high.
        squares = (target.y - target.y.mean()) ** 2
        shares = squares[explained_extremes(X, target.y)] / squares.sum()
        if len(shares):
            kept |= np.arange(n_rows) < n_rows * np.average(shares, weights=shares) / _EXTREME_SHARE
    elif target is not None and target.task != Task.NUMBER:
        columns = np.reshape(_strata(target)[order], (n_rows, -1)).T
        fewest = max(10, _CLASS_ROWS // (len(target.classes) or len(columns))) if tops_up else 10
        for values in columns:
            kept |= pd.Series(values).groupby(values).cumcount().to_numpy() < fewest
    return np.sort(order[kept])


def _strata(target: Target) -> np.ndarray:
    """The classes or labels. With survival, the rows that have the event are such a class."""
    return target.y["event"].astype(int) if target.task == Task.SURVIVAL else target.y


def deal(groups: np.ndarray, target: Target | None, seed: int) -> np.ndarray:
    """A block for each row, the same within a group. Dealing the groups out by class spreads even a rare one."""
    _, groups = np.unique(groups, return_inverse=True)
    order = np.random.default_rng(seed).permutation(groups.max() + 1)
    if target is not None and target.task in (Task.CLASSES, Task.SURVIVAL):
        strata = _strata(target)
        rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
        rarest = pd.Series(rarity[strata]).groupby(groups).min().to_numpy()
        order = order[np.argsort(rarest[order], kind="stable")]
    n_blocks = FOLDS
    if target is not None and target.classes and len(order) < min(len(groups), 2 * FOLDS):
        # A block with one class has no AUC, so a few groups fill fewer blocks.
        n_blocks = int(np.clip(pd.Series(rarest).value_counts().min(), 2, FOLDS))
    return (np.argsort(order) % n_blocks)[groups]


@dataclass(frozen=True)
class Fold:
    """The blocks of rows that train, and the block that tests."""

    train: frozenset[int]
    test: int


class Folds:
    """Five blocks that take turns to test. The rows of a group are in one block.

    With ``sequence``, which gives each row a place among its neighbours, a block is a stretch of neighbours.
    With ``times``, the blocks are periods that each test what came before. A group then belongs to the period of
    its first row, and its rows train only once they are in the past.
    """

    def __init__(
        self,
        groups: np.ndarray,
        target: Target | None,
        seed: int,
        sequence: np.ndarray | None = None,
        times: np.ndarray | None = None,
    ) -> None:
        self.groups, self.times = groups, times
        self.sequence = sequence if times is None else times
        n_groups = len(np.unique(groups))
        if n_groups < 2:
            raise ValueError("All rows are in one group, so none is left to test on. Check --group.")
        if self.sequence is None:
            self.blocks = deal(groups, target, seed)
        else:
            starts = pd.Series(self.sequence).groupby(groups).transform("min")
            self._places = (starts.rank(method="min").to_numpy() - 1) / len(groups)
            stretches = np.floor(self._places * (FOLDS if times is None else _PERIODS))
            self.blocks = np.unique(stretches, return_inverse=True)[1]
        self._count = int(self.blocks.max()) + 1
        if self._count < 2:
            raise ValueError(
                "Nearly all rows, or all groups, begin at the same time, so no later ones are left to test on. "
                "Leave out --time or --group."
            )
        #: Whether a model that tunes itself must leave out whole blocks, as single rows would give each other away.
        self.are_related = sequence is not None or n_groups < _NEARLY_ALL * len(groups)

    @property
    def outer(self) -> list[Fold]:
        if self.times is None:
            return self._turns(frozenset(range(self._count)))
        return self._periods(max(1, self._count - FOLDS), self._count)

    def inner(self, fold: Fold) -> list[Fold]:
        """Folds within a fold's training rows.

        Leaving out block i and then j trains on the same rows as j and then i, so five folds of four need
        only ten fits. In time, they are mostly the earlier outer folds.
        """
        if self.times is None:
            return self._turns(fold.train)
        return self._periods(max(1, self._count - FOLDS - 1), fold.test)

    def tested_by(self, train: frozenset[int]) -> list[int]:
        """The blocks that may score a model which was fitted on ``train``."""
        others = sorted(set(range(self._count)) - train)
        return others if self.times is None else others[:1]

    def training_rows(self, train: frozenset[int]) -> np.ndarray:
        rows = np.isin(self.blocks, list(train))
        if self.times is not None:
            rows &= self.times < self.times[~rows].min()
        elif self.sequence is not None:
            for block in self.tested_by(train):
                tested = self._places[self.blocks == block]
                rows &= (self._places < tested.min() - _GAP) | (self._places > tested.max() + _GAP)
        return np.flatnonzero(rows)

    def test_rows(self, block: int) -> np.ndarray:
        """In their sequence, if they have one."""
        rows = np.flatnonzero(self.blocks == block)
        return rows if self.sequence is None else rows[np.argsort(self.sequence[rows], kind="stable")]

    def parts(self, rows: np.ndarray) -> np.ndarray | None:
        """For ``RidgeForest.fit``: the blocks of these training rows, or None if each row may stand alone."""
        blocks = self.blocks[rows]
        return blocks if self.are_related and len(np.unique(blocks)) > 1 else None

    @property
    def test_share(self) -> float:
        """Of the rows that a fold uses, the mean share that it tests on."""
        tests = np.array([np.sum(self.blocks == fold.test) for fold in self.outer])
        trains = np.array([len(self.training_rows(fold.train)) for fold in self.outer])
        return float(np.mean(tests / (tests + trains)))

    @staticmethod
    def _turns(blocks: frozenset[int]) -> list[Fold]:
        return [Fold(blocks - {block}, block) for block in sorted(blocks) if len(blocks) > 1]

    @staticmethod
    def _periods(first: int, end: int) -> list[Fold]:
        return [Fold(frozenset(range(block)), block) for block in range(first, end)]
