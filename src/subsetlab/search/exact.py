"""Proven fronts of least-squares losses by branch and bound, and a lower bound where that is out of reach."""

import math

import numpy as np

from subsetlab.compiled.branch_and_bound import branch_and_bound
from subsetlab.objectives import LeastSquaresLoss
from subsetlab.search.archive import Archive
from subsetlab.search.rank_one import greedy_front

MAX_SUBSETS = 5e9
MAX_COLUMNS = 2000


def exact_search(archive: Archive, loss: LeastSquaresLoss) -> None:
    """Find the best subset of every size. A branch is cut if all its columns together cannot win."""
    largest = min(archive.max_size, 33)  # 2³³ subsets are past the limit already
    n_subsets = sum(math.comb(loss.n_features, size) for size in range(1, largest + 1))
    if n_subsets > MAX_SUBSETS or loss.n_features > MAX_COLUMNS:
        raise ValueError(
            f"An exact search covers at most {MAX_SUBSETS:.0e} subsets of {MAX_COLUMNS} columns; sizes up to "
            f"{archive.max_size} of {loss.n_features} columns are more. Lower max_features."
        )
    # With the useful columns first, later branches lack them, and their bounds bite.
    head = greedy_front(archive, loss)
    order = np.array(head + [column for column in np.flatnonzero(loss.varies) if column not in head])
    best = archive.best_losses[: len(head) + 1].copy()
    members = np.full((len(best), len(best)), -1)
    cross = loss.cross[order]
    archive.evaluations += branch_and_bound(loss.gram[np.ix_(order, order)], cross @ cross.T, best, members)
    for size in np.flatnonzero(members[:, 0] >= 0):
        archive.offer(order[members[size, :size]], max(best[size], 0.0))


def spectral_bound(loss: LeastSquaresLoss, sizes: np.ndarray) -> np.ndarray:
    """No k columns explain more than the target's own top k directions."""
    explained = np.cumsum(np.linalg.svd(loss.target, compute_uv=False) ** 2)
    return np.maximum(1 - explained[np.minimum(sizes, len(explained)) - 1], 0.0)
