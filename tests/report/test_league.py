"""A league's numbers, and how they are shown."""

import base64
import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.report.display import figure_html, table_html
from subsetlab.report.figures import panels
from subsetlab.report.league import League
from subsetlab.report.league_figures import PATTERNS, league_latex
from subsetlab.report.placing import placing
from subsetlab.report.statistics import Estimate, estimate, read_interval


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
