"""The third paper's methods against slow, literal versions of their formulas, and against its counts."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import linalg
from sklearn.feature_selection import chi2
from sklearn.linear_model import Lasso, MultiTaskLasso

from subsetlab.datasets import make_topics
from subsetlab.selectors import (
    MDDM,
    MFNMI,
    PMU,
    GreedyLabels,
    GreedyLeastSquares,
    LassoFMI,
    MultiTaskLassoPath,
    SummedChi2,
)
from subsetlab.selectors.lasso_fmi import admm_lasso, label_information
from subsetlab.selectors.multilabel.multitask_lasso import group_lasso


def problem(seed, rows=70, columns=8):
    generator = np.random.default_rng(seed)
    X = generator.random((rows, columns)) * (generator.random((rows, columns)) < np.linspace(0.3, 1, columns))
    Y = X[:, :4] + 0.3 * generator.normal(size=(rows, 4)) > 0.5
    Y[:, 3] = False  # real sets have labels without a positive training row
    return X, Y


def shares(*variables):
    return np.array(list(Counter(zip(*variables, strict=True)).values())) / len(variables[0])


def entropy(*variables):
    return -np.sum(shares(*variables) * np.log(shares(*variables)))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("arts", 339),
        ("business", 330),
        ("computers", 437),
        ("education", 353),
        ("science", 382),
        ("society", 409),
    ],
)
def test_the_published_lasso_counts(public, name, count):
    data = public(name)
    assert LassoFMI().fit(data.X[~data.test_rows], data.y[~data.test_rows]).get_support().sum() == count


@pytest.mark.parametrize("shape", [(70, 8), (10, 25)])
def test_converged_admm_is_the_lasso(shape):
    X, Y = problem(0, *shape)
    Y = np.where(Y, 1.0, -1.0)
    expected = Lasso(0.5 / len(X), fit_intercept=False, tol=1e-12, max_iter=10**5).fit(X, Y).coef_.T
    np.testing.assert_allclose(admm_lasso(X, Y, 0.5, 2.0, 5000), expected, atol=1e-6)


def test_fuzzy_and_shannon_information():
    X, Y = problem(1)
    bits = np.median(X, axis=0) < X

    def complement(*variables):
        return np.sum(shares(*variables) * (1 - shares(*variables)))

    for kind, formula in {
        "fuzzy": lambda x, y: complement(x) + complement(y) - complement(x, y),
        "fuzzy_excess": lambda x, y: (
            complement(x) + complement(y) - complement(x, y) - complement(x) * complement(y)
        ),
        "shannon": lambda x, y: entropy(x) + entropy(y) - entropy(x, y),
    }.items():
        np.testing.assert_allclose(
            label_information(X, Y, kind), [sum(formula(x, y) for y in Y.T) for x in bits.T], atol=1e-12
        )


def test_a_column_of_mostly_ones_keeps_two_bins():
    bit = np.array([1, 1, 1, 0] * 5)
    assert label_information(bit[:, None], bit[:, None] > 0, "shannon")[0] == pytest.approx(entropy(bit))


def greedy(width, gain):
    order = []
    while len(order) < width:
        order.append(
            max((f for f in range(width) if f not in order), key=lambda f: round(gain(f, order), 10))
        )
    return order


@pytest.mark.parametrize("seed", range(3))
def test_pmu(seed):
    X, Y = problem(seed)
    bits = (np.median(X, axis=0) < X).T

    def three(a, b, c):
        return (
            entropy(a)
            + entropy(b)
            + entropy(c)
            - entropy(a, b)
            - entropy(a, c)
            - entropy(b, c)
            + entropy(a, b, c)
        )

    def gain(f, chosen):
        relevance = sum(entropy(bits[f]) + entropy(y) - entropy(bits[f], y) for y in Y.T)
        between_labels = sum(three(bits[f], *pair) for pair in itertools.combinations(Y.T, 2))
        return relevance - between_labels - sum(three(bits[f], bits[s], y) for s in chosen for y in Y.T)

    assert PMU(8).fit(X, Y).order_.tolist() == greedy(8, gain)


@pytest.mark.parametrize("radius", ["min", "mean", "max"])
@pytest.mark.parametrize("seed", range(2))
def test_mfnmi(radius, seed):
    X, Y = problem(seed)

    def neighborhoods(x):
        gaps, radii = np.abs(x[:, None] - x), []
        for row in range(len(x)):
            others = np.arange(len(x)) != row
            sides = [(gaps[row, y != y[row]], gaps[row, (y == y[row]) & others]) for y in Y.T]
            margins = [max(miss.min() - hit.min(), 0) for miss, hit in sides if len(miss) and len(hit)]
            radii.append(getattr(np, radius)(margins or [0]))
        return gaps <= np.array(radii)[:, None] + 1e-12

    def information(a, b):
        return -np.mean(np.log(a.sum(axis=1) * b.sum(axis=1) / (len(a) * (a & b).sum(axis=1))))

    sets = [neighborhoods(x) for x in X.T]

    def gain(f, chosen):
        return sum(information(sets[f], y[:, None] == y) for y in Y.T) - np.mean(
            [information(sets[f], sets[s]) for s in chosen] or [0]
        )

    assert MFNMI(8, radius=radius).fit(X, Y).order_.tolist() == greedy(8, gain)


@pytest.mark.parametrize("form", ["proj", "spc"])
def test_mddm(form):
    X, Y = problem(0)
    centering = np.eye(70) - 1 / 70
    constraint = np.eye(8) if form == "proj" else (X.T @ centering @ X + np.eye(8)) / 2
    vectors = linalg.eigh(X.T @ centering @ Y @ Y.T @ centering @ X, constraint)[1][:, ::-1]
    own, full = MDDM(form=form).fit(X, Y), MDDM(8, form=form).fit(X, Y)
    assert own.rank_ == 3
    np.testing.assert_allclose(np.abs(own.components_), np.abs(vectors[:, :3].T), atol=1e-8)
    np.testing.assert_allclose(full.components_ @ constraint @ full.components_.T, np.eye(8), atol=1e-8)
    assert np.all(np.diff(full.transform(X)[:, 3:].var(axis=0)) < 0)


def test_chi2_and_the_multitask_lasso_are_scikit_learns():
    X, Y = problem(0)
    np.testing.assert_allclose(SummedChi2().fit(X, Y).scores_, sum(chi2(X, y)[0] for y in Y.T[:3]))
    expected = MultiTaskLasso(2 / 70, fit_intercept=False, tol=1e-10).fit(X, Y).coef_.T
    found = group_lasso(X.T @ X, X.T @ Y, 2.0, np.zeros((8, 4)), 1 / np.linalg.norm(X, 2) ** 2)
    np.testing.assert_allclose(found, expected, atol=1e-3)


METHODS = [
    LassoFMI(4),
    PMU(4),
    MFNMI(4),
    SummedChi2(4),
    MultiTaskLassoPath(4),
    GreedyLeastSquares(4),
    GreedyLabels(4),
]


@pytest.mark.parametrize("selector", METHODS, ids=repr)
def test_every_coding_of_the_labels_gives_one_result(selector):
    X, Y = problem(0)
    expected = selector.fit(X, Y.astype(int)).order_
    for same in (Y, Y * 1.0, np.where(Y, 1, -1), pd.DataFrame(Y)):
        np.testing.assert_array_equal(selector.fit(X, same).order_, expected)
    with pytest.raises(ValueError, match="0/1 or -1/\\+1"):
        selector.fit(X, 2 * Y)


@pytest.mark.parametrize("kind", [SummedChi2, MultiTaskLassoPath, GreedyLeastSquares, GreedyLabels])
def test_planted_words_are_found(kind):
    data = make_topics()
    assert np.sum(data.feature_kinds[kind(24).fit(data.X, data.y).get_support()] == "informative") >= 22


@pytest.mark.parametrize("form", ["proj", "spc"])
def test_mddm_past_its_rank_is_as_good_a_solution_either_way(form):
    data = make_topics(100, n_features=20, n_labels=3)
    X = data.X - data.X.mean(axis=0)
    constraint = np.eye(20) if form == "proj" else (X.T @ X + np.eye(20)) / 2
    principal, drawn = (
        MDDM(10, form=form, past_rank=choice).fit(X, data.y).components_ for choice in ("principal", "random")
    )
    assert drawn[:3] == pytest.approx(principal[:3])
    assert drawn @ constraint @ drawn.T == pytest.approx(np.eye(10), abs=1e-9)
    assert drawn[3:] @ X.T @ data.y == pytest.approx(0, abs=1e-9)
    assert (X @ drawn.T).var() < (X @ principal.T).var()


def test_lasso_fmi_gives_a_result_or_names_a_column_that_is_too_large():
    topics = make_topics(120, n_features=30, random_state=0)
    X = topics.X.copy()
    X[:, 4] += 1e9
    with pytest.raises(ValueError, match="olumn 4"):
        LassoFMI(5).fit(X, topics.y)
