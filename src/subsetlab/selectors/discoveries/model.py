"""A Bayesian ridge regression that tells how much evidence there is for further terms."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import special, stats

from subsetlab.selectors.discoveries.terms import Outcome, waves

#: At least this share of the target counts as noise, or a nearly exact fit would take its own flaws for effects.
_LEAST_NOISE = 0.02
_BATCH_CELLS = 500_000


class Model:
    """The outputs have the covariance V = I + T'T / n_outputs over the rows, for the terms T.

    Its inverse is kept as I - W'diag(signs)W, so that terms are added or taken out by appending rows to W.
    """

    def __init__(
        self, outcome: Outcome, factor: np.ndarray | None = None, signs: np.ndarray | None = None
    ) -> None:
        self.outcome = outcome
        self._factor = outcome.outputs[:0] if factor is None else factor
        self._signs = np.zeros(0) if signs is None else signs
        self._penalty = len(outcome.outputs)

    def unexplained(self, rows: np.ndarray) -> np.ndarray:
        """What the model's terms leave of these rows."""
        return rows - (rows @ self._factor.T * self._signs) @ self._factor

    def plus(self, terms: np.ndarray, sign: int = 1) -> "Model":
        """With these terms too or, for a ``sign`` of -1, without them."""
        left = self.unexplained(terms)
        triangle = np.linalg.cholesky(self._penalty * np.eye(len(terms)) + sign * terms @ left.T)
        factor = np.vstack([self._factor, np.linalg.inv(triangle) @ left])
        return Model(self.outcome, factor, np.append(self._signs, np.full(len(terms), sign)))

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.unexplained(self.outcome.outputs)

    @cached_property
    def whitening(self) -> np.ndarray:
        """Turns residuals into uncorrelated ones of about unit length."""
        floor = _LEAST_NOISE * self.outcome.n_rows * np.eye(self._penalty)
        return np.linalg.inv(np.linalg.cholesky(self.residuals @ self.outcome.outputs.T + floor))

    @property
    def leverages(self) -> np.ndarray:
        return self._signs @ self._factor**2

    def evidence(self, blocks: list[np.ndarray]) -> np.ndarray:
        """The log Bayes factor for adding each block of terms, with the noise's covariance integrated out."""
        known = np.vstack([self._factor, self.whitening @ self.residuals])
        evidence = np.empty(len(blocks))
        for places, batch in _batches(blocks):
            products = (batch.reshape(-1, batch.shape[2]) @ known.T).reshape(*batch.shape[:2], -1)
            shared, scores = np.split(products, [len(self._factor)], axis=2)
            gram = batch @ batch.mT - (shared * self._signs) @ shared.mT
            precision = np.eye(batch.shape[1]) + gram / self._penalty
            size = np.linalg.slogdet(precision)[1]
            fit = size - np.linalg.slogdet(precision - scores @ scores.mT / self._penalty)[1]
            evidence[places] = ((self.outcome.n_rows - 1) * fit - self._penalty * size) / 2
        return evidence

    def estimate(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights of further terms for the whitened outputs, and the covariance of each output's weights."""
        covariance = np.linalg.inv(self._penalty * np.eye(len(terms)) + terms @ self.unexplained(terms).T)
        return self.whitening @ self.residuals @ terms.T @ covariance, covariance


def _batches(blocks: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The places of blocks of equal width, and those blocks as one array."""
    widths = np.array([len(block) for block in blocks])
    for width in np.unique(widths):
        places = np.flatnonzero(widths == width)
        step = max(1, _BATCH_CELLS // blocks[places[0]].size)
        for start in range(0, len(places), step):
            batch = places[start : start + step]
            yield batch, np.stack([blocks[place] for place in batch])


def link_terms(model: Model) -> np.ndarray:
    """Bends of what a model predicts.

    A chance levels off at 0 and 1, and so can an amount. Other columns would look needed if they made up for that.
    """
    outcome = model.outcome
    index = outcome.outputs - model.residuals
    if outcome.classes is None:
        bends = 0.2 * waves(stats.rankdata(index[0]), np.arange(1, 5))
    else:
        slopes = outcome.classes @ outcome.plain.T / index.shape[1]
        chances = outcome.classes.mean(axis=1)[:, None] + slopes @ index
        bends = 2 * np.vstack([special.softmax(sharpness * chances, axis=0)[1:] for sharpness in (3, 6, 12)])
    bends = outcome.decorrelate(bends)
    return bends - bends @ np.linalg.pinv(index) @ index


def marginal_p_values(outcome: Outcome, blocks: list[np.ndarray]) -> np.ndarray:
    """For each block of terms, a test of whether it has anything to do with the target."""
    outputs = outcome.outputs
    p_values = np.empty(len(blocks))
    for places, batch in _batches(blocks):
        gram = batch @ batch.mT
        total = len(outputs) * np.trace(gram, axis1=1, axis2=2)
        # A rare value that meets a rare class varies more than the two do apart.
        variance = np.maximum(total, np.einsum("bti,bti,i->b", batch, batch, np.sum(outputs**2, axis=0)))
        # The statistic is a weighted sum of squares. Taking every weight as the largest errs toward caution.
        largest = np.maximum(np.linalg.eigvalsh(gram)[:, -1], 1e-12)
        statistic = np.sum((batch @ outputs.T) ** 2, axis=(1, 2)) * total / np.maximum(variance, 1e-12)
        p_values[places] = stats.chi2.sf(statistic / largest, np.maximum(total / largest, 1))
    return p_values
