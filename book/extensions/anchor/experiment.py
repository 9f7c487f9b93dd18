"""The benchmark's folds, scored at our sizes and at SelectArena's, by AUC and by log loss."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.stats import rankdata
from sklearn import config_context

from subsetlab.template import (
    Count,
    DataSettings,
    Split,
    draw_folds,
    fit_sizes,
    import_lightgbm,
    make_judge,
    make_selector,
)

#: SelectArena has so many sizes. They are evenly spaced up to a width of NARROW, and geometrically beyond it.
N_SCALED_SIZES, NARROW = 5, 100


def scaled_sizes(width: int) -> list[int]:
    """SelectArena's sizes for a table with so many features."""
    steps = range(1, N_SCALED_SIZES + 1)
    if width <= NARROW:
        return [math.ceil(width * step / (N_SCALED_SIZES + 1)) for step in steps]
    return [math.ceil(width ** (step / (N_SCALED_SIZES + 1))) for step in steps]


def plain_boosting() -> Any:
    """LightGBM with its own 100 rounds of trees, at half its step, as nothing stops it early."""
    repeatable = {"n_jobs": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}
    return import_lightgbm().LGBMClassifier(learning_rate=0.05, **repeatable)


def measures(members: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """The mean AUC of each class against the rest, and the log loss. Both arrays are rows by classes.

    scikit-learn's functions check their input for longer than a small judge takes to fit.
    """
    n_members = members.sum(axis=0)
    rank_sums = np.sum(rankdata(probabilities, axis=0) * members, axis=0)
    pairs_in_order = rank_sums - n_members * (n_members + 1) / 2
    areas = pairs_in_order / (n_members * (len(members) - n_members))
    # Neighbours and forests can give the true class no chance at all. The floor is scikit-learn's.
    chances = np.maximum(probabilities[members], np.finfo(float).eps)
    return {"auc": float(areas.mean()), "log_loss": float(np.mean(-np.log(chances)))}


class AnchorSettings(DataSettings):
    """The parameters of the template `anchor`, whose first cell explains them."""

    selectors: Annotated[list[str], Field(min_length=1)]
    sizes: list[Count]
    judges: Annotated[list[str], Field(min_length=1)]
    judge_params: dict[str, dict[str, Any]]
    n_folds: Annotated[int, Field(ge=2)]
    max_rows: Count

    def sizes_by_rule(self, width: int) -> dict[str, list[int]]:
        """The sizes at which there is something to choose."""
        rules = {"fixed": self.sizes, "scaled": scaled_sizes(width)}
        return {rule: sorted({size for size in sizes if size < width}) for rule, sizes in rules.items()}

    def subsets(self, name: str, part: Split, seed: int) -> list[np.ndarray]:
        """A selector's features at the sizes of both rules, chosen on the training rows."""
        selector = make_selector(name, {}, {"random_state": seed})
        by_rule = self.sizes_by_rule(part.X.shape[1])
        sizes = sorted({*by_rule["fixed"], *by_rule["scaled"]})
        return [reduction.columns for reduction in fit_sizes(selector, part.X, part.y, sizes)]

    def score(self, part: Split, seed: int) -> dict[str, float]:
        """Each judge's measures on the test rows, under names such as `linear_auc`."""
        scores = {}
        for name in self.judges:
            judge = make_judge(name, "classes", seed, self.judge_params.get(name))
            # On a short table, a forest spends much of its time on checking each tree's parameters.
            with config_context(skip_parameter_validation=True):
                probabilities = judge.fit(part.X, part.y).predict_proba(part.X_test)
            members = part.y_test[:, None] == judge.classes_
            word = name.split(":")[-1].lower()
            scores |= {f"{word}_{key}": value for key, value in measures(members, probabilities).items()}
        return scores

    def score_fold(self, part: Split, seed: int, fold: int) -> Iterator[dict[str, Any]]:
        """A row of scores for each selector and size, and for both baselines."""
        chosen = {name: self.subsets(name, part, seed) for name in self.selectors}
        chosen["random"] = self.subsets("random", part, seed * self.n_folds + fold)
        chosen["all"] = [np.arange(part.X.shape[1])]
        for name, subsets in chosen.items():
            for columns in subsets:
                key = {"seed": seed, "fold": fold, "selector": name, "size": len(columns)}
                yield key | self.score(part.keep(columns), seed)

    def run(self) -> dict[str, pd.DataFrame]:
        """The tables to store: `scores`, the `sizes` of each rule, and each seed's sample in `data`."""
        found, shapes = [], []
        for seed, data in self.datasets():
            folds = draw_folds(data, self.n_folds, self.max_rows, None, seed)
            for fold in range(self.n_folds):
                found += self.score_fold(folds.split(data, fold), seed, fold)
            width = len(folds.columns)
            n_classes = len(np.unique(folds.y))
            shapes.append({"seed": seed, "rows": len(folds.rows), "features": width, "classes": n_classes})
        scores = pd.DataFrame(found)
        # The page that compares reruns looks for a column of this name.
        scores["score"] = scores.filter(like="_auc").mean(axis=1)
        sizes = pd.Series(self.sizes_by_rule(width), name="size").explode().rename_axis("rule").reset_index()
        return {"scores": scores.round(5), "sizes": sizes.dropna(), "data": pd.DataFrame(shapes)}
