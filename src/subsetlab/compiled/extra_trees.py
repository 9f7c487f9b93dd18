"""Compiled extremely randomised trees that yield each column's importance and store no tree.

They follow Geurts, Ernst and Wehenkel (2006): every tree sees all rows, and a node takes the best of a few
columns, each cut at one random threshold. One kernel serves classes and numbers. A row adds its weighted
value to one output, which is its class or, for a number, the only one; the fall in squared error is then the
fall in Gini impurity or in variance.
"""

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import (
    aligned,
    gather,
    head,
    lane_sum,
    largest,
    load,
    padded,
    smallest,
    splat,
    store,
    where_at_most,
)
from subsetlab.compiled.splitting import partition

# The lines that hold a node's rows side by side: their weights, their weighted values, and one column's cells.
_WEIGHTS, _WEIGHTED, _CELLS = range(3)
# The whole table's third line holds the plain values instead.
_VALUES = 2
# As a threshold, this lets every row count.
_ALL = np.float32(np.inf)


@kernel(error_model="numpy")
def tree_importances(
    columns: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    n_trees: int,
    tries: int,
    smallest_node: int,
    generator: np.random.Generator,
) -> np.ndarray:
    """Each column's summed fall in squared error, over trees that split nodes of ``smallest_node`` rows or more.

    ``columns`` is float32 of shape (features, rows). ``outputs`` is sorted. Splits keep the order of rows, so
    each output stays one run of a node's rows, and its sum needs no scattered writes.
    """
    n_features, n_rows = columns.shape
    importances = np.zeros(n_features)
    features = np.arange(n_features)
    # Lanes run up to 15 places past a node's end.
    rows = np.zeros(n_rows + 16, np.uint32)
    spare = np.empty(n_rows, np.uint32)
    run_ends = np.empty(n_rows, np.intp)
    run_sums = np.empty(n_rows)
    whole = np.empty((3, n_rows), np.float32)
    for row in range(n_rows):
        whole[_VALUES, row] = values[row]
        whole[_WEIGHTS, row] = weights[row]
        whole[_WEIGHTED, row] = weights[row] * values[row]
    node = aligned(3, padded(n_rows + 16, 16), np.float32)
    node[:] = 0
    pending = np.empty((n_rows + 1, 2), np.intp)
    for _ in range(n_trees):
        for row in range(n_rows):
            rows[row] = row
        pending[0, 0], pending[0, 1] = 0, n_rows
        depth = 1
        while depth:
            depth -= 1
            start, end = pending[depth, 0], pending[depth, 1]
            count = end - start
            if count < smallest_node:
                continue

            n_runs = _find_runs(outputs, rows, start, count, run_ends)
            if n_runs == 1:
                low, high = _copy(whole, _VALUES, rows, start, count, node, _CELLS)
                if low == high:
                    continue
            _copy(whole, _WEIGHTS, rows, start, count, node, _WEIGHTS)
            _copy(whole, _WEIGHTED, rows, start, count, node, _WEIGHTED)
            total = _sum(node, _WEIGHTS, 0, count, _ALL)
            unsplit, run_start = 0.0, 0
            for run in range(n_runs):
                run_sums[run] = _sum(node, _WEIGHTED, run_start, run_ends[run], _ALL)
                unsplit += run_sums[run] ** 2 / total
                run_start = run_ends[run]

            best, best_feature, best_threshold = -1.0, -1, np.float32(0)
            for tried in range(n_features):
                # A constant column uses up a try, but one that varies must be found.
                if tried >= tries and best_feature >= 0:
                    break
                pick = tried + int(generator.random() * (n_features - tried))
                feature = features[pick]
                features[pick], features[tried] = features[tried], feature
                low, high = _copy(columns, feature, rows, start, count, node, _CELLS)
                threshold = np.float32(low + generator.random() * (high - low))
                if threshold >= high:
                    continue
                gain = max(_explained(node, threshold, run_ends, run_sums, n_runs, total) - unsplit, 0.0)
                if gain > best:
                    best, best_feature, best_threshold = gain, feature, threshold
            if best_feature < 0:
                continue

            importances[best_feature] += best
            middle = partition(columns, best_feature, best_threshold, rows, start, end, spare)
            pending[depth, 1] = middle
            pending[depth + 1, 0], pending[depth + 1, 1] = middle, end
            depth += 2
    return importances


# Counting references to the arrays in every call would cost more than the arithmetic.
@kernel(_nrt=False)
def _find_runs(outputs: np.ndarray, rows: np.ndarray, start: int, count: int, run_ends: np.ndarray) -> int:
    """Write where the run of each output ends among a node's rows, and return how many there are."""
    n_runs, previous = 0, outputs[rows[start]]
    if previous != outputs[rows[start + count - 1]]:
        for place in range(count):
            output = outputs[rows[np.uintp(start + place)]]
            run_ends[np.uintp(n_runs)] = place
            n_runs += output != previous
            previous = output
    run_ends[n_runs] = count
    return n_runs + 1


@kernel(_nrt=False, forceinline=True)
def _copy(
    table: np.ndarray, line: int, rows: np.ndarray, start: int, count: int, node: np.ndarray, into: int
) -> tuple[float, float]:
    """Copy a node's cells of one line of the table side by side; return the smallest and the largest."""
    low = high = first = splat(table[line, rows[start]])
    for place in range(0, count, 16):
        cells = gather(table, line, rows, start + place)
        cells = head(cells, count - place, first)
        store(node, into, place, cells)
        low = where_at_most(low, cells, low, cells)
        high = where_at_most(high, cells, cells, high)
    return smallest(low), largest(high)


@kernel(_nrt=False, forceinline=True)
def _sum(node: np.ndarray, line: int, start: int, end: int, threshold: float) -> float:
    """The sum of a line, over the places from ``start`` to ``end`` whose cell is at most the threshold."""
    sums = zero = splat(np.float32(0))
    for place in range(start, end, 16):
        terms = head(load(node, line, place), end - place, zero)
        sums = sums + where_at_most(load(node, _CELLS, place), splat(threshold), terms, zero)
    return np.float64(lane_sum(sums))


@kernel(error_model="numpy", _nrt=False, forceinline=True)
def _explained(
    node: np.ndarray, threshold: float, run_ends: np.ndarray, run_sums: np.ndarray, n_runs: int, total: float
) -> float:
    """The weighted sum of squares that the means on both sides of the threshold explain."""
    left_squares = right_squares = 0.0
    start = 0
    for run in range(n_runs):
        left_sum = _sum(node, _WEIGHTED, start, run_ends[run], threshold)
        left_squares += left_sum**2
        right_squares += (run_sums[run] - left_sum) ** 2
        start = run_ends[run]
    left_weight = _sum(node, _WEIGHTS, 0, start, threshold)
    right_weight = max(total - left_weight, 1e-6 * total)
    return left_squares / left_weight + right_squares / right_weight
