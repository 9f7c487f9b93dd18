"""A target is read in the same way by the objectives and by ``subsetlab select``."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsetlab.basics.targets import Target, guess_task, holds_classes, label_columns
from subsetlab.basics.tasks import Task
from subsetlab.objectives import TargetLoss

LETTERS = np.arange(260) % 26
THINNING = np.repeat([0, 1, 2, 3], [60, 25, 10, 5])


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.array(["a", "b", "c"]), Task.CLASSES),
        (np.array([70.0, -3.0, 5.0, 5.0]), Task.CLASSES),
        (np.array([0.5, 1.0, 1.0]), Task.NUMBER),
        (np.arange(12), Task.NUMBER),
        (LETTERS, Task.CLASSES),
        (LETTERS + 1.0, Task.CLASSES),
        (LETTERS + 18, Task.NUMBER),
        (LETTERS * 2, Task.NUMBER),
        (LETTERS[:104], Task.NUMBER),
        (np.repeat(np.arange(26), 5 + 2 * np.arange(26)), Task.NUMBER),
    ],
)
def test_one_rule_tells_classes_from_a_number(y, task):
    assert guess_task(pd.DataFrame({"y": y})) == task
    assert holds_classes(y) == (task == Task.CLASSES)


def test_only_the_guess_that_is_shown_looks_for_counts():
    assert guess_task(pd.DataFrame({"y": THINNING})) == Task.NUMBER
    assert holds_classes(THINNING)


@given(st.lists(st.integers(-50, 50), min_size=4, max_size=4, unique=True))
def test_renumbering_a_few_classes_leaves_a_loss_as_it_is(numbers):
    X, masks = np.random.default_rng(0).normal(size=(100, 3)), np.eye(3, dtype=bool)
    renumbered = TargetLoss(X, np.array(numbers)[THINNING])
    assert renumbered(masks).tolist() == TargetLoss(X, THINNING)(masks).tolist()


def test_the_three_kinds_of_target_as_matrices():
    assert Target.of_classes(["b", "c", "a"]).outputs.tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert Target.of_labels([[1, -1], [-1, -1]]).outputs.tolist() == [[1, 0], [0, 0]]
    assert Target.of_number([[2], [5]]).is_one_number


def test_label_columns_take_each_spelling_and_name_a_wrong_one():
    targets = pd.DataFrame({"flag": [True, False], "signed": [-1, 1], "plain": [0.0, 1.0]})
    assert label_columns(targets).tolist() == [[1, 0, 0], [0, 1, 1]]
    with pytest.raises(ValueError, match="'grade' has 2, 10"):
        label_columns(targets.assign(grade=[10, 2]))
