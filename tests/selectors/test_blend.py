"""BlendClasses and BlendNumber: planted answers, and their parts against independent computations."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.ranks import rank_columns
from subsetlab.basics.samples import sample_by_group
from subsetlab.basics.targets import Target
from subsetlab.compiled.extra_trees import tree_importances
from subsetlab.selectors import BlendClasses, BlendNumber
from subsetlab.selectors.blend.leave_one_out import NeighborModel, RidgeModel
from subsetlab.selectors.blend.pairs import interacting_pairs
from subsetlab.selectors.blend.targets import groups_of, values_of


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def chosen(kind, X, y, size):
    return kind(size, n_trees=20).fit(X, y).get_support(indices=True).tolist()


def test_an_exclusive_or_among_2000_columns(generator):
    X = generator.normal(size=(300, 2000))
    y = (X[:, 700] > 0) ^ (X[:, 1900] > 0)
    assert chosen(BlendClasses, X, y, 2) == [700, 1900]


def test_a_product_beside_a_main_effect(generator):
    X = generator.normal(size=(500, 1200))
    y = X[:, 5] + X[:, 40] * X[:, 1100] + 0.3 * generator.normal(size=500)
    assert chosen(BlendNumber, X, y, 3) == [5, 40, 1100]


def test_a_u_shape_survives_the_screen(generator):
    X = generator.normal(size=(200, 4000))
    assert chosen(BlendClasses, X, np.abs(X[:, 3000]) > 0.7, 1) == [3000]


def test_a_rare_class_gets_its_column(generator):
    y = np.repeat([0, 1, 2], [490, 490, 20])
    X = generator.normal(size=(1000, 40))
    X[:, 10] += 3 * (y == 1)
    X[:, 11:14] += (y == 1)[:, None]
    X[:, 30] += 3 * (y == 2)
    assert chosen(BlendClasses, X, y, 2) == [10, 30]


def test_heavy_tails_and_mixed_units(generator):
    signal = generator.normal(size=(400, 40))
    y = 2 * signal[:, 7] + 2 * signal[:, 21] + generator.standard_cauchy(400)
    X = np.exp(2 * signal) * 10.0 ** generator.integers(-8, 9, 40)
    assert chosen(BlendNumber, X, y, 2) == [7, 21]


def test_near_copies_do_not_crowd_out_a_weaker_column(generator):
    X = generator.normal(size=(400, 30))
    y = 3 * X[:, 0] + X[:, 20]
    X[:, 1:6] = X[:, [0]] + 0.05 * X[:, 1:6]
    first, second = chosen(BlendNumber, X, y, 2)
    assert first < 6 and second == 20


@pytest.mark.parametrize("kind", [BlendClasses, BlendNumber])
def test_rare_words_are_found_in_either_form(kind, generator):
    X = generator.poisson(0.03, size=(600, 1500))
    y = X[:, [4, 900, 1400]].any(axis=1).astype(int)
    from_sparse = kind(3, n_trees=3).fit(sparse.csr_array(X), y)
    assert from_sparse.get_support(indices=True).tolist() == [4, 900, 1400]
    np.testing.assert_array_equal(from_sparse.order_, kind(3, n_trees=3).fit(X, y).order_)


@pytest.mark.parametrize(
    ("kind", "name"),
    [(BlendClasses, name) for name in ("n_trees", "memory", "copy_penalty", "max_rows")]
    + [(BlendNumber, name) for name in ("n_steps", "neighbor_share")],
)
def test_a_bad_parameter_is_named(kind, name):
    with pytest.raises(ValueError, match=name):
        kind(**{name: -1}).fit(np.eye(4), [0, 0, 1, 1])


def test_near_copies_do_not_crowd_out_a_weaker_column_with_classes(generator):
    X = generator.normal(size=(400, 30))
    y = 2 * X[:, 0] + X[:, 20] > 0
    X[:, 1:4] = X[:, [0]] + 0.05 * X[:, 1:4]
    first, second = chosen(BlendClasses, X, y, 2)
    assert first < 4 and second == 20
    assert not BlendClasses(2, n_trees=20, copy_penalty=0).fit(X, y).get_support()[20]


def test_only_the_trees_offer_a_wave(generator):
    X = generator.uniform(-1, 1, size=(500, 150))
    y = np.cos(4 * np.pi * X[:, 90]) + 0.3 * generator.normal(size=500)
    assert chosen(BlendNumber, X, y, 1) == [90]


def test_a_column_that_only_corrects_another_survives_the_screen(generator):
    X = generator.normal(size=(300, 3000))
    y = generator.normal(size=300)
    X[:, 2000] -= y * (X[:, 2000] @ y) / (y @ y)
    X[:, 7] = y + X[:, 2000]
    assert chosen(BlendNumber, X, y, 2) == [7, 2000]


@pytest.mark.parametrize("kind", [BlendClasses, BlendNumber])
@pytest.mark.parametrize("cells", ["numbers", "yes or no", "sparse", "long"])
@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_rows_and_columns_changes_no_pick(kind, cells, seed, monkeypatch):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(240, 40)) + generator.normal(size=(240, 1))
    X = {"yes or no": X > 0, "sparse": X * (X > 2.2)}.get(cells, X).astype(float)
    y = X[:, :8].sum(axis=1) + generator.normal(size=240)
    y = y if kind is BlendNumber else y > np.median(y)
    if cells == "long":
        monkeypatch.setattr("subsetlab.selectors.blend.base._SAMPLE_ROWS", 150)
    form = sparse.csr_array if cells == "sparse" else np.array
    rows, columns = generator.permutation(240), generator.permutation(40)
    selector = kind(12, n_trees=3, max_rows=100)
    plain = selector.fit(form(X), y).order_
    shuffled = selector.fit(form(X[rows][:, columns]), y[rows]).order_
    np.testing.assert_array_equal(columns[shuffled], plain)


def test_noise_and_main_effects_make_no_pair(generator):
    X = generator.normal(size=(300, 300))
    rare = generator.random(300) < 0.03
    target = standardize(np.column_stack([rare, X[:, 0] + X[:, 1]]))
    assert interacting_pairs(rank_columns(X), target, generator) == []


def test_a_sample_takes_rows_from_the_largest_classes(generator):
    target = Target.of_classes(generator.permutation(np.repeat([0, 1, 2], [500, 10, 300])))
    rows = sample_by_group(target.y, 100, generator)
    assert len(set(rows)) == 100
    assert target.y[rows].tolist() == [0] * 45 + [1] * 10 + [2] * 45
    assert sorted(sample_by_group(target.y, 810, generator)) == list(range(810))


@pytest.mark.parametrize("forest", [ExtraTreesClassifier, ExtraTreesRegressor])
def test_importances_match_scikit_learns(forest, generator):
    X = generator.random((200, 5))
    y = 3 * X[:, 0] + 2 * X[:, 1] * X[:, 2]
    if forest is ExtraTreesClassifier:
        y = np.digitize(y, [1.2, 2.5])
        target = Target.of_classes(y)
    else:
        target = Target.of_number(standardize(y[:, None]))
    weights = generator.uniform(0.2, 2, 200)
    reference = forest(150, max_features=2, min_samples_split=5, random_state=0).fit(X, y, weights)
    rows = np.argsort(groups_of(target))
    columns = np.ascontiguousarray(X[rows].T, np.float32)
    ours = tree_importances(
        columns, groups_of(target)[rows], values_of(target)[rows], weights[rows], 1000, 2, 5, generator
    )
    np.testing.assert_allclose(ours / ours.sum(), reference.feature_importances_, atol=0.03)


def test_ridge_predictions_match_refitting_without_each_row(generator):
    X = standardize(generator.normal(size=(30, 5)) + generator.normal(size=(30, 1)))
    y = standardize(X[:, [0]] + generator.normal(size=(30, 1))).ravel()
    ours = RidgeModel(X, y, ridge=0.2).adding(3).adding(0).predictions_with(4)
    refitted = cross_val_predict(Ridge(alpha=0.2 * 30), X[:, [3, 0, 4]], y, cv=LeaveOneOut())
    np.testing.assert_allclose(ours, refitted, atol=1e-10)


def test_neighbor_predictions_match_the_definition(generator):
    X = generator.normal(size=(64, 2))
    y = generator.normal(size=64)
    ours = NeighborModel(X, y).adding(0).predictions_with(1)
    squares = np.sum((X[:, None] - X) ** 2, axis=2) + np.diag(np.full(64, np.inf))
    nearest = squares.reshape(64, 4, 16).min(axis=1)
    mean = nearest.mean(axis=1, keepdims=True)
    radius = mean + np.abs(nearest - mean).mean(axis=1, keepdims=True) + 1e-3
    weights = np.maximum(radius - squares, 0)
    np.testing.assert_allclose(ours, weights @ y / weights.sum(axis=1), atol=1e-3)


def test_it_finds_how_many_columns_matter(generator):
    X = generator.normal(size=(600, 60))
    y = X[:, [4, 30, 51]].sum(axis=1) > 0
    selector = BlendClasses(find_size=True, n_trees=20).fit(X, y)
    assert selector.get_support(indices=True).tolist() == [4, 30, 51]


def test_several_numbers_at_once(generator):
    X = generator.normal(size=(100, 12))
    assert chosen(BlendNumber, X, X[:, [2, 9]] + 0.1 * generator.normal(size=(100, 2)), 2) == [2, 9]
