"""The verdict that opens the page on what this machine reproduced."""

import importlib

import numpy as np
import pandas as pd
import pytest

from subsetlab.selectors import SELECTORS
from subsetlab.study.project import Project
from subsetlab.study.store.agreement import compare_runs
from subsetlab.study.studies import read_study, study_names

SOURCE = Project.packaged()
QUICK = [run for study in study_names(SOURCE) for run in read_study(SOURCE, study) if run.quick]


@pytest.mark.parametrize(
    ("agreement", "here", "headline"),
    [
        ("identical", 0.8, "reproduced every run"),
        ("rounding only", 0.8000001, "reproduced every run"),
        ("not published", 0.5, "reproduced every run"),
        ("different", 0.795, "reproduced the scores, but not every detail"),
        ("different", 0.78, "did not reproduce 1 of its runs"),
        ("different", np.nan, "did not reproduce 1 of its runs"),
    ],
)
def test_the_verdict_says_whether_a_difference_matters(monkeypatch, agreement, here, headline):
    monkeypatch.syspath_prepend(SOURCE.book / "extensions")
    verdict = importlib.import_module("front.reproduction").verdict
    runs = pd.DataFrame({"agreement": ["identical", agreement], "here": [0.9, here], "published": [0.9, 0.8]})
    assert headline in verdict(runs)[0]
    assert "No published run" in verdict(runs.iloc[:0])[0]


def test_a_run_without_a_score_is_neither_far_off_nor_close(extension):
    runs = pd.DataFrame({"agreement": ["different"], "here": [np.nan], "published": [np.nan]})
    headline, _ = extension("front.reproduction").verdict(runs)
    assert headline == "This machine got other tables in 1 of its runs."


@pytest.mark.parametrize("agreement", ["stale", "changed since publishing"])
def test_a_run_that_is_out_of_date_counts_neither_way(extension, agreement):
    verdict = extension("front.reproduction").verdict
    runs = pd.DataFrame({"agreement": [agreement, "identical"], "here": [0.1, 0.9], "published": 0.9})
    headline, explanation = verdict(runs)
    assert "reproduced every run" in headline and "out of date" in headline
    assert "Runs repeated: 1 (1 identical)" in explanation
    assert "No run here can be compared" in verdict(runs.iloc[:1])[0]


def test_every_selector_has_a_quick_run():
    assert set(SELECTORS) - {run.parameters.get("selector") for run in QUICK} == set()


def test_every_run_has_both_scores(monkeypatch):
    monkeypatch.setattr(Project, "runs", Project.results)
    monkeypatch.setattr("subsetlab.study.store.fingerprints.why_stale", lambda *_: None)
    monkeypatch.setattr("subsetlab.study.store.agreement.read_study", lambda *_: QUICK)
    monkeypatch.setattr("subsetlab.study.store.agreement.study_names", lambda _: ["all"])
    comparison = compare_runs(SOURCE)
    assert len(comparison) == len(QUICK)
    assert comparison[["here", "published"]].notna().all(axis=None)
    assert set(comparison.loc[comparison["study"] == "benchmark", "score"]) == {"AUC", "R²"}
