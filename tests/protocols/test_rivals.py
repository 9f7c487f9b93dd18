"""The benchmark's rivals, on planted answers and awkward tables."""

import importlib

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

from subsetlab.protocols.fitting import size_parameter
from subsetlab.selectors import GreedyPCA, PivotedQR
from subsetlab.study.project import Project
from subsetlab.template import Target, standardize

LIBRARIES = {
    "MRMR": "fast_select",
    "ReliefF": "fast_select",
    "FastCan": "fastcan",
    "Abess": "abess",
    "Boruta": "boruta",
    "BoostedShap": "lightgbm",
}
OWN_SIZE = ["LassoCV", "RFECV", "Boruta", "Recommended"]
FOR_BOTH = [
    "MutualInformation", "MRMR", "ElasticNet", "FastCan", "Abess",
    "ForestImportance", "BoostedShap", "ForestRFE", "ExtraTreesRFE", *OWN_SIZE,
]  # fmt: skip
FOR_CLASSES = [*FOR_BOTH, "Anova", "L1Path", "LinearRFE", "ReliefF", "PermutationImportance"]
FOR_A_NUMBER = [*FOR_BOTH, "Correlation", "Lars"]
with_labels = pytest.mark.parametrize(
    ("name", "regression"), [(name, False) for name in FOR_CLASSES] + [(name, True) for name in FOR_A_NUMBER]
)


@pytest.fixture
def rivals(monkeypatch):
    monkeypatch.syspath_prepend(Project.packaged().book / "extensions")
    return importlib.import_module("rivals")


@pytest.fixture
def make(rivals):
    def make(name, size, regression=False):
        pytest.importorskip(LIBRARIES.get(name, "sklearn"))
        settings = {"n_trees": 15, "max_iter": 12} if name == "Boruta" else {}
        sizes = [] if name in OWN_SIZE else [size]
        return getattr(rivals, name)(*sizes, regression=regression, **settings)

    return make


def test_every_rival_is_tested_and_only_those_of_their_own_size_lack_one(rivals):
    without_labels = ["LeverageScores", "RankedPCA", "RankedQR"]
    for_survival = ["CoxScore", "CoxLasso", "CoxElasticNet", "CoxBoosting"]  # in test_survival_league.py
    assert set(rivals.__all__) == {*FOR_CLASSES, *FOR_A_NUMBER, *without_labels, *for_survival}
    assert [name for name in rivals.__all__ if not size_parameter(getattr(rivals, name)())] == OWN_SIZE


@with_labels
def test_a_rival_finds_planted_columns(make, name, regression):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 8))
    y = X[:, 3] - X[:, 6] + 0.1 * generator.normal(size=200)
    X[:, 0] = 1
    X[:, 3] *= 1000
    labels = y if regression else np.array(["low", "middle", "high"])[np.digitize(y, [-0.6, 0.6])]
    chosen = set(make(name, 2, regression).fit(X, labels).get_support(indices=True))
    # A size that is chosen for prediction lets some noise in; the Lasso's has a test of its own.
    spare = {"LassoCV": 5, "RFECV": 2}.get(name, 0)
    assert {3, 6} <= chosen and 0 not in chosen and len(chosen) <= 2 + spare


@with_labels
def test_a_rival_repeats_itself_on_forty_rows_with_a_tiny_class_and_copies(make, name, regression):
    X = np.random.default_rng(1).normal(size=(40, 8))
    y = np.repeat([0, 1, 2], [19, 19, 2])
    X[:, 5] += 6 * y
    X[:, 0], X[:, 2], X[:, 7] = 1, X[:, 1], X[:, 5]
    first, second = (make(name, 5, regression).fit(X, y) for _ in range(2))
    assert first.get_support()[[5, 7]].any() and not first.get_support()[0]
    np.testing.assert_array_equal(first.get_support(), second.get_support())
    if hasattr(first, "order_"):
        assert sorted(first.order_) == list(range(8))


@pytest.mark.parametrize("name", ["BoostedShap", "PermutationImportance"])
def test_trees_see_on_forty_rows_what_a_linear_screen_cannot(make, name):
    X = np.random.default_rng(0).normal(size=(40, 8))
    X[:, 4] = np.linspace(-1, 1, 40)
    assert make(name, 1).fit(X, np.abs(X[:, 4]) > 0.5).order_[0] == 4


@pytest.mark.parametrize(
    ("name", "width"),
    [("PermutationImportance", 120), ("BoostedShap", 3100), ("MRMR", 1100), ("MutualInformation", 200)],
)
def test_a_screened_column_keeps_its_place_in_the_table(make, name, width):
    X = np.random.default_rng(0).normal(size=(84, width))
    y = np.arange(84) % (14 if name == "MutualInformation" else 2)
    X[:, -3] += 5 * y
    assert make(name, 1).fit(X, y).order_[0] == width - 3


@pytest.mark.parametrize("regression", [False, True])
def test_the_lasso_drops_most_of_the_noise(make, regression):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 100))
    y = X[:, 3] - X[:, 6] + generator.normal(size=200)
    support = make("LassoCV", None, regression).fit(X, y if regression else y > 0).get_support()
    assert support[[3, 6]].all() and support.sum() < 25


def test_abess_survives_a_column_that_is_constant_in_its_sample(make, monkeypatch):
    X = np.random.default_rng(0).normal(size=(60, 8))
    y = np.arange(60) % 3
    X[:, 5] += 3 * y
    X[1:, 0] = 0
    abess = make("Abess", 1)
    monkeypatch.setattr(abess, "_even_sample", lambda classes: np.arange(1, 60))
    assert abess.fit(X, y).order_[0] == 5


def test_the_screen_is_the_order_of_anova(rivals):
    X = np.random.default_rng(0).normal(size=(50, 30))
    y = np.repeat([0, 1, 2], [30, 15, 5])
    kept = rivals.base.screen(X, Target.of_classes(y), 10)
    assert kept.tolist() == np.argsort(-f_classif(X, y)[0])[:10].tolist()


def test_the_logistic_path_is_that_of_a_fit_to_all_columns(rivals):
    X = standardize(np.random.default_rng(0).normal(size=(150, 200)))
    members = Target.of_classes(X[:, :3].argmax(axis=1)).outputs
    *_, (weights, _) = rivals.logistic_path.logistic_path(X, members, [0.05, 0.5], tol=1e-9)
    whole = LogisticRegression(C=0.5, l1_ratio=1, solver="saga", tol=1e-7, max_iter=10_000, random_state=0)
    for label in range(3):
        np.testing.assert_allclose(weights[:, label], whole.fit(X, members[:, label]).coef_[0], atol=2e-3)


@pytest.mark.parametrize("n_rare", [8, 300])
def test_the_logistic_path_starts_where_the_first_column_enters_however_rare_a_class_is(rivals, n_rare):
    y = np.arange(600) < n_rare
    X = standardize(np.random.default_rng(0).normal(size=(600, 20)) + y[:, None] * (np.arange(20) == 7))
    members = Target.of_classes(y).outputs
    first = rivals.logistic_path.first_strength(X, members)
    below, above = rivals.logistic_path.logistic_path(X, members, [0.99 * first, 1.05 * first])
    assert not below[0].any()
    assert np.flatnonzero(above[0]).tolist() == [7]


def test_the_l1_path_orders_all_columns_for_a_rare_class(rivals):
    """Columns that never entered would be left in the table's order, which differs once it is reversed."""
    y = np.arange(1500) < 20
    X = np.random.default_rng(0).normal(size=(1500, 30)) + y[:, None] * np.linspace(0, 0.4, 30)
    order = rivals.L1Path(30).fit(X, y).order_
    assert order.tolist() == (29 - rivals.L1Path(30).fit(X[:, ::-1], y).order_).tolist()


@pytest.mark.parametrize("zeros", [0, 0.95])
@pytest.mark.parametrize(("name", "plain"), [("RankedPCA", GreedyPCA), ("RankedQR", PivotedQR)])
def test_a_ranked_rival_is_the_plain_method_on_ranks(rivals, name, plain, zeros):
    generator = np.random.default_rng(0)
    X = generator.lognormal(sigma=3, size=(200, 40)) * (generator.random((200, 40)) >= zeros)
    X[:, 1] = X[:, 0] ** 2
    order = getattr(rivals, name)(39).fit(X).order_
    assert order[-1] == 1
    assert order[:10].tolist() == plain(10).fit(rankdata(X, axis=0)).order_[:10].tolist()


def test_leverage_scores_match_a_full_decomposition(rivals):
    X = np.random.default_rng(0).normal(size=(50, 8))
    axes = np.linalg.svd(X - X.mean(axis=0))[2][:3]
    np.testing.assert_allclose(rivals.LeverageScores(n_components=3).fit(X).scores_, np.sum(axes**2, axis=0))
