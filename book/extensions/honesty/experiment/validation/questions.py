"""The questions that a run can ask, and the loop over its tasks and seeds."""

from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from subsetlab.template import Count, Settings

from honesty.experiment.validation.changes import OVERLAP_KINDS, clinic, false_shifts, overlap, shifts
from honesty.experiment.validation.cohorts import TASKS
from honesty.experiment.validation.coverage import coverage
from honesty.experiment.validation.known import false_claims, picks, true_claims
from honesty.experiment.validation.known_tables import KNOWN_KINDS
from honesty.experiment.validation.populations import POPULATIONS

_DRAWS = {name: population.draw for name, population in POPULATIONS.items()}
#: For each question, the function that gives one seed's records, and its kinds of table.
QUESTIONS = {
    "picks": (picks, KNOWN_KINDS),
    "false_claims": (false_claims, KNOWN_KINDS),
    "true_claims": (true_claims, KNOWN_KINDS),
    "coverage": (coverage, _DRAWS),
    "shifts": (shifts, {"clinic": clinic}),
    "false_shifts": (false_shifts, {name: _DRAWS[name] for name in _DRAWS if name != "real_columns"}),
    "overlap": (overlap, OVERLAP_KINDS),
}


class ValidationSettings(Settings):
    question: Literal[tuple(QUESTIONS)]
    kind: str
    tasks: list[Literal[tuple(TASKS)]]
    n_seeds: Count
    first_seed: Annotated[int, Field(ge=0)]

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        _, kinds = QUESTIONS[self.question]
        if self.kind not in kinds:
            raise ValueError(f"The kinds for {self.question!r} are {', '.join(kinds)}; got {self.kind!r}.")
        return self


def run_validation(settings: ValidationSettings) -> pd.DataFrame:
    trial, _ = QUESTIONS[settings.question]
    records = []
    for task in settings.tasks:
        for seed in range(settings.first_seed, settings.first_seed + settings.n_seeds):
            records += [{"task": task, "seed": seed} | record for record in trial(settings.kind, task, seed)]
    return pd.DataFrame(records)
