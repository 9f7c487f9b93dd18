"""The claims of Ambroise and McLachlan's abstract, on our copies of their two sets, and the chapter's finding."""

import pandas as pd

from subsetlab.chapter import (
    BEHIND,
    Claim,
    Estimate,
    Finding,
    check,
    claim_verdict,
    label,
    pick,
    read_interval,
    rows,
)

from leakage.results import NEAR_ZERO, over_families, over_splits, paper_errors, selected

SETTING = ["selector", "size", "judge"]
_CHAPTER = "leakage#the-paper-s-claims"


def best_looking(dataset: str) -> pd.DataFrame:
    """The errors of the settings that look near zero if genes are chosen before splitting, or else of the best."""
    errors = rows(paper_errors(), dataset=dataset)
    summary = over_splits(errors, "before", SETTING)
    near_zero = summary[summary["high"] < NEAR_ZERO]
    settings = near_zero if len(near_zero) else summary.nsmallest(1, "mean")
    return errors.merge(settings[SETTING])


def mean_of(errors: pd.DataFrame, value: str) -> Estimate:
    """The mean over one set's settings."""
    return pick(over_splits(errors, value, ["dataset"]))


def claims() -> list[Claim]:
    found = []
    for dataset, errors in paper_errors().groupby("dataset", sort=False):
        best = best_looking(dataset)
        before = mean_of(best, "before")
        inside = mean_of(best, "inside")
        hidden = mean_of(errors, "hidden")
        looks_perfect = Claim(
            statement=f"On {label(dataset)}, a few genes chosen on all rows can give an error near zero",
            verdict=claim_verdict(read_interval(before - NEAR_ZERO), holds_if=BEHIND),
            measure=f"error in per cent, over the {best.groupby(SETTING).ngroups} best-looking settings",
            effect=before,
            chapter=_CHAPTER,
            pattern=".1f",
        )
        is_not = Claim(
            statement=f"On {label(dataset)}, that error is not near zero if each fold chooses its own genes",
            verdict=claim_verdict(read_interval(inside - NEAR_ZERO)),
            measure="error in per cent, over the same settings",
            effect=inside,
            chapter=_CHAPTER,
            pattern=".1f",
        )
        is_biased = Claim(
            statement=f"On {label(dataset)}, choosing on all rows understates the error",
            verdict=claim_verdict(read_interval(hidden)),
            measure=f"points of error hidden, over all {errors.groupby(SETTING).ngroups} settings",
            effect=hidden,
            chapter=_CHAPTER,
        )
        found += [looks_perfect, is_not, is_biased]
    return found


def finding() -> Finding:
    invented = over_families(selected("real"), "short, wide")
    on_long = over_families(selected("real"), "long, narrow")
    on_noise = over_families(selected("shuffled"), "short, wide", "before")
    check(
        invented.low > max(0, on_long.high), "The leak invents more on short, wide tables than on long ones."
    )
    return Finding(
        "Choose features inside each fold of a cross-validation, and never before it.",
        f"On tables with few rows and many features, choosing first made the score look {invented.mean:.0f} points "
        "better than it was.",
        "leakage",
        "leakage",
        details=(
            f"It invented {invented.prose('points')} of AUC, on a scale where 50 is guessing and 100 is perfect. It "
            f"even gave an AUC of {on_noise.mean:.0f} when the labels were shuffled, so that there was nothing to "
            f"find. With many rows and few features it invented only {on_long.mean:.1f} points."
        ),
    )
