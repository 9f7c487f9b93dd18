"""Count the pairs behind Harrell's concordance in n log n steps, where comparing all pairs takes n²."""

import numpy as np

from subsetlab.compiled.cache import kernel


@kernel
def _count_below(tree: np.ndarray, rank: int) -> int:
    count = 0
    while rank > 0:
        count += tree[rank]
        rank -= rank & -rank
    return count


@kernel
def concordant_pairs(events: np.ndarray, times: np.ndarray, ranks: np.ndarray) -> tuple[float, int]:
    """How many pairs are ranked right, where a tie counts half, and how many can be compared.

    The rows come from the latest time to the earliest, and at one time the censored ones first. ``ranks`` are those
    of the risks, from 0. A Fenwick tree counts the ranks of the rows that outlast the present one.
    """
    tree = np.zeros(len(ranks) + 1, np.int64)
    concordant, comparable, n_later = 0.0, 0, 0
    for row in range(len(ranks)):
        if not events[row]:
            continue
        while not (events[n_later] and times[n_later] == times[row]):
            node = ranks[n_later] + 1
            while node < len(tree):
                tree[node] += 1
                node += node & -node
            n_later += 1
        concordant += (_count_below(tree, ranks[row]) + _count_below(tree, ranks[row] + 1)) / 2
        comparable += n_later
    return concordant, comparable
