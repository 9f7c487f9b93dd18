"""Least squares and the logistic model, with what Wald's tests need. A design has a row for each term."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import special

from subsetlab.selectors.discoveries.model import LEAST_NOISE
from subsetlab.selectors.discoveries.terms import Outcome

#: A penalty that only keeps dependent terms, and classes that lie apart, from making weights infinite.
_PENALTY = 0.01
_NEWTON_STEPS, _CONVERGED, _CHUNK_ROWS = 25, 0.01, 10_000


class Regression(NamedTuple):
    """A row of weights for each output, with their information and covariance. A number also has scaled residuals."""

    weights: np.ndarray
    information: np.ndarray
    covariance: np.ndarray
    residuals: np.ndarray | None = None


def regress(design: np.ndarray, outcome: Outcome) -> Regression:
    """The last term is the constant."""
    if outcome.classes is None:
        return _least_squares(design, outcome)
    too_rare = 1 - outcome.classes.sum(axis=0)
    return _logistic(design, np.vstack([outcome.classes, too_rare]) if too_rare.any() else outcome.classes)


def _covariance(information: np.ndarray) -> np.ndarray:
    return np.linalg.inv(information + _PENALTY * np.eye(len(information)))


def _least_squares(design: np.ndarray, outcome: Outcome) -> Regression:
    (y,) = outcome.outputs
    information = design @ design.T
    covariance = _covariance(information)
    weights = covariance @ (design @ y)
    residuals = y - weights @ design
    noise = np.sqrt(residuals @ residuals / max(outcome.n_rows - len(design), 1) + LEAST_NOISE)
    return Regression(weights[None] / noise, information, covariance, residuals / noise)


def _logistic(design: np.ndarray, classes: np.ndarray) -> Regression:
    """The multinomial model, by Newton's method, which also gives the information. The first class is the reference."""
    weights = np.zeros((len(classes) - 1, len(design)))
    weights[:, -1] = np.log(classes[1:].sum(axis=1) / classes[0].sum())

    def log_probabilities(weights: np.ndarray) -> np.ndarray:
        return special.log_softmax(np.vstack([np.zeros(design.shape[1]), weights @ design]), axis=0)

    def objective(weights: np.ndarray) -> float:
        return np.sum(classes * log_probabilities(weights)) - _PENALTY * np.sum(weights**2) / 2

    for _ in range(_NEWTON_STEPS):
        fitted = np.exp(log_probabilities(weights))[1:]
        information = _information(design, fitted)
        covariance = _covariance(information)
        gradient = (classes[1:] - fitted) @ design.T - _PENALTY * weights
        step = np.reshape(covariance @ gradient.ravel(), weights.shape)
        if np.sum(step * gradient) < _CONVERGED:
            break
        before = objective(weights)
        while objective(weights + step) < before:  # a whole step can overshoot where a class is rare
            step /= 2
        weights += step
    return Regression(weights, information, covariance)


def _information(design: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """With a block of terms for each class. The rows are taken in parts, which bounds the memory."""
    n_terms = len(design)
    information = np.zeros((len(fitted), n_terms, len(fitted), n_terms))
    for first, second in combinations_with_replacement(range(len(fitted)), 2):
        spreads = np.sqrt(fitted[first] * (1 - fitted[first] if first == second else fitted[second]))
        block = np.zeros((n_terms, n_terms))
        for start in range(0, len(spreads), _CHUNK_ROWS):
            weighted = design[:, start : start + _CHUNK_ROWS] * spreads[start : start + _CHUNK_ROWS]
            block += weighted @ weighted.T
        information[first, :, second] = information[second, :, first] = block if first == second else -block
    return information.reshape(len(fitted) * n_terms, -1)
