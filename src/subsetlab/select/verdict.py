"""Say in plain sentences what a selection costs, and how far to trust it."""

import math
from dataclasses import dataclass, replace

from subsetlab.basics.estimates import AHEAD, BEHIND, LEVEL, UNDECIDED, Estimate, read_interval
from subsetlab.basics.printing import number
from subsetlab.basics.tasks import Task
from subsetlab.names import listed

INTERPOLATED = (
    "The verdict is withheld. At least {:.0%} of the rows lie on the straight line between two others, as rows made "
    "by SMOTE or another interpolation do. They give those rows away, so every score is too high. Select from the "
    "table as it was before they were added."
)
FEW_CASES = (
    "Nothing was clearly explained, so do not rely on this choice. The rows are only {:,} separate cases, each with "
    "one target. That is too few to tell a real link from luck, however many rows each case has."
)
DRIFT = (
    "Nothing was clearly explained, so do not rely on this choice. The kept columns may only follow a drift: they "
    "tell the target's level in a held-out stretch of rows, as any column that wanders can by luck, but not its "
    "changes from one row to the next."
)
STAND_INS = (
    "Nothing was clearly explained, so do not rely on this choice. The kept columns predict the target, but may only "
    "recognise {}: none of them is shown to add to that. They would then fail on rows from elsewhere."
)
LEAKS = "Leave out, with --drop, any column that is known only once the target is."
NO_CHOICE = "There is no choice to judge, as all columns together always rebuild themselves."
NO_CHOICE_IN_FOLDS = "That is undecided: with some rows held out, all columns were kept each time."
_WIDE = 100
#: Sizes vary widely if the largest is so many times the smallest, and more than so many columns above it.
_SIZE_RATIO, _SIZE_GAP = 2, 3
_AUC = "the chance that the model ranks a row {} above a row {}: 0.5 is guessing and 1 is perfect"
_MEASURES = {
    Task.UNLABELLED: (
        "share rebuilt",
        "how much of the variation in all columns can be predicted from those in use: 0 is none and 1 is all",
    ),
    Task.CLASSES: ("AUC", _AUC.format("of one class", "of another")),
    Task.MULTILABEL: ("AUC", _AUC.format("with a label", "without it")),
    Task.SURVIVAL: (
        "concordance",
        "the chance that the model gives the higher risk to that of two rows whose event comes first: "
        "0.5 is guessing and 1 is perfect",
    ),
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
    def decimals(self) -> int:
        """One digit more than the margin has."""
        return max(0, 1 - math.floor(math.log10(self.margin)))

    @property
    def pattern(self) -> str:
        return f",.{self.decimals}f"

    def text(self, value: float) -> str:
        return number(value, self.pattern)

    def word(self, lead: Estimate) -> str:
        return read_interval(lead, self.margin)

    def difference(self, lead: Estimate) -> str:
        return lead.prose("", f"+{self.pattern}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(sizes: list[int]) -> str:
    """Such as "15 to 62 columns"."""
    most = counted(max(sizes), "column")
    return most if min(sizes) == max(sizes) else f"{min(sizes):,} to {most}"


def scored(fold_sizes: list[int]) -> str:
    """What a held-out score belongs to. That is never the final list, which has seen every row."""
    return f"lists of {span(fold_sizes)} chosen this way"


def possible(measure: Measure, score: float, gain: Estimate) -> Estimate:
    """A gain over using no column, whose interval does not reach past a perfect score."""
    with_nothing = score - gain.mean
    return replace(gain, high=min(gain.high, measure.perfect - with_nothing))


def signal(measure: Measure, score: float, gain: Estimate, lists: str) -> str:
    """From a gain over using no column that is ahead."""
    amount = measure.difference(possible(measure, score, gain))
    return f"The kept columns carry signal: {lists} are ahead of using no column, by {amount}."


def no_signal(
    measure: Measure, score: float, gain: Estimate, fold_sizes: list[int], n_candidates: int
) -> str:
    """From a gain over using no column that is not ahead."""
    with_nothing = score - gain.mean
    gain = possible(measure, score, gain)
    text = (
        f"Nothing was clearly explained, so do not rely on this choice. On held-out rows, the {measure.name} is "
        f"{measure.text(score)} with {scored(fold_sizes)}, and {measure.text(with_nothing)} with no column: "
        f"{measure.word(gain)}, by {measure.difference(gain)}."
    )
    if gain.mean > 0 and measure.word(gain) == UNDECIDED:
        text += " Luck alone could give that."
    if n_candidates > _WIDE:
        text += " Among so many columns, some that matter only together may have been missed."
    return text


def _unsettled(sizes: list[int]) -> bool:
    return max(sizes) >= _SIZE_RATIO * min(sizes) and max(sizes) - min(sizes) > _SIZE_GAP


def repeats(fold_sizes: list[int], size: int) -> str:
    """How the folds' sizes differ from the final one. Empty if they do not."""
    if set(fold_sizes) == {size}:
        return ""
    text = f"With some rows held out, the choice kept {span(fold_sizes)}, against {size:,} with all rows"
    return f"{text}, so the number is far from settled." if _unsettled([size, *fold_sizes]) else f"{text}."


def offer(fold_sizes: list[int], size: int) -> str:
    text = f"For the best short list, pass --features {size}"
    is_unsettled = _unsettled([size, *fold_sizes])
    return f"{text}, though that number is far from settled." if is_unsettled else f"{text}."


def unstable(share: float, shakiest: list[str]) -> str:
    return (
        f"The choice is unstable: with some rows left out, {share:.0%} of it ranks as high again. "
        f"Least steady: {listed(shakiest, 3)}."
    )


def not_rebuilt(names: list[str]) -> str:
    return f"The kept columns rebuild less than half of {listed(names)}; --keep adds a column."


def no_cost(measure: Measure, score: float) -> str:
    return f"Nothing: every column is kept. With all, the held-out {measure.name} is {measure.text(score)}."


def cost(measure: Measure, score: float, lead: Estimate, lists: str, n_candidates: int) -> str:
    """From the score of the folds' ``lists``, and their lead over all columns."""
    with_all = score - lead.mean
    return (
        f"On held-out rows, the {measure.name} is {measure.text(score)} with {lists}, and "
        f"{measure.text(with_all)} with all {n_candidates:,} columns: {_loss_or_gain(measure, score, lead)}."
    )


def _loss_or_gain(measure: Measure, score: float, lead: Estimate) -> str:
    mean, low, high = lead.printed(measure.pattern)
    if mean == measure.text(0.0):
        is_exact = math.isnan(lead.low) or low == high
        return "no difference" if is_exact else f"next to no difference (95% interval {low} to {high})"
    noun, amount = ("gain", lead) if lead.mean > 0 else ("loss", -lead)
    # A reader will subtract the two printed scores.
    printed_lead = round(score, measure.decimals) - round(score - lead.mean, measure.decimals)
    rounding = "" if measure.text(printed_lead) == mean else "before rounding"
    return f"a {noun} of {amount.prose(rounding, measure.pattern)}"


def advice(measure: Measure, lead: Estimate, margin: float) -> str:
    """What to do, from a list's lead over all columns and the loss that its owner accepts."""
    word, worst = measure.word(lead), -lead.low
    if math.isnan(worst):
        return "There is no interval, so these rows cannot tell which is better."
    if word == AHEAD:
        return "So fewer columns do better."
    if word == LEVEL and worst <= margin:
        return "The two are level: too close to matter."
    reading = {
        LEVEL: "The two are level",
        BEHIND: "That is a clear loss",
        UNDECIDED: "These rows cannot tell which is better",
    }[word]
    if worst <= margin:
        return f"{reading}, but even the interval's worst end is within the margin."
    _, _, at_most = (-lead).printed(measure.pattern)
    if lead.mean > 0:
        return f"{reading}. Fewer columns are likelier to gain, but could lose up to {at_most}."
    return f"{reading}. Keep all columns if a loss of up to {at_most} would matter."


def against_margin(lead: Estimate, margin: float) -> str:
    """What the check makes of the estimate that decided the size, from the interval that ``advice`` reads."""
    if -lead.low <= margin:
        return "is within the margin"
    if -lead.high > margin:
        return "is larger than the margin"
    return "may lie on either side of the margin"


def added(measure: Measure, score: Estimate, lead: Estimate, known: list[str]) -> str:
    """From a list's score, and its lead over the columns that were kept in any case."""
    alone = f"{listed(known, 4)} alone, whose {measure.name} is {measure.text(score.mean - lead.mean)}"
    if measure.word(lead) == AHEAD:
        return f"The other columns add {measure.difference(lead)} to {alone}."
    effect = "make it worse," if measure.word(lead) == BEHIND else "change that"
    return f"Nothing is shown to add to {alone}. The other columns {effect} by {measure.difference(lead)}."


def trust(measure: Measure, lead: Estimate) -> str:
    """From the lead over random columns, of lists that are ahead of using none."""
    readings = {
        AHEAD: "and lists chosen this way are ahead of as many random columns, by {}.",
        BEHIND: "but lists chosen this way are behind as many random columns: {}. Another list may do better.",
        LEVEL: "but lists chosen this way are level with as many random columns: {}. Another list may predict as well.",
        UNDECIDED: "but whether lists chosen this way beat as many random columns is undecided: {}. "
        "Another list may predict as well.",
    }
    return f"The kept columns carry signal, {readings[measure.word(lead)].format(measure.difference(lead))}"
