"""A league's intervals and its verdict, against scipy and over many seeded draws."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from subsetlab.league import intervals
from subsetlab.league.duels import duel

SAMPLE = np.random.default_rng(0).standard_t(2, 17)


def test_the_typical_lead_ends_where_wilcoxons_test_begins_to_reject():
    found = intervals.typical(SAMPLE)
    for end, outward in ((found.low, -1e-9), (found.high, 1e-9)):
        assert stats.wilcoxon(SAMPLE - end - outward).pvalue <= 0.05
        assert stats.wilcoxon(SAMPLE - end + outward).pvalue > 0.05


def test_the_median_and_the_share_have_the_intervals_of_scipy():
    median, share = intervals.median(SAMPLE), intervals.share([1] * 13 + [0] * 4)
    assert (median.low, median.high) == tuple(stats.quantile_test(SAMPLE).confidence_interval())
    assert (share.low, share.high) == pytest.approx(stats.binomtest(13, 17).proportion_ci())


@pytest.mark.parametrize(
    "summary", [intervals.bootstrap_mean, intervals.median, intervals.typical, intervals.share]
)
def test_five_families_give_no_interval_and_six_do(summary):
    assert np.isnan(summary([0.5] * 5).low) and summary([0.5] * 6).low <= 0.5


@pytest.mark.parametrize("n_families", [6, 12, 30])
def test_the_bootstrap_covers_the_true_share(n_families):
    draws = np.random.default_rng(0).beta(2, 1, (1000, n_families))
    covered = np.mean([found.low <= 2 / 3 <= found.high for found in map(intervals.bootstrap_mean, draws)])
    assert 0.915 <= covered <= 0.97


def verdicts(n_families, lead, spread, related=True):
    """The shares of the verdicts, for heavy-tailed leads. The first family has seven tables that are alike."""
    generator = np.random.default_rng(0)
    families = pd.Series([0] * 6 + list(range(n_families)))
    found = []
    for _ in range(400):
        gaps = lead + spread * generator.standard_t(2, n_families)[families]
        gaps += 0.1 * spread * generator.normal(size=len(families))
        found.append(duel(pd.Series(gaps), families if related else families.index.to_series()).verdict)
    return pd.Series(found).value_counts(normalize=True)


@pytest.mark.parametrize("n_families", [6, 30])
def test_equal_methods_are_told_apart_about_once_in_twenty_times(n_families):
    assert 0.01 <= verdicts(n_families, lead=0, spread=3).filter(["ahead", "behind"]).sum() <= 0.07


def test_to_ignore_the_families_would_raise_false_alarms():
    assert verdicts(12, lead=0, spread=3, related=False).filter(["ahead", "behind"]).sum() > 0.15


def test_a_real_lead_is_found_and_one_at_the_margin_is_seldom_called_level():
    assert verdicts(30, lead=2, spread=1.5)["ahead"] > 0.95
    assert verdicts(30, lead=0, spread=0.5)["level"] > 0.95
    assert verdicts(30, lead=1, spread=0.5).get("level", 0) <= 0.045
