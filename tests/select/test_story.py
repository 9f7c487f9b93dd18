"""The report tells one story: what is kept, what that costs, and where the needed columns differ."""

import re
import shlex
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest

from subsetlab.basics.estimates import Estimate
from subsetlab.basics.tasks import Task
from subsetlab.select import TableSelector, choose, report_page, trials, verdict
from subsetlab.select.check import check_choice, quick_doubts
from subsetlab.select.needs import BY_GAPS, IN_SET, NEEDED, NO_EVIDENCE, WITHHELD, Needs
from subsetlab.select.short_list import find_short_list

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AUC = verdict.Measure.of(Task.CLASSES, None, 0.01)


def planted(weights, n_rows=300, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, len(weights)))).add_prefix("n")
    return frame, frame @ np.array(weights) + 0.5 * random.normal(size=n_rows)


def text_of(check, part=None):
    page = report_page(check, TableSelector())
    if part:
        page = page.split(f'<section id="{part}">')[1].split("</section>")[0]
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page, flags=re.DOTALL)).split())


def table_of(check):
    return re.findall(r'class="name">(\w+)<', report_page(check, TableSelector()))


def made_needs(names, picks, standings=None, **fields):
    columns = pd.DataFrame({"standing": NO_EVIDENCE, "set": pd.NA, "q_value": 1.0}, index=names)
    columns.loc[[pick[0] for pick in picks if len(pick) == 1], "standing"] = NEEDED
    for number, members in enumerate([pick for pick in picks if len(pick) > 1], start=1):
        columns.loc[columns.index.isin(members), ["standing", "set"]] = IN_SET, number
    for name, standing in (standings or {}).items():
        columns.loc[name, "standing"] = standing
    return Needs(0.1, columns.reset_index(drop=True), picks, len(names), **fields)


def with_needs(check, picks, standings=None, **fields):
    choice = replace(check.choice)
    vars(choice)["needs"] = made_needs(choice.table.names, picks, standings, **fields)
    return replace(check, choice=choice)


@pytest.fixture(scope="module")
def three():
    """n0, n1 and n2 are kept, of ten."""
    check = TableSelector().check(*planted([3, 2, 1.5] + [0] * 7))
    assert check.story.kept == ["n0", "n1", "n2"]
    return check


@pytest.fixture(scope="module")
def everything():
    return TableSelector().check(*planted(np.linspace(1.2, 0.8, 8)))


def test_the_short_list_is_what_its_flag_gives_at_the_cost_on_fresh_rows(everything):
    weights = np.linspace(1.2, 0.8, 8)
    short = everything.short_list
    assert everything.choice.size == 8 and f"--features {short.size}" in everything.cost
    assert short.names == TableSelector(short.size).fit(*planted(weights)).columns_
    is_dropped = [f"n{place}" not in short.names for place in range(8)]
    true_loss = np.sum(weights[is_dropped] ** 2) / (np.sum(weights**2) + 0.25)
    assert short.lead.low < -true_loss < short.lead.high
    assert everything.offer in text_of(everything, "answer")
    assert "leaves out 4 of the needed columns" in everything.overview


def test_the_short_list_fits_nothing_anew(everything, monkeypatch):
    monkeypatch.setattr(trials.FoldFit, "scores", None)
    assert replace(everything).short_list == everything.short_list


def test_each_fold_decides_its_short_list_without_its_held_out_rows():
    frame, y = planted([1] + [0] * 7)
    before = TableSelector(independent_rows=True).choose(frame, y)
    held_out = before.folds.test_rows(0)
    y.iloc[held_out] = 5 * frame.iloc[held_out, 2:5].sum(axis=1)
    after = TableSelector(independent_rows=True).choose(frame, y)
    sizes = [find_short_list(choice, pd.RangeIndex(5)).fold_sizes for choice in (before, after)]
    assert sizes[0][0] == sizes[1][0] and sizes[0] != sizes[1]


@pytest.mark.parametrize("parameters", [{"n_features_to_select": 3}, {"keep": ["n0", "n1"]}])
def test_no_short_list_is_offered_against_what_was_asked(parameters):
    check = TableSelector(**parameters).check(*planted([1, 1, 1], n_rows=100))
    assert check.choice.size == 3 and check.short_list is None and "short list" not in text_of(check)


def test_needed_columns_that_are_dropped_follow_the_kept_ones_with_the_reason(three):
    last = three.story.dropped[-2:]
    check = with_needs(three, [["n0"], ["n1"], *([name] for name in last)])
    assert table_of(check)[:5] == ["n0", "n1", "n2", *last] and len(table_of(check)) == 10
    assert "Of the 3 kept columns, 2 are shown to be needed" in text_of(check, "answer")
    assert f"Needed, but not kept: '{last[0]}', '{last[1]}'" in text_of(check, "answer")
    assert f"less to the score than the margin. To add them, pass --keep {last[0]} --keep" in text_of(check)
    assert "'n2' is kept for ranking high, but not shown to be needed" in text_of(check)


def test_the_flags_that_the_report_names_add_the_needed_columns(select):
    frame, y = planted([3, 2, 1.5, 0, 0])
    frame = frame.rename(columns={"n2": "it's $big"}).assign(y=y)
    done = select(frame, "--target=y", "--features=1", report=True)
    advice = re.search(r"To add them, pass (.*) with (--features \d)\.", done.notices)
    assert advice[0] in re.sub(r"</?span[^>]*>", "", done.page) and "room for only 1" in done.notices
    again = select(frame, "--target=y", *shlex.split(" ".join(advice.groups())))
    assert set(again.names) == {"n0", "n1", "it's $big"}


def test_a_set_is_said_to_be_dropped_or_partly_kept(three):
    first, second, third = three.story.dropped[-3:]
    check = with_needs(three, [["n0", "n1"], ["n2", third], [first, second]])
    assert table_of(check)[3:6] == [first, second, third]
    notes = [group.note for group in check.story.groups]
    assert "No column of set 3 is kept" in notes[1] and f"--keep {first} --keep {second}" in notes[1]
    assert "Only part of set 2 is kept" in notes[2] and notes[2].endswith(f"--keep {third}.")
    assert not notes[0] and all(note in text_of(check) for note in notes)
    assert "3 are in a needed set. Needed, but not kept: 1 set" in check.overview


def test_a_set_may_hold_a_column_that_was_set_aside(three):
    last = three.story.dropped[-1]
    text = text_of(with_needs(three, [["n0", "batch"], ["site", last]]))
    assert "Set 1 also holds 'batch', which is set aside" in text and "Only part of" not in text
    assert f"pass --keep {last}." in text and "--keep site" not in text


def test_a_needed_column_is_listed_however_low_it_ranks():
    check = TableSelector(2).check(*planted([3, 2] + [0] * 298, n_rows=60))
    last = check.story.dropped[-1]
    assert table_of(with_needs(check, [[last]]))[2] == last


def test_where_the_lists_agree_nothing_is_said_to_part(three):
    check = with_needs(three, [["n0"], ["n1"], ["n2"]])
    assert check.overview == "Every kept column is shown to be needed."
    assert not any(group.note for group in check.story.groups)


def test_the_verdict_on_the_list_is_reconciled_with_the_standings(three):
    assert "carry signal" in three.trust and "a list can predict although" in with_needs(three, []).overview
    noise = TableSelector(2).check(*planted([0] * 6, n_rows=60))
    answer = text_of(with_needs(noise, [["n0"]]), "answer")
    assert answer.index("Nothing was clearly explained") < answer.index("What it costs")
    assert "but not that the list predicts" in answer
    assert with_needs(noise, []).overview == "No column is shown to be needed."


@pytest.mark.parametrize(("name", "advice"), [("n0", "pass --drop n0"), ("n9", "leave it out")])
def test_evidence_in_the_gaps_is_a_warning(three, monkeypatch, name, advice):
    check = with_needs(three, [[name]], {name: BY_GAPS})
    (warning,) = check.warnings
    assert "can be a leak" in warning and advice in warning and warning in text_of(check, "answer")
    assert ("scores may mislead" in text_of(check)) == (name == "n0")
    assert f"--keep {name}" not in text_of(check)

    monkeypatch.setattr(choose, "find_needs", lambda *_: check.choice.needs)
    with pytest.warns(UserWarning, match="can be a leak"):
        selector = TableSelector().fit(*planted([3, 2, 1.5] + [0] * 7))
    assert selector.warnings_ == [warning] and selector.columns_ == three.story.kept


def test_kept_columns_may_only_stand_in_for_a_batch(three):
    answer = text_of(with_needs(three, [["n0"]], adjusted=["batch"]), "answer")
    assert "also follows 'batch'" in answer and "may only stand in" in answer
    answer = text_of(with_needs(three, [["n0"], ["n1"], ["n2"]], adjusted=["batch"]), "answer")
    assert "also follows 'batch'" in answer and "may only stand in" not in answer


def test_a_standing_that_is_withheld_for_some_columns_has_its_reason(three):
    check = with_needs(three, [["n0"]], {"n1": WITHHELD}, partly_withheld="One column drifts.")
    assert "One column drifts." in text_of(check) and "withheld:These rows allow no" in text_of(check)
    assert "'n1'" not in check.story.groups[0].note


@pytest.mark.parametrize("fixture", ["three", "everything"])
def test_few_cases_allow_no_claim(request, fixture):
    choice = request.getfixturevalue(fixture).choice
    choice = replace(choice, relatives=replace(choice.relatives, few_cases=6))
    check = check_choice(choice)
    assert check.trust.startswith("Nothing was clearly explained, so do not rely on this choice")
    assert "only 6 separate cases" in check.doubt and quick_doubts(choice) == [check.doubt]
    assert not re.search(r"signal|ahead|[Ll]ead|gain|needed|\d\.\d{3}", text_of(check))


def test_labels_say_which_lists_were_scored(three):
    records = three.records.copy()
    records.loc[records["method"] == "selected", "size"] = [2, 3, 3, 8, 10]
    text = text_of(replace(three, records=records))
    assert "kept 2 to 10 columns, against 3 with all rows, so the number is far from settled" in text
    assert text.count("This way, 2 to 10 columns") == 2 and "Kept columns" not in text
    assert "settled" not in verdict.repeats([3, 4, 5], 4) + verdict.offer([1, 2, 3], 2)
    assert "settled" in verdict.offer([4, 20, 20], 20)


@pytest.mark.parametrize(
    ("lead", "margin", "advice", "tested"),
    [
        (Estimate(-0.004, -0.013, 0.005), 0.01, "cannot tell.*loss of up to 0.013", "either side"),
        (Estimate(-0.03, -0.04, -0.02), 0.01, "clear loss.*loss of up to 0.040", "larger than"),
        (Estimate(-0.03, -0.04, -0.02), 0.05, "clear loss, but.*within the margin", "within"),
        (Estimate(0.01, -0.005, 0.025), 0.01, "cannot tell.*within the margin", "within"),
        (Estimate(-0.002, -0.006, 0.002), 0.01, "level: too close to matter", "within"),
        (Estimate(-0.002, -0.006, 0.002), 0.0, "level.*loss of up to 0.006", "either side"),
        (Estimate(0.02, 0.01, 0.03), 0.01, "fewer columns do better", "within"),
        (Estimate(0.02, np.nan, np.nan), 0.01, "no interval", "either side"),
    ],
)
def test_the_cost_and_the_reason_for_the_size_read_one_interval_alike(lead, margin, advice, tested):
    assert re.search(advice, verdict.advice(AUC, lead, margin))
    assert tested in verdict.against_margin(lead, margin)


def test_the_size_is_called_an_estimate(three):
    why = text_of(three, "why")
    assert "estimated loss" in why and verdict.against_margin(three.lead("all"), 0.01) in why
    assert not re.search(r"shown? to be (enough|about as good)", text_of(three))


@pytest.mark.parametrize(
    ("score", "lead", "ending"),
    [
        (0.8, Estimate(0.0002, -0.003, 0.004), "next to no difference (95% interval −0.003 to 0.004)."),
        (0.8, Estimate(0.0, 0.0, 0.0), ": no difference."),
        (
            0.8,
            Estimate(0.0003, 0.0001, 0.0005),
            "a gain of 0.0003 before rounding (95% interval 0.0001 to 0.001).",
        ),
        (0.8, Estimate(-0.03, -0.05, -0.01), "a loss of 0.030 (95% interval 0.010 to 0.050)."),
        (
            0.8094,
            Estimate(-0.0303, -0.05, -0.01),
            "a loss of 0.030 before rounding (95% interval 0.010 to 0.050).",
        ),
    ],
)
def test_a_difference_is_printed_as_its_reader_would_work_it_out(score, lead, ending):
    assert verdict.cost(AUC, score, lead, "short lists", 9).endswith(ending)


def test_a_column_is_said_to_hold_what_it_does(noise, random):
    frame = noise(100, 1).assign(
        smoker=random.choice(["yes", "no", None], 100),
        insured=random.random(100) < 0.5,
        arm=random.integers(1, 3, 100),
        plan=random.choice(list("abc"), 100),
    )
    page = report_page(TableSelector(5).check(frame, frame.n0), TableSelector())
    assert dict(re.findall(r'class="name">(\w+)</span><small>(.*?)<', page)) == {
        "n0": "numbers",
        "smoker": "yes or no",
        "insured": "yes or no",
        "arm": "two values",
        "plan": "categories",
    }
