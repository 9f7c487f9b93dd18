"""Say in plain sentences what a selection costs, and how far to trust it."""

import math
from dataclasses import dataclass, replace

from subsetlab.basics.tasks import Task
from subsetlab.report.statistics import AHEAD, BEHIND, LEVEL, UNDECIDED, Estimate, read_interval
from subsetlab.report.text import number

INTERPOLATED = (
    "The verdict is withheld. At least {:.0%} of the rows lie on the straight line between two others, as rows made "
    "by SMOTE or another interpolation do. They give those rows away, so every score is too high. Select from the "
    "table as it was before they were added."
)
DRIFT = (
    "Nothing was clearly explained, so do not rely on this choice. The kept columns may only follow a drift: they "
    "tell the target's level in a held-out stretch of rows, as any column that wanders can by luck, but not its "
    "changes from one row to the next."
)
_WIDE = 100
_AUC = "the chance that a row {} ranks above a row {}: 0.5 is guessing and 1 is perfect"
_MEASURES = {
    Task.UNLABELLED: (
        "share rebuilt",
        "how much of the variation in all columns can be predicted from those in use: 0 is none and 1 is all",
    ),
    Task.CLASSES: ("AUC", _AUC.format("of a class", "of another")),
    Task.MULTILABEL: ("AUC", _AUC.format("with a label", "without it")),
    Task.NUMBER: (
        "R²",
        "the share of the target's variation that is predicted: 0 is guessing and 1 is perfect",
    ),
}


@dataclass(frozen=True)
class Measure:
    """What the scores are, and the difference between two that is too small to matter."""

    name: str
    meaning: str
    margin: float
    #: The highest score there is, where that is known.
    perfect: float = math.inf

    @classmethod
    def of(cls, task: Task, metric: object, margin: float) -> "Measure":
        if metric is None:
            return cls(*_MEASURES[task], margin, perfect=1.0)
        name = metric if isinstance(metric, str) else "score"
        return cls(name, "the metric that you asked for: higher is better", margin)

    @property
    def pattern(self) -> str:
        """One digit more than the margin has."""
        return f",.{max(0, 1 - math.floor(math.log10(self.margin)))}f"

    def text(self, value: float) -> str:
        return number(value, self.pattern)

    def word(self, lead: Estimate) -> str:
        return read_interval(lead, self.margin)

    def difference(self, lead: Estimate) -> str:
        return lead.prose("", f"+{self.pattern}")


def no_signal(measure: Measure, score: float, gain: Estimate, n_candidates: int) -> str:
    """From a gain over using no column that is not ahead."""
    with_nothing = score - gain.mean
    gain = replace(gain, high=min(gain.high, measure.perfect - with_nothing))
    text = (
        f"Nothing was clearly explained, so do not rely on this choice. On held-out rows its {measure.name} is "
        f"{measure.text(score)}, against {measure.text(with_nothing)} with no column at all: "
        f"{measure.word(gain)}, by {measure.difference(gain)}."
    )
    if gain.mean > 0 and measure.word(gain) == UNDECIDED:
        text += " Luck alone could give that."
    if n_candidates > _WIDE:
        text += " Among so many columns, some that matter only together may have been missed."
    return text


def repeats(fold_sizes: list[int], size: int) -> str:
    """What was scored, which is not the final choice: that has seen every row."""
    fewest, most = min(fold_sizes), max(fold_sizes)
    start = "The choice was repeated with some rows held out"
    if fewest == most == size:
        return f"{start}, and kept {size:,} each time."
    kept = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return f"{start}, and then kept {kept} columns, against {size:,} with all rows."


def no_cost(measure: Measure, score: float, size_was_chosen: bool) -> str:
    text = f"Nothing: every column is kept. The held-out {measure.name} is {measure.text(score)}."
    if size_was_chosen:
        text += " --features, or a larger --margin, gives a shorter list."
    return text


def cost(measure: Measure, score: float, lead: Estimate, n_candidates: int) -> str:
    """From the lead of the folds' choices over all columns."""
    endings = {
        AHEAD: "Those choices are ahead of all columns.",
        BEHIND: "Those choices are behind: to keep more, lower --margin or raise --features.",
        LEVEL: "The two are level: too close to matter.",
        UNDECIDED: "Which is better is undecided: these rows cannot tell.",
    }
    verb, amount = ("gains", lead) if lead.mean > 0 else ("costs", -lead)
    return (
        f"On the held-out rows, the {measure.name} is {measure.text(score)} with those choices and "
        f"{measure.text(score - lead.mean)} with all {n_candidates:,} columns. Dropping the rest {verb} "
        f"{amount.prose('', measure.pattern)}. {endings[measure.word(lead)]}"
    )


def trust(measure: Measure, lead: Estimate) -> str:
    """From the lead over random columns, of kept columns that are ahead of using none."""
    readings = {
        AHEAD: "they are ahead of as many random columns",
        BEHIND: "they are behind as many random columns",
        LEVEL: "they are level with as many random columns",
        UNDECIDED: "whether they beat as many random columns is undecided",
    }
    word = measure.word(lead)
    joint = "and" if word == AHEAD else "but"
    return f"The kept columns carry signal, {joint} {readings[word]}: {measure.difference(lead)}."
