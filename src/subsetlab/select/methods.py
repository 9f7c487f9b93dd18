"""A paragraph for the methods section of a paper: what was done, to which rows, and whom to cite."""

import re
import tomllib
from importlib.resources import files

import numpy as np

from subsetlab import __version__
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.judge import model_columns
from subsetlab.names import listed
from subsetlab.outputs.latex import bibtex_entry
from subsetlab.outputs.paragraphs import SUBSETLAB, Cite, Paragraph, as_latex, cited
from subsetlab.select.check import Check
from subsetlab.select.choose import Choice
from subsetlab.select.model.formula import Formula
from subsetlab.select.modelling import formula_rows
from subsetlab.select.tasks import describe_model
from subsetlab.select.validation import Validation

FILES = ["methods.txt", "methods.tex", "methods.bib"]
_SELECTORS = {
    "RidgeForward": Cite("forward selection by ridge regression", ["hoerl1970"]),
    "BlendClasses": Cite("recursive elimination with extremely randomised trees", ["geurts2006"]),
    "BlendNumber": Cite(
        "forward selection among those that extremely randomised trees rank high", ["geurts2006"]
    ),
    "GreedyLeastSquares": Cite("forward selection by least squares"),
    "ResidualCorrelation": Cite("the correlation of each with the target"),
}
#: A sentence names at most so many columns.
_NAMED = 30
_MEASURES = {
    "AUC": Cite("the area under the ROC curve (AUC)"),
    "concordance": Cite("Harrell's concordance", ["harrell1982"]),
}
#: What a notice tells the user to do. That gaps count as information holds for the choice, but not for the formula.
_ADVICE = re.compile(r"(^|(?<=\. ))(If|Use|To test|Make sure|Validate|Where they) .*|, as with --group .*")


def methods_files(paragraph: Paragraph) -> dict[str, str | bytes]:
    """As plain text with numbered references, and as LaTeX with its BibTeX."""
    works = tomllib.loads(files("subsetlab.select").joinpath("references.toml").read_text("utf-8"))
    works["subsetlab"] = SUBSETLAB
    keys = list(dict.fromkeys(cited([paragraph])))

    def as_text(part: str | Cite) -> str:
        return str(part) + "".join(f" [{keys.index(key) + 1}]" for key in cited([[part]]))

    references = [f"[{number}] {_reference(works[key])}" for number, key in enumerate(keys, start=1)]
    entries = [
        bibtex_entry("article" if "journal" in works[key] else "misc", key, works[key]) for key in keys
    ]
    contents = [
        "\n".join(["".join(map(as_text, paragraph)), "", *references]),
        "".join(map(as_latex, paragraph)),
        "\n\n".join(entries),
    ]
    return {name: f"{content}\n" for name, content in zip(FILES, contents, strict=True)}


def _reference(work: dict[str, str]) -> str:
    authors = work["author"].strip("{}").replace(" and ", "; ").rstrip(".")
    source = work.get("note") or f"{work['journal']} {work['volume']}, {work['pages'].replace('--', '–')}"
    return f"{authors}. {work['title']}. {source} ({work['year']})."


def _facts(notices: list[str]) -> str:
    facts = (_ADVICE.sub("", notice).strip().rstrip(".") for notice in notices)
    return "".join(f" {fact}." for fact in facts if fact)


def _outcome(target: Target, names: list[str]) -> str:
    if target.task == Task.SURVIVAL:
        n_events, median = target.y["event"].sum(), np.median(target.y["time"])
        return f" The outcome was the time {names[1]!r} (median {median:,g}) to {names[0]!r} ({n_events:,} events)."
    counts = [f"{np.sum(target.y == code):,} rows of {name!r}" for code, name in enumerate(target.classes)]
    return f" The outcome was {listed(names)}" + (f", with {', '.join(counts)}." if counts else ".")


def selection_methods(check: Check, seed: int, formula: Formula | None) -> Paragraph:
    choice, options, table = check.choice, check.choice.options, check.choice.table
    opening = f"Columns were selected with subsetlab {__version__}"
    counts = f", with the seed {seed}, from {len(choice.order):,} candidates in {len(table):,} rows."
    if table.target is not None:
        counts += _outcome(table.target, table.target_names)
    paragraph: Paragraph = [Cite(opening, ["subsetlab"]), counts, _facts(choice.notices)]
    if options.drop:
        paragraph.append(f" We excluded {listed(options.drop, len(options.drop))} beforehand.")
    if len(choice.outliers):
        paragraph.append(
            f" {len(choice.outliers)} rows with an outlying target were left out of all scores and fits."
        )
    paragraph += _ranking(choice) + _scoring(check)
    if formula:
        paragraph += _formula(formula, len(formula_rows(choice)))
    return paragraph


def _ranking(choice: Choice) -> Paragraph:
    options, name = choice.options, choice.ranker_name
    parts: Paragraph = []
    if options.keep:
        adjusted = ", and the others were adjusted for them" if choice.trials.is_adjusted else ""
        parts.append(
            f" The known columns, {listed(options.keep, len(options.keep))}, were always kept{adjusted}."
        )
    parts += [" The columns were ranked by ", _SELECTORS.get(name, Cite("a greedy search")), f" ({name})"]
    if choice.task == Task.SURVIVAL:
        parts.append(Cite(", with martingale residuals as the target", ["therneau1990"]))
    if choice.ranker_rows < len(choice.table):
        parts.append(f", whose slower steps saw seeded samples of {choice.ranker_rows:,} rows")
    decided = "was fixed in advance" if options.size else "cross-validation decided, within each fold too"
    chosen = listed([choice.table.names[place] for place in choice.chosen], _NAMED)
    return [*parts, f". The first {choice.size:,} were kept, a number that {decided}: {chosen}."]


def _scoring(check: Check) -> Paragraph:
    choice, folds = check.choice, check.folds
    if folds.times is not None:
        design = f"each of {check.n_folds} later periods was predicted from earlier rows alone"
    elif folds.sequence is not None:
        design = f"{check.n_folds} stretches of neighbouring rows were held out in turn"
    else:
        design = f"{check.n_folds} random folds were held out in turn"
    if choice.table.groups is not None:
        design += f", with the rows of each of {len(np.unique(choice.table.groups)):,} groups together"
    tested = ", ".join(f"{len(folds.test_rows(fold.test)):,}" for fold in check.fold_lists)
    judge = describe_model(choice.options.model, choice.table.task).removeprefix("your ")
    if choice.table.target is None:
        judge = "a linear model"
    elif len(choice.order) > (most := model_columns(len(choice.trials.table))):
        judge += f", which was given at most the {most:,} columns that correlate most with the target"
    return [
        f" To estimate performance, {design} ({tested} rows). The whole selection, with the filling of gaps, was "
        f"repeated without each. Predictions came from {judge}, and were scored by ",
        _MEASURES.get(check.measure.name, Cite(check.measure.name)),
        Cite(". The 95% intervals are corrected for the overlap of the training rows", ["nadeau2003"]),
        ".",
    ]


def _formula(formula: Formula, n_rows: int) -> Paragraph:
    outcome = formula.outcome
    kinds = {Task.NUMBER: Cite("a linear regression"), Task.SURVIVAL: Cite("a Cox model", ["cox1972"])}
    criterion = "leave-one-out error" if outcome.task == Task.NUMBER else "an approximate marginal likelihood"
    parts: Paragraph = [
        " The final model is ",
        kinds.get(outcome.task, Cite("a logistic regression")),
        Cite(" with a ridge penalty", ["hoerl1970"]),
        f", chosen by {criterion}, and was fitted to {n_rows:,} rows. It fills a missing number with the median, and "
        "clips numbers to the range of those rows without their far outliers. It too was refitted in each fold.",
    ]
    if outcome.horizon is not None:
        parts.append(f" Its risks are for the time {outcome.horizon:g}, from Breslow's baseline hazard.")
    return parts


def validation_methods(validation: Validation, seed: int | None) -> Paragraph:
    performance, formula = validation.performance, validation.model.formula
    predictions, horizon = performance.predictions, formula.outcome.horizon
    n_rows, n_groups = len(predictions.groups), len(np.unique(predictions.groups))
    observed = "the observed mean" if horizon is None else f"the Kaplan–Meier risk at the time {horizon:g}"
    units = "rows" if n_groups == n_rows else f"the {n_groups:,} groups of related rows"
    paragraph: Paragraph = [
        Cite(f"The model was validated with subsetlab {__version__}", ["subsetlab"]),
        f" on a second table of {n_rows:,} rows.{_outcome(predictions.target, formula.outcome.names)}",
        _facts(validation.notices),
        f" The model's columns ({listed(formula.columns, _NAMED)}), coefficients, fills and ranges were those of the "
        f"selection with the seed {seed}, and nothing was refitted. Discrimination was measured by ",
        _MEASURES.get(performance.measure.name, Cite(performance.measure.name)),
        ".",
    ]
    if performance.calibration:
        censored = "" if horizon is None else ", with follow-up censored at that time"
        paragraph.append(
            f" Calibration was measured by {observed} less the mean prediction, and by the slope of the outcome on "
            f"the linear predictor{censored}."
        )
    if validation.model.known:
        known = validation.model.known.columns
        paragraph.append(
            f" Added value is the gain over the same kind of model on {listed(known, len(known))} alone."
        )
    paragraph.append(
        f" The 95% intervals come from a jackknife that leaves out {predictions.n_blocks} blocks of {units} in turn. "
        "A column counted as shifted if the share of the rows in some part of its range changed by a Cohen's h of "
        "over 0.2, and beyond chance at the 5% level with Bonferroni's correction."
    )
    return paragraph
