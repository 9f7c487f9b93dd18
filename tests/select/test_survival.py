"""A time and an event as the target: how they are read, and what is chosen for them."""

import json
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sksurv.util import Surv

from subsetlab.select import TableSelector, load_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FLAGS = ["--target=days", "--event=relapsed", "--features=2"]


@pytest.fixture
def cohort(noise, random):
    """n1 and n4 set the hazard. Whole days tie, and some are 0."""
    frame = noise(200, 8)
    ends = random.exponential(30 * np.exp(frame["n4"] - frame["n1"]))
    followed = random.uniform(0, 90, 200)
    return frame.assign(days=np.floor(np.minimum(ends, followed)), relapsed=(ends <= followed).astype(int))


def written(name):
    return Path("table-selection", name).read_text("utf-8")


def test_the_planted_columns_are_chosen_and_judged_by_concordance(cohort, select):
    assert (cohort["days"] == 0).any()
    done = select(cohort, *FLAGS, report=True)
    assert sorted(done.names) == ["n1", "n4"]
    assert (
        "Task: survival" in done.notices and f"which {cohort['relapsed'].sum()} of 200 rows" in done.notices
    )
    assert "the concordance is 0.7" in done.page and "carry signal" in done.page
    assert written("reduced.csv").startswith("n1,n4,relapsed,days\n")
    made = {}
    exec(unescape(written("report.html").split('id="code">')[1].split("</pre>")[0]), made)
    assert made["selector"].columns_ == done.names


@pytest.mark.parametrize(
    "codes",
    [
        (1, 2),
        ("no", "yes"),
        (False, True),
        ("Alive", "Dead"),
        ("0:LIVING", "1:DECEASED"),
        ("censored", "stroke"),
        ("N", "Y"),
        ("no relapse", "Relapse"),
        ("disease-free", "recurred"),
    ],
)
def test_an_event_in_another_coding_gives_the_same_formula(cohort, select, codes):
    select(cohort, *FLAGS)
    expected = written("formula.csv")
    done = select(cohort.assign(relapsed=cohort["relapsed"].map(dict(enumerate(codes)))), *FLAGS)
    assert done.code == 0 and written("formula.csv") == expected


@pytest.mark.parametrize(
    ("name", "codes", "value"),
    [
        ("status", (0, 1, 2), "2"),
        ("status", ("A", "A", "B"), "B"),
        ("censored", (1, 1, 0), "0"),
        ("alive", ("yes", "yes", "no"), "no"),
        ("status", ("alive", "transplant", "dead"), "dead"),
    ],
)
def test_an_ambiguous_code_is_refused_until_the_event_is_named(cohort, select, name, codes, value):
    select(cohort, *FLAGS)
    expected = written("formula.csv")
    kinds = pd.Series(np.where(cohort.pop("relapsed"), 2, np.arange(200) % 2))
    frame = cohort.assign(**{name: kinds.map(dict(enumerate(codes)))})
    flags = ["--target=days", f"--event={name}", "--features=2"]
    refused = select(frame, *flags)
    assert refused.code == 1 and "ambiguous" in refused.notices and "--event-value" in refused.notices
    assert select(frame, *flags, f"--event-value={value}").code == 0 and written("formula.csv") == expected


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({"days": [5.0] * 6 + [-3.0] + [9.0] * 193}, FLAGS, "never negative. But row 8 of 'days' holds '-3'"),
        ({"days": "2024-01-31"}, FLAGS, "how long a row was followed"),
        ({"relapsed": 0}, FLAGS, "no events"),
        ({"relapsed": [1] * 3 + [0] * 197}, FLAGS, "at least 5 rows with the event"),
        ({}, ["--target=days", "--target=relapsed"], "--event"),
        ({}, ["--target=days", "--task=survival"], "--event"),
        ({}, ["--event=relapsed"], "--target names one other column"),
        ({}, ["--target=relapsed", "--event=days"], "swapped"),
        ({}, [*FLAGS, "--event-value=7"], "No row has the event"),
        ({}, [*FLAGS, "--horizon=5000"], "end of follow-up"),
        ({}, [*FLAGS, "--model=forest"], "Leave out --model"),
        ({}, [*FLAGS, "--keep=days"], "is the target"),
        ({}, ["--target=n0", "--horizon=3"], "are for survival"),
    ],
)
def test_a_fault_is_named(cohort, select, change, flags, message):
    done = select(cohort.assign(**change), *flags)
    assert done.code == 1 and message in done.notices


def test_rows_without_a_time_or_an_event_are_left_out(cohort, select):
    cohort.loc[0, "days"] = cohort.loc[1, "relapsed"] = np.nan
    done = select(cohort, *FLAGS)
    assert "Left out 2 rows without a target: 2, 3" in done.notices and sorted(done.names) == ["n1", "n4"]


def test_every_form_of_the_target_gives_the_same_model(cohort, tmp_path):
    cohort.to_csv(tmp_path / "table.csv", index=False)
    frame, loaded = load_table(tmp_path / "table.csv", target="days", event="relapsed")
    assert loaded.dtype == Surv.from_dataframe("relapsed", "days", cohort).dtype
    expected = TableSelector(2).fit(frame, loaded).formula_.table
    for y in (cohort[["days", "relapsed"]], cohort[["relapsed", "days"]].to_numpy()):
        pd.testing.assert_frame_equal(
            TableSelector(2, task="survival").fit(frame, y).formula_.table, expected
        )


def test_the_horizon_changes_only_the_intercept(cohort, select):
    tables = []
    for horizon in (10, 40):
        select(cohort, *FLAGS, f"--horizon={horizon}")
        tables.append(pd.read_csv("table-selection/formula.csv")["coefficient"])
        assert json.loads(written("selection.json"))["model"]["formula"]["outcome"]["horizon"] == horizon
    assert tables[0][0] < tables[1][0] and tables[0][1:].equals(tables[1][1:])


def test_near_copies_do_not_fill_the_list(noise, random):
    frame = noise(400, 8)
    ends = random.exponential(np.exp(0.8 * frame["n4"] - 1.2 * frame["n1"]))
    frame = frame.assign(
        **{f"copy{number}": frame["n1"] + 0.1 * random.normal(size=400) for number in range(3)}
    )
    assert "n4" in TableSelector(2).fit(frame, Surv.from_arrays(ends < 2, np.minimum(ends, 2))).columns_


def test_noise_rarely_carries_signal():
    claims = []
    for seed in range(25):
        random = np.random.default_rng(seed)
        y = Surv.from_arrays(random.random(80) < 0.4, random.exponential(size=80))
        claims.append("carry signal" in TableSelector(3).check(random.normal(size=(80, 30)), y).trust)
    assert np.mean(claims) <= 0.08


@pytest.mark.parametrize("target", ["relapsed", "days"])
def test_half_of_a_survival_target_gets_a_warning(cohort, select, target):
    assert "--target days --event relapsed" in select(cohort, f"--target={target}", "--features=4").notices


def test_a_span_of_time_beside_another_kind_of_target_gets_none(cohort, select):
    done = select(cohort.rename(columns={"relapsed": "approved"}), "--target=approved", "--features=4")
    assert "days" in done.names and "--event" not in done.notices


@pytest.mark.parametrize("leak", ["months", "cause"])
def test_a_column_that_gives_the_time_or_the_event_away_gets_a_warning(cohort, select, leak):
    leaks = {
        "months": (cohort["days"] / 30).round(1),
        "cause": cohort["relapsed"].map({0: "well", 1: "tumour"}),
    }
    assert (
        f"{leak!r} nearly gives the target away"
        in select(cohort.assign(**{leak: leaks[leak]}), *FLAGS).notices
    )
