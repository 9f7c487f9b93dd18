"""Score subsets by k-means, as papers on selection without labels do: on held-out rows, or on all rows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from subsetlab.basics.tasks import Task
from subsetlab.datasets import Dataset
from subsetlab.protocols.benchmark import BenchmarkSettings
from subsetlab.protocols.folds import BenchmarkSplit
from subsetlab.protocols.scoring import clustering_scores
from subsetlab.protocols.settings import Tables
from subsetlab.protocols.splits import Split, impute

#: The measures' columns, and their names for a reader.
CLUSTERING = {"kmeans_accuracy": "k-means accuracy", "nmi": "NMI"}


def cluster_test_rows(part: Split, seed: int) -> dict[str, float]:
    """Features are standardised by the training rows, or the one in the largest unit would make the clusters."""
    if not part.X.shape[1]:
        return clustering_scores(np.zeros((len(part.y_test), 1)), part.y_test, seed)
    return clustering_scores(StandardScaler().fit(part.X).transform(part.X_test), part.y_test, seed)


class AllRowsSettings(BenchmarkSettings):
    """The protocol of the template ``all_rows``: select on the benchmark's sample of rows, and cluster those same rows.

    Nothing is held out, so its scores are optimistic. They serve to compare with papers that work this way.
    ``scores`` is as in ``BenchmarkSettings``, with ``kmeans_accuracy`` and ``nmi`` in place of the judges.
    """

    task: Any = Task.UNLABELLED
    judges: list[str] = []

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        folds = self.folds_of(data, seed)
        X = impute(data.X[np.ix_(folds.rows, folds.columns)])
        return [BenchmarkSplit(X, folds.y, X, folds.y, folds=folds)]

    def _judge(self, part: Split, seed: int) -> dict[str, float]:
        scores = cluster_test_rows(part, seed)
        return {"score": scores["nmi"]} | scores

    def finish(self, tables: Tables, data: Dataset) -> Tables:
        """A single split has no stability, and no folds to describe. A method that was stopped has empty scores."""
        columns = pd.Index([*tables["scores"], *CLUSTERING]).unique()
        return tables | {"scores": tables["scores"].reindex(columns=columns)}
