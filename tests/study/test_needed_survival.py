"""The study of needed features for survival: its planted truth, and its rivals against scikit-survival."""

import numpy as np
import pytest
from scipy import stats
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis


@pytest.fixture
def draw(extension):
    return extension("needed.experiment.planted_survival").draw


@pytest.fixture
def regression(extension):
    return extension("needed.experiment.regression")


@pytest.mark.parametrize("kind", ["risk_scores", "year_of_entry", "short_site", "dropout"])
def test_only_the_needed_columns_change_the_hazard(draw, regression, extension, kind):
    problem = draw("digits", kind, 0)
    # A needed column acts with its far values clipped. A model that ignored that would find the rest in other columns.
    X = problem.X.copy()
    X[:, problem.needed] = extension("needed.experiment.planted_tables").planted_values(X[:, problem.needed])
    p_values = regression.p_values(list(X.T[:, :, None]), problem.y)
    assert p_values[problem.needed].max() < 1e-4
    assert np.delete(p_values, problem.needed).min() > 0.01 / len(p_values)
    assert problem.y["event"].mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("kind", ["year_of_entry", "short_site", "dropout", "fading_effects"])
def test_a_column_that_is_not_needed_sets_the_follow_up(draw, regression, kind):
    problem = draw("digits", kind, 0)
    censorings = problem.y.copy()
    censorings["event"] = ~problem.y["event"]
    p_values = regression.p_values(list(problem.X.T[:, :, None]), censorings)
    assert np.delete(p_values, problem.needed).min() < 1e-10


def test_the_screen_is_the_log_rank_test(draw, extension):
    score_p_values = extension("needed.experiment.cox").score_p_values
    problem = draw("digits", "usual", 0)
    flags = problem.X[:, problem.needed] > problem.X[:, problem.needed].mean(axis=0)
    expected = [compare_survival(problem.y, flag)[1] for flag in flags.T]
    np.testing.assert_allclose(score_p_values(flags.astype(float), problem.y), expected, rtol=1e-6)


def test_the_regression_compares_the_likelihoods_of_scikit_survivals_fits(draw, regression):
    problem = draw("digits", "tied_times", 0)
    X, y = problem.X[:, problem.needed[:3]], problem.y

    def log_likelihood(columns):
        log_hazards = CoxPHSurvivalAnalysis().fit(columns, y).predict(columns)
        at_risk = (y["time"] >= y["time"][:, None]) @ np.exp(log_hazards)
        return np.sum((log_hazards - np.log(at_risk))[y["event"]])

    gains = [log_likelihood(X) - log_likelihood(np.delete(X, column, axis=1)) for column in range(3)]
    expected = stats.chi2.sf(2 * np.array(gains), 1)
    np.testing.assert_allclose(regression.p_values(list(X.T[:, :, None]), y), expected, rtol=1e-3)
