"""``subsetlab validate``: score a stored selection on a second file, and write the results."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from subsetlab.basics.tasks import Task
from subsetlab.outputs.escaping import to_csv
from subsetlab.outputs.files import check_folder, write_files
from subsetlab.outputs.lock import locked
from subsetlab.select import figures, methods
from subsetlab.select.applying import read_like_first
from subsetlab.select.cohort import validate
from subsetlab.select.page import validation_page
from subsetlab.select.settings import part_target
from subsetlab.select.stored import StoredChoice, check_not_input, read_checksums
from subsetlab.select.validation import Validation

_MARKER = ".subsetlab-validation"
_OUTPUTS = ("report.html", "estimates.csv", "overlap.csv", "shifts.csv", *figures.FILES, *methods.FILES)


def validate_file(
    folder: Path,
    file: Path,
    out: Path | None = None,
    group: str | None = None,
    independent_rows: bool = False,
    event_value: Sequence[str] = (),
    **reading: Any,
) -> tuple[list[str], list[str]]:
    """Write the validation's folder. Returns the findings and the notices, as lines."""
    folder, file = folder.expanduser(), file.expanduser()
    out = (out or Path(f"{file.stem}-validation")).expanduser()
    choice = StoredChoice.read(folder)
    model, first_rows = choice.needed_model("validate"), read_checksums(folder)
    check_not_input(out, file, _OUTPUTS)
    check_folder(out, _MARKER, _OUTPUTS)

    outcome = model.formula.outcome
    keyed = [] if first_rows is None else first_rows.columns
    contents, spellings, notices = read_like_first(choice, folder, file, reading, outcome.names, keyed)
    targets = [spellings[name] for name in outcome.names]
    event = targets.pop(0) if outcome.task == Task.SURVIVAL else None
    frame, y = part_target(contents, targets, event, outcome.task)
    groups = None if group is None else frame[contents.find([group])[0]]
    frame = frame.rename(columns={spelling: name for name, spelling in spellings.items()})
    with locked(out), threadpool_limits(1):
        validation = validate(model, first_rows, frame, y, groups, event_value, independent_rows)
        validation.notices[:0] = [*contents.notices, *notices]
        files = {
            "report.html": validation_page(validation, file.name),
            "estimates.csv": to_csv(_flat_estimates(validation), float_format="%.7g"),
            "overlap.csv": to_csv(pd.DataFrame({"row": validation.overlap})),
            "shifts.csv": to_csv(validation.shifts, float_format="%.7g"),
            **figures.performance_figures(validation.performance.predictions),
            **methods.methods_files(methods.validation_methods(validation, choice.seed)),
        }
        write_files(out, {_MARKER: "", **files}, stale=_OUTPUTS)
    findings = [f"{heading}: {text}" for heading, text in validation.summary.items()]
    return findings, [*validation.notices, f"Wrote {', '.join(files)} in {out}."]


def _flat_estimates(validation: Validation) -> pd.DataFrame:
    rows = []
    for measure, found, expected in validation.estimates.itertuples():
        expectation = (
            {f"expected_{name}": value for name, value in asdict(expected).items()} if expected else {}
        )
        rows.append({"measure": measure, **asdict(found), **expectation})
    return pd.DataFrame(rows).rename(columns={"mean": "estimate", "expected_mean": "expected"})
