"""Recursive elimination with extremely randomised trees."""

from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.samples import sample_by_group
from subsetlab.basics.targets import Target
from subsetlab.compiled.extra_trees import tree_importances
from subsetlab.selectors.base import descending
from subsetlab.selectors.blend.targets import groups_of, values_of

# Fewer rows than this get more trees, which then cost little and are needed more.
_FEW_ROWS = 400


def elimination_order(
    X: Any,
    target: Target,
    n_trees: int,
    max_rows: int,
    generator: np.random.Generator,
    spared: np.ndarray | None = None,
    *,
    memory: float = 0.0,
    smallest_node: int = 5,
) -> np.ndarray:
    """Columns by how long they survive, when trees are grown again and again without the least important.

    The trees are extremely randomised (Geurts, Ernst and Wehenkel, 2006), and work in float32.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_samples, n_features)
        Best given as ranks, since a threshold is drawn evenly between a node's smallest and largest value.
    target : Target
        Classes, or one standardised number.
    n_trees : int
        The trees of each round. A table of under 400 rows gets up to eight times as many.
    max_rows : int
        Each round draws its own sample of about so many rows, or fewer.
    generator : numpy.random.Generator
        Draws the samples and the trees.
    spared : ndarray of bool of shape (n_samples,), default=None
        Rows that the samples take first.
    memory : float, default=0.0
        How much the earlier rounds count, where the present one counts 1.
    smallest_node : int, default=5
        A node with fewer rows is not split. Above 500 rows, the limit grows in step with them.

    Returns
    -------
    ndarray of shape (n_features,)
        Column indices, best first.
    """
    n_trees = int(n_trees * np.clip(_FEW_ROWS / X.shape[0], 1, 8))
    columns = np.ascontiguousarray(dense(X).T, dtype=np.float32)
    order, n_left = np.arange(len(columns)), len(columns)
    groups, values = groups_of(target), values_of(target)
    scores = np.zeros(len(columns))
    while n_left > 2:
        left = order[:n_left].copy()
        rows = sample_by_group(groups, max_rows, generator, spared)
        # Halfway to balance: a rare class counts, but its few rows do not decide every split.
        weights = np.bincount(groups[rows])[groups[rows]] ** -0.5
        max_features = max(2, int(np.sqrt(n_left)))
        if target.is_one_number:
            max_features = max(max_features, min(n_left // 3, 60))
        importances = tree_importances(
            np.ascontiguousarray(columns[left][:, rows]),
            groups[rows],
            values[rows],
            weights / weights.mean(),
            n_trees,
            max_features,
            max(smallest_node, smallest_node * len(rows) // 500),
            generator,
        )
        scores[left] = _shares(importances) + memory * _shares(scores[left])
        order[:n_left] = left[descending(scores[left])]
        n_left = int(n_left * _surviving_share(n_left))
    return order


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1.0)


def _surviving_share(n_left: int) -> float:
    """The steps grow finer towards the end, where they are cheap and decide the picks."""
    if n_left < 30:
        return 0.75
    return 0.6 if n_left < 100 else 0.4
