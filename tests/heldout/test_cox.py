"""The survival basics against scikit-survival."""

import numpy as np
import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator, nelson_aalen_estimator

from subsetlab.basics.survival import RiskSets, survival_array
from subsetlab.heldout.cox import RidgeCox, concordance


def cohort(seed, n_rows=150, n_columns=4, effect=0.7):
    """With tied times, times of zero, and columns in unlike units."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_columns))
    ends = random.exponential(10 * np.exp(-effect * (X[:, 0] - X[:, 1])))
    followed = random.exponential(20, n_rows)
    units = np.resize([1, 100, 0.01], n_columns)
    return X * units + 5, survival_array(ends <= followed, np.floor(np.minimum(ends, followed)))


@pytest.mark.parametrize("seed", range(5))
def test_concordance_is_harrells(seed):
    X, y = cohort(seed)
    for risks in (X[:, 0], X[:, 0].round(), np.zeros(len(y))):
        assert concordance(y, risks) == pytest.approx(
            concordance_index_censored(y["event"], y["time"], risks)[0]
        )


def test_concordance_without_a_comparable_pair_is_no_score():
    assert np.isnan(concordance(survival_array([False, True], [1, 2]), np.arange(2)))


def test_residuals_and_risks_are_those_of_nelson_aalen_and_kaplan_meier():
    _, y = cohort(0)
    times, hazard = nelson_aalen_estimator(y["event"], y["time"])
    assert RiskSets(y).residuals() == pytest.approx(y["event"] - hazard[np.searchsorted(times, y["time"])])
    times, surviving = kaplan_meier_estimator(y["event"], y["time"])
    assert [RiskSets(y).risk(time + 0.5) for time in times] == pytest.approx(1 - surviving)


@pytest.mark.parametrize(("n_rows", "n_columns", "penalty"), [(150, 4, 0.0), (150, 4, 30.0), (40, 90, 20.0)])
def test_the_model_is_that_of_scikit_survival(n_rows, n_columns, penalty):
    X, y = cohort(1, n_rows, n_columns)
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    theirs = CoxPHSurvivalAnalysis(alpha=penalty, tol=1e-13).fit(scaled, y)
    ours = RidgeCox(penalty).fit(X, y)
    assert ours.coef_ * X.std(axis=0) == pytest.approx(theirs.coef_, abs=1e-5)
    hazard = RiskSets(y).cumulative_hazard(6, ours.predict(X))
    assert hazard == pytest.approx(theirs.cum_baseline_hazard_(6), rel=1e-4)


def test_the_chosen_penalty_predicts_about_as_well_as_the_best_in_hindsight():
    losses = []
    for seed, n_columns in enumerate([3, 10, 30, 100] * 3):
        X, y = cohort(seed, 2150, n_columns)
        scores = [
            concordance(y[150:], RidgeCox(penalty).fit(X[:150], y[:150]).predict(X[150:]))
            for penalty in (None, 0.1, 1, 10, 100, 1000)
        ]
        losses.append(max(scores) - scores[0])
    assert np.mean(losses) < 0.005


def test_a_column_that_gives_the_time_away_leaves_finite_risks():
    time = np.arange(200.0)
    y = survival_array(np.ones(200, bool), time)
    X = np.column_stack([time, np.ones(200)])
    assert concordance(y, RidgeCox().fit(X, y).predict(X)) == 1
