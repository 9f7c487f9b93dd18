"""The benchmark's task "survival": its folds, its judge and its entrants."""

import numpy as np
import pandas as pd
import pytest
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis

from subsetlab.basics.survival import survival_array
from subsetlab.datasets import Dataset
from subsetlab.protocols.entrants import make_selector
from subsetlab.protocols.folds import draw_folds
from subsetlab.study.project import Project
from subsetlab.study.studies import read_study
from subsetlab.study.templates import Template
from subsetlab.template import standardize

PROJECT = Project.packaged()
RUNS = [run for run in read_study(PROJECT, "benchmark") if run.parameters["task"] == "survival"]
WITH_LABELS = sorted({run.parameters["selector"] for run in RUNS} - {"random", "all", "variance"})


def cohort(n_rows=240, n_columns=12):
    """Columns 7 and 3 matter. Times tie, some are zero, and the units differ."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_columns))
    ends = random.exponential(10 * np.exp(X[:, 3] - X[:, 7]))
    followed = random.exponential(15, n_rows)
    y = survival_array(ends <= followed, np.floor(np.minimum(ends, followed)))
    return X * np.resize([1000, 0.001], n_columns), y


@pytest.fixture
def fitted(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT.book / "extensions")
    return lambda name, size, X, y: make_selector(name, {"n_features_to_select": size}).fit(X, y)


@pytest.fixture
def settings(tmp_path):
    X, y = cohort()
    pd.DataFrame(X).add_prefix("x").assign(days=y["time"], died=y["event"]).to_csv(
        tmp_path / "t.csv", index=False
    )
    template = Template.read(PROJECT.book, "benchmark")
    given = {"dataset": str(tmp_path / "t.csv"), "target": "days", "dataset_params": {"event": "died"}}
    given |= {
        "task": "survival",
        "judges": ["cox"],
        "sizes": [2],
        "selector": "subsetlab.selectors:ResidualCorrelation",
    }
    return lambda **changes: template.check(template.resolve(given | changes))


def test_the_folds_share_out_rare_events():
    X, _ = cohort()
    y = survival_array(np.arange(240) < 9, np.arange(240))
    for seed in range(5):
        folds = draw_folds(Dataset(X, y), 3, 240, None, seed, "survival")
        assert np.bincount(folds.fold_of_row, folds.y["event"]).tolist() == [3, 3, 3]
        assert folds.y.tolist() == y[folds.rows].tolist()


def test_too_few_events_or_the_wrong_task_is_named():
    X, y = cohort()
    with pytest.raises(ValueError, match="2 of 240 rows have the event"):
        draw_folds(
            Dataset(X, survival_array(np.arange(240) < 2, np.arange(240))), 3, 240, None, 0, "survival"
        )
    for target, task in [(y, "number"), (y, "classes"), (y["time"], "survival")]:
        with pytest.raises(ValueError, match="'survival', and no other"):
            draw_folds(Dataset(X, target), 3, 240, None, 0, task)


def test_a_run_scores_as_scikit_survival_does(settings):
    run = settings(judge_params={"cox": {"penalty": 0.0}})
    scores = run.run()["scores"]
    expected = []
    for part in (part.keep([3, 7]) for part in run.splits(run.load(), 0)):
        in_range = np.clip(part.X_test, part.X.min(axis=0), part.X.max(axis=0))
        expected.append(CoxPHSurvivalAnalysis().fit(part.X, part.y).score(in_range, part.y_test))
    assert set(scores["columns"]) == {"3 7"}
    assert scores["score"].tolist() == scores["cox_concordance"].tolist() == pytest.approx(expected)


def test_a_selector_can_be_tuned(settings):
    tables = settings(tune={"find_size": [False, True]}, tune_rows=90).run()
    assert (tables["tuning"]["inner_score"] > 0.65).all()


@pytest.mark.parametrize("name", WITH_LABELS)
def test_an_entrant_finds_planted_columns_and_orders_a_wide_table_with_copies(fitted, name):
    assert fitted(name, 2, *cohort()).get_support(indices=True).tolist() == [3, 7]
    X, y = cohort(30, 100)
    assert sorted(fitted(name, 50, np.hstack([X, X]), y).order_) == list(range(200))


def test_the_score_test_of_two_groups_is_the_log_rank_test(fitted):
    X, y = cohort(100, 120)
    y["time"] += np.linspace(0, 0.5, 100)  # the two differ in how they allow for ties
    groups = (X > 0).astype(float)
    expected = [compare_survival(y, groups[:, column])[0] for column in (3, 7, 60, 119)]
    assert fitted("rivals:CoxScore", 2, groups, y).scores_[[3, 7, 60, 119]] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "l1_ratio"), [("rivals:CoxLasso", 1.0), ("rivals:CoxElasticNet", 0.5)])
def test_a_path_is_followed_as_far_as_the_size_needs(fitted, name, l1_ratio):
    X, y = cohort(n_columns=40)
    weights = CoxnetSurvivalAnalysis(l1_ratio=l1_ratio, alphas=[0.02]).fit(standardize(X), y).coef_[:, 0]
    active = np.flatnonzero(weights)
    assert 15 < len(active) < 35
    assert fitted(name, len(active), X, y).get_support(indices=True).tolist() == active.tolist()
