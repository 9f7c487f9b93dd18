"""The report: one page that needs no script and no network."""

import html
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from subsetlab.basics.estimates import Estimate
from subsetlab.basics.preprocessing import dense
from subsetlab.basics.printing import number
from subsetlab.basics.tasks import Task
from subsetlab.heldout.judge import model_columns
from subsetlab.names import listed
from subsetlab.outputs.files import render_template
from subsetlab.select import verdict
from subsetlab.select.check import Check
from subsetlab.select.choose import Choice
from subsetlab.select.coding import Candidates
from subsetlab.select.needs import BY_GAPS, IN_SET, NEEDED
from subsetlab.select.selector import TableSelector
from subsetlab.select.story import MEANINGS
from subsetlab.select.tasks import describe_model
from subsetlab.select.validation import Validation

#: Of a group of the table, so many rows are listed, and so many of those are shown before it is opened.
_LISTED_KEPT, _LISTED_DROPPED = 1000, 200
_SHOWN_KEPT, _SHOWN_DROPPED = 20, 5
#: A formula of more terms is not printed.
_SHOWN_TERMS = 60
#: Below this correlation, a kept column tells too little about a dropped one to be named as its stand-in.
_STANDS_IN = 0.3
#: A word of up to so many characters fits into the table's first column on a phone.
_FITS = 16
_FLAG_OR_WORD = re.compile(r"(?P<flag>(?<!\S)--[a-z][a-z-]*(?: [^\s-]\S*)?)|\S+")
#: After a separator, unless in a decimal number, and before the capital in "monthlyIncome".
_JOINTS = re.compile(r"(?<=[_/\\:|+=,;])(?=[^\W_])|(?<=\.)(?=[^\W\d])|(?<=\D\.)(?=\d)|(?<=[a-z])(?=[A-Z])")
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
    values = {
        "whole": whole,
        "title": f"Columns of {name or 'your table'}",
        "formula": getattr(selector, "formula_", None),
        "most_terms": _SHOWN_TERMS,
        "name": name or "your table",
        "check": check,
        "measure": check.measure,
        "purpose": _purpose(check),
        "choice": choice,
        "needs": choice.needs,
        "story": check.story,
        "meanings": _meanings(check),
        "typeset": _typeset,
        "target": choice.table.target,
        "model": describe_model(selector.model, choice.table.task),
        "is_screened": choice.table.target is not None and len(choice.order) > most_columns,
        "most_columns": most_columns,
        "comparison": _comparison(check),
        "sizes": _sizes(check),
        "scored": verdict.scored(check.fold_sizes),
        "tested_estimate": _tested_estimate(check),
        "groups": _groups(check),
        "leaks": verdict.LEAKS,
        "in_set": IN_SET,
        "has_stand_ins": np.any(~check.columns["kept"] & (check.columns["correlation"].abs() >= _STANDS_IN)),
        "left_out": listed(choice.options.drop) if choice.options.drop else "",
        "code": _code(selector, name, loading or {}),
    }
    return render_template("subsetlab.select", "report.html.jinja", values)


def validation_page(validation: Validation, name: str) -> str:
    """The report of ``subsetlab validate`` on the file of this name, as HTML."""
    values = {"whole": True, "title": f"Validation on {name}", "validation": validation, "typeset": _typeset}
    return render_template("subsetlab.select", "validation.html.jinja", values)


def _typeset(text: str) -> str:
    """Text as HTML, in which a line may end at the joints of a long name, but not inside a flag."""

    def markup(match: re.Match[str]) -> str:
        words = [_JOINTS.split(word) if len(word) > _FITS else [word] for word in match[0].split(" ")]
        escaped = " ".join("<wbr>".join(map(html.escape, parts)) for parts in words)
        return f'<span class="flag">{escaped}</span>' if match["flag"] else escaped

    # Whatever the pattern does not match is white space, which needs no escaping.
    return _FLAG_OR_WORD.sub(markup, text)


def _groups(check: Check) -> list[dict[str, Any]]:
    """The table of columns. No column that is needed by itself is cut off or hidden, however low it ranks."""
    choice = check.choice
    columns = check.columns.iloc[choice.order].copy()
    columns["rank"] = np.arange(1, len(columns) + 1)
    columns["place"] = choice.order
    columns = columns.set_index("column", drop=False)
    groups = []
    for group in check.story.groups:
        rows = columns.loc[group.names]
        is_kept = rows["kept"].iloc[0]
        n_shown, n_listed = (_SHOWN_KEPT, _LISTED_KEPT) if is_kept else (_SHOWN_DROPPED, _LISTED_DROPPED)
        positions = np.arange(len(rows))
        opens_set = (rows["standing"] == IN_SET) & ~rows["set"].duplicated()
        is_pick = rows["standing"].isin([NEEDED, BY_GAPS]) | opens_set
        rows = rows.assign(is_shown=is_pick | (positions < n_shown))
        rows = rows[is_pick | (positions < n_listed)]
        groups.append(
            {
                "title": group.title,
                "note": group.note,
                "count": len(group.names),
                "rows": list(zip(rows.itertuples(), _details(choice, rows), strict=True)),
                "n_hidden": int(np.sum(~rows["is_shown"])),
            }
        )
    return groups


def _details(choice: Choice, rows: pd.DataFrame) -> list[str]:
    """The small print under each name: what a kept column holds, or what stands in for a dropped one."""
    if not rows["kept"].any():
        return [
            f"stand-in: {name} ({number(correlation, '.2f')})" if abs(correlation) >= _STANDS_IN else ""
            for name, correlation in zip(rows["stand-in"], rows["correlation"], strict=True)
        ]
    holds = _holds(choice.table.candidates.only(rows["place"].to_numpy()))
    for place in set(choice.trials.keep) & set(holds):
        holds[place] += "; kept as you asked"
    return [holds[place] for place in rows["place"]]


def _holds(candidates: Candidates) -> dict[int, str]:
    """Words for what each place holds. A column of yes and no was read as 1 and 0."""
    holds = dict.fromkeys(candidates.categories, "categories")
    numbers = candidates.numbers.tocsc() if sparse.issparse(candidates.numbers) else candidates.numbers
    for position, place in enumerate(candidates.number_places):
        values = np.ravel(dense(numbers[:, position : position + 1]))
        values = values[~np.isnan(values)]
        if np.all((values == 0) | (values == 1)):
            holds[place] = "yes or no"
        elif np.all((values == values.min()) | (values == values.max())):
            holds[place] = "two values"
        else:
            holds[place] = "numbers"
    return holds


def _meanings(check: Check) -> dict[str, str]:
    """Of the standings that some column has."""
    given = set(check.story.standings.values())
    return {standing: meaning for standing, meaning in MEANINGS.items() if standing in given}


def _tested_estimate(check: Check) -> str:
    """How the estimate behind the size fares in the check, by the same interval as on the first screen."""
    if short := check.short_list:
        return f"the short list's loss {verdict.against_margin(short.lead, check.margin)}"
    if check.choice.size == len(check.choice.order):
        return ""
    return f"the loss against all columns {verdict.against_margin(check.lead('all'), check.margin)}"


def _purpose(check: Check) -> str:
    task, targets = check.choice.task, listed(check.choice.table.target_names, 3)
    if task == Task.SURVIVAL:
        event, time = check.choice.table.target_names
        return (
            f"to predict how soon the event in {event!r} comes, where {time!r} is how long a row was followed"
        )
    if task in _PURPOSES:
        return _PURPOSES[task].format(targets)
    if targets:
        return f"to stand for the whole table, without looking at {targets}, which only judges them"
    return "to stand for the whole table, as there is no target"


def _comparison(check: Check) -> list[dict[str, Any]]:
    """A row for each method. The chart and the table are both drawn from these."""
    count, span = len(check.choice.order), verdict.span(check.fold_sizes)
    # Where all columns are kept, every way of choosing gives the same.
    if not check.has_scores or count in (check.choice.size, min(check.fold_sizes)):
        return []
    labels = {
        "selected": f"This way, {span}",
        "all": f"All {count:,} columns",
        "standard": "Highest variance" if check.choice.task == Task.UNLABELLED else "SelectKBest",
        "random": "Random columns",
        "none": "No column",
    }
    if check.added:
        labels["known"] = "Known columns alone"
    scores = {method: check.score(method) for method in labels}
    ends = [end for score in scores.values() for end in (score.low, score.mean, score.high)]
    lowest, width = np.nanmin(ends), np.nanmax(ends) - np.nanmin(ends) or 1.0

    def percent(score: Estimate) -> list[str]:
        values = np.nan_to_num([score.low, score.mean, score.high], nan=score.mean)
        return [f"{3 + 94 * (value - lowest) / width:.1f}%" for value in values]

    leads = {method: check.lead(method) for method in labels}
    leads["none"] = verdict.possible(check.measure, scores["selected"].mean, leads["none"])
    return [
        {"label": labels[method], "score": score, "x": percent(score), "lead": leads[method]}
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
    given = selector.get_params(deep=False)
    parameters = ", ".join(f"{name}={value!r}" for name, value in given.items() if value != defaults[name])
    lines = ["from subsetlab.select import TableSelector", ""]
    if file:
        arguments = ", ".join([repr(file), *(f"{name}={value!r}" for name, value in loading.items())])
        lines = [f"{lines[0]}, load_table", "", f"frame, y = load_table({arguments})"]
    lines += [f"selector = TableSelector({parameters}).fit(frame, y)", "reduced = selector.transform(frame)"]
    return "\n".join(lines)
