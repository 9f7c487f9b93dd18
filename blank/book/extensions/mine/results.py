"""What reads the stored numbers, for the chapter and the claims alike."""

import pandas as pd

from subsetlab.chapter import Lead, Results, lead_over, summarize

METHOD = "mine.experiment:Spread"
RESULTS = Results("mine")


def accuracy_by_size() -> pd.DataFrame:
    """The mean over the seeds, with its interval. That is widened, as all seeds split the same rows."""
    scores = RESULTS.table("scores")
    return summarize(scores, "accuracy", ["dataset", "selector", "size"], test_share="test_share")


def lead_over_random() -> Lead:
    """Paired by seed and size."""
    return lead_over(RESULTS.table("scores"), baseline="random")
