import numpy as np
import pandas as pd
import pytest
from scipy import stats

from subsetlab.chapter import (
    Estimate,
    Results,
    across_datasets,
    claim_verdict,
    estimate,
    lead_over,
    leads,
    paired,
    read_interval,
    resampled,
    rows,
    summarize,
)
from subsetlab.study.project import Project


def splits(values, **facts):
    return pd.DataFrame({"seed": range(len(values)), "size": 5, "accuracy": values, **facts})


@pytest.mark.parametrize(("count", "share"), [(5, 0.5), (10, 0.3), (3, 1 / 3)])
def test_the_correction_is_nadeau_and_bengios(count, share):
    first, second = np.random.default_rng(count).uniform(0.5, 0.55, size=(2, count))
    gaps = first - second
    variance = gaps.var(ddof=1) * (1 / count + share / (1 - share))
    expected = stats.t.interval(0.95, count - 1, gaps.mean(), np.sqrt(variance))

    gap = paired(splits(first), splits(second), "accuracy", test_share=share)
    assert (gap.low, gap.high) == pytest.approx(expected)
    for test_share in (share, "share"):
        table = splits(gaps, share=share).rename(columns={"accuracy": "lead"})
        summary = summarize(table, "lead", ["size"], test_share=test_share).iloc[0]
        assert (summary["low"], summary["high"]) == pytest.approx(expected)


@pytest.mark.parametrize(("count", "share"), [(5, 0.5), (10, 0.3)])
def test_intervals_cover_about_as_often_as_they_say(count, share):
    Project.packaged().allow_imports()
    from front.interval_trial import coverage

    covered = coverage(count, share, studies=1000, seed=1)
    assert 0.93 <= covered["one table, corrected"] <= 0.99
    assert 0.93 <= covered["fresh tables, usual interval"] <= 0.97
    assert covered["one table, usual interval"] < 0.88


def test_an_interval_stays_in_its_measures_range():
    near_one = splits([0.99, 1.0, 0.8])
    assert summarize(near_one, "accuracy", ["size"])["high"].item() == 1
    assert summarize(splits([0.01, 0.0, 0.2]), "accuracy", ["size"])["low"].item() == 0
    assert paired(near_one, splits([0.0, 0.9, 0.1]), "accuracy", test_share=0.5).high == 1
    # In per cent, or as a difference, the column is not a share and nothing is cut.
    assert summarize(splits([99, 100, 80]), "accuracy", ["size"])["high"].item() > 100
    assert summarize(splits([-0.01, 0.0, 0.2]), "accuracy", ["size"])["low"].item() < 0


@pytest.mark.parametrize("share", [1, -0.1, 30])
def test_a_test_share_is_a_share(share):
    with pytest.raises(ValueError, match="test_share"):
        estimate([1, 2, 3], test_share=share)


def test_a_bootstraps_interval_is_its_percentiles():
    assert resampled(7, np.arange(1001)) == Estimate(7, 25, 975)


@pytest.mark.parametrize(
    ("low", "high", "word"),
    [
        (0.5, 3.5, "ahead"),
        (-7.7, -0.2, "behind"),
        (-0.4, 0.6, "level"),
        (0.1, 0.6, "level"),
        (-0.4, 3.3, "undecided"),
        (0.0, 3.3, "undecided"),
        (-35, 22, "undecided"),
        (np.nan, np.nan, "undecided"),
    ],
)
def test_the_four_words(low, high, word):
    lead = Estimate((low + high) / 2, low, high)
    mirrored = {"ahead": "behind", "behind": "ahead"}.get(word, word)
    assert read_interval(lead, margin=1) == word
    assert read_interval(-lead, margin=1) == mirrored


def test_a_claim_needs_every_comparison():
    assert claim_verdict(["ahead", "ahead"]) == "holds"
    assert claim_verdict(["ahead", "undecided"]) == "undecided"
    assert claim_verdict(["ahead", "undecided", "level"]) == "does not hold"


def test_across_datasets_by_hand():
    table = pd.DataFrame(
        {
            "always": [1, 2, 3, 4, 5, 6, 7, 8],
            "once behind": [-1, 2, 3, 4, 5, 6, 7, 8],
            "the same": [0] * 7 + [np.nan],
        }
    )
    tested = across_datasets(table, margin=0.5, tie=1)
    # Of the 256 ways to sign eight ranks, 2 are as extreme as the first column, and 4 as the second.
    assert tested["p"].tolist() == pytest.approx([2 / 256, 4 / 256, 1])
    assert tested["p_holm"].tolist() == pytest.approx([3 * 2 / 256, 2 * 4 / 256, 1])
    assert tested[["wins", "ties", "losses"]].to_numpy().tolist() == [[7, 1, 0], [7, 1, 0], [0, 7, 0]]
    assert tested["verdict"].tolist() == ["ahead", "ahead", "level"]


def test_lead_over_is_paired_and_corrected_on_each_dataset():
    noise = np.random.default_rng(0).normal(0, 0.003, size=(4, 5))
    difficulty = np.linspace(0.5, 0.8, 5)  # would drown the leads if splits were not paired
    parts = [
        splits(difficulty + noise[0], selector="random", dataset="a"),
        splits(difficulty + noise[1] + 0.05, selector="ours", dataset="a"),
        splits(difficulty + noise[2], selector="random", dataset="b"),
        splits(difficulty + noise[3] - 0.05, selector="ours", dataset="b"),
        splits(difficulty, selector="all", dataset="a", size=99),
    ]
    scores = pd.concat(parts).assign(test_share=0.5)
    lead = lead_over(scores, "random")
    assert lead.ahead("ours", on="a") and lead.behind("ours", on="b")
    assert lead.datasets("ours", "behind") == ["b"]
    assert lead.of("ours", on="a") == 100 * paired(parts[1], parts[0], "accuracy", test_share=0.5)
    assert lead.across().loc["ours", ["wins", "losses"]].tolist() == [1, 1]
    assert lead_over(scores, "random", scale=-100).behind("ours", on="a")
    with pytest.raises(ValueError, match="Give test_share"):
        lead_over(scores.drop(columns="test_share"), "random")


def test_joined_studies_are_not_pooled_in_silence():
    project = Project.packaged()
    studies = [Results(name, project=project) for name in ("ranking", "selectors")]
    scores = pd.concat(study.table("scores", dataset="coil20") for study in studies)
    ours, theirs = rows(scores, selector="greedy_neighbors"), rows(scores, selector="utsnefs")
    with pytest.raises(ValueError, match=r"mixes group .*'angles'.*mixes split"):
        paired(ours, theirs, "accuracy")
    with pytest.raises(ValueError, match="mixes"):
        lead_over(scores, "random")
    with pytest.raises(ValueError, match="mixes"):
        leads(scores, "accuracy", "selector", "random", ["seed", "size"])

    ours, theirs = rows(ours, group=""), rows(theirs, group="")
    expected = ours["accuracy"].mean() - theirs["accuracy"].mean()
    assert paired(ours, theirs, "accuracy").mean == pytest.approx(expected)


@pytest.mark.parametrize(
    "facts",
    [{"split": "angles"}, {"test_share": 0.95}, {"dataset": "usps"}, {"dataset_params.n_noise": 5}],
)
def test_sides_from_other_data_or_splits_are_refused(facts):
    usual = {"split": "stratified", "test_share": 0.5, "dataset": "coil20", "dataset_params.n_noise": 30}
    first, second = splits([0.8, 0.9], **usual), splits([0.7, 0.7], **usual | facts)
    (column,) = facts
    with pytest.raises(ValueError, match=f"{column} is .* against"):
        paired(first, second, "accuracy")
    assert paired(first, second, "accuracy", pool=[column]).mean == pytest.approx(0.15)


@pytest.mark.parametrize("column", ["setting", "selector_params.gamma", "run", "study"])
def test_a_side_of_two_methods_is_refused(column):
    mixed = pd.concat([splits([0.8, 0.9], **{column: "a"}), splits([0.2, 0.1], **{column: "b"})])
    with pytest.raises(ValueError, match=f"second side mixes {column}"):
        paired(splits([0.7, 0.7], **{column: "c"}), mixed, "accuracy")


def test_what_both_sides_span_is_paired():
    first = pd.concat([splits([0.8, 0.9], init="fixed"), splits([0.2, 0.3], init="random")])
    second = pd.concat([splits([0.7, 0.8], init="fixed"), splits([0.1], init="random")])
    assert paired(first, second, "accuracy").mean == pytest.approx(0.1)
    with pytest.raises(ValueError, match="no accuracy at the same seed and size"):
        paired(splits([0.1]), splits([0.1], size=6), "accuracy")
