"""The multi-task Lasso as a ranking."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from subsetlab.basics.preprocessing import center, standardize
from subsetlab.basics.targets import label_matrix
from subsetlab.basics.ties import merge_ties
from subsetlab.selectors.base import Ranker

#: The path ends at about a ten-thousandth of the penalty at which the first column enters.
_STAGES, _SHRINKING = 40, 0.8


def group_lasso(gram: Any, cross: np.ndarray, penalty: float, start: np.ndarray, step: float) -> np.ndarray:
    """Minimise ``½‖XW - Y‖² + penalty ‖W‖₂,₁`` from XᵀX and XᵀY, by FISTA with restarts.

    scikit-learn's ``MultiTaskLasso`` cannot start from XᵀX, so a whole path costs it far more.
    """
    current, ahead, age = start, start, 0
    for _ in range(2000):
        moved = ahead - step * (gram @ ahead - cross)
        norms = np.linalg.norm(moved, axis=1, keepdims=True)
        new = moved * (1 - step * penalty / np.maximum(norms, step * penalty))
        if np.linalg.norm(new - ahead) <= 1e-5 * np.linalg.norm(new):
            break
        age = 0 if np.vdot(ahead - new, new - current) > 0 else age + 1
        current, ahead = new, new + age / (age + 3) * (new - current)
    return new


class MultiTaskLassoPath(Ranker):
    """The path of the multi-task Lasso, a group Lasso (Yuan and Lin, 2006) over the labels. Needs labels.

    The penalty keeps or drops a column for all labels at once. It falls by a fifth at each step, and columns
    are ordered as they enter, so that no penalty is tuned. Those that enter together go by their
    coefficients' norm.

    Parameters
    ----------
    n_features_to_select : int, default=None
        Half of the columns if None.
    standardize : bool, default=True
        Scale the columns to unit variance first. Otherwise those of large variance enter sooner.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import MultiTaskLassoPath
    >>> X = np.random.default_rng(0).random((200, 6))
    >>> MultiTaskLassoPath(2).fit(X, X[:, [1, 4]] > 0.5).get_support(indices=True).tolist()
    [1, 4]
    """

    uses_labels = True
    nested = True

    def __init__(self, n_features_to_select: int | None = None, *, standardize: bool = True) -> None:
        self.n_features_to_select = n_features_to_select
        self.standardize = standardize

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        X = standardize(X) if self.standardize else center(X)
        tall, cross = len(X) >= X.shape[1], X.T @ label_matrix(y)
        gram = X.T @ X if tall else aslinearoperator(X.T) @ aslinearoperator(X)
        step = 1 / np.linalg.eigvalsh(gram if tall else X @ X.T)[-1]
        penalty = np.linalg.norm(cross, axis=1).max()
        coefficients = np.zeros_like(cross)
        entered = np.full(len(cross), np.inf)
        strength = np.zeros(len(cross))
        for stage in range(_STAGES if penalty else 0):
            penalty *= _SHRINKING
            coefficients = group_lasso(gram, cross, penalty, coefficients, step)
            norms = np.linalg.norm(coefficients, axis=1)
            new = (norms > 0) & (entered > stage)
            entered[new], strength[new] = stage, norms[new]
            if np.isfinite(entered).sum() >= size:
                break
        gradients = np.linalg.norm(cross - gram @ coefficients, axis=1)
        return np.lexsort((-merge_ties(gradients), -merge_ties(strength), entered))
