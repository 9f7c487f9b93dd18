"""How far the subsets that were chosen on different rows agree."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np


def stability(subsets: Sequence[Collection[object]], n_features: int) -> float:
    """How far subsets agree: 1 if they are identical, and 0 on average if they are drawn at random.

    This is the measure of Nogueira, Sechidis and Brown (2018), which for subsets of one size is Kuncheva's
    index. It is NaN for a single subset, and for empty ones.

    Examples
    --------
    >>> from subsetlab.chapter import stability
    >>> stability([{0, 1}, {0, 2}], n_features=4)
    0.0
    """
    counts = Counter(feature for subset in subsets for feature in subset)
    if len(subsets) < 2 or not counts:
        return np.nan
    share = counts.total() / (len(subsets) * n_features)
    if share == 1:
        return 1.0
    frequencies = np.array(list(counts.values())) / len(subsets)
    variances = frequencies * (1 - frequencies) * len(subsets) / (len(subsets) - 1)
    return float(1 - variances.sum() / n_features / (share * (1 - share)))
