"""Predict each row from its neighbours, in columns that are added one at a time."""

from typing import Any

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, lane_sum, load, splat, store, where_at_most

#: As many as there are float32 lanes.
BUCKETS = 16
#: The squared distance to what must never be a neighbour.
FAR = np.float32(1e30)


@kernel
def add_column(distances: np.ndarray, columns: np.ndarray, column: int, grown: np.ndarray) -> None:
    """Write the squared distances with one more column into ``grown``."""
    for row in range(len(distances)):
        own = splat(columns[column, row])
        for other in range(0, distances.shape[1], BUCKETS):
            gaps = load(columns, column, other) - own
            store(grown, row, other, load(distances, row, other) + gaps * gaps)


@kernel(error_model="numpy")
def neighbor_means(distances: np.ndarray, columns: np.ndarray, column: int, values: np.ndarray) -> np.ndarray:
    """For each row, the mean of the other rows' values, weighted by how far within a radius they lie.

    Sorting for the k-th neighbour would cost most of the time. So the rows are dealt into buckets, and the
    radius comes from the nearest row of each. It then holds a few dozen rows, however dense they lie.
    """
    n_rows, width = distances.shape
    means = np.zeros(n_rows)
    squares = aligned(1, width, np.float32)
    zero = splat(np.float32(0))
    for row in range(n_rows):
        own, nearest = splat(columns[column, row]), splat(FAR)
        for other in range(0, width, BUCKETS):
            gaps = load(columns, column, other) - own
            square = load(distances, row, other) + gaps * gaps
            store(squares, 0, other, square)
            nearest = where_at_most(square, nearest, square, nearest)
        radius = splat(_radius(nearest))

        weight_sums = value_sums = zero
        for other in range(0, width, BUCKETS):
            weights = radius - load(squares, 0, other)
            weights = where_at_most(weights, zero, zero, weights)
            weight_sums = weight_sums + weights
            value_sums = value_sums + weights * load(values, 0, other)
        means[row] = lane_sum(value_sums) / lane_sum(weight_sums)
    return means


@kernel(error_model="numpy", inline="always")
def _radius(nearest: Any) -> np.float32:
    """The mean of the buckets' squared distances plus their mean deviation, and a little more for ties."""
    zero, far = splat(np.float32(0)), splat(FAR)
    # With few rows, some buckets are empty.
    filled = where_at_most(far, nearest, zero, splat(np.float32(1)))
    count = lane_sum(filled)
    mean = lane_sum(filled * nearest) / count
    gaps = filled * (nearest - splat(mean))
    deviation = lane_sum(where_at_most(gaps, zero, zero - gaps, gaps)) / count
    return np.float32(1.0001 * mean + deviation + 1e-3)
