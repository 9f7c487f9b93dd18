"""The checked parameters of a notebook. Their defaults stand in the notebook's parameters cell."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import Field, model_validator

from subsetlab.basics.settings import Settings
from subsetlab.datasets import GENERATORS, Dataset, check_source, load

Tables = dict[str, pd.DataFrame]


def spell(columns: Iterable[int]) -> str:
    """Column indices as one cell of a table."""
    return " ".join(map(str, columns))


class DataSettings(Settings):
    """Settings with the parameters ``dataset``, ``target``, ``dataset_params`` and ``seeds``."""

    dataset: str
    target: str | list[str] | None
    dataset_params: dict[str, Any]
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1)]

    @model_validator(mode="after")
    def _known_dataset(self) -> Self:
        check_source(self.dataset, [*self.dataset_params, *(["target"] if self.target else [])])
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError(f"A seed is repeated in {self.seeds}, which would narrow every interval.")
        return self

    @property
    def is_generated(self) -> bool:
        """Whether each seed draws fresh rows. Otherwise the seeds split one table, and share its rows."""
        return self.dataset in GENERATORS

    def load(self, seed: int | None = None) -> Dataset:
        """The data. The seed, by default the first, fixes a generator's draw."""
        draw = {"random_state": self.seeds[0] if seed is None else seed} if self.is_generated else {}
        return load(self.dataset, self.target, **{**draw, **self.dataset_params})

    def datasets(self) -> list[tuple[int, Dataset]]:
        """Each seed with its data; a file is read once."""
        if self.is_generated:
            return [(seed, self.load(seed)) for seed in self.seeds]
        data = self.load()
        return [(seed, data) for seed in self.seeds]
