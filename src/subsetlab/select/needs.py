"""Each column's standing: whether it is needed, which is another question than whether it is kept."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import MAX_ROWS
from subsetlab.heldout.relatives import Relatives
from subsetlab.select.coding import Candidates, screening_order
from subsetlab.select.covariates import Covariates
from subsetlab.select.table import Options, PreparedTable
from subsetlab.select.verdict import counted
from subsetlab.selectors.discoveries.findings import Findings, Request
from subsetlab.selectors.discoveries.needed import find_needed
from subsetlab.selectors.discoveries.rows import Rows
from subsetlab.selectors.discoveries.times import is_the_target

NEEDED, BY_GAPS, IN_SET = "needed", "needed for its gaps", "one of a needed set"
NOT_SHOWN = "not shown to add"
NO_EVIDENCE, WITHHELD = "no evidence", "withheld"
#: Of a table with more cells, only the columns that correlate most with the target are examined.
_MOST_CELLS = 20_000_000
_NO_TARGET = "That takes a choice that is made for one target, of classes, a number or survival."
_INTERPOLATED = "Some rows were made from others by interpolation, so they are no separate evidence."
_WANDERING = (
    "Neighbouring rows are alike, as in a time series, so a column can follow the target by luck and look needed. "
    "If the rows are separate cases, pass --independent-rows."
)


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
    def sets(self) -> list[list[str]]:
        return [pick for pick in self.picks if len(pick) > 1]

    @property
    def summary(self) -> str:
        """How many columns are needed, or why that is not said."""
        if self.withheld:
            return f"No column's standing is given. {self.withheld}"
        n_columns = len(self.picks) - len(self.sets)
        found = [counted(n_columns, "column")] if n_columns else []
        found += [f"{counted(len(self.sets), 'set')} of columns"] if self.sets else []
        rate = f"{100 * self.fdr:g}%"
        if found:
            text = f"{' and '.join(found)} {'is' if len(self.picks) == 1 else 'are'} shown to be needed."
            text += f" On average, at most {rate} of such picks should be false."
        else:
            text = f"No column is shown to be needed, if at most {rate} of such picks may be false."
        return f"{text} {self.partly_withheld}" if self.partly_withheld else text


def find_needs(table: PreparedTable, relatives: Relatives, options: Options) -> Needs:
    no_sets = pd.array([None] * table.candidates.count, "Int64")
    columns = pd.DataFrame({"standing": NO_EVIDENCE, "set": no_sets, "q_value": 1.0})
    nothing = Needs(options.fdr, columns.assign(standing=WITHHELD, q_value=np.nan))
    if options.unsupervised or table.task not in (Task.CLASSES, Task.NUMBER, Task.SURVIVAL):
        return replace(nothing, withheld=_NO_TARGET)
    if relatives.interpolated:
        return replace(nothing, withheld=_INTERPOLATED)
    if relatives.few_cases:
        return replace(nothing, withheld=f"The rows are only {relatives.few_cases} separate cases.")

    candidates = _examined(table, options)
    places = candidates.joined_places
    findings, set_aside = _findings(table, candidates, options)
    withheld = places[findings.withheld[: len(places)]]
    if len(withheld) == len(places):
        return replace(nothing, withheld=_INTERPOLATED if findings.is_interpolated else _WANDERING)

    columns.loc[places[findings.related_q_values[: len(places)] <= options.fdr], "standing"] = NOT_SHOWN
    columns.loc[withheld, ["standing", "q_value"]] = WITHHELD, np.nan
    names = dict(enumerate(table.names[place] for place in places)) | set_aside
    picks, adjusted = [], []
    for members, q_value in findings.picks:
        # A pick may hold the groups or the order of the rows, which are no column.
        if not set(members) <= names.keys():
            continue
        own = places[[member for member in members if member < len(places)]]
        columns.loc[own, "q_value"] = q_value
        if q_value > options.fdr:
            continue
        named = [names[member] for member in members]
        if not len(own):
            adjusted += named
            continue
        picks.append(named)
        if len(members) == 1:
            columns.loc[own, "standing"] = BY_GAPS if members[0] in findings.by_gaps else NEEDED
        else:
            columns.loc[own, ["standing", "set"]] = IN_SET, sum(len(pick) > 1 for pick in picks)
    partly = _WANDERING if len(withheld) else None
    return Needs(options.fdr, columns, picks, len(places), partly_withheld=partly, adjusted=adjusted)


def _examined(table: PreparedTable, options: Options) -> Candidates:
    most = _MOST_CELLS // min(len(table), MAX_ROWS)
    if table.candidates.count <= most:
        return table.candidates
    order = screening_order(table.candidates, np.arange(len(table)), table.target, options.seed)
    return table.candidates.only(order[:most])


def _findings(
    table: PreparedTable, candidates: Candidates, options: Options
) -> tuple[Findings, dict[int, str]]:
    """Also returns the names of the columns that are only adjusted for, by their numbers in the findings."""
    assert table.target is not None
    in_file = np.arange(len(table))
    is_category = np.arange(candidates.count) >= len(candidates.number_places)
    groups = in_file if table.groups is None else table.groups
    times = in_file if table.times is None else table.times
    rows = Rows(candidates.joined(), is_category, table.target, groups, [times])

    aside = Covariates() if options.independent_rows else table.covariates
    numbers = {name: values for name, values in aside.numbers.items() if not _is_serial(values, table.target)}
    rows = rows.with_columns(list(numbers.values()), is_category=False)
    rows = rows.with_columns(list(aside.categories.values()), is_category=True)
    rows = rows.with_few_groups_as_category()
    names = dict(enumerate([*numbers, *aside.categories], start=candidates.count))
    names |= dict(enumerate(aside.dates, start=rows.X.shape[1]))
    n_left_out = table.candidates.count - candidates.count
    request = Request(options.fdr, options.seed, candidates.count, n_left_out, options.independent_rows)
    return find_needed(rows, request, list(aside.dates.values())), names


def _is_serial(values: np.ndarray, target: Target) -> bool:
    """Whether these numbers were handed out to single rows in the order of the target, as in a sorted file."""
    return not pd.Series(values).dropna().duplicated().any() and is_the_target(values, target)
