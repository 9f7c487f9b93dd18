"""The leaderboard in Chromium, against plain pandas and against League."""

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from subsetlab.chapter import Estimate, League, benchmark_means, label, method_records, rows
from subsetlab.datasets import TABLES
from subsetlab.study.project import Project

PROJECT = Project.packaged()
SHOWN = """region => [...document.querySelectorAll(`[aria-label="${region}"] tbody tr`)].map(row => ({
    name: row.querySelector('a').textContent,
    ...Object.fromEntries([...row.querySelectorAll('td')].map(cell => [cell.dataset.key, cell.textContent])),
}))"""
GO_TO = """view => new Promise(done => {
    history.replaceState(null, '', '#elsewhere');
    addEventListener('popstate', () => done(), {once: true});
    location.hash = view;
})"""
DOTS_OUTSIDE = """[...document.querySelectorAll('.board-plots svg')].flatMap(plot => {
    const values = (tag, name) => [...plot.querySelectorAll(tag)].map(node => Number(node.getAttribute(name)));
    return ['x', 'y'].flatMap(axis => {
        const grid = [...values('line', `${axis}1`), ...values('line', `${axis}2`)];
        return values('circle', `c${axis}`).filter(dot => !(Math.min(...grid) <= dot && dot <= Math.max(...grid)));
    });
}).length"""
# It uses one of the controls on offer, and says whether the board then refused that very choice.
CLICK = """([controlShare, optionShare]) => {
    const pick = (list, share) => list[Math.floor(share * list.length)];
    const control = pick([...document.querySelectorAll('select:enabled, label:not([hidden]) input')], controlShare);
    if (control.options) control.value = pick(control.options, optionShare).value;
    else control.checked = !control.checked;
    const state = () => `${control.value} ${control.checked}`;
    const wanted = state();
    control.dispatchEvent(new Event('change', {bubbles: true}));
    return [location.hash, document.querySelectorAll('.board-tables b').length, state() !== wanted];
}"""


@pytest.fixture(scope="module")
def open_board(book, unavailable, tmp_path_factory):
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which(os.environ.get("SUBSETLAB_CHROMIUM", "chromium"))):
        unavailable("no chromium on PATH; SUBSETLAB_CHROMIUM can name another")
    static = PROJECT.book / "_static"
    head = '<!doctype html><meta charset="utf-8">'
    head += "".join(f'<script src="{path.as_uri()}"></script>' for path in sorted(static.glob("*.js")))
    for name in ("book.css", "leaderboard.css"):
        head += f'<link rel="stylesheet" href="{(static / name).as_uri()}">'
    heading = '<h2 id="notes" style="height: 3000px"><a href="#notes">Notes</a></h2>'
    errors = []

    def open_one(divisions, scripts=True):
        path = tmp_path_factory.mktemp("board") / "board.html"
        path.write_text(head + book.leaderboard.board_html(divisions) + heading, "utf-8")
        screen = {"width": 360, "height": 800}
        page = browser.new_context(viewport=screen, offline=True, java_script_enabled=scripts).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        if scripts:
            page.locator(".board").wait_for()
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield open_one
    assert errors == []


@pytest.fixture(scope="module")
def board(open_board, stored):
    return open_board(stored)


@pytest.fixture(scope="module")
def invented_board(book, open_board, invented):
    return open_board(book.divisions.read_divisions(invented))


def standings_of(page):
    return {row.pop("name"): row for row in page.evaluate(SHOWN, "Standings")}


def choose(page, task, tables, **choices):
    """The standings that the page shows at the address of these choices."""
    parts = {"task": task, "tables": tables} | choices
    page.evaluate(GO_TO, "&".join(f"{name}={value}" for name, value in parts.items()))
    return standings_of(page)


def fragment(page):
    return page.evaluate("location.hash")


def places(page):
    return re.findall(r"(\d+)\.\s", " ".join(page.locator(".board-standings tbody th").all_inner_texts()))


def numbers(text):
    return [float(found) for found in re.findall(r"-?[\d.]+", text.replace("−", "-"))]


def plain_standings(scores, column):
    """Shares of duels won and median leads over random subsets, straight from the stored rows."""
    points = 100 * scores.groupby(["dataset", "selector"])[column].mean().unstack()
    points = points.apply(lambda own: own.fillna(points["random"]))
    family = [TABLES[name].family for name in points.index]
    shares = {}
    for method in points:
        gaps = points.drop(columns=list({method, "random", "all"})).rsub(points[method], axis=0).round(9)
        won = (gaps >= 0.1) + 0.5 * (gaps.abs() < 0.1)
        shares[method] = 100 * won.mean(axis=1).groupby(family).mean().mean()
    return shares, points.sub(points["random"], axis=0).groupby(family).mean().median()


@pytest.mark.parametrize(
    ("task", "choice"),
    [
        ("classes", {}),
        ("classes", {"width": "wide", "judge": "forest"}),
        ("unlabelled", {"kind": "images", "size": 10}),
        ("survival", {}),
    ],
)
def test_the_board_shows_what_pandas_finds_in_the_stored_results(board, results, task, choice):
    scores = results.table("scores", task=task, group="development")
    scores = scores[(scores["setting"] == "default") & (scores["size"] > 0)]
    widths = rows(scores, selector="all").groupby("dataset")["size"].first()
    if "width" in choice:
        scores = rows(scores, dataset=list(widths.index[widths >= 500]))
    if "kind" in choice:
        scores = scores[[TABLES[table].kind == "images" for table in scores["dataset"]]]
        scores = scores[(scores["size"] == 10) | (scores["selector"] == "all")]
    shares, leads = plain_standings(scores, "forest_auc" if "judge" in choice else "score")

    shown = choose(board, task, "development", **choice)
    assert set(shown) == set(map(label, shares))
    for method, share in shares.items():
        assert numbers(shown[label(method)]["share"])[0] == pytest.approx(share, abs=0.501)
        if method != "random":
            assert numbers(shown[label(method)]["lead"])[0] == pytest.approx(leads[method], abs=0.051)
    assert f"has {scores['dataset'].nunique()} development tables" in board.inner_text("[role=status]")


def assert_same_standings(shown, league):
    standings = league.standings()
    order = list(map(label, standings.index))
    if league.families.nunique() < 6:
        order.sort(key=lambda name: (name in ("all features", "random subsets"), name.lower()))
    assert list(shown) == order
    columns = {
        "share": ("duels won", 0.501),
        "lead": ("median lead", 0.051),
        "stability": ("stability", 0.006),
    }
    if "points lost" in standings:
        titles = {"loss": "points lost", "lead": "lead over as many random", "kept": "per cent kept"}
        columns = {key: (title, 0.051) for key, title in titles.items()}
    for method, row in standings.iterrows():
        for key, (title, rounding) in (columns | {"unfinished": ("tables not finished", 0)}).items():
            values = vars(row[title]).values() if hasattr(row[title], "low") else [row[title]]
            expected = [value for value in values if pd.notna(value)]
            assert numbers(shown[label(method)][key]) == pytest.approx(expected, abs=rounding), (method, key)
    for method, ratio in league.relative_time().items():
        assert numbers(shown[label(method)]["time"]) == pytest.approx([ratio.mean], rel=0.05)


def test_every_stored_league_has_the_numbers_and_intervals_of_league(book, board, stored):
    for division in stored:
        assert_same_standings(
            choose(board, book.board_data.task_key(division), division.role), division.league
        )
        assert board.locator(".board-plots svg").first.locator("circle").count() == len(
            division.league.ranking()
        )
        assert board.evaluate(DOTS_OUTSIDE) == 0
        assert board.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_method_without_a_stability_is_named_and_not_drawn(board):
    shown = choose(board, "multilabel", "confirmation")
    by_time, by_stability = board.locator(".board-plots > div").all()
    assert shown["MDDM"]["stability"] == "–" and "MDDM has no stability" in by_stability.inner_text()
    assert "MDDM mixes all features" in board.inner_text(".board-standings figcaption")
    assert by_stability.locator("circle").count() == by_time.locator("circle").count() - 1


def test_pooled_kinds_and_sets_have_the_numbers_and_intervals_of_league(board, results):
    league = League(benchmark_means("classes", results, by_size=True))
    widths = rows(league.means, selector="all").set_index("dataset")["n_chosen"]

    def of_kinds(*kinds):
        return league.on(name for name in widths.index if TABLES[name].kind in kinds)

    views = [
        ({}, league),
        ({"kind": "genes"}, of_kinds("genes")),
        ({"width": "wide"}, league.on(widths.index[widths >= 500])),
        ({"size": 50}, league.at([50])),
        (
            {"kind": "genes,radiomics,spectra", "size": 10, "judge": "linear"},
            of_kinds("genes", "radiomics", "spectra").at([10]).judged_by(["linear"]),
        ),
    ]
    for choices, expected in views:
        assert_same_standings(choose(board, "classes", "both", **choices), expected)


def test_a_method_with_a_place_on_one_set_takes_no_part_in_the_pool(
    book, open_board, invented_scores, as_results
):
    developed = invented_scores["dataset"].isin(invented_scores["dataset"].unique()[:12])
    scores = invented_scores.assign(group=np.where(developed, "development", "confirmation"))
    added = rows(scores, group="development", selector="jmi").assign(selector="fisher", cpu_seconds=500)
    page = open_board(
        book.divisions.read_divisions(as_results(pd.concat([scores, added], ignore_index=True)))
    )
    without = League(benchmark_means("classes", as_results(scores), by_size=True))
    assert "Fisher score" in choose(page, "classes", "development")
    assert_same_standings(choose(page, "classes", "both"), without)


def test_every_suggested_view_exists_and_has_intervals(book, board):
    for view, title in book.leaderboard.SHORTCUTS.items():
        board.get_by_role("link", name=title).click()
        assert fragment(board) == f"#{view}" and board.locator(":target").count() == 1
        assert board.inner_text(".board-notice") == "" and places(board)[0] == "1"


def test_a_view_without_intervals_has_no_places_and_offers_the_pool(board):
    choose(board, "classes", "confirmation", kind="genes")
    assert places(board) == [] and board.locator(".bar, .interval, svg, .ours").count() == 0
    board.get_by_role("button", name="Pool both sets of tables").click()
    assert fragment(board) == "#task=classes&tables=both&kind=genes" and len(places(board)) == 17
    assert board.locator(".board-remedy").is_hidden()
    assert board.locator("th:has(.ours) a").all_inner_texts() == ["BlendClasses"]
    assert "flatters them" in board.inner_text(".board-standings figcaption")
    assert board.locator(".board-tables li").first.text_content() == (
        "genes: brain tumours, nine tumours and srbct (one family, FS-DB microarrays); "
        f"{label('allaml')}*; colon*; glioma*; lymphoma*; prostate*; tissues."
    )


def test_every_kind_is_explained_and_every_selector_of_ours_is_marked(book, stored):
    assert {table.kind for table in TABLES.values()} == set(book.divisions.KINDS)
    entered = {method for division in stored for method in division.league.ranking()}
    ours = {method for method in entered if "this book's own" in method_records()[method].source}
    assert "blend_classes" in ours and ours <= book.board_data.OWN_SELECTORS <= entered


def test_the_view_survives_back_forward_reload_and_a_heading(invented_board):
    page = invented_board
    opening = choose(page, "classes", "confirmation")
    page.get_by_label("Features kept").select_option("3")
    at_three = standings_of(page)
    page.get_by_label("mixed").check()
    page.get_by_label("genes").check()
    pooled = standings_of(page)
    assert fragment(page) == "#task=classes&tables=confirmation&kind=genes,mixed&size=3"
    assert opening != at_three != pooled

    page.get_by_role("link", name="Notes").click()
    assert fragment(page) == "#notes" and standings_of(page) == pooled
    steps = [
        (page.reload, pooled),
        (page.go_back, pooled),
        (page.reload, pooled),
        (page.go_back, None),
        (page.go_back, at_three),
        (page.go_back, opening),
        (page.go_forward, at_three),
    ]
    for step, expected in steps:
        step()
        page.locator(".board").wait_for()
        assert expected is None or standings_of(page) == expected
    assert page.input_value("#board-size") == "3" and not page.get_by_label("genes").is_checked()


@pytest.mark.parametrize(
    ("asked", "nearest", "refused"),
    [
        ("task=dance&size=3", "task=classes&size=3", "task “dance”"),
        ("task=number&kind=genes,mixed", "task=number&kind=mixed", "kind “genes”"),
        ("kind=genes&width=narrow", "task=classes&kind=genes", "width “narrow”"),
        ("tables=development&size=50", "task=classes&tables=development", "size “50”"),
        ("task=number-own-size&tables=both", "task=number-own-size", "tables “both”"),
        ("task=survival&judge=forest", "task=survival", "judge “forest”"),
        ("colour=<b>%", "task=classes", "colour “<b>%”"),
    ],
)
def test_an_address_without_a_view_leads_to_the_nearest_and_says_so(board, asked, nearest, refused):
    board.evaluate(GO_TO, asked)
    assert fragment(board) == f"#{nearest}"
    assert f"no results for {refused} here" in board.inner_text(".board-notice")


def test_no_order_of_clicks_leads_to_an_empty_view(board):
    generator = np.random.default_rng(0)
    visited = set()
    for control, option in generator.random((80, 2)):
        view, n_kinds, refused = board.evaluate(CLICK, [control, option])
        assert n_kinds > 0 and not refused, view
        visited.add(view)
    assert len(visited) > 40


def test_a_reload_keeps_the_readers_position(invented_board):
    choose(invented_board, "classes", "confirmation")
    invented_board.evaluate("scrollTo(0, 400)")
    invented_board.reload()
    invented_board.locator(".board").wait_for()
    invented_board.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert invented_board.evaluate("scrollY") == 400


def test_an_end_of_an_interval_shows_its_side_of_zero(board):
    script = """estimate => {
        const table = document.createElement('table');
        boardDraw.fillTable(table, [{name: '', lead: estimate}], '');
        return table.querySelector('td').textContent;
    }"""
    for value, low, high in [(0.1, -0.02, 0.4), (0.04, 0.003, 0.3), (-0.04, -0.3, 0.0)]:
        printed = board.evaluate(script, {"value": value, "low": low, "high": high})
        assert printed == Estimate(value, low, high).text("+.1f")


def test_families_narrow_tables_and_failed_runs_count_as_in_league(book, invented_board, invented):
    fixed, own = book.divisions.read_divisions(invented)
    page = invented_board
    assert fixed.league.families.nunique() < len(fixed.tables)
    assert_same_standings(choose(page, "classes", "confirmation"), fixed.league)
    assert_same_standings(choose(page, "classes-own-size", "confirmation"), own.league)
    shown = choose(page, "classes", "confirmation", judge="boosting", size=20)
    assert_same_standings(shown, fixed.league.judged_by(["boosting"]).at([20]))

    shown = choose(page, "classes", "confirmation", kind="radiomics")
    assert "7 confirmation tables of 1 family. Intervals need 6" in page.inner_text("[role=status]")
    assert_same_standings(shown, fixed.league.on(fixed.tables.index[fixed.tables["kind"] == "radiomics"]))
    choose(page, "classes", "confirmation", width="narrow")
    assert page.locator("#board-size option").all_inner_texts() == ["mean of all", "3"]


def test_a_partial_entry_changes_no_view_and_stands_apart(open_board, invented_board, with_partial):
    before, after = invented_board, open_board(with_partial[1])
    fixed = with_partial[1][0]
    views = [{}, {"size": 3}, {"size": 20}, {"judge": "linear"}, {"width": "narrow"}]
    for view in [*views, *({"kind": kind} for kind in fixed.tables["kind"].unique())]:
        assert choose(after, "classes", "confirmation", **view) == choose(
            before, "classes", "confirmation", **view
        )
    assert choose(after, "classes-own-size", "confirmation") == choose(
        before, "classes-own-size", "confirmation"
    )
    (row,) = after.evaluate(SHOWN, "Partial entries")
    assert (row["name"], row["tables"]) == ("cross-validated Lasso", "3") and "rank" not in row

    after.get_by_role("button", name="Show Fisher score").click()
    assert after.evaluate("document.activeElement.textContent") == "Fisher score"
    (row,) = after.evaluate(SHOWN, "Partial entries")
    assert (row["tables"], row["share"], row["unfinished"]) == ("3", "100", "0") and "rank" not in row
    assert "3 of the 40 confirmation tables" in after.inner_text(".board-partial figcaption")
    assert after.evaluate("document.documentElement.scrollWidth") <= 360
    choose(after, "classes", "confirmation", size=20)
    assert after.evaluate(SHOWN, "Partial entries") == []
    assert "holds none of that" in after.inner_text(".board-partial figcaption")


def test_a_partial_entry_with_intervals_is_told_where_it_would_rank(
    book, open_board, invented_scores, as_results
):
    tables = list(invented_scores["dataset"].unique()[:12])
    added = rows(invented_scores, dataset=tables, selector="jmi").assign(selector="fisher", score=0.99)
    results = as_results(pd.concat([invented_scores, added], ignore_index=True))
    divisions = book.divisions.read_divisions(results)
    page = open_board(divisions)
    assert [row["rank"] for row in page.evaluate(SHOWN, "Partial entries")] == ["1 of 4"]
    assert "would rank 1 of 4" in book.performance.partial_report("fisher", divisions[0])


def test_the_board_follows_the_keyboard(board):
    before = choose(board, "classes", "confirmation")
    board.get_by_label("Task").focus()
    for key in ["Tab"] * 4 + ["ArrowDown", "Tab", "Space", "Tab", "Space"]:
        board.keyboard.press(key)
    assert fragment(board) == "#task=classes&tables=confirmation&kind=categories,genes&judge=neighbors"
    assert board.evaluate("document.activeElement.value") == "genes" and standings_of(board) != before


def test_without_scripts_no_dead_control_is_shown(book, open_board, invented):
    page = open_board(book.divisions.read_divisions(invented), scripts=False)
    assert page.locator(".board").is_hidden() and page.get_by_text("needs JavaScript").is_visible()
