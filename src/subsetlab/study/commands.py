"""Find short ``subsetlab run`` commands that make just some of a study's runs."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from subsetlab.study.studies import Run, parse_assignment, run_facts

#: What ``--only`` can ask of a run, as text.
_Facts = dict[str, str]
#: For each key, the values of which a run must have one.
_Filter = dict[str, list[str]]
# In characters: a reader would rather copy one somewhat longer command than two.
_COST_OF_A_COMMAND = 60
# These say what a run is. A key such as `draws` may pick the same runs, but tells the reader nothing.
_TELLING = ("template", "task", "group", "dataset", "selector", "objective", "baseline", "algorithm", "job")


def remaking_commands(wanted: list[Run], among: list[Run], changes: Sequence[str] = ()) -> list[str]:
    """Commands that together make each of the wanted runs once, and no other of those ``among`` which they are."""
    names = {run.name for run in wanted}
    others = [_facts(run) for run in among if run.name not in names]
    filters = _filters([_facts(run) for run in wanted], others)
    settings = [word for change in changes for word in ("--set", change)]
    return [shlex.join(["subsetlab", "run", wanted[0].study, *_flags(found), *settings]) for found in filters]


def _facts(run: Run) -> _Facts:
    return {key: str(value) for key, value in run_facts(run).items() if isinstance(value, str | int | float)}


def _flags(conditions: _Filter) -> list[str]:
    return [word for key, values in conditions.items() for word in ("--only", f"{key}={','.join(values)}")]


def _length(filters: list[_Filter]) -> int:
    return sum(_COST_OF_A_COMMAND + len(" ".join(_flags(conditions))) for conditions in filters)


def _can_be_typed(value: str) -> bool:
    return "," not in value and str(parse_assignment(f"key={value}")[1]) == value


def _shared_conditions(wanted: list[_Facts]) -> _Filter:
    """Every condition that all these runs meet."""
    keys = [key for key in wanted[0] if all(key in facts for facts in wanted)]
    conditions = {key: list(dict.fromkeys(facts[key] for facts in wanted)) for key in keys}
    return {
        key: values for key, values in conditions.items() if key == "run" or all(map(_can_be_typed, values))
    }


def _fewest(conditions: _Filter, others: list[_Facts]) -> _Filter:
    """Drop the conditions that the rest make needless, the obscure and long first. Names always suffice."""
    allowed = {key: set(values) for key, values in conditions.items()}
    # Each other run is kept out by any one of the keys in its set.
    barriers = {frozenset(key for key in allowed if facts.get(key) not in allowed[key]) for facts in others}
    needed = set(conditions)
    longest_first = sorted(conditions, key=lambda key: -_length([{key: conditions[key]}]))
    for key in sorted(longest_first, key=lambda key: (key != "run", key in _TELLING)):
        if all(barrier & (needed - {key}) for barrier in barriers):
            needed.remove(key)
    return {key: values for key, values in conditions.items() if key in needed}


def _filters(wanted: list[_Facts], others: list[_Facts]) -> list[_Filter]:
    """One filter, or several if the runs are no full grid and their parts are shorter to describe."""
    conditions = _shared_conditions(wanted)
    whole = _fewest(conditions, others)
    if "run" not in whole:
        return [whole]
    varying = [key for key, values in conditions.items() if len(values) > 1 and key != "run"]
    by_name = [{"run": whole["run"]}]
    if not varying:
        return by_name
    # The coarsest key comes first, such as the group or the task.
    key = min(varying, key=lambda key: len(conditions[key]))
    parts = defaultdict(list)
    for facts in wanted:
        parts[facts[key]].append(facts)
    split = []
    for value, part in parts.items():
        split += _filters(part, others + [facts for facts in wanted if facts[key] != value])
    return min(by_name, split, key=_length)
