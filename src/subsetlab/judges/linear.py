"""The linear judges of classes and of a number."""

from typing import Self

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

# RidgeCV picks among these by leave-one-out error on the training rows.
_PENALTIES = tuple(np.geomspace(0.01, 1e5, 15))


class ShrunkDiscriminant(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis whose covariance is shrunk towards a multiple of the identity.

    It predicts what scikit-learn's ``LinearDiscriminantAnalysis(solver="lsqr")`` does. That class builds a
    columns-by-columns matrix for every class, whereas this one solves in the rows if they are fewer.
    """

    def __init__(self, shrinkage: float = 0.05) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        n_rows, n_columns = X.shape
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        means = np.array([X[codes == code].mean(axis=0) for code in range(len(counts))])
        residuals = X - means[codes]
        # The floor serves columns that are constant within every class.
        ridge = self.shrinkage * max(np.mean(residuals**2), 1e-12)
        residuals *= np.sqrt((1 - self.shrinkage) / n_rows)
        if n_columns <= n_rows:
            covariance = residuals.T @ residuals + ridge * np.eye(n_columns)
            weights = solve(covariance, means.T, assume_a="pos")
        else:  # Woodbury's identity
            products = residuals @ residuals.T + ridge * np.eye(n_rows)
            weights = (means.T - residuals.T @ solve(products, residuals @ means.T, assume_a="pos")) / ridge
        self.coef_ = weights.T
        self.intercept_ = np.log(counts / n_rows) - np.sum(means * self.coef_, axis=1) / 2
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(X @ self.coef_.T + self.intercept_, axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


#: One linear solve for any number of classes. Unlike ridge regression, it loses no class between two others.
DISCRIMINANT = make_pipeline(StandardScaler(), ShrunkDiscriminant())
LOGISTIC_REGRESSION = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
#: A test row's features are clipped to their training range, as one wild value could else cost any amount of R².
RIDGE_REGRESSION = make_pipeline(MinMaxScaler(clip=True), StandardScaler(), RidgeCV(_PENALTIES))
