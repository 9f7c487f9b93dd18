"""The statistics behind the benchmark's main findings, on leagues whose answer is planted."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.chapter import League

SIZES = [3, 10, 20]


def planted_league(size_effects, method_effects, noise=0.0, n_tables=12):
    generator = np.random.default_rng(0)
    means = [
        {
            "dataset": f"table {table}",
            "selector": f"method {method}",
            "size": size,
            "score": 0.5 + table / 100 + by_size + by_method + noise * generator.normal(),
        }
        for table in range(n_tables)
        for size, by_size in zip(SIZES, size_effects, strict=True)
        for method, by_method in enumerate(method_effects)
    ]
    return League(pd.DataFrame(means), focus="method 0")


def test_the_shares_of_variance_are_those_of_the_planted_effects(extension):
    shares = extension("benchmark.results.size_and_method").variance_shares(
        planted_league([-0.02, 0, 0.02], [0.01, 0, -0.01])
    )
    assert shares["size"].mean == pytest.approx(80)
    assert shares["method"].mean == pytest.approx(20)


@pytest.mark.parametrize(("table_effect", "gain"), [(0, 0), (10, 10 * 1.163)])
def test_choosing_on_other_folds_gains_only_what_is_no_luck(extension, table_effect, gain):
    """The best of five standard normal draws is 1.163 on average. Hindsight would gain 0.67 from the noise alone."""
    generator = np.random.default_rng(0)
    of_table = table_effect * generator.normal(size=(1000, 1, 5))
    scores = (of_table + generator.normal(size=(1000, 3, 5))).reshape(-1, 5)
    cases = pd.MultiIndex.from_product([range(1000), range(3)], names=["dataset", "fold"])
    chosen = extension("benchmark.results.choosing").chosen_on_other_folds(pd.DataFrame(scores, cases))
    assert chosen.mean() == pytest.approx(gain, abs=0.1, rel=0.05)


def test_only_a_planted_place_stays_when_the_tables_are_drawn_again(extension):
    luck = extension("benchmark.results.luck")
    league = planted_league([0, 0, 0], [0.2, 0, 0, 0, 0, 0, 0, -0.2], noise=0.02, n_tables=30)
    places = luck.places(league)
    assert places.loc["method 0", ["best", "worst", "per cent first"]].tolist() == [1, 1, 100]
    assert places.loc["method 7", ["best", "worst"]].tolist() == [8, 8]
    assert (places["worst"] - places["best"]).iloc[1:7].min() >= 2
    assert luck.agreement_of_halves(league, 1, 8) > 0.85
    assert abs(luck.agreement_of_halves(league, 2, 7)) < 0.5


@pytest.mark.parametrize("n_tables", [6, 12])
def test_the_lowest_corrected_p_is_that_of_a_method_that_always_wins(extension, n_tables):
    league = planted_league([0, 0, 0], [0.3, 0, 0, 0], noise=0.01, n_tables=n_tables)
    lowest = extension("benchmark.results.leagues").lowest_corrected_p(league)
    assert lowest == pytest.approx(league.leads()["p_holm"].min())
