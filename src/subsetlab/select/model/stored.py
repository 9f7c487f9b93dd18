"""What a selection stores for ``apply --predict`` and ``validate``."""

from dataclasses import dataclass

from subsetlab.basics.estimates import Estimate
from subsetlab.select.model.formula import Formula
from subsetlab.select.model.shifts import Profile


@dataclass(frozen=True)
class Model:
    formula: Formula
    #: On the columns of ``keep`` alone, if there are any.
    known: Formula | None
    profiles: list[Profile]
    #: The column that the user named for groups, and those that were set aside as IDs.
    group: str | None
    ids: list[str]
    #: The formula's held-out ``Performance.estimates`` in the first table. Empty if that was not checked.
    expected: dict[str, Estimate]
