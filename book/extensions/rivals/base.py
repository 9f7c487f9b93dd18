"""What the rivals with labels share: their arguments, their target, and the screen for wide tables."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from subsetlab.selectors import Ranker
from subsetlab.template import Target, descending, standardize


class Rival(Ranker):
    """``regression`` says that the target is a number, for the rivals that serve both tasks."""

    uses_labels = True
    nested = True

    def __init__(
        self, n_features_to_select: int | None = None, *, regression: bool = False, random_state: Any = 0
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.regression = regression
        self.random_state = random_state


def read_target(y: Any, regression: bool) -> Target:
    """Class codes, or a standardised number, so that no penalty depends on the target's unit."""
    if not regression:
        return Target.of_classes(y)
    return Target.of_number(standardize(Target.of_number(y).outputs))


def five_bins(values: np.ndarray) -> np.ndarray:
    return (5 * (rankdata(values, axis=0) - 0.5) / len(values)).astype(int)


def as_classes(target: Target) -> np.ndarray:
    return target.y if target.classes else five_bins(target.y)


def screen(X: np.ndarray, target: Target, width: int) -> np.ndarray:
    """The ``width`` best columns, best first, in the order of ANOVA, or of the correlation with a number."""
    # A direction of unit length for each class, or one for the number.
    outputs = Target.of_labels(target.y).outputs if target.classes else target.outputs
    lengths = np.linalg.norm(outputs, axis=0)
    products = standardize(X).T @ outputs / np.where(lengths > 0, lengths, 1)
    return descending(np.sum(products**2, axis=1))[:width]


def completed(head: Any, X: np.ndarray) -> np.ndarray:
    """A method's picks, then the other columns as they stand in the table."""
    head = np.asarray(head, dtype=int)
    return np.concatenate([head, np.setdiff1d(np.arange(X.shape[1]), head)])
