"""Count each method's true and false picks, on survival problems whose truth is known."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import stats

from subsetlab.datasets import TABLES
from subsetlab.selectors import Discoveries
from subsetlab.template import Count, Settings, Target

from needed.experiment.cox import score_p_values
from needed.experiment.planted_survival import KINDS, draw
from needed.experiment.real_tables import RATE, Seed, count
from needed.experiment.regression import FORMS, p_values

#: Names that stand for several kinds.
GROUPS = {"narrow": [kind for kind in KINDS if kind != "wide"]}
_DATASETS = [name for name, table in TABLES.items() if table.task in ("classes", "number")]


class SurvivalSettings(Settings):
    dataset: Literal[tuple(_DATASETS)]
    kinds: Annotated[list[Literal[(*GROUPS, *KINDS)]], Field(min_length=1)]
    n_seeds: Count
    first_seed: Seed = 0


def _discoveries(X: np.ndarray, y: np.ndarray, task: str) -> list[list[int]]:
    found = Discoveries(RATE, task=task).fit(X, y)
    return [[int(column)] for column in found.get_support(indices=True)] + found.sets_


def _corrected(tested: np.ndarray) -> list[list[int]]:
    """The columns that pass by Benjamini and Hochberg's rule."""
    return [[int(column)] for column in np.flatnonzero(stats.false_discovery_control(tested) <= RATE)]


def picks_by_method(X: np.ndarray, y: np.ndarray) -> dict[str, list[list[int]]]:
    """The regression takes splines where the rows allow them, else lines, and else gives no answer."""
    picks = {
        "discoveries": _discoveries(X, y, "survival"),
        "residuals_as_number": _discoveries(X, Target.of_survival(y).outputs[:, 0], "regression"),
        "cox_screen": _corrected(score_p_values(X, y)),
    }
    for expand in FORMS.values():
        tested = p_values([expand(column) for column in X.T], y)
        if tested is not None:
            return picks | {"cox_regression": _corrected(tested)}
    return picks


def run_survival(settings: SurvivalSettings) -> pd.DataFrame:
    """A row for each kind of problem, seed and method."""
    rows = []
    for kind in [kind for name in settings.kinds for kind in GROUPS.get(name, [name])]:
        for seed in range(settings.first_seed, settings.first_seed + settings.n_seeds):
            problem = draw(settings.dataset, kind, seed)
            if problem is None:
                continue
            for method, picks in picks_by_method(problem.X, problem.y).items():
                rows.append({"kind": kind, "seed": seed, "method": method} | count(problem, picks))
    if not rows:
        raise ValueError(f"{settings.dataset} has too few columns that vary to plant {settings.kinds}.")
    return pd.DataFrame(rows)
