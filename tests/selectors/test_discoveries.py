"""Discoveries against planted answers, and its parts against plain computations. Rates are means over many seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from subsetlab.basics.targets import Target
from subsetlab.selectors import Discoveries
from subsetlab.selectors.discoveries import screen
from subsetlab.selectors.discoveries.fits import regress
from subsetlab.selectors.discoveries.model import Model, marginal_p_values
from subsetlab.selectors.discoveries.terms import Outcome

NEEDED = [0, 10, 20]


def chained(random, n_rows=300, n_columns=40, correlation=0.6):
    """Each column resembles its neighbours."""
    lags = np.abs(np.subtract.outer(np.arange(n_columns), np.arange(n_columns)))
    return random.normal(size=(n_rows, n_columns)) @ np.linalg.cholesky(correlation**lags).T


def rates(make, n_seeds=20, **parameters):
    """The mean share of false picks, and of the needed columns that are found."""
    shares = []
    for seed in range(n_seeds):
        X, y, needed, groups = make(np.random.default_rng(seed))
        found = Discoveries(**parameters).fit(X, y, groups)
        made = [[column] for column in found.get_support(indices=True)] + found.sets_
        n_true = sum(np.isin(pick, needed).any() for pick in made)
        shares.append([(len(made) - n_true) / max(len(made), 1), n_true / max(len(needed), 1)])
    return np.mean(shares, axis=0)


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks([Discoveries()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_outputs", [1, 3])
def test_the_evidence_is_a_ratio_of_marginal_likelihoods(n_outputs):
    random = np.random.default_rng(0)
    kept, dropped, tried = (random.normal(size=(width, 50)) / 3 for width in (4, 2, 3))
    target = Target.of_number(tried[0] + kept[0]) if n_outputs == 1 else Target.of_classes(np.arange(50) % 4)
    outcome = Outcome(target, np.arange(50))

    def likelihood(terms):
        covariance = np.eye(50) + terms.T @ terms / n_outputs
        squares = outcome.outputs @ np.linalg.solve(covariance, outcome.outputs.T) + np.eye(n_outputs)
        return -(n_outputs * np.linalg.slogdet(covariance)[1] + 49 * np.linalg.slogdet(squares)[1]) / 2

    model = Model(outcome).plus(dropped).plus(kept).plus(dropped, sign=-1)
    expected = [likelihood(np.vstack([kept, terms])) - likelihood(kept) for terms in (tried, dropped)]
    np.testing.assert_allclose(model.evidence([tried, dropped]), expected)


def test_pairs_have_the_evidence_of_their_two_terms():
    random = np.random.default_rng(0)
    terms, pairs = random.normal(size=(5, 50)), np.array([[0, 1], [1, 4], [2, 3]])
    model = Model(Outcome(Target.of_classes(np.arange(50) % 3), np.arange(50))).plus(terms[:2] ** 2)
    np.testing.assert_allclose(model.pair_evidence(terms, pairs), model.evidence(list(terms[pairs])))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_logistic_model_is_scikit_learns_and_its_information_is_the_curvature(n_classes):
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 3))
    y = np.argmax(X[:, :n_classes] + random.gumbel(size=(2000, n_classes)), axis=1)
    design, outcome = np.vstack([X.T, np.ones(2000)]), Outcome(Target.of_classes(y), np.arange(2000))
    fit = regress(design, outcome)

    def log_chances(weights):
        return special.log_softmax(np.vstack([np.zeros(2000), weights @ design]), axis=0)

    expected = LogisticRegression(C=np.inf, tol=1e-8).fit(X, y).predict_proba(X)[np.arange(2000), y]
    np.testing.assert_allclose(
        np.exp(np.sum(outcome.classes * log_chances(fit.weights), axis=0)), expected, atol=0.005
    )
    step = 0.001 * random.normal(size=fit.weights.shape)
    below, at, above = (
        np.sum(outcome.classes * log_chances(fit.weights + side * step)) for side in (-1, 0, 1)
    )
    assert 2 * at - below - above == pytest.approx(step.ravel() @ fit.information @ step.ravel(), rel=1e-3)


def test_rows_of_a_group_are_weighed_as_by_generalised_least_squares():
    random = np.random.default_rng(0)
    groups = random.integers(12, size=90)
    outcome = Outcome(Target.of_number(random.normal(size=12)[groups] + random.normal(size=90)), groups)
    assert 0.2 < outcome.correlation < 0.8
    covariance = (1 - outcome.correlation) * np.eye(90) + outcome.correlation * np.equal.outer(groups, groups)
    precision = np.linalg.inv(covariance)
    without_mean = precision - np.outer(precision.sum(axis=0), precision.sum(axis=0)) / precision.sum()
    decorrelated = outcome.decorrelate(np.eye(90))
    np.testing.assert_allclose(decorrelated @ decorrelated.T, without_mean, atol=1e-9)


def test_the_marginal_test_of_a_category_is_pearsons():
    random = np.random.default_rng(0)
    levels = np.arange(300) % 3
    y = random.permutation(300) % 2
    indicators = (levels == np.arange(3)[:, None]) - 1 / 3
    (p_value,) = marginal_p_values(Outcome(Target.of_classes(y), np.arange(300)), [indicators])
    assert p_value == pytest.approx(stats.chi2_contingency(pd.crosstab(levels, y)).pvalue)


SHAPES = {
    "straight": lambda a, b, c, noise: a - b + c + noise,
    "bent": lambda a, b, c, noise: a**2 + np.sin(2 * b) * 1.5 + 2 * (c > 0.5) + noise,
    "product": lambda a, b, c, noise: a + 1.5 * b * c + noise,
    "heavy tail": lambda a, b, c, noise: np.exp(2 * (a + b + c + noise)),
    "two classes": lambda a, b, c, noise: a + b + c + noise > 0,
    "named classes": lambda a, b, c, noise: np.array(list("xyz"))[np.argmax([a, b, c + noise / 2], axis=0)],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_rate_is_kept_and_most_are_found(shape):
    def make(random):
        X = chained(random)
        return X, SHAPES[shape](*X[:, NEEDED].T, random.normal(size=300)), NEEDED, None

    false, found = rates(make)
    assert false <= 0.1 and found >= 0.9


def rare_class_copied(random):
    y = random.random(300) < 0.07
    rows = random.permutation(np.r_[np.arange(300), random.choice(np.flatnonzero(y), 200)])
    return chained(random)[rows], y[rows], [], None


NOISE = {
    "ordinary": lambda random: (chained(random), random.normal(size=300), [], None),
    "wide": lambda random: (random.normal(size=(50, 1000)), np.arange(50) % 2, [], None),
    "rare": lambda random: (random.random((300, 100)) < 0.02, random.random(300) < 0.05, [], None),
    "rare class copied": rare_class_copied,
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_rarely_gives_a_pick(kind):
    assert rates(NOISE[kind], 30)[0] <= 0.1


def clustered(random, noise=1.0, n_copies=1):
    """Half of the columns, and the noise, are alike within a group. One of the other columns is needed."""
    groups = random.integers(30, size=300)
    X = random.normal(size=(300, 40))
    X[:, 20:] = 0.6 * X[:, 20:] + random.normal(size=(30, 20))[groups]
    y = 1.5 * X[:, 0] + random.normal(size=30)[groups] + noise * random.normal(size=300)
    rows = random.permutation(np.repeat(np.arange(300), n_copies))
    return X[rows], y[rows], [0], groups[rows]


@pytest.mark.parametrize("settings", [{}, {"noise": 0.2}, {"n_copies": 3}], ids=str)
def test_the_rate_is_kept_in_groups(settings):
    false, found = rates(lambda random: clustered(random, **settings))
    assert false <= 0.1 and found >= 0.9


def test_those_groups_mislead_if_they_are_not_given():
    assert rates(lambda random: (*clustered(random)[:3], None), 5)[0] > 0.3


def test_columns_that_only_mix_the_needed_ones_are_rarely_picked():
    def make(random):
        causes = random.normal(size=(400, 6))
        mixes = causes @ random.normal(size=(6, 12)) + 0.2 * random.normal(size=(400, 12))
        return np.hstack([causes, mixes]), causes.sum(axis=1) + 2 * random.normal(size=400), range(6), None

    assert rates(make, 40)[0] <= 0.1


def test_categories_and_gaps_count_as_whole_columns():
    def make(random):
        X = chained(random, 400)
        X[:, :3] = random.integers([5, 5, 40], size=(400, 3))
        shop = X[:, 2].astype(int)
        X[:, 30:] = random.normal(size=(40, 10))[shop]  # these only describe the shop
        gaps = random.random((400, 10)) < 0.2
        y = (X[:, 0] % 2) * 2 + random.normal(size=40)[shop] + 2 * gaps[:, 0] + random.normal(size=400)
        X[:, 10:20][gaps] = np.nan
        return X, y, [0, 2, 10], None

    false, found = rates(make, categorical=[0, 1, 2])
    assert false <= 0.1 and found >= 0.9


@pytest.fixture
def table():
    """Column 0 is needed, 10 is needed and has the near copies 38 and 39, and 1 is only related."""
    random = np.random.default_rng(0)
    X = chained(random)
    X[:, 38], X[:, 39] = -X[:, 10], X[:, 10] + 0.02 * random.normal(size=300)
    return X, X[:, 0] + X[:, 10] + random.normal(size=300)


def test_near_copies_form_a_set_and_are_not_kept(table):
    found = Discoveries().fit(*table)
    assert found.get_support(indices=True).tolist() == [0]
    assert [sorted(members) for members in found.sets_] == [[10, 38, 39]]
    assert np.flatnonzero(found.q_values_ <= 0.1).tolist() == [0, 10, 38, 39]
    assert found.related_q_values_[1] < 0.01 and found.related_q_values_[25] > 0.1


def test_the_form_and_order_of_the_input_do_not_matter(table):
    X, y = table
    X[np.abs(X) < 0.3] = 0
    before, expected = X.copy(), Discoveries().fit(X, y).q_values_
    np.testing.assert_array_equal(X, before)
    for same in (sparse.csr_matrix(X), pd.DataFrame(X), X * 1e200):
        np.testing.assert_allclose(Discoveries().fit(same, y).q_values_, expected, atol=1e-6)
    np.testing.assert_allclose(Discoveries().fit(X[::-1, ::-1], y[::-1]).q_values_[::-1], expected, atol=1e-6)


def test_q_values_tell_what_each_rate_picks():
    random = np.random.default_rng(1)
    X = chained(random)
    y = X[:, ::4] @ np.linspace(0.15, 0.4, 10) + random.normal(size=300)
    fits = {fdr: Discoveries(fdr).fit(X, y) for fdr in (0.001, 0.3)}
    assert fits[0.001].get_support().sum() < fits[0.3].get_support().sum()
    for fdr, found in fits.items():
        np.testing.assert_array_equal(found.get_support(), fits[0.3].q_values_ <= fdr)


def test_a_table_that_is_screened_gives_the_same_picks(table, monkeypatch):
    monkeypatch.setattr(screen, "_MOST_CELLS", 300 * 8 * 12)
    found = Discoveries().fit(*table)
    assert found.get_support(indices=True).tolist() == [0] and sorted(found.sets_[0]) == [10, 38, 39]


def test_the_rate_is_kept_among_the_near_copies_of_a_radiomics_table(public):
    table = np.nan_to_num(public("granuloma").X)[:200, :1000]
    table = stats.zscore(table[:, np.mean(table != np.median(table, axis=0), axis=0) > 0.5]).clip(-4, 4)

    def make(random):
        needed = random.choice(table.shape[1], 4, replace=False)
        signal = stats.zscore(table[:, needed] @ random.choice([-1, 1], 4))
        return table, signal + 0.8 * random.normal(size=len(table)), needed, None

    false, named = rates(make, 40)
    assert false <= 0.1 and named >= 0.25


def test_the_numbers_of_sites_are_read_as_codes():
    def make(random):
        sites = random.integers(40, size=1000)
        X = random.normal(size=(1000, 10)) + random.normal(size=(40, 10))[sites]
        y = X[:, 0] + random.normal(size=40)[sites] + random.normal(size=1000)
        return np.column_stack([X, sites]), y, [0, 10], None

    false, found = rates(make)
    assert false <= 0.1 and found == 1


def test_intervals_are_classes(table):
    X, y = table
    thirds = pd.qcut(y, 3)
    np.testing.assert_array_equal(
        Discoveries().fit(X, thirds).q_values_, Discoveries().fit(X, thirds.codes).q_values_
    )


def test_a_very_wide_table():
    random = np.random.default_rng(0)
    X = random.normal(size=(100, 20_000))
    y = X[:, 5] - X[:, 19_000] + 0.5 * random.normal(size=100)
    assert Discoveries().fit(X, y).get_support(indices=True).tolist() == [5, 19_000]


def test_in_a_time_series_only_columns_that_do_not_wander_are_picked():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=300), random.normal(size=(300, 20)).cumsum(axis=0)])
    y = 3 * X[:, 0] + random.normal(size=300).cumsum()
    with pytest.warns(UserWarning, match="time series"):
        found = Discoveries().fit(X, y)
    assert found.get_support(indices=True).tolist() == [0] and not found.sets_


def test_nothing_is_picked_from_interpolated_rows(table):
    X, y = table
    nearest = np.argsort(np.linalg.norm(X[:, None] - X, axis=2), axis=1)[:, 1]
    with pytest.warns(UserWarning, match="SMOTE"):
        found = Discoveries().fit(np.vstack([X, (X + X[nearest]) / 2]), np.r_[y, (y + y[nearest]) / 2])
    assert np.all(found.q_values_ == 1)


def test_groups_that_alternate_are_no_time_series(table):
    assert Discoveries().fit(*table, groups=np.arange(300) % 2).related_q_values_[0] < 0.01


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"fdr": 10}, "between 0 and 1"),
        ({"task": "multilabel"}, "classes, a number or survival"),
        ({"categorical": [40]}, "0 to 39"),
    ],
)
def test_a_bad_parameter_is_named(table, parameters, message):
    with pytest.raises(ValueError, match=message):
        Discoveries(**parameters).fit(*table)


def test_bad_input_is_named(table):
    X, y = table
    with pytest.raises(ValueError, match="missing .* in 1 rows"):
        Discoveries().fit(X, np.r_[np.nan, y[1:]])
    with pytest.raises(ValueError, match="survival"):
        Discoveries().fit(X, np.column_stack([np.abs(y), y > 0]))
    with pytest.raises(ValueError, match="5,000 x 1,000,000"):
        Discoveries().fit(sparse.eye_array(5000, 1_000_000), np.arange(5000) % 2)
