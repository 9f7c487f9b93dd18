"""Which columns are spread otherwise in a second table than in the first, beyond chance and by enough to matter."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.basics.spellings import find_values, spelling

#: A number is described by the shares of the rows up to these quantiles, and a category by so many of its values.
_QUANTILES, _MOST_VALUES = (0.1, 0.3, 0.5, 0.7, 0.9), 20
#: Cohen's h of a difference between two shares that is small, such as that of 50% and 60%.
_SMALL = 0.2
#: The chance of naming any column when none has shifted.
_LEVEL = 0.05


@dataclass(frozen=True)
class Profile:
    """How one column is spread."""

    column: str
    #: The cuts of a number, or else the commonest values of a category.
    cuts: list[float]
    values: list[str] | None
    #: The share of the rows in each of ``parts``, and how many independent rows those shares are worth.
    shares: list[float]
    n_rows: float

    @classmethod
    def of(cls, column: str, cells: Any, groups: np.ndarray) -> "Profile":
        if isinstance(cells, pd.Series):
            commonest = cells.astype(object).value_counts().index[:_MOST_VALUES]
            empty = cls(column, [], [spelling(value) for value in commonest], [], 0)
        else:
            numbers = cells[~np.isnan(cells)]
            cuts = np.quantile(numbers, _QUANTILES, method="lower") if len(numbers) else numbers
            empty = cls(column, np.unique(cuts).tolist(), None, [], 0)
        return empty.measured(cells, groups)

    @property
    def parts(self) -> list[str]:
        if self.values is None:
            return ["missing", *(f"above {cut:.6g}" for cut in self.cuts)]
        return ["missing", *map(repr, self.values), "none of the first table's common values"]

    def measured(self, cells: Any, groups: np.ndarray) -> "Profile":
        """The same parts, in these rows."""
        gaps = np.asarray(pd.isna(cells))
        if self.values is None:
            flags = np.column_stack([gaps, cells[:, None] > self.cuts])
        else:
            positions = find_values(cells, self.values)
            flags = np.column_stack(
                [gaps, positions[:, None] == np.arange(len(self.values)), ~gaps & (positions < 0)]
            )
        deviations = flags - flags.mean(axis=0)
        # The design effect: how many times the shares' variance grows because rows of a group are alike.
        by_group = sum(np.sum(np.bincount(groups, part) ** 2) for part in deviations.T)
        design_effect = max(by_group / (np.sum(deviations**2) or np.inf), 1.0)
        return replace(self, shares=flags.mean(axis=0).tolist(), n_rows=float(len(flags) / design_effect))


def find_shifts(profiles: list[Profile], values: dict[str, Any], groups: np.ndarray) -> pd.DataFrame:
    """For each ``column``: whether it has ``shifted``, the ``part`` that moved most, and its shares in both tables."""
    n_tests = sum(len(profile.shares) for profile in profiles)
    limit = stats.norm.isf(_LEVEL / 2 / n_tests)  # Bonferroni's correction
    rows = []
    for first in profiles:
        second = first.measured(values[first.column], groups)
        # On this scale, the variance of a share is 1 over its rows.
        effects = 2 * np.abs(np.arcsin(np.sqrt(second.shares)) - np.arcsin(np.sqrt(first.shares)))
        part = effects.argmax()
        by_chance = limit * np.sqrt(1 / first.n_rows + 1 / second.n_rows)
        has_shifted = effects[part] > max(_SMALL, by_chance)
        rows.append((first.column, has_shifted, first.parts[part], first.shares[part], second.shares[part]))
    return pd.DataFrame(rows, columns=["column", "shifted", "part", "first", "second"])
