"""Greedy least squares, on principal components or on a given target."""

import itertools
from typing import Any

import numpy as np
from sklearn.utils import check_array

from subsetlab.basics import preprocessing
from subsetlab.basics.targets import label_matrix
from subsetlab.basics.ties import merge_ties
from subsetlab.objectives import LeastSquaresLoss, PCALoss
from subsetlab.search.rank_one import forward_steps
from subsetlab.selectors.base import Ranker, descending
from subsetlab.selectors.forward_loss import least_squares_loss
from subsetlab.selectors.sizing import SizeFinder

# Each pick keeps a number for every column. On a very wide table the picks stop at this many numbers (400 MB).
_MAX_FACTOR_CELLS = 50_000_000


def has_mixed_units(X: np.ndarray) -> bool:
    """Whether the widest column spans over ten times the median one, which pixels or counts of one kind rarely do."""
    ranges = np.ptp(X, axis=0)
    return bool(ranges.any() and ranges.max() > 10 * np.median(ranges[ranges > 0]))


def scaled(X: np.ndarray, standardize: bool | str) -> np.ndarray:
    """``X``, standardised if asked, or with "auto" if its columns seem to have different units."""
    if standardize not in (True, False, "auto"):
        raise ValueError(f"standardize is True, False or 'auto'; got {standardize!r}.")
    return (
        preprocessing.standardize(X) if (has_mixed_units(X) if standardize == "auto" else standardize) else X
    )


def greedy_order(loss: LeastSquaresLoss, size: int, **options: Any) -> np.ndarray:
    """``size`` greedy picks, then the rest by their last gain.

    With few rows the target is soon explained in full. The search then starts again among the other
    columns. Copies of a chosen column come last. ``options`` are those of ``forward_steps``.
    To bound the memory, a table of 50,000 columns gets at most 1,000 picks, and a wider one fewer.
    """
    size = min(size, max(100, _MAX_FACTOR_CELLS // loss.n_features))
    order: list[int] = []
    free, gains = loss.varies.copy(), np.zeros(loss.n_features)
    while len(order) < size and free.any():
        for pick, step_gains in itertools.islice(forward_steps(loss, free, **options), size - len(order)):
            order.append(pick)
            gains = step_gains
            free &= np.abs(loss.gram_rows(pick)) < 1 - 1e-9
    rest = descending(np.where(free, merge_ties(gains), -2.0))
    return np.concatenate([order, rest[~np.isin(rest, order)]])


class GreedyPCA(Ranker):
    """Greedy forward selection on PCA loss. Needs no labels.

    Each pick is the feature that adds most to a linear fit of the leading principal components. After Farahat,
    Ghodsi and Kamel (2011), who fit all the features in place of the components.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    n_components : int or float, default=30
        How many components, or the share of the variance that they hold.
    standardize : bool or "auto", default=False
        Whether to give all features the same variance first. "auto" does so if the widest feature spans over ten
        times the median one.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import GreedyPCA
    >>> X, y = load_digits(return_X_y=True)
    >>> GreedyPCA(10).fit_transform(X[:300]).shape
    (300, 10)
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_components: float = 30,
        standardize: bool | str = False,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_components = n_components
        self.standardize = standardize

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return greedy_order(PCALoss(scaled(X, self.standardize), self.n_components), size)


class GreedyLeastSquares(SizeFinder):
    """Greedy forward selection on the squared error of a linear fit to ``y``. Needs labels.

    This is classical forward stepwise regression, also called orthogonal least squares. Sparse input stays sparse.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    regression : bool, default=False
        Take ``y`` as numbers. Otherwise it is a label matrix, or classes, which are made one-hot.
    find_size : bool, default=False
        If no size is given, keep the fewest columns that held-out rows show to be about as good as the best
        number, and as all. That takes five more fits.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import GreedyLeastSquares
    >>> X = np.random.default_rng(0).normal(size=(50, 5))
    >>> GreedyLeastSquares(2, regression=True).fit(X, 3 * X[:, 4] + X[:, 1]).order_[:2].tolist()
    [4, 1]
    """

    uses_labels = True
    nested = True
    keeps_sparse = True

    def __init__(
        self, n_features_to_select: int | None = None, *, regression: bool = False, find_size: bool = False
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.regression = regression
        self.find_size = find_size

    def _is_number(self) -> bool:
        return self.regression

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        target = check_array(y, ensure_2d=False, input_name="y") if self.regression else label_matrix(y)
        return greedy_order(least_squares_loss(X, target), size)
