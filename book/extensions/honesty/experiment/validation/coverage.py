"""Measure how often the 95% intervals of `validate` hold the truth."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any

from subsetlab.select import TableSelector

from honesty.experiment.validation.cohorts import Cohort, Generator, fitted, generator_for
from honesty.experiment.validation.populations import EFFECTS, KNOWN, POPULATIONS, ROWS, real_pools
from honesty.experiment.validation.truth import (
    CALIBRATED_CLASS,
    linear_predictors,
    true_calibration,
    true_score,
)

#: The rows of the sample that gives the truth, and how many second tables each selector serves.
LARGE_SAMPLE, COHORTS = 36_000, 30
#: The plain method is far from its aim, so it needs only so many of those.
_PLAIN_COHORTS = 5
MEASURES = ["score", "lead", "excess", "slope"]


def truths(task: str, selector: TableSelector, known: TableSelector, sample: Cohort) -> dict[str, float]:
    """``known`` has chosen only the known column."""
    predictors = linear_predictors(selector.formula_.table, sample.frame)
    score = true_score(task, sample.y, predictors)
    known_score = true_score(task, sample.y, linear_predictors(known.formula_.table, sample.frame))
    values = score, score - known_score, *true_calibration(task, sample, predictors)
    return dict(zip(MEASURES, values, strict=True))


def intervals(task: str, selector: TableSelector, cohort: Cohort) -> dict[str, Any]:
    """Those that `validate` gives. With too few events it gives no calibration, or nothing at all."""
    try:
        validation = selector.validate(cohort.frame, cohort.y)
    except ValueError as error:
        if "too few events" not in str(error):
            raise
        return {}
    suffix = f" ({CALIBRATED_CLASS})" if task == "three_classes" else ""
    estimates = validation.estimates["estimate"]
    given = {
        "score": validation.score(),
        "lead": validation.lead("known"),
        "excess": estimates.get(f"observed less predicted{suffix}"),
        "slope": estimates.get(f"calibration slope{suffix}"),
    }
    return {measure: interval for measure, interval in given.items() if interval is not None}


def _draws(kind: str, generator: Generator) -> list[Callable[..., Cohort]]:
    """How to draw the first table, and how to draw the others."""
    draw = POPULATIONS[kind].draw
    if kind == "real_columns":
        return [partial(draw, pool=pool) for pool in real_pools(generator)]
    return [draw, draw]


def coverage(kind: str, task: str, seed: int) -> Iterator[dict[str, Any]]:
    """For each second table its ``score``, and for each measure 1 if its interval holds the truth, or else 0."""
    population, generator = POPULATIONS[kind], generator_for(seed, "coverage", kind, task)
    draw_first, draw = _draws(kind, generator)
    first = draw_first(generator, task, ROWS)
    options = {"keep": [KNOWN], "group": population.group, "random_state": seed}
    selector = fitted(len(EFFECTS), task, first, **options)
    sample = population.correct(draw(generator, task, LARGE_SAMPLE))
    truth = truths(task, selector, fitted(1, task, first, **options), sample)

    for number in range(COHORTS):
        cohort = draw(generator, task, population.second_rows)
        methods = {"validate": selector}
        if population.is_grouped and number < _PLAIN_COHORTS:
            methods["independent rows"] = copy(selector).set_params(independent_rows=True)
        for method, validator in methods.items():
            given = intervals(task, validator, cohort)
            covers = {
                f"covers_{name}": int(one.low <= truth[name] <= one.high) for name, one in given.items()
            }
            yield {"method": method, "score": given["score"].mean if given else None} | covers
