"""The standings on tables as people bring them. Each promise is a rate over seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from subsetlab.select import TableSelector

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def normal(random, n_rows, n_columns):
    return pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("z")


def fitted(frame, y, **parameters):
    return TableSelector(1, **parameters).fit(frame, y)


def picks(selector):
    singles = [[name] for name, standing in selector.standings_.items() if standing.startswith("needed")]
    return singles + selector.sets_


def rates(make, n_seeds=12):
    """The mean share of false picks, and of the needed columns that a pick names. A batch counts as neither."""
    shares = []
    for seed in range(n_seeds):
        frame, y, needed = make(np.random.default_rng(seed))
        made = [pick for pick in picks(fitted(frame, y)) if pick != ["batch"]]
        n_false = sum(set(pick).isdisjoint(needed) for pick in made)
        named = np.isin(needed, [name for pick in made for name in pick])
        shares.append([n_false / max(len(made), 1), named.mean()])
    return np.mean(shares, axis=0)


def in_batches(random, n_batches, n_rows=600, n_columns=8):
    batches = random.integers(n_batches, size=n_rows)
    frame = normal(random, n_rows, n_columns) + random.normal(size=(n_batches, n_columns))[batches]
    y = frame.z0 + frame.z1 + 1.5 * random.normal(size=n_batches)[batches] + random.normal(size=n_rows)
    return frame, y, batches


def as_text(codes):
    return [f"place {code}" for code in codes]


@pytest.mark.parametrize("n_batches", [2, 4, 40, 150])
def test_a_batch_that_is_set_aside_is_adjusted_for(n_batches):
    def make(random):
        frame, y, batches = in_batches(random, n_batches)
        return frame.assign(batch_id=batches), y, ["z0", "z1"]

    false, named = rates(make)
    assert false <= 0.1 and named == 1


def test_without_its_column_the_batch_misleads():
    assert rates(lambda random: (*in_batches(random, 4)[:2], ["z0", "z1"]), 4)[0] > 0.3


def tables_with_a_label():
    """A frame, its target and a code for each row: of batches, of patients, and of nothing that matters."""
    for seed, n_batches in enumerate([3, 4, 7, 12, 40, 100]):
        frame, y, batches = in_batches(np.random.default_rng(seed), n_batches)
        yield frame, y if seed % 2 else y > y.median(), batches
    random = np.random.default_rng(0)
    for n_patients in (6, 30):
        frame, _, patients = in_batches(random, n_patients)
        yield frame, pd.Series(patients < n_patients / 2), patients
    frame = normal(random, 400, 8)
    yield frame, frame.z0 + random.normal(size=400), random.integers(5, size=400)


def verdict(selector, names):
    sets = {frozenset(members) for members in selector.sets_ if set(members) <= set(names)}
    return [selector.standings_[name] for name in names], sets


@pytest.mark.parametrize("table", list(tables_with_a_label()))
def test_the_verdict_on_the_others_does_not_hang_on_a_name(table):
    frame, y, codes = table
    expected = verdict(fitted(frame.assign(tray=codes), y), frame.columns)
    for name in ("tray_id", "patient"):
        assert verdict(fitted(frame.assign(**{name: codes}), y), frame.columns) == expected
    assert verdict(fitted(frame.assign(tray=codes), y, ids=["tray"]), frame.columns) == expected


@pytest.mark.parametrize("table", list(tables_with_a_label()))
def test_the_verdict_on_the_others_does_not_hang_on_how_codes_are_stored(table):
    frame, y, codes = table
    expected = verdict(fitted(frame.assign(tray=as_text(codes)), y), frame.columns)
    renumbered = 100 + 7 * np.random.default_rng(1).permutation(codes.max() + 1)[codes]
    for stored in (codes, renumbered, pd.Categorical(renumbered)):
        assert verdict(fitted(frame.assign(tray=stored), y), frame.columns) == expected


@pytest.mark.parametrize("table", list(tables_with_a_label()))
def test_the_verdict_does_not_hang_on_the_order_of_independent_rows(table):
    frame, y, codes = table
    frame = frame.assign(tray=as_text(codes))
    expected = verdict(fitted(frame, y), frame.columns)
    shuffled = np.random.default_rng(1).permutation(len(frame))
    for rows in (shuffled, *(np.argsort(key, kind="stable") for key in (codes, y, frame.z0))):
        assert verdict(fitted(frame.iloc[rows], y.iloc[rows]), frame.columns) == expected


def test_a_long_table_gives_the_same_q_values_in_any_order(random):
    frame = normal(random, 7000, 6).assign(plan=random.choice(list("abc"), 7000))
    y = frame.z0 + 0.04 * frame.z1 + random.normal(size=7000)
    rows = random.permutation(7000)
    first, second = (
        TableSelector(1).choose(frame.iloc[part], y.iloc[part]).needs for part in (slice(None), rows)
    )
    pd.testing.assert_frame_equal(first.columns, second.columns, check_exact=True)


def test_codes_become_a_category_and_an_age_stays_a_number():
    for seed in range(8):
        random = np.random.default_rng(seed)
        frame, y, sites = in_batches(random, 40, n_rows=1000)
        age = random.integers(20, 80, 1000)
        bend = [age / 15, ((age - 50) / 15) ** 2, 2 * (age > 65), 0][seed % 4]
        selector = fitted(frame.assign(site=sites, age=age), y + bend)
        assert (selector.roles_["site"], selector.roles_["age"]) == ("category", "number")
        assert selector.standings_["site"] == "needed" and any("'site'" in text for text in selector.notices_)


def test_numbers_of_many_patients_are_an_id_and_their_age_is_found():
    def make(random):
        frame, y, patients = in_batches(random, 300, n_rows=1000)
        age = random.integers(20, 80, 300)[patients]
        frame = frame.assign(who=patients, age=age)
        assert fitted(frame, y + age / 15).roles_["who"] == "id"
        return frame, y + age / 15, ["z0", "z1", "age"]

    false, named = rates(make, 6)
    assert false <= 0.1 and named == 1


@pytest.mark.parametrize("name", ["patient_id", "tray"])
@pytest.mark.parametrize("n_patients", [4, 6])
def test_a_few_patients_are_no_signal(name, n_patients):
    for seed in range(5):
        frame, _, patients = in_batches(np.random.default_rng(seed), n_patients)
        selector = TableSelector(2)
        check = selector.check(frame.assign(**{name: patients}), patients % 2)
        assert f"only {n_patients} separate cases" in check.trust and not picks(selector)


def test_a_rule_on_a_few_values_is_no_set_of_patients(random):
    frame = normal(random, 300, 4).assign(grade=random.integers(6, size=300))
    selector = fitted(frame, frame.grade > 2)
    assert picks(selector) == [["grade"]] and selector.scores_[1] == 1


def test_an_id_that_is_the_class_is_named(random):
    y = random.integers(2, size=300)
    selector = fitted(normal(random, 300, 4).add(y, axis=0).assign(run_id=y), y)
    assert not picks(selector) and any("--drop run_id" in text for text in selector.warnings_)


@pytest.mark.parametrize("values", ["number", "category"])
def test_evidence_in_the_gaps_is_called_so(values):
    standings = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        frame = normal(random, 500, 5)
        y = frame.z0 + random.normal(size=500) > 0
        noise = frame.z1 if values == "number" else pd.Series(random.choice(list("abc"), 500))
        frame["z1"] = noise.mask(random.random(500) < np.where(y, 0.6, 0.1))
        frame["z0"] = frame.z0.mask(random.random(500) < 0.2)
        found = fitted(frame, y).standings_
        standings.append((found["z0"], found["z1"]))
    assert standings.count(("needed", "needed for its gaps")) >= 7


def plans(random):
    codes = random.integers(5, size=500)
    return pd.Series(as_text(codes), name="plan"), codes, np.array([0, 2, -1, 1, -2])[codes]


def category_and_code(random):
    plan, codes, effect = plans(random)
    return plan.to_frame().assign(tariff=codes), effect


def category_and_dummies(random):
    plan, _, effect = plans(random)
    return plan.to_frame().join(pd.get_dummies(plan, dtype=int)), effect


def total_and_parts(random):
    parts = normal(random, 500, 3).add_prefix("part ")
    return parts.assign(total=parts.sum(axis=1)), parts @ random.choice([1, 1, 2], 3)


def shares(random):
    columns = pd.DataFrame(random.dirichlet(np.ones(4), 500)).add_prefix("share ")
    return columns, 8 * columns["share 0"] - 4 * columns["share 1"]


def months_price_and_product(random):
    months, price = random.integers(1, 73, 500), random.uniform(60, 100, 500)
    return pd.DataFrame({"months": months, "price": price, "paid": months * price}), np.log(months)


def three_copies(random):
    values = random.normal(size=500)
    return pd.DataFrame({"a": values, "b": values, "c": values}), 3 * values


@pytest.mark.parametrize(
    "make",
    [
        category_and_code,
        category_and_dummies,
        total_and_parts,
        shares,
        months_price_and_product,
        three_copies,
    ],
)
def test_keeping_every_pick_keeps_the_signal_of_columns_that_cover_each_other(make):
    for seed in range(6):
        random = np.random.default_rng(seed)
        columns, signal = make(random)
        y = signal + random.normal(size=500)
        made = picks(fitted(columns.join(normal(random, 500, 5)), y > np.median(y) if seed % 2 else y))
        kept = columns[columns.columns.intersection([name for pick in made for name in pick])]
        numbers = kept.select_dtypes("number").astype(float)
        levels = (
            pd.get_dummies(kept.loc[:, kept.nunique() < 10].astype(str))
            if kept.nunique().min() < 10
            else numbers
        )
        design = np.column_stack([np.ones(500), numbers, np.log1p(numbers.abs()), levels]).astype(float)
        left = signal - design @ np.linalg.lstsq(design, signal)[0]
        assert np.var(left) < 0.1 * np.var(signal)


@pytest.mark.parametrize(("make", "size"), [(three_copies, 3), (category_and_code, 2)])
def test_a_set_holds_just_the_columns_that_cover_each_other(make, size):
    for seed in range(6):
        random = np.random.default_rng(seed)
        columns, signal = make(random)
        (members,) = fitted(columns.join(normal(random, 500, 5)), signal + random.normal(size=500)).sets_
        assert len(members) == size and set(members) == set(columns)


def test_all_rows_of_a_narrow_table_count():
    def make(random):
        frame = normal(random, 20_000, 10)
        y = frame.iloc[:, :4] @ np.array([4.5, 6, 8, 12]) / np.sqrt(20_000) + random.normal(size=20_000)
        return frame, y, ["z0", "z1", "z2", "z3"]

    false, named = rates(make, 5)
    assert false <= 0.1 and named >= 0.95


def test_the_causes_of_a_rare_class_are_found():
    def make(random):
        frame = normal(random, 4000, 15)
        return (
            frame,
            random.random(4000) < special.expit(-5.4 + 0.8 * frame.z0 + 1.2 * frame.z1),
            ["z0", "z1"],
        )

    false, named = rates(make)
    assert false <= 0.1 and named >= 0.95


def test_the_order_of_grades_is_used():
    def make(random):
        frame = normal(random, 600, 16)
        hidden = 0.25 * frame.iloc[:, :8].sum(axis=1) + random.normal(size=600)
        return frame, np.digitize(hidden, [-2.6, -2, -1.2, 0, 1.2, 2, 2.6]), frame.columns[:8]

    false, named = rates(make, 6)
    assert false <= 0.1 and named >= 0.9


def test_neighbours_that_share_a_region_get_standings():
    def make(random):
        regions = np.repeat(random.integers(10, size=30), 25)
        frame = normal(random, 750, 8) + 1.5 * random.normal(size=(10, 8))[regions]
        y = frame.z0 + frame.z1 + 2 * random.normal(size=10)[regions] + random.normal(size=750)
        return frame.assign(batch=as_text(regions)), y, ["z0", "z1"]

    false, named = rates(make)
    assert false <= 0.1 and named == 1


@pytest.mark.parametrize("blur", [0, 0.1, 1])
def test_a_date_that_follows_the_target_hides_nothing(blur):
    def make(random):
        frame = normal(random, 500, 6)
        y = 2 * frame.z0 + 0.5 * frame.z1 + random.normal(size=500)
        days = np.round(100 * (y + blur * random.normal(size=500)))
        return frame.assign(seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")), y, ["z0", "z1"]

    false, named = rates(make)
    assert false <= 0.1 and named == 1


def test_a_date_with_which_columns_and_target_drift_is_adjusted_for():
    def make(random):
        days = random.permutation(800)
        drift = np.sin(days / 150)
        frame = normal(random, 800, 6).add(0.6 * drift, axis=0)
        y = frame.z0 + frame.z1 + 2 * drift + random.normal(size=800)
        return frame.assign(seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")), y, ["z0", "z1"]

    false, named = rates(make)
    assert false <= 0.1 and named == 1


def test_in_a_time_series_a_column_that_does_not_wander_gets_its_standing(random):
    frame = normal(random, 300, 6).cumsum().assign(z0=random.normal(size=300))
    standings = fitted(frame, 2 * frame.z0 + random.normal(size=300).cumsum()).standings_
    assert standings.pop("z0") == "needed" and set(standings.values()) == {"withheld"}


def test_a_nested_column_is_no_id_and_no_person(random):
    frame = normal(random, 100, 3).assign(user=[[number] for number in range(100)])
    assert fitted(frame, frame.z0).roles_["user"] == "nested"
    with pytest.raises(ValueError, match="'user' holds lists"):
        fitted(frame, frame.z0, group="user")


def test_a_trend_that_all_share_makes_no_column_needed(random):
    days = np.arange(400)
    selector = fitted(
        normal(random, 400, 3).cumsum().add(days, axis=0), days + random.normal(size=400).cumsum()
    )
    assert set(selector.standings_.values()) == {"withheld"}


def test_random_walks_are_rarely_picked():
    def make(random):
        frame = normal(random, 300, 8).cumsum().assign(z0=random.normal(size=300))
        return frame, frame.z0 + 0.2 * random.normal(size=300).cumsum() + random.normal(size=300), ["z0"]

    false, named = rates(make, 20)
    assert false <= 0.1 and named >= 0.9


def test_a_kept_column_that_may_name_patients_is_named(random):
    frame, y, patients = in_batches(random, 60)
    selector = TableSelector(9).fit(frame.assign(who=as_text(patients)), y)
    assert any("--group who" in text for text in selector.warnings_)


def test_columns_that_only_recognise_a_batch_carry_no_signal():
    signals = {0: [], 1: []}
    for seed in range(20):
        frame, y, batches = in_batches(np.random.default_rng(seed), 4, n_rows=300)
        for strength in signals:
            target = y if strength else y - frame.z0 - frame.z1
            warnings = TableSelector(3).fit(frame.assign(batch_id=batches), target).warnings_
            signals[strength].append(not any(text.startswith("Nothing was") for text in warnings))
    assert np.mean(signals[0]) <= 0.1 and np.mean(signals[1]) >= 0.9
