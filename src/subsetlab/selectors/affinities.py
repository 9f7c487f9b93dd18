"""From distances between rows to t-SNE's joint probabilities, and the KL divergence from them."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from subsetlab.compiled.tsne import conditional_probabilities, cross_entropy

_BLOCK = 256


def joint_probabilities(
    squared: Callable[[slice], np.ndarray], n_rows: int, perplexity: float
) -> sparse.csr_array:
    """``(p(j|i) + p(i|j)) / 2n``; ``squared(rows)`` gives a block of squared distances, so none is n x n."""
    blocks = []
    for start in range(0, n_rows, _BLOCK):
        block = conditional_probabilities(squared(slice(start, start + _BLOCK)), start, perplexity)
        blocks.append(sparse.csr_array(block))
    conditional = sparse.vstack(blocks, format="csr")
    return (conditional + conditional.T) / (2 * conditional.sum())


class Divergence:
    """``KL(P‖Q)`` of an embedding, with its gradient; Q is Student's t. No temporary is n x n."""

    def __init__(self, joint: sparse.csr_array) -> None:
        self._upper = sparse.triu(joint, 1, format="csr")
        self._entropy = -2 * np.sum(self._upper.data * np.log(self._upper.data))

    def __call__(self, embedding: np.ndarray) -> tuple[float, np.ndarray]:
        upper = self._upper
        loss, gradient = cross_entropy(
            np.ascontiguousarray(embedding), upper.indptr, upper.indices, upper.data
        )
        return loss - self._entropy, gradient
