"""What a second table shows of a selection's formula, as estimates and in sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import AHEAD, BEHIND, Estimate, read_interval
from subsetlab.basics.tasks import Task
from subsetlab.names import listed
from subsetlab.select import verdict
from subsetlab.select.check import check_method
from subsetlab.select.model.stored import FollowUp, Model
from subsetlab.select.performance import Performance

#: Times that are so many times longer or shorter may be in weeks for days, and such a change in the share of the
#: events may come from a reversed code.
_TIME_RATIO, _EVENT_CHANGE = 4, 0.4
#: A sentence names at most so many columns.
_NAMED = 5


@dataclass(frozen=True, repr=False)
class Validation:
    """How the formula of a selection fares on a second table.

    Attributes
    ----------
    shifts : DataFrame
        For each chosen ``column``: whether it has ``shifted``, the ``part`` of its range that moved most, and the
        shares of the rows that lie there in the ``first`` table and in the ``second``.
    overlap : list
        The rows that do not count because the first table holds them too, by their labels in a frame's index.
    notices : list of str
        Which rows were left out or taken together, and what could not be checked.
    """

    model: Model
    performance: Performance
    shifts: pd.DataFrame
    overlap: list[Any]
    notices: list[str]

    def score(self, method: str = "selected") -> Estimate:
        """The AUC, R² or concordance of the formula, or of that on the "known" columns, with its 95% interval."""
        check_method(method, ["selected", "known"] if self.model.known else ["selected"])
        return self.performance.estimates["score" if method == "selected" else "known"]

    def lead(self, method: str) -> Estimate:
        """With "known", the formula's lead over one on the columns of ``keep`` alone: what the others add."""
        check_method(method, ["known"] if self.model.known else [])
        return self.performance.estimates["lead"]

    @property
    def estimates(self) -> pd.DataFrame:
        """For each ``measure``, its ``estimate``, and what ``check`` had ``expected``."""
        rows = [
            (self.performance.label(key), value, self.model.expected.get(key))
            for key, value in self.performance.estimates.items()
        ]
        return pd.DataFrame(rows, columns=["measure", "estimate", "expected"]).set_index("measure")

    @property
    def shifted(self) -> list[str]:
        """The chosen columns that are spread otherwise than in the first table."""
        return self.shifts["column"][self.shifts["shifted"]].tolist()

    @property
    def summary(self) -> dict[str, str]:
        """The findings in sentences, under their headings."""
        summary = {"Follow-up": self._follow_up_text(self.model.follow_up)} if self.model.follow_up else {}
        summary |= {
            "Discrimination": self._discrimination_text(),
            "Calibration": self.performance.calibration_text,
        }
        if self.model.known:
            summary["Added value"] = self._added_text(self.model.known.columns)
        return summary | {"Shifts": self._shifts_text()}

    def _follow_up_text(self, first: FollowUp) -> str:
        y = self.performance.predictions.target.y
        second = FollowUp.of(y)
        text = (
            f"The median time is {second.median_time:,g}, and {y['event'].sum():,} rows ({second.event_share:.0%}) "
            f"have the event. In the first table that was {first.median_time:,g}, and {first.event_share:.0%}."
        )
        shorter, longer = sorted([first.median_time, second.median_time])
        if longer > _TIME_RATIO * shorter:
            text += " Check that both have one unit of time: if not, the calibration is false."
        if abs(second.event_share - first.event_share) > _EVENT_CHANGE:
            text += " Check that the right value was taken for the event: if not, every figure is false."
        return text

    def _discrimination_text(self) -> str:
        measure, score, expected = self.performance.measure, self.score(), self.model.expected.get("score")
        n_rows = len(self.performance.predictions.groups)
        text = f"On {n_rows:,} new rows, the formula's {measure.name} is {score.prose('', measure.pattern)}."
        if (word := self._against_guessing("selected")) != AHEAD:
            text += f" That is {'clearly worse' if word == BEHIND else 'not clearly better'} than guessing."
        if expected is None:
            return f"{text} The selection was made without a report, so it expected no score."
        # The two tables share no rows, so the squares of their intervals' arms add up.
        change = score.mean - expected.mean
        below = np.hypot(score.mean - score.low, expected.high - expected.mean)
        above = np.hypot(score.high - score.mean, expected.mean - expected.low)
        word = read_interval(Estimate(change, change - below, change + above))
        reading = {AHEAD: "clearly higher", BEHIND: "clearly lower"}.get(word, "not clearly different")
        return (
            f"{text} The first report expected {expected.prose('', measure.pattern)}, and this is {reading}."
        )

    def _against_guessing(self, method: str) -> str:
        guessing = 0.0 if self.model.formula.outcome.task == Task.NUMBER else 0.5
        return read_interval(self.score(method) - guessing)

    def _added_text(self, known: list[str]) -> str:
        text = verdict.added(self.performance.measure, self.score(), self.lead("known"), known)
        if self._against_guessing("known") != BEHIND:
            return text
        return (
            f"{text} But the known columns alone do worse than guessing here, which flatters the others. "
            "Check that both tables code them alike."
        )

    def _shifts_text(self) -> str:
        shifted = self.shifts[self.shifts["shifted"]]
        if shifted.empty:
            return "No chosen column has clearly shifted from the first table."
        sentences = [f"These columns have shifted: {listed(self.shifted, 30)}."]
        for column, _, part, first, second in shifted.head(_NAMED).itertuples(index=False):
            sentences.append(
                f"{column!r} is {part} in {second:.0%} of the rows, against {first:.0%} in the first table."
            )
        return " ".join(sentences)
