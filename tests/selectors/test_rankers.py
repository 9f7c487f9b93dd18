"""The second paper's baselines, and ours, against literal versions of their formulas."""

import tracemalloc

import numpy as np
import pytest
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import ArpackNoConvergence
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.feature_selection import f_classif
from sklearn.linear_model import lars_path

from subsetlab.compiled.lars import least_angle
from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.selectors import (
    MCFS,
    NDFS,
    RFS,
    UDFS,
    FisherScore,
    GreedyLeastSquares,
    GreedyNeighbors,
    LaplacianScore,
    PivotedQR,
)
from subsetlab.selectors.graphs import neighbor_graph, spectral_embedding, unit_scale
from subsetlab.selectors.spectral.udfs import local_scatter

GENERATOR = np.random.default_rng(0)
BLOBS, CLASSES = make_blobs(90, 3, centers=3, cluster_std=0.6, random_state=1)
PLANTED = np.hstack([GENERATOR.normal(size=(90, 7)), BLOBS])
SMOOTH = GENERATOR.normal(size=(70, 9)) @ GENERATOR.normal(size=(9, 9))


def literal_graph(X, count, width):
    squared = cdist(X, X, "sqeuclidean") + np.diag(np.full(len(X), np.inf))
    near = squared <= np.sort(squared, axis=1)[:, [count - 1]]
    return np.where(near | near.T, np.exp(-squared / (width * squared[near].mean())), 0)


def test_neighbors_break_ties_to_the_lower_index_and_skip_the_row_itself():
    X = np.array([[1.0]] * 7 + [[2.0]] * 5)
    neighbors, _ = nearest_neighbors(X, 4)
    assert neighbors[[0, 2, 6, 11]].tolist() == [[1, 2, 3, 4], [0, 1, 3, 4], [0, 1, 2, 3], [7, 8, 9, 10]]
    assert not neighbor_graph(X, 4).diagonal().any()


@pytest.mark.parametrize("offset", [0, 1e6])
def test_neighbors_equal_a_stable_sort(offset):
    X, queries = GENERATOR.integers(3, size=(900, 4)) + offset, GENERATOR.integers(3, size=(700, 4)) + offset
    expected = np.argsort(cdist(queries, X, "sqeuclidean"), axis=1, kind="stable")[:, :25]
    np.testing.assert_array_equal(nearest_neighbors(X, 25, queries)[0], expected)


def test_neighbors_of_sparse_rows_equal_a_stable_sort():
    X, queries = (np.random.default_rng(seed).poisson(0.01, (400, 300)) for seed in (0, 1))
    expected = np.argsort(cdist(queries, X, "sqeuclidean"), axis=1, kind="stable")[:, :10]
    np.testing.assert_array_equal(nearest_neighbors(X, 10, queries)[0], expected)


def test_fisher_score():
    np.testing.assert_allclose(
        FisherScore().fit(PLANTED, CLASSES).scores_, f_classif(PLANTED, CLASSES)[0] * 2 / 87
    )
    assert FisherScore().fit(np.column_stack([PLANTED, CLASSES]), CLASSES).order_[0] == 10


def test_laplacian_score():
    graph = literal_graph(SMOOTH, 5, 1.0)
    degrees = np.diag(graph.sum(axis=1))
    centered = SMOOTH - degrees.diagonal() @ SMOOTH / degrees.sum()
    expected = [column @ (degrees - graph) @ column / (column @ degrees @ column) for column in centered.T]
    np.testing.assert_allclose(1 - LaplacianScore(n_neighbors=5).fit(SMOOTH).scores_, expected)


def test_laplacian_score_makes_no_square_matrix():
    tracemalloc.start()
    LaplacianScore().fit(GENERATOR.normal(size=(50_000, 5)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


@pytest.mark.parametrize("count", [1, 4, 9])
def test_least_angle_is_scikit_learns(count):
    X, target = GENERATOR.normal(size=(70, 9)), GENERATOR.normal(size=70)
    expected = lars_path(X, target, max_iter=count, method="lar")[2][:, -1]
    np.testing.assert_allclose(least_angle(X.T @ X, X.T @ target, count), expected, atol=1e-10)


def test_the_embedding_of_a_graph_with_many_equal_eigenvalues():
    """Copies of a row form a complete graph. All its eigenvalues but the trivial one are -1 / (n - 1)."""
    for n_rows in range(8, 24):
        graph = sparse.csr_array(1 - np.eye(n_rows))
        for count in range(1, n_rows - 1):
            vectors = spectral_embedding(graph, count, np.zeros((n_rows, 1)))
            np.testing.assert_allclose(graph @ vectors, -vectors, atol=1e-10)
            np.testing.assert_allclose((n_rows - 1) * vectors.T @ vectors, np.eye(count), atol=1e-10)


def test_an_iteration_that_does_not_converge_gives_way_to_the_dense_solver(monkeypatch):
    X = np.random.default_rng(0).normal(size=(400, 3))
    graph = neighbor_graph(X, 8)
    iterated = spectral_embedding(graph, 3, X)

    def stuck(*arguments, **options):
        raise ArpackNoConvergence("no convergence", [], [])

    monkeypatch.setattr("subsetlab.selectors.graphs.eigsh", stuck)
    np.testing.assert_allclose(np.abs(spectral_embedding(graph, 3, X)), np.abs(iterated), atol=1e-6)


@pytest.mark.parametrize(
    "X", [SMOOTH, PLANTED, GENERATOR.normal(size=(400, 4))], ids=["dense", "components", "sparse"]
)
def test_spectral_embedding_solves_the_lowest_eigenproblems(X):
    graph = neighbor_graph(X, 5)
    degrees, vectors = np.diag(graph.sum(axis=1)), spectral_embedding(graph, 5, X)
    values = linalg.eigvalsh(degrees - graph.toarray(), degrees)[1:6]
    np.testing.assert_allclose((degrees - graph) @ vectors, degrees @ vectors * values, atol=1e-8)
    np.testing.assert_allclose(vectors.T @ degrees @ vectors, np.eye(5), atol=1e-8)
    np.testing.assert_allclose(degrees.diagonal() @ vectors, 0, atol=1e-8)


def test_mcfs():
    X = unit_scale(GENERATOR.normal(size=(70, 9)))
    graph = literal_graph(X, 5, 1.0)
    vectors = linalg.eigh(np.diag(graph.sum(axis=1)) - graph, np.diag(graph.sum(axis=1)))[1][:, 1:4]
    expected = np.abs([lars_path(X, vector, max_iter=4, method="lar")[2][:, -1] for vector in vectors.T]).max(
        axis=0
    )
    np.testing.assert_allclose(
        MCFS(4, n_clusters=3, n_neighbors=5, width=1.0).fit(X).scores_, expected, atol=1e-8
    )


@pytest.mark.parametrize("selector", [MCFS(4, n_clusters=2), MCFS(4), UDFS(4), LaplacianScore(4)], ids=repr)
@pytest.mark.parametrize("X", [SMOOTH, PLANTED], ids=["connected", "components"])
def test_sign_scale_and_row_order_do_not_matter(selector, X):
    expected = selector.fit(X).get_support()
    for same in (-X, 1000 * X + 5, GENERATOR.permutation(X)):
        np.testing.assert_array_equal(selector.fit(same).get_support(), expected)


def test_udfs():
    X, centering = unit_scale(SMOOTH), np.eye(6) - 1 / 6
    total = np.zeros((70, 70))
    for distances in cdist(X, X):
        pick = np.eye(70)[:, np.argsort(distances)[:6]]
        local = centering @ pick.T @ X
        total += pick @ centering @ np.linalg.inv(local @ local.T + 0.1 * np.eye(6)) @ centering @ pick.T
    scatter = X.T @ total @ X
    np.testing.assert_allclose(local_scatter(X, 5, 0.1), scatter)
    reweighting = np.eye(9)
    for _ in range(5):
        norms = np.linalg.norm(
            np.linalg.eigh(scatter / scatter.diagonal().mean() + 0.1 * reweighting)[1][:, :3], axis=1
        )
        reweighting = np.diag(1 / (2 * norms))
    model = UDFS(n_clusters=3, gamma=0.1, ridge=0.1, max_iter=5, tol=0).fit(SMOOTH)
    np.testing.assert_allclose(model.scores_, norms, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["wide", "tall"])
def test_udfs_on_dependent_columns_does_not_depend_on_the_order_of_rows(shape, seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(30, 80))
    if shape == "tall":
        X = generator.normal(size=(200, 30)) @ X
    forward, backward = (UDFS(15).fit(rows).get_support() for rows in (X, X[::-1]))
    np.testing.assert_array_equal(forward, backward)


@pytest.mark.parametrize("rows", [40, 6])
def test_rfs_reaches_the_minimum_that_a_general_optimiser_finds(rows):
    X, Y = unit_scale(PLANTED[:rows]), np.eye(3)[np.arange(rows) % 3]

    def objective(flat):
        weights = flat.reshape(11, 3)
        errors = X @ weights[1:] + weights[0] - Y
        return (
            np.sqrt(np.sum(errors**2, axis=1) + 1e-10).sum()
            + 0.3 * np.sqrt(np.sum(weights[1:] ** 2, axis=1) + 1e-10).sum()
        )

    model = RFS(gamma=0.3, max_iter=2000, tol=1e-10).fit(X, Y.argmax(axis=1))
    assert model.objective_[-1] == pytest.approx(optimize.minimize(objective, np.zeros(33)).fun, rel=1e-3)
    assert np.all(np.diff(model.objective_) < 1e-6)


def test_ndfs_equals_the_literal_regression_where_the_clusters_are_plain():
    X, indicators = unit_scale(PLANTED), np.eye(3)[CLASSES] / np.sqrt(30)
    reweighting = np.eye(10)
    for _ in range(50):
        norms = np.linalg.norm(np.linalg.solve(X.T @ X + 0.1 * reweighting, X.T @ indicators), axis=1)
        reweighting = np.diag(1 / (2 * norms + 1e-8))
    model = NDFS(3, n_clusters=3, alpha=1.0, tol=0).fit(PLANTED)
    np.testing.assert_allclose(model.scores_, norms, atol=0.1 * norms.max())
    assert model.order_[:2].min() >= 7 and model.objective_[-1] < model.objective_[0]


def literal_greedy(X, gain, size):
    order = []
    for _ in range(size):
        order.append(
            max(
                (column for column in range(X.shape[1]) if column not in order),
                key=lambda column: gain(order, column),
            )
        )
    return order


def left_over(X, target, ridge=0.0):
    X, target = X - X.mean(axis=0), target - target.mean(axis=0)
    weights = np.linalg.solve(X.T @ X + ridge * np.eye(X.shape[1]), X.T @ target)
    return np.sum((target - X @ weights) ** 2) + ridge * np.sum(weights**2)


def test_pivoted_qr_and_greedy_least_squares():
    expected = literal_greedy(SMOOTH, lambda order, column: left_over(SMOOTH[:, order], SMOOTH[:, column]), 6)
    assert PivotedQR().fit(SMOOTH).order_[:6].tolist() == expected
    Y = GENERATOR.random((70, 4)) < 0.4
    expected = literal_greedy(
        SMOOTH, lambda order, column: -left_over(SMOOTH[:, [*order, column]], Y * 1.0), 6
    )
    assert GreedyLeastSquares(6).fit(SMOOTH, Y).order_[:6].tolist() == expected


def test_greedy_neighbors():
    X = load_digits().data[:200] + 0.01 * GENERATOR.normal(size=(200, 64))

    def components(table):
        left, lengths, _ = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
        return left[:, :30], lengths[:30]

    left, lengths = components(X)
    neighbors = np.argsort(cdist(left * lengths, left * lengths), axis=1)[:, 1:11]
    left, lengths = components(X[neighbors].mean(axis=1))
    ridge = 0.3 * 200 * X.var(axis=0).mean()
    expected = literal_greedy(
        X, lambda order, column: -left_over(X[:, [*order, column]], left * lengths**0.5, ridge), 8
    )
    assert GreedyNeighbors(8).fit(X).order_[:8].tolist() == expected


def test_one_column_in_a_large_unit_does_not_take_over():
    inflated = PLANTED * np.where(np.arange(10) == 0, 1e4, 1)
    assert GreedyNeighbors(2).fit(inflated).order_[0] >= 7
