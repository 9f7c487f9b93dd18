"""A synthetic multi-label set with known relevant features."""

import numpy as np

from subsetlab.datasets.dataset import Dataset


def make_topics(
    n_samples: int = 1000,
    *,
    n_features: int = 120,
    n_labels: int = 8,
    words_per_label: int = 3,
    random_state: int | None = 0,
) -> Dataset:
    """Documents as word frequencies of unit length, in which each label makes a few words likelier.

    The other words are background, from rare to very common, so frequency alone does not give the
    relevant ones away. ``feature_kinds`` is "informative" or "noise". The last 40% are the test rows.

    Examples
    --------
    >>> from subsetlab.datasets import make_topics
    >>> data = make_topics()
    >>> data.y.shape, int((data.feature_kinds == "informative").sum())
    ((1000, 8), 24)
    """
    relevant = n_labels * words_per_label
    if not 0 < relevant <= n_features:
        raise ValueError(f"{n_labels} labels of {words_per_label} words do not fit in {n_features} features.")
    generator = np.random.default_rng(random_state)
    shares = np.geomspace(0.35, 0.08, n_labels)
    Y = generator.random((n_samples, n_labels)) < shares
    bare = np.flatnonzero(~Y.any(axis=1))
    Y[bare, generator.choice(n_labels, len(bare), p=shares / shares.sum())] = True
    rates = np.tile(generator.permutation(np.geomspace(0.02, 0.6, n_features)), (n_samples, 1))
    rates[:, :relevant] += 0.9 * np.repeat(Y, words_per_label, axis=1)
    order = generator.permutation(n_features)
    counts = generator.poisson(rates)[:, order]
    return Dataset(
        counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1),
        Y.astype(int),
        test_rows=np.arange(n_samples) >= 0.6 * n_samples,
        feature_kinds=np.where(order < relevant, "informative", "noise"),
    )
