"""A Bayesian ridge regression that tells how much evidence there is for further terms."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from subsetlab.selectors.discoveries.terms import Outcome, waves

#: At least this share of the target counts as noise, or a nearly exact fit would take its own flaws for effects.
LEAST_NOISE = 0.02
_BATCH_CELLS, _MOST_BLOCKS = 500_000, 4


class Model:
    """The outputs have the covariance V = I + T'T / n_outputs over the rows, for the terms T.

    Its inverse is kept as I - W'diag(signs)W, so that terms are added or taken out by appending a block to W.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        #: The blocks of W, each with its rows' signs. A model shares them with those that are made from it.
        self._blocks: list[tuple[np.ndarray, np.ndarray]] = []
        self._parent: Model | None = None
        self._known: dict[Hashable, np.ndarray] = {}
        self._penalty = len(outcome.outputs)
        self.residuals = outcome.outputs
        self.leverages = np.zeros(outcome.outputs.shape[1])

    def unexplained(self, rows: np.ndarray) -> np.ndarray:
        """What the model's terms leave of these rows."""
        if len(self._blocks) > _MOST_BLOCKS:  # one product of matrices is much faster than many thin ones
            blocks, signs = zip(*self._blocks[:-1], strict=True)
            self._blocks = [(np.vstack(blocks), np.concatenate(signs)), self._blocks[-1]]
        left = rows.copy()
        for block, sign in self._blocks:
            left -= sign * (rows @ block.T) @ block
        return left

    def plus(self, terms: np.ndarray, sign: int = 1) -> "Model":
        """With these terms too or, for a ``sign`` of -1, without them."""
        left = self.unexplained(terms)
        triangle = np.linalg.cholesky(self._penalty * np.eye(len(terms)) + sign * terms @ left.T)
        block = np.linalg.inv(triangle) @ left
        model = Model(self.outcome)
        model._parent, model._blocks = self, [*self._blocks, (block, np.full(len(block), sign))]
        model.residuals = self.residuals - sign * (self.outcome.outputs @ block.T) @ block
        model.leverages = self.leverages + sign * np.einsum("ti,ti->i", block, block)
        return model

    @cached_property
    def whitening(self) -> np.ndarray:
        """Turns residuals into uncorrelated ones of about unit length."""
        floor = LEAST_NOISE * self.outcome.n_rows * np.eye(self._penalty)
        return np.linalg.inv(np.linalg.cholesky(self.residuals @ self.outcome.outputs.T + floor))

    def evidence(self, blocks: list[np.ndarray], names: Sequence[Hashable] = ()) -> np.ndarray:
        """The log Bayes factor for adding each block of terms, with the noise's covariance integrated out.

        Blocks with ``names`` are remembered, so that a model that is made from this one needs little time for them.
        """
        whitened = self.whitening @ self.residuals
        evidence = np.empty(len(blocks))
        for places, batch in _batches(blocks):
            gram = self._grams(batch, [names[place] for place in places] if names else [])
            evidence[places] = self._log_bayes_factors(gram, _products(batch, whitened))
        return evidence

    def pair_evidence(self, terms: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The same for pairs of single terms. ``pairs`` has a row of two places for each."""
        gram = terms @ self.unexplained(terms).T
        scores = terms @ (self.whitening @ self.residuals).T
        return self._log_bayes_factors(gram[pairs[:, :, None], pairs[:, None, :]], scores[pairs])

    def _log_bayes_factors(self, grams: np.ndarray, scores: np.ndarray) -> np.ndarray:
        precision = np.eye(grams.shape[1]) + grams / self._penalty
        log_determinant = np.linalg.slogdet(precision)[1]
        fit = log_determinant - np.linalg.slogdet(precision - scores @ scores.mT / self._penalty)[1]
        return ((self.outcome.n_rows - 1) * fit - self._penalty * log_determinant) / 2

    def _grams(self, batch: np.ndarray, names: list[Hashable]) -> np.ndarray:
        """For each block of terms T in the batch, T inverse(V) T'."""
        if self._parent is None:
            return batch @ batch.mT
        new = [place for place, name in enumerate(names) if name not in self._known]
        if 0 < len(new) < len(names):
            self._grams(batch[new], [names[place] for place in new])
        if len(new) < len(names):
            return np.stack([self._known[name] for name in names])
        block, sign = self._blocks[-1]
        shared = _products(batch, block)
        grams = self._parent._grams(batch, names) - sign * shared @ shared.mT
        self._known.update(zip(names, grams, strict=False))
        return grams

    def fit(self, terms: np.ndarray) -> "Fit":
        left = self.unexplained(terms)
        covariance = np.linalg.inv(self._penalty * np.eye(len(terms)) + terms @ left.T)
        return Fit(terms, left, self.whitening @ self.residuals @ terms.T @ covariance, covariance)


class Fit(NamedTuple):
    """Further terms, what a model leaves of them, their weights for each output, and the weights' covariance."""

    terms: np.ndarray
    left: np.ndarray
    weights: np.ndarray
    covariance: np.ndarray


def _products(batch: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``batch @ rows.T`` as one product of matrices, which is much faster than one for each block."""
    return (batch.reshape(-1, batch.shape[2]) @ rows.T).reshape(*batch.shape[:2], len(rows))


def _batches(blocks: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The places of blocks of equal width, and those blocks as one array."""
    widths = np.array([len(block) for block in blocks])
    for width in np.unique(widths):
        places = np.flatnonzero(widths == width)
        step = max(1, _BATCH_CELLS // blocks[places[0]].size)
        for start in range(0, len(places), step):
            batch = places[start : start + step]
            yield batch, np.stack([blocks[place] for place in batch])


def variances(effect: np.ndarray, residuals: np.ndarray, model: Model) -> tuple[float, float]:
    """Of the sum of ``effect * residuals``: for equally noisy, independent rows, and robustly over the groups."""
    leverages = model.leverages
    freedom = max(model.outcome.n_rows - leverages.sum(), 1)
    usual = np.sum(effect @ effect.T * (residuals @ residuals.T)) / freedom
    products = np.sum(effect * residuals, axis=0) / np.sqrt(1 - leverages)
    return max(usual, 1e-300), np.sum((model.outcome.members @ products) ** 2)


def link_terms(model: Model) -> np.ndarray:
    """Bends of what a model predicts.

    A probability levels off at 0 and 1, and so can an amount. Other columns would look needed if they made up for that.
    """
    outcome = model.outcome
    index = outcome.outputs - model.residuals
    if outcome.classes is None:
        bends = 0.2 * waves(stats.rankdata(index[0]), np.arange(1, 5))
    else:
        slopes = outcome.classes @ outcome.plain.T / index.shape[1]
        fitted = outcome.classes.mean(axis=1)[:, None] + slopes @ index
        bends = 2 * np.vstack([special.softmax(sharpness * fitted, axis=0)[1:] for sharpness in (3, 6, 12)])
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
