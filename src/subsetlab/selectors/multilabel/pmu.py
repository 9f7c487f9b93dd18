"""Multi-label selection by multivariate mutual information."""

from typing import Any

import numpy as np
from scipy.special import entr

from subsetlab.basics.targets import label_matrix
from subsetlab.selectors.base import Ranker, stepwise_order
from subsetlab.selectors.multilabel.information import binarize, pair_counts, shannon_information


class PMU(Ranker):
    """Multi-label feature selection using multivariate mutual information (Lee and Kim, 2013). Needs labels.

    Each pick f has the highest ``Σₗ I(f;l) - Σₗ<ₗ′ I(f;l;l′) - Σₛ Σₗ I(f;s;l)``, over the labels l and the
    features s picked before. A feature is cut into two bins at its median.

    Parameters
    ----------
    n_features_to_select : int, default=None
        Half of the columns if None.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.selectors import PMU
    >>> bits = np.array([[row >> bit & 1 for bit in range(3)] for row in range(8)])
    >>> PMU().fit(bits[:, [2, 0]], bits[:, [0, 1]]).order_.tolist()
    [1, 0]
    """

    uses_labels = True
    nested = True

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        features, labels = binarize(X), label_matrix(y)
        counts = pair_counts(features, labels)
        information, terms = shannon_information(counts), entr(np.arange(len(X) + 1) / len(X))

        def interaction(third: np.ndarray) -> np.ndarray:
            """I(f;l;third) = I(f;l) - I(f;l | third), for every f and l. Only the rarer side is counted."""
            rows = third if third.sum() <= len(third) / 2 else ~third
            inside, conditional = pair_counts(features[rows], labels[rows]), 0.0
            for part in (inside, counts - inside):
                by_feature = part[[0, 2], :, :1] + part[[1, 3], :, :1]
                by_label = part[[0, 1], :1] + part[[2, 3], :1]
                margins = terms[by_feature].sum(axis=0) + terms[by_label].sum(axis=0)
                conditional = conditional + margins - terms[part].sum(axis=0) - terms[part[:, 0, 0].sum()]
            return information - conditional

        gains = information.sum(axis=1)
        for label in range(labels.shape[1] - 1):
            gains -= interaction(labels[:, label])[:, label + 1 :].sum(axis=1)
        return stepwise_order(
            gains, size, lambda pick: interaction(features[:, pick]).sum(axis=1), average=False
        )
