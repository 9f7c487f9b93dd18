"""The study of needed features: its planted truth, and its counting."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats


@pytest.fixture
def draw(extension):
    return extension("needed.experiment.planted_tables").draw


def test_the_target_is_made_from_the_columns_that_count_as_needed(draw):
    for seed in range(5):
        problem = draw("digits", "straight", seed)
        assert 6 <= len(problem.needed) <= 10
        planted = np.column_stack([np.ones(500), problem.X[:, problem.needed]])
        residuals = problem.y - planted @ np.linalg.lstsq(planted, problem.y)[0]
        assert 1 - residuals.var() / problem.y.var() == pytest.approx(0.6, abs=0.08)
        others = np.delete(problem.X, problem.needed, axis=1)
        assert stats.pearsonr(others, residuals[:, None]).pvalue.min() > 0.001 / others.shape[1]


def test_decoys_are_the_real_rows_in_another_order(draw):
    problem = draw("digits", "real_target", 0)
    real, decoys = problem.X[:, ~problem.unrelated], problem.X[:, problem.unrelated]
    assert sorted(real.sum(axis=1)) == sorted(decoys.sum(axis=1))
    assert abs(np.corrcoef(real.sum(axis=1), decoys.sum(axis=1))[0, 1]) < 0.15
    assert problem.needed is None


def test_near_copies_are_left_out_unless_twins_are_added(draw):
    def count_near_copies(kind):
        problem = draw("digits", kind, 0)
        correlations = np.abs(stats.spearmanr(problem.X).statistic[problem.needed])
        return set(np.sum(correlations >= 0.9, axis=1) - 1)

    assert count_near_copies("bent") == {0}
    assert 1 in count_near_copies("twins")


def test_a_development_table_draws_no_unseen_shape(extension, draw, monkeypatch):
    tables = extension("needed.experiment.planted_tables")
    for name in tables.GROUPS["unseen"]:
        monkeypatch.setitem(tables.SHAPES, name, None)
    assert all(draw("digits", "few_rows", seed).y.shape == (150,) for seed in range(20))


@pytest.mark.parametrize("group", ["met", "unseen"])
def test_every_planted_column_acts_on_the_target(extension, group):
    tables = extension("needed.experiment.planted_tables")
    generator = np.random.default_rng(0)
    columns = generator.normal(size=(2000, 7))
    for name in tables.GROUPS[group]:
        target = tables.SHAPES[name](columns, 0.6, np.random.default_rng(1))
        for place in range(7):
            changed = columns.copy()
            changed[:, place] = generator.permutation(columns[:, place])
            assert np.mean(tables.SHAPES[name](changed, 0.6, np.random.default_rng(1)) != target) > 0.02, name


def test_picks_are_counted_as_by_hand(extension):
    X = np.random.default_rng(0).normal(size=(200, 8))
    X[:, 3], X[:, 4] = X[:, 1] * 2, X[:, 2] * 2
    problem = extension("needed.experiment.planted_tables").Problem(
        X, X[:, 0], np.array([0, 1, 2]), np.arange(8) >= 6
    )
    # A needed column, a set that holds one, a near copy of one, a real column that is not needed, and a decoy.
    counts = extension("needed.experiment.real_tables").count(problem, [[0], [1, 3], [4], [5], [6]])
    trials = pd.DataFrame([counts | {"method": "discoveries"}, counts | {"method": "lasso"}])
    shares = extension("needed.experiment.real_tables").with_shares(trials)
    assert shares["false_share"].tolist() == [3 / 5, 2 / 5]
    assert shares["found_share"].tolist() == [1.5 / 3, 1]
    assert shares["named_share"].tolist() == [2 / 3, 1]
    assert shares["unrelated_share"].tolist() == [1 / 5, 1 / 5]


def test_a_set_counts_once_and_a_needed_column_counts_once(extension):
    credit = extension("needed.experiment.real_tables").credit
    assert credit([[0, 1, 8, 9]], [0, 1]) == 1 / 4
    assert credit([[0, 8], [0, 7, 8, 9], [0]], [0, 1]) == 1
    assert credit([[0, 1], [0, 7, 8, 9]], [0, 1]) == 1 / 2 + 1 / 4
    assert credit([], [0]) == credit([[0]], []) == 0


def test_a_rival_that_was_stored_without_a_credit_gets_one_for_each_column_found(extension):
    stored = {"method": "lasso", "picks": 5, "unrelated": 0, "needed": 4, "false": 3, "found_forgiving": 3}
    shares = extension("needed.experiment.real_tables").with_shares(pd.DataFrame([stored]))
    assert shares["found_share"].tolist() == [3 / 4]


def test_a_long_kind_has_twenty_real_columns_and_as_many_decoys(draw):
    problem = draw("digits", "long_weak", 0)
    assert (problem.X.shape[1], problem.unrelated.sum()) == (40, 20)


def test_with_pure_noise_no_pick_is_right_and_any_pick_is_false(extension, draw):
    needed, problem = extension("needed.experiment.real_tables"), draw("digits", "nothing", 0)
    trials = pd.DataFrame([needed.count(problem, picks) | {"method": "lasso"} for picks in ([], [[0]])])
    shares = needed.with_shares(trials)
    assert shares["false_share"].tolist() == [0, 1]
    assert shares["found_share"].isna().all()


def test_the_rate_is_kept_on_a_real_table(extension):
    needed = extension("needed.experiment.real_tables")
    settings = needed.NeededSettings(
        dataset="digits", kinds=["met"], entrants=["discoveries", "marginal"], n_seeds=4
    )
    trials = needed.with_shares(needed.run_needed(settings).query("rate == 0.1"))
    means = trials.groupby("method")[["false_share", "found_share"]].mean()
    assert means.loc["discoveries", "false_share"] <= 0.1 < means.loc["marginal", "false_share"]
    assert means.loc["discoveries", "found_share"] >= 0.65
