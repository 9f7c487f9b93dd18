"""Search for a front on 70% of the rows, and score its subsets on the rest."""

import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.samples import draw_seed
from subsetlab.basics.settings import Count
from subsetlab.datasets import Dataset
from subsetlab.judges import make_judge
from subsetlab.objectives import PCALoss, find_objective, make_objective
from subsetlab.protocols.judges import JudgedSettings
from subsetlab.protocols.scoring import accuracy
from subsetlab.protocols.settings import Tables, spell
from subsetlab.protocols.splits import Split, stratified_split
from subsetlab.search import check_search
from subsetlab.search.exact import spectral_bound
from subsetlab.search.fronts import DIRECTIONS, derive_reference, hypervolume
from subsetlab.selectors.pareto import ParetoSelector

TEST_SHARE = 0.3
_CHECKPOINTS = [int(step * 10**power) for power in range(1, 10) for step in (1, 1.5, 2, 3, 4, 5, 7)]
_CLOCKS = {"seconds": time.perf_counter, "cpu_seconds": time.process_time}


class FrontSettings(JudgedSettings):
    """The protocol of the template ``front``: one search for each seed.

    ``run`` returns ``front`` (its members), ``scores`` (the best subset found at each of ``sizes``), ``history``
    and ``timings`` (both at fixed numbers of evaluations), and for the rank-one search on PCA loss ``bounds``.
    If the hypervolume's reference loss had to be derived, ``history`` has it as a column.
    """

    objective: str
    objective_params: dict[str, Any]
    direction: str
    init: str
    algorithm: str
    population: Annotated[int, Field(ge=2)]
    evaluations: Annotated[int, Field(ge=0)]
    max_features: Count | None
    sizes: list[Count]
    reference: Annotated[float, Field(allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        find_objective(self.objective, self.objective_params)
        check_search(self.algorithm, self.direction, self.init, self.evaluations or None)
        return self

    def selector(self, seed: int) -> ParetoSelector:
        """The search that these settings describe, not yet fitted."""
        return ParetoSelector(
            self.objective,
            self.objective_params,
            direction=self.direction,
            init=self.init,
            algorithm=self.algorithm,
            population=self.population,
            evaluations=self.evaluations or None,
            max_features=self.max_features,
            random_state=seed,
        )

    def run(self) -> Tables:
        parts = defaultdict(list)
        for seed, data in self.datasets():
            for name, table in _search(self, data, seed).items():
                parts[name].append(table.assign(seed=seed))
        return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def held_out_scores(settings: JudgedSettings, split: Split, masks: np.ndarray, seed: int) -> pd.DataFrame:
    """One row for each mask: the forest's ``accuracy``, and that of each further judge."""
    # scikit-learn's own forest, so that our compiled one never judges itself.
    judges = {"accuracy": make_judge("forest", settings.predicted, seed)}
    judges |= {f"{name}_accuracy": judge for name, judge in settings.make_judges(seed).items()}
    table = {}
    for column, judge in judges.items():
        table[column] = [accuracy(judge, split.keep(np.flatnonzero(mask))) for mask in masks]
    return pd.DataFrame(table)


def _search(settings: FrontSettings, data: Dataset, seed: int) -> Tables:
    split = stratified_split(data, TEST_SHARE, seed)
    selector = settings.selector(seed)
    started = {name: clock() for name, clock in _CLOCKS.items()}
    selector.fit(split.X, split.y if selector.uses_labels else None)
    durations = {name: clock() - started[name] for name, clock in _CLOCKS.items()}

    max_size = min(settings.max_features or data.X.shape[1], data.X.shape[1])
    reference = _declared_reference(settings)
    if reference is None:
        reference = _derived_reference(settings, split, max_size, seed)
        history = _history(selector, max_size, reference).assign(reference=reference)
    else:
        history = _history(selector, max_size, reference)
    tables = {
        "front": _front(selector, data),
        "scores": _scores(settings, selector, split, seed),
        "history": history,
        "timings": _timings(selector, durations),
    }
    if settings.objective == "pca_loss" and selector.algorithm_ == "rank-one":
        sizes = np.arange(1, max_size + 1)
        bound = spectral_bound(PCALoss(standardize(split.X), **settings.objective_params), sizes)
        tables["bounds"] = pd.DataFrame({"size": sizes, "bound": bound.round(10)})
    return tables


def _front(selector: ParetoSelector, data: Dataset) -> pd.DataFrame:
    front = pd.DataFrame({"size": selector.front_masks_.sum(axis=1), "loss": selector.front_losses_})
    # What is left of a perfect fit is rounding. Adding zero turns -0.0 into 0.0.
    front["loss"] = front["loss"].round(10) + 0.0
    if data.feature_kinds is not None:
        for kind in np.unique(data.feature_kinds):
            front[str(kind)] = selector.front_masks_[:, data.feature_kinds == kind].sum(axis=1)
    return front


def _scores(settings: FrontSettings, selector: ParetoSelector, split: Split, seed: int) -> pd.DataFrame:
    masks = selector.best_masks_[np.isin(selector.best_masks_.sum(axis=1), settings.sizes)]
    table = pd.DataFrame({"size": masks.sum(axis=1)})
    table["on_front"] = table["size"].isin(selector.front_masks_.sum(axis=1))
    table = table.join(held_out_scores(settings, split, masks, seed))
    table["columns"] = [spell(np.flatnonzero(mask)) for mask in masks]
    return table


def _declared_reference(settings: FrontSettings) -> float | None:
    if settings.reference is not None:
        return settings.reference
    return getattr(find_objective(settings.objective, {}), "reference", None)


def _derived_reference(settings: FrontSettings, split: Split, max_size: int, seed: int) -> float:
    # The objective as the selector builds it: on the columns that vary, standardised.
    X = standardize(split.X[:, np.ptp(split.X, axis=0) > 0])
    objective = make_objective(settings.objective, settings.objective_params, X, split.y, draw_seed(seed))
    if hasattr(objective, "reference"):  # it depends on the data, so the class could not declare it
        return float(objective.reference)
    return derive_reference(objective, X.shape[1], min(max_size, X.shape[1]))


def _checkpoints(selector: ParetoSelector) -> list[int]:
    total = selector.n_evaluations_
    return [count for count in _CHECKPOINTS if 50 <= count < total] + [total]


def _history(selector: ParetoSelector, max_size: int, reference: float) -> pd.DataFrame:
    """The hypervolume of all that was evaluated by each checkpoint, beside the population of that time."""
    found, sign = selector.improvements_, DIRECTIONS[selector.direction]
    volumes = []
    for count in _checkpoints(selector):
        known = found[found["evaluations"] <= count]
        volumes.append(hypervolume(known["size"], known["loss"], max_size, reference, sign))
    history = pd.DataFrame({"evaluations": _checkpoints(selector), "hypervolume": volumes})
    if selector.history_.empty:
        return history
    return pd.merge_asof(history, selector.history_, on="evaluations")


def _timings(selector: ParetoSelector, durations: Mapping[str, float]) -> pd.DataFrame:
    """When each checkpoint was passed, by each clock, interpolated between the search's improvements."""
    found = selector.improvements_
    counts = [0, *found["evaluations"], selector.n_evaluations_]
    timings = pd.DataFrame({"evaluations": _checkpoints(selector)})
    for clock, duration in durations.items():
        timings[clock] = np.interp(timings["evaluations"], counts, [0, *found[clock], duration])
    return timings
