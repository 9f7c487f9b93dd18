"""A table, size or method that was not asked for everywhere changes nobody's standing."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from subsetlab.chapter import League, benchmark_league, own_size_league, rows, table_means
from subsetlab.study.project import Project

pytestmark = pytest.mark.usefixtures("shared_launcher")

TABLES = [f"table {number}" for number in range(8)]
METHODS = ["random", "all", "a", "b", "c", "d"]


def grid(tables, methods, sizes=(3, 10), level=0.7):
    """The scores of one grid of a study file."""
    generator = np.random.default_rng(len(tables) * len(methods))
    cells = [
        {"dataset": table, "selector": method, "size": size, "n_chosen": size or 5}
        for table in tables
        for method in methods
        for size in ([40] if method == "all" else sizes)
    ]
    scores = pd.DataFrame(cells).assign(task="classes", group="development", setting="default")
    score = generator.normal(level, 0.02, len(cells))
    costs = {"stability": generator.random(len(cells)), "cpu_seconds": generator.lognormal(size=len(cells))}
    return scores.assign(score=score, linear_auc=score, random_score=0.5, limit_seconds=60, **costs)


def results_of(*grids):
    scores = pd.concat(grids, ignore_index=True)
    return SimpleNamespace(table=lambda name, **where: rows(scores, **where))


def league_of(*grids):
    return benchmark_league("classes", focus="a", results=results_of(*grids))


def all_numbers(league):
    views = [league, league.on(TABLES[:2]), league.at([3]), league.judged_by(["linear"])]
    tables = [table for view in views for table in (view.standings(), view.duels(), view.over_random())]
    return [table.map(str).sort_index(axis=1).to_csv() for table in tables], league.sizes, league.place


FIELD = grid(TABLES, METHODS)
ADDITIONS = {
    "three tables": grid(TABLES[:3], ["new"]),
    "all tables but one": grid(TABLES[1:], ["new"]),
    "fewer sizes": grid(TABLES, ["new"], sizes=[3]),
    "other sizes": grid(TABLES, ["new"], sizes=[5]),
    "a table for one method": grid(["extra"], ["a"]),
    "a table for the baselines and one method": grid(["extra"], METHODS[:3]),
}


@pytest.mark.parametrize("added", ADDITIONS.values(), ids=ADDITIONS)
def test_an_addition_changes_no_number_wherever_its_rows_stand(added):
    expected = all_numbers(league_of(FIELD))
    assert all_numbers(league_of(FIELD, added)) == expected
    assert all_numbers(league_of(added, FIELD)) == expected
    scores = pd.concat([FIELD, added], ignore_index=True)
    shuffled = table_means(scores, scores, by_size=True).sample(frac=1, random_state=0)
    by_hand = League(shuffled, "a").standings().map("{:.6f}".format)
    assert by_hand.equals(league_of(FIELD).standings().map("{:.6f}".format))


@pytest.mark.parametrize(
    "added",
    [grid(["extra"], METHODS[:-1]), grid(TABLES[:6], [f"new {number}" for number in range(9)])],
    ids=["a table for all methods but one", "more partial entries than methods"],
)
def test_the_study_files_order_tells_a_new_table_from_a_new_method(added):
    assert all_numbers(league_of(FIELD, added)) == all_numbers(league_of(FIELD))


def test_a_partial_entry_stands_among_the_others_on_just_what_it_entered():
    added = grid(TABLES[:3], ["new"], sizes=[3, 5])
    entries = league_of(FIELD, added, grid(TABLES, ["other"], sizes=[5])).partial_entries()
    assert list(entries) == ["new", "other"] and entries["other"] is None
    scores = rows(pd.concat([FIELD, added]), dataset=TABLES[:3], size=3)
    points = 100 * scores.pivot(index="dataset", columns="selector", values="score")
    gaps = points[["a", "b", "c", "d"]].rsub(points["new"], axis=0)
    won = (gaps >= 0.1) + 0.5 * (gaps.abs() < 0.1)
    row = entries["new"].standings().loc["new"]
    assert row["duels won"].mean == pytest.approx(100 * won.mean(axis=None))
    assert row["tables not finished"] == 0 and entries["new"].sizes == [3]


def test_a_full_entry_takes_a_place_and_a_full_table_counts():
    strongest = grid([*TABLES, "extra"], ["new"], sizes=[3, 5, 10], level=0.9)
    league = league_of(FIELD, grid(["extra"], METHODS), strongest)
    assert league.ranking()[0] == "new" and league.partial_entries() == {}
    assert len(league.families) == 9 and league.sizes == [3, 10]


def test_a_failed_run_with_one_row_is_unfinished_at_every_size():
    failed = grid(TABLES[:1], ["new"], sizes=[3]).assign(score=np.nan)
    league = league_of(FIELD, failed, grid(TABLES[1:], ["new"]))
    for view in (league, league.at([10])):
        assert view.unfinished()["new"].tolist() == [True] + [False] * 7
        assert view.points().loc["table 0", "new"] == view.points().loc["table 0", "random"]


def test_own_size_entries():
    def own_league(*grids):
        return own_size_league("classes", results=results_of(FIELD, *grids))

    field, added = grid(TABLES, ["x", "y"], sizes=[0]), grid(TABLES[:3], ["new"], sizes=[0], level=0.9)
    assert own_league(field, added).standings().map(str).equals(own_league(field).standings().map(str))
    assert own_league(field, added).partial_entries()["new"].standings().index[0] == "new"
    assert list(own_league(added).families.index) == TABLES[:3]


SELECTOR = """
import numpy as np

from subsetlab.selectors import Ranker


class Spread(Ranker):
    def _order(self, X, y, size):
        return np.argsort(-np.ptp(X, axis=0), kind="stable")
"""
RECORD = """
["mine.methods:Spread"]
name = "Wide <b>range</b>"
does = "It keeps the features with the widest range."
source = "It is our own."
complexity = "one score"
"""
GRID = """
[[grid]]
group = "development"
task = "unlabelled"
dataset = "wine"
selector = "mine.methods:Spread"
"""
PAGES = """
from subsetlab.chapter import Results, benchmark_league
from benchmark.results.divisions import Division
from benchmark.results.entries import entries_markdown
from benchmark.results.leaderboard import board_html

divisions = [Division("unlabelled", "development", benchmark_league("unlabelled", "development"))]
print(board_html(divisions), entries_markdown(divisions, Results("benchmark")))
"""


def test_a_new_selector_reaches_the_leaderboard_and_its_entry_through_three_files(tmp_path):
    book, packaged = tmp_path / "book", Project.packaged().book
    for part in ("extensions", "notebooks", "studies"):
        shutil.copytree(packaged / part, book / part)
    for run in (packaged / "results/benchmark").glob("development-unlabelled-*"):
        shutil.copytree(run, book / "results/benchmark" / run.name)

    (book / "extensions/mine").mkdir()
    (book / "extensions/mine/methods.py").write_text(SELECTOR)
    (book / "extensions/mine/records.toml").write_text(RECORD)
    with (book / "studies/benchmark.toml").open("a") as study:
        study.write(GRID)

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    command = ["run", "benchmark", "--only", "selector=mine.methods:Spread", "--publish"]
    python("-c", "from subsetlab.cli import main; raise SystemExit(main())", *command)
    pages = python("-X", "utf8", "-c", PAGES)
    assert "Show Wide &lt;b&gt;range&lt;/b&gt;</button>" in pages
    entry = pages.partition("## Wide \\<b\\>range\\</b\\>\n")[2]
    assert "It keeps the features with the widest range. It is our own." in entry
    assert "1 of the 33 development tables (wine)" in entry and "would rank" not in entry
    assert "from book.extensions.mine.methods import Spread" in entry
