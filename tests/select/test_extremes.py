"""A few rows, or a few very large numbers, that decide a score."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.select import TableSelector
from subsetlab.selectors import recommend

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def spike(seed, rows=600):
    """x9 adds 50 in 3% of the rows, and three other columns have ordinary effects."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 10))
    X[:, 9] = random.random(rows) < 0.03
    return X, 50 * X[:, 9] + X[:, :3] @ [2, 1.5, 1] + random.normal(size=rows)


def test_a_rare_large_effect_comes_first_and_its_score_is_true():
    for seed in range(4):
        X, y = spike(seed)
        selector = TableSelector(1)
        check = selector.check(X, y)
        assert selector.columns_ == ["x9"]
        assert check.score().mean == pytest.approx(np.corrcoef(X[:, 9], y)[0, 1] ** 2, abs=0.04)


def test_recommend_finds_a_rare_large_effect():
    assert all(recommend("regression", 3).fit(*spike(seed)).get_support()[9] for seed in range(20))


def beside_rare_flags(seed):
    """Three columns make a log-normal target. Each of 400 flags is set in two or three rows, at random."""
    random = np.random.default_rng(seed)
    real = random.normal(size=(400, 3))
    places = random.random((400, 400)).argsort(axis=0)
    flags = places < random.integers(2, 4, size=400)
    return np.column_stack([real, flags]), np.exp(real @ [1.2, 0.8, 0.45] + 0.7 * random.normal(size=400))


def test_rare_flags_on_the_largest_targets_do_not_come_before_real_columns():
    supports = [recommend("regression", 3).fit(*beside_rare_flags(seed)).get_support() for seed in range(20)]
    assert sum(support[:3].all() for support in supports) >= 19


@pytest.mark.parametrize("flag", [(0, 1), (1, 0), (-0.07, 14)])
def test_a_flag_on_the_two_largest_targets_is_not_trusted_however_it_is_coded(flag):
    X, y = beside_rare_flags(0)
    X[:, 3] = np.where(y >= np.sort(y)[-2], flag[1], flag[0])
    assert sorted(TableSelector(3).fit(X, y).columns_) == ["x0", "x1", "x2"]


@pytest.mark.parametrize("n_rows", [4, 8])
@pytest.mark.parametrize("effect", [-100, 100])
def test_a_large_effect_in_a_few_more_rows_is_found_among_rare_flags(n_rows, effect):
    for seed in range(3):
        X, y = beside_rare_flags(seed)
        X[:, 3] = np.arange(400) < n_rows
        assert recommend("regression", 3).fit(X, y + effect * X[:, 3]).get_support()[3]


def test_a_sample_keeps_the_rows_that_decide_the_score(random):
    X = random.normal(size=(100_000, 4))
    X[:, 3] = random.permutation(100_000) < 30
    y = X[:, 0] + random.normal(size=100_000) + 250 * X[:, 3]
    selector = TableSelector().fit(X, y)
    assert selector.columns_ == ["x3", "x0"] and selector.scores_[1] == pytest.approx(0.9, abs=0.04)


def test_a_wild_target_is_named_and_decides_nothing(noise, random, select):
    frame = noise(400, 6)
    frame["y"] = frame.n0 + frame.n1 + frame.n2 + 0.5 * random.normal(size=400)
    frame.loc[57, "y"] = 9999
    done = select(frame, "--target=y")
    assert sorted(done.names) == ["n0", "n1", "n2"]
    assert "Row 59 has the target 9999" in done.notices and "--missing 9999" in done.notices


@pytest.mark.parametrize("rows", [300, 3000])
def test_a_heavy_tailed_target_makes_no_leak_of_noise(rows):
    for seed in range(5):
        random = np.random.default_rng(seed)
        selector = TableSelector(2).fit(random.normal(size=(rows, 4)), random.lognormal(sigma=3, size=rows))
        assert not any("gives the target away" in text for text in selector.warnings_)


@pytest.mark.parametrize("model", ["ridge-forest", "forest", "linear"])
def test_a_huge_number_is_named_and_gives_a_result(noise, random, select, model):
    frame = noise(120, 3).assign(Ipc=10.0 ** random.uniform(1, 200, 120))
    done = select(frame.assign(active=frame.n1 > 0), "--target=active", f"--model={model}", "--features=1")
    assert done.names == ["n1"] and "'Ipc'" in done.notices


def test_a_column_of_huge_numbers_can_be_the_signal(noise, random):
    exponents = pd.Series(random.uniform(1, 200, 120))
    assert TableSelector(1).fit(noise(120, 3).assign(Ipc=10**exponents), exponents > 100).columns_ == ["Ipc"]
