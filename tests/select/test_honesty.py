"""A quick slice of the book's honesty study, on seeds that the published runs do not use."""

import importlib

import pandas as pd
import pytest

from subsetlab.study.project import Project

KINDS = ["ordinary_classes", "rare_class_copied", "near_copies", "groups", "time_order", "heavy_tails"]


@pytest.fixture
def honesty(monkeypatch):
    monkeypatch.syspath_prepend(Project.packaged().book / "extensions")
    return importlib.import_module("honesty")


def test_noise_is_rarely_called_signal(honesty):
    trials = pd.DataFrame([honesty.on_noise(kind, seed) for kind in KINDS for seed in range(100, 107)])
    assert trials["false_signal"].mean() <= 0.08


def test_the_interval_covers_the_cost_on_fresh_rows_and_the_signal_is_found(honesty):
    trials = pd.DataFrame([honesty.on_signal(kind, seed) for kind in KINDS for seed in range(100, 107)])
    assert trials["covers"].mean() >= 0.9 and trials["found"].mean() >= 0.75
