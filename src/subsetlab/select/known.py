"""Let the columns that are kept in any case inform the choice of the others, so that mere proxies are passed over."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from subsetlab.basics.preprocessing import dense, moments, standardize
from subsetlab.basics.survival import RiskSets
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.cox import RidgeCox
from subsetlab.select.coding import Candidates, Coding
from subsetlab.selectors.base import Ranker, descending
from subsetlab.selectors.blend.targets import winsorized_target
from subsetlab.selectors.greedy.forward_loss import least_squares_loss
from subsetlab.selectors.greedy.order import greedy_order

#: A known number may bend at these quantiles, if that leaves so many rows for each term.
_KNOTS, _ROWS_A_TERM = (0.2, 0.5, 0.8), 10
#: A known category of more values enters by its mean target alone.
_MOST_LEVELS = 50
#: A column is adjusted if the known ones explain this share of it beyond chance. Adjusting any other would only plant
#: them in it, where trees would find them.
_RELATED = 0.05
#: Of a column that is explained to this share, nothing is left but rounding.
_EXPLAINED = 0.999
#: Adjusted columns have no zeros, so a sparse table gets at most so many cells of them.
_MOST_FILLED_CELLS = 10_000_000
#: The penalty of the forward selection, in units of a column's variance.
_RIDGE = 0.3


def known_basis(coding: Coding, training: Candidates, keep: np.ndarray) -> np.ndarray:
    """Orthonormal columns of mean 0, which span the known numbers with their curves, and the known categories."""
    terms = []
    for place in keep:
        codes = training.categories.get(place)
        if codes is not None and len(np.unique(codes)) <= _MOST_LEVELS:
            terms.append(codes[:, None] == np.unique(codes))
        else:
            terms.append(dense(coding.X[:, np.flatnonzero(coding.places == place)]))
    straight = standardize(np.hstack(terms, dtype=float))
    bent = [np.maximum(straight, knots) for knots in np.quantile(straight, _KNOTS, axis=0)]
    curved = linalg.orth(standardize(np.hstack([straight, *bent])))
    return curved if _ROWS_A_TERM * curved.shape[1] <= len(curved) else linalg.orth(straight)


def adjusted_columns(coding: Coding, basis: np.ndarray, keep: np.ndarray) -> Any:
    """The coded columns, of which those that are related to the known ones lose what they share with them."""
    X, (n_rows, n_terms) = coding.X, basis.shape
    slopes = (X.T @ basis).T
    squares = n_rows * moments(X)[1]
    shares = np.sum(slopes**2, axis=0) / np.where(squares > 0, squares, np.inf)
    shares[np.isin(coding.places, keep)] = (
        0  # they stay, as another column may matter only together with them
    )
    related = descending(shares)[: np.sum(shares > _RELATED + n_terms / n_rows)]
    if sparse.issparse(X):
        related = related[: _MOST_FILLED_CELLS // n_rows]
    residuals = dense(X[:, related]) - basis @ slopes[:, related]
    residuals[:, shares[related] > _EXPLAINED] = 0
    adjusted = X.tolil() if sparse.issparse(X) else X.copy()
    adjusted[:, related] = residuals
    return adjusted.tocsr() if sparse.issparse(X) else adjusted


class RidgeForward(Ranker):
    """Forward selection by a ridge regression on what ``basis``, the known columns, leave of the target."""

    uses_labels = True
    nested = True
    keeps_sparse = True
    takes_survival = True

    def __init__(self, n_features_to_select: int, *, task: Task, basis: np.ndarray) -> None:
        self.n_features_to_select = n_features_to_select
        self.task = task
        self.basis = basis

    def _order(self, X: Any, y: Any, size: int) -> np.ndarray:
        if self.task == Task.SURVIVAL:
            log_hazards = RidgeCox().fit(self.basis, y).predict(self.basis)
            outputs = RiskSets(y).residuals(log_hazards)[:, None]
        else:
            target = Target.of_classes(y) if self.task == Task.CLASSES else Target(self.task, y)
            outputs = winsorized_target(X, target)[0].outputs
        outputs = standardize(outputs)
        residuals = outputs - self.basis @ (self.basis.T @ outputs)
        if not residuals.any():
            return np.arange(X.shape[1])
        return greedy_order(least_squares_loss(X, residuals), size, ridge=_RIDGE)
