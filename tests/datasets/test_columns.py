"""The guesses about a column's role, on raw pandas frames."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.dates import parse_times
from subsetlab.datasets.encoding import encode
from subsetlab.datasets.frames import parse_frame

N = 60
NOISE = np.random.default_rng(0).normal(size=N).round(3)
DAYS = pd.date_range("2024-01-01", periods=N)
# Each column with the role that it is guessed to have, and the one that it has when it is kept.
COLUMNS = {
    "weight": (NOISE, "number", "number"),
    "charge": ([" ", *map(str, NOISE[1:])], "number", "number"),
    "count": (pd.array([None, *[1, 5, 2] * 20][:N], dtype="Int64"), "number", "number"),
    "paid": (["Yes", "no"] * 30, "number", "number"),
    7: (NOISE > 0, "number", "number"),
    "answer": (["y", "n", "?"] * 20, "category", "category"),
    "children": (["0", "1", "2", "3+"] * 15, "category", "category"),
    "date_type": (["early", "late"] * 30, "category", "category"),
    "level": (pd.Categorical([1, 2, 3] * 20), "category", "category"),
    "pipe_ID": ([52, 41, 35] * 20, "id", "number"),
    "serial": (np.arange(N) + 100, "id", "number"),
    "name": ([f"P{row}" for row in range(N)], "id", "category"),
    "remark": ([f"came back on day {row} of the trial" for row in range(N)], "text", "category"),
    "seen": (DAYS, "date", "number"),
    "born": (DAYS.strftime("%d/%m/%Y"), "date", "number"),
    "blank": ([None] * N, "empty", "number"),
}


@pytest.fixture(scope="module")
def frame():
    raw = pd.DataFrame({name: values for name, (values, _, _) in COLUMNS.items()})
    return parse_frame(raw.set_axis(range(500, 500 + N)))


def test_guesses(frame):
    assert guess_roles(frame) == {name: role for name, (_, role, _) in COLUMNS.items()}
    assert frame.index[0] == 500 and frame["charge"].iloc[1] == NOISE[1]


def test_every_guess_can_be_overridden(frame):
    names = list(COLUMNS)
    assert guess_roles(frame, keep=names, ids=names) == {name: role for name, (_, _, role) in COLUMNS.items()}
    assert set(guess_roles(frame, drop=names).values()) == {"dropped"}
    assert set(guess_roles(frame, ids=names).values()) == {"id"}
    with pytest.raises(ValueError, match="both kept and dropped: 'weight'"):
        guess_roles(frame, keep=["WEIGHT"], drop=["weight"])
    with pytest.raises(ValueError, match="Did you mean 'weight'"):
        guess_roles(frame, keep=["wieght"])


def test_encoding_agrees_with_pandas(frame):
    encoded = encode(frame, guess_roles(frame))
    places = [place for place, source in enumerate(encoded.sources) if source == "children"]
    np.testing.assert_array_equal(encoded.X[:, places], pd.get_dummies(frame["children"]))
    np.testing.assert_array_equal(encoded.X[:3, encoded.names.index("answer=y")], [1, 0, np.nan])


@pytest.mark.parametrize("stray", ["lost", np.inf])
def test_a_stray_among_measurements_names_its_ways_round(stray):
    raw = pd.DataFrame({"dose": [*NOISE[:5], stray, *NOISE[5:]]})
    with pytest.raises(ValueError, match=f"Row 5, column 'dose'.*--missing {stray} .*--drop"):
        guess_roles(parse_frame(raw))
    assert guess_roles(parse_frame(raw), drop=["dose"]) == {"dose": "dropped"}
    assert guess_roles(parse_frame(raw, missing=[str(stray)])) == {"dose": "number"}


def test_levels_with_a_word_among_them_can_be_kept_as_a_category():
    frame = parse_frame(pd.DataFrame({"stage": [1, 2, 3, "unknown"] * 10}))
    with pytest.raises(ValueError, match="--keep to make it a category"):
        guess_roles(frame)
    assert guess_roles(frame, keep=["stage"]) == {"stage": "category"}


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y/%m/%d %H:%M", "%d.%m.%Y", "%m/%d/%Y", "%m/%d/%y", "%d %b %Y"]
)
def test_dates_in_any_one_form(form):
    seconds = parse_times(pd.Series([*DAYS.strftime(form), None]))
    np.testing.assert_array_equal(seconds, [*(day.timestamp() for day in DAYS), np.nan])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "day or its month first"),
        (["2024-01-02", "soon"], "'soon' cannot be read"),
    ],
)
def test_doubtful_dates_are_not_guessed(cells, message):
    with pytest.raises(ValueError, match=message):
        parse_times(pd.Series(cells, name="day"))


def test_a_kept_date_is_the_same_number_as_text_and_as_a_date(frame):
    seen, born = encode(frame[["seen", "born"]], {"seen": "number", "born": "number"}).X.T
    np.testing.assert_array_equal(born, seen)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y-%m-%d %H:%M:%S.%f UTC",
        "%Y-%m-%d 01:00:00 +0100 CET",
        "%Y-%m-%d 02:00:00 GMT+0200",
        "%Y-%m-%d %H:%M:%S PST",
        "%Y-%m-%d %H:%M Europe/Oslo",
        "%Y-%m-%d %I:%M %p",
        "%Y.%m.%d",
        "%a %b %d %H:%M:%S CEST %Y",
    ],
)
def test_times_with_a_zone_or_with_the_year_first(form):
    seconds = parse_times(pd.Series([*DAYS.strftime(form), None]))
    np.testing.assert_array_equal(seconds, [*(day.timestamp() for day in DAYS), np.nan])


def test_times_in_several_named_zones_are_not_guessed():
    with pytest.raises(ValueError, match="'seen' has times in different zones, such as 'CST', 'IST'"):
        parse_times(pd.Series(["2024-03-01 10:00:00 CST", "2024-03-01 11:00:00 IST"], name="seen"))
