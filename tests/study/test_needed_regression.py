"""The regression that the study of needed features enters as a rival, against statsmodels and SciPy."""

import importlib

import numpy as np
import pytest
from scipy import stats

from subsetlab.study.project import Project

api = pytest.importorskip("statsmodels.api")
patsy = pytest.importorskip("patsy")


@pytest.fixture
def regression(monkeypatch):
    monkeypatch.syspath_prepend(Project.packaged().book / "extensions")
    return importlib.import_module("needed.experiment.regression")


def table(n_rows=900):
    """Three correlated numbers, one of them skewed, a category, and a hidden score that the first two make."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(n_rows, 3)) + 0.6 * generator.normal(size=(n_rows, 1))
    X[:, 2] = np.exp(X[:, 2] / 2)
    hidden = X[:, 0] + 0.15 * X[:, 1] ** 2 + generator.normal(size=n_rows)
    return X, generator.choice(list("abcd"), n_rows), hidden


def their_blocks(X, category):
    splines = [
        patsy.dmatrix("cr(x, knots=knots) - 1", {"x": x, "knots": np.quantile(x, [0.25, 0.5, 0.75])})
        for x in X.T
    ]
    return [np.asarray(block)[:, 1:] for block in [*splines, patsy.dmatrix("category")]]


def with_and_without(blocks):
    """The whole design, and the design without each block."""
    parts = [blocks, *(blocks[:place] + blocks[place + 1 :] for place in range(len(blocks)))]
    return [api.add_constant(np.hstack(part)) for part in parts]


def f_tests(blocks, y):
    scores = stats.norm.ppf(stats.rankdata(y) / (len(y) + 1))
    whole, *smaller = (api.OLS(scores, design).fit() for design in with_and_without(blocks))
    return [whole.compare_f_test(fit)[1] if fit.df_model < whole.df_model else 1 for fit in smaller]


def test_a_number_gets_the_f_tests_of_natural_splines(regression):
    X, category, hidden = table()
    blocks = [*map(regression.spline, X.T), regression.dummies(category)]
    expected = f_tests(their_blocks(X, category), hidden)
    np.testing.assert_allclose(regression.p_values(blocks, np.exp(hidden)), expected, rtol=1e-6)


@pytest.mark.parametrize("limits", [[0.5], [-1, 0, 1]])
def test_classes_get_likelihood_ratio_tests(regression, limits):
    X, category, hidden = table()
    y = np.digitize(hidden, limits)
    designs = with_and_without(their_blocks(X, category))
    whole, *smaller = (api.MNLogit(y, design).fit(disp=False) for design in designs)
    expected = [stats.chi2.sf(2 * (whole.llf - fit.llf), whole.df_model - fit.df_model) for fit in smaller]
    blocks = [*map(regression.spline, X.T), regression.dummies(category)]
    np.testing.assert_allclose(np.log(regression.p_values(blocks, y)), np.log(expected), rtol=5e-3, atol=1e-3)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_only_what_the_other_columns_cannot_express_is_tested(regression):
    X, category, hidden = table()
    total, flag = X[:, 0] + X[:, 1], (category == "b").astype(float)
    blocks = [*map(regression.spline, [*X.T, total, flag]), regression.dummies(category)]
    found = regression.p_values(blocks, hidden)
    np.testing.assert_allclose(found, f_tests(blocks, hidden), rtol=1e-5)
    assert found[4] == 1


def test_a_column_that_separates_the_classes_is_found(regression):
    X, _, _ = table()
    found = regression.p_values([*map(regression.line, X.T)], X[:, 0] > 0)
    assert found[0] < 1e-50 and found[1:].min() > 0.1


def test_with_too_few_rows_there_is_no_answer(regression):
    X, _, hidden = table(n_rows=20)
    assert regression.p_values([*map(regression.spline, X.T)], hidden) is None
    assert regression.p_values([*map(regression.line, X.T)], hidden) is not None
    assert regression.p_values([*map(regression.line, X.T)], hidden > 0) is None
