"""PCA loss: how much of the leading principal components a subset fails to rebuild."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from subsetlab.basics.preprocessing import center
from subsetlab.objectives.base import check_data
from subsetlab.objectives.least_squares import LeastSquaresLoss


def principal_scores(X: np.ndarray, n_components: float) -> np.ndarray:
    """The rows of ``X`` on its leading principal axes, the largest first.

    ``n_components`` is a count, which is cut to the rank of ``X``, or the share of the variance to be kept.
    """
    is_count = isinstance(n_components, Integral) and n_components >= 1
    if not (is_count or (isinstance(n_components, Real) and 0 < n_components <= 1)):
        raise ValueError(f"n_components is a count from 1, or a share above 0 up to 1; got {n_components!r}.")
    X = center(X)
    if not X.any():
        raise ValueError(f"All {X.shape[1]} columns are constant over the {len(X)} rows.")
    tall = len(X) >= X.shape[1]
    variances, vectors = np.linalg.eigh(X.T @ X if tall else X @ X.T)
    variances, vectors = variances[::-1], vectors[:, ::-1]
    rank = np.count_nonzero(variances > 1e-14 * len(variances) * variances[0])
    shares = np.cumsum(variances[:rank]) / variances[:rank].sum()
    wanted = n_components if is_count else np.searchsorted(shares, n_components, "right") + 1
    count = min(rank, int(wanted))
    return X @ vectors[:, :count] if tall else vectors[:, :count] * np.sqrt(variances[:count])


class PCALoss(LeastSquaresLoss):
    """Principal component analysis (PCA) reconstruction loss; its short name is "pca_loss".

    It needs no labels. It is the share of the top principal components' variance that a linear fit on the
    chosen columns cannot rebuild, so it lies between 0 and 1 and never rises when a column is added.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        Taken as given: standardise it first if the columns have different units.
    n_components : int or float, default=0.95
        How many components, or the share of the variance that they hold.

    References
    ----------
    Cherpitel et al. (2026), arXiv 2605.21561, propose the loss; the formula is our reconstruction.

    Examples
    --------
    >>> from subsetlab.objectives import PCALoss
    >>> X = [[1, 1, 1], [2, 2, -1], [3, 3, -1], [4, 4, 1]]
    >>> PCALoss(X, n_components=2)([[True, True, False], [True, False, True]]).round(3).tolist()
    [0.286, 0.0]
    """

    def __init__(self, X: Any, n_components: float = 0.95) -> None:
        X = check_data(X)
        super().__init__(X, principal_scores(X, n_components))
