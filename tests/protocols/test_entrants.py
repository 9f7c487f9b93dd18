"""No protocol lets a method from outside gain, or spoil the others' data, by breaking the rules."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

from subsetlab.judges import JUDGES, JudgeRecord
from subsetlab.objectives import OBJECTIVES
from subsetlab.selectors import SELECTORS
from subsetlab.study.project import Project
from subsetlab.study.templates import Template

PROTOCOLS = {
    "benchmark": {"dataset": "wine", "judges": ["linear"]},
    "ranking": {"dataset": "wine", "seeds": [0]},
    "multilabel": {
        "dataset": "topics",
        "dataset_params": {"n_samples": 120, "n_features": 300},
        "seeds": [0],
        "lasso_count": False,
        "own_size": False,
        "resamples": 0,
    },
}


def settings(protocol, parameters):
    template = Template.read(Project.packaged().book, protocol)
    return template.check(template.resolve({"sizes": [3, 5]} | parameters))


def scores(protocol, **parameters):
    return settings(protocol, PROTOCOLS[protocol] | parameters).run()["scores"]


class Widest(BaseEstimator):
    """Keeps the features that vary most: as many as it is asked for, and ``surplus`` more."""

    def __init__(self, n_features_to_select=None, surplus=0):
        self.n_features_to_select = n_features_to_select
        self.surplus = surplus

    def fit(self, X, y):
        self.places_ = np.argsort(np.argsort(-X.var(axis=0)))
        return self

    def get_support(self):
        return self.places_ < self.n_features_to_select + self.surplus


class WideProjection(BaseEstimator):
    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X, y):
        return self

    def transform(self, X):
        return X[:, 1:]


def spoil(X, y):
    generator = np.random.default_rng(0)
    generator.shuffle(X)
    generator.shuffle(y)


class Spoiler(Widest):
    def fit(self, X, y):
        super().fit(X, y)
        spoil(X, y)
        return self


class SpoilingJudge(KNeighborsClassifier):
    def fit(self, X, y):
        super().fit(X.copy(), y.copy())
        spoil(X, y)
        return self


@pytest.fixture(autouse=True)
def _short_names(monkeypatch):
    for kind in (Widest, WideProjection, Spoiler):
        monkeypatch.setitem(SELECTORS, kind.__name__.lower(), kind)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_keeping_more_than_the_size_is_an_error_with_both_numbers(protocol):
    with pytest.raises(ValueError, match="Widest kept 9 features, but was asked for 3"):
        scores(protocol, selector="widest", selector_params={"surplus": 6}, sizes=[3])


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_varies_and_tunes(protocol):
    base = PROTOCOLS[protocol] | {"selector": "widest", "sizes": [5]}
    headline = settings(protocol, base).headline
    varied = settings(protocol, base | {"vary": {"surplus": [-4, 0]}}).run()["scores"]
    poor, full = (rows[headline].tolist() for _, rows in varied.groupby("setting", sort=False))
    assert np.mean(poor) != np.mean(full)

    tuned = settings(protocol, base | {"tune": {"surplus": [-4, 0]}, "hindsight_seeds": [0]}).run()
    by_setting = {"surplus=-4": poor, "surplus=0": full}
    chosen = tuned["tuning"].query("chosen")["tried"]
    assert tuned["scores"][headline].tolist() == [by_setting[name][fold] for fold, name in enumerate(chosen)]
    assert tuned["hindsight"][headline].tolist() == np.maximum(poor, full).tolist()


def test_a_projection_is_held_to_its_size_too():
    with pytest.raises(ValueError, match="kept 12 features, but was asked for 3"):
        scores("ranking", selector="wideprojection", sizes=[3])


def test_keeping_fewer_is_allowed_and_recorded():
    found = scores("benchmark", selector="widest", selector_params={"surplus": -1})
    assert (found["n_chosen"] == found["size"] - 1).all()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_selector_that_changes_its_input_gets_the_scores_of_its_subsets(protocol):
    pd.testing.assert_frame_equal(scores(protocol, selector="spoiler"), scores(protocol, selector="widest"))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_judge_that_changes_its_input_does_not_mislead_the_next(protocol, monkeypatch):
    task, honest = ("multilabel", "ridge") if protocol == "multilabel" else ("classes", "linear")
    monkeypatch.setitem(JUDGES, "spoiler", JudgeRecord({task: SpoilingJudge}, "spoiler", "a spoiler"))
    alone = scores(protocol, selector="widest", judges=[honest])
    second = scores(protocol, selector="widest", judges=["spoiler", honest])
    pd.testing.assert_frame_equal(second.filter(like=honest), alone.filter(like=honest))


@pytest.mark.parametrize("protocol", ["front", "baseline"])
def test_an_objective_that_changes_its_input_does_not_mislead_the_judges(protocol, monkeypatch):
    def by_position(X, y):
        return lambda masks: masks @ np.arange(masks.shape[1], dtype=float)

    def spoiler(X, y):
        spoil(X, y)
        return by_position(X, y)

    def accuracies(objective):
        monkeypatch.setitem(OBJECTIVES, "mine", objective)
        shared = {"dataset": "wine", "seeds": [0], "sizes": [3]}
        if protocol == "front":
            search = {"objective": "mine", "population": 20, "evaluations": 100}
            return settings("front", shared | search).run()["scores"]["accuracy"].tolist()
        drawn = {"objectives": ["mine", "accuracy"], "draws": 1}
        return settings("baseline", shared | drawn).run()["scores"]["loss.accuracy"].tolist()

    assert accuracies(spoiler) == accuracies(by_position) != []
