"""Multi-label dimensionality reduction by dependence maximisation."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from subsetlab.basics.preprocessing import center
from subsetlab.basics.targets import label_matrix
from subsetlab.names import check_name
from subsetlab.selectors.base import check_width, fit_input


class MDDM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Multi-label dimensionality reduction via dependence maximisation (Zhang and Zhou, 2008). Needs labels.

    It projects on the top generalised eigenvectors of ``(XᵀHYYᵀHX, B)``, where H centres. That is no
    selection: every column is used. The first matrix has at most as high a rank as there are labels, and
    past that rank the method holds any direction as good as another.

    Parameters
    ----------
    n_components : int, default=None
        The number of directions; the rank if None.
    form : {"proj", "spc"}, default="proj"
        "proj" keeps the directions orthogonal (``B = I``). "spc" also makes the projections less
        correlated (``B = ½XᵀHX + ½I``).
    past_rank : {"principal", "random"}, default="principal"
        Which directions of the null space follow the rank: those of most variance, or random ones.
    random_state : int, default=0
        Seeds the random directions.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The directions.
    rank_ : int
        How many of them the labels determine.

    Examples
    --------
    >>> from subsetlab.datasets import make_topics
    >>> from subsetlab.selectors import MDDM
    >>> data = make_topics()
    >>> MDDM().fit_transform(data.X, data.y).shape
    (1000, 8)
    """

    uses_labels = True
    n_features_in_: int

    def __init__(
        self,
        n_components: int | None = None,
        *,
        form: str = "proj",
        past_rank: str = "principal",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.form = form
        self.past_rank = past_rank
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "MDDM":
        check_name(self.form, ("proj", "spc"), "form")
        check_name(self.past_rank, ("principal", "random"), "choice past the rank")
        X = center(fit_input(self, X, y))
        check_width(self, X)
        if self.n_components is not None:
            check_scalar(self.n_components, "n_components", Integral, min_val=1, max_val=X.shape[1])
        scatter, identity = X.T @ X, np.eye(X.shape[1])
        whiten = identity
        if self.form == "spc":
            whiten = linalg.solve_triangular(linalg.cholesky((scatter + identity) / 2), identity)
        basis, strengths, _ = linalg.svd(whiten.T @ (X.T @ label_matrix(y)))
        self.rank_ = max(1, int(np.count_nonzero(strengths > 1e-10 * strengths[0])))
        directions = whiten @ basis
        self._n_features_out = self.n_components or self.rank_
        if self._n_features_out > self.rank_:
            null = directions[:, self.rank_ :]
            directions[:, self.rank_ :] = null @ self._rotation(null, scatter)
        self.components_ = directions[:, : self._n_features_out].T
        return self

    def _rotation(self, null: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        """An orthogonal matrix that orders the null space. Neither depends on the basis that the SVD gave."""
        if self.past_rank == "principal":
            return np.linalg.eigh(null.T @ scatter @ null)[1][:, ::-1]
        draws = check_random_state(self.random_state).standard_normal(null.shape)
        left, _, right = linalg.svd(null, full_matrices=False)
        return np.linalg.qr((left @ right).T @ draws)[0]

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=float, reset=False) @ self.components_.T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags
