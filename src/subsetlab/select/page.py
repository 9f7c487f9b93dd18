"""The report: one page that needs no script and no network."""

from pathlib import Path
from typing import Any

import numpy as np

from subsetlab.basics.tasks import Task
from subsetlab.heldout.judge import model_columns
from subsetlab.names import listed
from subsetlab.report.outputs import render
from subsetlab.report.statistics import Estimate
from subsetlab.select.check import METHODS, Check
from subsetlab.select.selector import TableSelector
from subsetlab.select.tasks import MODELS

_LISTED_KEPT, _LISTED_DROPPED = 1000, 200
_PURPOSES = {
    Task.CLASSES: "to predict the class in {}",
    Task.NUMBER: "to predict the number in {}",
    Task.MULTILABEL: "to predict the labels {}",
}


def report_page(
    check: Check,
    selector: TableSelector,
    file: str | None = None,
    loading: dict[str, Any] | None = None,
    whole: bool = True,
) -> str:
    """The report of ``subsetlab select``, as HTML.

    Parameters
    ----------
    check : Check
        From ``selector.check``.
    selector : TableSelector
    file : str, default=None
        The table's file, for the title and the lines that reproduce the choice. Only its name is shown.
    loading : dict, default=None
        The other arguments of ``load_table``.
    whole : bool, default=True
        If False, a part of a page, to display in a notebook.
    """
    choice = check.choice
    name = Path(file).name if file else None
    most_columns = model_columns(len(choice.trials.table))
    columns = check.columns.iloc[choice.order].rename(columns={"stand-in": "stand_in"})
    dropped = columns[~columns["kept"]]
    values = {
        "whole": whole,
        "name": name or "your table",
        "check": check,
        "measure": check.measure,
        "purpose": _purpose(check),
        "choice": choice,
        "needs": choice.needs,
        "standings": choice.needs.columns["standing"].value_counts().to_dict(),
        "keep": choice.trials.keep,
        "target": choice.table.target,
        "model": _model_name(selector.model),
        "is_screened": choice.table.target is not None and len(choice.order) > most_columns,
        "most_columns": most_columns,
        "comparison": _comparison(check),
        "sizes": _sizes(check),
        "kept": list(columns[columns["kept"]].head(_LISTED_KEPT).itertuples()),
        "dropped": list(dropped.head(_LISTED_DROPPED).itertuples()),
        "n_dropped": len(dropped),
        "code": _code(selector, name, loading or {}),
    }
    return render("subsetlab.select", "report.html.jinja", values)


def _purpose(check: Check) -> str:
    task, targets = check.task, listed(check.choice.table.target_names, 3)
    if task in _PURPOSES:
        return _PURPOSES[task].format(targets)
    if targets:
        return f"to stand for the whole table, without looking at {targets}, which only judges them"
    return "to stand for the whole table, as there is no target"


def _model_name(model: Any) -> str:
    if model is None or isinstance(model, str):
        return MODELS.get(model or "ridge-forest", f"your model {model}")
    return f"your model {type(model).__name__}"


def _comparison(check: Check) -> list[dict[str, Any]]:
    """A row for each method. The chart and the table are both drawn from these."""
    is_label_free = check.task == Task.UNLABELLED
    labels = {
        "selected": "Kept columns",
        "all": "All columns",
        "standard": "Highest variance" if is_label_free else "SelectKBest",
        "random": "Random columns",
        "none": "No column",
    }
    scores = {method: check.score(method) for method in METHODS}
    ends = [end for score in scores.values() for end in (score.low, score.mean, score.high)]
    lowest, span = np.nanmin(ends), np.nanmax(ends) - np.nanmin(ends) or 1.0

    def percent(score: Estimate) -> list[str]:
        values = np.nan_to_num([score.low, score.mean, score.high], nan=score.mean)
        return [f"{3 + 94 * (value - lowest) / span:.1f}%" for value in values]

    return [
        {"label": labels[method], "score": score, "x": percent(score), "lead": check.lead(method)}
        for method, score in scores.items()
    ]


def _sizes(check: Check) -> list[dict[str, Any]]:
    """How far each size scored below the best one, with the width of its bar."""
    choice = check.choice
    means = choice.curve(sorted({*choice.trials.ladder, choice.size})).drop(0)
    shortfalls = means.max() - means
    widths = 100 * shortfalls / max(shortfalls.max(), 5 * check.measure.margin)
    return [{"size": size, "shortfall": shortfalls[size], "width": widths[size]} for size in means.index]


def _code(selector: TableSelector, file: str | None, loading: dict[str, Any]) -> str:
    """Lines that choose the same columns. Whatever the user typed stands in them as a literal."""
    defaults = TableSelector().get_params()
    given = {
        name: value for name, value in selector.get_params(deep=False).items() if value != defaults[name]
    }
    parameters = ", ".join(f"{name}={value!r}" for name, value in given.items())
    lines = ["from subsetlab.select import TableSelector", ""]
    if file:
        arguments = ", ".join([repr(file), *(f"{name}={value!r}" for name, value in loading.items())])
        lines = [f"{lines[0]}, load_table", "", f"frame, y = load_table({arguments})"]
    lines += [f"selector = TableSelector({parameters}).fit(frame, y)", "reduced = selector.transform(frame)"]
    return "\n".join(lines)
