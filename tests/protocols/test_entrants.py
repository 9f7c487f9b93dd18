"""No protocol lets a method from outside gain, or spoil the others' data, by breaking the rules."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from subsetlab.protocols.benchmark import run_benchmark
from subsetlab.protocols.multilabel import run_multilabel
from subsetlab.protocols.ranking import run_ranking
from subsetlab.selectors import SELECTORS
from subsetlab.study.project import Project
from subsetlab.study.templates import Template

PROTOCOLS = {
    "benchmark": (run_benchmark, {"dataset": "wine", "judges": ["linear"], "judge_params": {}}),
    "ranking": (run_ranking, {"dataset": "wine", "seeds": [0]}),
    "multilabel": (
        run_multilabel,
        {
            "dataset": "topics",
            "dataset_params": {"n_samples": 120, "n_features": 300},
            "seeds": [0],
            "lasso_count": False,
            "own_size": False,
            "resamples": 0,
        },
    ),
}


def scores(protocol, **parameters):
    run, cheap = PROTOCOLS[protocol]
    template = Template.read(Project.packaged().book, protocol)
    return run(template.check(template.resolve(cheap | {"sizes": [3, 5]} | parameters)))["scores"]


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


@pytest.fixture(autouse=True)
def _short_names(monkeypatch):
    for kind in (Widest, WideProjection):
        monkeypatch.setitem(SELECTORS, kind.__name__.lower(), kind)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_keeping_more_than_the_size_is_an_error_with_both_numbers(protocol):
    with pytest.raises(ValueError, match="Widest kept 9 features, but was asked for 3"):
        scores(protocol, selector="widest", selector_params={"surplus": 6}, sizes=[3])


def test_a_projection_is_held_to_its_size_too():
    with pytest.raises(ValueError, match="kept 12 features, but was asked for 3"):
        scores("ranking", selector="wideprojection")


def test_keeping_fewer_is_allowed_and_recorded():
    found = scores("benchmark", selector="widest", selector_params={"surplus": -1})
    assert (found["n_chosen"] == found["size"] - 1).all()
