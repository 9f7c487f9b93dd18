"""The study of selecting before splitting, against scikit-learn's own cross-validation and on noise."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from subsetlab.datasets import Dataset
from subsetlab.study.project import Project
from subsetlab.study.templates import Template


@pytest.fixture
def experiment(extension):
    return extension("leakage.experiment")


@pytest.fixture
def settings(experiment):
    defaults = Template.read(Project.packaged().book, "leakage").defaults
    small = {"selectors": ["fisher"], "sizes": [10], "judges": ["neighbors"]}
    return lambda **changes: experiment.LeakageSettings(**defaults | small | changes)


def scored(settings, path, X, y, **changes):
    np.savez(path / "table.npz", X=X, y=y)
    return settings(dataset=str(path / "table.npz"), **changes).run()["scores"]


def test_each_way_scores_as_scikit_learn_does(settings, tmp_path):
    generator = np.random.default_rng(0)
    y = np.arange(90) % 3
    X = generator.normal(size=(90, 60)) + 0.4 * np.outer(y, np.arange(60) < 5)
    X *= generator.uniform(0.1, 10, 60)
    X[generator.random(X.shape) < 0.1] = np.nan
    scores = scored(settings, tmp_path, X, y, labellings=["real"], by_fold=True).query("selector == 'fisher'")
    X, y, folds = settings().sample(Dataset(X, y), "real", seed=0)

    def by_scikit_learn(X, *selection):
        model = make_pipeline(SimpleImputer(), *selection, StandardScaler(), KNeighborsClassifier())
        found = cross_validate(model, X, y, cv=PredefinedSplit(folds), scoring=["accuracy", "roc_auc_ovr"])
        return np.column_stack([1 - found["test_accuracy"], found["test_roc_auc_ovr"]])

    def chosen_on(rows):
        return X[:, SelectKBest(k=10).fit(SimpleImputer().fit_transform(X[rows]), y[rows]).get_support()]

    expected = {
        "inside": by_scikit_learn(X, SelectKBest(k=10)),
        "before": by_scikit_learn(chosen_on(folds >= 0)),
        "swapped": [by_scikit_learn(chosen_on(folds != (fold + 1) % 5))[fold] for fold in range(5)],
    }
    for way, values in expected.items():
        ours = scores.loc[scores["way"] == way, ["neighbors_error", "neighbors_auc"]]
        np.testing.assert_allclose(ours, values, atol=1e-4)


def test_on_noise_only_the_leaks_beat_guessing(settings, tmp_path):
    X = np.random.default_rng(1).normal(size=(60, 1000))
    scores = scored(settings, tmp_path, X, np.arange(60) % 2, labellings=["shuffled"], seeds=[0, 1, 2, 3, 4])
    means = scores.groupby(["selector", "way"])["neighbors_auc"].mean()
    assert means["fisher", "before"] > 0.8 and means["fisher", "swapped"] > 0.8
    assert means.xs("inside", level="way").between(0.38, 0.62).all()


@pytest.mark.parametrize("labels", ["real", "shuffled"])
def test_copies_and_groups_share_a_fold_and_keep_sharing_a_label(settings, labels):
    groups = np.arange(120) // 3
    X = np.random.default_rng(2).normal(size=(120, 4))
    X[6] = X[0]  # joins the groups 0 and 2
    y = groups % 2
    sample = settings().sample(Dataset(X, y, groups=groups), labels, seed=0)
    rows = [X.tolist().index(row) for row in sample.X.tolist()]  # the copy counts as row 0
    for values in (sample.folds, sample.y):
        by_group = pd.Series(values).groupby(np.where(groups == 2, 0, groups)[rows])
        assert by_group.ngroups == 39 and (by_group.nunique() == 1).all()
    assert len(rows) == 120 and np.array_equal(sample.y, y[rows]) == (labels == "real")


def test_a_class_that_cannot_be_in_every_fold_is_left_out(settings):
    X = np.random.default_rng(3).normal(size=(46, 4))
    X[43:] = X[40:43]  # six rows, but only three different ones
    sample = settings().sample(Dataset(X, np.repeat(["a", "b", "c"], [20, 20, 6])), "real", seed=0)
    assert sorted(sample.X.tolist()) == sorted(X[:40].tolist())


def test_the_elimination_is_scikit_learns_on_a_narrow_table(experiment):
    generator = np.random.default_rng(4)
    X = generator.normal(size=(50, 20))
    y = X[:, :4].sum(axis=1) + generator.normal(size=50) > 0
    theirs = RFE(SVC(kernel="linear"), n_features_to_select=1).fit(scale(X), y)
    np.testing.assert_array_equal(experiment.SvmRfe(3).fit(X, y).order_, np.argsort(theirs.ranking_))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"selectors": ["mcfs"]}, "mcfs must be a Ranker with nested"),
        ({"n_folds": 2}, "at least 3"),
        ({"n_folds": 300}, "Fewer than two of the 2 classes"),
        ({"dataset": "topics"}, "set `target` to one column"),
    ],
)
def test_a_setting_that_cannot_work_is_named(settings, changes, cause):
    with pytest.raises(ValueError, match=cause):
        settings(**changes).run()
