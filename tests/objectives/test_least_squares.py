import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine

from subsetlab.objectives import LeastSquaresLoss, TargetLoss, least_squares
from subsetlab.selectors import ParetoSelector


def by_svd(X, target, masks):
    target = target - target.mean(axis=0)
    losses = []
    for mask in masks:
        chosen = X[:, mask] - X[:, mask].mean(axis=0)
        fit = chosen @ np.linalg.lstsq(chosen, target, rcond=1e-12)[0]
        losses.append(np.sum((target - fit) ** 2) / np.sum(target**2))
    return losses


def one_hot(generator, rows, levels, groups):
    return np.hstack([np.eye(levels)[generator.integers(levels, size=rows)] for _ in range(groups)])


def random_masks(generator, width):
    return np.array([generator.permutation(width) < size for size in [*range(1, width, 3), width]])


@pytest.fixture
def slow_calls(monkeypatch):
    calls, original = [], least_squares.orthogonal_loss

    def recorded(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(least_squares, "orthogonal_loss", recorded)
    return calls


@pytest.mark.parametrize("levels", [2, 5, 20])
def test_a_one_hot_table_is_exact_without_the_slow_path(levels, slow_calls):
    generator = np.random.default_rng(levels)
    X, target = one_hot(generator, 300, levels, 60 // levels), generator.normal(size=(300, 3))
    masks = random_masks(generator, 60)
    np.testing.assert_allclose(LeastSquaresLoss(X, target)(masks), by_svd(X, target, masks), atol=1e-11)
    assert not slow_calls


@pytest.mark.parametrize("seed", range(8))
def test_exact_and_near_sums_in_any_mix(seed):
    generator = np.random.default_rng(seed)
    rows = generator.choice([25, 120])
    base = generator.normal(size=(rows, 20))
    sums = base @ (generator.random((20, 20)) < 0.2) + base
    sums[:, :3] += 10.0 ** generator.integers(-7, -2, 3) * generator.normal(size=(rows, 3))
    X = generator.permutation(np.hstack([base, sums]), axis=1)
    target, masks = generator.normal(size=(rows, 2)), random_masks(generator, 40)
    np.testing.assert_allclose(LeastSquaresLoss(X, target)(masks), by_svd(X, target, masks), atol=1e-7)


@pytest.mark.parametrize("jitter", [1e-4, 1e-6, 1e-8])
@pytest.mark.parametrize("pattern", [[1], [1, -1], [1, -2, 1]], ids=str)
def test_a_signal_in_the_last_digits_is_found_among_exact_sums(jitter, pattern):
    generator = np.random.default_rng(0)
    signal, carrier = generator.normal(size=(2, 200))
    copies = [carrier + jitter * weight * signal for weight in pattern]
    X = np.column_stack([one_hot(generator, 200, 4, 3), carrier, *copies])
    everything = np.ones(X.shape[1], bool)
    without, whole = LeastSquaresLoss(X, signal)([np.arange(X.shape[1]) < 13, everything])
    assert without > 0.8
    assert whole < 1e-9


def test_a_loss_does_not_depend_on_the_masks_beside_it():
    generator = np.random.default_rng(0)
    loss = LeastSquaresLoss(one_hot(generator, 100, 3, 15), generator.normal(size=100))
    masks = random_masks(generator, 45)[::-1]
    np.testing.assert_array_equal(loss(masks), [loss([mask])[0] for mask in masks])


WINE = load_wine()


def chosen(X, y, **parameters):
    selector = ParetoSelector("least_squares", parameters, n_features_to_select=3, max_features=3)
    return selector.fit(X, y).get_support(indices=True).tolist()


@pytest.mark.parametrize("names", [[1, 0, 2], [0, 2, 1], [70.0, -3.0, 5.0], ["c", "a", "b"], ["2", "0", "1"]])
def test_the_numbering_of_classes_changes_nothing(names):
    assert chosen(WINE.data, np.array(names)[WINE.target]) == chosen(WINE.data, np.eye(3)[WINE.target])


def test_categories_and_a_column_of_classes_are_classes():
    expected = chosen(WINE.data, WINE.target)
    assert chosen(WINE.data, WINE.target[:, None]) == expected
    assert chosen(WINE.data, pd.Series(np.array([0.5, 0.1, 0.9])[WINE.target], dtype="category")) == expected
    assert chosen(WINE.data, np.array([0.5, 0.1, 0.9])[WINE.target], regression=False) == expected


def test_regression_stays_possible():
    X, y = load_diabetes(return_X_y=True)
    masks = random_masks(np.random.default_rng(0), 10)
    for amounts in (y, y.astype(int), y / 7):
        np.testing.assert_allclose(TargetLoss(X, amounts)(masks), by_svd(X, y, masks))
    rating = np.digitize(y, [100, 150, 200])
    np.testing.assert_allclose(TargetLoss(X, rating, regression=True)(masks), by_svd(X, rating, masks))


def test_many_repeated_whole_numbers_are_read_with_a_warning():
    generator = np.random.default_rng(0)
    X, y, masks = generator.normal(size=(300, 4)), np.arange(300) % 26, np.eye(4, dtype=bool)
    with pytest.warns(UserWarning, match="read as classes"):
        np.testing.assert_allclose(TargetLoss(X, y)(masks), by_svd(X, np.eye(26)[y], masks))
    with pytest.warns(UserWarning, match="read as classes"):
        np.testing.assert_allclose(TargetLoss(X, 1.0 * y)(masks), by_svd(X, np.eye(26)[y], masks))
    with pytest.warns(UserWarning, match="read as amounts"):
        np.testing.assert_allclose(TargetLoss(X, y + 18)(masks), by_svd(X, y, masks))


@pytest.mark.parametrize(
    ("y", "parameters", "message"),
    [
        ([0, 1, np.nan, 1], {}, "1 missing"),
        ([0, 1, np.inf, 1], {}, "infinity"),
        (["a"] * 4, {}, "same in all 4 rows"),
        ([0, 1, 0, 1], {"regression": "no"}, "True, False or 'auto'"),
    ],
)
def test_refusals(y, parameters, message):
    with pytest.raises(ValueError, match=message):
        TargetLoss(np.eye(4), y, **parameters)
