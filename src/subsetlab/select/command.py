"""``subsetlab select``: read a table, choose its columns, and write the results."""

import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import FOLDS
from subsetlab.names import listed
from subsetlab.outputs.escaping import to_csv
from subsetlab.outputs.lock import locked
from subsetlab.select.check import Check, check_choice, why_unchecked
from subsetlab.select.choose import Choice
from subsetlab.select.figures import performance_figures, size_figure
from subsetlab.select.methods import methods_files, selection_methods
from subsetlab.select.page import report_page
from subsetlab.select.selector import TableSelector
from subsetlab.select.settings import SelectSettings
from subsetlab.select.stored import (
    CHECKSUMS,
    CHOICE,
    StoredChoice,
    check_destination,
    file_digest,
    numbered_columns,
    reduced_table,
    write_selection,
)
from subsetlab.select.verdict import LEAKS

# A choice orders the columns in each fold and then on all rows. A check scores each fold, after one more order
# for each pair of folds.
_SELECT_STEPS, _CHECK_STEPS = FOLDS + 1, FOLDS * (FOLDS + 1) // 2
# Short work is silent, so that an error stays one line.
_QUIET_SECONDS = 1
_LOG_QUIET_SECONDS = 10
_LOG_LINES = 4


def select_file(file: Path, out: Path | None, report: bool, flags: dict[str, Any]) -> list[str]:
    """Write the selection's folder, and return the chosen names, best first."""
    file = file.expanduser()
    settings = SelectSettings.parse({"file": str(file), **flags})
    out = (out or Path(f"{file.stem}-selection")).expanduser()
    check_destination(out, file)
    with locked(out):
        return _select(settings, file, out, report)


def _select(settings: SelectSettings, file: Path, out: Path, report: bool) -> list[str]:
    if settings.model and ":" in settings.model:
        sys.path.append(str(Path.cwd()))  # last, so that the user's files shadow no library
    contents = settings.read()
    selector = settings.selector(contents)
    frame, y = settings.table(contents)

    check: Check | None = None
    steps = _SELECT_STEPS + _CHECK_STEPS if report else _SELECT_STEPS
    with closing(Progress("Selecting", steps)) as progress, threadpool_limits(1):
        try:
            choice = selector.choose(frame, y, is_typed=True, on_step=progress.step)
        except ValueError as error:  # what the reader noticed, such as a transposed table, may be the cause
            raise ValueError(" ".join([str(error), *contents.notices])) from error
        choice.notices[:0] = contents.notices
        if report and (reason := why_unchecked(choice)):
            choice.notices.append(f"No report: {reason}")
        elif report:
            check = check_choice(choice)
            column_table = check.columns  # here, as it takes time, and must round alike on every run
        checked = check.formula_check if check else None
        selector.fit_formula(choice, checked)

    ids = [name for name, role in selector.roles_.items() if role == "id"]
    chosen = frame.columns[selector.get_support()].tolist()
    columns = [*ids, *chosen, *choice.table.target_names]
    files, copying_notices = reduced_table(contents, columns)
    files["ranking.csv"] = to_csv(_ranking(selector), float_format="%.6g")
    if selector.formula_ and selector.checksums_ is not None:
        files["formula.csv"] = to_csv(selector.formula_.table)
        files[CHECKSUMS] = selector.checksums_.to_parquet(index=False)
    elif choice.table.target is not None:
        choice.notices.append(f"No formula: {selector.why_no_formula_}.")
    if check:
        files["columns.csv"] = to_csv(column_table, float_format="%.7g")
        files["report.html"] = report_page(check, selector, settings.file, settings.loading(contents))
        files |= size_figure(check) if check.has_scores else {}
        files |= performance_figures(checked.performance.predictions) if checked else {}
        files |= methods_files(selection_methods(check, settings.seed, selector.formula_))
    files[CHOICE] = StoredChoice(
        chosen=chosen,
        columns=columns,
        suffix=file.suffix.lower(),
        reading=settings.reading(contents),
        numbered=numbered_columns(contents.names),
        digest=file_digest(file),
        seed=settings.seed,
        model=selector.model_,
        why_no_model=selector.why_no_formula_,
    ).json()
    write_selection(out, files)

    for notice in [*choice.notices, *copying_notices, _task_notice(choice)]:
        _say(notice)
    for line in _verdict_lines(check) if check else []:
        _say(line)
    for warning in check.warnings if check else selector.warnings_:
        _say(f"Warning: {warning}")
    _say(f"Kept {len(chosen):,} of {len(choice.order):,} columns. Wrote {', '.join(files)} in {out}.")
    return selector.columns_


def _verdict_lines(check: Check) -> list[str]:
    """The report's first screen, and its sentences on needed columns that are not kept."""
    story = check.story
    lines = [f"Cost: {check.cost_of_kept}", check.offer, check.trust, story.adjustment]
    if check.choice.task != Task.UNLABELLED and not check.doubt:
        lines.append(LEAKS)
    lines.append(check.added)
    if check.choice.table.target is not None:
        lines += [story.needs.summary, check.overview if story.needs.picks else ""]
        lines += [group.note for group in story.groups[1:]]
    if check.formula_check:
        lines.append(f"Formula: {check.formula_check.summary}")
        lines.append(f"Calibration: {check.formula_check.performance.calibration_text}")
    return [line for line in lines if line]


def _ranking(selector: TableSelector) -> pd.DataFrame:
    ranking = pd.DataFrame({"rank": np.arange(1, len(selector.ranking_) + 1), "column": selector.ranking_})
    ranking["kept"] = ranking["rank"] <= len(selector.columns_)
    ranking["held_out_score"] = ranking["rank"].map(selector.scores_)
    return ranking


def _task_notice(choice: Choice) -> str:
    task, judged = choice.task, choice.table.task
    text = "Task: unsupervised (label-free)" if task == Task.UNLABELLED else f"Task: {task.term}"
    if judged != task:
        text += f", judged by {judged.term}"
    if choice.table.target_names:
        text += f". Target: {listed(choice.table.target_names, 5)}"
    return f"{text}. Use --task for another."


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Progress:
    """Steps toward a ``total``, on standard error: one bar on a terminal, and a few lines in a log."""

    def __init__(self, work: str, total: int) -> None:
        self.work, self.total, self.done = work, total, 0
        self._start, self._logged = time.monotonic(), 0
        # With disable=None, tqdm draws only on a terminal.
        self._bar = tqdm(
            desc=work,
            total=total,
            disable=None,
            leave=False,
            delay=_QUIET_SECONDS,
            bar_format="{l_bar}{bar}| {elapsed}",
        )

    def step(self) -> None:
        self.done += 1
        self._bar.update()
        part = _LOG_LINES * self.done // self.total
        is_long = time.monotonic() - self._start > _LOG_QUIET_SECONDS
        if self._bar.disable and is_long and self._logged < part < _LOG_LINES:
            self._logged = part
            _say(f"{self.work}: {self.done / self.total:.0%}")

    def close(self) -> None:
        self._bar.close()
