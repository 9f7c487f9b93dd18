"""The inner loops of t-SNE: each row's Gaussian neighbourhood, and the divergence with its gradient."""

import numpy as np

from subsetlab.compiled.cache import kernel

# Conditional probabilities below this are dropped. They sum to under 1e-5 a row even at 10,000 rows.
_NEGLIGIBLE = 1e-9


@kernel(error_model="numpy")
def conditional_probabilities(squared: np.ndarray, first_row: int, perplexity: float) -> np.ndarray:
    """Gaussian rows, each as wide as gives it this perplexity, by bisection. Overwrites ``squared``."""
    for index in range(len(squared)):
        row = squared[index]
        row[first_row + index] = np.inf
        row -= row.min()
        # Starting near the answer makes the search the same in any unit.
        rank = min(int(perplexity), len(row) - 2)
        scale = np.partition(row, rank)[rank]
        precision, low, high = 1 / scale if scale > 1e-150 else 1.0, 0.0, np.inf
        for _ in range(100):
            total = weighted = 0.0
            for distance in row:
                if precision * distance < 30:
                    weight = np.exp(-precision * distance)
                    total, weighted = total + weight, weighted + weight * distance
            excess = np.log(total) + precision * weighted / total - np.log(perplexity)
            if abs(excess) < 1e-6:
                break
            low, high = (precision, high) if excess > 0 else (low, precision)
            precision = 2 * precision if high == np.inf else (low + high) / 2
        for other in range(len(row)):
            weight = np.exp(-precision * row[other]) / total if precision * row[other] < 30 else 0.0
            row[other] = weight if weight > _NEGLIGIBLE else 0.0
    return squared


# No fastmath: over a hundred steps, the optimiser magnifies any rounding until features change places.
@kernel(error_model="numpy")
def cross_entropy(
    points: np.ndarray, starts: np.ndarray, others: np.ndarray, joint: np.ndarray
) -> tuple[float, np.ndarray]:
    """``-Σ p log q`` and its gradient in the points. P comes as its upper triangle, in compressed rows."""
    n_rows, width = points.shape
    loss, gradient = 0.0, np.zeros_like(points)
    for row in range(n_rows):  # attraction, along the pairs that P holds
        for place in range(starts[row], starts[row + 1]):
            other, spread = np.uintp(others[place]), 1.0
            for axis in range(width):
                spread += (points[row, axis] - points[other, axis]) ** 2
            loss += 2 * joint[place] * np.log(spread)
            for axis in range(width):
                force = joint[place] / spread * (points[row, axis] - points[other, axis])
                gradient[row, axis] += force
                gradient[other, axis] -= force

    # Repulsion, between all pairs, one cached tile at a time. The extra column of ones sums the weights.
    norms, extended = (points**2).sum(axis=1), np.ones((n_rows, width + 1))
    extended[:, :width] = points
    total, sums = 0.0, np.zeros_like(extended)
    for top in range(0, n_rows, 128):
        for left in range(top, n_rows, 128):
            tile = points[top : top + 128] @ points[left : left + 128].T
            # A sum for each column can use vector instructions, and still adds in a fixed order.
            parts, beside = np.zeros(tile.shape[1]), norms[left : left + 128]
            for row in range(tile.shape[0]):
                own = 1 + norms[top + row]
                for column in range(tile.shape[1]):
                    closeness = 1 / (own + beside[column] - 2 * tile[row, column])
                    parts[column] += closeness
                    tile[row, column] = closeness * closeness
            sums[top : top + 128] += tile @ extended[left : left + 128]
            if left == top:
                total += parts.sum() - tile.shape[0]  # a row is not its own pair
            else:
                total += 2 * parts.sum()
                sums[left : left + 128] += tile.T @ extended[top : top + 128]
    repulsion = sums[:, width:] * points - sums[:, :width]
    return loss + np.log(total), 4 * (gradient - repulsion / total)
