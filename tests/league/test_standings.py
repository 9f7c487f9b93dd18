"""A league's numbers, and how they are shown."""

import base64
import io

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.league.figures import PATTERNS, league_latex
from subsetlab.league.placing import placing
from subsetlab.league.standings import League
from subsetlab.league.stored import benchmark_means
from subsetlab.report.display import figure_html, table_html
from subsetlab.report.figures import panels
from subsetlab.report.statistics import Estimate, estimate, read_interval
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
    spread = estimate([-1, 0, 1])
    ours = [60 + gap - spread.high - 0.003 for gap in (-1, 0, 1)]
    contest = league("ours", ours=ours, rival=[60] * 3, random=[50] * 3)
    duels = contest.duels()
    assert duels.loc["rival", "verdict"] == "behind"
    assert "[−5.0, −0.003]" in table_html(duels, "Duels.", pattern=PATTERNS)
    assert "$-2.5\\ [-5.0, -0.003]$" in league_latex(contest, "AUC")
    assert "(95% interval −5.0 to −0.003): behind" in placing(contest)
    page = BeautifulSoup(figure_html(panels(1)[0], "Duels.", data=duels), "html.parser")
    content = base64.b64decode(page.a["href"].partition(",")[2])
    assert pd.read_csv(io.BytesIO(content))["lead high"][0] == -0.003


@pytest.mark.parametrize("quitter", [[75, np.nan], [75]], ids=["no score", "no row"])
def test_a_method_counts_as_random_on_a_table_that_it_did_not_finish(quitter):
    contest = league("steady", steady=[70, 90], quitter=quitter, random=[50, 80])
    standings = contest.standings()
    assert standings.index.tolist() == ["steady", "quitter"] and contest.place == 1
    assert [lead.mean for lead in standings.pop("lead over random")] == pytest.approx([15, 12.5])
    assert standings.loc["quitter"].to_dict() == pytest.approx(
        {"mean score": 77.5, "stability": 0.45, "CPU seconds": 31, "tables not finished": 1}
    )
    assert "random subsets: quitter 1." in league_latex(contest, "AUC")
    assert "It did not finish table 1" in placing(League(contest.means, "quitter"))


def test_without_random_subsets_all_keep_to_the_tables_that_all_finished():
    contest = league("ours", ours=[70, 90], steady=[60, 60], quitter=[65, np.nan])
    assert contest.gaps().mean().to_dict() == pytest.approx({"quitter": 5, "steady": 10})


@pytest.mark.parametrize("group", ["development", "confirmation"])
def test_the_published_standings_fall_in_every_column_of_quality(group):
    means = benchmark_means("classes", Results("benchmark", "published", Project.packaged()), group=group)
    standings = League(means, "blend_classes").standings()
    assert standings["tables not finished"].any()
    assert standings["mean score"].is_monotonic_decreasing
    assert standings["lead over random"].map(lambda lead: lead.mean).is_monotonic_decreasing
