"""What must hold for the folds of any groups, classes and times."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import FOLDS, Folds, deal

seeds = st.integers(0, 2**32 - 1)
#: The group, class and time of each row.
tables = st.lists(
    st.tuples(st.integers(0, 25), st.integers(0, 2), st.integers(0, 30)), min_size=10, max_size=60
).map(lambda rows: np.array(rows).T)


def as_target(classes):
    return Target(Task.CLASSES, classes, ("a", "b", "c"))


def make_folds(table, seed, order=None):
    """``order`` says whether the times are given, and as what."""
    groups, classes, times = table
    starts = np.array([times[groups == group].min() for group in groups])
    assume(np.mean(starts < starts.max()) >= 1 / FOLDS)  # or nothing is left to test on
    return Folds(groups, as_target(classes), seed, **({order: times} if order else {}))


def rows_of_every_fold(folds):
    for outer in folds.outer:
        for fold in [outer, *folds.inner(outer)]:
            yield folds.training_rows(fold.train), folds.test_rows(fold.test)


@given(tables, seeds, st.sampled_from([None, "sequence"]))
def test_every_row_is_tested_once(table, seed, order):
    folds = make_folds(table, seed, order)
    tested = np.concatenate([folds.test_rows(fold.test) for fold in folds.outer])
    assert sorted(tested) == list(range(table.shape[1]))


@given(tables, seeds, st.sampled_from([None, "sequence", "times"]))
def test_no_group_both_trains_and_tests(table, seed, order):
    groups = table[0]
    for train, test in rows_of_every_fold(make_folds(table, seed, order)):
        assert set(groups[train]).isdisjoint(groups[test])


@given(tables, seeds, st.sampled_from([None, "sequence", "times"]))
def test_an_inner_fold_never_meets_the_outer_test_rows(table, seed, order):
    folds = make_folds(table, seed, order)
    for outer in folds.outer:
        for inner in folds.inner(outer):
            used = {*folds.training_rows(inner.train), *folds.test_rows(inner.test)}
            assert used.isdisjoint(folds.test_rows(outer.test))


@given(tables, seeds)
def test_time_never_trains_on_the_future(table, seed):
    times = table[2]
    for train, test in rows_of_every_fold(make_folds(table, seed, "times")):
        assert np.all(times[train] < times[test].min())


@given(tables, seeds)
def test_single_rows_of_a_class_are_dealt_evenly(table, seed):
    classes = table[1]
    blocks = deal(np.arange(len(classes)), as_target(classes), seed)
    for code in set(classes):
        assert np.ptp(np.bincount(blocks[classes == code], minlength=FOLDS)) <= 1
