"""``subsetlab verify``: print the account, and fail unless the published numbers are this code's."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator

import joblib
import pandas as pd

from subsetlab.names import listed
from subsetlab.report.origin import duration
from subsetlab.study.commands import run_command
from subsetlab.study.project import Project
from subsetlab.study.store.agreement import DIFFERENT, IDENTICAL, ROUNDING
from subsetlab.study.studies import Run
from subsetlab.study.verify.audit import CURRENT, MISSING, STALE, Audited, audit, count_by_study
from subsetlab.study.verify.sample import (
    FAILED,
    LONGEST_SHARE,
    NO_DATA,
    NO_LIBRARY,
    NO_TIME,
    Sample,
    largest_share_missed,
    rerun_sample,
)

_MOST_REASONS = 10


def verify(project: Project, minutes: float | None, jobs: int | None, seed: int) -> None:
    start = time.monotonic()
    audited = audit(project)
    if not audited:
        raise ValueError("There is nothing to verify, as book/studies lists no run.")
    _print_counts([(entry.run, entry.state) for entry in audited], CURRENT)
    print(*_about_states(audited), sep="\n", flush=True)
    faults = [entry.state for entry in audited if entry.state in (STALE, MISSING)]

    if minutes is None:
        print("No run was repeated. To repeat a sample of them, add --minutes 10.")
    else:
        print(
            f"\nRepeating a sample, drawn with seed {seed}, for at most {duration(60 * minutes)}.", flush=True
        )
        seconds_left = 60 * minutes - (time.monotonic() - start)
        sample = rerun_sample(project, audited, seconds_left, jobs or joblib.cpu_count(), seed)
        if sample.reruns:
            _print_counts([(rerun.run, rerun.outcome) for rerun in sample.reruns], IDENTICAL)
        print(*_about_sample(sample), *_about_left_out(sample, audited), sep="\n")
        faults += [rerun.outcome for rerun in sample.reruns if rerun.outcome in (DIFFERENT, FAILED)]

    if faults:
        tally = ", ".join(f"{count:,} {fault}" for fault, count in pd.Series(faults).value_counts().items())
        raise RuntimeError(f"The published runs are not verified: {tally}.")


def _print_counts(words: list[tuple[Run, str]], expected: str) -> None:
    print(count_by_study(words, expected).rename_axis(None).to_string())


def _about_states(audited: list[Audited]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for entry in audited:
        if entry.state != CURRENT:
            by_reason[entry.state, entry.reason].append(entry.run)
    if not by_reason:
        yield "Every published run is current: its code, template and data are unchanged since it was made."
    commonest = sorted(by_reason.items(), key=lambda item: -len(item[1]))
    for (state, reason), runs in commonest[:_MOST_REASONS]:
        yield f"{state.capitalize()}: {_named(runs)}, as {reason}."
    if len(commonest) > _MOST_REASONS:
        yield f"These are the {_MOST_REASONS} commonest of {len(commonest)} reasons."
    outdated = dict.fromkeys(entry.run.study for entry in audited if entry.state in (STALE, MISSING))
    if outdated:
        yield "To publish those studies again:"
        yield from (f"  {run_command(study, {})} --resume --publish" for study in outdated)


def _about_sample(sample: Sample) -> Iterator[str]:
    faulty = [rerun for rerun in sample.reruns if rerun.outcome in (DIFFERENT, FAILED)]
    for rerun in faulty:
        yield f"{rerun.outcome.capitalize()}: {rerun.run} ({rerun.detail})."
        yield f"  To look into it: {run_command(rerun.run.study, {'run': [rerun.run.name]})}"
    if faulty:
        return
    n_agreeing = sum(rerun.outcome in (IDENTICAL, ROUNDING) for rerun in sample.reruns)
    if not n_agreeing:
        yield "No run could be repeated, so nothing is ruled out."
        return
    yield f"Every repeated run agrees with the published one ({n_agreeing:,} in all)."
    if sample.is_whole:
        yield "Those are all the runs that this machine can repeat in that time."
    elif sample.n_random:
        share = math.ceil(1000 * largest_share_missed(sample.n_random)) / 1000
        yield (
            f"Of these, {sample.n_random:,} were drawn from all studies alike. With 95% confidence, that rules out "
            f"that more than {share:.1%} of the runs which this machine can repeat would differ."
        )


def _about_left_out(sample: Sample, audited: list[Audited]) -> Iterator[str]:
    """What the sample says nothing of."""
    for outcome, lacking in {NO_DATA: "the datasets", NO_LIBRARY: "the libraries"}.items():
        if reruns := [rerun for rerun in sample.reruns if rerun.outcome == outcome]:
            names = listed(sorted({rerun.detail for rerun in reruns}))
            yield f"Not repeated for lack of {lacking} {names}: {_named(rerun.run for rerun in reruns)}."
    if late := [rerun.run for rerun in sample.reruns if rerun.outcome == NO_TIME]:
        yield f"Not finished in time: {_named(late)}."
    if too_long := [entry.run for entry in sample.too_long]:
        yield f"Not drawn, as each takes over {LONGEST_SHARE:.0%} of the time: {_named(too_long)}."
    if timed := [entry.run for entry in audited if entry.run.exclusive]:
        yield f"Not drawn, as their results are times, which depend on the machine: {_named(timed)}."


def _named(runs: Iterable[Run]) -> str:
    first, *others = runs
    return f"{first} and {len(others):,} more" if others else str(first)
