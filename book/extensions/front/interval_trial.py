"""How often do our intervals hold the truth? A small world in which the truth is known.

Two equally frequent classes are Gaussian clouds. Two "selectors" each keep a fixed set of features, and a
nearest-class-mean rule judges them. The true lead of the first is its mean advantage over endless new tables.
"""

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.chapter import estimate

ROWS = 200
#: Half the distance between the class means, along each feature.
SIGNAL = np.array([0.6, 0.4, 0.3, 0.1, 0.5, 0.3, 0.2, 0.0])
SUBSETS = (slice(0, 4), slice(4, 8))


def draw_tables(count: int, generator: np.random.Generator) -> np.ndarray:
    """Tables of shape (count, class, row, feature). The first class has the negative mean."""
    noise = generator.normal(size=(count, 2, ROWS // 2, len(SIGNAL)))
    return noise + np.array([-SIGNAL, SIGNAL])[:, None, :]


def fit_rules(training: np.ndarray, subset: slice) -> tuple[np.ndarray, np.ndarray]:
    """For each table, the direction between the class means, and the threshold halfway along it."""
    means = training[..., subset].mean(axis=2)
    direction = means[:, 1] - means[:, 0]
    threshold = np.sum(direction * means.mean(axis=1), axis=1)
    return direction, threshold


def true_lead(test_share: float, generator: np.random.Generator) -> float:
    """A linear rule's accuracy on Gaussian classes has a formula, which is averaged over many training sets."""
    test_rows = round(test_share * ROWS / 2)
    training = draw_tables(4000, generator)[:, :, test_rows:]
    accuracies = []
    for subset in SUBSETS:
        direction, threshold = fit_rules(training, subset)
        center = direction @ SIGNAL[subset]
        spread = np.linalg.norm(direction, axis=1)
        by_class = stats.norm.cdf([(center - threshold) / spread, (center + threshold) / spread])
        accuracies.append(by_class.mean())
    return accuracies[0] - accuracies[1]


def measured_leads(tables: np.ndarray, test_share: float, generator: np.random.Generator) -> np.ndarray:
    """The first subset's lead on one stratified split of each table."""
    test_rows = round(test_share * ROWS / 2)
    shuffled = tables[:, :, generator.permutation(ROWS // 2)]
    test, training = shuffled[:, :, :test_rows], shuffled[:, :, test_rows:]
    accuracies = []
    for subset in SUBSETS:
        direction, threshold = fit_rules(training, subset)
        scores = np.einsum("tcrf,tf->tcr", test[..., subset], direction)
        says_second = scores > threshold[:, None, None]
        is_right = says_second == np.array([False, True])[:, None]
        accuracies.append(is_right.mean(axis=(1, 2)))
    return accuracies[0] - accuracies[1]


def coverage(splits: int, test_share: float, studies: int = 500, seed: int = 0) -> pd.Series:
    """The share of simulated studies whose 95% interval holds the true lead, for three kinds of interval."""
    generator = np.random.default_rng(seed)
    truth = true_lead(test_share, generator)
    tables = draw_tables(studies, generator)
    shared, fresh = [], []
    for _ in range(splits):
        shared.append(measured_leads(tables, test_share, generator))
        fresh.append(measured_leads(draw_tables(studies, generator), test_share, generator))

    def share_covered(leads: list[np.ndarray], correction: float) -> float:
        intervals = [estimate(study, test_share=correction) for study in np.transpose(leads)]
        return np.mean([interval.low <= truth <= interval.high for interval in intervals])

    shares = {
        "one table, usual interval": share_covered(shared, 0.0),
        "one table, corrected": share_covered(shared, test_share),
        "fresh tables, usual interval": share_covered(fresh, 0.0),
    }
    return pd.Series(shares)
