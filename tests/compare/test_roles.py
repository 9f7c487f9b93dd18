"""A comparison on tables of both roles: two leagues, in which the entrant is easy to find."""

import os
import shutil

import jupytext
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from subsetlab.league.duels import TIE
from subsetlab.league.placing import placing

pytestmark = pytest.mark.usefixtures("shared_launcher")

ENTRANT = "First (new)"
HEADINGS = ["on the confirmation tables", "on the development tables"]


@pytest.fixture(scope="module")
def out(compared, public):
    public("promoters")
    return compared("entrant:First", "--task", "classes", "--only", "dataset=wine,promoters")


def rank_by_duels(out, dataset):
    scores = pd.read_csv(out / "classes.csv", index_col="selector").query("dataset == @dataset")["score"]
    points = 100 * scores.drop(["random", "all"])
    won = points.map(lambda own: (own - points >= TIE).sum() + ((own - points).abs() < TIE).sum() / 2)
    return 1 + (won > won[ENTRANT]).sum()


@pytest.mark.parametrize(("stem", "dataset"), [("classes", "promoters"), ("classes-development", "wine")])
def test_each_role_has_a_league_and_the_confirmation_tables_have_the_plain_names(out, stem, dataset):
    by_table = pd.read_csv(out / f"{stem}-by-table.csv", index_col="dataset")
    assert list(by_table.index) == [dataset]
    assert list(by_table)[:2] == [ENTRANT, "its rank"]
    rivals = by_table.iloc[0, 2:].drop(["random subsets", "all features"])
    assert by_table["its rank"].item() == 1 + (rivals > by_table[ENTRANT].item()).sum()
    standings = pd.read_csv(out / f"{stem}-standings.csv", index_col="method")
    assert standings.loc[ENTRANT, "rank"] == rank_by_duels(out, dataset)
    assert pd.isna(standings.loc["random subsets", "rank"])


@pytest.mark.parametrize("name", ["report.html", "chapter.md", "experiments.tex"])
def test_the_confirmation_tables_come_first(out, name):
    text = (out / name).read_text("utf-8")
    assert text.index(HEADINGS[0]) < text.index(HEADINGS[1])
    assert "only development" not in text


def test_the_chapter_gives_the_places_of_the_page(out):
    names, placings = {}, []
    for cell in jupytext.read(out / "chapter.md").cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
            placings += [placing(names["league"])] if "league" in names else []
    page = BeautifulSoup((out / "report.html").read_text("utf-8"), "html.parser")
    assert (
        placings == [paragraph.text for paragraph in page.select("p") if " ranks " in paragraph.text[:30]][:2]
    )
    assert placings[0].startswith(f"{ENTRANT} ranks {rank_by_duels(out, 'promoters')} of")
    assert "on 1 confirmation table." in placings[0]


def test_the_latex_marks_the_entrant_and_compiles(out, typeset):
    rows = (out / "classes-standings.tex").read_text("utf-8").splitlines()
    (bold,) = [row for row in rows if r"\textbf" in row]
    assert ENTRANT in bold
    typeset(out)


def test_on_a_phone_the_entrants_row_is_marked_and_its_column_is_on_screen(out, unavailable):
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which(os.environ.get("SUBSETLAB_CHROMIUM", "chromium"))):
        unavailable("no chromium on PATH; SUBSETLAB_CHROMIUM can name another")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_context(viewport={"width": 390, "height": 800}, offline=True).new_page()
        page.goto((out / "report.html").as_uri())
        assert page.locator("tr.marked td:first-child").all_inner_texts() == [ENTRANT] * 2
        boxes = [heading.bounding_box() for heading in page.locator(f"th:text-is('{ENTRANT}')").all()]
        assert len(boxes) == 2 and all(box["x"] + box["width"] <= 390 for box in boxes)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_an_entrant_meets_the_stored_rivals_for_survival(compared, public):
    public("stroke")
    out = compared("subsetlab.selectors:ResidualCorrelation", "--only", "dataset=stroke")
    scores = pd.read_csv(out / "survival.csv").set_index("selector")["score"]
    assert scores["correlation with residuals (new)"] == pytest.approx(
        scores["subsetlab.selectors:ResidualCorrelation"]
    )
    assert "rivals:CoxLasso" in scores
