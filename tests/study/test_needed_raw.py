"""The raw tables of the study of needed features: their planted truth, their rivals, and the counting."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats


@pytest.fixture
def draw(extension):
    return lambda kind, seed=1000: extension("needed.experiment.planted_frames").draw_raw(
        "generated", kind, seed
    )


def t_statistics(problem):
    """Of each column that is a number, in least squares beside dummies for the batches."""
    numbers = problem.frame.drop(columns=problem.batches + problem.set_aside, errors="ignore")
    levels = [pd.get_dummies(problem.frame[name], drop_first=True) for name in problem.batches]
    design = np.column_stack([numbers, *levels, np.ones(len(numbers))]).astype(float)
    coefficients, (squares,), _, _ = np.linalg.lstsq(design, problem.y.astype(float))
    variances = np.diag(np.linalg.inv(design.T @ design)) * squares / (len(design) - design.shape[1])
    return pd.Series((coefficients / np.sqrt(variances))[: numbers.shape[1]], numbers.columns)


@pytest.mark.parametrize(
    "kind",
    [
        "batches_as_id",
        "sites_as_text",
        "survey",
        "rare_class",
        "grades",
        "long_correlated",
        "date_follows_target",
    ],
)
def test_the_needed_columns_act_and_no_other_does(draw, kind):
    needed, others = [], []
    for seed in range(1000, 1010):
        problem = draw(kind, seed)
        found = t_statistics(problem)
        needed += found[problem.needed].abs().tolist()
        others += found.drop(problem.needed).tolist()
    assert np.median(needed) > 3.5
    assert stats.kstest(others, "norm").pvalue > 0.001


def test_effects_are_as_many_standard_errors_as_the_description_says(draw):
    problems = [draw("long_narrow", seed) for seed in range(1000, 1010)]
    found = pd.concat([t_statistics(problem)[problem.needed].abs() for problem in problems])
    assert found.mean() == pytest.approx(8, abs=1) and found.between(1, 15).all()


def test_the_rare_class_has_about_fifty_rows(draw):
    assert np.mean([draw("rare_class", seed).y.sum() for seed in range(1000, 1010)]) == pytest.approx(
        50, abs=8
    )


def test_codings_of_a_site_differ_in_nothing_else(draw):
    text, numbers, named = (draw(f"sites_as_{coding}") for coding in ("text", "numbers", "id"))
    assert text.needed == numbers.needed == named.needed and np.array_equal(text.y, named.y)
    assert text.frame.drop(columns="site").equals(named.frame.drop(columns="site_id"))
    assert np.array_equal(text.frame["site"].factorize()[0], numbers.frame["site"].factorize()[0])
    assert (text.set_aside, named.set_aside) == ([], ["site_id"])


def test_a_class_or_a_trait_is_constant_within_a_patient(draw):
    few, visits = draw("few_patients"), draw("visits")
    assert pd.Series(few.y).groupby(few.frame["patient_id"]).nunique().tolist() == [1] * 6
    assert visits.frame.groupby("patient_id")["trait0"].nunique().max() == 1
    assert few.needed == [] and "trait0" in visits.needed


def test_only_the_needed_gaps_follow_the_target(draw):
    problem = draw("gaps_follow_target")
    for name in problem.frame.columns[problem.frame.isna().any()]:
        is_gap = problem.frame[name].isna()
        follows = stats.pearsonr(is_gap, problem.y.astype(float)).pvalue < 1e-4
        assert follows == (f"gaps of {name}" in problem.needed)
        assert not (follows and name in problem.needed)


def test_repeated_columns_keep_the_signal_without_the_one_that_made_it(extension, draw):
    signal_kept = extension("needed.experiment.raw_tables").signal_kept
    for kind in extension("needed.experiment.planted_frames").RAW_GROUPS["redundant"]:
        problem = draw(kind)
        unrelated = [f"x{number}" for number in range(1, 8)]
        substitutes = problem.frame.columns.drop([problem.needed[0], *unrelated]).tolist()
        assert signal_kept(problem, problem.needed) == pytest.approx(1, abs=0.03), kind
        assert signal_kept(problem, substitutes) > 0.85, kind
        assert signal_kept(problem, unrelated) < 0.1, kind
        alone = stats.pearsonr(problem.frame["x0"], problem.signal).statistic ** 2
        assert signal_kept(problem, ["x0"]) == pytest.approx(alone, abs=0.03), kind


def test_a_real_table_is_cut_to_200_rows_and_keeps_its_columns(extension):
    problem = extension("needed.experiment.planted_frames").draw_raw("digits", "real_wide", 1000)
    assert problem.frame.shape == (200, 64) and len(problem.needed) == 4


def test_raw_picks_are_counted_as_by_hand(extension):
    raw, frame = extension("needed.experiment.raw_tables"), pd.DataFrame()
    problem = extension("needed.experiment.planted_frames").RawProblem(
        frame, np.zeros(0), ["a", "b", "gaps of c", "d"], ["site", "patient_id"], ["patient_id"]
    )
    # True: a needed column, a set with a set-aside column, and a batch. False: the values for the gaps, and a set.
    picks = [["a"], ["b", "e", "f", "patient_id"], ["site"], ["c"], ["g", "patient_id"]]
    shares = raw.with_raw_shares(pd.DataFrame([raw.count_raw(problem, picks)])).iloc[0]
    assert shares[["false_share", "found_share", "named_share"]].tolist() == [2 / 5, 1.25 / 4, 2 / 4]


def test_marginal_tests_are_the_usual_ones(extension):
    association = extension("needed.experiment.raw_entrants")._association
    dummies = extension("needed.experiment.regression").dummies
    generator = np.random.default_rng(0)
    ranks, first, second = generator.permutation(2000), *generator.integers(4, size=(2, 2000))
    by_ranks = stats.kruskal(*(ranks[first == value] for value in range(4)))
    by_counts = stats.chi2_contingency(pd.crosstab(first, second))
    assert association(ranks[:, None], dummies(first)) == pytest.approx(by_ranks.pvalue)
    assert association(dummies(second), dummies(first)) == pytest.approx(by_counts.pvalue, rel=0.01)


def test_a_run_starts_at_its_first_seed_and_no_rival_picks_an_id(extension, draw):
    raw = extension("needed.experiment.raw_tables")
    entrants = list(extension("needed.experiment.raw_entrants").RAW_ENTRANTS)
    settings = raw.RawSettings(
        dataset="generated", kinds=["batches_as_id"], entrants=entrants, n_seeds=1, first_seed=1000
    )
    trials = raw.run_raw(settings).set_index("method")
    assert set(trials["seed"]) == {1000}
    assert trials.loc["all", "picks"] == 15
    assert trials.loc["regression_lines", "credit"] == len(draw("batches_as_id").needed)


def test_the_regression_takes_splines_where_they_ran_and_leads_are_paired(extension):
    results = extension("needed.results.regression")
    lines = [
        ("a", 0, "discoveries", 50),
        ("a", 0, "regression_lines", 0),
        ("a", 0, "regression_splines", 40),
        ("a", 1, "discoveries", 100),
        ("b", 0, "discoveries", 50),
        ("b", 0, "regression_lines", 20),
    ]
    trials = pd.DataFrame(lines, columns=["dataset", "seed", "method", "found_share"]).assign(kind="bent")
    table = results.with_richest_form(trials)
    assert table.query("method == 'regression'")["found_share"].tolist() == [40, 20]
    assert results.lead(table, "found_share").mean == (10 + 30) / 2
