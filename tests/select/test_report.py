"""The report, in Chromium at the width of a phone; and the template that makes it in a notebook."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subsetlab.basics.estimates import Estimate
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
    assert phone.locator("#kept li").all_inner_texts() == done.names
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
    rows = phone.locator("#columns tr:visible", has=phone.locator(".standing", has_text="needed"))
    assert sorted(rows.locator(".name").all_inner_texts()) == sorted(picked)

    made = {}
    exec(phone.inner_text("#code"), made)
    assert made["selector"].columns_ == done.names and set(made["reduced"]) == set(done.names)


LINE_STARTS = """element => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = document.createRange();
    let text = "", top = null;
    while (walker.nextNode()) {
        const node = walker.currentNode;
        for (let at = 0; at < node.length; at++) {
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            const now = range.getBoundingClientRect().top;
            text += (top !== null && now > top + 5 ? "\\n" : "") + node.data[at];
            top = now;
        }
    }
    return text.split("\\n");
}"""


def test_names_break_at_their_joints_and_inside_a_word_only_if_it_cannot_fit(phone, noise, select):
    words = ["systolic", "pressure", "measured", "before", "second", "operation", "standing", "upright"]
    names = ["_".join(words), ".".join(words), "".join(map(str.title, words)), "concentration", "w" * 70]
    frame = noise(200, 8).rename(columns={f"n{place}": name for place, name in enumerate(names)})
    select(frame.assign(y=frame[names].sum(axis=1)), "--target=y", "--features=4", report=True)
    phone.goto(Path("table-selection/report.html").absolute().as_uri())
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390

    shown = [element.evaluate(LINE_STARTS) for element in phone.locator("#kept li, .name").all()]
    assert set(names) <= {"".join(lines) for lines in shown}
    for lines in shown:
        if "".join(lines) in names[:3]:
            assert len(lines) > 1 and all(line.lower().startswith(tuple(words)) for line in lines)
        elif "".join(lines) != names[4]:
            assert len(lines) == 1


def test_the_short_list_is_on_the_first_screen_and_the_last_rows_open(phone, noise, select):
    frame = noise(300, 24)
    done = select(frame.assign(y=frame.sum(axis=1)), "--target=y", "--fdr=1e-300", report=True)
    phone.goto(Path("table-selection/report.html").absolute().as_uri())
    assert len(done.names) == 24 and "pass --features 10" in phone.inner_text("#offer")
    assert phone.locator("#short li").all_inner_texts() == done.names[:10]
    box = phone.locator("#short").bounding_box()
    assert box["y"] + box["height"] <= 800

    assert phone.locator(".name:visible").count() < 24
    phone.click("#columns summary")
    assert phone.locator(".name:visible").all_inner_texts() == done.names


def test_the_template_makes_the_commands_choice(table, select, tmp_path):
    frame, targets = table
    names = select(frame.join(targets["price"]), "--target=price").names
    template = Project.packaged().book / "notebooks" / "select.ipynb"
    outcome = execute(template, {"file": "table.csv", "target": ["price"]}, tmp_path)
    assert outcome.error is None and b"How far to trust it" in outcome.notebook
    Path("columns.csv").write_bytes(outcome.files["columns.csv"])
    assert set(pd.read_csv("columns.csv").query("kept")["column"]) == set(names)


def test_an_interval_does_not_reach_past_a_perfect_score():
    sentence = no_signal(Measure("AUC", "", 0.01, perfect=1.0), 1.0, Estimate(0.5, -0.1, 1.1), [1], 2)
    assert "−0.100 to +0.500" in sentence
