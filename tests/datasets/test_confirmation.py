"""The confirmation tables. They are only read here, so that no test tunes a selector on them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subsetlab.datasets import CATALOGUE, TABLES, fetch_dataset

MANUAL = (Path(__file__).parents[2] / "book/manual/datasets.md").read_text("utf-8")
CONFIRMATION = [
    name for name, table in TABLES.items() if table.role == "confirmation" and table.task != "survival"
]
# These take seconds each, and are read in the same ways as srbct, corel5k and enron.
SLOW_TO_READ = ("brain_tumours", "nine_tumours", "bibtex", "tmc2007")


def listed_counts(name):
    """The manual's rows, columns and features, and its classes or labels if the table has any."""
    cells = re.search(rf"^\| `{name}` \| .* \| {TABLES[name].kind} \| ([\d, |]+) \|", MANUAL, re.MULTILINE)
    return [int(cell.replace(",", "")) for cell in cells[1].split("|")]


def test_the_manual_lists_each_table_and_its_doubts():
    for name in CONFIRMATION:
        assert len(listed_counts(name)) == (3 if TABLES[name].task == "number" else 4)
        assert CATALOGUE[name].get("note", "") in MANUAL


def test_each_table_has_the_credit_that_the_manual_gives():
    for name in TABLES.keys() & CATALOGUE.keys():
        row = re.search(rf"^\| [^|]*`{name}`[^|]*\|.*", MANUAL, re.MULTILINE)[0]
        plain_row = re.sub("[*`]", "", row)
        assert all(part in plain_row for part in CATALOGUE[name].get("cite") or [CATALOGUE[name]["credit"]])


@pytest.mark.parametrize("name", [name for name in CONFIRMATION if name not in SLOW_TO_READ])
def test_a_table_is_as_listed(public, name):
    data, entry = public(name), CATALOGUE[name]
    counts = [len(data.X), len(set(data.feature_sources)), data.X.shape[1]]
    if entry["task"] == "classes":
        counts.append(len(np.unique(data.y)))
    if entry["task"] == "multilabel":
        counts.append(data.y.shape[1])
    assert counts == listed_counts(name)
    assert len(data.y) == len(data.X) and not pd.isna(data.y).any()
    assert (data.y.dtype.kind == "f") == (entry["task"] == "number")
    assert (data.groups is not None) == ("group" in entry)
    assert not {entry.get("target"), entry.get("group"), *entry.get("drop", [])} & set(data.feature_sources)


def test_a_question_mark_in_the_supermarket_is_not_bought(public):
    data = public("supermarket")
    baskets = fetch_dataset("supermarket")[0].read_text().split("@data")[1].split()
    assert set(np.unique(data.X)) == {0, 1}
    assert data.X.sum(axis=1).tolist() == [basket.split(",").count("t") for basket in baskets]


def test_an_unfamiliar_cuisine_is_an_answer_and_no_answer_is_a_gap(public):
    data = public("cuisines")
    frame = pd.read_csv(fetch_dataset("cuisines")[0], keep_default_na=False, na_values=[""], dtype=str)
    answers = frame.loc[:, "gender":].dropna(how="all")["algeria"]
    expected = np.where(answers.isna(), np.nan, answers == "N/A")
    np.testing.assert_array_equal(data.X[:, data.feature_names.index("algeria=N/A")], expected)


def test_a_file_without_a_header_keeps_its_first_row(public):
    data = public("music_origin")
    cells = np.loadtxt(fetch_dataset("music_origin")[0], delimiter=",")
    np.testing.assert_allclose(np.c_[data.X, data.y], cells[:, :69])


def test_groups_follow_the_rows_that_have_a_target(public):
    data = public("personal_freedom")
    frame = pd.read_csv(fetch_dataset("personal_freedom")[0]).dropna(subset="pf_score")
    countries = frame["ISO_code"].to_numpy(str)
    np.testing.assert_array_equal(data.groups[:, None] == data.groups, countries[:, None] == countries)


def test_a_mulan_set_has_a_split_only_if_it_comes_in_two_files(public):
    assert public("foodtruck").test_rows is None
    assert public("corel5k").test_rows.tolist() == [False] * 4500 + [True] * 500
