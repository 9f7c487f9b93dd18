import numpy as np

from subsetlab.basics.ties import first_best, merge_ties
from subsetlab.search.archive import Archive


def test_only_scores_that_differ_by_rounding_are_merged():
    scores = np.array([2e-12, 0.1 + 0.2, 1e-33, 0.3, 0.3000001, 0.0, 1e-12, -0.3])
    assert merge_ties(scores).tolist() == [2e-12, 0.3, 0.0, 0.3, 0.3000001, 0.0, 1e-12, -0.3]


def test_the_first_of_equal_scores_is_the_best():
    assert first_best(np.array([0.2, 0.3, 0.1 + 0.2])) == 1
    assert first_best(-np.array([[np.inf, 0.1 + 0.2], [0.3, 0.4]])) == 1


def test_a_search_keeps_the_first_of_equal_subsets():
    losses = np.array([0.1 + 0.2, 0.3, 0.2999999])
    archive = Archive(lambda masks: losses[masks.argmax(axis=1)], 3, 1, 10, sign=1)
    archive.evaluate(archive.masks([[0], [1]]))
    assert archive.best_columns[1].tolist() == [0]
    archive.evaluate(archive.masks([[2]]))
    assert archive.best_columns[1].tolist() == [2]
