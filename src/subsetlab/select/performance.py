"""A formula's scores and calibration as a table and in sentences, for held-out rows and for a second table alike."""

import numpy as np

from subsetlab.basics.estimates import AHEAD, BEHIND, LEVEL, Estimate, read_interval
from subsetlab.basics.printing import number
from subsetlab.basics.tasks import Task
from subsetlab.heldout.sizes import MARGIN
from subsetlab.names import listed
from subsetlab.select.model.predictions import FEWEST_EVENTS, Calibration, Predictions
from subsetlab.select.verdict import Measure

#: A calibration slope within this of 1 is as good as right.
_SLOPE_MARGIN = 0.1
_EXCESS = {AHEAD: "They are too low", BEHIND: "They are too high"}
_SLOPE = {
    AHEAD: "so they are too close to their mean",
    BEHIND: "so they are too extreme",
    LEVEL: "which is near the ideal of 1",
}


def _is_off(calibration: Calibration) -> bool:
    words = read_interval(calibration.excess), read_interval(calibration.slope - 1, _SLOPE_MARGIN)
    return AHEAD in words or BEHIND in words


class Performance:
    """``scores`` has the formula's "score", and with known columns their score, "known", and its "lead" over that.

    ``estimates`` adds the "excess" and the "slope" of each calibrated output, whose name follows after a space.
    """

    def __init__(self, predictions: Predictions, scores: dict[str, Estimate]) -> None:
        self.predictions, self.outcome = predictions, predictions.outcome
        self.measure = Measure.of(self.outcome.task, None, MARGIN)
        self.calibration = predictions.calibration()
        self.estimates = dict(scores)
        for output, calibration in self.calibration.items():
            self.estimates |= {f"excess {output}": calibration.excess, f"slope {output}": calibration.slope}

    def label(self, key: str) -> str:
        """What a table calls one of the ``estimates``."""
        kind, _, output = key.partition(" ")
        label = {
            "score": self.measure.name,
            "known": f"{self.measure.name} of the known columns alone",
            "lead": "added value",
            "excess": "observed less predicted",
            "slope": "calibration slope",
        }[kind]
        return f"{label} ({output})" if output and len(self.outcome.outputs) > 1 else label

    def pattern(self, key: str) -> str:
        """For a number's units, three digits of the target's spread."""
        if key.startswith("excess") and self.outcome.task == Task.NUMBER:
            magnitude = np.floor(np.log10(self.predictions.target.y.std()))
            return f",.{max(0, 2 - int(magnitude))}f"
        return ".2f" if key.startswith("slope") else self.measure.pattern

    @property
    def calibration_text(self) -> str:
        if self.calibration and len(self.outcome.outputs) > 1:
            off = [output for output, one in self.calibration.items() if _is_off(one)]
            which = f"for {listed(off)}" if off else "for none"
            tested = listed(list(self.calibration))
            return f"Of {tested}, the mean probability or its slope is clearly off {which}."
        if self.calibration:
            return self._calibration_text(*self.calibration.values())
        if self.outcome.horizon is None:
            return f"That cannot be told without {FEWEST_EVENTS} rows with a class or label, and as many without."
        y, horizon = self.predictions.target.y, self.outcome.horizon
        return (
            f"That cannot be told: it takes {FEWEST_EVENTS} events by the horizon of {horizon:g}, and as many rows "
            f"that were followed for longer. There are {np.sum(y['event'] & (y['time'] <= horizon)):,} and "
            f"{np.sum(y['time'] > horizon):,}. Selecting with another --horizon changes no column."
        )

    def _calibration_text(self, calibration: Calibration) -> str:
        pattern = self.pattern("excess")
        predicted = number(calibration.predicted, pattern)
        observed = number(calibration.predicted + calibration.excess.mean, pattern)
        reading = _EXCESS.get(read_interval(calibration.excess), "They are not clearly too high or too low")
        text = (
            f"The predictions of the {self.outcome.quantity} average {predicted}, where {observed} is observed. "
            f"{reading}: observed less predicted is {calibration.excess.prose('', f'+{pattern}')}."
        )
        if np.isnan(calibration.slope.mean):
            return text
        reading = _SLOPE.get(read_interval(calibration.slope - 1, _SLOPE_MARGIN), "where 1 is ideal")
        if calibration.slope.high < 0:
            reading = "so they run the wrong way"
        return f"{text} Their calibration slope is {calibration.slope.prose('', '.2f')}, {reading}."
