"""The settings that name a protocol's judges."""

from typing import Any, Self

from pydantic import model_validator

from subsetlab.basics.tasks import Task
from subsetlab.judges import JUDGES, make_judge
from subsetlab.judges.neighbors import neighbor_accuracy
from subsetlab.protocols.settings import DataSettings

__all__ = ["JudgedSettings", "make_judge", "neighbor_accuracy"]


class JudgedSettings(DataSettings):
    """Settings with ``judges``. A run may inherit ``judge_params`` for judges that it does not use."""

    judges: list[str] = []
    judge_params: dict[str, dict[str, Any]] = {}

    @property
    def predicted(self) -> Task:
        """What the judges predict. That is "classes", unless a subclass names another task."""
        return Task.CLASSES

    @model_validator(mode="after")
    def _known_judges(self) -> Self:
        for name, parameters in self.judge_params.items():
            if name not in JUDGES or self.predicted in JUDGES[name].models:
                make_judge(name, self.predicted, parameters=parameters)
        if len(self.make_judges(seed=0)) < len(self.judges):
            raise ValueError(
                f"Two of the judges {self.judges} would share a column. Give them different names."
            )
        return self

    def make_judges(self, seed: int) -> dict[str, Any]:
        """The unfitted ``judges``, by the word that their columns begin with."""
        return {
            name.rpartition(":")[2].lower(): make_judge(
                name, self.predicted, seed, self.judge_params.get(name)
            )
            for name in self.judges
        }
