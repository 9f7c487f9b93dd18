"""What the three kinds of tree share. They are different algorithms, each the fastest for its one job.

``bagged_trees`` votes on rows that are out of the bag, ``extra_trees`` weighs the columns, and
``predicting_trees`` keeps its trees to predict new rows.
"""

import numpy as np

from subsetlab.compiled.cache import kernel


@kernel(inline="always")
def random_below(state: np.ndarray, bound: int) -> np.intp:
    """A random integer below ``bound``, from the high bits of a 64-bit congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.intp(((state[0] >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


# Counting references to the arrays in every call would cost more than the arithmetic.
@kernel(_nrt=False, forceinline=True)
def partition(
    columns: np.ndarray,
    feature: int,
    threshold: float,
    rows: np.ndarray,
    start: int,
    end: int,
    spare: np.ndarray,
) -> int:
    """Move the rows at or below the threshold to the front, in order, and return where they end."""
    left, right = start, 0
    for place in range(start, end):
        row = rows[np.uintp(place)]
        is_left = columns[feature, row] <= threshold
        rows[np.uintp(left)] = spare[np.uintp(right)] = row
        left += is_left
        right += not is_left
    for place in range(right):
        rows[np.uintp(left + place)] = spare[place]
    return left
