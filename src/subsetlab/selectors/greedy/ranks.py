"""A label-free selector for tables of any kind: counts, categories, mixed units or pixels."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import center
from subsetlab.basics.ranks import rank_columns
from subsetlab.basics.samples import draw_seed
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.greedy.forward_loss import ForwardLoss
from subsetlab.selectors.greedy.order import greedy_order

# Subspace iteration carries this many spare directions, and takes this many rounds.
_SPARE_DIRECTIONS = 10
_ROUNDS = 4


def leading_components(ranks: Any, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The top principal components as unit columns, and their lengths, by randomised subspace iteration.

    Only products with the table are centred, so a sparse one stays sparse.
    """
    width = min(count + _SPARE_DIRECTIONS, *ranks.shape)
    axes = np.random.default_rng(seed).normal(size=(ranks.shape[1], width))
    for _ in range(_ROUNDS):
        basis = center(np.linalg.qr(center(ranks @ axes))[0])
        axes = ranks.T @ basis
    squares, rotation = np.linalg.eigh(axes.T @ axes)
    kept = np.flatnonzero(squares > 1e-10 * squares[-1])[::-1][:count]
    return basis @ rotation[:, kept], np.sqrt(squares[kept])


class GreedyRanks(Ranker):
    """Rank each column, and then select greedily on PCA loss. It needs no labels.

    Every column is replaced by its ranks, which removes its unit and its outliers. The ranks are not
    standardised: ties lower their variance, so a rare word or category counts for less than a column that
    tells many rows apart. Forward selection then adds, at each step, the column that best improves a linear
    fit of the leading principal components of the ranks.

    That loss is the PCA loss of the book's first paper, so this is ``GreedyPCA`` on ranks, in a form that keeps
    sparse input sparse. Like any selector without labels, it finds what many columns share, which need not be
    what you will later want to predict.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep; half of them if None.
    n_components : int, default=30
        How many principal components are to be reconstructed; at most one for every three rows.
    random_state : int, default=0
        Seeds the approximation of the principal components.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import GreedyRanks
    >>> GreedyRanks(10).fit_transform(load_digits().data).shape
    (1797, 10)
    """

    nested = True
    keeps_sparse = True

    def __init__(
        self, n_features_to_select: int | None = None, *, n_components: int = 30, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.random_state = random_state

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        ranks = rank_columns(X)
        count = min(self.n_components, max(1, X.shape[0] // 3))
        components, lengths = leading_components(ranks, count, draw_seed(self.random_state))
        loss = ForwardLoss(ranks, components * lengths)
        return greedy_order(loss, size)
