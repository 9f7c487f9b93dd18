"""Every league of the benchmark, with what the leaderboard and the page of methods know of its tables."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from subsetlab.chapter import (
    League,
    OwnSizeLeague,
    Results,
    benchmark_league,
    benchmark_roles,
    league_scope,
    own_size_league,
)

from benchmark.results.leagues import MEASURES, RESULTS, TASKS, kind_of

#: Each band of widths, with the fewest features that it holds.
WIDTHS = {"under 50 features": 0, "50 to 499 features": 50, "500 or more features": 500}
#: What the features are in each kind of table.
KINDS = {
    "categories": "answers from a short list, such as yes or no",
    "clinical": "patients' records, such as age, treatment and laboratory values",
    "genes": "mostly the activity of many genes in a sample",
    "images": "pixels, or numbers computed from a picture",
    "measurements": "ordinary numbers, such as counts, amounts and readings of sensors",
    "mixed": "ordinary numbers beside categories, as in a survey",
    "molecules": "descriptions of a chemical's structure",
    "mutations": "which genes are altered in a patient",
    "radiomics": "shapes and textures computed from medical scans",
    "spectra": "a signal's strength at many frequencies, wavelengths or masses",
    "synthetic": "numbers made by a program",
    "text": "which words occur in a document, or how often",
}


@dataclass(frozen=True)
class Division:
    """The league of one task on the tables of one role."""

    task: str
    role: str
    league: League

    @cached_property
    def tables(self) -> pd.DataFrame:
        """The ``kind`` and ``width`` of each table that counts."""
        names, means = self.league.families.index, self.league.means
        widths = means[means["selector"] == "all"].set_index("dataset")["n_chosen"].reindex(names)
        bands = pd.cut(widths, [*WIDTHS.values(), np.inf], right=False, labels=list(WIDTHS))
        return pd.DataFrame({"kind": [kind_of(name) for name in names], "width": bands}, index=names)

    @cached_property
    def partial_entries(self) -> dict[str, "Division | None"]:
        """As those of ``League``."""
        entries = self.league.partial_entries().items()
        return {name: None if league is None else replace(self, league=league) for name, league in entries}

    @property
    def own_size(self) -> bool:
        return isinstance(self.league, OwnSizeLeague)

    @property
    def name(self) -> str:
        return TASKS[self.task] + (", own size" if self.own_size else "")

    @property
    def measure(self) -> str:
        return MEASURES[self.task]

    @property
    def scope(self) -> str:
        """Such as "40 confirmation tables of 30 families"."""
        return league_scope(self.league).replace("table", f"{self.role} table")


def read_divisions(results: Results) -> list[Division]:
    """The leagues at fixed sizes, then those of own sizes. Of each task, the confirmation tables come first."""
    roles = benchmark_roles(results)
    fixed, own = [], []
    for task in TASKS:
        for role in roles.get(task, []):
            fixed.append(Division(task, role, benchmark_league(task, role, results=results)))
            if sized := own_size_league(task, role, results=results):
                own.append(Division(task, role, sized))
    return fixed + own


@cache
def stored_divisions() -> list[Division]:
    return read_divisions(RESULTS)


def decisive(divisions: list[Division]) -> list[Division]:
    """Each league once: on the confirmation tables if it has any, and otherwise on the development tables."""
    first: dict[str, Division] = {}
    for division in divisions:
        first.setdefault(division.name, division)
    return list(first.values())


def anchor(method: str) -> str:
    """The id of a method's entry in the page of methods."""
    return "method-" + re.sub(r"[\W_]+", "-", method.removeprefix("rivals:").lower())


def address(method: str) -> str:
    return f"methods.html#{anchor(method)}"
