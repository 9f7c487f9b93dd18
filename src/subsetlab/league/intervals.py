"""Estimates with 95% intervals, from one value for each family of tables."""

from functools import cache
from typing import Any

import numpy as np
from scipy import stats

from subsetlab.basics.estimates import Estimate

#: With fewer families, even a win on all of them happens by chance more than once in twenty times.
MIN_FAMILIES = 6
_TAIL = 0.025
# Park and Miller's generator. Its products fit a double, so the leaderboard's script draws the same resamples.
_RESAMPLES, _SEED, _MULTIPLIER, _MODULUS = 2000, 20260, 48271, 2**31 - 1


def bootstrap_mean(values: Any) -> Estimate:
    """The mean, with the percentile interval of a seeded bootstrap."""
    values = np.asarray(values, dtype=float)
    resampled = values[_resamples(len(values))].mean(axis=1)
    return _trimmed(values.mean(), resampled, _bootstrap_trim(len(values)))


def median(values: Any) -> Estimate:
    """The median, with the interval of the sign test, which assumes nothing about the values' distribution."""
    values = np.asarray(values, dtype=float)
    return _trimmed(np.median(values), values, _sign_trim(len(values)))


def typical(values: Any) -> Estimate:
    """Hodges and Lehmann's median of the means of all pairs, with the interval of Wilcoxon's signed-rank test."""
    values = np.asarray(values, dtype=float)
    first, second = np.triu_indices(len(values))
    pair_means = (values[first] + values[second]) / 2
    return _trimmed(np.median(pair_means), pair_means, _signed_rank_trim(len(values)))


def share(values: Any) -> Estimate:
    """The mean of values from 0 to 1, with Clopper and Pearson's interval.

    Unlike a bootstrap's, it does not shrink to a point when one method wins everywhere.
    """
    values = np.asarray(values, dtype=float)
    won, lost = values.sum(), (1 - values).sum()
    if len(values) < MIN_FAMILIES:
        return Estimate(float(values.mean()), np.nan, np.nan)
    low = stats.beta.ppf(_TAIL, won, lost + 1) if won else 0.0
    high = stats.beta.isf(_TAIL, won + 1, lost) if lost else 1.0
    return Estimate(float(values.mean()), float(low), float(high))


def interval_recipe(max_families: int) -> dict[str, Any]:
    """What a script needs to get a league's very intervals, for up to so many families.

    Resample by resample, each draw is ``state % n_families`` after ``state = state * multiplier % modulus``.
    ``bootstrap_trims`` and ``median_trims`` say, by the number of families, how many of the sorted resamples or
    values lie outside each end of the interval. They hold None where there is no interval.
    """
    counts = range(max_families + 1)
    return {
        "resamples": _RESAMPLES,
        "seed": _SEED,
        "multiplier": _MULTIPLIER,
        "modulus": _MODULUS,
        "min_families": MIN_FAMILIES,
        "bootstrap_trims": [_bootstrap_trim(count) for count in counts],
        "median_trims": [_sign_trim(count) for count in counts],
    }


def _trimmed(value: Any, candidates: np.ndarray, trim: int | None) -> Estimate:
    if trim is None or np.isnan(value):
        return Estimate(float(value), np.nan, np.nan)
    ordered = np.sort(candidates)
    return Estimate(float(value), float(ordered[trim]), float(ordered[-1 - trim]))


@cache
def _resamples(count: int) -> np.ndarray:
    state, draws = _SEED, []
    for _ in range(_RESAMPLES * count):
        state = state * _MULTIPLIER % _MODULUS
        draws.append(state % count)
    return np.reshape(draws, (_RESAMPLES, count))


@cache
def _bootstrap_trim(count: int) -> int | None:
    """Plain percentiles are too narrow for few families, so they are moved out to where Student's ends lie."""
    if count < MIN_FAMILIES:
        return None
    reach = np.sqrt(count / (count - 1)) * stats.t.isf(_TAIL, count - 1)
    return int(_RESAMPLES * stats.norm.sf(reach))


@cache
def _sign_trim(count: int) -> int | None:
    if count < MIN_FAMILIES:
        return None
    return int(np.sum(stats.binom.cdf(np.arange(count), count, 0.5) <= _TAIL)) - 1


@cache
def _signed_rank_trim(count: int) -> int | None:
    if count < MIN_FAMILIES:
        return None
    chances = np.ones(1)
    for rank in range(1, count + 1):  # by chance, each rank is in the sum or not
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return int(np.sum(chances.cumsum() <= _TAIL)) - 1
