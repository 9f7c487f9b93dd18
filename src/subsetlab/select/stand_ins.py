"""For each column, the kept column that tells most about it."""

from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.basics.preprocessing import dense, moments
from subsetlab.select.coding import Candidates

#: So many kept columns are compared with all others at once, which bounds the memory.
_BATCH = 100


def stand_ins(candidates: Candidates, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place of each candidate's stand-in, and their correlation.

    Between two columns of numbers that is Pearson's, to which a row with a gap adds nothing. With a category it
    has no sign: it is the root of the share of the column that its stand-in explains, less what chance explains.
    That is the correlation ratio for a number, and close to Cramér's V for two categories.
    """
    n_rows, count = candidates.numbers.shape[0], candidates.count
    best, links = np.arange(count), np.isin(np.arange(count), kept).astype(float)
    dropped = np.setdiff1d(np.arange(count), kept)
    if not len(dropped):
        return best, links
    basis, places = _unit_columns(candidates)
    means = np.ravel(basis.sum(axis=0)) / np.sqrt(n_rows)
    owners = sparse.csr_array((np.ones(len(places)), (places, np.arange(len(places)))))
    is_number = np.isin(np.arange(count), candidates.number_places)
    freedom = np.where(is_number, 1, np.bincount(places) - 1)

    best[dropped] = kept[0]
    for batch in np.split(kept, np.arange(_BATCH, len(kept), _BATCH)):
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
        is_closer = np.abs(strongest) > np.abs(links[dropped])
        best[dropped[is_closer]] = batch[nearest[is_closer]]
        links[dropped[is_closer]] = strongest[is_closer]
    return best, links


def _unit_columns(candidates: Candidates) -> tuple[Any, np.ndarray]:
    """Each number, with unit length once it is centred, and a 0/1 column of unit length for each category's value.

    Also returns the candidate of each. A dense number is centred here, so that a gap can take the mean.
    """
    numbers, places = candidates.numbers, [candidates.number_places]
    if sparse.issparse(numbers):
        numbers = candidates.plain()[:, : numbers.shape[1]]
    else:
        means = np.nansum(numbers, axis=0) / np.maximum(np.sum(~np.isnan(numbers), axis=0), 1)
        numbers = np.nan_to_num(numbers - means)
    squares = numbers.shape[0] * moments(numbers)[1]
    blocks = [numbers * np.where(squares > 0, squares, np.inf) ** -0.5]
    for place, codes in candidates.categories.items():
        _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
        blocks.append(sparse.csr_array((counts[codes] ** -0.5, (np.arange(len(codes)), codes))))
        places.append(np.full(len(counts), place))
    if len(blocks) == 1 and not sparse.issparse(numbers):
        return blocks[0], places[0]
    return sparse.hstack([sparse.csc_array(block) for block in blocks], "csc"), np.concatenate(places)
