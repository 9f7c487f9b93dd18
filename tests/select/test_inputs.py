"""Tables and targets in the forms that people bring."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats.contingency import association, crosstab

from subsetlab.select import TableSelector, load_table
from subsetlab.selectors import recommend

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def customers(noise, random):
    frame = noise(200, 3).assign(plan=random.choice(["basic", "plus"], 200), customer_id=np.arange(200))
    return frame, (frame.n1 + 2 * (frame.plan == "plus") > 1).to_numpy()


def test_a_polars_frame_gives_what_pandas_gives(customers):
    frame, y = customers
    expected = TableSelector().fit(frame, y)
    selector = TableSelector().fit(pl.from_pandas(frame), pl.Series(y))
    assert (selector.columns_, selector.roles_) == (expected.columns_, expected.roles_)
    assert selector.transform(pl.from_pandas(frame)).equals(pl.from_pandas(frame[["n1", "plan"]]))


def test_an_array_of_objects_gives_what_pandas_gives(customers):
    frame, y = customers
    selector = TableSelector().fit(frame.to_numpy(), y)
    assert list(selector.roles_.values()) == ["number", "number", "number", "category", "id"]
    assert selector.transform(frame.to_numpy()).tolist() == frame[["n1", "plan"]].to_numpy().tolist()


def test_a_loaded_frame_is_like_any_other(customers, random, tmp_path):
    customers[0].to_csv(tmp_path / "table.csv", index=False)
    frame, _ = load_table(tmp_path / "table.csv")
    dose = random.normal(size=200)
    frame["dose"] = [f"{value:.3f}" for value in dose]
    assert TableSelector().fit(frame, dose > 0).columns_ == ["dose"]


def test_transform_needs_only_the_chosen_columns(customers):
    frame, y = customers
    selector = TableSelector(2, group="customer_id").fit(frame, y)
    pd.testing.assert_frame_equal(selector.transform(frame[["plan", "n1"]]), frame[["n1", "plan"]])
    with pytest.raises(ValueError, match="lacks these chosen columns: 'plan'"):
        selector.transform(frame.drop(columns="plan"))


def test_a_shuffled_row_number_is_an_id(noise, random):
    frame = noise(200, 3).assign(nummer=random.permutation(200) + 1, age=random.integers(18, 90, 200))
    selector = TableSelector(1).fit(frame, frame.nummer > 100)
    assert (selector.roles_["nummer"], selector.roles_["age"]) == ("id", "number")


def test_a_category_of_300_levels_is_a_candidate(noise, random):
    codes = random.permutation(3000) // 10
    frame = noise(3000, 2).assign(town=[f"town {code}" for code in codes])
    y = random.normal(size=300)[codes] + random.normal(size=3000)
    assert TableSelector(1).fit(frame, y).columns_ == ["town"]


def test_counts_are_a_number_and_codes_are_classes(noise, random):
    frame = noise(300, 3)
    assert TableSelector(1).fit(frame, random.poisson(np.exp(0.6 * frame.n0))).task_ == "regression"
    assert TableSelector(1).fit(frame, random.integers(7, size=300)).task_ == "classification"


@pytest.mark.parametrize("selector", [TableSelector(1), recommend("supervised", 1), recommend("regression")])
@pytest.mark.parametrize("form", ["frame", "matrix", "records"])
def test_a_survival_target_is_refused_for_other_tasks(noise, random, selector, form):
    y = pd.DataFrame({"time": random.exponential(100, 80), "event": random.random(80) < 0.6})
    forms = {"frame": y, "matrix": y.to_numpy(float), "records": y.to_records(index=False)}
    if isinstance(
        selector, TableSelector
    ):  # which takes two fields for survival, unless it is told otherwise
        selector = TableSelector(1, task="regression" if form == "records" else None)
    with pytest.raises(ValueError, match="survival.*--event"):
        selector.fit(noise(80, 3), forms[form])


def test_a_stand_in_is_measured_over_whole_columns(noise, random):
    frame = noise(600, 2).set_axis(["weight", "dose"], axis=1).mask(np.arange(600)[:, None] % 5 == [0, 0])
    offline = random.random(600) < 0.2
    frame["support"] = np.where(offline, "no line", random.choice(["yes", "no"], 600))
    frame["line"] = np.where(offline, "no line", random.choice(["fibre", "copper"], 600))
    frame["mirror"] = -frame["weight"]
    y = frame["weight"].fillna(0) + (frame["support"] == "yes")
    columns = TableSelector(2, keep=["weight", "support"]).check(frame, y).columns.set_index("column")
    cramers_v = association(crosstab(frame["support"], frame["line"]).count)
    assert abs(columns["correlation"]["dose"]) < 0.15
    assert columns["correlation"]["line"] == pytest.approx(cramers_v, abs=0.01)
    assert columns["correlation"]["mirror"] == pytest.approx(-1)
    assert columns["stand-in"][["line", "mirror"]].tolist() == ["support", "weight"]
