"""Copies of a row, and the rows of a group, never test each other in the benchmark."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset
from subsetlab.protocols.folds import draw_folds


def folds_by_row(data, task, seed=0):
    folds = draw_folds(data, 3, 2000, None, seed, task)
    return pd.Series(folds.fold_of_row, folds.rows).sort_index(), folds


@pytest.mark.parametrize("task", [Task.CLASSES, Task.NUMBER])
@pytest.mark.parametrize("seed", range(10))
def test_copies_and_groups_share_a_fold_and_the_folds_stay_even(task, seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(300, 4))
    X[generator.random(X.shape) < 0.1] = np.nan
    X[280:] = X[:20]
    groups = generator.integers(0, 150, 300)
    y = generator.choice(3, 300, p=[0.6, 0.3, 0.1])
    fold, _ = folds_by_row(Dataset(X, y, groups=groups), task, seed)
    assert (fold.groupby(groups).nunique() == 1).all()
    assert fold[280:].tolist() == fold[:20].tolist()
    assert np.ptp(fold.value_counts()) <= 15
    if task == Task.CLASSES:
        assert np.ptp(pd.crosstab(fold, y), axis=0)[2] <= 3


def test_a_class_in_too_few_groups_is_left_out():
    groups = np.repeat(np.arange(8), 5)
    y = np.array(list("aaabbbcc"))[groups]
    fold, folds = folds_by_row(Dataset(np.arange(40.0)[:, None], y, groups=groups), Task.CLASSES)
    assert folds.left_out == ["c"]
    assert (pd.crosstab(fold, y[:30]) == 5).all(axis=None)


def test_too_few_groups_are_named():
    data = Dataset(np.arange(40.0)[:, None], np.arange(40.0), groups=np.arange(40) % 2)
    with pytest.raises(ValueError, match="2 sets for 3 folds"):
        folds_by_row(data, Task.NUMBER)
