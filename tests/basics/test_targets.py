"""A target is read in the same way by the objectives and by ``subsetlab select``."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsetlab.basics.targets import Target, guess_task, holds_classes, label_columns
from subsetlab.basics.tasks import Task
from subsetlab.objectives import TargetLoss
from subsetlab.select import TableSelector
from subsetlab.selectors import Discoveries, recommend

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


@pytest.fixture
def planted():
    """A table, and a number that follows its third column."""
    random = np.random.default_rng(0)
    X = random.normal(size=(150, 4))
    return X, pd.Series(X[:, 2] + random.normal(size=150))


@pytest.mark.parametrize("labels", [None, ["low", "middle", "high"], [0.5, 1.5, 2.5]])
def test_a_categorical_is_classes_whatever_its_values(planted, labels):
    X, number = planted
    y = pd.qcut(number, 3, labels=labels)
    assert holds_classes(y) and guess_task(y.to_frame()) == Task.CLASSES
    assert Target.of_classes(y).outputs.sum(axis=0).tolist() == [50, 50, 50]
    for selector in (TableSelector(1), recommend("classes", 1), recommend("classes", 1, hurry=True)):
        assert selector.fit(X, y).get_support(indices=True).tolist() == [2]


def test_intervals_are_classes_in_their_order(planted):
    X, number = planted
    y = np.asarray(pd.qcut(number, 3))
    assert Target.of_classes(y).y.tolist() == pd.qcut(number, 3, labels=False).tolist()
    assert Discoveries().fit(X, y).get_support(indices=True).tolist() == [2]
    with pytest.raises(ValueError, match="the class is missing in"):
        Target.of_classes(pd.cut(number, [-1, 0, 1]))


def test_decimals_are_read_as_floats_are(planted):
    X, number = planted
    y = number.map(lambda value: Decimal(f"{value:.3f}"))
    assert not holds_classes(y) and guess_task(y.to_frame()) == Task.NUMBER
    assert Target.of_number(y).y.tolist() == [float(value) for value in y]
    for selector in (
        TableSelector(1),
        Discoveries(),
        recommend("number", 1),
        recommend("number", 1, hurry=True),
    ):
        assert selector.fit(X, y).get_support(indices=True).tolist() == [2]
    flags = pd.Series([Decimal(0), Decimal(1), Decimal(1)])
    assert guess_task(flags.to_frame()) == Task.CLASSES and Target.of_classes(flags).y.tolist() == [0, 1, 1]
