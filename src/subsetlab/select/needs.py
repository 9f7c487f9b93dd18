"""Each column's standing: whether it is needed, which is another question than whether it is kept."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.heldout.relatives import Relatives, join
from subsetlab.select.cautions import named_groups
from subsetlab.select.coding import screening_order
from subsetlab.select.table import Options, Table
from subsetlab.selectors.discoveries.picks import find_needed

NEEDED, BY_GAPS, IN_SET = "needed", "needed for its gaps", "one of a needed set"
NOT_SHOWN = "not shown to add"
NO_EVIDENCE, WITHHELD = "no evidence", "withheld"
#: Of a table with more cells, only the columns that correlate most with the target are examined.
_MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Needs:
    fdr: float
    #: For each candidate by place: its ``standing``, the number of its ``set``, and the ``q_value`` of its pick.
    columns: pd.DataFrame
    #: The names in each pick, surest first: a needed column, or a set.
    picks: list[list[str]] = field(default_factory=list)
    n_examined: int = 0
    #: Why there is no verdict, if there is none.
    withheld: str | None = None
    #: Why some columns have no verdict, if only some have none.
    partly_withheld: str | None = None
    #: The columns that cannot be chosen, such as the number of a batch, but tell something that no candidate does.
    adjusted: list[str] = field(default_factory=list)

    @property
    def needed(self) -> list[str]:
        return [pick[0] for pick in self.picks if len(pick) == 1]

    @property
    def sets(self) -> list[list[str]]:
        return [pick for pick in self.picks if len(pick) > 1]

    @property
    def summary(self) -> str:
        if self.withheld:
            return f"No column's standing is given. {self.withheld}"
        counts = [(len(self.needed), "column{}"), (len(self.sets), "set{} of columns")]
        found = [f"{count:,} {words.format('s' if count > 1 else '')}" for count, words in counts if count]
        if not found:
            return (
                f"No column is shown to be needed, if at most {100 * self.fdr:g}% of such picks may be false."
            )
        return (
            f"{' and '.join(found)} {'is' if len(self.picks) == 1 else 'are'} shown to be needed. "
            f"On average, at most {100 * self.fdr:g}% of such picks should be false."
        )


def find_needs(table: Table, relatives: Relatives, options: Options) -> Needs:
    count = table.candidates.count
    columns = pd.DataFrame(
        {"standing": NO_EVIDENCE, "set": pd.array([None] * count, "Int64"), "q_value": 1.0}
    )
    if reason := _why_withheld(table, relatives):
        return Needs(options.fdr, columns.assign(standing=WITHHELD, q_value=np.nan), withheld=reason)
    assert table.target is not None

    groups = relatives.groups
    if table.times is not None:  # a patient's past may predict their future, but is no separate evidence
        groups = join(groups, named_groups(replace(table, times=None), options)[0])
    candidates = table.candidates
    if count * len(table) > _MOST_CELLS:
        order = screening_order(candidates, np.arange(len(table)), table.target, options.seed)
        candidates = candidates.only(order[: _MOST_CELLS // len(table)])
    places = np.array([*candidates.number_places, *candidates.categories])
    is_category = np.arange(len(places)) >= len(candidates.number_places)
    findings = find_needed(candidates.joined(), table.target, groups, is_category, count)

    columns.loc[places[findings.related_q_values <= options.fdr], "standing"] = NOT_SHOWN
    for pick, q_value in zip(findings.picks, findings.q_values, strict=True):
        columns.loc[places[pick], "q_value"] = q_value
    picks = [places[pick] for pick in findings.at(options.fdr)]
    columns.loc[[pick[0] for pick in picks], "standing"] = NEEDED
    for number, members in enumerate([pick for pick in picks if len(pick) > 1], start=1):
        columns.loc[members, ["standing", "set"]] = IN_SET, number
    return Needs(
        options.fdr, columns, [[table.names[place] for place in pick] for pick in picks], len(places)
    )


def _why_withheld(table: Table, relatives: Relatives) -> str | None:
    if table.task not in (Task.CLASSES, Task.NUMBER):
        return "That takes a choice that is made for one target, of classes or a number."
    if relatives.interpolated:
        return "Some rows were made from others by interpolation, so they are no separate evidence."
    if relatives.sequence is not None:
        return (
            "Neighbouring rows are alike, as in a time series, so a column can follow the target by luck and look "
            "needed. If the rows are separate cases, pass --independent-rows."
        )
    return None
