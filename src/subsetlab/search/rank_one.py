"""Search for least-squares losses, where rank-one updates score every addition or swap at once."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from scipy.linalg import lapack

from subsetlab.basics.ties import DEPENDENT, first_best
from subsetlab.objectives import LeastSquaresLoss
from subsetlab.search.archive import Archive

_PROGRESS = 1e-12
# The search is limited by multiplications, not seconds, so that its result is the same on a busy machine.
_WORK = 4e10
_WORK_PER_SCAN = 2e6
_RESTARTS = 20
# Gains that rest on a smaller residual are mostly rounding.
_LEAST_RESIDUAL = 1e-7


class LinearFit(Protocol):
    """What forward selection needs to know of the centred unit columns X and the centred unit target T."""

    n_features: int
    #: Which columns are not constant.
    varies: np.ndarray
    #: XᵀT.
    cross: np.ndarray

    def gram_rows(self, chosen: Any) -> np.ndarray:
        """One column's row of XᵀX."""


def forward_steps(
    loss: LinearFit,
    allowed: np.ndarray,
    ridge: float | np.ndarray = 0.0,
    weights: float | np.ndarray = 1.0,
    positive: bool = False,
) -> Iterator[tuple[int, np.ndarray]]:
    """Greedy forward selection: yield each pick, with every column's gain at that step.

    It ends when the target is explained or the allowed columns are spent. ``ridge`` is added to the
    diagonal of the unit columns' Gram matrix, ``weights`` multiply the gains, and with ``positive`` only
    positive correlations count towards a gain.
    """
    free, cross = allowed & loss.varies, loss.cross.copy()
    residual = np.ones(loss.n_features) + ridge
    factors, count = np.empty((16, loss.n_features)), 0
    while True:
        free &= residual > DEPENDENT
        if not free.any():
            return
        counted = np.maximum(cross, 0) if positive else cross
        gains = weights * np.einsum("ij,ij->i", counted, counted) / np.maximum(residual, DEPENDENT)
        gains[~free] = -1.0
        pick = first_best(gains)
        if count and gains[pick] < _PROGRESS:
            return
        yield pick, gains
        if count == len(factors):
            factors = np.concatenate([factors, np.empty_like(factors)])
        scale = np.sqrt(residual[pick])
        factor = (loss.gram_rows(pick) - factors[:count, pick] @ factors[:count]) / scale
        factors[count] = factor
        cross -= np.outer(factor, cross[pick] / scale)
        residual -= factor**2
        free[pick] = False
        count += 1


def greedy_front(archive: Archive, loss: LeastSquaresLoss) -> list[int]:
    """Offer every prefix of the greedy order, and return the picks that explain something."""
    order, left = [], 1.0
    for pick, gains in forward_steps(loss, loss.varies):
        order.append(pick)
        left = max(left - gains[pick], 0.0)
        archive.evaluations += int(np.count_nonzero(gains >= 0))
        archive.offer(np.array(order), left)
        if len(order) == archive.max_size:
            break
    return order


def pad_size(archive: Archive, size: int, varies: np.ndarray) -> None:
    """Reach a size past the one at which nothing is left to explain, with constant columns last."""
    base = archive.best_columns[max(archive.best_columns)] if archive.best_columns else np.array([], int)
    spare = np.argsort(~varies, kind="stable")
    columns = np.concatenate([base, spare[~np.isin(spare, base)]])[:size]
    archive.offer(columns, float(archive.objective(archive.masks([columns]))[0]))


def rank_one_search(archive: Archive, loss: LeastSquaresLoss, generator: np.random.Generator) -> None:
    """Greedy, then best swaps at every size; better subsets seed the sizes beside them; then restarts."""
    largest = len(greedy_front(archive, loss))
    swaps = _Swaps(archive, loss, largest)
    swaps.settle()
    for _ in range(_RESTARTS):
        for size in range(2, largest + 1):
            if swaps.work > _WORK:
                return
            columns = generator.permutation(archive.best_columns[size])
            outside = np.setdiff1d(np.flatnonzero(loss.varies), columns)
            count = min(int(generator.integers(2, max(3, size // 2 + 1) + 1)), size, len(outside))
            columns[:count] = generator.choice(outside, count, replace=False)
            swaps.descend(columns)
        swaps.settle()


def _gains(squares: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    return np.where(residuals > _LEAST_RESIDUAL, squares / np.maximum(residuals, _LEAST_RESIDUAL), 0.0)


class _Swaps:
    def __init__(self, archive: Archive, loss: LeastSquaresLoss, largest: int) -> None:
        self.archive, self.loss, self.largest = archive, loss, largest
        self.work = 0.0
        self.visited: set[bytes] = set()

    def settle(self) -> None:
        """Descend from the best subset of each size until none changes."""
        scanned = True
        while scanned:
            scanned = False
            for size in range(1, self.largest + 1):
                scanned |= self.descend(self.archive.best_columns[size])

    def descend(self, columns: np.ndarray) -> bool:
        """Take the best swap until none helps. Returns whether anything new was scanned."""
        scanned = False
        while self.work <= _WORK:
            key = np.sort(columns).tobytes()
            if key in self.visited:
                break
            self.visited.add(key)
            scanned, columns = True, self._scan(columns)
        return scanned

    def _scan(self, columns: np.ndarray) -> np.ndarray:
        """Offer this subset and its best addition and removal; return it after its best swap."""
        loss, size = self.loss, len(columns)
        self.work += _WORK_PER_SCAN + size * loss.n_features * (2 * size + 2 * loss.cross.shape[1] + 150)
        rows = loss.gram_rows(columns)
        factor, failed = lapack.dpotrf(rows[:, columns], lower=True)
        if failed or factor.diagonal().min() ** 2 < 10 * DEPENDENT:
            return columns
        whiten, _ = lapack.dtrtri(factor, lower=True)
        basis, fit = whiten @ rows, whiten @ loss.cross[columns]
        current = max(1.0 - np.sum(fit**2), 0.0)
        cross, residual = loss.cross - basis.T @ fit, loss.varies - np.einsum("ij,ij->j", basis, basis)
        norms = np.einsum("ij,ij->i", cross, cross)
        # Row i of `unique` is the direction that only member i adds to the span.
        unique = whiten.T / np.linalg.norm(whiten, axis=0)[:, None]
        overlap, lost = unique @ basis, unique @ fit
        removal = np.einsum("ij,ij->i", lost, lost)
        regained = norms + overlap * (2 * (lost @ cross.T) + overlap * removal[:, None])
        change = removal[:, None] - _gains(regained, residual + overlap**2)
        change[:, columns] = np.inf
        gains = _gains(norms, residual)
        self.archive.evaluations += (size + 1) * (loss.n_features - size) + size

        self._offer(columns, current)
        if size > 1:
            self._offer(np.delete(columns, first_best(-removal)), current + removal.min())
        if size < self.largest and gains.max() > 0:
            self._offer(np.append(columns, first_best(gains)), max(current - gains.max(), 0.0))
        member, newcomer = np.unravel_index(first_best(-change), change.shape)
        if change[member, newcomer] > -_PROGRESS:
            return columns
        return np.append(np.delete(columns, member), newcomer)

    def _offer(self, columns: np.ndarray, loss: float) -> None:
        if loss < self.archive.best_losses[len(columns)] - _PROGRESS:
            self.archive.offer(columns, loss)
