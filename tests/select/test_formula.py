"""The formula: its text gives its predictions, and they are those of the usual regressions."""

import csv
import io
import json
import math
import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from subsetlab.select import TableSelector, modelling
from subsetlab.study.project import Project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TARGETS = {
    "class": ["--target=ill"],
    "number": ["--target=level"],
    "survival": ["--target=days", "--event=died", "--horizon=20"],
}
KEEP = ["--keep=age", "--keep=dose", "--keep=smokes", "--features=3"]


def patients(seed, n_rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"age": random.normal(60, 10, n_rows).round(), "dose": random.gamma(9, 0.001, n_rows)}
    )
    frame["smokes"] = random.choice(["no", "yes", "=quit"], n_rows, p=[0.5, 0.3, 0.2])
    risk = 0.06 * (frame["age"] - 60) - 200 * (frame["dose"] - 0.009) + 0.8 * (frame["smokes"] == "yes")
    ends, followed = random.exponential(30 * np.exp(-risk)), random.uniform(0, 100, n_rows)
    targets = {
        "ill": np.where(random.random(n_rows) < expit(risk - 1), "ill", "well"),
        "level": 50 + 10 * risk + random.normal(0, 5, n_rows),
        "days": np.minimum(ends, followed),
        "died": ends <= followed,
    }
    return frame, pd.DataFrame(targets)


def by_spreadsheet(formula, row):
    """As the manual has it, with nothing but the cells of formula.csv and of one row."""
    total = 0.0
    for term in formula:
        cell = row.get(term["column"], "")
        if term["kind"] == "number":
            value = float(cell or term["fill"])
            value = min(max(value, float(term["low"])), float(term["high"]))
        else:
            value = term["kind"] == "intercept" or cell == term["value"].removeprefix("'")
        total += value * float(term["coefficient"])
    return total


@pytest.mark.parametrize(
    ("task", "link"),
    [("number", float), ("class", expit), ("survival", lambda total: 1 - math.exp(-math.exp(total)))],
)
def test_a_spreadsheet_recomputes_the_predictions(select, run, task, link):
    frame, targets = patients(0, 300)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.05)
    wanted = [flag.split("=")[1] for flag in TARGETS[task][:2]]
    select(frame.join(targets[wanted]), *TARGETS[task], *KEEP)
    new = "smokes,dose,age\nyes,0.008,55\n,0.01,\n=quit,5,140\npipe,,-1\nno,0.009,70\n"
    Path("new.csv").write_text(new)
    done = run("apply", "table-selection", "new.csv", "--predict")

    formula = list(csv.DictReader(Path("table-selection/formula.csv").read_text().splitlines()))
    expected = [link(by_spreadsheet(formula, row)) for row in csv.DictReader(new.splitlines())]
    assert pd.read_csv(io.StringIO("\n".join(done.names)))["prediction"].tolist() == pytest.approx(
        expected, rel=1e-12
    )
    assert len(set(expected)) == 5 and {term["value"] for term in formula} == {"", "no", "yes", "'=quit"}
    assert (
        "median: 1 in 'age', 1 in 'dose'." in done.notices
        and "clipped: 2 in 'age', 1 in 'dose'." in done.notices
    )
    assert "In 'smokes', the first table lacks 'pipe'" in done.notices
    json.loads(Path("table-selection/selection.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("task", TARGETS)
def test_with_many_rows_the_predictions_are_those_of_the_plain_regression(task):
    frame, targets = patients(0, 4000)
    X = pd.get_dummies(frame, drop_first=True, dtype=float)
    if task == "survival":
        y = Surv.from_dataframe("died", "days", targets)
        curves = CoxPHSurvivalAnalysis().fit(X, y).predict_survival_function(X.head(50))
        expected = [1 - curve(20) for curve in curves]
    else:
        y = targets["level"] if task == "number" else targets["ill"] == "ill"
        family = sm.families.Gaussian() if task == "number" else sm.families.Binomial()
        expected = sm.GLM(y, sm.add_constant(X), family).fit().fittedvalues[:50].tolist()
    selector = TableSelector(3, horizon=20 if task == "survival" else None).fit(frame, y)
    assert selector.formula_.predict(frame.head(50)) == pytest.approx(expected, abs=0.1 * np.std(expected))


@pytest.mark.parametrize(
    "row",
    [
        "smokes,dose,age\nyes,0.008,55",
        "SMOKES;Dose;Age\n Yes ;0,008;55,0",
        "age\tdose\tsmokes\n55\t8e-3\tYES",
    ],
)
def test_one_row_is_predicted_alike_however_it_is_typed(select, run, row):
    """Alone in its file, "yes" is read as the number 1."""
    frame, targets = patients(0, 200)
    select(frame.join(targets["level"]), "--target=level", *KEEP)
    formula = list(csv.DictReader(Path("table-selection/formula.csv").read_text().splitlines()))
    Path("new.csv").write_text(row + "\n")
    predicted = run("apply", "table-selection", "new.csv", "--predict").names[1].rsplit(",", 1)[1]
    assert float(predicted) == pytest.approx(
        by_spreadsheet(formula, {"smokes": "yes", "dose": "0.008", "age": "55"})
    )


def test_a_code_for_gaps_holds_for_new_files_and_a_word_among_numbers_is_named(select, run):
    frame, targets = patients(0, 200)
    select(frame.join(targets["level"]), "--target=level", "--missing=-999", *KEEP)
    Path("new.tsv").write_text("smokes\tdose\tage\nno\t0.01\t-999\nno\t0.01\t\n")
    first, second = run("apply", "table-selection", "new.tsv", "--predict").names[1:]
    assert first.rsplit(",", 1)[1] == second.rsplit(",", 1)[1]
    Path("new.csv").write_text("smokes,dose,age\nno,0.01,old\nno,0.01,young\n")
    assert (
        "'age' as numbers, but here it holds 'old'"
        in run("apply", "table-selection", "new.csv", "--predict").notices
    )


@pytest.mark.parametrize("first", [("N", "Y"), ("No", "Yes"), (0, 1)])
@pytest.mark.parametrize("second", [["N", "Y"], ["no", "yes"], [0, 1], pd.Categorical(["No", "Yes"])])
def test_yes_and_no_are_known_in_any_spelling(random, first, second):
    flags = random.integers(2, size=100)
    frame = pd.DataFrame({"smokes": np.array(first)[flags]})
    formula = TableSelector(1).fit(frame, 3 * flags + random.normal(0, 0.1, 100)).formula_
    assert formula.predict(pd.DataFrame({"smokes": second})) == pytest.approx([0, 3], abs=0.1)


@pytest.mark.parametrize(
    ("change", "message"), [({"dose": 9.0}, "'dose' lie outside"), ({"smokes": "daily"}, "lacks 'daily'")]
)
def test_another_unit_or_spelling_gets_a_warning(change, message):
    frame, targets = patients(0, 100)
    formula = TableSelector(3).fit(frame, targets["level"]).formula_
    with pytest.warns(UserWarning, match=message):
        formula.predict(frame.assign(**change))


def test_several_classes_get_the_likeliest_and_a_probability_each(noise, select, run):
    frame = noise(150, 3)
    frame["kind"] = pd.cut(frame["n1"], [-9, -0.5, 0.5, 9], labels=["low", "middle", "high"])
    select(frame, "--target=kind", "--features=1")
    table = pd.read_csv(
        io.StringIO("\n".join(run("apply", "table-selection", "table.csv", "--predict").names))
    )
    assert (table["prediction"] == table["kind"]).mean() > 0.9
    assert table.filter(like="prediction ").sum(axis=1).to_numpy() == pytest.approx(np.ones(150))


@pytest.mark.parametrize("is_survival", [False, True])
def test_strong_effects_get_confident_predictions(noise, random, is_survival):
    frame = noise(4300, 6)
    risk = 3 * frame.sum(axis=1).to_numpy()
    ends = random.exponential(np.exp(-risk))
    y = Surv.from_arrays(ends < 5, np.minimum(ends, 5)) if is_survival else random.random(4300) < expit(risk)
    validation = TableSelector(6).fit(frame[:300], y[:300]).validate(frame[300:], y[300:])
    assert 0.8 < validation.estimates.loc["calibration slope", "estimate"].mean < 1.25


@pytest.mark.parametrize("task", ["classification", "survival"])
def test_a_column_that_settles_the_target_leaves_the_formula_finite(task):
    times = np.arange(2000.0)
    y = Surv.from_arrays(times >= 0, times) if task == "survival" else times < 1000
    predictions = TableSelector(1).fit(times[:, None], y).formula_.predict([[0], [1999]])
    assert predictions == pytest.approx([1, 0], abs=0.01)


def test_constant_columns_give_the_formula_of_the_mean(noise, select):
    frame = noise(60, 2).assign(same=1, empty=np.nan)
    select(frame, "--target=n0", "--keep=same", "--keep=empty", "--features=2", report=True)
    coefficients = pd.read_csv("table-selection/formula.csv")["coefficient"]
    assert coefficients.tolist() == pytest.approx([frame["n0"].mean(), 0, 0])


def test_one_wild_cell_does_not_flatten_a_slope(noise):
    frame = noise(300, 2)
    y = 3 * frame["n0"] + 0.3 * frame["n1"]
    frame.loc[0, "n0"] = 99_999
    table = TableSelector(2).fit(frame, y).formula_.table.set_index("column")
    assert table.loc["n0", "coefficient"] == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize("is_curved", [False, True])
def test_the_report_says_when_a_flexible_model_is_clearly_better(noise, random, select, is_curved):
    frame = noise(300, 3)
    frame["y"] = frame["n0"] + is_curved * frame["n1"] ** 2 + 0.5 * random.normal(size=300)
    page = select(frame, "--target=y", "--features=2", report=True).page
    assert ("is clearly better" in page) == is_curved and "On held-out rows, its R² is" in page


def test_the_held_out_score_knows_that_the_columns_were_chosen(noise, random):
    """Chosen on all rows, ten of these columns would seem to have an AUC of about 0.9."""
    check = TableSelector(10).check(noise(80, 500), random.random(80) < 0.5)
    assert check.formula_check.performance.estimates["score"].mean < 0.7


def test_there_is_no_formula_without_a_target_or_past_the_limit(noise, select, run, monkeypatch):
    select(noise(40, 3), "--features=1")
    assert "it takes a target" in run("apply", "table-selection", "table.csv", "--predict").notices
    monkeypatch.setattr(modelling, "MOST_TERMS", 1)
    assert "No formula: it would have 2 terms" in select(noise(40, 3), "--target=n0", "--features=2").notices
    assert not Path("table-selection/formula.csv").exists()


def test_a_file_of_the_user_in_an_older_selection_is_not_replaced(noise, select):
    select(noise(40, 3), "--target=n0")
    Path("table-selection/.subsetlab").write_text("")  # as 0.3.0 left it
    Path("table-selection/formula.csv").write_text("mine")
    assert "subsetlab did not write it" in select(noise(40, 3), "--target=n0").notices
    assert Path("table-selection/formula.csv").read_text() == "mine"


def test_a_work_that_the_book_cites_too_has_the_same_details():
    book = (Project.packaged().book / "references.bib").read_text("utf-8")
    works = tomllib.loads(files("subsetlab.select").joinpath("references.toml").read_text("utf-8"))
    shared = [key for key in works if f"{{{key}," in book]
    assert shared
    for key in shared:
        entry = book.split(f"{{{key},")[1].split("\n@")[0].lower().replace("{", "").replace("}", "")
        assert all(works[key][field].lower() in entry for field in ("title", "year", "volume"))
