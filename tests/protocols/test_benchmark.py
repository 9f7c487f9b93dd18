"""The benchmark's folds, scores and time limit."""

import sys
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV
from sklearn.metrics import balanced_accuracy_score, hamming_loss, r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from subsetlab.basics.stability import stability
from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset
from subsetlab.judges.linear import ShrunkDiscriminant
from subsetlab.multilabel import MLkNN
from subsetlab.protocols.folds import draw_folds
from subsetlab.protocols.judges import make_judge
from subsetlab.selectors import SELECTORS, ParetoSelector, Ranker
from subsetlab.selectors.base import Selector
from subsetlab.study.templates import Template

BOOK = Path(__file__).parents[2] / "book"


class Spy(BaseEstimator):
    """Keeps what it was given, and does not say that it ignores labels."""

    nested = True
    seen = []

    def __init__(self, n_features_to_select=None):
        self.n_features_to_select = n_features_to_select

    def get_support(self):
        return self.order_ < self.n_features_to_select

    def fit(self, X, y=None):
        self.seen.append((X, y))
        self.order_ = np.arange(X.shape[1])
        return self


class Slow(Ranker):
    nested = True

    def __init__(self, n_features_to_select=None, seconds=0):
        self.n_features_to_select = n_features_to_select
        self.seconds = seconds

    def _score(self, X, y, size):
        end = time.process_time() + self.seconds
        while X.shape[1] > 4 and time.process_time() < end:
            pass
        return X.var(axis=0)


class Sleeper(Slow):
    def _score(self, X, y, size):
        if X.shape[1] > 4:
            time.sleep(3600)
        return X.var(axis=0)


class Nothing(Selector):
    def fit(self, X, y=None):
        self.support_ = np.zeros(X.shape[1], bool)
        return self


class Broken(Ranker):
    def _score(self, X, y, size):
        raise ArithmeticError("no luck")


@pytest.fixture
def settings(monkeypatch):
    """Makes settings from the template's defaults, in which this file's selectors have short names."""
    for kind in (Spy, Slow, Sleeper, Nothing, Broken):
        monkeypatch.setitem(SELECTORS, kind.__name__.lower(), kind)
    template = Template.read(BOOK, "benchmark")
    cheap = {"dataset": "wine", "judges": ["neighbors", "linear"], "sizes": [3, 5, 50]}
    return lambda **changes: template.check(template.resolve(cheap | changes))


def test_folds_are_stratified_and_leave_out_tiny_classes():
    y = np.repeat(["a", "b", "c", "d"], [60, 30, 3, 2])
    folds = draw_folds(Dataset(np.eye(95), y), 3, 2000, 4, seed=0, predicted=Task.CLASSES)
    assert folds.left_out == ["d"] and len(folds.columns) == 4
    assert sorted(folds.rows) == list(range(93))
    for fold in range(3):
        assert np.unique(y[folds.rows[folds.fold_of_row == fold]], return_counts=True)[1].tolist() == [
            20,
            10,
            1,
        ]


@given(
    counts=st.lists(st.integers(1, 40), min_size=2, max_size=6),
    n_folds=st.integers(2, 5),
    seed=st.integers(0, 2**32 - 1),
)
def test_every_row_of_a_large_enough_class_is_tested_once_and_classes_spread_evenly(counts, n_folds, seed):
    large = [count for count in counts if count >= n_folds]
    assume(len(large) >= 2 and sum(large) >= 4 * n_folds)
    y = np.repeat(np.arange(len(counts)), counts)
    data = Dataset(np.arange(len(y), dtype=float)[:, None], y)
    folds = draw_folds(data, n_folds, 2000, None, seed, Task.CLASSES)
    parts = [folds.split(data, fold) for fold in range(n_folds)]
    used = [row for row in range(len(y)) if counts[y[row]] >= n_folds]
    assert sorted(np.vstack([part.X_test for part in parts]).ravel()) == used
    for part in parts:
        assert sorted(np.vstack([part.X, part.X_test]).ravel()) == used
    tested = np.array([np.bincount(part.y_test, minlength=len(large)) for part in parts])
    assert np.ptp(tested, axis=0).max() <= 1 and np.ptp(tested.sum(axis=1)) <= 1


def test_the_sample_is_numpys_frozen_permutation_whatever_the_cut():
    data = Dataset(np.eye(100), np.arange(100.0))
    whole, cut = (draw_folds(data, 3, 12, columns, seed=0, predicted=Task.NUMBER) for columns in (None, 4))
    assert whole.rows.tolist() == cut.rows.tolist() == [26, 86, 2, 55, 75, 93, 16, 73, 54, 95, 53, 92]
    assert whole.checksum() != cut.checksum()


def test_stability_is_kunchevas_index_for_subsets_of_one_size():
    generator = np.random.default_rng(0)
    subsets = [generator.choice(10, 6, replace=False) for _ in range(3)]
    shared = [len(set(subsets[first]) & set(subsets[first - 1])) for first in range(3)]
    assert stability(subsets, 40) == pytest.approx((np.mean(shared) * 40 - 6**2) / (6 * (40 - 6)))


def stored_splits(settings, tables):
    """Each row of scores with its training and test data, rebuilt from the stored tables alone."""
    data = settings.load()
    folds = settings.model_copy(update={"selector": "all"}).run()["folds"]
    test_rows = [np.array(rows.split(), int) for rows in folds["test_rows"]]
    for row in tables["scores"].itertuples():
        test = test_rows[row.fold]
        train = np.setdiff1d(np.concatenate(test_rows), test)
        X = data.X[:, np.array(row.columns.split(), int)]
        yield row, X[train], data.y[train], X[test], data.y[test]


def test_scores_of_classes_are_scikit_learns(settings):
    fisher = settings(selector="fisher", max_columns=8, max_rows=120)
    tables = fisher.run()
    assert tables["scores"]["size"].tolist() == [3, 3, 3, 5, 5, 5]
    for row, X, y, X_test, y_test in stored_splits(fisher, tables):
        judge = make_judge("neighbors", "classes").fit(X, y)
        auc = roc_auc_score(y_test, judge.predict_proba(X_test), multi_class="ovr")
        assert row.neighbors_auc == pytest.approx(auc)
        balanced = balanced_accuracy_score(y_test, judge.predict(X_test))
        assert row.neighbors_balanced_accuracy == pytest.approx(balanced)
        assert row.score == pytest.approx((auc + row.linear_auc) / 2)


def test_a_planted_number_is_found_and_scored(settings, tmp_path):
    X = np.random.default_rng(0).normal(size=(90, 8))
    np.savez(tmp_path / "table.npz", X=X, y=X[:, 2] - X[:, 6])
    number = settings(
        dataset=str(tmp_path / "table.npz"),
        task="number",
        selector="greedy_least_squares",
        selector_params={"regression": True},
        sizes=[2],
    )
    tables = number.run()
    assert set(tables["scores"]["columns"]) == {"2 6"}
    assert set(tables["scores"]["stability"]) == {1}
    for row, X, y, X_test, y_test in stored_splits(number, tables):
        judge = make_judge("neighbors", "number").fit(X, y)
        assert row.neighbors_r2 == pytest.approx(r2_score(y_test, judge.predict(X_test)))


def test_many_labels_are_scored_on_the_same_kind_of_folds(settings):
    shape = {"n_samples": 150, "n_features": 60, "n_labels": 4}
    labels = {
        "dataset": "topics",
        "dataset_params": shape,
        "task": "multilabel",
        "judges": ["mlknn", "ridge"],
    }
    chi2 = settings(**labels, selector="chi2", sizes=[10])
    tables = chi2.run()
    scores = tables["scores"]
    assert scores["score"].tolist() == pytest.approx(
        scores.filter(like="_average_precision").mean(axis=1).tolist()
    )
    assert (
        scores["score"].mean()
        > settings(**labels, selector="random", sizes=[10]).run()["scores"]["score"].mean()
    )
    data = chi2.load()
    for row in scores.itertuples():
        part = chi2.splits(data, 0)[row.fold].keep(np.array(row.columns.split(), int))
        predicted = MLkNN().fit(part.X, part.y).predict(part.X_test)
        assert row.mlknn_hamming_loss == pytest.approx(hamming_loss(part.y_test, predicted))


def test_a_selector_sees_no_test_row_and_without_labels_no_class(settings, monkeypatch):
    monkeypatch.setattr(Spy, "seen", [])
    unlabelled = settings(selector="spy", task="unlabelled")
    unlabelled.run()
    data = unlabelled.load()
    folds = unlabelled.folds_of(data, 0)
    for fold, (X, y) in zip(range(3), Spy.seen[1:], strict=True):
        assert y is None
        np.testing.assert_array_equal(X, data.X[folds.rows[folds.fold_of_row != fold]])


def test_a_setting_over_its_time_limit_is_shown_as_such(settings):
    tables = settings(selector="slow", vary={"seconds": [3600, 0]}, limit_seconds=0.3).run()
    stopped, finished = (rows for _, rows in tables["scores"].groupby("setting", sort=False))
    assert stopped["status"].tolist() == ["time limit"] * 6 and stopped["score"].isna().all()
    assert finished["status"].tolist() == ["done"] * 6 and finished["score"].min() > 0.5


def test_a_selector_that_sleeps_is_stopped_by_the_wall_clock(settings):
    scores = settings(selector="sleeper", limit_seconds=0.1).run()["scores"]
    assert scores["status"].tolist() == ["time limit"] * 6


def test_a_selectors_error_stops_the_run_unless_it_is_to_be_recorded(settings):
    with pytest.raises(ArithmeticError):
        settings(selector="broken").run()
    scores = settings(selector="broken", record_failures=True).run()["scores"]
    assert set(scores["status"]) == {"failed"} and scores["score"].isna().all()
    assert set(scores["error"]) == {"ArithmeticError: no luck"}


@pytest.fixture
def without_openmp(tmp_path, monkeypatch):
    """LightGBM as it is on a Mac without libomp."""
    (tmp_path / "lightgbm.py").write_text("raise OSError('dlopen(lib_lightgbm.dylib): Library not loaded')")
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(BOOK / "extensions")


def test_a_judge_without_openmp_says_what_to_install(settings, without_openmp):
    with pytest.raises(ValueError, match="LightGBM.*OpenMP.*brew install libomp"):
        settings(judges=["boosting"])


@pytest.mark.parametrize("rival", ["BoostedShap", "Boruta"])
def test_a_rival_without_openmp_says_what_to_install_and_has_not_failed(settings, without_openmp, rival):
    if rival == "Boruta":
        pytest.importorskip("boruta")
    with pytest.raises((ImportError, ValueError), match="brew install libomp"):
        settings(selector=f"rivals:{rival}", record_failures=True).run()


def test_a_users_method_whose_library_cannot_load_has_not_failed(settings, without_openmp, monkeypatch):
    monkeypatch.setattr(SELECTORS["variance"], "fit", lambda *_: __import__("lightgbm"))
    with pytest.raises(OSError, match="Library not loaded"):
        settings(selector="variance", record_failures=True).run()


def test_a_judges_error_is_never_recorded_as_the_selectors(settings):
    too_many = {"neighbors": {"n_neighbors": 1000}}
    with pytest.raises(ValueError, match="n_neighbors"):
        settings(selector="variance", record_failures=True, judge_params=too_many).run()


def test_a_selector_is_told_that_the_target_is_a_number(settings):
    for task, dataset, told in [("number", "ames", True), ("classes", "wine", False)]:
        ((_, _, selector),) = settings(selector="greedy_least_squares", task=task, dataset=dataset).selectors(
            0
        )
        assert selector.regression is told


def test_one_judge_runs_beside_the_default_parameters_of_another(settings):
    linear = settings(selector="fisher", judges=["linear"])
    assert "forest" in linear.judge_params
    assert linear.run()["scores"].filter(like="_auc").columns.tolist() == ["linear_auc"]


def test_an_empty_subset_of_its_own_size_scores_as_guessing(settings):
    scores = settings(selector="nothing").run()["scores"]
    assert scores[["size", "n_chosen", "score", "random_score"]].to_numpy().tolist() == [[0, 0, 0.5, 0.5]] * 3


def test_random_draws_differ_on_the_same_folds(settings):
    random, everything = (settings(selector=name, sizes=[5]).run() for name in ("random", "all"))
    assert random["scores"]["columns"].nunique() == 3 * 3  # in each draw and each fold
    assert set(random["scores"]["folds"]) == set(everything["scores"]["folds"])


def test_one_search_gives_what_a_search_for_each_size_gives(settings):
    front = settings(selector="pareto", selector_params={"algorithm": "exact"})
    tables = front.run()
    for row, X, *_ in stored_splits(front, tables):
        assert X.shape[1] == row.size
    training = front.folds_of(front.load(), 0).split(front.load(), 0).X
    alone = ParetoSelector(algorithm="exact", n_features_to_select=3).fit(training)
    assert tables["scores"]["columns"][0].split() == [str(index) for index in alone.get_support(indices=True)]


@pytest.mark.parametrize("shape", [(60, 5), (12, 40)])
def test_the_linear_judge_is_scikit_learns_discriminant(shape):
    generator = np.random.default_rng(0)
    y = generator.permutation(np.arange(shape[0]) % 4 % 3)
    X, new = generator.normal(size=shape) + y[:, None] / 4, generator.normal(size=shape)
    theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(ShrunkDiscriminant().fit(X, y).predict_proba(new), theirs, atol=1e-9)


def test_the_linear_judge_of_a_number_takes_a_wild_value_for_the_most_extreme_that_it_has_seen():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(100, 3))
    y = X @ [1.0, 2.0, 0.0] + generator.normal(size=100)
    new = np.array([[0.5, -1.0, 0.0], [1e9, -1e9, 0.0]])
    as_seen = np.array([[0.5, -1.0, 0.0], [X[:, 0].max(), X[:, 1].min(), 0.0]])
    plain = make_pipeline(StandardScaler(), RidgeCV(np.geomspace(0.01, 1e5, 15))).fit(X, y)
    np.testing.assert_allclose(make_judge("linear", "number").fit(X, y).predict(new), plain.predict(as_seen))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"task": "regresion"}, "Unknown task"),
        ({"task": "unlabelled", "selector": "utsnefs", "tune": {"beta": [1.0]}}, "chooses by the classes"),
        (
            {"dataset": "taxonomy", "task": "multilabel", "selector": "chi2", "judges": ["ridge"]},
            "0/1 columns",
        ),
        ({"task": "number"}, "The task of wine is 'classes'"),
        ({"task": "unlabelled", "selector": "fisher"}, "uses labels"),
        ({"judges": ["nearest"]}, "no predict_proba"),
        ({"selector": "fisher", "sizes": [13]}, "below the table's 13 columns"),
        ({"selector": "sklearn.decomposition:PCA"}, "no get_support"),
        ({"max_rows": 3}, "Fewer than two of the"),
    ],
)
def test_bad_settings_are_named(settings, changes, message):
    with pytest.raises(ValueError, match=message):
        settings(**changes).run()
