"""Ways to make a target from a few columns, so that it is known which columns are needed.

A shape takes the standardised planted columns, the strength, and a random generator. The strength is the share of the
target's variance that the columns explain, before the target is cut into classes or bent. ``Discoveries`` was
designed on the shapes in this file.
"""

import numpy as np

from subsetlab.template import standardize


def weighted_sum(parts: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Of the standardised columns, with random signs, and weights between 0.5 and 1.5."""
    count = parts.shape[1]
    weights = generator.uniform(0.5, 1.5, count) * generator.choice([-1, 1], count)
    return standardize(parts) @ weights


def noisy(signal: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """The signal and Gaussian noise, with a variance of 1 in all, of which the signal has the share ``strength``."""
    scaled = standardize(signal[:, None])[:, 0]
    return np.sqrt(strength) * scaled + np.sqrt(1 - strength) * generator.standard_normal(len(signal))


def _or_straight(parts: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A bend or a step can make a column of few values constant. It then acts in a straight line."""
    has_two_values = np.array([len(np.unique(column)) == 2 for column in columns.T])
    is_nearly_constant = parts.std(axis=0) < 0.05
    return np.where(has_two_values | is_nearly_constant, columns, parts)


def straight(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """A weighted sum of the features."""
    return noisy(weighted_sum(columns, generator), strength, generator)


def bent(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """A sum of a square, an absolute value, an S-curve or a sine of each feature."""
    bends = [np.square, np.abs, lambda values: np.tanh(2 * values), lambda values: np.sin(2 * values)]
    parts = np.column_stack([bends[generator.integers(len(bends))](column) for column in columns.T])
    return straight(_or_straight(parts, columns), strength, generator)


def steps(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """A sum of one step for each feature, at a random height."""
    heights = [np.quantile(column, generator.uniform(0.15, 0.85)) for column in columns.T]
    parts = (columns > heights).astype(float)
    return straight(_or_straight(parts, columns), strength, generator)


def interactions(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """A sum of products of two features. The first of each two also acts alone."""
    firsts, seconds = columns[:, 0::2], columns[:, 1::2]
    products = firsts[:, : seconds.shape[1]] * seconds
    return straight(np.hstack([firsts, products]), strength, generator)


def skewed(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """The exponential of a weighted sum, as prices and concentrations often are."""
    return np.exp(straight(columns, strength, generator))


def two_classes(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """Whether a weighted sum is high, which it is in 15% to 50% of the rows."""
    hidden = straight(columns, strength, generator)
    return (hidden > np.quantile(hidden, generator.uniform(0.5, 0.85))).astype(int)


def four_classes(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """Which of four weighted sums is highest."""
    hidden = [straight(columns, strength, generator) for _ in range(4)]
    return np.argmax(hidden, axis=0)


def nothing(columns: np.ndarray, strength: float, generator: np.random.Generator) -> np.ndarray:
    """Pure noise, for which every pick is false."""
    return generator.standard_normal(len(columns))


MET_SHAPES = [straight, bent, steps, interactions, skewed, two_classes, four_classes]
