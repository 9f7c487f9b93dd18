"""``subsetlab select``: read a table, choose its columns, and write the results."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import FOLDS
from subsetlab.names import listed
from subsetlab.report.text import to_csv
from subsetlab.select.check import Check, check_choice, why_unchecked
from subsetlab.select.choose import Choice
from subsetlab.select.folder import (
    CHOICE,
    StoredChoice,
    check_destination,
    copy_cells,
    digest,
    numbered_columns,
    write_selection,
)
from subsetlab.select.page import report_page
from subsetlab.select.progress import Progress, say
from subsetlab.select.selector import TableSelector
from subsetlab.select.settings import SelectSettings, part_target

# A choice orders the columns in each fold and then on all rows. A check scores each fold, after one more order
# for each pair of folds.
_SELECT_STEPS, _CHECK_STEPS = FOLDS + 1, FOLDS * (FOLDS + 1) // 2


def select_file(file: Path, out: Path | None, report: bool, flags: dict[str, Any]) -> list[str]:
    """Write the selection's folder, and return the chosen names, best first."""
    file = file.expanduser()
    settings = SelectSettings.parse({"file": str(file), **flags})
    out = (out or Path(f"{file.stem}-selection")).expanduser()
    check_destination(out, file)
    if settings.model and ":" in settings.model:
        sys.path.append(str(Path.cwd()))  # last, so that the user's files shadow no library
    contents = settings.contents()
    selector = settings.selector(contents)
    frame, y = part_target(contents, settings.target, settings.task)

    check: Check | None = None
    steps = _SELECT_STEPS + _CHECK_STEPS if report else _SELECT_STEPS
    with Progress("Selecting", steps) as progress, threadpool_limits(1):
        try:
            choice = selector.choose(frame, y, is_typed=True, on_step=progress.step)
        except ValueError as error:  # what the reader noticed, such as a transposed table, may be the cause
            raise ValueError(" ".join([str(error), *contents.notices])) from error
        choice.notices[:0] = contents.notices
        if report and (reason := why_unchecked(choice)):
            choice.notices.append(f"No report: {reason}")
        elif report:
            check = check_choice(choice)

    ids = [name for name, role in selector.roles_.items() if role == "id"]
    chosen = frame.columns[selector.get_support()].tolist()
    columns = [*ids, *chosen, *choice.table.target_names]
    reduced, escaped = copy_cells(contents.written(columns))
    files: dict[str, str | bytes] = {
        "reduced.csv": reduced,
        "ranking.csv": to_csv(_ranking(selector), float_format="%.6g"),
    }
    if check:
        files["columns.csv"] = to_csv(check.columns, float_format="%.7g")
        files["report.html"] = report_page(check, selector, settings.file, settings.loading)
    numbered = numbered_columns(contents.names)
    files[CHOICE] = StoredChoice(
        chosen, columns, file.suffix.lower(), settings.reading, numbered, digest(file)
    ).json()
    write_selection(out, files)

    for notice in [*choice.notices, *escaped, _task_notice(choice)]:
        say(notice)
    if check:
        say(f"Cost: {check.cost}")
        say(check.trust)
    for warning in check.warnings if check else selector.warnings_:
        say(f"Warning: {warning}")
    say(f"Kept {len(chosen):,} of {len(choice.order):,} columns. Wrote {', '.join(files)} in {out}.")
    return selector.columns_


def _ranking(selector: TableSelector) -> pd.DataFrame:
    ranking = pd.DataFrame({"rank": np.arange(1, len(selector.ranking_) + 1), "column": selector.ranking_})
    ranking["kept"] = ranking["rank"] <= len(selector.columns_)
    ranking["held_out_score"] = ranking["rank"].map(selector.scores_)
    return ranking


def _task_notice(choice: Choice) -> str:
    task, judged = choice.trials.table.task, choice.table.task
    text = "Task: unsupervised (label-free)" if task == Task.UNLABELLED else f"Task: {task.term}"
    if judged != task:
        text += f", judged by {judged}"
    if choice.table.target_names:
        text += f". Target: {listed(choice.table.target_names, 5)}"
    return f"{text}. Use --task for another."
