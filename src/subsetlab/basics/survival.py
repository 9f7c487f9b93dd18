"""Hazards and residuals of times to an event. A row without the event is *censored*: it only lasted longer."""

from typing import Any

import numpy as np


def survival_array(event: Any, time: Any) -> np.ndarray:
    """With the fields ``event`` and ``time``, which scikit-survival takes too."""
    y = np.empty(len(time), [("event", bool), ("time", float)])
    y["event"], y["time"] = event, time
    return y


class RiskSets:
    """The rows that are still followed at each distinct time. Ties are handled as by Breslow."""

    def __init__(self, y: np.ndarray) -> None:
        self.event = y["event"].astype(float)
        self.times, self._time_of_row = np.unique(y["time"], return_inverse=True)
        self._n_events = np.bincount(self._time_of_row, self.event)

    def _at_risk(self, log_hazards: np.ndarray | None) -> np.ndarray:
        """At each time, the sum of the relative hazards of the rows that last so long. By default each has 1."""
        hazards = None if log_hazards is None else np.exp(log_hazards)
        return np.cumsum(np.bincount(self._time_of_row, hazards)[::-1])[::-1]

    def cumulative_hazard(self, time: float, log_hazards: np.ndarray) -> float:
        """Breslow's estimate, for a row whose log hazard is 0."""
        return float(np.sum(self._n_events / self._at_risk(log_hazards), where=self.times <= time))

    def expected_events(self, log_hazards: np.ndarray | None = None) -> np.ndarray:
        """Each row's cumulative hazard at its own time. Without hazards, that is the Nelson–Aalen estimate."""
        baseline = np.cumsum(self._n_events / self._at_risk(log_hazards))[self._time_of_row]
        return baseline if log_hazards is None else baseline * np.exp(log_hazards)

    def residuals(self, log_hazards: np.ndarray | None = None) -> np.ndarray:
        """Martingale residuals. They are also the gradient of ``log_likelihood``."""
        return self.event - self.expected_events(log_hazards)

    def log_likelihood(self, log_hazards: np.ndarray) -> float:
        """Cox's partial one."""
        return float(self.event @ log_hazards - self._n_events @ np.log(self._at_risk(log_hazards)))

    def event_shares(self) -> np.ndarray:
        """Each row's part in the Kaplan–Meier risk: 0 if it is censored, and larger the more rows were before it."""
        at_risk = self._at_risk(None)
        surviving = np.cumprod(1 - self._n_events / at_risk)
        before = np.append(1.0, surviving[:-1])
        return self.event * (before / at_risk)[self._time_of_row]

    def risk(self, time: float) -> float:
        """The Kaplan–Meier estimate of the share of the rows that have the event by this time."""
        return float(np.sum(self.event_shares(), where=self.times[self._time_of_row] <= time))
