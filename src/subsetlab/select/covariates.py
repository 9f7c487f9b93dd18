"""The columns that cannot be chosen, but that the standings allow for: batches, sites, patients and dates.

Each is read as it would be under any other name, so that a name never changes the verdict on another column.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.frames import parse_frame


@dataclass(frozen=True)
class Covariates:
    """By name, a number for each row, with NaN for a gap."""

    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    categories: dict[str, np.ndarray] = field(default_factory=dict)
    dates: dict[str, np.ndarray] = field(default_factory=dict)


def read_covariates(set_aside: pd.DataFrame, dates: list[str]) -> Covariates:
    """A column that only names its rows is none."""
    found = Covariates(dates={name: date_numbers(set_aside[name]) for name in dates})
    others = set_aside.drop(columns=dates)
    for name, column in (parse_frame(others) if others.shape[1] else others).items():
        if column.dtype.kind == "f" and np.isfinite(column.dropna()).all():
            if guess_roles(column.to_frame("unnamed")) == {"unnamed": "number"}:
                found.numbers[str(name)] = column.to_numpy(float)
        elif 1 < column.nunique() < column.count():
            codes = pd.factorize(column)[0]
            found.categories[str(name)] = np.where(codes < 0, np.nan, codes)
    return found


def date_numbers(column: pd.Series) -> np.ndarray:
    """Dates as numbers or, where their form is in doubt, in an order that keeps equal dates together."""
    try:
        return parse_times(column)
    except ValueError:
        return pd.factorize(column, sort=True)[0]
