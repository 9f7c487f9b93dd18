"""What must hold for any masks: in sampling, in the archive and its front, in a loss, and in a selector's answer."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from subsetlab.objectives import OBJECTIVES, make_objective
from subsetlab.search.archive import Archive
from subsetlab.search.fronts import front_sizes
from subsetlab.search.sampling import INITS, first_population, random_mask, repair
from subsetlab.selectors import SELECTORS

WIDTH = 8
X = np.random.default_rng(0).random((40, WIDTH))
X[:, 6], X[:, 7] = X[:, 0], 1.0  # a copy and a constant
CLASSES = (X[:, 0] + X[:, 1] > 1).astype(int)
WEIGHTS = np.array([3, -1, 4, -1, 5, -9, 2, -6])

seeds = st.integers(0, 2**32 - 1)
sizes = st.integers(1, WIDTH)
any_mask = arrays(bool, WIDTH, fill=st.nothing())
filled_mask = any_mask.filter(np.any)


def batches(mask=filled_mask, most=8):
    return st.lists(mask, min_size=1, max_size=most).map(np.array)


def new_archive(max_size=WIDTH, budget=100):
    return Archive(lambda masks: masks @ WEIGHTS, WIDTH, max_size, budget, sign=1)


def as_set(masks):
    return set(map(tuple, masks))


def count_subsets(max_size):
    return sum(math.comb(WIDTH, size) for size in range(1, max_size + 1))


@given(sizes, seeds)
def test_a_random_mask_has_its_size(size, seed):
    assert random_mask(WIDTH, size, np.random.default_rng(seed)).sum() == size


@given(st.sampled_from(INITS), st.integers(2, WIDTH), sizes, sizes, seeds)
def test_a_first_population_is_valid_and_distinct(init, count, init_size, max_size, seed):
    masks = first_population(new_archive(max_size), init, count, init_size, np.random.default_rng(seed))
    assert len(masks) == len(as_set(masks)) == count
    assert set(masks.sum(axis=1)) <= set(range(1, max_size + 1))


@given(batches(), batches(any_mask), sizes, seeds)
def test_repaired_masks_are_valid_and_new(seen, masks, max_size, seed):
    seen = seen[seen.sum(axis=1) <= max_size]
    assume(len(seen) + len(masks) <= count_subsets(max_size))
    archive = new_archive(max_size)
    archive.evaluate(seen)
    repaired = repair(archive, masks, np.random.default_rng(seed))
    assert len(as_set(repaired) - as_set(seen)) == len(masks)
    assert set(repaired.sum(axis=1)) <= set(range(1, max_size + 1))


@given(batches(most=20), st.integers(1, 20))
def test_the_archive_keeps_its_budget_and_the_best_of_each_size(masks, budget):
    archive = new_archive(budget=budget)
    losses = archive.evaluate(masks)
    assert archive.evaluate(masks).tolist() == losses.tolist()
    scored = masks[np.isfinite(losses)]
    assert archive.evaluations == len(as_set(scored)) == min(budget, len(as_set(masks)))
    assert set(archive.best_columns) == set(scored.sum(axis=1))
    for size, columns in archive.best_columns.items():
        lowest = min(scored[scored.sum(axis=1) == size] @ WEIGHTS)
        assert WEIGHTS[columns].sum() == archive.best_losses[size] == lowest


@given(st.dictionaries(sizes, st.integers(-3, 3), min_size=1), st.sampled_from([1, -1]))
def test_a_front_holds_the_sizes_that_no_preferred_size_matches(losses, sign):
    def is_matched(size):
        return any(sign * other < sign * size and losses[other] <= losses[size] for other in losses)

    best_losses = np.array([losses.get(size, np.inf) for size in range(WIDTH + 1)])
    assert front_sizes(best_losses, sign).tolist() == [
        size for size in sorted(losses) if not is_matched(size)
    ]


@cache
def objective(name):
    return make_objective(name, {"cv": 2} if name == "model" else {}, X, CLASSES, seed=0)


@pytest.mark.parametrize("name", [name for name in OBJECTIVES if not name.startswith("plain")])
@settings(max_examples=8)
@given(masks=batches(most=4))
def test_a_loss_depends_neither_on_its_batch_nor_on_the_order(name, masks):
    loss = objective(name)
    alone = [loss([mask])[0] for mask in masks]
    np.testing.assert_allclose(loss(masks), alone, rtol=0, atol=1e-12)
    np.testing.assert_allclose(loss(masks[::-1])[::-1], alone, rtol=0, atol=1e-12)


# MDDM makes new columns, and has no support.
@pytest.mark.parametrize("name", [name for name in SELECTORS if name != "mddm"])
@settings(max_examples=4)
@given(size=sizes)
def test_a_support_has_the_size_asked_for(name, size):
    assert SELECTORS[name](n_features_to_select=size).fit(X, CLASSES).get_support().sum() == size
