"""How well the kept columns stand in for the others: each alone, and all together."""

from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.basics.preprocessing import dense, moments, without_gaps
from subsetlab.heldout.ridge_forest import PENALTIES
from subsetlab.select.coding import Candidates, centered

#: So many kept columns are compared with so many dropped ones at once, which bounds the memory.
_KEPT_BATCH, _DROPPED_BATCH = 100, 20_000


def stand_ins(candidates: Candidates, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place of each candidate's stand-in, and their correlation.

    Between two columns of numbers that is Pearson's, to which a row with a gap adds nothing. With a category it
    has no sign: it is the root of the share of the column that its stand-in explains, less what chance explains.
    That is the correlation ratio for a number, and close to Cramér's V for two categories.
    """
    nearest, correlations = np.arange(candidates.count), np.ones(candidates.count)
    dropped = np.setdiff1d(nearest, kept)
    for start in range(0, len(dropped), _DROPPED_BATCH):
        batch = dropped[start : start + _DROPPED_BATCH]
        nearest[batch], correlations[batch] = _nearest(candidates.only(np.union1d(kept, batch)), kept, batch)
    return nearest, correlations


def _nearest(candidates: Candidates, kept: np.ndarray, dropped: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_rows = candidates.numbers.shape[0]
    basis, places = _unit_columns(candidates)
    means = np.ravel(basis.sum(axis=0)) / np.sqrt(n_rows)
    owners = sparse.csr_array((np.ones(len(places)), (places, np.arange(len(places)))))
    is_number = np.isin(np.arange(places.max() + 1), candidates.number_places)
    freedom = np.where(is_number, 1, np.bincount(places) - 1)

    best, links = np.full(len(dropped), kept[0]), np.zeros(len(dropped))
    for batch in np.split(kept, np.arange(_KEPT_BATCH, len(kept), _KEPT_BATCH)):
        columns = np.flatnonzero(np.isin(places, batch))
        products = basis.T @ dense(basis[:, columns]) - np.outer(means, means[columns])
        batch_owners = owners[batch][:, columns].T
        explained = owners[dropped] @ products**2 @ batch_owners / np.maximum(freedom[dropped], 1)[:, None]
        by_chance = freedom[batch] / n_rows
        unsigned = np.sqrt(np.clip((explained - by_chance) / (1 - by_chance), 0, 1))
        signed = np.clip(owners[dropped] @ products @ batch_owners, -1, 1)
        found = np.where(np.outer(is_number[dropped], is_number[batch]), signed, unsigned)
        nearest = np.abs(found).argmax(axis=1)
        strongest = found[np.arange(len(dropped)), nearest]
        is_closer = np.abs(strongest) > np.abs(links)
        best[is_closer] = batch[nearest[is_closer]]
        links[is_closer] = strongest[is_closer]
    return best, links


def _unit_columns(candidates: Candidates) -> tuple[Any, np.ndarray]:
    """Each number, with unit length once it is centred, and a 0/1 column of unit length for each category's value.

    Also returns the candidate of each. A dense number is centred here, so that a gap can take the mean.
    """
    places = [candidates.number_places]
    numbers = candidates.numbers
    numbers = without_gaps(numbers) if sparse.issparse(numbers) else centered(numbers)
    squares = numbers.shape[0] * moments(numbers)[1]
    blocks = [numbers * np.where(squares > 0, squares, np.inf) ** -0.5]
    for place, codes in candidates.categories.items():
        _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
        blocks.append(sparse.csr_array((counts[codes] ** -0.5, (np.arange(len(codes)), codes))))
        places.append(np.full(len(counts), place))
    if len(blocks) == 1 and not sparse.issparse(numbers):
        return blocks[0], places[0]
    return sparse.hstack([sparse.csc_array(block) for block in blocks], "csc"), np.concatenate(places)


def rebuilt(X: Any, X_test: Any, columns: np.ndarray, weights: Any = 1.0) -> np.ndarray:
    """Two rows: how much of each column's variation in the test rows a ridge regression on ``columns`` explains,
    and how much there is. It is computed from cross products, so a sparse table is never filled in.
    A column counts as if it were there ``weights`` times.
    """
    means, variances = moments(X)
    test_means, test_variances = moments(X_test)
    totals = weights * X_test.shape[0] * (test_variances + (test_means - means) ** 2)
    if len(columns) in (0, X.shape[1]):
        return np.array([totals if len(columns) else np.zeros_like(totals), totals])
    scales = np.where(variances[columns] > 0, np.sqrt(variances[columns]), np.inf)
    known, known_test = ((dense(part[:, columns]) - means[columns]) / scales for part in (X, X_test))
    spectrum, axes = np.linalg.eigh(known.T @ known)
    spectrum, n_rows = np.maximum(spectrum, 0), len(known)
    cross = (X.T @ (known @ axes)).T

    # Generalised cross-validation picks the penalty.
    inverses = 1 / (spectrum + PENALTIES[:, None] * n_rows)
    gains = (2 * inverses - spectrum * inverses**2) @ np.sum(weights * cross**2, axis=1)
    errors = n_rows * np.sum(weights * variances) - gains
    freedom = n_rows - 1 - inverses @ spectrum
    criterion = np.where(freedom > 0.5, errors / np.maximum(freedom, 0.5) ** 2, np.inf)
    coefficients = inverses[criterion.argmin()][:, None] * cross

    rotated = known_test @ axes
    test_cross = (X_test.T @ rotated).T - np.outer(rotated.sum(axis=0), means)
    explained = np.sum(coefficients * (2 * test_cross - rotated.T @ rotated @ coefficients), axis=0)
    explained *= weights
    explained[columns] = totals[columns]  # a kept column needs no rebuilding
    return np.array([explained, totals])
