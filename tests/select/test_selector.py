"""``TableSelector`` and its parts, against scikit-learn's own computations and planted answers."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator
from subsetlab.select.folds import Folds
from subsetlab.select.judge import mean_auc, rebuilt_share
from subsetlab.select.ridge_forest import RidgeForest

from subsetlab.select import TableSelector, check
from subsetlab.select.tasks import Target

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def mixed(noise, random):
    frame = noise(300, 4).assign(plan=random.choice(["basic", "plus", "max", None], 300))
    y = frame.n1 + 2 * (frame.plan == "plus") + 0.5 * random.normal(size=300) > 0.5
    frame.loc[::15, "n1"] = np.nan
    frame["note"] = [f"called about bill {row} on a weekday" for row in range(300)]
    return frame.set_axis(random.permutation(300) + 1000), y.map({True: "left", False: "stayed"})


def test_a_raw_frame_goes_in_and_its_columns_come_out_untouched(mixed):
    frame, y = mixed
    before = frame.copy()
    selector = pickle.loads(pickle.dumps(TableSelector(3, keep=["n3"]).fit(frame, y)))
    pd.testing.assert_frame_equal(selector.transform(frame), before[["n1", "n3", "plan"]])
    pd.testing.assert_frame_equal(frame, before)
    assert selector.get_feature_names_out().tolist() == ["n1", "n3", "plan"]
    assert selector.roles_["note"] == "text"
    with pytest.raises(ValueError, match="same order"):
        selector.transform(frame.iloc[:, ::-1])


def test_in_a_pipeline_with_groups(mixed):
    frame, y = mixed
    coding = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder=SimpleImputer()
    )
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(TableSelector(2).set_fit_request(groups=True), coding, LogisticRegression())
        routed = {"groups": np.arange(300) // 3}
        scores = cross_val_score(pipeline, frame, y, cv=GroupKFold(2), params=routed, error_score="raise")
    assert scores.min() > 0.75


def test_groups_in_fit_remove_a_false_signal(noise):
    """A 95% interval is fooled now and then, so ten tables are tried."""
    groups = np.repeat(np.arange(20), 6)
    frames = [noise(20, 8).iloc[groups] for _ in range(10)]
    assert not TableSelector(3).fit(frames[0], groups % 2).warnings_[-1].startswith("Nothing")
    with pytest.warns(UserWarning, match="Nothing was clearly explained") as caught:
        for frame in frames:
            TableSelector(3).fit(frame, groups % 2, groups=groups)
    assert len(caught) >= 8
    assert all(str(warning.message).startswith("Nothing") for warning in caught)


def test_a_leak_is_named_across_groups_too(noise):
    groups = np.repeat(np.arange(20), 6)
    frame = noise(120, 4)
    frame["n1"] = groups % 2 + frame.n1 / 20
    with pytest.warns(UserWarning, match="'n1' nearly gives the target away"):
        TableSelector(1).fit(frame, groups % 2, groups=groups)


def test_a_signal_on_top_of_a_drift_gets_no_warning(noise, random):
    frame = noise(400, 6).cumsum()
    frame["n0"] = random.normal(size=400)
    frame["date"] = pd.date_range("2021-01-01", periods=400)
    y = frame.n0 + 0.1 * random.normal(size=400).cumsum()
    selector = TableSelector(time="date").fit(frame, y)
    assert "n0" in selector.columns_ and selector.warnings_ == []


def test_a_column_that_fits_few_groups_by_luck_is_no_signal():
    """Of 20 groups, an AUC near 0.85 is what the best of a dozen random columns can have."""
    lucky = np.array([0, 1, 2, 3, 4, 5, 7, 9, 12, 14, 6, 8, 10, 11, 13, 15, 16, 17, 18, 19.0])
    groups = np.repeat(np.arange(20), 6)
    selector = TableSelector().fit(lucky[groups, None], groups >= 10, groups=groups)
    assert selector.scores_[1] > 0.6 and selector.warnings_[-1].startswith("Nothing was clearly explained")


def test_scikit_learns_estimator_checks():
    check_estimator(TableSelector(1, task="unsupervised"))


@pytest.mark.parametrize("task", ["regression", "unsupervised"])
def test_a_sparse_matrix_gives_the_dense_choice(random, task):
    X = random.poisson(0.3, (200, 12)).astype(float)
    X[:, 6:] = X[:, :6] + random.poisson(0.1, (200, 6))
    y = 2 * X[:, 3] + X[:, 5] if task == "regression" else None
    dense, thin = (TableSelector(2).fit(matrix, y) for matrix in (X, sparse.csr_array(X)))
    assert dense.columns_ == thin.columns_ and sparse.issparse(thin.transform(sparse.csr_array(X)))


def test_held_out_rows_change_neither_their_folds_order_nor_its_size(mixed, noise, random, monkeypatch):
    frame, _ = mixed
    y = frame.n1.fillna(0) + 0.4 * frame.n2 + random.normal(size=300)
    seen, original = [], check._check_fold
    monkeypatch.setattr(check, "_check_fold", lambda *given: seen.append(original(*given)) or seen[-1])
    held_out = TableSelector().check(frame, y).selection.trials.folds.test_rows(0)
    frame.iloc[held_out, :4] = 30 * noise(60, 4).to_numpy()
    y.iloc[held_out] = frame.n3.iloc[held_out]
    TableSelector().check(frame, y)
    choices = [(order.tolist(), scores[0][1]) for order, scores in seen]
    assert choices[0] == choices[5] and choices[1] != choices[6]


def test_held_out_scores_on_noise_are_those_of_guessing(noise):
    checks = [TableSelector().check(noise(60, 12), np.arange(60) % 2) for _ in range(4)]
    assert abs(np.mean([done.score().mean for done in checks]) - 0.5) < 0.1


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("timed", [False, True])
def test_no_fold_tests_on_a_training_group_or_an_earlier_row(seed, timed):
    random = np.random.default_rng(seed)
    groups = random.integers(random.integers(8, 100), size=200)
    times = groups // 2 + random.integers(4, size=200) if timed else None
    folds = Folds(groups, times, None, seed)
    for outer in folds.outer:
        for fold in (outer, *folds.inner(outer)):
            train, test = folds.training_rows(fold.train), folds.test_rows(fold.test)
            assert len(train) and len(test) and not set(groups[train]) & set(groups[test])
            assert not timed or times[train].max() < times[test].min()
            assert fold == outer or outer.test not in (*fold.train, fold.test)


def test_a_rare_class_reaches_every_fold():
    y = (np.arange(500) % 100 == 0).astype(int)
    folds = Folds(np.arange(500), None, Target("classification", y, ("0", "1")), 0)
    assert sorted(folds.blocks[y == 1]) == [0, 1, 2, 3, 4]


def test_auc_is_scikit_learns(random):
    truth, scores = random.random((50, 3)) < 0.3, random.integers(5, size=(50, 3))
    assert mean_auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_rebuilt_share_is_that_of_least_squares(random, form):
    X = random.normal(size=(3000, 4)) @ random.normal(size=(4, 9)) + 5
    train, test, columns = X[:2000], X[2000:] + 0.5, np.array([1, 6])
    errors = test - LinearRegression().fit(train[:, columns], train).predict(test[:, columns])
    expected = 1 - np.sum(errors**2) / np.sum((test - train.mean(axis=0)) ** 2)
    assert rebuilt_share(form(train), form(test), columns) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("peer", [LinearRegression(), ExtraTreesRegressor(30, random_state=0)])
def test_the_default_model_is_about_as_good_as_the_model_that_suits_the_data(peer, random):
    X, y = make_friedman1(1200, noise=1, random_state=0)
    if isinstance(peer, LinearRegression):
        y = X.sum(axis=1) + 0.3 * random.normal(size=1200)
    ours, theirs = (model.fit(X[:600], y[:600]).score(X[600:], y[600:]) for model in (RidgeForest(), peer))
    assert ours > theirs - 0.04
