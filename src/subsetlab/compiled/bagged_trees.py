"""A compiled random forest that yields out-of-bag votes and stores no tree.

It follows scikit-learn's defaults (Gini, bootstrap, √d features a split, full depth) but for one thing:
a node of more than 32 rows tries 32 of its own values as thresholds, not all. That replaces sorting by
vector comparisons. Unlike fixed bins it can still separate any two rows, so small subsets are not smoothed.
"""

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, largest, load, splat, store, where_at_most
from subsetlab.compiled.splitting import partition, random_below


@kernel(error_model="numpy")
def grow_forest(
    columns: np.ndarray, y: np.ndarray, seeds: np.ndarray, min_split: int
) -> tuple[np.ndarray, np.ndarray]:
    """Out-of-bag votes (rows, classes), and each column's summed fall in impurity.

    ``columns`` is float32 of shape (features, rows); ``y`` is sorted. Splits keep the order of rows, so
    each class stays one run of a node's rows. There is one seed a tree. A node with fewer than ``min_split``
    distinct rows is a leaf, and votes with its shares of the classes.
    """
    n_features, n_rows = columns.shape
    n_classes = y[-1] + 1
    votes, importances = np.zeros((n_rows, n_classes)), np.zeros(n_features)
    rows = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    runs = np.empty(n_classes, np.intp), np.empty(n_classes, np.float32)
    floats = np.empty(n_rows, np.float32), aligned(2, 32, np.float32)
    integers = np.arange(n_features), np.empty((n_rows + 1, 4), np.intp), np.empty(1, np.uint64)
    _grow(columns, y, seeds, min_split, votes, importances, rows + runs + floats + integers)
    return votes, importances


# Counting references to the arrays in every inlined call would cost more than the arithmetic.
@kernel(error_model="numpy", _nrt=False)
def _grow(
    columns: np.ndarray,
    y: np.ndarray,
    seeds: np.ndarray,
    min_split: int,
    votes: np.ndarray,
    importances: np.ndarray,
    work: tuple,
) -> None:
    bag, out, spare, run_ends, run_weights, weights, scratch, features, pending, state = work
    n_features, n_rows = columns.shape
    tries = max(1, int(np.sqrt(n_features)))
    for seed in seeds:
        state[0] = seed
        weights[:] = 0
        for _ in range(n_rows):
            weights[random_below(state, n_rows)] += 1
        n_bag = n_out = 0
        for row in range(n_rows):
            bag[n_bag] = out[n_out] = row
            n_bag += weights[row] > 0
            n_out += weights[row] == 0
        _push(pending, 0, 0, n_bag, 0, n_out)
        depth = 1
        while depth:
            depth -= 1
            start, end = pending[depth, 0], pending[depth, 1]
            out_start, out_end = pending[depth, 2], pending[depth, 3]
            if out_start == out_end:
                continue  # no vote depends on this branch
            label = y[bag[start]]
            if label == y[bag[end - 1]]:
                for place in range(out_start, out_end):
                    votes[out[np.uintp(place)], label] += 1.0
                continue
            n_runs, total, squares, place = 0, 0.0, 0.0, start
            while place < end:
                label, weight = y[bag[place]], np.float32(0)
                while place < end and y[bag[np.uintp(place)]] == label:
                    weight += weights[bag[np.uintp(place)]]
                    place += 1
                run_ends[n_runs], run_weights[n_runs] = place, weight
                n_runs, total, squares = n_runs + 1, total + float(weight), squares + float(weight * weight)

            best, best_feature, threshold = np.float32(0), -1, np.float32(0)
            for tried in range(n_features if end - start >= min_split else 0):
                # As in scikit-learn, a constant feature uses up a try, but one that varies must be found.
                if tried >= tries and best_feature >= 0:
                    break
                pick = tried + random_below(state, n_features - tried)
                feature = features[pick]
                features[pick], features[tried] = features[tried], feature
                _draw_thresholds(columns, feature, bag, start, end, state, scratch)
                score = _score(columns, feature, bag, weights, start, run_ends, run_weights, n_runs, scratch)
                if score > best:
                    lane = 0
                    while scratch[1, lane] != score:
                        lane += 1
                    best, best_feature, threshold = score, feature, scratch[0, lane]

            if best_feature < 0:  # too few rows, or equal rows of different classes
                for run in range(n_runs):
                    for place in range(out_start, out_end):
                        votes[out[place], y[bag[run_ends[run] - 1]]] += run_weights[run] / total
                continue
            importances[best_feature] += best - squares / total
            middle = partition(columns, best_feature, threshold, bag, start, end, spare)
            above = np.float32(np.inf)
            for place in range(middle, end):
                above = min(above, columns[best_feature, bag[np.uintp(place)]])
            halfway = (np.float64(threshold) + above) / 2
            out_middle = partition(columns, best_feature, halfway, out, out_start, out_end, spare)
            _push(pending, depth, start, middle, out_start, out_middle)
            _push(pending, depth + 1, middle, end, out_middle, out_end)
            depth += 2


@kernel(inline="always")
def _push(pending: np.ndarray, depth: int, start: int, end: int, out_start: int, out_end: int) -> None:
    pending[depth, 0], pending[depth, 1] = start, end
    pending[depth, 2], pending[depth, 3] = out_start, out_end


@kernel(inline="always")
def _draw_thresholds(
    columns: np.ndarray,
    feature: int,
    bag: np.ndarray,
    start: int,
    end: int,
    state: np.ndarray,
    into: np.ndarray,
) -> None:
    count = end - start
    if count <= 32:
        store(into, 0, 0, splat(np.float32(np.inf)))
        store(into, 0, 16, splat(np.float32(np.inf)))
        for lane in range(count):
            into[0, lane] = columns[feature, bag[np.uintp(start + lane)]]
        return
    offset = random_below(state, count)
    for lane in range(32):
        into[0, lane] = columns[feature, bag[np.uintp(start + ((offset + lane * count) >> 5))]]
    if into[0, 0] == into[0, 31]:
        # One value may fill the sample and hide the rare ones. Add the smallest, and the next below it.
        common, smallest, below = into[0, 0], into[0, 0], np.float32(-np.inf)
        for place in range(start, end):
            value = columns[feature, bag[np.uintp(place)]]
            smallest, below = min(smallest, value), max(below, value if value < common else below)
        into[0, 30], into[0, 31] = smallest, max(below, smallest)


@kernel(inline="always", error_model="numpy")
def _score(
    columns: np.ndarray,
    feature: int,
    bag: np.ndarray,
    weights: np.ndarray,
    start: int,
    run_ends: np.ndarray,
    run_weights: np.ndarray,
    n_runs: int,
    scratch: np.ndarray,
) -> float:
    """Σ count² / size over both sides, which rises as Gini impurity falls, for 32 thresholds; 0 if no split."""
    low, high, zero = load(scratch, 0, 0), load(scratch, 0, 16), splat(np.float32(0))
    total = low_size = high_size = low_left = high_left = low_right = high_right = zero
    for run in range(n_runs):
        low_count = high_count = zero
        for place in range(start, run_ends[run]):
            row = bag[np.uintp(place)]
            value, weight = splat(columns[feature, row]), splat(weights[row])
            low_count = low_count + where_at_most(value, low, weight, zero)
            high_count = high_count + where_at_most(value, high, weight, zero)
        start, whole = run_ends[run], splat(run_weights[run])
        total, low_size, high_size = total + whole, low_size + low_count, high_size + high_count
        low_left, high_left = low_left + low_count * low_count, high_left + high_count * high_count
        low_right = low_right + (whole - low_count) * (whole - low_count)
        high_right = high_right + (whole - high_count) * (whole - high_count)
    low = where_at_most(total, low_size, zero, low_left / low_size + low_right / (total - low_size))
    high = where_at_most(total, high_size, zero, high_left / high_size + high_right / (total - high_size))
    store(scratch, 1, 0, low)
    store(scratch, 1, 16, high)
    return largest(where_at_most(low, high, high, low))
