"""Scores of predicted label probabilities. They are kept by row, so that rows can be resampled."""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.utils import check_array

from subsetlab.basics.targets import label_matrix


def _checked(Y: Any, probabilities: Any) -> tuple[np.ndarray, np.ndarray]:
    Y, probabilities = label_matrix(Y), check_array(probabilities, input_name="probabilities")
    if Y.shape != probabilities.shape:
        raise ValueError(f"The labels have the shape {Y.shape}, but the probabilities {probabilities.shape}.")
    return Y, probabilities


def row_scores(Y: Any, probabilities: Any) -> dict[str, np.ndarray]:
    """Five scores for each row. The four that rank are NaN for a row with no label or with every label.

    Tied labels all get the worst of their ranks, as in scikit-learn; one-error takes the first of them.
    """
    Y, probabilities = _checked(Y, probabilities)
    positives = Y.sum(axis=1)
    ranks = rankdata(-probabilities, "max", axis=1)
    ranks_among_true = rankdata(np.where(Y, -probabilities, np.inf), "max", axis=1)
    pairs = positives * (Y.shape[1] - positives)
    ranking = {
        "one_error": ~Y[np.arange(len(Y)), probabilities.argmax(axis=1)],
        "coverage": (ranks * Y).max(axis=1) - 1,
        "ranking_loss": ((ranks - ranks_among_true) * Y).sum(axis=1) / np.maximum(pairs, 1),
        "average_precision": (ranks_among_true / ranks * Y).sum(axis=1) / np.maximum(positives, 1),
    }
    hamming = {"hamming_loss": ((probabilities > 0.5) != Y).mean(axis=1)}
    return hamming | {name: np.where(pairs > 0, values, np.nan) for name, values in ranking.items()}


def scores(Y: Any, probabilities: Any) -> dict[str, float]:
    """Hamming loss, one-error, coverage, ranking loss, average precision, and micro and macro F1.

    A label is predicted above a probability of one half. A label that is neither present nor predicted
    has an F1 of 0.

    Examples
    --------
    >>> from subsetlab.multilabel import scores
    >>> scores([[1, 0, 0]], [[0.2, 0.1, 0.9]])["average_precision"]
    0.5
    """
    Y, probabilities = _checked(Y, probabilities)
    known = {name: values[~np.isnan(values)] for name, values in row_scores(Y, probabilities).items()}
    predicted = probabilities > 0.5
    # F1 is twice the true positives, over the predicted and the present together.
    hits, totals = 2 * (predicted & Y).sum(axis=0), predicted.sum(axis=0) + Y.sum(axis=0)
    means = {name: float(values.mean()) if len(values) else float("nan") for name, values in known.items()}
    micro, macro = hits.sum() / max(totals.sum(), 1), np.mean(hits / np.maximum(totals, 1))
    return means | {"micro_f1": float(micro), "macro_f1": float(macro)}
