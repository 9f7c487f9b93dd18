"""GreedyRanks, and the ranks that it shares with the blends."""

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import rankdata

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.ranks import rank_columns
from subsetlab.selectors import GreedyRanks
from subsetlab.selectors.greedy.ranks import leading_components


def factor_table(generator):
    """Twelve columns of noise, then five noisy views of each of three factors, in turn."""
    views = np.tile(generator.normal(size=(300, 3)), 5) + 0.3 * generator.normal(size=(300, 15))
    return np.hstack([generator.normal(size=(300, 12)), views])


@pytest.mark.parametrize("filled", [0.05, 0.6])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_ranks_are_scipys_shifted_to_keep_zeros(filled, form):
    generator = np.random.default_rng(0)
    X = generator.integers(-3, 4, (200, 6)) * (generator.random((200, 6)) < filled)
    ranks = rank_columns(form(X))
    assert sparse.issparse(ranks) == (filled < 0.1)
    np.testing.assert_array_equal(dense(ranks) == 0, X == 0)
    expected = rankdata(X, axis=0) / 200
    np.testing.assert_allclose(dense(ranks) - dense(ranks)[0], expected - expected[0], atol=1e-12)


def test_components_match_a_full_decomposition():
    X = factor_table(np.random.default_rng(0)) + 5
    components, lengths = leading_components(sparse.csc_array(X), 3, seed=0)
    left, values, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(lengths, values[:3], rtol=1e-4)
    np.testing.assert_allclose(np.abs(components.T @ left[:, :3]), np.eye(3), atol=1e-2)


def test_one_view_of_each_factor_is_chosen():
    chosen = GreedyRanks(3).fit(factor_table(np.random.default_rng(0))).get_support(indices=True)
    assert chosen.min() >= 12 and sorted(chosen % 3) == [0, 1, 2]


def test_units_and_heavy_tails_change_nothing():
    generator = np.random.default_rng(0)
    X = factor_table(generator)
    stretched = np.exp(3 * X) * 10.0 ** generator.integers(-8, 9, X.shape[1])
    np.testing.assert_array_equal(GreedyRanks(10).fit(stretched).order_, GreedyRanks(10).fit(X).order_)


def test_topic_words_beat_rare_words_that_always_come_together():
    generator = np.random.default_rng(0)
    topics = np.arange(600) % 2
    topical = generator.poisson(np.where(topics[:, None] == np.arange(6) % 2, 1.5, 0.05))
    signature = np.zeros((600, 20))
    signature[:3] = 40
    X = np.hstack([generator.poisson(0.02, (600, 200)), signature, topical])
    selector = GreedyRanks(2).fit(sparse.csr_array(X))
    assert selector.get_support(indices=True).min() >= 220
    np.testing.assert_array_equal(selector.order_[:2], GreedyRanks(2).fit(X).order_[:2])
