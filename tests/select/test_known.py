"""Columns that are kept in any case inform the choice of the others, and the report says what those add."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit

from subsetlab.basics.survival import survival_array
from subsetlab.select import TableSelector

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def cohort(seed, task="classes", effect=0.6, n_rows=300, n_noise=60):
    """Age matters most, five proxies follow it with r = 0.7, and three markers add to it."""
    random = np.random.default_rng(seed)
    age = random.normal(size=n_rows)
    columns = {f"proxy{number}": 0.7 * age + 0.714 * random.normal(size=n_rows) for number in range(5)}
    columns |= {f"noise{number}": random.normal(size=n_rows) for number in range(n_noise)}
    markers = random.normal(size=(3, n_rows))
    frame = pd.DataFrame(columns | {f"marker{number}": values for number, values in enumerate(markers)})
    risk = 1.5 * age + effect * markers.sum(axis=0)
    ends, followed = random.exponential(np.exp(-risk)), random.exponential(2, n_rows)
    targets = {
        "classes": random.random(n_rows) < expit(risk),
        "number": risk + random.logistic(size=n_rows),
        "grades": np.digitize(risk + random.logistic(size=n_rows), [-1, 1]),
        "labels": random.random((n_rows, 3)) < expit(risk)[:, None],
        "survival": survival_array(ends < followed, np.minimum(ends, followed)),
    }
    return frame.assign(age=60 + 10 * age), targets[task]


@pytest.mark.parametrize("task", ["classes", "number", "grades", "labels", "survival"])
def test_markers_are_picked_and_not_proxies(task):
    picks = []
    for seed in range(8):
        selector = TableSelector(4, keep=["age"], random_state=seed)
        selector.choose(*cohort(seed, task), None)
        picks += selector.columns_[1:]
    assert sum(name.startswith("marker") for name in picks) >= 20


def test_a_sparse_table_is_adjusted_as_a_dense_one():
    frame, y = cohort(0, "number", effect=1)
    X = frame.to_numpy()
    chosen = [TableSelector(4, keep=["x68"]).fit(table, y).columns_ for table in (X, sparse.csr_array(X))]
    assert set(chosen[0]) == set(chosen[1]) == {"x68", "x65", "x66", "x67"}


def test_a_known_category_and_a_curve_of_a_known_number_are_adjusted_for(noise, random):
    frame = noise(500, 10).assign(site=random.choice(list("abcdef"), 500), age=random.normal(size=500))
    level = frame["site"].map(dict(zip("abcdef", [3, -2, 0, 2, -3, 1], strict=True)))
    frame["scanner"] = level + random.normal(size=500)
    frame["frailty"] = frame["age"] ** 2 + 0.5 * random.normal(size=500)
    frame["old"] = frame["age"] > 1
    y = level + 2 * frame["age"] ** 2 + 0.4 * frame["n3"] + random.normal(size=500)
    assert TableSelector(3, keep=["site", "age"]).fit(frame, y).columns_ == ["site", "age", "n3"]


@pytest.mark.parametrize("shape", ["curve", "product"])
def test_what_no_line_shows_is_still_found(noise, random, shape):
    frame = noise(400, 20)
    signal = frame["n7"] ** 2 - 1 if shape == "curve" else frame["n7"] * frame["n0"]
    y = frame["n0"] + 2 * signal + random.normal(size=400) > 0
    assert TableSelector(2, keep=["n0"]).fit(frame, y).columns_ == ["n0", "n7"]


def test_a_kept_column_that_is_the_target_leaves_nothing_to_explain(noise):
    frame = noise(60, 4).assign(copy=lambda frame: frame["n0"])
    assert TableSelector(2, keep=["n0"]).fit(frame, frame["n0"]).columns_[0] == "n0"


def test_added_value_is_rarely_claimed_on_noise():
    claims = []
    for seed in range(25):
        frame, y = cohort(seed, effect=0, n_rows=150, n_noise=10)
        check = TableSelector(3, keep=["age"], random_state=seed).check(frame, y)
        claims.append(not check.added.startswith("Nothing is shown to add to 'age'"))
        assert claims[-1] == (check.lead("known").low > 0 and check.lead("known").high > 0.01)
    assert np.mean(claims) <= 0.08


def test_the_report_says_what_the_markers_add(select):
    frame, y = cohort(0, effect=1, n_rows=600, n_noise=5)
    done = select(frame.assign(y=y), "--target=y", "--keep=age", "--features=4", report=True)
    assert "The other columns add +0." in done.notices
    assert "What it adds." in done.page and "Known columns alone" in done.page


def test_a_lead_over_known_columns_takes_some(noise):
    frame = noise(60, 3)
    with pytest.raises(ValueError, match="none was given with keep"):
        TableSelector(1).check(frame, frame["n0"]).lead("known")
