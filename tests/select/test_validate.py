"""A selection on a second table, against independent computations and planted faults."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import auc, r2_score, roc_auc_score
from sksurv.metrics import concordance_index_censored, cumulative_dynamic_auc
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from subsetlab.select import TableSelector

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def cohort(seed, n_rows=300, n_visits=1):
    """With several visits, a patient's rows are alike, and have one outcome."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, 6)).round(4), columns=["age", *"abcde"])
    risk = frame["age"] + frame["a"]
    ends, followed = random.exponential(np.exp(-risk)), random.uniform(0, 4, n_rows)
    frame["patient_id"] = 10_000 * seed + np.arange(n_rows)
    frame["ill"] = np.where(random.random(n_rows) < expit(risk - 0.5), "yes", "no")
    frame = frame.assign(
        level=risk + random.normal(size=n_rows), time=np.minimum(ends, followed), died=ends <= followed
    )
    frame = frame.loc[frame.index.repeat(n_visits)].reset_index(drop=True)
    frame[list("bcde")] = random.normal(size=(len(frame), 4)).round(4)
    frame["a"] += 0.2 * random.normal(size=len(frame)) * (n_visits > 1)
    return frame


FEATURES = ["age", *"abcde", "patient_id"]


def target(frame, task):
    return Surv.from_dataframe("died", "time", frame) if task == "survival" else frame[task]


def discrimination_of(task, frame, predicted):
    if task == "survival":
        return concordance_index_censored(frame["died"], frame["time"], predicted)[0]
    return (
        r2_score(frame[task], predicted)
        if task == "level"
        else roc_auc_score(frame[task] == "yes", predicted)
    )


@pytest.fixture(scope="module")
def selectors():
    first = cohort(0)
    made = {task: TableSelector(2, keep=["age"]) for task in ("ill", "level")}
    made["survival"] = TableSelector(2, keep=["age"], horizon=1)
    return {task: selector.fit(first[FEATURES], target(first, task)) for task, selector in made.items()}


@pytest.fixture
def validate(select, run):
    """Select for "ill" on the first cohort, and validate on a frame."""

    def validate(second, *flags, first=None, selecting=(), report=False):
        first = cohort(0) if first is None else first
        select(first[[*FEATURES, "ill"]], "--target=ill", "--features=2", *selecting, report=report)
        second.to_csv("second.csv", index=False)
        return run("validate", "table-selection", "second.csv", *flags)

    return validate


@pytest.mark.parametrize("task", ["ill", "level", "survival"])
def test_the_estimates_are_those_of_other_libraries(selectors, task):
    second, selector = cohort(1), selectors[task]
    y, predicted = target(second, task), selector.formula_.predict(second)
    if task == "ill":
        y = y == "yes"
        observed = y.mean()
        slope = sm.Logit(y, sm.add_constant(logit(predicted))).fit(disp=0).params.iloc[1]
    elif task == "level":
        observed = y.mean()
        slope = np.polyfit(predicted, y, 1)[0]
    else:
        times, surviving = kaplan_meier_estimator(y["died"], y["time"])
        observed = 1 - surviving[times <= 1][-1]
        predictor = selector.formula_.linear_predictors(second)
        slope = sm.PHReg(np.minimum(y["time"], 1), predictor, y["died"] & (y["time"] <= 1)).fit().params[0]
    score = discrimination_of(task, second, predicted)
    validation = selector.validate(second[FEATURES], target(second, task))
    found = validation.estimates["estimate"]
    assert validation.score().mean == pytest.approx(score, abs=1e-4)
    assert found["observed less predicted"].mean == pytest.approx(observed - predicted.mean())
    assert found["calibration slope"].mean == pytest.approx(slope, rel=1e-3)
    assert validation.lead("known").low > 0 and not validation.overlap and not validation.shifted
    if task != "level":  # where only the order counts
        alone = discrimination_of(task, second, second["age"])
        assert validation.lead("known").mean == pytest.approx(score - alone, abs=1e-3)


def test_the_interval_covers_the_score_of_many_more_rows(selectors):
    covers = []
    for task, n_visits in [("ill", 5), ("level", 5), ("survival", 1)]:
        selector, large = selectors[task], cohort(1, 8000, n_visits)
        truth = discrimination_of(task, large, selector.formula_.predict(large))
        for seed in range(2, 32):
            second = cohort(seed, 80, n_visits)
            score = selector.validate(second[FEATURES], target(second, task)).score()
            covers.append(score.low <= truth <= score.high)
    assert np.mean(covers) >= 0.9


def test_visits_of_a_patient_do_not_narrow_the_interval(selectors):
    def width(frame, **given):
        score = selectors["ill"].validate(frame[FEATURES[: 6 if given else 7]], frame["ill"], **given).score()
        return score.high - score.low

    visits = cohort(1, 100, n_visits=9)
    assert width(visits) == width(visits, groups=visits["patient_id"]) > 0.8 * width(cohort(1, 100))


def test_a_perfect_score_on_few_rows_is_not_called_certain(selectors):
    second = cohort(1, 30)
    predicted = selectors["ill"].formula_.predict(second)
    score = selectors["ill"].validate(second, np.where(predicted > np.median(predicted), "yes", "no")).score()
    assert score.mean == 1 and score.low < 0.9


def test_the_report_stands_beside_what_was_expected_and_nothing_is_refitted(validate):
    second = cohort(1).assign(a=lambda frame: 2 - frame["a"])
    done = validate(second, selecting=["--keep=age"], report=True)
    findings = " ".join(done.names)
    assert "this is clearly lower" in findings and "Nothing is shown to add to 'age'" in findings
    assert "have shifted: 'a'." in findings and "They are too high" in findings
    estimates = pd.read_csv("second-validation/estimates.csv", index_col="measure")
    assert f"its AUC is {estimates.loc['AUC', 'expected']:.3f}" in " ".join(done.page.split())
    assert f"add +{estimates.loc['added value', 'expected']:.3f}" in done.page
    assert "clearly lower" in Path("second-validation/report.html").read_text("utf-8")


def test_known_columns_that_are_coded_the_other_way_do_not_pass_for_added_value(validate):
    done = validate(cohort(1).assign(age=lambda frame: -frame["age"]), selecting=["--keep=age"])
    assert "worse than guessing here" in " ".join(done.names)


@pytest.mark.parametrize("columns", [[*FEATURES, "ill"], ["age", "a", "ill"]])
@pytest.mark.parametrize("change", [{}, {"ill": "no"}, {"patient_id": lambda frame: -frame["patient_id"]}])
def test_rows_of_the_first_table_do_not_count(validate, columns, change):
    """Also with only the chosen columns, an updated outcome, or new IDs."""
    alone = validate(cohort(1)[columns])
    mixed = validate(pd.concat([cohort(1), cohort(0)[:40].assign(**change)])[columns])
    assert mixed.names == alone.names and "Left out 40 rows that the first table also holds" in mixed.notices
    assert "also holds" not in alone.notices


@pytest.mark.parametrize("changed", ["age", *"abcde"])
def test_one_column_in_another_unit_hides_no_row_of_the_first_table(random, changed):
    frame = pd.concat([cohort(0), cohort(1)], ignore_index=True).round(1)
    selector = TableSelector(2).fit(frame[FEATURES][:300], frame["level"][:300])
    second = frame[280:].assign(**{changed: 2.2 * frame[changed] + 0.01})
    assert selector.validate(second[FEATURES], second["level"]).overlap == list(range(280, 300))


@pytest.mark.parametrize("is_reduced", [False, True])
def test_rows_of_one_district_are_no_copies(random, is_reduced):
    districts = random.normal(size=(150, 12))
    frame = pd.DataFrame(districts[random.integers(150, size=600)]).add_prefix("district")
    y = frame.iloc[:, :4].sum(axis=1) + random.normal(size=600) > 0
    frame = frame.join(pd.DataFrame(random.integers(5, size=(600, 12))).add_prefix("own"))
    selector = TableSelector(4, independent_rows=True).fit(frame[:300], y[:300])
    second = frame[selector.columns_] if is_reduced else frame
    assert selector.validate(second[290:], y[290:]).overlap == ([] if is_reduced else list(range(290, 300)))


def test_equal_ids_with_other_values_count_but_are_named(selectors):
    second = cohort(1)
    notices = [
        " ".join(selectors["ill"].validate(frame[FEATURES], second["ill"]).notices)
        for frame in (second, second.assign(patient_id=np.arange(300)))
    ]
    assert ["'patient_id' that the first table has too" in text for text in notices] == [False, True]


def test_an_id_of_another_name_makes_groups_too(selectors):
    visits = cohort(1, 60, n_visits=4)
    scores = [
        selectors["ill"]
        .validate(visits[FEATURES].rename(columns={"patient_id": name}), visits["ill"])
        .score()
        for name in ("patient_id", "Subject")
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        ({}, None),
        ({"time": lambda frame: 30 * frame["time"]}, "unit of time"),
        ({"died": np.arange(300) < 30}, "event"),
    ],
)
def test_another_unit_of_time_or_share_of_events_is_named(selectors, change, doubt):
    second = cohort(1).assign(**change)
    text = selectors["survival"].validate(second, target(second, "survival")).summary["Follow-up"]
    assert doubt in text.split("Check")[1] if doubt else "Check" not in text


def test_another_visit_of_a_patient_of_the_first_table_does_not_count(validate):
    first = cohort(0)
    later = first[:10].assign(a=0.5)
    assert "Left out 20 rows" in validate(pd.concat([cohort(1), first[:10], later]), first=first).notices


@pytest.mark.parametrize(("n_columns", "n_found"), [(4, 0), (50, 25)])
def test_flags_that_agree_by_chance_are_no_overlap(random, n_columns, n_found):
    X = random.integers(2, size=(600, n_columns))
    y = X[:, 0] + X[:, 1] + random.normal(size=600) > 1
    validation = TableSelector(2).fit(X[:300], y[:300]).validate(X[275:], y[275:])
    assert validation.overlap == list(range(n_found))
    assert any("do not tell rows apart" in notice for notice in validation.notices) == (not n_found)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (cohort(0), "No row is left"),
        (cohort(1).drop(columns="a"), "lacks these chosen columns: 'a'"),
        (cohort(1).drop(columns="ill"), "lacks these target columns: 'ill'"),
        (cohort(1).assign(ill=["maybe"] + ["yes", "no"] * 149 + ["no"]), "unknown class: 'maybe'"),
        (
            cohort(1).assign(ill=["yes"] * 4 + ["no"] * 296),
            "too few events (rows of the rarer class) to validate on: 4",
        ),
        (cohort(1).assign(ill=np.nan), "No row has a value in 'ill'"),
        (cohort(1).assign(a=["<0.1"] + [0.25] * 299), "Row 2, column 'a'"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(validate, second, message):
    done = validate(second)
    assert done.code == 1 and message in done.notices and not Path("second-validation").exists()


def test_a_lacking_group_is_named(validate):
    second, grouped = cohort(1).drop(columns="patient_id"), ["--group=patient_id"]
    assert "lacks 'patient_id', which names the groups" in validate(second, selecting=grouped).notices
    assert validate(second, "--independent-rows", selecting=grouped).code == 0


def test_the_second_file_may_spell_things_otherwise(validate, run):
    second = cohort(1)
    expected = validate(second).names
    other = second.assign(ill=second["ill"] == "yes").rename(columns=str.upper).iloc[:, ::-1]
    other.to_csv("other.txt", sep=";", decimal=",", index=False)
    assert run("validate", "table-selection", "other.txt").names == expected


def test_a_validation_and_a_selection_never_replace_each_other(validate, run):
    assert "did not write it" in validate(cohort(1), "--out=table-selection", report=True).notices
    run("validate", "table-selection", "second.csv")
    assert "did not write it" in run("select", "second.csv", "--out=second-validation").notices


def test_a_selection_without_its_checksums_says_that_overlap_is_unknown(validate, run):
    validate(cohort(1))
    Path("table-selection/rows.parquet").unlink()
    assert "checksums of its rows are missing" in run("validate", "table-selection", "second.csv").notices


@pytest.mark.parametrize(
    "y", [lambda X: np.digitize(X[:, 0], [-0.5, 0.5]), lambda X: X[:, :3] + X[:, [0]] > 0]
)
def test_several_classes_and_labels_are_each_calibrated(random, y):
    X = random.normal(size=(600, 5))
    truth = y(X + 0.7 * random.normal(size=X.shape))
    selector = TableSelector(3).fit(X[:300], truth[:300])
    validation = selector.validate(X[300:], truth[300:])
    expected = roc_auc_score(truth[300:], selector.formula_.predict(X[300:]), multi_class="ovr")
    assert validation.score().mean == pytest.approx(expected)
    assert validation.estimates.index.str.startswith("calibration slope").sum() == 3


def test_figures_and_the_paragraph_are_fit_for_a_paper(select, run, unavailable):
    if not shutil.which("bibtex"):
        unavailable("pdflatex is not installed")
    names = {"time": "days_$100%", "age": r"\input{age}"}
    for seed, name in enumerate(["table", "second"]):
        cohort(seed).drop(columns=["ill", "level"]).rename(columns=names).to_csv(f"{name}.csv", index=False)
    first = pd.read_csv("table.csv")
    first.loc[0, names["time"]] = np.nan
    flags = [f"--target={names['time']}", "--event=died", f"--keep={names['age']}", "--horizon=1", "--seed=7"]
    select(first, *flags, "--drop=e", "--features=2", report=True)
    run("validate", "table-selection", "second.csv")

    for folder, stems in {"table-selection": ["sizes"], "second-validation": []}.items():
        for stem in ["roc", "calibration", *stems]:
            pdf = Path(folder, f"{stem}.pdf").read_bytes()
            assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
            assert len(pd.read_csv(f"{folder}/{stem}.csv")) > 1
        text = Path(folder, "methods.txt").read_text("utf-8")
        assert (
            "subsetlab 0." in text and "seed 7" in text and "Harrell, Frank E." in text and "--" not in text
        )
        document = r"\documentclass{article}\begin{document}\input{methods}"
        document += r"\bibliographystyle{plain}\bibliography{methods}\end{document}"
        Path(folder, "paper.tex").write_text(document)
        for command in (["pdflatex", "-halt-on-error", "paper"], ["bibtex", "paper"]):
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL
            )
            assert done.returncode == 0 and "Warning--" not in done.stdout, done.stdout
    text = Path("table-selection/methods.txt").read_text("utf-8")
    assert "Left out 1 rows without a target" in text and "excluded 'e'" in text and "299 rows" in text

    y = target(cohort(1), "survival")
    run("apply", "table-selection", "second.csv", "--predict", "--out=risks.csv")
    risks = pd.read_csv("risks.csv")["prediction"]
    curve = pd.read_csv("second-validation/roc.csv")
    area = auc(curve["false_positive_rate"], curve["true_positive_rate"])
    assert area == pytest.approx(cumulative_dynamic_auc(y, y, risks, [1])[0][0], abs=1e-3)
    assert json.loads(Path("table-selection/selection.json").read_text("utf-8"))["seed"] == 7
