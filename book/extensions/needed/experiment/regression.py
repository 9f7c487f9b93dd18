"""The rival that a statistician would use: one regression on all columns, and a test of each column's terms.

A number is fitted by least squares on its normal scores, with F-tests. Classes get a logistic or multinomial model,
and survival Cox's model, with likelihood-ratio tests. As in R's ``drop1``, a test covers only what the other columns
cannot express. statsmodels gives the same p-values, but fits anew for each column, which takes minutes on the larger
problems.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special, stats
from scipy.interpolate import CubicSpline

from subsetlab.template import standardize

from needed.experiment.cox import PartialLikelihood

#: A natural spline with five knots has four degrees of freedom.
_KNOTS = 5
#: The F-test is exact at any size, but with fewer rows for each coefficient it has little power left.
_ROWS_FOR_A_NUMBER = 2
#: The likelihood ratio follows its chi-squared law only with many rows, and some of each class, for each coefficient.
_ROWS_FOR_CLASSES, _ROWS_OF_RAREST_CLASS = 10, 2
#: A direction of the design with a smaller share of the largest variance is an exact dependence, but for rounding.
_DEPENDENT = 1e-11
#: Keeps the coefficients finite where a rare value separates the classes, and is too faint to move a test.
_RIDGE = 1e-4
_MOST_NEWTON_STEPS = 100

#: From a column's values to its terms in the regression, of shape (n_rows, n_terms).
Expansion = Callable[[np.ndarray], np.ndarray]


def line(values: np.ndarray) -> np.ndarray:
    return values[:, None]


def dummies(values: np.ndarray) -> np.ndarray:
    """One for each value but the first."""
    codes, levels = pd.factorize(values, use_na_sentinel=False)
    return np.eye(len(levels))[codes, 1:]


def spline(values: np.ndarray) -> np.ndarray:
    """A natural cubic spline with knots at the quartiles and the ends. A column of few values gets dummies."""
    distinct = np.unique(values)
    if len(distinct) <= _KNOTS:
        return dummies(values)
    shares = np.linspace(0, 1, _KNOTS)
    knots = np.quantile(values, shares)
    if len(np.unique(knots)) < _KNOTS:  # as in a column that is mostly zero
        knots = np.quantile(distinct, shares)
    return CubicSpline(knots, np.eye(_KNOTS)[:, 1:], bc_type="natural")(values)


def normal_scores(values: np.ndarray) -> np.ndarray:
    return stats.norm.ppf(stats.rankdata(values) / (len(values) + 1))


def has_enough_rows(y: np.ndarray, n_terms: int) -> bool:
    if y.dtype.kind == "f":
        return len(y) >= _ROWS_FOR_A_NUMBER * n_terms
    counts = np.unique(y["event"] if y.dtype.names else y, return_counts=True)[1]
    n_coefficients = n_terms * (len(counts) - 1)
    return len(y) >= _ROWS_FOR_CLASSES * n_coefficients and counts.min() >= _ROWS_OF_RAREST_CLASS * n_terms


def p_values(blocks: list[np.ndarray], y: np.ndarray) -> np.ndarray | None:
    """For each block of terms, the p-value of leaving it out. None if the rows are too few for so many terms.

    A target of floats is a number, and one with fields is survival. A block that the others express exactly gets 1.
    """
    if not has_enough_rows(y, sum(block.shape[1] for block in blocks)):
        return None
    basis, contrasts = _basis_and_contrasts(blocks)
    test = _f_test(basis, y) if y.dtype.kind == "f" else _likelihood_ratio_test(basis, y)
    return np.array([test(contrast) if len(contrast) else 1.0 for contrast in contrasts])


def _basis_and_contrasts(blocks: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """An orthonormal basis of the design, and for each block the sums of its coefficients that are 0 without it."""
    terms = standardize(np.hstack(blocks))
    design = np.column_stack([terms, np.ones(len(terms))])
    variances, directions = linalg.eigh(design.T @ design)
    is_spanned = variances > _DEPENDENT * variances[-1]
    to_terms = directions[:, is_spanned] / np.sqrt(variances[is_spanned])
    dependences = directions[:, ~is_spanned]

    ends = np.cumsum([block.shape[1] for block in blocks])
    contrasts = []
    for places in np.split(np.arange(ends[-1]), ends[:-1]):
        # Only a sum of coefficients that no dependence can shift is estimable.
        shifts, sums = np.linalg.eigh(dependences[places] @ dependences[places].T)
        contrasts.append(sums[:, shifts < np.sqrt(_DEPENDENT)].T @ to_terms[places])
    return design @ to_terms, contrasts


def _f_test(basis: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], float]:
    scores = normal_scores(y)
    coefficients = basis.T @ scores
    residual_freedom = len(y) - basis.shape[1]
    residual_variance = np.sum((scores - basis @ coefficients) ** 2) / residual_freedom

    def test(contrast: np.ndarray) -> float:
        tested, _ = np.linalg.qr(contrast.T)
        mean_square = np.mean((coefficients @ tested) ** 2)
        return special.fdtrc(len(contrast), residual_freedom, mean_square / residual_variance)

    return test


class _Multinomial:
    """The negative log-likelihood. The coefficients are flat, class after class, and the first class has none."""

    def __init__(self, basis: np.ndarray, y: np.ndarray) -> None:
        self.basis = basis
        self.outcomes = (np.unique(y)[1:, None] == y).astype(float)
        # The basis has unit length, so a coefficient of the usual size is as large as the root of the row count.
        self.ridge = _RIDGE / len(y)

    def _chances(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        logits = coefficients.reshape(len(self.outcomes), -1) @ self.basis.T
        log_totals = np.logaddexp.reduce(logits, axis=0, initial=0)
        return np.exp(logits - log_totals), logits, log_totals

    def loss_and_gradient(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        chances, logits, log_totals = self._chances(coefficients)
        penalty = self.ridge * coefficients @ coefficients / 2
        loss = log_totals.sum() - np.sum(self.outcomes * logits) + penalty
        gradient = ((chances - self.outcomes) @ self.basis).ravel() + self.ridge * coefficients
        return loss, gradient

    def hessian(self, coefficients: np.ndarray) -> np.ndarray:
        chances, _, _ = self._chances(coefficients)
        classes = range(len(chances))

        def between(first: int, second: int) -> np.ndarray:
            weights = chances[first] * ((first == second) - chances[second])
            return (self.basis.T * weights) @ self.basis

        hessian = np.block([[between(first, second) for second in classes] for first in classes])
        return hessian + self.ridge * np.eye(len(hessian))

    def fit(self) -> np.ndarray:
        """By Newton's method, halving each step until it lowers the loss."""
        coefficients = np.zeros(len(self.outcomes) * self.basis.shape[1])
        for _ in range(_MOST_NEWTON_STEPS):
            loss, gradient = self.loss_and_gradient(coefficients)
            step = np.linalg.solve(self.hessian(coefficients), gradient)
            if step @ gradient < 1e-6:
                break
            while self.loss_and_gradient(coefficients - step)[0] > loss:
                step /= 2
            coefficients -= step
        return coefficients


class _Cox(_Multinomial):
    """The negative log partial likelihood, which is fitted in the same way."""

    def __init__(self, basis: np.ndarray, y: np.ndarray) -> None:
        super().__init__(basis, y["event"])
        self.likelihood = PartialLikelihood(basis, y)

    def loss_and_gradient(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_likelihood, gradient = self.likelihood.log_and_gradient(coefficients)
        penalty = self.ridge * coefficients @ coefficients / 2
        return penalty - log_likelihood, self.ridge * coefficients - gradient

    def hessian(self, coefficients: np.ndarray) -> np.ndarray:
        return self.likelihood.information(coefficients) + self.ridge * np.eye(len(coefficients))


def _likelihood_ratio_test(basis: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], float]:
    model = _Cox(basis, y) if y.dtype.names else _Multinomial(basis, y)
    best = model.fit()
    least_loss, _ = model.loss_and_gradient(best)
    # In coordinates in which the full model's Hessian is the identity, a smaller model takes only a few gradients.
    factor = linalg.cholesky(model.hessian(best))
    to_coefficients = linalg.inv(factor)

    def test(contrast: np.ndarray) -> float:
        for_all_classes = np.kron(np.eye(len(model.outcomes)), contrast)
        tested, _ = np.linalg.qr((for_all_classes @ to_coefficients).T)

        def without_block(vector: np.ndarray) -> np.ndarray:
            return vector - tested @ (vector @ tested)

        def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = model.loss_and_gradient(to_coefficients @ without_block(point))
            return loss, without_block(gradient @ to_coefficients)

        smaller = optimize.minimize(loss_and_gradient, factor @ best, jac=True, method="L-BFGS-B", tol=1e-6)
        return special.chdtrc(len(for_all_classes), max(0, 2 * (smaller.fun - least_loss)))

    return test


#: The two forms of the rival, and how each expands a number.
FORMS: dict[str, Expansion] = {"regression_splines": spline, "regression_lines": line}
