"""Compiled k-means from a float32 matrix of distances, at a cost that does not grow with the columns.

The squared distance from a row to a cluster's mean is its mean squared distance to the members, less
half of the members' own. So a row that changes its cluster updates two rows of sums, and no centre is kept.
"""

import numpy as np

from subsetlab.compiled.cache import kernel
from subsetlab.compiled.lanes import aligned, head, lane_sum, load, multiply_add, splat, store, where_at_most


@kernel
def starting_rows(distances: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Greedy k-means++, as in scikit-learn: of several rows drawn for a centre, the best is kept."""
    n_rows = len(distances)
    rows = np.empty(len(draws), np.intp)
    rows[0] = int(draws[0, 0] * n_rows)
    closest = distances[rows[0] : rows[0] + 1] ** 2
    cumulative = np.empty(n_rows)
    for place in range(1, len(draws)):
        total, previous = 0.0, rows[place - 1]
        for row in range(n_rows):
            closest[0, row] = min(closest[0, row], distances[previous, row] ** 2)
            total += closest[0, row]
            cumulative[row] = total
        best = np.float32(np.inf)
        for draw in draws[place]:
            candidate = min(np.searchsorted(cumulative, draw * total), n_rows - 1)
            sums = zero = splat(np.float32(0))
            for start in range(0, n_rows, 16):
                distance, before = load(distances, candidate, start), load(closest, 0, start)
                square = distance * distance
                sums = sums + head(where_at_most(square, before, square, before), n_rows - start, zero)
            potential = lane_sum(sums)
            if potential < best:
                best, rows[place] = potential, candidate
    return rows


def kmeans(distances: np.ndarray, starts: list[np.ndarray]) -> np.ndarray:
    """Labels after Lloyd's iterations from each set of starting rows. The matrix is padded to a multiple of 64."""
    labels = np.array([_nearest_start(distances, rows) for rows in starts])
    sums, sizes = cluster_sums(distances, labels, np.array([len(rows) for rows in starts]), True)
    for run, rows in enumerate(starts):
        _lloyd(distances, labels[run], sums[run, : len(rows)], sizes[run])
    return labels


@kernel
def cluster_sums(
    distances: np.ndarray, labels: np.ndarray, counts: np.ndarray, squared: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each labelling and cluster: every row's summed distance to the members, and how many they are.

    All labellings use a strip of 64 columns while it is in the cache, so the matrix is fetched only once.
    """
    (n_runs, n_rows), width, most = labels.shape, distances.shape[1], counts.max()
    members, sizes = np.empty((n_runs, most, n_rows), np.uint32), np.zeros((n_runs, most), np.intp)
    for run in range(n_runs):
        for row, cluster in enumerate(labels[run]):
            members[run, cluster, sizes[run, cluster]] = row
            sizes[run, cluster] += 1
    sums, zero = aligned(n_runs * most, width, np.float32), splat(np.float32(0))
    sums[:] = 0
    # Sums of 32 rows at a time keep float32's rounding error near 1e-7, which only the silhouette needs.
    step = n_rows if squared else 32
    for start in range(0, width, 64):
        for run in range(n_runs):
            for cluster in range(counts[run]):
                size, line = sizes[run, cluster], run * most + cluster
                for first in range(0, size, step):
                    a = b = c = d = zero
                    for place in range(first, min(first + step, size)):
                        row = members[run, cluster, np.uintp(place)]
                        p, q = load(distances, row, start), load(distances, row, start + 16)
                        r, s = load(distances, row, start + 32), load(distances, row, start + 48)
                        if squared:
                            a, b = multiply_add(p, p, a), multiply_add(q, q, b)
                            c, d = multiply_add(r, r, c), multiply_add(s, s, d)
                        else:
                            a, b, c, d = a + p, b + q, c + r, d + s
                    for offset, lanes in ((0, a), (16, b), (32, c), (48, d)):
                        store(sums, line, start + offset, lanes + load(sums, line, start + offset))
    return sums.reshape(n_runs, most, width), sizes


@kernel
def _nearest_start(distances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    (n_rows, width), count = distances.shape, len(rows)
    squares, nearest = aligned(count, width, np.float32), aligned(1, width, np.float32)
    for cluster in range(count):
        for row in range(width):
            squares[cluster, row] = distances[rows[cluster], row] ** 2
    _assign(squares, np.ones(count, np.float32), np.zeros(count, np.float32), nearest)
    return nearest[0, :n_rows].astype(np.int32)


@kernel(error_model="numpy")
def _lloyd(distances: np.ndarray, labels: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> None:
    count, nearest = len(sums), aligned(1, sums.shape[1], np.float32)
    scales, offsets = np.empty(count, np.float32), np.empty(count, np.float32)
    # The labels as floats, for lanes. The padding belongs to no cluster.
    marks = np.full((1, sums.shape[1]), -1, np.float32)
    for _ in range(300):
        for row in range(len(labels)):
            marks[0, row] = labels[row]
        for cluster in range(count):
            within = _sum_over_members(sums, cluster, marks)
            size = float(sizes[cluster])
            scales[cluster], offsets[cluster] = (1 / size, within / (2 * size**2)) if size else (0.0, -np.inf)
        _assign(sums, scales, offsets, nearest)
        if not _move(distances, nearest, labels, sums, sizes):
            break


@kernel(inline="always")
def _sum_over_members(sums: np.ndarray, cluster: int, marks: np.ndarray) -> float:
    total = zero = splat(np.float32(0))
    for start in range(0, sums.shape[1], 16):
        gap = load(marks, 0, start) - splat(np.float32(cluster))
        total = total + where_at_most(gap * gap, zero, load(sums, cluster, start), zero)
    return lane_sum(total)


@kernel
def _move(
    distances: np.ndarray, nearest: np.ndarray, labels: np.ndarray, sums: np.ndarray, sizes: np.ndarray
) -> bool:
    """Move rows to their nearest clusters; returns whether any moved."""
    moved = False
    for row in range(len(labels)):
        new, old = np.int32(nearest[0, row]), labels[row]
        if new != old:
            labels[row], moved = new, True
            sizes[new] += 1
            sizes[old] -= 1
            for start in range(0, distances.shape[1], 16):
                distance = load(distances, row, start)
                store(sums, new, start, load(sums, new, start) + distance * distance)
                store(sums, old, start, load(sums, old, start) - distance * distance)
    return moved


@kernel
def _assign(sums: np.ndarray, scales: np.ndarray, offsets: np.ndarray, nearest: np.ndarray) -> None:
    for start in range(0, sums.shape[1], 16):
        best, label = splat(np.float32(np.inf)), splat(np.float32(0))
        for cluster in range(len(scales)):
            scale, offset = splat(scales[cluster]), splat(-offsets[cluster])
            distance = multiply_add(load(sums, cluster, start), scale, offset)
            label = where_at_most(best, distance, label, splat(np.float32(cluster)))
            best = where_at_most(best, distance, best, distance)
        store(nearest, 0, start, label)
