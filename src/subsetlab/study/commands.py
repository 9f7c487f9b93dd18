"""The ``subsetlab run`` commands that make just some of a study's runs."""

import json
import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from subsetlab.study.studies import Run, parse_assignment, run_facts

# These keys say what a run is, from the coarsest to the finest. A command prefers them to other parameters.
_MAIN_KEYS = ("template", "task", "group", "dataset", "selector", "objective", "baseline", "algorithm", "job")


def remaking_commands(wanted: list[Run], among: list[Run], changes: Sequence[str] = ()) -> list[str]:
    """Commands that together make each wanted run once, and no other of the runs ``among`` which they are.

    That is one command if conditions can tell the wanted runs from the others, and else one for each template,
    task and group. Runs that no conditions describe are listed by name.
    """
    conditions = _needed_conditions(wanted, among)
    parts = defaultdict(list)
    for run in wanted:
        parts[run.template.name, str(run.parameters.get("task")), run.group].append(run)
    if "run" in conditions and len(parts) > 1:
        return [command for part in parts.values() for command in remaking_commands(part, among, changes)]
    return [run_command(wanted[0].study, conditions, changes)]


def run_command(study: str, conditions: dict[str, list[str]], changes: Sequence[str] = ()) -> str:
    flags = [("--only", text) for key, values in conditions.items() for text in _assignments(key, values)]
    flags += [("--set", change) for change in changes]
    return shlex.join(["subsetlab", "run", study, *chain(*flags)])


def _needed_conditions(wanted: list[Run], among: list[Run]) -> dict[str, list[str]]:
    """The wanted runs' values of each key. From the last key to the first, one is dropped if the rest suffice."""
    described = [run_facts(run) for run in wanted]
    keys = dict.fromkeys([*_MAIN_KEYS, *described[0]])
    shared = [key for key in keys if all(key in facts for facts in described)]
    values = {key: dict.fromkeys(str(facts[key]) for facts in described) for key in shared}
    others = [facts for facts in map(run_facts, among) if facts["run"] not in values["run"]]
    excluding_keys = [{key for key in shared if str(facts.get(key)) not in values[key]} for facts in others]
    needed = set(shared)
    for key in reversed(shared):
        rest = needed - {key}
        if all(rest & excluding for excluding in excluding_keys):
            needed = rest
    return {key: list(values[key]) for key in shared if key in needed}


def _assignments(key: str, values: list[str]) -> list[str]:
    """Commas part the values, so the key is repeated if a value holds one. TOML would read 0.10 as 0.1 unquoted."""
    assignments = []
    for text in values if any("," in value for value in values) else [",".join(values)]:
        reads_back = str(parse_assignment(f"{key}={text}")[1]) == text
        assignments.append(f"{key}={text if reads_back else json.dumps(text, ensure_ascii=False)}")
    return assignments
