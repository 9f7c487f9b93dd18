import itertools

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist
from scipy.special import entr, rel_entr
from sklearn.datasets import make_swiss_roll
from sklearn.exceptions import ConvergenceWarning

from subsetlab.compiled.tsne import conditional_probabilities
from subsetlab.selectors import UtSNEFS
from subsetlab.selectors.affinities import Divergence, joint_probabilities
from subsetlab.selectors.graphs import connected_graph
from subsetlab.selectors.utsnefs import correlation_groups, objective

GENERATOR = np.random.default_rng(0)
APART = GENERATOR.normal(size=(45, 3)) + 30 * np.repeat(np.eye(3), 15, axis=0)


def joint(X):
    return joint_probabilities(lambda rows: cdist(X[rows], X, "sqeuclidean"), len(X), 10.0)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_graph_is_k_edge_connected_by_maximum_flow(k):
    graph = connected_graph(APART, "trees", k)
    capacities = sparse.csr_array((graph.toarray() > 0).astype(np.int32))
    assert graph.nnz == 2 * k * 44
    assert min(csgraph.maximum_flow(capacities, 0, sink).flow_value for sink in range(1, 45)) >= k


def test_trees_are_successive_minimum_spanning_trees():
    distances, expected = cdist(APART, APART), np.zeros((45, 45))
    for _ in range(2):
        tree = csgraph.minimum_spanning_tree(distances * (expected == 0)).toarray()
        expected += tree + tree.T
    np.testing.assert_allclose(connected_graph(APART, "trees", 2).toarray(), expected)


def test_the_neighbor_graph_gets_only_the_bridges_that_it_needs():
    graph = connected_graph(APART, "neighbors", 5)
    first, second = graph.nonzero()
    assert csgraph.connected_components(graph)[0] == 1 and np.sum(first // 15 != second // 15) == 4


@pytest.mark.parametrize("kind", ["trees", "neighbors"])
def test_duplicate_rows_stay_connected_at_no_distance(kind):
    distances = csgraph.dijkstra(connected_graph(np.vstack([APART, APART]), kind, 1))
    assert np.isfinite(distances).all() and distances[0, 45] < 1e-12


@pytest.mark.parametrize("scale", [1e-20, 1.0, 1e20])
def test_rows_have_the_perplexity_asked_for(scale):
    rows = conditional_probabilities(scale * cdist(APART, APART, "sqeuclidean"), 0, 7.0)
    np.testing.assert_allclose(np.exp(entr(rows).sum(axis=1)), 7.0, rtol=1e-4)
    assert not rows.diagonal().any()


def test_the_fused_kernel_equals_the_plain_form_across_tiles():
    points, affinities = GENERATOR.normal(size=(300, 4)), joint(GENERATOR.normal(size=(300, 6)))
    kernel = 1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(300)
    forces = (affinities.toarray() - kernel / kernel.sum()) * kernel
    loss, gradient = Divergence(affinities)(points)
    assert affinities.sum() == pytest.approx(1)
    assert loss == pytest.approx(rel_entr(affinities.toarray(), kernel / kernel.sum()).sum())
    np.testing.assert_allclose(gradient, 4 * (np.diag(forces.sum(axis=1)) - forces) @ points, atol=1e-12)


def test_penalties_and_gradient():
    X = GENERATOR.normal(size=(40, 3)) @ GENERATOR.normal(size=(3, 7))
    groups, divergence, weights = (
        correlation_groups(X, 0.6),
        Divergence(joint(X)),
        GENERATOR.normal(size=(7, 2)),
    )
    pairs = [pair for pair in itertools.combinations(range(7), 2) if abs(np.corrcoef(X.T)[pair]) > 0.6]
    norms = np.linalg.norm(weights, axis=1)
    penalties = 0.3 * norms.sum() + 0.2 * sum((norms[first] + norms[second]) ** 2 for first, second in pairs)
    loss, gradient = objective(weights, X, divergence, groups, 0.3, 0.2)
    assert pairs and loss == pytest.approx(divergence(X @ weights)[0] + penalties, rel=1e-3)
    numeric = optimize.approx_fprime(
        weights.ravel(), lambda flat: objective(flat.reshape(7, 2), X, divergence, groups, 0.3, 0.2)[0], 1e-7
    )
    np.testing.assert_allclose(gradient.ravel(), numeric, atol=1e-5)


@pytest.mark.parametrize("graph", ["trees", "neighbors", "euclidean"])
def test_a_planted_manifold_is_recovered_in_any_unit(graph):
    X = np.hstack([1.5 * GENERATOR.normal(size=(400, 12)), make_swiss_roll(400, random_state=0)[0]])
    for scale in (1e-4, 1e3):
        model = UtSNEFS(3, graph=graph).fit(scale * X)
        assert model.converged_ and model.get_support(indices=True).tolist() == [12, 13, 14]


def test_it_says_when_it_samples_or_stops_short():
    X = GENERATOR.normal(size=(200, 6))
    with pytest.warns(ConvergenceWarning, match="2 iterations"):
        assert not UtSNEFS(max_iter=2).fit(X).converged_
    with pytest.warns(UserWarning, match="sample of 50 of the 200 rows"):
        assert UtSNEFS(max_rows=50).fit(X).n_rows_used_ == 50
