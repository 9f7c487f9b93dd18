"""The report, in Chromium at the width of a phone; and the template that makes it in a notebook."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subsetlab.report.statistics import Estimate
from subsetlab.select.verdict import Measure, no_signal
from subsetlab.study.project import Project
from subsetlab.study.run.execute import execute

LONG = "a_very_long_column_name_without_any_space_that_a_phone_must_break_somewhere"
TARGETS = {
    "unsupervised": [],
    "classification": ["kind"],
    "regression": ["price"],
    "multilabel": ["red", "round"],
}


@pytest.fixture(scope="module")
def phone(unavailable):
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which(os.environ.get("SUBSETLAB_CHROMIUM", "chromium"))):
        unavailable("no chromium on PATH; SUBSETLAB_CHROMIUM can name another")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser.new_context(viewport={"width": 390, "height": 800}, offline=True).new_page()


@pytest.fixture
def table(noise, random):
    frame = noise(200, 5).rename(columns={"n0": LONG}).assign(plan=random.choice(["a", "b", "c"], 200))
    frame["twin"] = frame.n4 + 0.1 * random.normal(size=200)
    first = frame[LONG] + 0.6 * random.normal(size=200)
    second = 2.0 * (frame.plan == "b") + 0.6 * random.normal(size=200)
    kind = np.where(first + second > 0.6, "good", "poor")
    return frame, pd.DataFrame({"kind": kind, "price": first + second, "red": first > 0, "round": second > 1})


@pytest.mark.parametrize("task", TARGETS)
def test_the_report_on_a_phone(phone, table, select, task):
    frame, targets = table
    flags = [f"--target={name}" for name in TARGETS[task]]
    done = select(frame.join(targets[TARGETS[task]]), *flags, "--drop=n3", "--seed=2", report=True)
    requests = []
    phone.on("request", lambda request: requests.append(request.url))
    phone.goto(Path("table-selection/report.html").absolute().as_uri())
    assert len(requests) == 1 and phone.evaluate("document.documentElement.scrollWidth") <= 390

    # The first screen has the whole answer.
    assert phone.locator("ol.names li").all_inner_texts() == done.names
    assert all(name in phone.inner_text("#how") for name in TARGETS[task])
    assert any(word in phone.inner_text("#trust") for word in ("ahead", "behind", "level", "undecided"))
    box = phone.locator("#trust").bounding_box()
    assert box["y"] + box["height"] <= 800

    # The sentence, the chart and the table have the same numbers, and the dots lie in their order.
    scores = phone.locator("#scores .score").all_text_contents()
    assert len(scores) == 5 and scores == phone.locator("#chart .score").all_text_contents()
    assert scores[0] in phone.inner_text("#cost") and scores[1] in phone.inner_text("#cost")
    dots = [dot.bounding_box()["x"] for dot in phone.locator("#chart circle").all()]
    values = [float(score.replace("−", "-")) for score in scores]
    assert np.corrcoef(dots, values)[0, 1] > 0.999 and min(dots) > 0 and max(dots) < 380
    assert "scikit-learn" in phone.inner_text("body")
    assert not any(term in phone.inner_text("body") for term in ("knee", "fold", "nan", "None"))

    columns = pd.read_csv("table-selection/columns.csv")
    picked = columns.loc[columns["standing"].str.contains("needed"), "column"]
    assert sorted(phone.locator("ul.names li").all_inner_texts()) == sorted(picked)

    made = {}
    exec(phone.inner_text("#code"), made)
    assert made["selector"].columns_ == done.names and set(made["reduced"]) == set(done.names)


def test_the_template_makes_the_commands_choice(table, select, tmp_path):
    frame, targets = table
    names = select(frame.join(targets["price"]), "--target=price").names
    template = Project.packaged().book / "notebooks" / "select.ipynb"
    outcome = execute(template, {"file": "table.csv", "target": ["price"]}, tmp_path)
    assert outcome.error is None and b"How far to trust it" in outcome.notebook
    Path("columns.csv").write_bytes(outcome.files["columns.csv"])
    assert set(pd.read_csv("columns.csv").query("kept")["column"]) == set(names)


def test_an_interval_does_not_reach_past_a_perfect_score():
    sentence = no_signal(Measure("AUC", "", 0.01, perfect=1.0), 1.0, Estimate(0.5, -0.1, 1.1), 2)
    assert "−0.100 to +0.500" in sentence
