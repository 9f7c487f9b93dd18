"""Second tables on which the usual interval, or the usual search for old rows, would mislead."""

import numpy as np
import pytest

from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.select import TableSelector
from subsetlab.select.model.predictions import Predictions
from subsetlab.select.model.values import Outcome

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def score_of(target, predictor):
    outcome = Outcome(target.task, ["y"], list(target.classes), {}, None)
    return Predictions(outcome, target, predictor[:, None], np.arange(len(predictor))).score()


def test_the_interval_of_r_squared_holds_with_heavy_tails(random):
    """The signal has a variance of 4, and the noise one of 3. Student's plain interval covers 90% at best."""
    covers = []
    for _ in range(500):
        signal = 2 * random.normal(size=100)
        score = score_of(Target(Task.NUMBER, signal + random.standard_t(3, 100)), signal)
        covers.append(score.low <= 4 / 7 <= score.high)
    assert np.mean(covers) >= 0.92


def test_one_wrong_pair_does_not_leave_an_auc_wholly_open():
    ranks = np.arange(50.0)
    ranks[[24, 25]] = 25, 24
    score = score_of(Target.of_classes(np.arange(50) >= 25), ranks)
    assert score.mean == 1 - 1 / 25**2 and 0.8 < score.low < 0.95


def test_a_perfect_auc_lies_in_its_interval():
    score = score_of(Target.of_classes(np.arange(50) >= 25), np.arange(50.0))
    assert score.mean == score.high == 1


def test_no_more_equal_rows_than_chance_gives_are_not_called_old(random):
    X = random.integers(3, size=(600, 10))
    y = X[:, 0] + X[:, 1] + random.normal(size=600) > 2
    X[300], y[300] = X[0], y[0]  # about one such row is to be expected
    selector = TableSelector(2).fit(X[:300], y[:300])
    by_chance = selector.validate(X[300:], y[300:])
    assert not by_chance.overlap and any("do not tell rows apart" in notice for notice in by_chance.notices)
    assert set(selector.validate(X[280:], y[280:]).overlap) >= set(range(20))
