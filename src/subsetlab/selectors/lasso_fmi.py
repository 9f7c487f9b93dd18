"""Multi-label selection by the Lasso and fuzzy mutual information, and its two stages."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.utils import check_scalar

from subsetlab.basics.targets import label_matrix
from subsetlab.names import check_name
from subsetlab.selectors.base import Ranker, descending
from subsetlab.selectors.multilabel.information import (
    binarize,
    fuzzy_information,
    pair_counts,
    shannon_information,
)

RANKINGS = ("fuzzy", "fuzzy_excess", "shannon", "coefficients")


def admm_lasso(
    X: np.ndarray, Y: np.ndarray, gamma: float = 0.01, rho: float = 1.0, rounds: int = 100
) -> np.ndarray:
    """Stage 1: the sparse iterate V of ADMM on ``½‖XW - Y‖² + gamma ‖W‖₁``, with no centring or intercept."""
    wide = len(X) < X.shape[1]
    system = X @ X.T if wide else X.T @ X
    inverse = linalg.cho_solve(linalg.cho_factor(system + rho * np.eye(len(system))), np.eye(len(system)))

    def solve(right: np.ndarray) -> np.ndarray:
        """(XᵀX + rho·I)⁻¹ right, by Woodbury's identity where X is wide."""
        return (right - X.T @ (inverse @ (X @ right))) / rho if wide else inverse @ right

    fit = solve(X.T @ Y)
    sparse = dual = np.zeros_like(fit)
    for _ in range(rounds):
        shifted = fit + rho * solve(sparse - dual) + dual
        dual = np.clip(shifted, -gamma / rho, gamma / rho)
        sparse = shifted - dual
    return sparse


def label_information(X: np.ndarray, Y: np.ndarray, kind: str = "fuzzy") -> np.ndarray:
    """Stage 2: each two-bin column's information with each 0/1 label, summed over the labels."""
    check_name(kind, RANKINGS[:3], "kind of information")
    counts = pair_counts(binarize(X), Y)
    if kind == "shannon":
        return shannon_information(counts).sum(axis=1)
    return fuzzy_information(counts, excess=kind == "fuzzy_excess").sum(axis=1)


class LassoFMI(Ranker):
    """Selection by the Lasso and fuzzy mutual information (Meng, Qian, Li and Zhai). Needs labels.

    Stage 1 drops the features that a Lasso zeroes, and stage 2 orders the rest by fuzzy mutual information
    with the labels. The defaults are the reading of the paper that gives its six published counts.

    Parameters
    ----------
    n_features_to_select : int, default=None
        If None, what the Lasso keeps. A larger number is filled up from the dropped features.
    gamma : float, default=0.01
        The Lasso's penalty; a larger one drops more. The default is the paper's, and is not scaled to the data.
    rho : float, default=1.0
        The step parameter of the solver, the alternating direction method of multipliers (ADMM).
    rounds : int, default=100
        How many rounds the solver makes; 100 is short of convergence.
    coding : {"signed", "binary"}, default="signed"
        Labels as -1/+1, or as 0/1.
    drop : {"any", "all", "none"}, default="any"
        Drop a feature if any of its coefficients is zero, or if all are; "none" leaves stage 2 alone.
    ranking : {"fuzzy", "fuzzy_excess", "shannon", "coefficients"}, default="fuzzy"
        Stage 2's measure: fuzzy mutual information, the same minus its value under independence, or
        Shannon's. "coefficients" orders by the Lasso's row norms, which leaves stage 1 alone.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        The Lasso's coefficients.
    kept_ : ndarray of bool
        What stage 1 keeps.
    information_ : ndarray
        Stage 2's value for every feature. ``scores_`` equals it for those kept, and is negative for the rest.

    Examples
    --------
    >>> from subsetlab.datasets import make_topics
    >>> from subsetlab.selectors import LassoFMI
    >>> data = make_topics()
    >>> LassoFMI(20).fit_transform(data.X, data.y).shape
    (1000, 20)
    """

    uses_labels = True
    nested = True

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        gamma: float = 0.01,
        rho: float = 1.0,
        rounds: int = 100,
        coding: str = "signed",
        drop: str = "any",
        ranking: str = "fuzzy",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.gamma = gamma
        self.rho = rho
        self.rounds = rounds
        self.coding = coding
        self.drop = drop
        self.ranking = ranking

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        check_scalar(self.gamma, "gamma", Real, min_val=0)
        check_scalar(self.rho, "rho", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.rounds, "rounds", Integral, min_val=1)
        check_name(self.coding, ("signed", "binary"), "coding")
        check_name(self.drop, ("any", "all", "none"), "drop rule")
        check_name(self.ranking, RANKINGS, "ranking")
        self._check_magnitudes(X)
        Y = label_matrix(y)
        absent = -1.0 if self.coding == "signed" else 0.0
        coefficients = admm_lasso(X, np.where(Y, 1.0, absent), self.gamma, self.rho, self.rounds)
        zeros = (coefficients == 0).sum(axis=1)
        kept = zeros < {"any": 1, "all": Y.shape[1], "none": np.inf}[self.drop]
        if self.ranking == "coefficients":
            values = np.linalg.norm(coefficients, axis=1)
        else:
            values = label_information(X, Y, self.ranking)
        # A dropped feature must score below every kept one, and below zero.
        below_all = values - np.ptp(values)
        below_zero = below_all - np.abs(values).max() - 1
        scores = np.where(kept, values, below_zero)
        self.coef_, self.kept_ = self._for_all_columns(coefficients).T, self._for_all_columns(kept)
        self.information_ = self._for_all_columns(values)
        self.scores_ = self._for_all_columns(scores, min(scores.min(), 0.0) - 1)
        return descending(scores)

    def _check_magnitudes(self, X: np.ndarray) -> None:
        """The paper neither centres nor scales, so the rounding of one large column can swamp ``rho``."""
        lengths = np.linalg.norm(X, axis=0)
        if lengths.max() > np.sqrt(self.rho / np.finfo(float).eps) / 10:
            column = np.flatnonzero(self._varies)[lengths.argmax()]
            name = getattr(self, "feature_names_in_", range(self.n_features_in_))[column]
            raise ValueError(
                f"The column {name!r} holds numbers up to {np.abs(X[:, lengths.argmax()]).max():.3g}, which are too "
                "large for LassoFMI, as it neither centres nor scales. Standardise that column first."
            )

    def _kept(self, size: int) -> int:
        if self.n_features_to_select is None and not self.kept_.any():
            raise ValueError(
                f"The Lasso keeps no feature at gamma={self.gamma}. Lower it, or set n_features_to_select."
            )
        return self.n_features_to_select or int(self.kept_.sum())
