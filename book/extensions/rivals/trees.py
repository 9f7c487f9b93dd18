"""Rivals that read an importance from one ensemble of trees."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.utils import check_random_state

from subsetlab.template import Target, descending, import_lightgbm

from .base import Rival, completed, read_target, screen


def for_trees(X: np.ndarray) -> np.ndarray:
    """scikit-learn's trees take single precision, and read one column at a time."""
    return np.asfortranarray(X, dtype=np.float32)


def columns_tried(X: np.ndarray, regression: bool) -> int:
    """How many columns a split tries: the usual third or root, up to a bound on the cells that it reads."""
    n_rows, n_columns = X.shape
    if regression:
        return max(1, min(n_columns // 3, max(20, 30_000 // n_rows)))
    return min(int(np.sqrt(n_columns)), max(20, 70_000 // n_rows))


def random_forest(X: np.ndarray, y: Any, regression: bool, random_state: Any) -> Any:
    """The fitted forest that ``ForestImportance`` describes."""
    settings = {"max_features": columns_tried(X, regression), "random_state": random_state}
    if regression:
        return RandomForestRegressor(min_samples_split=6, **settings).fit(for_trees(X), y)
    return RandomForestClassifier(**settings).fit(for_trees(X), y)


def lightgbm_settings(target: Target, random_state: Any) -> dict[str, Any]:
    """For a quiet and repeatable fit on one thread, with 31 bins a column."""
    objectives = {0: "regression", 2: "binary"}
    return {
        "objective": objectives.get(len(target.classes), "multiclass"),
        "num_class": target.outputs.shape[1],
        "max_bin": 31,
        "min_data_in_bin": 1,
        "seed": check_random_state(random_state).randint(2**31 - 1),
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }


class ForestImportance(Rival):
    """The fall in impurity in scikit-learn's random forest of 100 trees.

    For a number, a split tries a third of the columns and nodes of five rows are not split, where the default
    tries all columns and splits every node, at many times the cost. On a large table a split tries fewer: at
    1,333 rows, at most 22 columns for a number and 52 for classes, and more in proportion with fewer rows.
    """

    def _score(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        return random_forest(X, y, self.regression, self.random_state).feature_importances_


class PermutationImportance(Rival):
    """What a random forest loses on unseen rows when one column is shuffled, for classes.

    As in Breiman (2001), each tree is scored on the training rows that its bootstrap sample left out, so no rows
    are set aside. The loss is the fall in the probability of the true class. Of a table of over 100 columns, a first
    forest keeps the 100 with the largest fall in impurity.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        y = Target.of_classes(y).y
        kept, width = np.arange(X.shape[1]), max(size, 100)
        forest = random_forest(X, y, False, self.random_state)
        if len(kept) > width:
            kept = descending(forest.feature_importances_)[:width]
            forest = random_forest(X[:, kept], y, False, self.random_state)
        columns = X[:, kept].astype(np.float32)
        generator = check_random_state(self.random_state)
        losses = np.zeros(len(kept))
        for tree, seen in zip(forest.estimators_, forest.estimators_samples_, strict=True):
            unseen = np.setdiff1d(np.arange(len(y)), seen)
            losses += _shuffling_losses(tree.tree_, columns[unseen], y[unseen], generator)
        return completed(kept[descending(losses)], X)


def _shuffling_losses(tree: Any, X: np.ndarray, y: np.ndarray, generator: Any) -> np.ndarray:
    """For each column, the summed probability of the true classes that one tree loses when it is shuffled."""
    probabilities = tree.value[:, 0]
    X = np.array(X, order="C")
    intact = probabilities[tree.apply(X), y].sum()
    shuffle = generator.permutation(len(X))
    losses = np.zeros(X.shape[1])
    for column in np.unique(tree.feature[tree.feature >= 0]):
        values = X[:, column].copy()
        X[:, column] = values[shuffle]
        losses[column] = intact - probabilities[tree.apply(X), y].sum()
        X[:, column] = values
    return losses


class BoostedShap(Rival):
    """The mean size of each column's SHAP values in LightGBM's boosted trees.

    There are 50 rounds of trees with 15 leaves on 31 bins, where the defaults are 100, 31 and 255; 100 rounds chose
    no better on the development tables. With over six classes there are fewer rounds, down to 10, as each grows a
    tree for every class. For classes a tree sees 30% of the columns, which chose better there than all of them.
    A leaf needs a twentieth of the rows, between 2 and 20, as the default of 20 allows hardly a split on 40 rows.

    The values are those of up to 300 training rows. A wide table is cut to its 3,000 best columns by ANOVA or
    correlation, or to as few as 500 with many rows and classes. Columns that no tree uses follow in that order.
    """

    def _order(self, X: np.ndarray, y: Any, size: int) -> np.ndarray:
        lightgbm = import_lightgbm()
        target = read_target(y, self.regression)
        n_outputs = target.outputs.shape[1]
        rounds = int(np.clip(300 // n_outputs, 10, 50))
        width = np.clip(200_000_000 // (len(X) * rounds * n_outputs), 500, 3000)
        kept = screen(X, target, max(size, width))
        columns = X[:, kept]
        settings = lightgbm_settings(target, self.random_state) | {
            "num_leaves": 15,
            "feature_fraction": 1.0 if self.regression else 0.3,
            "min_data_in_leaf": int(np.clip(len(X) // 20, 2, 20)),
        }
        model = lightgbm.train(settings, lightgbm.Dataset(columns, target.y), rounds)
        rows = check_random_state(self.random_state).permutation(len(X))[:300]
        contributions = model.predict(columns[rows], pred_contrib=True, num_threads=1)
        # The last of each output's values is its baseline.
        contributions = contributions.reshape(len(rows), n_outputs, -1)[..., :-1]
        return completed(kept[descending(np.abs(contributions).mean(axis=(0, 1)))], X)
