"""Multi-label selection by a criterion that scales to many labels."""

from typing import Any

import numpy as np
from scipy.special import entr

from subsetlab.basics.targets import label_matrix
from subsetlab.selectors.base import Ranker, stepwise_order
from subsetlab.selectors.multilabel.information import binarize, pair_counts, shannon_information


class SCLS(Ranker):
    """The scalable criterion for a large label set (Lee and Kim, 2017). Needs labels.

    Each pick f has the highest ``Σₗ I(f;l) · (1 - Σₛ I(f;s) / H(f))``, over the labels l and the features s picked
    before. So a feature loses the share of its relevance that earlier picks hold of its entropy. A feature is cut
    into two bins at its median. Once those shares sum to over one for every feature, the criterion favours features
    of little relevance, so it suits small subsets best.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many features to keep. Half of them if None.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import SCLS
    >>> bits = np.array([[row >> bit & 1 for bit in range(2)] for row in range(4)])
    >>> SCLS(2).fit(bits[:, [0, 0, 1]], bits).order_.tolist()
    [0, 2, 1]
    """

    uses_labels = True
    nested = True

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        features = binarize(X)
        relevance = shannon_information(pair_counts(features, label_matrix(y))).sum(axis=1)
        shares = features.mean(axis=0)
        entropies = entr(shares) + entr(1 - shares)

        def redundancy(pick: int) -> np.ndarray:
            shared = shannon_information(pair_counts(features, features[:, [pick]]))
            return relevance * shared[:, 0] / entropies

        return stepwise_order(relevance, size, redundancy, average=False)
