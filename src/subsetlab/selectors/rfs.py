"""Robust feature selection by joint L2,1 norms."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from subsetlab.basics.targets import label_matrix
from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.graphs import unit_scale
from subsetlab.selectors.reweighting import ridge, row_norms, row_ratio, until_settled


class RFS(Ranker):
    """Robust feature selection by joint L2,1 norms. Needs labels.

    It minimises ``‖XW + b - Y‖₂,₁ + gamma ‖W‖₂,₁`` for one-hot Y, and ranks the features by their rows of W.
    After Nie, Huang, Cai and Ding (2010). X is centred and scaled as a whole, so ``gamma`` has no unit.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.
    gamma : float, default=0.3
        The weight of the penalty. A larger one leaves fewer features with weight.
    reference_rows : int, default=None
        The loss is a sum over rows, so a fixed ``gamma`` weakens as rows are added. If given, ``gamma`` is meant
        for this many rows, and grows in proportion to them. The default ``gamma`` was chosen on about 800.
    standardize : bool, default=False
        Whether to give all features the same variance first.
    max_iter : int, default=50
        The most rounds of reweighting.
    tol : float, default=1e-4
        Stop when ``objective_``, which is kept for every round, changes by less than this share.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.selectors import RFS
    >>> X, y = load_digits(return_X_y=True)
    >>> RFS(10, gamma=3.0, reference_rows=800).fit_transform(X[:300], y[:300]).shape
    (300, 10)
    """

    uses_labels = True
    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        gamma: float = 0.3,
        reference_rows: int | None = None,
        standardize: bool = False,
        max_iter: int = 50,
        tol: float = 1e-4,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.gamma = gamma
        self.reference_rows = reference_rows
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")
        X, Y = unit_scale(X, self.standardize), label_matrix(y).astype(float)
        gamma = self.gamma * row_ratio(len(X), self.reference_rows)
        errors, norms = np.ones(len(X)), np.ones(X.shape[1])
        self.objective_: list[float] = []
        for _ in until_settled(self.objective_, self.max_iter, self.tol):
            # Centring by the rows' weights takes the place of the unpenalised intercept.
            centered, targets = (part - np.average(part, axis=0, weights=1 / errors) for part in (X, Y))
            roots = errors[:, None] ** -0.5
            coefficients = ridge(centered * roots, targets * roots, gamma / norms)
            errors, norms = row_norms(centered @ coefficients - targets), row_norms(coefficients)
            self.objective_.append(errors.sum() + gamma * norms.sum())
        self.n_iter_ = len(self.objective_)
        return merge_ties(norms)
