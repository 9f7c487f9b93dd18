"""The advice for survival, against planted answers and scikit-survival's hazards."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import nelson_aalen_estimator

from subsetlab.basics.survival import survival_array
from subsetlab.selectors import ResidualCorrelation, recommend


def outcomes(log_hazards, seed=0):
    random = np.random.default_rng(seed)
    ends = random.exponential(10 * np.exp(-log_hazards))
    followed = random.exponential(20, len(ends))
    return survival_array(ends <= followed, np.floor(np.minimum(ends, followed)))


def cohort(n_rows=300, n_columns=40, seed=1):
    """Columns 7, 3 and 20 matter, in that order. Half of the cells are zero, and the units differ."""
    X = np.maximum(np.random.default_rng(seed).normal(size=(n_rows, n_columns)), 0)
    y = outcomes(2 * X[:, 7] - 1.4 * X[:, 3] + X[:, 20])
    return X * np.resize([1, 1000, 0.001], n_columns), y


def residuals_of(y):
    times, hazard = nelson_aalen_estimator(y["event"], y["time"])
    return y["event"] - hazard[np.searchsorted(times, y["time"])]


@pytest.mark.parametrize("hurry", [False, True])
def test_the_advice_finds_the_planted_columns_and_mostly_their_number(hurry):
    assert recommend("survival", 3, hurry=hurry).fit(*cohort()).order_[:3].tolist() == [7, 3, 20]
    masks = np.array(
        [recommend("survival", hurry=hurry).fit(*cohort(seed=seed)).support_ for seed in range(1, 8)]
    )
    assert masks[:, [3, 7, 20]].all() and np.median(masks.sum(axis=1)) == 3


def test_the_scores_are_correlations_with_the_residuals():
    X, y = cohort()
    expected = np.abs(np.corrcoef(residuals_of(y), X.T)[0, 1:])
    selector = ResidualCorrelation(3).fit(X, y)
    assert selector.scores_ == pytest.approx(expected)
    assert selector.order_.tolist() == np.argsort(-expected).tolist()


def test_the_form_of_the_input_and_the_order_of_the_rows_do_not_matter():
    X, y = cohort(120)
    flags = (X[:, :10] > 0).astype(float)
    X = np.column_stack([X, flags, 1 - flags, X[:, 7], X[:, 0] + 1e9, np.ones(len(X))])
    expected = ResidualCorrelation(20).fit(X, y).order_
    assert sorted(expected) == list(range(X.shape[1])) and expected[-1] == X.shape[1] - 1
    assert ResidualCorrelation(5).fit(X, y).order_[:5].tolist() == expected[:5].tolist()
    in_words = pd.DataFrame({"days": y["time"], "status": np.where(y["event"], "dead", "alive")})
    shuffles = [np.random.default_rng(seed).permutation(len(X)) for seed in range(5)]
    for same in [(sparse.csr_array(X), y), (X, in_words), *((X[rows], y[rows]) for rows in shuffles)]:
        assert ResidualCorrelation(20).fit(*same).order_.tolist() == expected.tolist()


def test_a_huge_sparse_table_stays_sparse():
    """Dense, its columns that vary would take 32 GB."""
    X = sparse.random_array((20_000, 200_000), density=5e-5, rng=0, format="lil")
    X[::2, 7] = 1
    y = outcomes(2.0 * (np.arange(20_000) % 2 == 0))
    assert recommend("survival", 1).fit(X.tocsr(), y).get_support(indices=True).tolist() == [7]


def test_it_serves_a_model_of_scikit_survival():
    X, y = cohort()
    assert make_pipeline(recommend("survival", 3), CoxPHSurvivalAnalysis()).fit(X, y).score(X, y) > 0.75


def test_a_target_that_is_no_survival_is_named():
    X, y = cohort()
    with pytest.raises(ValueError, match="two fields"):
        recommend("survival", 3).fit(X, y["time"])
    with pytest.raises(ValueError, match="There are no events"):
        recommend("survival", 3).fit(X, survival_array(False, y["time"]))
    with pytest.raises(ValueError, match="the same in all 300 rows"):
        recommend("survival", 3).fit(X, survival_array(True, np.ones(300)))
