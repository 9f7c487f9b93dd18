"""More ways to make a target from a few columns, for a blind test.

These shapes were written apart from the selector ``Discoveries``, by a model that had not seen it, and were
first run with it after it was frozen. As in ``planted_shapes``, a shape takes the standardised planted
columns, the strength, and a random generator. The strength is about the share of the target's variance that
the columns explain. For classes, it is that share before the target is cut.
"""

import numpy as np

from subsetlab.template import standardize

from needed.experiment.planted_shapes import noisy, weighted_sum


def _scaled(values: np.ndarray) -> np.ndarray:
    """With a mean of 0 and a variance of 1."""
    return standardize(values[:, None])[:, 0]


def _score(columns: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A weighted sum with a variance of 1."""
    return _scaled(weighted_sum(columns, generator))


def _groups(columns: np.ndarray, count: int, generator: np.random.Generator) -> list[np.ndarray]:
    """The columns, dealt at random into ``count`` groups of nearly equal size."""
    order = generator.permutation(columns.shape[1])
    return [columns[:, members] for members in np.array_split(order, count)]


def _logistic(values: np.ndarray) -> np.ndarray:
    """An S-curve from 0 to 1, written so that it cannot overflow."""
    return (1 + np.tanh(values / 2)) / 2


def _total(columns: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A weighted mean of positive amounts, each of which rises with one column."""
    amounts = np.logaddexp(0, columns)
    weights = generator.uniform(0.7, 1.3, columns.shape[1])
    return np.average(amounts, axis=1, weights=weights)


def _all_present(columns: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """High only where every column is on its side of risk, which for a skewed column is the long tail."""
    skewness = np.mean(columns**3, axis=0)
    random_sides = generator.choice([-1, 1], columns.shape[1])
    sides = np.where(np.abs(skewness) > 1, np.sign(skewness), random_sides)
    presence = _logistic(2 * sides * columns)
    return _scaled(presence.prod(axis=1))


def event_counts(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """A count of events, where half of the features set who is at risk and the rest set how often."""
    risk_columns, frequency_columns = _groups(columns, 2, generator)
    at_risk = _logistic(2 * _score(risk_columns, generator))
    frequency = np.logaddexp(0, 1 + 1.5 * _score(frequency_columns, generator))
    rate = at_risk * frequency
    # Poisson noise has the variance of its mean, so the length of observation sets the share explained.
    duration = strength / (1 - strength) * rate.mean() / rate.var()
    return generator.poisson(duration * rate).astype(float)


def survival_time(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """The time to an event whose hazard the features multiply, cut off at the end of the study."""
    # Extreme values are damped, or a few rows would hold most of the variance of the risk.
    risk = _score(np.tanh(columns / 2), generator)
    luck = _scaled(np.log(generator.exponential(size=len(columns))))
    log_time = np.sqrt(1 - strength) * luck - np.sqrt(strength) * risk
    time = np.exp(0.5 * log_time)
    end_of_study = np.quantile(time, generator.uniform(0.6, 0.85))
    return np.minimum(time, end_of_study)


def bottleneck(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """The lowest of two or three supplies, each a sum of its own features, as one nutrient limits a crop."""
    count = 2 if columns.shape[1] < 6 else 3
    # Extreme values are damped, or one skewed column would decide alone which supply is short.
    damped = np.tanh(columns / 2)
    supplies = [_score(group, generator) for group in _groups(damped, count, generator)]
    # The minimum is a little rounded, so that a supply that is never the lowest still has an effect.
    lowest = -np.logaddexp.reduce(-1.5 * np.array(supplies), axis=0)
    return noisy(lowest, strength, generator)


def subgroups(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """A third of the features split the rows into two groups, in which the rest have unrelated weights."""
    splitting_columns, *other_groups = _groups(columns, 3, generator)
    acting_columns = np.hstack(other_groups)
    membership = _logistic(4 * _score(splitting_columns, generator))
    first_response = 1 + _score(acting_columns, generator)
    second_response = _score(acting_columns, generator)
    response = membership * first_response + (1 - membership) * second_response
    return noisy(response, strength, generator)


def joint_causes(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """Whether a disease occurs, when each of its causes needs two or three features to act together."""
    count = int(np.ceil(columns.shape[1] / 3))
    causes = [_all_present(group, generator) for group in _groups(columns, count, generator)]
    strongest = np.logaddexp.reduce(causes, axis=0)
    hidden = noisy(strongest, strength, generator)
    threshold = np.quantile(hidden, generator.uniform(0.6, 0.85))
    return (hidden > threshold).astype(int)


def ratio_grades(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """Four ordered grades, each rarer than the last, of the ratio between two totals of features."""
    upper_columns, lower_columns = _groups(columns, 2, generator)
    ratio = _total(upper_columns, generator) / _total(lower_columns, generator)
    hidden = noisy(ratio, strength, generator)
    limits = np.quantile(hidden, [0.45, 0.72, 0.9])
    return np.digitize(hidden, limits).astype(int)


UNSEEN_SHAPES = [event_counts, survival_time, bottleneck, subgroups, joint_causes, ratio_grades]
