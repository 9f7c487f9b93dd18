"""A small compiled forest. One report fits some hundreds, which scikit-learn's would take minutes for.

Its trees are extremely randomised (Geurts, Ernst and Wehenkel, 2006): a node takes the best of a few random
cuts. A cut falls between the values of two of the node's rows, so that outliers do not attract it.
"""

from typing import NamedTuple

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import gather, head, lane_sum, load, splat, store, where_at_most
from subsetlab.compiled.splitting import random_below

_SMALLEST_SPLIT = 6


class Forest(NamedTuple):
    """Arrays with a row for each tree."""

    #: For each node: its feature, or -1 in a leaf; its threshold; and its first child, or its row in ``means``.
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    #: For each leaf, the mean outputs of its rows.
    means: np.ndarray
    #: The training rows, starting with those that the tree learnt from.
    rows: np.ndarray

    @classmethod
    def grow(cls, X: np.ndarray, outputs: np.ndarray, n_trees: int, bag_size: int, seed: int) -> "Forest":
        """Each tree learns from ``bag_size`` rows, drawn without replacement."""
        generator = np.random.default_rng(seed)
        nodes = (n_trees, 2 * bag_size)
        forest = cls(
            np.empty(nodes, np.int32),
            np.empty(nodes, np.float32),
            np.empty(nodes, np.int32),
            np.zeros((n_trees, bag_size, outputs.shape[1]), np.float32),
            np.empty((n_trees, len(X)), np.uint32),
        )
        outputs = np.ascontiguousarray(outputs, np.float32)
        # Each tree's guide is one random mixture of the outputs, so many classes cost no more than two.
        mixtures = generator.standard_normal((n_trees, outputs.shape[1]), np.float32)
        spans = np.empty((2 * bag_size, 2), np.intp)
        state = generator.integers(2**63, size=1, dtype=np.uint64)
        # Lanes run up to 15 places past a node's end.
        rows = np.zeros(len(X) + 16, np.uint32)
        guide, node_guide = np.zeros((2, 1, len(rows)), np.float32)
        columns = np.ascontiguousarray(X.T, np.float32)
        _grow(columns, mixtures, outputs, *forest, (spans, state, rows, guide, node_guide))
        return forest

    def predict(self, X: np.ndarray, voting: np.ndarray | None = None) -> np.ndarray:
        """The mean over the trees; or, for each row, over those that the mask (trees, rows) lets vote."""
        if voting is None:
            voting = np.ones((len(self.means), len(X)), bool)
        sums = np.zeros((len(X), self.means.shape[2]))
        _add_votes(np.ascontiguousarray(X, np.float32), np.ascontiguousarray(voting), *self[:4], sums)
        return sums / voting.sum(axis=0)[:, None]

    def out_of_bag(self) -> np.ndarray:
        """A mask (trees, rows) of the training rows that each tree has not seen."""
        unseen = np.ones(self.rows.shape, bool)
        np.put_along_axis(unseen, self.rows[:, : self.means.shape[1]], False, axis=1)
        return unseen


# Counting references to the arrays in every call would cost more than the arithmetic.
@kernel(error_model="numpy", _nrt=False)
def _grow(
    columns: np.ndarray,
    mixtures: np.ndarray,
    outputs: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    means: np.ndarray,
    all_rows: np.ndarray,
    work: tuple,
) -> None:
    spans, state, rows, guide, node_guide = work
    tries, bag_size, n_rows = int(1 + 2 * np.sqrt(len(columns))), means.shape[1], columns.shape[1]
    for tree in range(len(mixtures)):
        for row in range(n_rows):
            rows[row] = row
        for place in range(bag_size):
            other = place + random_below(state, n_rows - place)
            rows[place], rows[other] = rows[other], rows[place]
            # Not a matrix product, whose rounding depends on the processor.
            mixed = np.float32(0)
            for output in range(outputs.shape[1]):
                mixed += mixtures[tree, output] * outputs[rows[place], output]
            guide[0, rows[place]] = mixed
        spans[0, 0], spans[0, 1] = 0, bag_size
        node, n_nodes, n_leaves = 0, 1, 0
        while node < n_nodes:
            start, end = spans[node, 0], spans[node, 1]
            feature, threshold = -1, np.float32(0)
            if end - start >= _SMALLEST_SPLIT and _copy_guide(guide, rows, start, end, node_guide):
                feature, threshold = _best_cut(columns, node_guide, rows, start, end, tries, state)
            features[tree, node], thresholds[tree, node] = feature, threshold
            if feature < 0:
                for place in range(start, end):
                    for output in range(outputs.shape[1]):
                        means[tree, n_leaves, output] += outputs[rows[place], output] / (end - start)
                children[tree, node] = n_leaves
                n_leaves += 1
            else:
                middle = start
                for index in range(np.uintp(start), np.uintp(end)):
                    row = rows[index]
                    rows[index] = rows[np.uintp(middle)]
                    rows[np.uintp(middle)] = row
                    middle += columns[np.uintp(feature), row] <= threshold
                children[tree, node] = n_nodes
                spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
                spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, end
                n_nodes += 2
            node += 1
        for place in range(n_rows):
            all_rows[tree, place] = rows[place]


@kernel(_nrt=False)
def _copy_guide(guide: np.ndarray, rows: np.ndarray, start: int, end: int, node_guide: np.ndarray) -> bool:
    """Put the guide of a node's rows side by side, less the first row's and padded with zeros. True if it varies."""
    first = splat(guide[0, rows[start]])
    squares = zero = splat(np.float32(0))
    for place in range(start, end, 16):
        values = head(gather(guide, 0, rows, place) - first, end - place, zero)
        store(node_guide, 0, place - start, values)
        squares = squares + values * values
    return lane_sum(squares) > 0


@kernel(error_model="numpy", _nrt=False)
def _best_cut(
    columns: np.ndarray,
    guide: np.ndarray,
    rows: np.ndarray,
    start: int,
    end: int,
    tries: int,
    state: np.ndarray,
) -> tuple[int, np.float32]:
    """The feature and threshold that most lower the squared error of the node's guide; the feature is -1 if none."""
    count = end - start
    sums = zero = splat(np.float32(0))
    for place in range(0, count, 16):
        sums = sums + load(guide, 0, place)
    total = lane_sum(sums)
    best: float | np.float32 = -1.0
    best_feature, best_threshold = -1, np.float32(0)
    for tried in range(4 * tries):
        if tried >= tries and best_feature >= 0:
            break
        feature = random_below(state, len(columns))
        first = second = columns[feature, rows[start + random_below(state, count)]]
        place = start + random_below(state, count)
        for _ in range(count):
            second = columns[feature, rows[place]]
            if second != first:
                break
            place = place + 1 if place + 1 < end else start
        threshold = np.float32(first + (second - first) * (1 + random_below(state, 63)) / 64)
        counts = sums = zero
        for place in range(start, end, 16):
            present = head(splat(np.float32(1)), end - place, zero)
            is_left = where_at_most(gather(columns, feature, rows, place), splat(threshold), present, zero)
            counts = counts + is_left
            sums = sums + is_left * load(guide, 0, place - start)
        left_count, left_sum = lane_sum(counts), lane_sum(sums)
        if 0 < left_count < count:
            gain = left_sum**2 / left_count + (total - left_sum) ** 2 / (count - left_count)
            if gain > best:
                best, best_feature, best_threshold = gain, feature, threshold
    return best_feature, best_threshold


@kernel(_nrt=False)
def _add_votes(
    X: np.ndarray,
    voting: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    means: np.ndarray,
    sums: np.ndarray,
) -> None:
    for tree in range(len(means)):
        for row in range(len(X)):
            if not voting[tree, row]:
                continue
            node = np.uintp(0)
            while features[tree, node] >= 0:
                is_right = X[row, np.uintp(features[tree, node])] > thresholds[tree, node]
                node = np.uintp(children[tree, node] + is_right)
            for output in range(means.shape[2]):
                sums[row, output] += means[tree, children[tree, node], output]
