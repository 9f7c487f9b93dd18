"""What a front is compared with, on the same splits and by the same forest."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.settings import Count
from subsetlab.datasets import Dataset
from subsetlab.names import check_name
from subsetlab.objectives import find_objective, make_objective
from subsetlab.protocols.front import TEST_SHARE, held_out_scores
from subsetlab.protocols.judges import JudgedSettings
from subsetlab.protocols.settings import Tables
from subsetlab.protocols.splits import stratified_split
from subsetlab.search.sampling import random_mask


class BaselineSettings(JudgedSettings):
    """The protocol of the template ``baseline``: subsets that need no search, on the splits of ``front``.

    ``run`` returns ``scores``: each subset's held-out accuracy, and its training loss under each of ``objectives``.
    """

    baseline: str
    sizes: list[Count]
    draws: Count
    objectives: list[str]

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        check_name(self.baseline, ("random", "all", "informative"), "baseline")
        for objective in self.objectives:
            find_objective(objective, {})
        return self

    def run(self) -> Tables:
        tables = []
        for seed, data in self.datasets():
            split = stratified_split(data, TEST_SHARE, seed)
            masks = self.masks(data, seed)
            table = pd.DataFrame({"seed": seed, "size": masks.sum(axis=1)})
            table = table.join(held_out_scores(self, split, masks, seed))
            for name in self.objectives:
                losses = make_objective(name, {}, standardize(split.X), split.y, seed)(masks)
                table[f"loss.{name}"] = np.round(losses, 10) + 0.0  # adding zero turns -0.0 into 0.0
            tables.append(table)
        return {"scores": pd.concat(tables, ignore_index=True)}

    def masks(self, data: Dataset, seed: int) -> np.ndarray:
        """The subsets that the baseline stands for, one boolean mask a row."""
        n_features = data.X.shape[1]
        if self.baseline == "all":
            return np.ones((1, n_features), dtype=bool)
        if self.baseline == "informative":
            if data.feature_kinds is None:
                raise ValueError(f"The informative columns of {self.dataset!r} are not known.")
            return np.array([data.feature_kinds == "informative"])
        generator = np.random.default_rng([seed, 1])  # not the stream that drew the data
        sizes = np.repeat([size for size in self.sizes if size <= n_features], self.draws)
        if not len(sizes):
            raise ValueError(f"No size in {self.sizes} fits the {n_features} columns.")
        return np.array([random_mask(n_features, size, generator) for size in sizes])
