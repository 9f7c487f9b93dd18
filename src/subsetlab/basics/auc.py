"""The area under the ROC curve, without scikit-learn's checks of the input, which take longer than a small model."""

import numpy as np


def mean_auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """The area under the ROC curve, averaged over the columns of ``truth`` that have both 0 and 1; NaN if none has.

    Unlike scikit-learn's, it has an answer when a rare class is absent from a fold.
    """
    areas = []
    for is_positive, column in zip(truth.T.astype(bool), scores.T, strict=True):
        positives, negatives = column[is_positive], np.sort(column[~is_positive])
        if len(positives) and len(negatives):
            beaten = np.searchsorted(negatives, positives, "left")
            beaten_or_tied = np.searchsorted(negatives, positives, "right")
            # Whole numbers up to the one division, so that equal areas are equal floats.
            areas.append((beaten + beaten_or_tied).sum() / (2 * len(positives) * len(negatives)))
    return float(np.mean(areas)) if areas else np.nan
