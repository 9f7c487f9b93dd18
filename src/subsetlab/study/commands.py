"""The ``subsetlab run`` commands that make just some of a study's runs."""

import json
import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from subsetlab.study.studies import Run, parse_assignment, run_facts

# These keys say what a run is, from the coarsest to the finest. A command tries them before other parameters.
_MAIN_KEYS = ("task", "group", "dataset", "selector", "objective", "baseline", "algorithm", "job", "template")


def remaking_commands(wanted: list[Run], among: list[Run], changes: Sequence[str] = ()) -> list[str]:
    """Commands that together make each wanted run once, and no other of the runs ``among`` which they are.

    That is one command if conditions can tell the wanted runs from the others, and else one for each template,
    task and group. Runs that no conditions describe are listed by name. No wanted run may be a quick one.
    """
    conditions = _conditions(wanted, among)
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


def _conditions(wanted: list[Run], among: list[Run]) -> dict[str, list[str]]:
    """Key by key, the wanted runs' values become a condition if that leaves out some of the other full runs."""
    described = [run_facts(run) for run in wanted]
    names = [run.name for run in wanted]
    wanted_names = set(names)
    others = [run_facts(run) for run in among if not run.quick and run.name not in wanted_names]
    conditions = {}
    for key in dict.fromkeys([*_MAIN_KEYS, *wanted[0].parameters]):
        if not all(key in facts for facts in described):
            continue
        values = list(dict.fromkeys(str(facts[key]) for facts in described))
        remaining = [facts for facts in others if str(facts.get(key)) in values]
        if len(remaining) < len(others):
            conditions[key], others = values, remaining
    if others:
        return {"run": names}
    for facts in (run_facts(run) for run in among if run.quick):
        if all(str(facts.get(key)) in values for key, values in conditions.items()):
            return conditions | {"quick_run": ["False"]}
    return conditions


def _assignments(key: str, values: list[str]) -> list[str]:
    """Commas part the values, so the key is repeated if a value holds one. TOML would read 0.10 as 0.1 unquoted."""
    assignments = []
    for text in values if any("," in value for value in values) else [",".join(values)]:
        reads_back = str(parse_assignment(f"{key}={text}")[1]) == text
        assignments.append(f"{key}={text if reads_back else json.dumps(text, ensure_ascii=False)}")
    return assignments
