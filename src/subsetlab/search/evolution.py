"""Evolutionary search on pymoo."""

from functools import partial
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.config import Config
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.core.termination import NoTermination
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

from subsetlab.search.archive import Archive
from subsetlab.search.sampling import repair

Config.warnings["not_compiled"] = False  # it would print to standard output


class _Subsets(Problem):
    def __init__(self, archive: Archive) -> None:
        super().__init__(n_var=archive.n_features, n_obj=2, xl=0, xu=1, vtype=bool)
        self.archive = archive

    def _evaluate(self, masks: np.ndarray, out: dict, *_: Any, **__: Any) -> None:
        out["F"] = np.column_stack([self.archive.evaluate(masks), self.archive.sign * masks.sum(axis=1)])


class _ValidAndNew(Repair):
    def _do(self, problem: _Subsets, masks: np.ndarray, random_state: Any = None, **_: Any) -> np.ndarray:
        return repair(problem.archive, masks.astype(bool), random_state)


class _BalancedFlips(Mutation):
    """Drops as many columns as it adds, on average. Flips at 1/d nearly always add to a small subset."""

    def _do(
        self, problem: Any, masks: np.ndarray, *_: Any, random_state: Any = None, **__: Any
    ) -> np.ndarray:
        sizes = masks.sum(axis=1, keepdims=True)
        alike = np.where(masks, sizes, masks.shape[1] - sizes)
        return masks ^ (random_state.random(masks.shape) < 0.5 / alike)


class _StableCrowding(RankAndCrowding):
    """NSGA-II's survival. pymoo's own breaks ties with a sort whose order depends on the processor."""

    def _do(
        self, problem: Any, pop: Any, *_: Any, random_state: Any = None, n_survive: Any = None, **__: Any
    ) -> Any:
        ranked = super()._do(problem, pop, random_state=random_state, n_survive=len(pop))
        shuffled = ranked[random_state.permutation(len(ranked))]
        order = np.lexsort((-shuffled.get("crowding"), shuffled.get("rank")))
        return shuffled[order[:n_survive]]


def evolve(archive: Archive, algorithm: str, first: np.ndarray, seed: int) -> None:
    """Spend the budget on ``"sms-emoa"``, ``"nsga2"`` or ``"sparse"``, from the population ``first``."""
    flips = BitflipMutation(prob=1.0, prob_var=1 / archive.n_features)
    kind = partial(NSGA2, survival=_StableCrowding()) if algorithm == "nsga2" else SMSEMOA
    optimizer = kind(
        pop_size=len(first),
        sampling=first,
        crossover=UniformCrossover(),
        mutation=_BalancedFlips() if algorithm == "sparse" else flips,
        repair=_ValidAndNew(),
        eliminate_duplicates=False,
    )
    optimizer.setup(_Subsets(archive), termination=NoTermination(), seed=seed)
    while archive.remaining > 0:
        optimizer.n_offsprings = min(len(first), archive.remaining)
        # pymoo divides by the population's range, which is 0 while all its members have one size.
        with np.errstate(invalid="ignore", divide="ignore"):
            optimizer.next()
        losses, sizes = optimizer.pop.get("F").T
        archive.log_generation(np.abs(sizes).astype(int), losses)
