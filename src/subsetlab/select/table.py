"""Sort a raw table into candidates, target, groups and times, and note what was set aside."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_consistent_length

from subsetlab.basics.events import event_coding, event_notice, is_survival
from subsetlab.basics.preprocessing import dense_column
from subsetlab.basics.targets import Target, group_codes
from subsetlab.basics.tasks import Task
from subsetlab.datasets.columns import ID_NAME, Role, guess_roles, refuse_nested, role_notices
from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.encoding import encode
from subsetlab.datasets.frames import parse_frame
from subsetlab.heldout.relatives import FEWEST_GROUPS
from subsetlab.names import listed, refuse_repeats, suggestion
from subsetlab.select.coding import Candidates, find_gaps
from subsetlab.select.covariates import Covariates
from subsetlab.select.inputs import frame_or_matrix, target_frame
from subsetlab.select.tasks import choose_horizon, read_target

_PERSON = re.compile(
    r"(?i)(subject|patient|participant|person|animal|customer|user|donor|speaker)[\W_]?(name|no|nr|number|code)?$"
)
#: Squares of larger numbers overflow in models that compute with 32 bits.
_HUGE = 1e19
_FEWEST_ROWS = 4


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user asked for. ``TableSelector`` describes each."""

    size: int | None
    margin: float | None
    fdr: float
    #: How the target is to be read; None to guess.
    task: Task | None
    event_values: Sequence[str]
    horizon: float | None
    unsupervised: bool
    keep: Sequence[str]
    drop: Sequence[str]
    ids: Sequence[str]
    group: str | None
    time: str | None
    independent_rows: bool
    model: Any
    metric: Any
    seed: int
    #: Whether the frame was read from a file, under flags that a second reading of its text would lack.
    is_typed: bool

    @property
    def ordering(self) -> list[str]:
        """The columns of groups and times."""
        return [name for name in (self.group, self.time) if name is not None]

    def check_names(self, names: list[str]) -> None:
        for name in (*self.keep, *self.drop, *self.ids, *self.ordering):
            if name not in names:
                raise ValueError(f"There is no column {name!r}.{suggestion(name, names)}")
        for name, count in Counter([*set(self.keep), *set(self.drop), *set(self.ids)]).items():
            if count > 1:
                raise ValueError(f"The column {name!r} can have only one of --keep, --drop and --id.")


@dataclass(frozen=True)
class PreparedTable:
    """The usable rows of a table."""

    #: Every column's role: "number" or "category" for a candidate, or else why it is none.
    roles: dict[str, Role]
    #: The candidates' names, by place.
    names: list[str]
    candidates: Candidates
    #: The columns that were set aside as IDs, text or dates. Its index names the rows as the user knows them.
    set_aside: pd.DataFrame
    target: Target | None
    #: With survival, those of the event and the time.
    target_names: list[str]
    #: With survival, whether each value of the event's column marks the event, and the time that risks are for.
    events: dict[str, bool]
    horizon: float | None
    #: The frame or matrix that was given, and the position in it of each usable row.
    source: Any
    rows: np.ndarray
    #: A code for each row's group, or None if no groups were given.
    groups: np.ndarray | None
    times: np.ndarray | None
    notices: list[str]
    #: What the standings allow for. Only the whole table has it, and no part that ``take`` gives.
    covariates: Covariates = field(default_factory=Covariates)

    def __len__(self) -> int:
        return len(self.set_aside)

    @property
    def task(self) -> Task:
        return self.target.task if self.target else Task.UNLABELLED

    def only(self, places: np.ndarray) -> "PreparedTable":
        return replace(self, candidates=self.candidates.only(places))

    def take(self, rows: np.ndarray) -> "PreparedTable":
        return replace(
            self,
            candidates=self.candidates.take(rows),
            set_aside=self.set_aside.iloc[rows],
            rows=self.rows[rows],
            target=None if self.target is None else self.target.take(rows),
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            covariates=Covariates(),
        )


def prepare_table(X: Any, y: Any, groups: Any, options: Options) -> PreparedTable:
    """The roles of a frame's columns are guessed. A numeric matrix has the columns x0, x1, ..., all numbers."""
    X = frame_or_matrix(X)
    targets = target_frame(y, options.task)
    check_consistent_length(X, targets, groups)
    if groups is not None and options.group is not None:
        raise ValueError("Give the groups once: by the name of their column, or to fit.")
    if isinstance(X, pd.DataFrame):
        roles, candidates, others = _read_frame(X, options)
    else:
        roles, candidates, others = _read_matrix(X, options)
    ordering = [name for name in options.ordering if name not in options.ids]
    notices = role_notices({name: role for name, role in roles.items() if name not in ordering})
    if notices:
        notices[-1] += " If one of them is a real feature, pass it to --keep."
    if not candidates.count:
        raise ValueError(f"No column is left to select from. {' '.join(notices)}")

    times = np.asarray(parse_times(others[options.time]), float) if options.time is not None else None
    unusable = {"any value": _blank_rows(candidates)}
    if targets is not None:
        unusable["a target"] = targets.isna().any(axis=1).to_numpy()
    if times is not None:
        unusable["a time"] = np.isnan(times)
    for what, left_out in unusable.items():
        if left_out.any():
            examples = listed(others.index[left_out].tolist())
            notices.append(f"Left out {left_out.sum():,} rows without {what}: {examples}.")
    rows = np.flatnonzero(~np.any(list(unusable.values()), axis=0))
    if len(rows) < _FEWEST_ROWS:
        raise ValueError(
            f"Selection needs at least {_FEWEST_ROWS} usable rows, but n_samples = {len(rows)}. {' '.join(notices)}"
        )

    if options.group is not None:
        groups = others[options.group]
    names = [name for name, role in roles.items() if role in ("number", "category")]
    candidates = candidates if len(rows) == len(others) else candidates.take(rows)
    events = {}
    if targets is not None:
        targets = targets.set_axis(others.index).iloc[rows]
        if is_survival(y) or options.task == Task.SURVIVAL:
            events = event_coding(targets.iloc[:, 0], options.event_values)
    target = read_target(targets, options.task, events)
    horizon = None
    if target is not None and targets is not None and events:
        notices.append(event_notice(targets.iloc[:, 0], events))
        horizon = choose_horizon(target.y, options.horizon)
    elif options.event_values or options.horizon is not None:
        raise ValueError(
            "--event-value and --horizon are for survival: name the event's column with --event."
        )
    candidates, huge = _without_huge_numbers(candidates)
    if len(huge):
        examples = listed([names[place] for place in huge])
        notices.append(
            f"These columns hold numbers over {_HUGE:g}, so models see their logarithm: {examples}."
        )
    return PreparedTable(
        roles=roles,
        names=names,
        candidates=candidates,
        set_aside=others[[name for name in roles if roles[name] in ("id", "text", "date")]].iloc[rows],
        target=target,
        target_names=[] if targets is None else [str(name) for name in targets],
        events=events,
        horizon=horizon,
        source=X,
        rows=rows,
        groups=None if groups is None else group_codes(groups)[rows],
        times=None if times is None else times[rows],
        notices=notices + _gap_notices(candidates, names),
    )


def _read_frame(raw: pd.DataFrame, options: Options) -> tuple[dict[str, Role], Candidates, pd.DataFrame]:
    names = raw.columns.tolist()
    refuse_repeats(names)
    options.check_names(names)
    ids = [name for name in (*options.ids, *options.ordering) if name not in options.keep]
    ids = [name for name in ids if name not in options.drop]
    for name in ids:
        refuse_nested(raw[name])
    typed = raw.drop(columns=[*options.drop, *ids])
    if typed.shape[1] and not options.is_typed:
        typed = parse_frame(typed)
    row_numbers = raw.index.to_numpy() if raw.index.dtype.kind in "iu" else None
    roles: dict[str, Role] = dict.fromkeys(ids, "id")
    roles |= dict.fromkeys(options.drop, "dropped")
    roles |= guess_roles(typed, keep=options.keep, row_numbers=row_numbers)
    for name in set(filter(_PERSON.match, typed.columns)) - set(options.keep):
        if roles[name] != "nested" and _names_people(typed[name]):
            roles[name] = "id"
    usable = [name for name in names if roles[name] in ("number", "category")]
    places = [place for place, name in enumerate(usable) if roles[name] == "number"]
    numeric = [usable[place] for place in places]
    numbers = encode(typed, dict.fromkeys(numeric, "number")).X
    categories = {
        place: pd.factorize(typed[name], sort=True)[0] + 1
        for place, name in enumerate(usable)
        if roles[name] == "category"
    }
    numbers = sparse.csr_array(numbers) if sparse.issparse(numbers) else numbers
    return {name: roles[name] for name in names}, Candidates(numbers, np.array(places, int), categories), raw


def is_named_like_id(name: str) -> bool:
    return bool(ID_NAME.search(name) or _PERSON.match(name))


def _names_people(column: pd.Series) -> bool:
    is_measured = column.dtype.kind == "f" and np.any(column.dropna() % 1)
    is_count = isinstance(column.dtype, pd.SparseDtype)  # of the word "patient"
    return not (is_measured or is_count) and column.nunique() >= FEWEST_GROUPS


def _read_matrix(X: Any, options: Options) -> tuple[dict[str, Role], Candidates, pd.DataFrame]:
    names = [f"x{column}" for column in range(X.shape[1])]
    options.check_names(names)
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    roles: dict[str, Role] = dict.fromkeys(names, "number")
    ids = [*options.ids, *options.ordering]
    roles |= dict.fromkeys(ids, "id")
    roles |= dict.fromkeys(options.drop, "dropped")
    roles |= dict.fromkeys(options.keep, "number")
    others = pd.DataFrame(index=range(X.shape[0]))
    for name in ids:
        others[name] = dense_column(X, names.index(name))
    usable = np.flatnonzero([role == "number" for role in roles.values()])
    return roles, Candidates(X[:, usable], np.arange(len(usable)), {}), others


def _blank_rows(candidates: Candidates) -> np.ndarray:
    """With one column, that a value is missing is all that such a row has to tell, so it stays."""
    if sparse.issparse(candidates.numbers) or candidates.count == 1:
        return np.zeros(candidates.numbers.shape[0], bool)
    blank = np.isnan(candidates.numbers).all(axis=1)
    for codes in candidates.categories.values():
        blank &= codes == 0
    return blank


def _without_huge_numbers(candidates: Candidates) -> tuple[Candidates, np.ndarray]:
    """Columns with a huge number get a logarithm that keeps signs and zeros. Also returns their places."""
    is_huge = (candidates.numbers > _HUGE) + (candidates.numbers < -_HUGE)
    huge = np.flatnonzero(np.ravel(is_huge.sum(axis=0)))
    if len(huge):
        numbers = candidates.numbers.copy()
        if sparse.issparse(numbers):
            numbers.data = np.where(np.isin(numbers.indices, huge), np.arcsinh(numbers.data), numbers.data)
        else:
            numbers[:, huge] = np.arcsinh(numbers[:, huge])
        candidates = replace(candidates, numbers=numbers)
    return candidates, candidates.number_places[huge]


def _gap_notices(candidates: Candidates, names: list[str]) -> list[str]:
    numbers = candidates.numbers
    gaps = find_gaps(numbers).sum(axis=0)
    if not gaps.any():
        return []
    gappy = listed([names[place] for place in candidates.number_places[gaps > 0]])
    filling = "zero" if sparse.issparse(numbers) else "the training rows' median"
    return [
        f"{gaps.sum():,} missing values are imputed (filled in) by {filling}, in {gappy}. "
        "Where they are missing counts as information too."
    ]
