"""Cross-validation in which only one thing varies: the rows that the selector sees."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from subsetlab.datasets import Dataset
from subsetlab.selectors import RandomSubset, Ranker
from subsetlab.template import (
    Count,
    DataSettings,
    Split,
    descending,
    draw_folds,
    make_judge,
    make_selector,
    standardize,
)

#: The elimination halves the features down to so many, and then drops them one by one.
ONE_BY_ONE = 32


class SvmRfe(Ranker):
    """Recursive feature elimination by the weights of a linear support vector machine."""

    uses_labels = True
    nested = True

    def _score(self, X: np.ndarray, y: np.ndarray | None, size: int) -> np.ndarray:
        X = standardize(X)
        scores = np.zeros(X.shape[1])
        left = np.arange(X.shape[1])
        while len(left):
            weights = SVC(kernel="linear").fit(X[:, left], y).coef_
            left = left[descending((weights**2).sum(axis=0))]
            scores[left] = -np.arange(len(left))
            n_kept = max(ONE_BY_ONE, len(left) // 2) if len(left) > ONE_BY_ONE else len(left) - 1
            left = left[:n_kept]
        return scores


class Sample(NamedTuple):
    """The rows that one seed uses, each with its class and its fold."""

    X: np.ndarray
    y: np.ndarray
    folds: np.ndarray

    def split(self, fold: int) -> Split:
        """Gaps are filled, and features scaled, from the training rows alone."""
        test = self.folds == fold
        prepare = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        X = prepare.fit_transform(self.X[~test])
        return Split(X, self.y[~test], prepare.transform(self.X[test]), self.y[test])


def shuffled(y: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """Labels that say nothing of the features. Copies, or rows of a group, that shared a class still do."""
    pairs = np.column_stack([units, y])
    blocks, block_of_row = np.unique(pairs, axis=0, return_inverse=True)
    return np.random.default_rng(seed).permutation(blocks[:, 1])[block_of_row]


def error(judge: BaseEstimator, part: Split) -> float:
    """The share of the test rows that a trained judge gets wrong."""
    return float(np.mean(judge.predict(part.X_test) != part.y_test))


def auc(judge: BaseEstimator, part: Split) -> float:
    """The mean AUC of each class against the rest, within one fold. Pooling the folds would bias it."""
    areas = []
    for known, chances in zip(judge.classes_, judge.predict_proba(part.X_test).T, strict=True):
        is_member = part.y_test == known
        if is_member.any() and not is_member.all():
            areas.append(roc_auc_score(is_member, chances))
    return float(np.mean(areas)) if areas else np.nan


MEASURES = {"error": error, "auc": auc}


class LeakageSettings(DataSettings):
    """The parameters of the template `leakage`, whose first cell explains them."""

    labellings: list[Literal["real", "shuffled"]]
    selectors: list[str]
    sizes: list[Count]
    judges: list[str]
    judge_params: dict[str, dict[str, Any]]
    judged_sizes: list[Count]
    measures: list[Literal["error", "auc"]]
    n_folds: Count
    max_rows: Count
    by_fold: bool

    def sample(self, data: Dataset, labels: str, seed: int) -> Sample:
        """The rows are sampled and dealt as in the benchmark, so copies and groups stay in one fold."""
        if self.n_folds < 3:
            raise ValueError("n_folds must be at least 3, or a swapped selector sees no training row.")
        folds = draw_folds(data, self.n_folds, self.max_rows, None, seed)
        if labels == "shuffled":  # the rows are dealt again, so that the folds share out the new classes
            data = Dataset(data.X[folds.rows], shuffled(folds.y, folds.units, seed), groups=folds.units)
            folds = draw_folds(data, self.n_folds, self.max_rows, None, seed)
        return Sample(data.X[folds.rows], folds.y, folds.fold_of_row)

    def order(self, selector: str, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The features, best first, by a selector that sees these rows and knows nothing of any other."""
        method = make_selector(selector, {"n_features_to_select": min(max(self.sizes), X.shape[1])})
        if not getattr(method, "nested", False):
            raise ValueError(f"{selector} must be a Ranker with nested = True, as one fit serves all sizes.")
        filled = SimpleImputer(keep_empty_features=True).fit_transform(X)
        return method.fit(filled, y).order_

    def orders(self, selector: str, sample: Sample) -> dict[str, list[np.ndarray]]:
        """For each way to select, the order that each fold is scored with.

        "swapped" borrows the next fold's order. That selector saw as many folds as "inside", but this
        fold's test rows were among them. So it leaks without the benefit of more rows.
        """
        X, y, folds = sample
        inside = [self.order(selector, X[folds != fold], y[folds != fold]) for fold in range(self.n_folds)]
        before = [self.order(selector, X, y)] * self.n_folds
        return {"inside": inside, "before": before, "swapped": inside[1:] + inside[:1]}

    def score(self, part: Split, judges: list[str], seed: int) -> dict[str, float]:
        """Each judge's measures on the test rows, under names such as `linear_auc`."""
        scores = {}
        for name in judges:
            judge = make_judge(name, "classes", seed, self.judge_params.get(name)).fit(part.X, part.y)
            word = name.split(":")[-1].lower()
            scores |= {f"{word}_{measure}": MEASURES[measure](judge, part) for measure in self.measures}
        return scores

    def cross_validate(self, sample: Sample, seed: int) -> Iterator[dict[str, Any]]:
        """A row of scores for each fold, selector, way and size, and for both baselines."""
        width = sample.X.shape[1]
        sizes = [size for size in self.sizes if size < width]
        orders = {selector: self.orders(selector, sample) for selector in self.selectors}
        for fold in range(self.n_folds):
            part = sample.split(fold)
            lot = RandomSubset(1, random_state=seed * self.n_folds + fold).fit(part.X)
            subsets = [("all", "inside", np.arange(width))]
            subsets += [("random", "inside", lot.order_[:size]) for size in sizes]
            for selector, ways in orders.items():
                subsets += [(selector, way, ways[way][fold][:size]) for way in ways for size in sizes]
            for selector, way, columns in subsets:
                by_all_judges = selector == "all" or len(columns) in (self.judged_sizes or sizes)
                judges = self.judges if by_all_judges else self.judges[:1]
                scores = self.score(part.keep(np.sort(columns)), judges, seed)
                yield {"fold": fold, "selector": selector, "way": way, "size": len(columns), **scores}

    def run(self) -> dict[str, pd.DataFrame]:
        """The tables to store: `scores`, and the shape of each seed's sample in `data`.

        Unless each fold is stored, a column `score` has the judges' mean of the last of `measures`.
        """
        found, shapes = [], []
        for seed, data in self.datasets():
            for labels in self.labellings:
                sample = self.sample(data, labels, seed)
                for row in self.cross_validate(sample, seed):
                    found.append({"labels": labels, "seed": seed, **row})
            shapes.append({"seed": seed, "rows": len(sample.X), "features": sample.X.shape[1]})
        scores = pd.DataFrame(found)
        if not self.by_fold:
            cell = ["labels", "seed", "selector", "way", "size"]
            scores = scores.drop(columns="fold").groupby(cell, sort=False, as_index=False).mean()
            # The page that compares reruns looks for a column of this name.
            scores["score"] = scores.filter(like=f"_{self.measures[-1]}").mean(axis=1)
        return {"scores": scores.round(4), "data": pd.DataFrame(shapes)}
