"""A bootstrap of the test rows. Every method gets the same resamples, so that differences can be paired."""

from functools import lru_cache

import numpy as np
import pandas as pd

from subsetlab.multilabel import row_scores
from subsetlab.protocols.settings import Tables

RESAMPLES = 1000
_PAPER_METRICS = ["hamming_loss", "one_error", "ranking_loss", "average_precision"]


def resample_scores(Y: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
    """The paper's four metrics on each resample of the rows."""
    by_row = pd.DataFrame(row_scores(Y, probabilities))[_PAPER_METRICS]
    weights = _times_drawn(len(Y))
    totals = weights @ by_row.fillna(0).to_numpy()
    # A row with no label or with every label cannot be ranked, and does not count.
    counts = weights @ by_row.notna().to_numpy(float)
    means = pd.DataFrame(totals / np.maximum(counts, 1), columns=_PAPER_METRICS)
    return means.rename_axis("resample").reset_index()


@lru_cache(maxsize=1)
def _times_drawn(n_rows: int) -> np.ndarray:
    """How often each row is drawn in each resample."""
    generator = np.random.default_rng(0)
    draws = (generator.integers(n_rows, size=n_rows) for _ in range(RESAMPLES))
    return np.array([np.bincount(rows, minlength=n_rows) for rows in draws], float)


def bootstrap_tables(resamples: pd.DataFrame, stored: int) -> Tables:
    """``intervals`` of average precision at every size, and the first ``resamples`` at the compared sizes."""
    keys = ["setting", "rule", "size"]
    # Random subsets are drawn several times, and count with their mean.
    means = resamples.groupby([*keys, "resample"], sort=False)[_PAPER_METRICS].mean().reset_index()
    precision = means.groupby(keys, sort=False)["average_precision"]
    intervals = pd.DataFrame({"low": precision.quantile(0.025), "high": precision.quantile(0.975)})
    kept = means[(means["resample"] < stored) & (means["rule"] != "fixed")]
    return {"intervals": intervals.reset_index(), "resamples": kept}
