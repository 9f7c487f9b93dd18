"""Choose a selector's setting by cross-validation inside the training rows."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import KFold, ParameterGrid, StratifiedKFold
from sklearn.utils import resample

from subsetlab.basics.events import is_survival
from subsetlab.protocols.entrants import Grid, imported, setting_name
from subsetlab.protocols.fitting import Reduction, fit_once, fit_sizes, uses_labels
from subsetlab.protocols.splits import Split
from subsetlab.selectors.sharing import sharing

#: Trains a judge on a split that is cut down to the chosen columns, and scores it. Higher is better.
Score = Callable[[Split], float]


@dataclass
class Tuning:
    """What ``tune`` found.

    Attributes
    ----------
    candidates : dict
        An unfitted selector for each setting, by the setting's name.
    scores : dict
        Each setting's score inside the training rows, averaged over folds and sizes.
    whole_fits : dict
        The fits that saw every training row, and so need not be made again.
    seconds, cpu_seconds : float
    """

    candidates: dict[str, Any]
    scores: dict[str, float] = field(default_factory=dict)
    whole_fits: dict[str, list[Reduction]] = field(default_factory=dict)
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def setting(self) -> str:
        """The name of the best setting. Ties go to the earlier one."""
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def selector(self) -> Any:
        """An unfitted selector with the best setting."""
        return self.candidates[self.setting]

    def table(self) -> pd.DataFrame:
        """One row for each setting that was ``tried``, with its ``inner_score`` and whether it was ``chosen``."""
        table = pd.DataFrame({"tried": list(self.scores), "inner_score": list(self.scores.values())})
        return table.assign(chosen=table["tried"] == self.setting)


def tune(
    selector: Any,
    grid: Grid,
    X: np.ndarray,
    y: np.ndarray,
    sizes: list[int],
    score: Score,
    *,
    max_rows: int = 1000,
    folds: int = 3,
    seed: int = 0,
) -> Tuning:
    """Score each setting of ``grid`` by cross-validation on the training rows ``X`` and ``y``.

    A selector that uses labels is fitted again in each fold. One that does not is fitted once for each
    setting, as it cannot leak the labels that score it. ``GridSearchCV`` would fit it for each fold and size.

    Parameters
    ----------
    selector : estimator
    grid : dict or list of dict
        As for scikit-learn's ``ParameterGrid``.
    X, y : ndarray
        ``y`` holds classes, numbers or survival, or is a label matrix.
    sizes : list of int
        One setting serves all these sizes. If empty, the selector finds its own size.
    score : callable
    max_rows : int, default=1000
        Above this, the selector is fitted on a seeded sample, and only that sample is cut into folds and scored.
        The judge still learns from all rows outside a fold: with fewer, it would favour coarser features.
    folds : int, default=3
    seed : int, default=0

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from subsetlab.protocols.judges import neighbor_accuracy
    >>> from subsetlab.protocols.tuning import tune
    >>> from subsetlab.selectors import GreedyNeighbors
    >>> def score(part):
    ...     return neighbor_accuracy(part.X, part.y, part.X_test, part.y_test)
    >>> X, y = load_digits(return_X_y=True)
    >>> tune(GreedyNeighbors(), {"n_neighbors": [500, 5]}, X, y, [10], score).setting
    'n_neighbors=5'
    """
    start, cpu_start = time.perf_counter(), time.process_time()
    tuning = Tuning({setting_name(setting): _with(selector, setting) for setting in ParameterGrid(grid)})
    strata = y["event"] if is_survival(y) else y
    sample = _sample(strata, max_rows, seed)
    held_out = [sample[fold] for fold in _folds(strata[sample], folds, seed)]
    parts = [
        Split(np.delete(X, rows, axis=0), np.delete(y, rows, axis=0), X[rows], y[rows]) for rows in held_out
    ]
    with sharing():
        for name, candidate in tuning.candidates.items():
            if uses_labels(candidate):
                others = [np.setdiff1d(sample, rows) for rows in held_out]
                fits = [_fit(candidate, X[rows], y[rows], sizes) for rows in others]
            else:
                fits = [_fit(candidate, X[sample], y[sample], sizes)] * folds
                if len(sample) == len(X):
                    tuning.whole_fits[name] = fits[0]
            by_fold = [mean_score(fit, part, score) for fit, part in zip(fits, parts, strict=True)]
            # Rounded, so that equal scores tie whatever the order of summation.
            tuning.scores[name] = round(float(np.mean(by_fold)), 12)
            if np.isnan(tuning.scores[name]):
                raise ValueError(f"The setting {name} has no score on the {len(sample)} rows that tune it.")
    tuning.seconds = time.perf_counter() - start
    tuning.cpu_seconds = time.process_time() - cpu_start
    return tuning


def mean_score(reductions: list[Reduction], part: Split, score: Score) -> float:
    """A fit's score on a split, averaged over its sizes."""
    return float(np.mean([score(reduction.of(part)) for reduction in reductions]))


def _fit(selector: Any, X: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[Reduction]:
    return fit_sizes(selector, X, y, sizes) if sizes else [fit_once(selector, X, y)]


def _with(selector: Any, setting: dict[str, Any]) -> Any:
    parameters = {key: imported(value) for key, value in setting.items()}
    return clone(selector).set_params(**parameters)


def _sample(y: np.ndarray, max_rows: int, seed: int) -> np.ndarray:
    rows = np.arange(len(y))
    if len(rows) <= max_rows:
        return rows
    classes = y if y.ndim == 1 else None
    return np.sort(resample(rows, replace=False, n_samples=max_rows, stratify=classes, random_state=seed))


def _folds(y: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """The rows that each fold holds out."""
    if len(y) < count:
        raise ValueError(f"tune_folds={count} needs as many rows; there are {len(y)} to tune on.")
    can_stratify = y.ndim == 1 and np.unique(y, return_counts=True)[1].min() >= count
    splitter = StratifiedKFold if can_stratify else KFold
    return [test for _, test in splitter(count, shuffle=True, random_state=seed).split(y, y)]
