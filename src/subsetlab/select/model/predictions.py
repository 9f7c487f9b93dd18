"""How good predictions are: whether they rank the rows (discrimination), and whether they are right (calibration)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from subsetlab.basics.auc import mean_auc
from subsetlab.basics.estimates import Estimate
from subsetlab.basics.survival import RiskSets
from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.heldout.cox import RidgeCox, concordance
from subsetlab.select.model.formula import predicted
from subsetlab.select.model.values import Outcome

#: A score or a calibration takes so many rows with the event or class, and so many without.
FEWEST_EVENTS = 10
#: The jackknife leaves out each of so many blocks of groups. A long table gets fewer, as each takes longer.
_BLOCKS, _FEWEST_BLOCKS, _BLOCK_ROWS = 50, 20, 1_000_000
#: Of more classes or labels, the commonest are calibrated.
_MOST_OUTPUTS = 8
_TINY = 1e-9


def discrimination(target: Target, predictors: np.ndarray) -> float:
    """AUC, R² or concordance, from linear predictors. NaN if these rows have none."""
    if target.task == Task.SURVIVAL:
        return concordance(target.y, predictors[:, 0])
    if target.task == Task.NUMBER:
        return 1 - np.mean((target.y - predictors[:, 0]) ** 2) / (target.y.var() or np.nan)
    return mean_auc(target.outputs, predicted(target.task, predictors) if target.classes[2:] else predictors)


@dataclass(frozen=True)
class Calibration:
    """Of one class, label, number or event."""

    #: The mean of the predictions, and by how much the observed mean lies above it: calibration in the large.
    predicted: float
    excess: Estimate
    #: That of the target on the linear predictor. Below 1, the predictions are too extreme.
    slope: Estimate


@dataclass(frozen=True)
class Predictions:
    """Linear predictors for rows whose target is known. Rows with equal ``groups`` are one piece of evidence."""

    outcome: Outcome
    target: Target
    predictors: np.ndarray
    groups: np.ndarray

    def take(self, rows: np.ndarray) -> "Predictions":
        return Predictions(self.outcome, self.target.take(rows), self.predictors[rows], self.groups[rows])

    def score(self) -> Estimate:
        def on(rows: np.ndarray) -> float:
            return discrimination(self.target.take(rows), self.predictors[rows])

        # On these scales the score is nearer to normal, and its interval stays within what is possible.
        if self.target.task == Task.NUMBER:
            unexplained = self._jackknife(lambda rows: np.log(max(1 - on(rows), _TINY)))
            return _mapped(unexplained, lambda ends: 1 - np.exp(ends))
        # A perfect score has no logit, so it counts as if less than one pair were ranked wrong.
        least = 1 / (self.n_cases * len(self.groups) + 2)
        score = _mapped(self._jackknife(lambda rows: logit(np.clip(on(rows), least, 1 - least))), expit)
        # So many cases can all be ranked right by luck, and the jackknife then sees no doubt.
        lucky = 0.025 ** (1 / self.n_cases)
        value = on(np.arange(len(self.groups)))
        return Estimate(value, min(score.low, lucky, value), max(score.high, value))

    def lead(self, other: "Predictions") -> Estimate:
        """Over other predictions for the same rows."""

        def on(rows: np.ndarray) -> float:
            target = self.target.take(rows)
            return discrimination(target, self.predictors[rows]) - discrimination(
                target, other.predictors[rows]
            )

        return self._jackknife(on)

    @property
    def n_cases(self) -> int:
        """How many rows have the event, or the rarer side of the class or label for which those are most."""
        if self.target.task == Task.SURVIVAL:
            return int(self.target.y["event"].sum())
        return len(self.groups) if self.target.task == Task.NUMBER else int(self._rarer_sides().max())

    def _rarer_sides(self) -> np.ndarray:
        counts = self.target.outputs.sum(axis=0)
        return np.minimum(counts, len(self.groups) - counts)

    @property
    def calibrated(self) -> list[int]:
        """The outputs that these rows can calibrate."""
        if self.target.task == Task.NUMBER:
            return [0]
        if self.target.task == Task.SURVIVAL:
            is_early = self.target.y["time"] <= self.outcome.horizon
            counts = np.array([min(np.sum(self.target.y["event"] & is_early), np.sum(~is_early))])
        else:
            counts = self._rarer_sides()
        commonest = np.argsort(-counts, kind="stable")[:_MOST_OUTPUTS]
        return sorted(int(output) for output in commonest if counts[output] >= FEWEST_EVENTS)

    def values(self, output: int) -> np.ndarray:
        return predicted(self.target.task, self.predictors)[:, output]

    def observed(self, output: int) -> Estimate:
        """With the interval of a mean, or Wilson's for a share, at as many rows as the jackknife finds these worth."""
        observed = self._jackknife(lambda rows: self._observed(output, rows))
        if self.target.task == Task.NUMBER:
            return observed
        share, half_width = observed.mean, observed.high - observed.mean
        n_rows = (
            share * (1 - share) * (1.96 / half_width) ** 2
            if half_width > _TINY
            else len(np.unique(self.groups))
        )
        n_rows = max(1, round(n_rows))
        low, high = stats.binomtest(round(share * n_rows), n_rows).proportion_ci(method="wilson")
        return Estimate(share, min(low, share), max(high, share))

    def _observed(self, output: int, rows: np.ndarray) -> float:
        """What the mean of these rows' predictions should be. For survival, the Kaplan–Meier risk at the horizon."""
        target = self.target.take(rows)
        if self.outcome.horizon is None:
            return float(target.outputs[:, output].mean())
        return RiskSets(target.y).risk(self.outcome.horizon)

    def calibration(self) -> dict[str, Calibration]:
        return {self.outcome.outputs[output]: self._calibration(output) for output in self.calibrated}

    def _calibration(self, output: int) -> Calibration:
        values = self.values(output)
        # Against all other classes, a class's predictor is the log of its odds.
        predictor = (
            logit(np.clip(values, _TINY, 1 - _TINY)) if self.target.classes else self.predictors[:, output]
        )
        excess = self._jackknife(lambda rows: self._observed(output, rows) - values[rows].mean())
        slope = self._jackknife(lambda rows: self._slope(output, predictor[rows], self.target.take(rows)))
        return Calibration(float(values.mean()), excess, slope)

    def _slope(self, output: int, predictor: np.ndarray, target: Target) -> float:
        spread = predictor.std()
        if spread < _TINY or not target.varies:
            return np.nan
        if target.task == Task.NUMBER:
            return stats.linregress(predictor, target.y).slope
        X = (predictor[:, None] - predictor.mean()) / spread
        if target.task == Task.SURVIVAL:  # what happens after the horizon was not predicted
            y = target.y.copy()
            y["event"] &= y["time"] <= self.outcome.horizon
            return RidgeCox(penalty=_TINY).fit(X, y).coef_[0] / spread
        flags = target.outputs[:, output]
        if not np.ptp(flags):
            return np.nan
        return LogisticRegression(C=1e4, tol=1e-8, max_iter=1000).fit(X, flags).coef_[0, 0] / spread

    @property
    def n_blocks(self) -> int:
        most = np.clip(_BLOCK_ROWS // len(self.groups), _FEWEST_BLOCKS, _BLOCKS)
        return int(min(len(np.unique(self.groups)), most))

    def _jackknife(self, statistic: Callable[[np.ndarray], float]) -> Estimate:
        """A statistic of the rows, with Student's interval from how it moves as each block of groups is left out."""
        value, n_blocks = float(statistic(np.arange(len(self.groups)))), self.n_blocks
        if n_blocks < 2:
            return Estimate(value, np.nan, np.nan)
        codes = np.unique(self.groups, return_inverse=True)[1]
        blocks = np.random.default_rng(0).permutation(codes.max() + 1)[codes] % n_blocks
        replicates = [statistic(np.flatnonzero(blocks != block)) for block in range(n_blocks)]
        error = np.sqrt((n_blocks - 1) * np.var(replicates))
        below = above = stats.t.ppf(0.975, n_blocks - 1)
        if self.target.task == Task.NUMBER and error > 0:  # no other target has tails
            below, above = _arms_with_tails(np.mean(replicates) - np.array(replicates))
        return Estimate(value, float(value - below * error), float(value + above * error))


def _arms_with_tails(influences: np.ndarray) -> tuple[float, float]:
    """How many standard errors an interval reaches down and up, given each block's pull on the statistic.

    Heavy tails make the standard error itself unsure, which Satterthwaite's degrees of freedom allow for. On the
    side of the longer tail, the first term of the Cornish–Fisher expansion is added.
    """
    pulls = influences / np.linalg.norm(influences)
    freedom = 2 / max(np.sum(pulls**4) - 1 / len(pulls), 2 / (len(pulls) - 1))
    arm = stats.t.ppf(0.975, freedom)
    skew = np.sum(pulls**3) * (2 * 1.96**2 + 1) / 6
    return arm - min(skew, 0), arm + max(skew, 0)


def _mapped(estimate: Estimate, monotone: Callable[[np.ndarray], np.ndarray]) -> Estimate:
    mean, *ends = monotone(np.array([estimate.mean, estimate.low, estimate.high])).tolist()
    return Estimate(mean, *sorted(ends))
