"""The book's closing advice, as code."""

from typing import Any

from subsetlab.basics.tasks import Task
from subsetlab.selectors.base import Selector
from subsetlab.selectors.blend.classes import BlendClasses
from subsetlab.selectors.blend.number import BlendNumber
from subsetlab.selectors.greedy.labels import GreedyLabels
from subsetlab.selectors.greedy.least_squares import GreedyLeastSquares
from subsetlab.selectors.greedy.ranks import GreedyRanks
from subsetlab.selectors.residuals import ResidualCorrelation


def recommend(
    task: str, n_features_to_select: int | None = None, *, hurry: bool = False, random_state: Any = 0
) -> Selector:
    """The selector that the benchmark supports for a task, ready to fit. It keeps sparse input sparse.

    Parameters
    ----------
    task : {"unsupervised", "supervised", "multilabel", "regression", "survival"}
        What is known of each row: nothing, its class, several labels, a number, or a time to an event.
        "classification" is another name for "supervised", and the studies' names "unlabelled", "classes" and
        "number" work too. For "survival", ``y`` has two fields, the event and the time, as in scikit-survival.
    n_features_to_select : int, default=None
        How many features to keep. If None, classes, a number and survival get a small number that scores about as
        well as the best on held-out rows, by the rule of ``subsetlab select``. So does "multilabel" with ``hurry``,
        and otherwise it finds a size of at most 100. "unsupervised" keeps half of the features.
    hurry : bool, default=False
        With labels, take one linear pass. It misses curves, and features that matter only together. The selector
        for survival is one linear pass as it is, so it stays the same.
    random_state : int, default=0
        Seeds the selector.

    Examples
    --------
    >>> from subsetlab.selectors import recommend
    >>> recommend("unsupervised", n_features_to_select=20)
    GreedyRanks(n_features_to_select=20)
    """
    task = Task.read(task)
    size = n_features_to_select
    if task == Task.UNLABELLED:
        return GreedyRanks(size, random_state=random_state)
    if task == Task.SURVIVAL:
        return ResidualCorrelation(size, find_size=size is None)
    if hurry:
        return GreedyLeastSquares(size, regression=task == Task.NUMBER, find_size=size is None)
    if task == Task.MULTILABEL:
        # At a given size, GreedyLabels is only level with the simpler method that it starts from.
        return GreedyLeastSquares(size) if size is not None else GreedyLabels(random_state=random_state)
    if task == Task.NUMBER:
        return BlendNumber(size, find_size=size is None, random_state=random_state)
    return BlendClasses(size, find_size=size is None, random_state=random_state)
