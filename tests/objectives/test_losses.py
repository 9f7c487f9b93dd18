import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from subsetlab import objectives
from subsetlab.basics.preprocessing import standardize
from subsetlab.compiled.kmeans import kmeans
from subsetlab.compiled.silhouette import distance_matrix
from subsetlab.datasets import make_taxonomy
from subsetlab.objectives import Accuracy, CorrectedSilhouette, NeighborLoss, PCALoss, Silhouette

DATA = make_taxonomy(400)
X = standardize(DATA.X)


def random_masks(n_features, sizes, seed=0):
    generator = np.random.default_rng(seed)
    return np.array([generator.permutation(n_features) < size for size in sizes])


@pytest.mark.parametrize("components", [1, 5, 0.5, 0.95])
def test_pca_loss_is_the_plain_one(components):
    masks = random_masks(100, [1, 2, 7, 8, 9, 33, 80, 100])
    expected = objectives.PlainPCALoss(X, components)(masks)
    np.testing.assert_allclose(PCALoss(X, components)(masks), expected, atol=1e-8, rtol=0)


@pytest.mark.parametrize("shape", [(80, 12), (15, 40), (12, 4100)])
@pytest.mark.parametrize("jitter", [0, 1e-3, 1e-6])
def test_pca_loss_with_dependent_and_constant_columns(shape, jitter):
    generator = np.random.default_rng(1)
    table = generator.normal(size=shape)
    table[:, 1], table[:, 2] = table[:, 0], 0.1
    table[:, 5] = 3 * table[:, 3] - table[:, 4] + jitter * generator.normal(size=shape[0])
    masks = random_masks(shape[1], [1, 3, 6, 11, 30])
    masks[1:, :6] = True
    np.testing.assert_allclose(
        PCALoss(table, 4)(masks), objectives.PlainPCALoss(table, 4)(masks), atol=1e-8, rtol=0
    )


@pytest.mark.parametrize("seed", range(3))
def test_pca_loss_never_rises_when_a_column_is_added(seed):
    chain = np.random.default_rng(seed).permutation(100) < np.arange(1, 101)[:, None]
    losses = PCALoss(X)(chain)
    assert np.all(np.diff(losses) <= 1e-12) and losses[-1] < 1e-10


@pytest.mark.parametrize(
    "points", [X[:, :1], X[:, :40], X[:399, :3].round(), 1e30 * X[:70, :5], (X[:, :2] > 0) * 1.0]
)
def test_silhouette_is_scikit_learns_for_the_same_labels(points):
    loss = Silhouette(points)
    for labels, value in zip(*loss.clusterings(loss.X), strict=True):
        assert value == pytest.approx(silhouette_score(points, labels), abs=1e-5)


def test_lloyd_ends_where_scikit_learns_does_from_the_same_start():
    points, start = X[:, :6].copy(), np.array([3, 50, 100, 200])
    expected = KMeans(4, init=points[start], n_init=1, tol=0).fit_predict(points)
    np.testing.assert_array_equal(kmeans(distance_matrix(points.astype(np.float32)), [start])[0], expected)


def test_clusterings_are_as_good_as_scikit_learns_on_average():
    ratios = []
    for seed, mask in enumerate(random_masks(100, [2, 3, 5, 10, 20, 40, 80])):
        points = X[:, mask]
        for count, labels in enumerate(Silhouette(points, random_state=seed).clusterings(points)[0], start=2):
            inertia = sum(
                points[labels == label].var(axis=0).sum() * np.sum(labels == label) for label in set(labels)
            )
            ratios.append(inertia / KMeans(count, n_init=1, random_state=seed).fit(points).inertia_)
    assert np.mean(ratios) == pytest.approx(1, abs=0.01)


def test_silhouette_of_noise_a_coin_and_a_constant():
    generator = np.random.default_rng(0)
    table = np.column_stack([generator.normal(size=(700, 10)), generator.integers(2, size=700), np.ones(700)])
    masks = [np.isin(np.arange(12), columns) for columns in ([0], range(10), [10], [11])]
    np.testing.assert_allclose(Silhouette(table)(masks), [-0.57, -0.09, -1, 0], atol=0.025)


def test_the_correction_rewards_only_joint_structure():
    generator = np.random.default_rng(0)
    blobs = 6 * generator.integers(2, size=(300, 1)) + generator.normal(size=(300, 4))
    masks = np.array([[1, 0, 0, 0], [1, 1, 1, 1]], bool)
    single, joint = CorrectedSilhouette(blobs, [2])(masks)
    assert abs(single) < 0.01 and joint < -0.3


DIGITS = load_digits()


@pytest.mark.parametrize(
    ("table", "classes", "sizes"),
    [
        (X, DATA.y, [1, 1, 2, 2, 5, 10, 20, 40, 80]),
        (DIGITS.data[:500], DIGITS.target[:500], [2, 3, 5, 8, 10, 20, 40, 64]),
        ((X > 1.2) * 1.0, DATA.y, [2, 3, 5, 10, 20, 40, 80]),
        (X, np.digitize(X[:, :3].sum(axis=1), np.linspace(-3, 3, 29)), [1, 2, 5, 20, 60, 100]),
    ],
    ids=["taxonomy", "digits", "rare bits", "30 classes"],
)
def test_forest_agrees_with_scikit_learns_and_is_unbiased(table, classes, sizes):
    masks = random_masks(table.shape[1], sizes)
    differences = Accuracy(table, classes)(masks) - objectives.PlainAccuracy(table, classes)(masks)
    assert np.abs(differences).mean() < 0.02 and abs(differences.mean()) < 0.01


def test_neighbor_loss_by_its_definition():
    scores, chosen = objectives.PlainPCALoss(X, 5).scores, X[:, :4]
    neighbors = NearestNeighbors(n_neighbors=10).fit(chosen).kneighbors(return_distance=False)
    expected = np.sum((scores - scores[neighbors].mean(axis=1)) ** 2) / np.sum(scores**2)
    assert NeighborLoss(X, 5)([np.arange(100) < 4])[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", [name for name in objectives.OBJECTIVES if not name.startswith("plain")])
def test_a_loss_is_pure_and_checks_its_masks(name):
    masks = random_masks(100, [30, 1, 9, 70])
    first, second = (objectives.make_objective(name, {}, X, DATA.y, 0) for _ in range(2))
    np.testing.assert_array_equal(first(masks), [second([mask])[0] for mask in masks[::-1]][::-1])
    for bad, message in (
        (np.zeros((1, 100), bool), "empty"),
        (masks[:, :5], "shape"),
        ([np.arange(100)], "indices"),
    ):
        with pytest.raises(ValueError, match=message):
            first(bad)
