import itertools

import numpy as np
import pytest
from pymoo.indicators.hv import HV
from sklearn.datasets import load_breast_cancer, load_wine

from subsetlab.basics.preprocessing import standardize
from subsetlab.datasets import make_taxonomy
from subsetlab.objectives import PCALoss
from subsetlab.search.archive import Archive
from subsetlab.search.exact import spectral_bound
from subsetlab.search.fronts import hypervolume, knee
from subsetlab.search.sampling import first_population
from subsetlab.selectors import GreedyPCA, ParetoSelector

BUDGETED = ["sms-emoa", "nsga2", "sparse", "random", "swap"]


def noise(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def spy(seen):
    """An objective that records every mask, and gives each a loss of its own."""

    def factory(X):
        weights = np.random.default_rng(0).normal(size=X.shape[1])

        def losses(masks):
            seen.extend(map(tuple, masks))
            return np.sin(masks @ weights)

        return losses

    return factory


@pytest.mark.parametrize("algorithm", [*BUDGETED, "auto"])
def test_three_columns_end_after_their_seven_subsets(algorithm):
    seen = []
    front = ParetoSelector(spy(seen), algorithm=algorithm, evaluations=5000).fit(noise(20, 3))
    assert front.n_evaluations_ == len(seen) == len(set(seen)) == 7 and all(map(any, seen))


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
@pytest.mark.parametrize(
    ("algorithm", "init"),
    [*((name, "random") for name in BUDGETED), ("nsga2", "segmented"), ("sms-emoa", "fixed")],
)
def test_budget_cap_and_front(algorithm, init, direction):
    seen = []
    options = {"algorithm": algorithm, "init": init, "direction": direction}
    front = ParetoSelector(spy(seen), max_features=5, evaluations=237, **options).fit(noise(10, 1000))
    masks, sign = np.array(seen), 1 if direction == "minimize" else -1
    assert len(seen) == len(set(seen)) == front.n_evaluations_ == 237
    assert masks.sum(axis=1).min() >= 1 and masks.sum(axis=1).max() <= 5
    points = np.column_stack([spy([])(noise(10, 1000))(masks), sign * masks.sum(axis=1)])
    undominated = [
        point
        for point in points
        if not np.any(np.all(points <= point, axis=1) & np.any(points < point, axis=1))
    ]
    np.testing.assert_allclose(np.sort(front.front_losses_), np.sort(np.array(undominated)[:, 0]))


@pytest.mark.parametrize("algorithm", BUDGETED)
def test_a_budget_just_short_of_all_subsets_ends(algorithm):
    assert ParetoSelector(algorithm=algorithm, evaluations=120).fit(noise(30, 7)).n_evaluations_ == 120


@pytest.mark.parametrize("algorithm", [*BUDGETED, "greedy", "guided"])
@pytest.mark.parametrize("budget", [2, 150])
def test_the_size_asked_for_is_given_within_the_budget(algorithm, budget):
    options = {"algorithm": algorithm, "evaluations": budget, "init": "fixed", "n_features_to_select": 17}
    front = ParetoSelector("accuracy", {"n_trees": 3}, **options).fit(noise(30, 40), np.arange(30) % 2)
    assert front.get_support().sum() == 17 and front.n_evaluations_ <= budget


def test_first_populations():
    def sizes(init, n_features):
        masks = first_population(
            Archive(None, n_features, n_features, 99, sign=1), init, 50, 1, np.random.default_rng(0)
        )
        assert len(np.unique(masks, axis=0)) == 50
        return masks.sum(axis=1)

    assert abs(sizes("random", 100).mean() - 50) < 3
    assert np.bincount((sizes("segmented", 100) - 1) // 10).tolist() == [5] * 10
    assert np.bincount(sizes("fixed", 13)).tolist() == [0, 13, 37]


def dependent_columns(seed):
    generator = np.random.default_rng(seed)
    table = generator.normal(size=(40, 11)) @ generator.normal(size=(11, 11))
    return np.column_stack([table, table[:, 0] - table[:, 1]])


@pytest.mark.parametrize("X", [load_wine().data, *map(dependent_columns, range(4))])
def test_branch_and_bound_equals_enumeration(X):
    masks = np.array(list(itertools.product([False, True], repeat=X.shape[1]))[1:])
    loss = PCALoss(standardize(X))
    losses, front = loss(masks), ParetoSelector(algorithm="exact").fit(X)
    sizes = front.front_masks_.sum(axis=1)
    best = np.array([losses[masks.sum(axis=1) == size].min() for size in sizes])
    assert sizes.tolist() == list(range(1, len(sizes) + 1)) and best[-1] < 1e-9
    np.testing.assert_allclose(front.front_losses_, best, atol=1e-9)
    np.testing.assert_allclose(loss(front.front_masks_), best, atol=1e-9)
    assert np.all(spectral_bound(loss, sizes) <= best + 1e-12)


@pytest.mark.parametrize(
    ("X", "largest"), [(load_breast_cancer().data, 29), (make_taxonomy(random_state=3).X, 5)]
)
def test_the_default_is_near_the_proven_front_and_never_behind_greedy(X, largest):
    default, exact = (
        ParetoSelector(algorithm=name, max_features=largest).fit(X) for name in ("auto", "exact")
    )
    loss, order = (
        PCALoss(standardize(X)),
        GreedyPCA(largest, n_components=0.95, standardize=True).fit(X).order_,
    )
    greedy = loss(np.argsort(order) < np.arange(1, largest + 1)[:, None])
    found = loss(default.front_masks_)
    np.testing.assert_allclose(default.front_losses_, found, atol=1e-9)
    assert (
        np.all(found <= 1.005 * exact.front_losses_)
        and np.all(found <= greedy + 1e-10)
        and np.any(found < greedy - 1e-4)
    )


def test_guided_search_finds_columns_that_only_matter_together():
    X = noise(500, 30)
    front = ParetoSelector("accuracy", {"n_trees": 30}, max_features=10).fit(X, X[:, 4] * X[:, 9] > 0)
    assert front.algorithm_ == "guided" and front.get_support(indices=True).tolist() == [4, 9]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(3))
def test_hypervolume_is_pymoos(sign, seed):
    generator = np.random.default_rng(seed)
    sizes, losses = generator.integers(1, 21, 8), generator.random(8)
    expected = HV(ref_point=np.array([1.0, 21 if sign == 1 else 0]))(np.column_stack([losses, sign * sizes]))
    assert hypervolume(sizes, losses, 20, 1.0, sign) == pytest.approx(expected / 20)


def test_knee():
    assert knee(np.arange(1, 7), np.array([1, 0.5, 0.1, 0.09, 0.08, 0.07]), 6) == 2
    assert knee(np.arange(1, 4), np.array([0.5, 0.2, 0.0]), 50) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "silhuette"}, "Did you mean 'silhouette'"),
        ({"objective_params": {"n_component": 2}}, "Did you mean 'n_components'"),
        ({"algorithm": "exact"}, "Lower max_features"),
        ({"algorithm": "exact", "evaluations": 9}, "runs to its end"),
        ({"algorithm": "rank-one", "objective": "silhouette"}, "pca_loss"),
        ({"objective": "accuracy"}, "requires y"),
        ({"objective": lambda X: lambda masks: np.full(len(masks), np.nan)}, "finite"),
        ({"n_features_to_select": 9, "max_features": 3}, "above max_features"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        ParetoSelector(**options).fit(noise(20, 60))
