"""Tests of differences across datasets, each of which counts as one observation."""

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.basics.estimates import estimate, read_interval


def across_datasets(leads: pd.DataFrame, margin: float = 0.0, tie: float = 0.0) -> pd.DataFrame:
    """Test one family of comparisons, with the dataset as the unit.

    Parameters
    ----------
    leads : DataFrame of shape (n_datasets, n_comparisons)
        Each comparison's mean paired difference on each dataset; NaN where it was not run.
    margin : float, default=0
        As in ``read_interval``.
    tie : float, default=0
        A difference no larger than this counts as neither a win nor a loss.

    Returns
    -------
    DataFrame
        For each comparison: ``mean``, ``low``, ``high``, ``wins``, ``ties``, ``losses``, ``p`` of Wilcoxon's
        two-sided signed-rank test, ``p_holm`` after Holm's correction for the family, and the interval's
        ``verdict``. With n datasets whose difference is not zero, ``p`` is never below 2 / 2ⁿ.
    """
    tested = {}
    for name, column in leads.items():
        values = column.dropna().astype(float).round(12)  # so that rounding breaks no tie
        lead = estimate(values)
        tested[name] = {
            **vars(lead),
            "wins": int((values > tie).sum()),
            "ties": int((values.abs() <= tie).sum()),
            "losses": int((values < -tie).sum()),
            "p": _signed_rank_p(values),
            "verdict": read_interval(lead, margin),
        }
    table = pd.DataFrame.from_dict(tested, orient="index").rename_axis(leads.columns.name)
    table.insert(len(table.columns) - 1, "p_holm", _holm(table["p"]))
    return table


def _holm(p: pd.Series) -> pd.Series:
    """statsmodels has this, but collects garbage at each call, which takes a chapter many seconds."""
    ascending = p.sort_values()
    n_remaining = np.arange(len(p), 0, -1)
    return (ascending * n_remaining).cummax().clip(upper=1)


def _signed_rank_p(leads: pd.Series) -> float:
    """Wilcoxon's test ignores zeros, but scipy counts them when it chooses between the exact and the normal p."""
    nonzero = leads[leads != 0]
    return float(stats.wilcoxon(nonzero).pvalue) if len(nonzero) else 1.0


def friedman(scores: pd.DataFrame) -> tuple[pd.Series, float, pd.DataFrame]:
    """Mean ranks (1 is best), Friedman's p and Nemenyi's pairwise p, for datasets by methods; higher is better."""
    import scikit_posthocs

    ranks = scores.rank(axis=1, ascending=False).mean()
    return (
        ranks,
        float(stats.friedmanchisquare(*scores.T.to_numpy()).pvalue),
        scikit_posthocs.posthoc_nemenyi_friedman(scores),
    )
