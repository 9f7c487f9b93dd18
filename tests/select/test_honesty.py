"""A quick slice of the book's honesty study, on seeds that the published runs do not use."""

import importlib

import numpy as np
import pandas as pd
import pytest

from subsetlab.study.project import Project

KINDS = ["ordinary_classes", "rare_class_copied", "near_copies", "groups", "time_order", "heavy_tails"]


@pytest.fixture
def honesty(monkeypatch):
    monkeypatch.syspath_prepend(Project.packaged().book / "extensions")
    return importlib.import_module("honesty.experiment.trials")


def test_noise_is_rarely_called_signal(honesty):
    trials = pd.DataFrame([honesty.on_noise(kind, seed) for kind in KINDS for seed in range(100, 107)])
    assert trials["false_signal"].mean() <= 0.08


def test_the_interval_covers_the_cost_on_fresh_rows_and_the_signal_is_found(honesty):
    trials = pd.DataFrame([honesty.on_signal(kind, seed) for kind in KINDS for seed in range(100, 107)])
    assert trials["covers"].mean() >= 0.9 and trials["found"].mean() >= 0.75


def fresh_lead(rows, fresh):
    """The correlation on fresh rows of the target with least squares on every column that may be chosen."""
    both = pd.concat([rows.frame, fresh.frame]).filter(regex="(?<!_id)$")
    names = both.columns.intersection(["batch", "site", "plan"])
    design = pd.get_dummies(both, columns=names).assign(level=1).to_numpy(float)
    coefficients = np.linalg.lstsq(design[: len(rows.y)], rows.y.astype(float))[0]
    return np.corrcoef(design[len(rows.y) :] @ coefficients, fresh.y)[0, 1]


def test_in_raw_noise_nothing_predicts_fresh_rows_and_in_a_signal_something_does(honesty):
    for kind in honesty.RAW_KINDS.keys() - {"real_wide"}:  # which needs a download
        assert abs(fresh_lead(*honesty.draw_any(kind, 100, strength=0))) < 0.06, kind
        assert fresh_lead(*honesty.draw_any(kind, 100, strength=1)) > 0.08, kind


def test_fresh_rows_share_a_batch_that_may_be_chosen_and_no_id(honesty):
    rows, fresh = honesty.draw_any("sites_as_text", 100, strength=1)
    assert set(fresh.frame["site"]) == set(rows.frame["site"])
    rows, fresh = honesty.draw_any("sites_as_id", 100, strength=1)
    assert set(fresh.frame["site_id"]).isdisjoint(rows.frame["site_id"])


def test_a_category_is_scored_on_fresh_rows_by_its_values(honesty):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"plan": generator.choice(list("abcdef"), 2400), "x": generator.normal(size=2400)})
    y = 2.0 * frame["plan"].isin(["b", "e", "f"]).to_numpy() + generator.normal(size=2400)
    rows, fresh = honesty.RawRows(frame[:400], y[:400]), honesty.RawRows(frame[400:], y[400:])
    selector = honesty.TableSelector(1).fit(rows.frame, rows.y)
    # The category and the noise each have a variance of 1.
    assert honesty.scores_by_size(rows, fresh, selector, None)[1] == pytest.approx(0.5, abs=0.05)
