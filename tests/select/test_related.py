"""Rows that would give each other away. A verdict is a 95% one, so each promise is a rate over seeds."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.select import TableSelector

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = range(12)
UNDO = "--independent-rows"


def table(random, rows, columns=6):
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("n")


def sees_signal(selector):
    return not any(text.startswith(("Nothing was", "The verdict is withheld")) for text in selector.warnings_)


def keeps_rows_apart(selector):
    return any(UNDO in notice for notice in selector.notices_)


def rare_class_copied(random):
    frame, y = table(random, 150), np.arange(150) < 25
    rows = random.permutation([*range(150), *random.integers(25, size=100)])
    return frame.iloc[rows], y[rows]


def all_rows_twice(random):
    rows = random.permutation(200) // 2
    return table(random, 100).iloc[rows], (random.random(100) < 0.5)[rows]


def a_fifth_copied(random):
    rows = random.permutation([*range(250), *range(50)])
    return table(random, 250).iloc[rows], random.normal(size=250)[rows]


def visits(random):
    patients = random.permutation(160) // 4
    frame = table(random, 40).iloc[patients].reset_index(drop=True) + 0.1 * table(random, 160)
    return frame, patients % 2


def names(random):
    patients = random.permutation(160) // 4
    return table(random, 160).assign(who=[f"Person {patient}" for patient in patients]), patients % 2


def an_id(random):
    patients = random.permutation(160) // 4
    frame = table(random, 40).iloc[patients].reset_index(drop=True) + 0.6 * table(random, 160)
    return frame.assign(animal_id=patients), patients % 2


def walks(random):
    return table(random, 250).cumsum(), random.normal(size=250).cumsum()


def shuffled_walks_with_dates(random):
    frame, y = walks(random)
    rows = random.permutation(250)
    return frame.assign(date=pd.date_range("2021-01-01", periods=250)).iloc[rows], y[rows]


RELATED = [
    rare_class_copied,
    all_rows_twice,
    a_fifth_copied,
    visits,
    names,
    an_id,
    walks,
    shuffled_walks_with_dates,
]


@pytest.mark.parametrize("make", RELATED)
def test_related_rows_make_no_signal_of_noise(make):
    fitted = [TableSelector(3).fit(*make(np.random.default_rng(seed))) for seed in SEEDS]
    assert all(map(keeps_rows_apart, fitted))
    assert sum(map(sees_signal, fitted)) <= 1


@pytest.mark.parametrize("make", [rare_class_copied, all_rows_twice, visits, names, walks])
def test_taken_as_independent_the_same_rows_do_mislead(make):
    selector = TableSelector(3, independent_rows=True).fit(*make(np.random.default_rng(0)))
    assert sees_signal(selector) and not keeps_rows_apart(selector)


def test_a_real_signal_among_copies_is_found():
    for seed in range(5):
        random = np.random.default_rng(seed)
        frame, rows = table(random, 120), random.permutation(240) // 2
        y = frame.n4 + 0.5 * random.normal(size=120)
        selector = TableSelector(1).fit(frame.iloc[rows], y.iloc[rows])
        assert selector.columns_ == ["n4"] and sees_signal(selector)


@pytest.mark.parametrize("noise_share", [0, 0.2])
def test_rows_that_are_equal_by_chance_stay_free(noise_share):
    fitted = []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        X = random.integers(2, size=(200, 4))
        fitted.append(TableSelector(2).fit(X, (X[:, 0] != X[:, 1]) ^ (random.random(200) < noise_share)))
    assert not any(map(keeps_rows_apart, fitted))
    assert (
        sum(sorted(selector.columns_) == ["x0", "x1"] and sees_signal(selector) for selector in fitted) >= 10
    )


@pytest.mark.parametrize("sorted_by", ["number", "class", "n0", "n5"])
def test_a_table_that_is_merely_sorted_is_dealt_at_random(sorted_by):
    for seed in range(5):
        random = np.random.default_rng(seed)
        frame = table(random, 200)
        y = frame.n0 + 0.5 * random.normal(size=200)
        y = y > 0 if sorted_by == "class" else y
        rows = np.argsort(frame.get(sorted_by, y), kind="stable")
        selector = TableSelector(1).fit(frame.iloc[rows], y.iloc[rows])
        assert selector.columns_ == ["n0"] and sees_signal(selector) and not keeps_rows_apart(selector)


def test_interpolated_rows_get_no_verdict(random, select):
    frame = table(random, 150).assign(y=np.arange(150) < 25)
    rare = frame.iloc[:25, :6].to_numpy()
    starts, ends = rare[random.integers(25, size=(2, 100))]
    made = pd.DataFrame(starts + random.random((100, 1)) * (ends - starts)).add_prefix("n").assign(y=True)
    done = select(pd.concat([frame, made]).round(4), "--target=y", report=True)
    assert "withheld" in done.notices and "SMOTE" in done.page
    assert "carry signal" not in done.page and "Lead of this way" not in done.page
    assert pd.read_csv("table-selection/ranking.csv")["held_out_score"].isna().all()


def test_the_command_says_which_rows_stay_together_and_how_to_undo_it(random, select):
    frame, y = an_id(random)
    done = select(frame.assign(y=y), "--target=y", report=True)
    assert all(words in done.notices and words in done.page for words in ("--group animal_id", UNDO))
    assert "animal_id" in pd.read_csv("table-selection/reduced.csv")
    assert UNDO not in select(frame.assign(y=y), "--target=y", "--group=animal_id").notices


def test_given_groups_remove_a_false_signal():
    """The rows of a group are too loosely alike to be recognised without the groups."""
    groups = np.arange(160) % 40
    with_groups, without = [], []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        X = random.normal(size=(40, 8))[groups] + 0.5 * random.normal(size=(160, 8))
        with_groups.append(sees_signal(TableSelector(8).fit(X, groups % 2, groups=groups)))
        without.append(sees_signal(TableSelector(8, independent_rows=True).fit(X, groups % 2)))
    assert sum(with_groups) <= 1 and sum(without) >= 10


def test_the_best_of_a_dozen_columns_fits_few_groups_by_luck_and_is_no_signal():
    groups, signals, scores = np.repeat(np.arange(20), 6), [], []
    for seed in range(30):
        columns = np.random.default_rng(seed).normal(size=(20, 12))
        luckiest = np.argmax(np.abs(columns[10:].sum(axis=0) - columns[:10].sum(axis=0)))
        selector = TableSelector().fit(columns[groups][:, [luckiest]], groups >= 10, groups=groups)
        signals.append(sees_signal(selector))
        scores.append(selector.scores_[1])
    assert np.mean(scores) > 0.6 and np.mean(signals) <= 0.1


def test_in_time_a_drift_is_no_signal():
    fitted = [
        TableSelector(3, time="date").fit(*shuffled_walks_with_dates(np.random.default_rng(seed)))
        for seed in SEEDS
    ]
    assert sum(map(sees_signal, fitted)) <= 1


def test_a_trend_that_two_series_share_is_called_a_drift(random):
    days = np.arange(400)
    frame = table(random, 400, 3).cumsum().add(days, axis=0)
    selector = TableSelector(3).fit(frame, days + random.normal(size=400).cumsum())
    assert any("may only follow a drift" in text for text in selector.warnings_)


def test_a_signal_on_top_of_a_drift_is_found(random):
    frame = table(random, 400).cumsum().assign(n0=random.normal(size=400))
    frame["date"] = pd.date_range("2021-01-01", periods=400)
    selector = TableSelector(time="date").fit(frame, frame.n0 + 0.1 * random.normal(size=400).cumsum())
    assert "n0" in selector.columns_ and selector.warnings_ == []


def test_with_groups_the_default_model_keeps_up_with_a_linear_one():
    """A forest recognises each group, and would get all the weight if the groups were ignored."""
    groups, gaps = np.repeat(np.arange(40), 8), []
    for seed in range(6):
        random = np.random.default_rng(seed)
        X = random.normal(size=(40, 5))[groups] + 0.1 * random.normal(size=(320, 5))
        y = X[:, :3].sum(axis=1) + 1.2 * random.normal(size=40)[groups]
        default, linear = (TableSelector(5, model=model).fit(X, y, groups) for model in (None, "linear"))
        gaps.append(linear.scores_[5] - default.scores_[5])
    assert np.mean(gaps) < 0.04
