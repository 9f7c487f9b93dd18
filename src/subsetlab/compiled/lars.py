"""Least angle regression, compiled: MCFS runs it once for each cluster, and scikit-learn's loop dominated."""

import numpy as np

from subsetlab.basics.ties import TIE
from subsetlab.compiled.cache import kernel


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def least_angle(gram: np.ndarray, correlations: np.ndarray, count: int) -> np.ndarray:
    """Coefficients at the end of the step in which ``count`` columns are active (Efron et al., 2004)."""
    width = len(gram)
    correlations, coefficients, free = correlations.copy(), np.zeros(width), np.ones(width, np.bool_)
    # Row i of `basis` is every column's projection on the i-th orthonormalised active column.
    basis, active = np.empty((count, width)), np.empty(count, np.intp)
    signs, solved, along = np.empty(count), np.empty(count), np.zeros(width)
    residual = np.diag(gram).copy()
    # Of equal columns the first enters, here and below.
    level = np.abs(correlations).max()
    entering = int(np.argmax(np.abs(correlations) >= level * (1 - TIE)))
    floor = 1e-10 * level
    for size in range(count):
        if entering < 0 or level <= floor:
            break
        active[size], signs[size], free[entering] = entering, np.sign(correlations[entering]), False
        row, known = basis[size], signs[size]
        row[:] = gram[entering]
        for earlier in range(size):
            overlap = basis[earlier, entering]
            known -= overlap * solved[earlier]
            for column in range(width):
                row[column] -= overlap * basis[earlier, column]
        pivot = np.sqrt(residual[entering])
        solved[size] = known / pivot
        for column in range(width):
            row[column] /= pivot
            residual[column] -= row[column] ** 2
            along[column] += solved[size] * row[column]

        # Every active correlation falls at rate 1; go until a free column's catches up.
        step, entering, tie = level, -1, TIE * level
        for column in range(width):
            if free[column] and residual[column] > 1e-10 * gram[column, column]:
                for sign in (1.0, -1.0):
                    gap, rate = max(level - sign * correlations[column], 0.0), 1 - sign * along[column]
                    if gap < (step - tie) * rate and rate > TIE and step > tie:
                        step, entering = gap / rate, column
        direction = solved[: size + 1].copy()
        for place in range(size, -1, -1):
            for later in range(place + 1, size + 1):
                direction[place] -= basis[place, active[later]] * direction[later]
            direction[place] /= basis[place, active[place]]
            coefficients[active[place]] += step * direction[place]
        for column in range(width):
            correlations[column] -= step * along[column]
        level -= step
    return coefficients
