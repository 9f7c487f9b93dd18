"""What a selection stores for ``apply --predict`` and ``validate``."""

from dataclasses import dataclass

import numpy as np

from subsetlab.basics.estimates import Estimate
from subsetlab.select.model.formula import Formula
from subsetlab.select.model.shifts import Profile


@dataclass(frozen=True)
class FollowUp:
    """Enough of a survival target to notice another unit of time, or another coding of the event."""

    median_time: float
    event_share: float

    @classmethod
    def of(cls, y: np.ndarray) -> "FollowUp":
        return cls(float(np.median(y["time"])), float(y["event"].mean()))


@dataclass(frozen=True)
class Model:
    formula: Formula
    #: On the columns of ``keep`` alone, if there are any.
    known: Formula | None
    profiles: list[Profile]
    #: The column that the user named for groups, and those that were set aside as IDs.
    group: str | None
    ids: list[str]
    follow_up: FollowUp | None
    #: The held-out ``Performance.estimates`` in the first table. Empty if that was not checked.
    expected: dict[str, Estimate]
