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

from subsetlab.basics.auc import mean_auc
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import Folds
from subsetlab.heldout.ridge_forest import RidgeForest
from subsetlab.select import TableSelector
from subsetlab.select.check import fold_subsets
from subsetlab.select.stand_ins import rebuilt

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


@pytest.mark.parametrize(
    "names",
    [[2019, 2020, 2021, 2022], [0, 1, 2, 3], [0.5, 1.5, 2.5, 3.5], ["size", 2020, "age", 2022]],
    ids=["years", "places", "wavelengths", "mixed"],
)
def test_columns_are_found_by_name_whatever_its_type(noise, names):
    frame = noise(100, 4).set_axis(names, axis=1)
    chosen = [names[0], names[1]]
    as_text = [str(name) for name in chosen]
    selector = TableSelector(2).fit(frame, frame[chosen].sum(axis=1))
    backwards = frame[names[::-1]]

    pd.testing.assert_frame_equal(selector.transform(backwards), frame[chosen])
    assert selector.transform(backwards.rename(columns=str)).columns.tolist() == as_text
    assert selector.get_feature_names_out().tolist() == as_text
    assert selector.get_feature_names_out(frame.columns).tolist() == as_text
    with pytest.raises(ValueError, match=f"lacks these chosen columns: '{names[1]}'"):
        selector.transform(frame.drop(columns=names[1]))

    named = selector.set_output(transform="pandas").transform(backwards)
    pd.testing.assert_frame_equal(named, frame[chosen].set_axis(as_text, axis=1))
    assert backwards.columns.tolist() == names[::-1]


@pytest.mark.parametrize("names", [[2019, 2020, 2019], [2019, 2020, "2019"], ["a", "b", "a"]])
def test_a_repeated_name_is_refused(noise, names):
    repeated = noise(60, 3).set_axis(names, axis=1)
    y = repeated.iloc[:, 0]
    with pytest.raises(ValueError, match="names are repeated"):
        TableSelector(1).fit(repeated, y)
    selector = TableSelector(1).fit(repeated.iloc[:, :2], y)
    with pytest.raises(ValueError, match="names are repeated"):
        selector.transform(repeated)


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


def test_a_leak_is_named_across_groups_too(noise):
    groups = np.repeat(np.arange(20), 6)
    frame = noise(120, 4)
    frame["n1"] = groups % 2 + frame.n1 / 20
    with pytest.warns(UserWarning, match="'n1' nearly gives the target away"):
        TableSelector(1).fit(frame, groups % 2, groups=groups)


def test_scikit_learns_estimator_checks():
    check_estimator(TableSelector(1, task="unsupervised"))


@pytest.mark.parametrize("task", ["regression", "unsupervised"])
def test_a_sparse_matrix_gives_the_dense_choice(random, task):
    X = random.poisson(0.3, (200, 12)).astype(float)
    X[:, 6:] = X[:, :6] + random.poisson(0.1, (200, 6))
    y = 2 * X[:, 3] + X[:, 5] if task == "regression" else None
    dense, thin = (TableSelector(2).fit(matrix, y) for matrix in (X, sparse.csr_array(X)))
    assert dense.columns_ == thin.columns_ and sparse.issparse(thin.transform(sparse.csr_array(X)))


# Far rows can be taken for near copies, which would deal other folds, so those are tried as independent rows.
@pytest.mark.parametrize(("scale", "independent"), [(3, False), (30, True)])
def test_held_out_rows_change_neither_their_folds_order_nor_its_size(
    mixed, noise, random, scale, independent
):
    frame, _ = mixed
    y = frame.n1.fillna(0) + 0.4 * frame.n2 + random.normal(size=300)
    before = TableSelector(independent_rows=independent).choose(frame, y).trials
    held_out = before.folds.test_rows(0)
    frame.iloc[held_out, :4] = scale * noise(60, 4).to_numpy()
    y.iloc[held_out] = frame.n3.iloc[held_out]
    after = TableSelector(independent_rows=independent).choose(frame, y).trials

    def subsets(trials, block):
        return [columns.tolist() for _, columns in fold_subsets(trials, trials.folds.outer[block])]

    assert subsets(before, 0) == subsets(after, 0) and subsets(before, 1) != subsets(after, 1)


def test_held_out_scores_on_noise_are_those_of_guessing(noise):
    checks = [TableSelector().check(noise(60, 12), np.arange(60) % 2) for _ in range(4)]
    assert abs(np.mean([done.score().mean for done in checks]) - 0.5) < 0.1


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("timed", [False, True])
def test_no_fold_tests_on_a_training_group_or_an_earlier_row(seed, timed):
    random = np.random.default_rng(seed)
    groups = random.integers(random.integers(8, 100), size=200)
    times = groups // 2 + random.integers(4, size=200) if timed else None
    folds = Folds(groups, None, seed, times=times)
    for outer in folds.outer:
        for fold in (outer, *folds.inner(outer)):
            train, test = folds.training_rows(fold.train), folds.test_rows(fold.test)
            assert len(train) and len(test) and not set(groups[train]) & set(groups[test])
            assert not timed or times[train].max() < times[test].min()
            assert fold == outer or outer.test not in (*fold.train, fold.test)


def test_a_rare_class_reaches_every_fold():
    y = (np.arange(500) % 100 == 0).astype(int)
    folds = Folds(np.arange(500), Target(Task.CLASSES, y, ("0", "1")), 0)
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
    explained, total = rebuilt(form(train), form(test), columns).sum(axis=1)
    assert explained / total == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("peer", [LinearRegression(), ExtraTreesRegressor(30, random_state=0)])
def test_the_default_model_is_about_as_good_as_the_model_that_suits_the_data(peer, random):
    X, y = make_friedman1(1200, noise=1, random_state=0)
    if isinstance(peer, LinearRegression):
        y = X.sum(axis=1) + 0.3 * random.normal(size=1200)
    ours, theirs = (model.fit(X[:600], y[:600]).score(X[600:], y[600:]) for model in (RidgeForest(), peer))
    assert ours > theirs - 0.04
