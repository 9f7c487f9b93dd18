"""Score lists of columns in the folds, and estimate what they gain or lose against other lists."""

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate, estimate
from subsetlab.basics.targets import Target
from subsetlab.heldout.folds import Fold
from subsetlab.heldout.judge import Score
from subsetlab.heldout.sizes import by_block
from subsetlab.select.choose import Choice
from subsetlab.select.stand_ins import rebuilt
from subsetlab.select.trials import Trials


def fold_records(trials: Trials, fold: Fold, subsets: list[tuple[str, np.ndarray]]) -> pd.DataFrame:
    """A row for each method's places, with their ``Score`` on the fold's held-out rows."""
    rows = [(fold.test, method, len(places), *trials.score(fold, places)) for method, places in subsets]
    return pd.DataFrame(rows, columns=["block", "method", "size", *Score._fields])


def lead_over_all(choice: Choice, by_fold: pd.DataFrame, ranker: int, size: int) -> Estimate:
    """From each fold's scores of its "selected" columns and of "all".

    The folds may all decide on other sizes than the final ``size``, so the interval spans that size's too.
    """
    scores = choice.judging_scores(ranker, [size])
    final = by_block(scores[scores["block"].isin(by_fold.index)], "size")[size]
    # Where the target wanders, new rows are one more stretch, and as unlike the others as those are.
    test_share = 0.5 if choice.relatives.wanders else choice.folds.test_share
    repeated = estimate(by_fold["selected"] - by_fold["all"], test_share)
    at_final_size = estimate(final - by_fold["all"], test_share)
    low, high = min(repeated.low, at_final_size.low), max(repeated.high, at_final_size.high)
    return Estimate(repeated.mean, low, high)


def as_wide_as_guessing(choice: Choice, lead: Estimate, blocks: pd.Index) -> Estimate:
    """A lead of AUC over no column, with an interval at least as wide as guessing would make it.

    Among few rows or groups, one column can fit the classes by luck. All folds then share that luck, and agree.
    """
    folds, target = choice.folds, choice.judging.table.target
    assert target is not None
    tests = [folds.test_rows(block) for block in blocks]
    variance = np.mean([_guessing_variance(target.take(rows), folds.groups[rows]) for rows in tests])
    overlap = folds.test_share / (1 - folds.test_share)
    half_width = max(lead.high - lead.mean, 1.96 * np.sqrt(variance * (1 / len(blocks) + overlap)))
    return Estimate(lead.mean, lead.mean - half_width, lead.mean + half_width)


def _guessing_variance(target: Target, groups: np.ndarray) -> float:
    """Of the mean AUC, as in the Mann-Whitney test. A group whose rows are all of one class counts as one row."""
    by_group = pd.DataFrame(target.outputs).groupby(groups)
    positives = by_group.sum().to_numpy()
    negatives = by_group.size().to_numpy()[:, None] - positives
    is_pure = (positives == 0) | (negatives == 0)
    positives = np.where(is_pure, positives > 0, positives).sum(axis=0)
    negatives = np.where(is_pure, negatives > 0, negatives).sum(axis=0)
    pairs = positives * negatives
    variances = (positives + negatives + 1)[pairs > 0] / (12 * pairs[pairs > 0])
    return float(variances.mean() / len(variances)) if len(variances) else 0.0


def lost_columns(choice: Choice) -> list[str]:
    """Without a target, the columns of which the kept ones rebuild less than half.

    Many columns that resemble each other can outweigh those in the score.
    """
    if choice.table.target is not None or choice.size == len(choice.order):
        return []
    variations = np.zeros((2, len(choice.order)))
    for fold in choice.folds.outer:
        fit = choice.trials.fit(fold.train)
        places = fit.coding.places
        coded = rebuilt(fit.coding.X, fit.tests[fold.test][0], np.flatnonzero(np.isin(places, choice.chosen)))
        variations += [np.bincount(places, values, len(choice.order)) for values in coded]
    explained, totals = variations
    return [choice.table.names[place] for place in choice.order if explained[place] < totals[place] / 2]
