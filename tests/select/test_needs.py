"""Each column's standing, in the command's files and in TableSelector."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.select import TableSelector, needs


@pytest.fixture
def table(noise, random):
    frame = noise(400, 4).assign(plan=random.choice(list("abcdef"), 400))
    frame["plan_name"] = frame["plan"].map(dict(zip("abcdef", "zxyuwv", strict=True)))
    frame["<b>echo"] = frame.n0 + random.normal(size=400)
    frame["y"] = frame.n0 + 2 * frame["plan"].isin(["b", "e"]) + random.normal(size=400)
    return frame


def standings(frame, **parameters):
    return TableSelector(2, **parameters).fit(frame.drop(columns="y"), frame["y"]).standings_


def test_the_files_tell_each_standing(select, table):
    outcome = select(table, "--target", "y", "--fdr", "0.05", report=True)
    columns = pd.read_csv("table-selection/columns.csv", index_col="column")
    assert columns["standing"].to_dict() == {
        "n0": "needed",
        **dict.fromkeys(["n1", "n2", "n3"], "no evidence"),
        **dict.fromkeys(["plan", "plan_name"], "one of a needed set"),
        "<b>echo": "not shown to add",
    }
    assert columns["set"].dropna().to_dict() == {"plan": 1, "plan_name": 1}
    assert columns.index[columns["q_value"] <= 0.05].tolist() == ["n0", "plan", "plan_name"]
    assert "1 column and 1 set of columns are shown to be needed" in outcome.notices
    assert "at most 5% of such picks" in outcome.page and "not the same as useless" in outcome.page
    assert "TableSelector(fdr=0.05" in outcome.page
    assert standings(table, fdr=0.05) == columns["standing"].to_dict()


def test_the_rate_changes_standings_but_not_the_choice(noise, random):
    frame = noise(200, 8)
    y = frame @ np.linspace(0.15, 0.45, 8) + random.normal(size=200)
    strict, lenient = (TableSelector(fdr=fdr).fit(frame, y) for fdr in (0.0001, 0.3))
    counts = [list(selector.standings_.values()).count("needed") for selector in (strict, lenient)]
    assert counts[0] < counts[1]
    assert strict.ranking_ == lenient.ranking_ and strict.columns_ == lenient.columns_


@pytest.mark.parametrize("fdr", ["0", "10", "nan"])
def test_a_bad_rate_is_named(select, table, fdr):
    outcome = select(table, "--target", "y", "--fdr", fdr)
    assert outcome.code != 0 and "between 0 and 1" in outcome.notices


def visits(random):
    """Thirty patients, of whom no column tells the target. Their rows are no near copies."""
    patients = random.permutation(np.arange(300) % 30)
    frame = pd.DataFrame(random.normal(size=(30, 6))[patients] + random.normal(size=(300, 6))).add_prefix("n")
    y = random.normal(size=30)[patients] + 0.5 * random.normal(size=300)
    return frame.assign(patient=patients, day=random.permutation(300), y=y)


def copies(random):
    frame = pd.DataFrame(random.normal(size=(50, 7))).add_prefix("n").rename(columns={"n6": "y"})
    return frame.iloc[random.permutation(np.arange(300) % 50)].reset_index(drop=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("make", "parameters"),
    [(visits, {"group": "patient"}), (visits, {}), (visits, {"time": "day"}), (copies, {})],
    ids=["given", "named", "in time", "copies"],
)
def test_related_rows_are_no_separate_evidence(make, parameters):
    tables = [make(np.random.default_rng(seed)) for seed in range(12)]
    assert sum("needed" in standings(frame, **parameters).values() for frame in tables) <= 1
    assert sum("needed" in standings(frame, independent_rows=True).values() for frame in tables[:6]) >= 2


def test_a_time_series_is_withheld_with_its_reason(select, noise):
    outcome = select(noise(200, 6).cumsum(), "--target", "n0", report=True)
    assert set(pd.read_csv("table-selection/columns.csv")["standing"]) == {"withheld"}
    for text in (outcome.page, outcome.notices):
        assert "No column's standing is given. Neighbouring rows are alike" in text


def test_times_alone_do_not_withhold(table):
    assert standings(table.assign(day=np.arange(400)), time="day")["n0"] == "needed"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_without_one_target_it_is_withheld(table):
    frame = table.drop(columns="y")
    for y in (None, frame[["n0", "n1"]] > 0):
        selector = TableSelector(2).fit(frame, y)
        assert set(selector.standings_.values()) == {"withheld"} and "one target" in selector.needs_summary_


def test_a_screened_table_says_so(select, table, monkeypatch):
    monkeypatch.setattr(needs, "_MOST_CELLS", 400 * 4)
    outcome = select(table, "--target", "y", report=True)
    assert "Only the 4 columns" in outcome.page and "1 column and 1 set" in outcome.page


def test_a_table_of_categories_alone_can_be_screened(random, monkeypatch):
    monkeypatch.setattr(needs, "_MOST_CELLS", 200 * 3)
    frame = pd.DataFrame(random.choice(list("abc"), (200, 5))).add_prefix("c")
    frame["y"] = 3 * (frame.c1 == "b") + random.normal(size=200)
    assert standings(frame)["c1"] == "needed"


def test_the_screen_ranks_categories_among_the_numbers(random, monkeypatch):
    monkeypatch.setattr(needs, "_MOST_CELLS", 300 * 4)
    frame = pd.DataFrame(random.choice(["AA", "AB", "BB"], (300, 12))).add_prefix("snp")
    frame["age"] = random.normal(size=300)
    frame["y"] = 2 * (frame.snp11 == "AB") + frame.age + random.normal(size=300)
    found = standings(frame)
    assert (found["snp11"], found["age"]) == ("needed", "needed")
