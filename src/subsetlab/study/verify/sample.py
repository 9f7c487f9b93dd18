"""Repeat a seeded sample of the published runs, and compare. Nothing is stored."""

import random
import re
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

from tqdm import tqdm

from subsetlab.datasets import fetch_dataset
from subsetlab.study.project import Project
from subsetlab.study.run.execute import Execution
from subsetlab.study.run.runner import execute_here
from subsetlab.study.store import folders
from subsetlab.study.store.agreement import (
    DIFFERENT,
    IDENTICAL,
    ROUNDING,
    compare_files,
    headline,
    stored_files,
)
from subsetlab.study.studies import Run
from subsetlab.study.verify.audit import CURRENT, STALE, Audited

FAILED, NO_DATA, NO_LIBRARY, NO_TIME = "failed", "no data", "no library", "out of time"
#: A run is drawn only if it took at most this share of the time, as one run must not use up the sample.
LONGEST_SHARE = 0.25
# The rest of the time is left for compiling, and for a slower machine.
_PLANNED_SHARE = 0.8
_LACKING_LIBRARY = re.compile(r"No module named '(?!subsetlab)(\w+)|(LightGBM) cannot load")


@dataclass(frozen=True)
class Rerun:
    """What became of a drawn run. The ``outcome`` is an agreement of its tables, or why it gave none."""

    run: Run
    outcome: str
    detail: str = ""


@dataclass(frozen=True)
class Sample:
    reruns: list[Rerun]
    #: How many of them agreed and form a simple random sample. Those that only stand for their study do not count.
    n_random: int
    #: Whether no run was left for lack of time.
    is_whole: bool
    #: The runs that could not be drawn, as they take too long.
    too_long: list[Audited]


def rerun_sample(project: Project, audited: list[Audited], seconds: float, jobs: int, seed: int) -> Sample:
    """One run of each study, and then runs from all studies alike, until ``seconds`` have passed."""
    deadline = time.monotonic() + seconds
    comparable = [entry for entry in audited if entry.state in (CURRENT, STALE) and not entry.run.exclusive]
    longest = LONGEST_SHARE * seconds
    shuffled = [entry for entry in comparable if entry.seconds <= longest]
    random.Random(seed).shuffle(shuffled)

    drawn = list(_draw(shuffled, _PLANNED_SHARE * seconds * jobs, deadline))
    reruns = {str(rerun.run): rerun for rerun in drawn}
    todo = [rerun.run for rerun in drawn if rerun.outcome == NO_TIME]
    executions = execute_here(project, todo, jobs, deadline)
    with closing(executions), suppress(TimeoutError):
        for run, execution in tqdm(executions, total=len(todo), unit="run", mininterval=1, disable=None):
            reruns[str(run)] = _compared(project, run, execution)

    outcomes = [reruns[str(entry.run)].outcome if str(entry.run) in reruns else NO_TIME for entry in shuffled]
    unbroken = takewhile(lambda outcome: outcome != NO_TIME, outcomes)
    n_random = sum(outcome in (IDENTICAL, ROUNDING) for outcome in unbroken)
    too_long = [entry for entry in comparable if entry.seconds > longest]
    return Sample(list(reruns.values()), n_random, NO_TIME not in outcomes, too_long)


def largest_share_missed(n_agreeing: int) -> float:
    """The share of differing runs at which a random sample of this size would miss them all once in twenty times.

    Examples
    --------
    >>> from subsetlab.study.verify.sample import largest_share_missed
    >>> round(largest_share_missed(100), 3)
    0.03
    """
    return 1 - 0.05 ** (1 / n_agreeing)


def _draw(shuffled: list[Audited], cpu_seconds: float, deadline: float) -> Iterator[Rerun]:
    """The runs that fit the time. Each is out of time until it has been made, unless its data is lacking."""
    is_available = cache(_is_available)
    studies: set[str] = set()
    drawn: set[str] = set()
    for one_of_each_study in (True, False):
        for entry in shuffled:
            run = entry.run
            if str(run) in drawn or (one_of_each_study and run.study in studies):
                continue
            if entry.seconds > cpu_seconds or time.monotonic() > deadline:
                return
            drawn.add(str(run))
            dataset = str(run.parameters.get("dataset"))
            if not is_available(dataset):
                yield Rerun(run, NO_DATA, dataset)
                continue
            studies.add(run.study)
            cpu_seconds -= entry.seconds
            yield Rerun(run, NO_TIME)


def _is_available(dataset: str) -> bool:
    try:
        fetch_dataset(dataset)
    except (OSError, ValueError):
        return False
    return True


def _compared(project: Project, run: Run, execution: Execution) -> Rerun:
    if execution.error:
        if lacking := _LACKING_LIBRARY.search(execution.error):
            return Rerun(run, NO_LIBRARY, lacking[1] or lacking[2])
        return Rerun(run, FAILED, execution.error)
    folder = folders.folder_of(project.results, run)
    published = stored_files(folder)
    outcome, detail = compare_files(execution.files, published)
    if outcome != DIFFERENT:
        return Rerun(run, outcome, detail)
    (score, here), (_, there) = headline(execution.files, run), headline(published, run)
    moved = [f"the mean {score} is {here:.4f}, and was {there:.4f}"] if score else []
    causes = _possible_causes(execution.facts, folders.read_record(folder))
    return Rerun(run, outcome, "; ".join([detail, *moved, *causes]))


def _possible_causes(here: dict[str, Any], published: dict[str, Any]) -> Iterator[str]:
    """What fingerprints do not cover."""
    if here["data_checksum"] != published["data_checksum"]:
        yield "the data differ"
    for library, version in published.get("versions", {}).items():
        if library != "subsetlab" and here["versions"].get(library, version) != version:
            yield f"{library} was {version}, and is {here['versions'][library]} here"
    processor = published.get("hardware", {}).get("processor")
    if processor and processor != here["hardware"]["processor"]:
        yield f"it was made on another processor, {processor}"
