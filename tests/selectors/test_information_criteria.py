"""JMI and SCLS against their formulas, computed one pair at a time."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from subsetlab.selectors import JMI, SCLS, jmi


def greedy(criterion, n_columns, size):
    picks = []
    for _ in range(size):
        rest = [column for column in range(n_columns) if column not in picks]
        picks.append(max(rest, key=lambda column: round(criterion(column, picks), 10)))
    return picks


@pytest.mark.parametrize("block_cells", [500, 100_000])
def test_jmi_follows_its_formula(monkeypatch, block_cells):
    monkeypatch.setattr(jmi, "_BLOCK_CELLS", block_cells)
    generator = np.random.default_rng(0)
    y = generator.integers(0, 3, 100)
    X = generator.lognormal(size=(100, 12)) + y[:, None] * generator.random(12)
    bins = np.column_stack([pd.qcut(column, 5, labels=False) for column in X.T])
    # Equal frequencies would merge the rare values of these.
    X[:, :3] = bins[:, :3] = generator.choice(4, (100, 3), p=[0.85, 0.05, 0.05, 0.05]) * (y[:, None] > 0)

    def criterion(column, picks):
        pairs = [5 * bins[:, column] + bins[:, pick] for pick in picks] or [bins[:, column]]
        return sum(mutual_info_score(pair, y) for pair in pairs)

    assert JMI(11).fit(X, y).order_[:11].tolist() == greedy(criterion, 12, 11)


def test_jmi_finds_a_partner_that_says_nothing_alone():
    X = np.random.default_rng(0).integers(0, 2, (400, 10))
    y = 2 * X[:, 7] + (X[:, 7] ^ X[:, 4])
    assert JMI(2).fit(X, y).get_support(indices=True).tolist() == [4, 7]


def test_scls_follows_its_formula():
    generator = np.random.default_rng(0)
    causes = generator.normal(size=(120, 3))
    labels = causes @ generator.normal(size=(3, 4)) > 0.5
    features = causes @ generator.normal(size=(3, 12)) + generator.normal(size=(120, 12)) > 1

    def criterion(column, picks):
        feature = features[:, column]
        relevance = sum(mutual_info_score(feature, label) for label in labels.T)
        shared = sum(mutual_info_score(feature, features[:, pick]) for pick in picks)
        return relevance - shared / mutual_info_score(feature, feature) * relevance

    assert SCLS(8).fit(features, labels).order_[:8].tolist() == greedy(criterion, 12, 8)
