"""The benchmark's judge "boosting": gradient-boosted trees by LightGBM."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from subsetlab.judges.loading import import_lightgbm
from subsetlab.multilabel.base import LabelClassifier

#: LightGBM's settings for every boosted judge. With its defaults, a leaf needs 20 rows and a bin 3, so a table of
#: 40 rows gets hardly a split. The last four make a fit quiet, and the same on every machine.
SMALL_TREES: dict[str, Any] = {
    "min_child_samples": 5,
    "min_data_in_bin": 1,
    "max_bin": 63,
    "reg_lambda": 1.0,
    "n_jobs": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
# Half of LightGBM's default rounds, with a larger step and smaller trees, as befits a few thousand rows.
_ONE_TARGET = SMALL_TREES | {"n_estimators": 50, "learning_rate": 0.15, "num_leaves": 8}


def lightgbm_classifier() -> Any:
    return import_lightgbm().LGBMClassifier(**_ONE_TARGET)


def lightgbm_regressor() -> Any:
    return import_lightgbm().LGBMRegressor(**_ONE_TARGET)


class LabelBoosting(LabelClassifier):
    """A LightGBM classifier for each label. The columns are binned once for all, as there may be hundreds.

    A label with too few rows to fill a leaf is given its share of the training rows.
    """

    def __init__(self, n_estimators: int = 20, learning_rate: float = 0.2, num_leaves: int = 6) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves

    def fit(self, X: Any, y: Any) -> "LabelBoosting":
        """``y`` is a label matrix of shape (n_samples, n_labels)."""
        lightgbm = import_lightgbm()
        X, Y = self._training_data(X, y)
        settings = SMALL_TREES | {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
        }
        binned = lightgbm.Dataset(X, Y[:, 0], params=settings).construct()
        rarer_rows = np.minimum(Y.sum(axis=0), len(Y) - Y.sum(axis=0))
        self.shares_ = Y.mean(axis=0)
        self.boosters_ = {}
        for label in np.flatnonzero(rarer_rows >= SMALL_TREES["min_child_samples"]):
            binned.set_label(Y[:, label].astype(float))
            booster = lightgbm.Booster(settings, binned)
            for _ in range(self.n_estimators):
                booster.update()
            self.boosters_[label] = booster
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each label's probability, of shape (n_samples, n_labels)."""
        check_is_fitted(self, "boosters_")
        X = self._dense(X, reset=False)
        probabilities = np.tile(self.shares_, (len(X), 1))
        for label, booster in self.boosters_.items():
            probabilities[:, label] = booster.predict(X, num_threads=1)
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """1 where the probability is above one half."""
        return (self.predict_proba(X) > 0.5).astype(int)
