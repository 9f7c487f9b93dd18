"""The judge of the long tables."""

import numpy as np
import pytest
from sklearn.metrics import r2_score


@pytest.fixture
def judge(extension):
    return extension("benchmark.tuned_boosting").TunedBoosting


def test_it_grows_large_trees_for_an_interaction_and_stops_early_on_noise(judge):
    generator = np.random.default_rng(0)
    X, new = generator.normal(size=(2, 2000, 3))
    deep = judge(regression=True, random_state=0).fit(X, np.sign(X).prod(axis=1))
    assert deep.n_leaves_ > 4
    assert r2_score(np.sign(new).prod(axis=1), deep.predict(new)) > 0.7
    assert judge(regression=True, random_state=0).fit(X, generator.normal(size=2000)).n_rounds_ < 20


@pytest.mark.parametrize("names", [["no", "yes"], ["low", "middle", "top"]])
def test_its_probabilities_are_in_the_order_of_its_classes(judge, names):
    X = np.random.default_rng(0).random((600, 2))
    y = np.array(names)[(len(names) * X[:, 0]).astype(int)]
    fitted = judge(random_state=0).fit(X, y)
    assert np.mean(fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == y) > 0.98
    assert np.mean(fitted.predict(X) == y) > 0.98
