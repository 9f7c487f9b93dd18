"""Each variant of our selectors really lacks the part that it is named for. It overrides private steps."""

import numpy as np
import pytest

from subsetlab.selectors import BlendClasses, BlendNumber

X = np.random.default_rng(0).uniform(-1, 1, (400, 300))
PRODUCT = X[:, 7] * X[:, 150]


@pytest.mark.parametrize(
    ("whole", "variant", "y", "needed"),
    [
        (BlendClasses, "ClassesWithoutPairs", PRODUCT > 0, {7, 150}),
        (BlendNumber, "NumberWithoutPairs", np.sign(PRODUCT), {7, 150}),
        (BlendNumber, "NumberWithoutTrees", X[:, 3] + np.cos(2 * np.pi * X[:, 40]), {3, 40}),
    ],
)
def test_a_variant_misses_what_only_its_missing_part_finds(extension, whole, variant, y, needed):
    lacking = getattr(extension("benchmark.experiment"), variant)
    assert set(whole(2).fit(X, y).get_support(indices=True)) == needed
    assert set(lacking(2).fit(X, y).get_support(indices=True)) != needed
