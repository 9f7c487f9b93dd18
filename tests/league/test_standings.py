"""A league's numbers, and how they are shown."""

import base64
import io
import itertools
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.basics.estimates import Estimate, read_interval
from subsetlab.compare.latex import latex_table
from subsetlab.league.duels import MARGIN, duel
from subsetlab.league.figures import PATTERNS
from subsetlab.league.means import table_means
from subsetlab.league.own_size import OwnSizeLeague
from subsetlab.league.placing import placing
from subsetlab.league.robustness import robustness
from subsetlab.league.standings import League
from subsetlab.league.stored import benchmark_league, benchmark_roles
from subsetlab.report.display import figure_html, table_html
from subsetlab.report.figures import panels
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results


def league(focus, **points):
    """Each method has a list of points, one for each table. A fit takes a second, and has stability 0.9."""
    rows = [
        {"dataset": f"table {place}", "selector": name, "score": score / 100}
        for name, scores in points.items()
        for place, score in enumerate(scores)
    ]
    means = pd.DataFrame(rows).assign(limit_seconds=61)
    finished = means["score"].notna()
    means.loc[finished, ["stability", "cpu_seconds"]] = [0.9, 1.0]
    return League(means, focus)


@pytest.mark.parametrize(
    ("lead", "shown", "word"),
    [
        (Estimate(-2, -4, -0.003), "−2.0 [−4.0, −0.003]", "behind"),
        (Estimate(-2, -4, 0.003), "−2.0 [−4.0, +0.003]", "undecided"),
        (Estimate(2, 0.04, 4), "+2.0 [+0.04, +4.0]", "ahead"),
        (Estimate(2, 1e-16, 4), "+2.0 [+0.0, +4.0]", "undecided"),
        (Estimate(-0.02, -0.04, -0.003), "−0.02 [−0.04, −0.003]", "behind"),
        (Estimate(-0.02, -2, 2), "+0.0 [−2.0, +2.0]", "undecided"),
    ],
)
def test_an_end_near_zero_shows_the_side_that_its_word_rests_on(lead, shown, word):
    assert (lead.text("+.1f"), read_interval(lead)) == (shown, word)


def test_page_latex_csv_and_prose_agree_on_an_end_near_zero():
    ours = [60 + gap for gap in (-5, -4, -3, -2, -1, -0.003)]
    contest = league("ours", ours=ours, rival=[60] * 6, random=[50] * 6)
    duels = contest.duels()
    assert duels.loc["rival", "verdict"] == "behind"
    assert "[−5.0, −0.003]" in table_html(duels, "Duels.", pattern=PATTERNS)
    assert "$-2.5\\ [-5.0, -0.003]$" in latex_table(duels, "Duels.", "duels", PATTERNS)
    assert "(95% interval −5.0 to −0.003): behind" in placing(contest)
    page = BeautifulSoup(figure_html(panels(1)[0], "Duels.", data=duels), "html.parser")
    content = base64.b64decode(page.a["href"].partition(",")[2])
    assert pd.read_csv(io.BytesIO(content))["typical lead high"][0] == -0.003


def test_a_method_counts_as_random_on_a_table_that_it_did_not_finish():
    contest = league("steady", steady=[70, 90], quitter=[75, np.nan], random=[50, 80])
    standings = contest.standings().drop("random")
    assert contest.table_shares()["quitter"].tolist() == [100, 0] and contest.place == 1
    assert [lead.mean for lead in standings["lead over random"]] == pytest.approx([15, 12.5])
    costs = standings.loc["quitter", ["mean score", "stability", "CPU seconds", "tables not finished"]]
    assert costs.tolist() == pytest.approx([77.5, 0.45, 31, 1])
    assert contest.on(["table 1"]).ranking() == ["steady", "quitter"]
    assert "It did not finish table 1" in placing(League(contest.means, "quitter"))


def test_without_random_subsets_all_keep_to_the_tables_that_all_finished():
    contest = league("ours", ours=[70, 90], steady=[60, 60], quitter=[65, np.nan])
    assert contest.gaps().mean().to_dict() == pytest.approx({"quitter": 5, "steady": 10})


def test_duels_are_counted_against_the_field_and_a_small_gap_is_half():
    contest = league(None, a=[70, 60], b=[69.95, 70], c=[50, 60.1], random=[55, 0], all=[99, 65])
    expected = {"a": [75, 0], "b": [75, 100], "c": [0, 50], "random": [100 / 3, 0], "all": [100, 200 / 3]}
    for method, shares in expected.items():
        assert contest.table_shares()[method].tolist() == pytest.approx(shares)
    assert contest.ranking() == ["b", "a", "c"]


def test_one_disastrous_table_rules_the_mean_but_neither_the_place_nor_the_verdict():
    contest = league("a", a=[63] * 19 + [-1e6], b=[60] * 20, random=[50] * 20)
    duel = contest.versus("a", "b")
    assert (contest.place, duel.verdict, duel.wins, duel.losses) == (1, "ahead", 19, 1)
    assert duel.mean.mean < -1000 and duel.median.mean == pytest.approx(3)
    assert contest.versus("b", "a").verdict == "behind"


def test_copies_of_a_table_in_its_family_change_no_estimate_and_no_interval():
    points = np.random.default_rng(0).normal(60, 3, (3, 9))
    means = league("a", a=points[0], b=points[1], random=points[2]).means
    means["family"] = means["dataset"]
    copies = [means[means["dataset"] == "table 0"].assign(dataset=f"copy {number}") for number in range(5)]
    alone, repeated = League(means, "a"), League(pd.concat([means, *copies]), "a")
    assert repeated.standings().map("{:.6f}".format).equals(alone.standings().map("{:.6f}".format))
    for column in ("typical lead", "lead", "median lead", "duels won", "p_holm"):
        assert (
            repeated.duels()[column].map("{:.6f}".format).equals(alone.duels()[column].map("{:.6f}".format))
        )
    unrelated = League(repeated.means.drop(columns="family"))
    assert unrelated.shares()["a"].mean != pytest.approx(alone.shares()["a"].mean)


def test_time_is_compared_within_each_table():
    means = league(None, a=[60] * 3, b=[60] * 3, c=[60] * 3, random=[50] * 3).means
    means["cpu_seconds"] = [2, 20, 50] + [1, 10, 5000] + [4, 40, 100] + [0, 0, 0]
    assert League(means).relative_time("b")["a"].mean == pytest.approx(2)
    assert League(means).standings()["relative time"].dropna().to_dict() == pytest.approx(
        {"a": 1, "b": 0.5, "c": 2}
    )


def stored(lead, sizes=(3, 5, 10), n_tables=8):
    """Scores and timings in which the method "a" leads "b" by ``lead(table, judge, size)`` points."""
    cells = []
    for table in range(n_tables):
        for selector, size in [(name, size) for name in ("a", "b", "random") for size in sizes] + [
            ("all", 77)
        ]:
            base = 0.2 if selector == "random" else 0.5
            judged = {
                f"{judge}_average_precision": base + (selector == "a") * lead(table, judge, size) / 100
                for judge in ("mlknn", "boosting", "mine")
            }
            cell = {"dataset": f"table {table}", "selector": selector, "size": size, "stability": 0.5}
            cells.append(cell | judged | {"score": np.mean(list(judged.values()))})
    scores = pd.DataFrame(cells).assign(task="multilabel", group="development", setting="default")
    return scores, scores.assign(cpu_seconds=1.0)


def planted(lead, **shape):
    return League(table_means(*stored(lead, **shape), by_size=True))


def test_judges_and_sizes_are_found_in_the_data():
    contest = planted(lambda table, judge, size: size * (judge == "mine"))
    assert (contest.judges, contest.sizes) == (["mlknn", "boosting", "mine"], [3, 5, 10])
    assert contest.judged_by(["mine"]).at([3, 10]).versus("a", "b").mean.mean == pytest.approx(6.5)
    assert contest.by_size().loc["a"].tolist() == pytest.approx([51, 50 + 5 / 3, 50 + 10 / 3])
    assert contest.by_size().loc["all"].tolist() == pytest.approx([50] * 3)


def test_one_wild_table_does_not_rule_the_lead_under_a_judge():
    wild = planted(lambda table, judge, size: -5000 if (table, judge) == (0, "mine") else 2)
    leads = League(wild.means, focus="a").by_judge(["b"])["b"]
    assert [lead.mean for lead in leads] == pytest.approx([2, 2, 2])


def test_a_run_that_failed_at_one_size_is_not_finished_at_any():
    scores, timings = stored(lambda table, judge, size: 5)
    scores.loc[0, "score"] = np.nan
    contest = League(table_means(scores, timings, by_size=True)).at([10])
    assert contest.points()["a"].tolist() == pytest.approx([20] + [55] * 7)


@pytest.mark.parametrize(
    ("lead", "broken_by"),
    [
        (lambda table, judge, size: 5, []),
        (lambda table, judge, size: 15 if judge == "mine" else -2, [("judge", "mine")]),
        (lambda table, judge, size: 15 if size == 3 else -2, [("size", 3)]),
    ],
)
def test_robustness_names_what_a_headline_hangs_on(lead, broken_by):
    for found in (robustness(planted(lead), "a"), robustness(planted(lead), "a", "b")):
        assert (found.holds, found.broken_by, bool(found)) == (True, broken_by, not broken_by)
    assert not robustness(planted(lead), "b").holds


def test_a_first_place_by_one_table_does_not_survive():
    contest = planted(lambda table, judge, size: 5 if table < 2 else -5, n_tables=3)
    assert robustness(contest, "a").broken_by == [("table", "table 0"), ("table", "table 1")]


def test_the_own_size_league():
    means = league(None, own=[78, 88, np.nan], all=[80, 91, 70], random=[50, 50, 40]).means
    means["n_chosen"] = [5, 50, np.nan] + [50, 200, 30] + [3] * 3
    means["random_score"] = [0.6, 0.8] + [np.nan] * 7
    row = OwnSizeLeague(means).standings().loc["own"]
    columns = ["points lost", "mean points lost", "lead over as many random", "per cent kept"]
    assert [row[column].mean for column in columns] == pytest.approx([3, 35 / 3, 8, 25])
    assert row["tables not finished"] == 1


def test_a_task_with_development_runs_only_gets_those():
    scores, timings = stored(lambda table, judge, size: 5)
    results = Mock(table=lambda name, **where: scores if name == "scores" else timings)
    assert benchmark_roles(results) == {"multilabel": ["development"]}
    assert benchmark_league("multilabel", results=results).ranking() == ["a", "b"]


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda contest: contest.versus("a", "z"), "method"),
        (lambda contest: contest.at([4]), "size"),
        (lambda contest: contest.judged_by(["forest"]), "judge"),
        (lambda contest: contest.on(["wine"]), "no table"),
        (lambda contest: contest.leads(), "focus"),
        (lambda contest: League(pd.concat([contest.means] * 2)).shares(), "several rows"),
        (lambda contest: robustness(League(table_means(*stored(lambda *_: 5))), "a"), "by_size"),
    ],
)
def test_misuse_is_named(misuse, cause):
    with pytest.raises(ValueError, match=cause):
        misuse(planted(lambda table, judge, size: 5))


def test_the_published_league_takes_the_confirmation_tables_if_there_are_any():
    results = Results("benchmark", "published", Project.packaged())
    groups = set(results.table("timings", task="number")["group"])
    contest = benchmark_league("number", results=results)
    assert set(contest.means["group"]) == {"confirmation" if "confirmation" in groups else "development"}
    assert np.mean([share.mean for share in contest.shares()[contest.ranking()]]) == pytest.approx(50)


def test_a_verdict_can_be_read_from_the_printed_interval_beside_it():
    near = [-1.004, -1, -0.96, -0.03, 0.002, 0.4, 0.97, 1, 1.04, 1.0003]
    for low, high in itertools.combinations(sorted(near), 2):
        # Of six families, the interval runs from the lowest lead to the highest.
        found = duel(pd.Series(np.linspace(low, high, 6)), pd.Series(range(6)))
        for lead in (found.typical, -found.typical):
            printed = Estimate(*(float(text.replace("−", "-")) for text in lead.printed("+.1f")))
            assert read_interval(printed, MARGIN) == read_interval(lead, MARGIN)
            assert np.sign(printed.mean) == np.sign(round(lead.mean, 9))


def test_the_own_size_verdict_stands_beside_the_lead_that_decides_it():
    gaps = np.array([-9, -8, -0.1, 0, 0, 0.1, 0.2, 0.3, 0.4])
    means = league(None, own=80 + gaps, all=[80] * 9, random=[50] * 9).means
    row = OwnSizeLeague(means.assign(n_chosen=5, random_score=0.5)).standings().loc["own"]
    pair_means = [(first + second) / 2 for first, second in itertools.combinations_with_replacement(gaps, 2)]
    assert row["typical lead"].mean == pytest.approx(np.median(pair_means))
    assert row["against all features"] == read_interval(row["typical lead"], MARGIN) == "undecided"
