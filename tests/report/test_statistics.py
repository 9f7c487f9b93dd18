import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy import stats

from subsetlab.chapter import across_datasets, friedman, paired, stability, summarize
from subsetlab.outputs.escaping import escape_markdown, to_csv


def test_intervals_are_scipys_and_count_seeds_not_rows():
    first, second = np.random.default_rng(0).normal(size=(2, 8))
    ours, theirs = (
        pd.DataFrame({"seed": np.tile(range(8), 3), "size": 1, "score": np.tile(values, 3)})
        for values in (first, second)
    )
    gap = paired(ours, theirs.iloc[::-1], "score")
    assert (gap.low, gap.high) == pytest.approx(stats.ttest_rel(first, second).confidence_interval())
    summary = summarize(ours, "score", ["size"]).iloc[0]
    assert (summary["low"], summary["high"]) == pytest.approx(
        stats.ttest_1samp(first, 0).confidence_interval()
    )


@pytest.mark.parametrize("n_zeros", [0, 8, 9, 60])
@pytest.mark.parametrize("wins", [[1, 2, 3, 4, 5], [1, 1, 1, 2, 2]])
def test_five_wins_are_as_likely_as_five_equal_coins_whatever_the_zeros(wins, n_zeros):
    leads = pd.DataFrame({"rival": wins + [0] * n_zeros})
    assert across_datasets(leads).loc["rival", "p"] == pytest.approx(2 / 2**5)


def test_friedman_ranks_the_highest_score_first():
    ranks, chance, pairs = friedman(pd.DataFrame({"a": [3] * 6, "b": [2] * 6, "c": [1] * 6}))
    assert (
        ranks.tolist() == [1, 2, 3]
        and chance == pytest.approx(np.exp(-6))
        and pairs.loc["a", "c"] < 0.05 < pairs.loc["a", "b"]
    )


def test_stability_is_one_for_equal_subsets_and_zero_by_chance():
    generator = np.random.default_rng(0)
    assert stability([{1, 2}] * 3, 10) == 1
    assert abs(stability([set(generator.choice(50, 20, replace=False)) for _ in range(60)], 50)) < 0.02


def test_text_stays_text():
    assert (
        MarkdownIt().renderInline(escape_markdown("<b>*x*</b> [a](b) `c`"))
        == "&lt;b&gt;*x*&lt;/b&gt; [a](b) `c`"
    )
    assert to_csv(pd.DataFrame({"=1+1": ["@cmd", "-2"], "n": [-1, 2]})) == "'=1+1,n\n'@cmd,-1\n-2,2\n"
    assert to_csv(pd.DataFrame({"change": ["-5%", "-5%+A1"]})) == "change\n-5%\n'-5%+A1\n"
