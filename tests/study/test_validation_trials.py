"""The study's own truths and its plain screen, against libraries and planted answers."""

import importlib

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

from subsetlab.study.project import Project

TASKS = ["classes", "number", "survival", "three_classes"]


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(Project.packaged().book / "extensions")
    return lambda name: importlib.import_module(f"honesty.experiment.validation.{name}")


@pytest.fixture
def ordinary(module):
    generator = np.random.default_rng(0)
    return lambda task, n_rows: module("populations").ordinary(generator, task, n_rows)


def test_the_truths_of_survival_are_scikit_survivals(module, ordinary):
    truth, sample = module("truth"), ordinary("survival", 2000)
    event, time, risks = sample.y["event"], sample.y["time"], sample.frame["x0"].to_numpy()
    exact = concordance_index_censored(event, time, risks)[0]
    assert truth.concordance(sample.y, risks) == pytest.approx(exact, abs=0.005)
    slope = CoxPHSurvivalAnalysis().fit(risks[:, None], sample.y).coef_[0]
    assert truth.cox_slope(event, time, risks) == pytest.approx(slope, abs=1e-4)


@pytest.mark.parametrize("task", TASKS)
def test_the_truth_is_what_validate_estimates(module, ordinary, task):
    """On the same rows the two agree, so the formula on the known column is also the one that `validate` uses."""
    coverage, first, sample = module("coverage"), ordinary(task, 100), ordinary(task, 2000)
    selector, known = (module("cohorts").fitted(size, task, first, keep=["x0"]) for size in (4, 1))
    estimates = coverage.intervals(task, selector.set_params(independent_rows=True), sample)
    # For survival, the truth has the censored rows' own times, and only some of the pairs.
    tolerance = 0.01 if task == "survival" else 1e-4
    means = {measure: estimate.mean for measure, estimate in estimates.items()}
    assert coverage.truths(task, selector, known, sample) == pytest.approx(means, abs=tolerance)


@pytest.mark.parametrize("task", TASKS)
def test_the_screen_is_adjusted_for_the_known_column(module, task):
    table = module("known_tables").straight(np.random.default_rng(0), task, 1.5)
    others = table.cohort.frame.drop(columns="age")
    statistics = module("known").score_tests(task, table.cohort.y, table.terms, others.to_numpy())
    is_marker = others.columns.str.startswith("marker")
    limit = stats.chi2.isf(1e-4, 2 if task == "three_classes" else 1)
    assert statistics[~is_marker].max() < limit < statistics[is_marker].min()


def test_the_logistic_screen_is_statsmodels_score_test(module, ordinary):
    sample = ordinary("classes", 200)
    known, others = sample.frame[["x0"]].to_numpy(), sample.frame[["x1", "x5"]].to_numpy()
    fit = sm.GLM(sample.y.astype(float), sm.add_constant(known), sm.families.Binomial()).fit()
    expected = [fit.score_test(exog_extra=column[:, None])[0].item() for column in others.T]
    assert module("known").score_tests("classes", sample.y, known, others) == pytest.approx(expected)
