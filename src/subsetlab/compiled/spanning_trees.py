"""Minimum spanning trees of a dense matrix, along which geodesic distances run."""

import numpy as np

from subsetlab.compiled.cache import kernel


@kernel
def spanning_forest(costs: np.ndarray, tie: float) -> np.ndarray:
    """Prim's algorithm. scipy's would first copy the dense matrix into sparse form, and sort it.

    Costs within ``tie`` of each other are equal, and the one that is met first wins.
    """
    count = len(costs)
    edges, n_edges = np.empty((2, count), np.intp), 0
    cheapest, source, outside = np.full(count, np.inf), np.zeros(count, np.intp), np.ones(count, np.bool_)
    newest = 0
    for _ in range(count - 1):
        outside[newest] = False
        best = -1
        for row in range(count):
            if outside[row]:
                if costs[newest, row] + tie < cheapest[row]:
                    cheapest[row], source[row] = costs[newest, row], newest
                if best < 0 or cheapest[row] + tie < cheapest[best]:
                    best = row
        if cheapest[best] < np.inf:  # in tiny data, earlier trees can use up a row's edges
            edges[0, n_edges], edges[1, n_edges] = source[best], best
            n_edges += 1
        newest = best
    return edges[:, :n_edges]
