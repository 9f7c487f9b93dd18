"""A judge for long tables: gradient boosting whose size is tuned inside the training rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import train_test_split

from subsetlab.template import import_lightgbm

_LEAVES = (4, 16, 64)
_MOST_ROUNDS = 1000
#: A fit stops after so many rounds without a gain on the validation rows.
_PATIENCE = 20
_VALIDATION_SHARE = 0.2
#: These make a fit quiet, and the same on every machine.
_REPEATABLE = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbosity": -1}


class TunedBoosting(BaseEstimator):
    """LightGBM with the number of leaves and of rounds that do best on a fifth of the training rows.

    It is then fitted again to all of them. The other settings are LightGBM's defaults, with a slight L2 penalty.
    """

    def __init__(self, *, regression: bool = False, random_state: Any = None) -> None:
        self.regression = regression
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        lightgbm = import_lightgbm()
        if not self.regression:
            self.classes_, y = np.unique(y, return_inverse=True)
        self.n_leaves_, self.n_rounds_ = self._tuned(X, y)
        self.booster_ = lightgbm.train(self._settings(self.n_leaves_), lightgbm.Dataset(X, y), self.n_rounds_)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        probabilities = self.booster_.predict(X, num_threads=1)
        if len(self.classes_) == 2:
            return np.column_stack([1 - probabilities, probabilities])
        return probabilities

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.regression:
            return self.booster_.predict(X, num_threads=1)
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _tuned(self, X: np.ndarray, y: np.ndarray) -> tuple[int, int]:
        """The leaves and the rounds with the lowest log loss, or for a number the lowest squared error."""
        lightgbm = import_lightgbm()
        strata = None if self.regression else y
        X_fit, X_check, y_fit, y_check = train_test_split(
            X, y, test_size=_VALIDATION_SHARE, stratify=strata, random_state=self.random_state
        )
        fitting = lightgbm.Dataset(X_fit, y_fit)
        checking = fitting.create_valid(X_check, y_check)
        losses = {}
        for n_leaves in _LEAVES:
            stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
            trial = lightgbm.train(
                self._settings(n_leaves), fitting, _MOST_ROUNDS, [checking], callbacks=[stop]
            )
            (loss,) = trial.best_score["valid_0"].values()
            losses[n_leaves, trial.best_iteration] = loss
        return min(losses, key=losses.__getitem__)

    def _settings(self, n_leaves: int) -> dict[str, Any]:
        settings = _REPEATABLE | {"num_leaves": n_leaves, "lambda_l2": 1.0}
        if self.regression:
            return settings | {"objective": "regression"}
        if len(self.classes_) == 2:
            return settings | {"objective": "binary"}
        return settings | {"objective": "multiclass", "num_class": len(self.classes_)}
