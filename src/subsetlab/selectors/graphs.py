"""Graphs over the rows, shared by the manifold methods."""

import contextlib
from numbers import Integral

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackNoConvergence, eigsh
from sklearn.utils import check_scalar

from subsetlab.basics import preprocessing
from subsetlab.basics.preprocessing import center
from subsetlab.compiled.neighbors import DISTANCE_TIE, nearest_neighbors
from subsetlab.compiled.spanning_trees import spanning_forest
from subsetlab.names import check_name
from subsetlab.selectors.sharing import shared


def unit_scale(X: np.ndarray, standardize: bool = False) -> np.ndarray:
    """Centre, and divide all columns by one number so that rows have a mean squared length of 1.

    Penalty weights then mean the same in any unit, while the columns keep their relative scales.
    With ``standardize``, the columns first get equal variance.
    """
    check_scalar(standardize, "standardize", (bool, np.bool_))
    X = preprocessing.standardize(X) if standardize else center(X)
    return X / np.sqrt(np.vdot(X, X) / len(X))


@shared
def neighbor_graph(X: np.ndarray, n_neighbors: int, width: float | None = 1.0) -> sparse.csr_array:
    """Join two rows if either is among the other's nearest; no self-loops, and ties go to the lower index.

    Weights are ``exp(-d² / (width · mean d²))`` over the edges, or 1 if ``width`` is None.
    """
    check_scalar(n_neighbors, "n_neighbors", Integral, min_val=1)
    neighbors, distances = nearest_neighbors(X, n_neighbors)
    weights = np.ones_like(distances)
    if width is not None and distances.any():
        # The floor keeps an outlier attached, so that no degree is 0.
        weights = np.maximum(np.exp(-distances / (width * distances.mean())), 1e-8)
    starts = np.arange(0, neighbors.size + 1, n_neighbors)
    directed = sparse.csr_array((weights.ravel(), neighbors.ravel(), starts), shape=(len(X), len(X)))
    return directed.maximum(directed.T)


@shared
def spectral_embedding(graph: sparse.csr_array, count: int, X: np.ndarray) -> np.ndarray:
    """The ``count`` lowest non-trivial solutions of ``L f = λ D f``, with ``fᵀ D f = 1``.

    With several components, any basis of their indicators solves it at λ = 0. We take the one along which
    the components' means in ``X`` differ most, which does not depend on the order of the rows.
    """
    degrees = graph.sum(axis=1)
    roots = np.sqrt(degrees)
    n_parts, part_of = csgraph.connected_components(graph, directed=False)
    unit = roots / np.sqrt(np.bincount(part_of, degrees))[part_of]
    indicators = sparse.csr_array((unit, (np.arange(len(X)), part_of)))
    means = indicators.T @ (roots[:, None] * (X - degrees @ X / degrees.sum()))
    trivial = indicators.T @ roots / np.linalg.norm(roots)
    principal = np.linalg.svd(means, full_matrices=False)[0]
    basis = np.linalg.qr(np.column_stack([trivial, principal, np.eye(n_parts, count)]))[0]
    vectors = list((indicators @ basis[:, 1 : count + 1]).T)

    wanted, found = count - len(vectors), []
    normalized = (graph / roots[:, None] / roots).tocsr()
    for part in range(n_parts if wanted else 0):
        rows = np.flatnonzero(part_of == part)
        block, some = normalized[rows][:, rows], min(wanted + 1, len(rows))
        values, solutions = _largest_eigenpairs(block, some)
        non_trivial = zip(values[:-1], solutions.T[:-1], strict=True)
        found += [(value, rows, solution) for value, solution in non_trivial]
    for _, rows, solution in sorted(found, key=lambda entry: -entry[0])[:wanted]:
        vectors.append(np.bincount(rows, solution, len(X)))
    return np.column_stack(vectors) / roots[:, None]


def _largest_eigenpairs(matrix: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    size = matrix.shape[0]
    if size > max(300, 4 * count):
        # The iteration cannot separate the all but equal eigenvalues of a graph that barely holds together.
        with contextlib.suppress(ArpackNoConvergence):
            return eigsh(matrix, count, which="LA", v0=np.random.default_rng(0).random(size))
    # LAPACK's solver for only some eigenvalues can fail where many are equal, as copies of rows make them.
    values, vectors = linalg.eigh(matrix.toarray(), driver="evd", overwrite_a=True)
    return values[-count:], vectors[:, -count:]


def connected_graph(X: np.ndarray, kind: str, k: int) -> sparse.csr_array:
    """A connected graph whose weights are Euclidean distances.

    ``"trees"`` is the union of k edge-disjoint minimum spanning trees, which is k-edge-connected.
    ``"neighbors"`` is the k-nearest-neighbour graph, its components joined by their shortest bridges.
    """
    check_name(kind, ("trees", "neighbors"), "graph")
    check_scalar(k, "k", Integral, min_val=1)
    X = center(X)
    squared = squared_distances(X, slice(None))
    tie = DISTANCE_TIE * np.vdot(X, X) / len(X)
    pairs = []
    if kind == "neighbors":
        pairs.append(np.array(neighbor_graph(X, k, None).nonzero()))
        squared[tuple(pairs[0])] = -1.0  # free, so that the tree adds only the bridges
    for _ in range(k if kind == "trees" else 1):
        pairs.append(tree := spanning_forest(squared, tie))
        squared[tree[0], tree[1]] = squared[tree[1], tree[0]] = np.inf
    first, second = np.unique(np.sort(np.hstack(pairs), axis=0), axis=1)
    # Equal rows are 0 apart, which a sparse graph would read as no edge.
    lengths = np.maximum(np.linalg.norm(X[first] - X[second], axis=1), 1e-100)
    upper = sparse.csr_array((lengths, (first, second)), shape=squared.shape)
    return upper + upper.T


def squared_distances(X: np.ndarray, rows: slice) -> np.ndarray:
    """From some rows of a centred matrix to all."""
    norms = np.einsum("ij,ij->i", X, X)
    distances = X[rows] @ X.T
    distances *= -2
    distances += norms[rows, None]
    distances += norms
    return np.maximum(distances, 0, out=distances)
