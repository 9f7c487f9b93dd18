"""Everything that a search has evaluated, and its budget."""

import bisect
import time
from collections.abc import Iterable

import numpy as np

from subsetlab.objectives import Objective

# Losses this close, as a share of their size or of the objective's reference, differ by rounding alone.
_ROUNDING = 1e-12


class Archive:
    """Evaluates each distinct mask once, and keeps the best subset of every size."""

    def __init__(self, objective: Objective, n_features: int, max_size: int, budget: int, sign: int) -> None:
        self.objective, self.n_features, self.max_size, self.budget = objective, n_features, max_size, budget
        #: 1 where size is minimised, and -1 where it is maximised.
        self.sign = sign
        self.evaluations = 0
        self.best_losses = np.full(max_size + 1, np.inf)
        self.best_columns: dict[int, np.ndarray] = {}
        #: (evaluations, seconds, size, loss, CPU seconds), each time that the best loss of a size fell.
        #: Other work on the machine barely moves the CPU seconds.
        self.improvements: list[tuple[int, float, int, float, float]] = []
        #: (evaluations, smallest, median and largest size, median loss) of each generation.
        self.generations: list[tuple[int, int, float, int, float]] = []
        self._losses: dict[bytes, float] = {}
        self._distinct_losses: list[float] = []
        self._reference = abs(getattr(objective, "reference", None) or 0.0)
        self._start, self._cpu_start = time.perf_counter(), time.process_time()

    @property
    def remaining(self) -> int:
        return self.budget - self.evaluations

    @staticmethod
    def key(mask: np.ndarray) -> bytes:
        return np.packbits(mask).tobytes()

    def seen(self, key: bytes) -> bool:
        return key in self._losses

    def masks(self, subsets: Iterable[Iterable[int]]) -> np.ndarray:
        """Lists of column indices as boolean masks."""
        lists = [list(subset) for subset in subsets]
        masks = np.zeros((len(lists), self.n_features), dtype=bool)
        for mask, columns in zip(masks, lists, strict=True):
            mask[columns] = True
        return masks

    def evaluate(self, masks: np.ndarray) -> np.ndarray:
        """The masks' losses. Those seen before are free; new ones past the budget get infinity."""
        keys = [packed.tobytes() for packed in np.packbits(masks, axis=1)]
        new = list({key: row for row, key in enumerate(keys) if key not in self._losses}.values())
        new = new[: max(self.remaining, 0)]
        if new:
            losses = np.asarray(self.objective(masks[new]), dtype=float)
            if losses.shape != (len(new),) or not np.isfinite(losses).all():
                raise ValueError(
                    f"An objective must give one finite loss for each of {len(new)} masks: {losses}."
                )
            sizes = masks[new].sum(axis=1).tolist()
            for row, size, loss in zip(new, sizes, map(self._merge_tie, losses.tolist()), strict=True):
                self._losses[keys[row]] = loss
                self.evaluations += 1
                if loss < self.best_losses[size]:
                    self.offer(np.flatnonzero(masks[row]), loss)
        return np.array([self._losses.get(key, np.inf) for key in keys])

    def _merge_tie(self, loss: float) -> float:
        """An earlier loss that differs only by rounding, or else this one. So no processor prefers a column's copy."""
        tie = _ROUNDING * max(abs(loss), self._reference)
        place = bisect.bisect_left(self._distinct_losses, loss - tie)
        if place == len(self._distinct_losses) or self._distinct_losses[place] > loss + tie:
            self._distinct_losses.insert(place, loss)
        return self._distinct_losses[place]

    def offer(self, columns: np.ndarray, loss: float) -> None:
        """Keep a subset whose loss is already known, if it is the best of its size."""
        size = len(columns)
        if loss < self.best_losses[size]:
            self.best_losses[size], self.best_columns[size] = loss, np.sort(columns)
            seconds, cpu_seconds = time.perf_counter() - self._start, time.process_time() - self._cpu_start
            self.improvements.append((self.evaluations, seconds, size, loss, cpu_seconds))

    def log_generation(self, sizes: np.ndarray, losses: np.ndarray) -> None:
        median_size, median_loss = float(np.median(sizes)), float(np.median(losses))
        self.generations.append((self.evaluations, sizes.min(), median_size, sizes.max(), median_loss))
