"""Cox's partial likelihood for the rivals, with ties handled as by Breslow. It shares no code with ``Discoveries``."""

import numpy as np
from scipy import special

from subsetlab.template import standardize

#: Log hazards that lie further below the highest would underflow.
_LOG_RANGE = 300


class PartialLikelihood:
    """As a function of the coefficients of the columns of ``X``."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        latest_first = np.argsort(-y["time"])
        self.X, self.event = X[latest_first], y["event"][latest_first]
        times = -y["time"][latest_first]
        #: For each event, the last of the rows that are still followed then.
        self._lasts = np.searchsorted(times, times[self.event], side="right") - 1

    def _hazards(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's relative hazard, their sum among those at risk at each event, and each row's expected events."""
        log_hazards = self.X @ coefficients
        hazards = np.exp(np.maximum(log_hazards - log_hazards.max(), -_LOG_RANGE))
        totals = np.cumsum(hazards)[self._lasts]
        baseline = np.cumsum(np.bincount(self._lasts, 1 / totals, len(hazards))[::-1])[::-1]
        return hazards, totals, hazards * baseline

    def log_and_gradient(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        hazards, totals, expected = self._hazards(coefficients)
        return np.sum(np.log(hazards[self.event] / totals)), (self.event - expected) @ self.X

    def information(self, coefficients: np.ndarray) -> np.ndarray:
        hazards, totals, expected = self._hazards(coefficients)
        means = np.cumsum(hazards[:, None] * self.X, axis=0)[self._lasts] / totals[:, None]
        return (self.X.T * expected) @ self.X - means.T @ means


def score_p_values(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each column alone. For a column of two values and times without ties, this is the log-rank test."""
    likelihood, no_effects = PartialLikelihood(standardize(X), y), np.zeros(X.shape[1])
    _, scores = likelihood.log_and_gradient(no_effects)
    variances = np.diag(likelihood.information(no_effects))
    return special.chdtrc(1, scores**2 / np.maximum(variances, 1e-9))
