"""Measure on real tables what the number of columns that is kept loses, and how much it varies with the seed."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from subsetlab.datasets import TABLES, load
from subsetlab.select import TableSelector
from subsetlab.selectors import recommend
from subsetlab.template import Count, Judge, Settings, Target, deal, ladder, sample_rows

N_SEEDS = 5


class SizeSettings(Settings):
    dataset: Literal[tuple(name for name, table in TABLES.items() if table.task in ("classes", "number"))]
    chooser: Literal["select", "recommend", "hurry"]
    max_rows: Count


def fresh_scores(
    training: tuple[np.ndarray, Target],
    fresh: tuple[np.ndarray, Target],
    order: np.ndarray,
    size: int,
    parts: np.ndarray | None = None,
) -> pd.Series:
    """By size, the score on fresh rows of the report's model, fitted to the first columns of ``order``."""
    (X, target), (X_fresh, truth) = training, fresh
    scores = {}
    for tried in sorted({size, *ladder(len(order))}):
        columns = np.sort(order[:tried])
        (score,) = Judge(seed=0).scores(X[:, columns], target, parts, [(X_fresh[:, columns], truth)])
        scores[tried] = score.value
    return pd.Series(scores)


def as_target(y: np.ndarray, is_number: bool) -> Target:
    return Target.of_number(y) if is_number else Target.of_classes(y)


def places(selector: TableSelector) -> np.ndarray:
    """The ranking of a table whose columns are called x0, x1 and so on, as their positions."""
    return np.array([int(name[1:]) for name in selector.ranking_])


def outer_splits(dataset: str, max_rows: int) -> Iterator[tuple[tuple[np.ndarray, Target], ...]]:
    """Five splits of a real table's shuffled rows, with gaps filled from the training rows. Copies stay together."""
    data = load(dataset)
    rows = np.arange(len(data.X))[sample_rows(len(data.X), max_rows, seed=0)]
    rows = np.random.default_rng(0).permutation(rows)
    if TABLES[dataset].task == "classes":  # a class needs rows to train on, to validate on and to test
        rows = rows[pd.Series(data.y[rows]).groupby(data.y[rows]).transform("size") >= 5]
    frame = pd.DataFrame(data.X[rows])
    target = as_target(data.y[rows], TABLES[dataset].task == "number")
    blocks = deal(pd.util.hash_pandas_object(frame, index=False).to_numpy(), target, seed=0)
    for block in np.unique(blocks):
        is_tested = blocks == block
        X = frame.fillna(frame[~is_tested].median()).fillna(0).to_numpy()
        yield tuple((X[part], target.take(part)) for part in (~is_tested, is_tested))


def choose_size(chooser: str, X: np.ndarray, target: Target) -> tuple[np.ndarray, int]:
    """The order of all columns, and how many of them are kept when no size is asked for."""
    if chooser == "select":
        selector = TableSelector(task=target.task)
        selector.choose(X, target.y)
        return places(selector), len(selector.columns_)
    ranker = recommend(target.task, hurry=chooser == "hurry").fit(X, target.y)
    return ranker.order_, int(ranker.get_support().sum())


def run_size(settings: SizeSettings) -> pd.DataFrame:
    """A row for each split and size, with the held-out score, and that of as many random columns as were kept."""
    tables = []
    for split, (training, tested) in enumerate(outer_splits(settings.dataset, settings.max_rows)):
        order, size = choose_size(settings.chooser, *training)
        table = fresh_scores(training, tested, order, size).rename_axis("size").reset_index(name="score")
        table["split"] = split
        table["kept"] = table["size"] == size
        table.loc[table["kept"], "random"] = _random_score(training, tested, size, seed=split)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def sizes_by_seed(settings: SizeSettings) -> pd.DataFrame:
    """A row for each seed, with the size that ``select`` keeps on the first split's training rows."""
    (X, target), _ = next(outer_splits(settings.dataset, settings.max_rows))
    rows = []
    for seed in range(N_SEEDS):
        choice = TableSelector(task=target.task, random_state=seed).choose(X, target.y)
        rows.append({"seed": seed, "size": choice.size, "columns": len(choice.order)})
    return pd.DataFrame(rows)


def _random_score(
    training: tuple[np.ndarray, Target], fresh: tuple[np.ndarray, Target], size: int, seed: int
) -> float:
    (X, target), (X_fresh, truth) = training, fresh
    generator = np.random.default_rng(seed)
    values = []
    for _ in range(3):
        columns = np.sort(generator.permutation(X.shape[1])[:size])
        (score,) = Judge(seed=0).scores(X[:, columns], target, None, [(X_fresh[:, columns], truth)])
        values.append(score.value)
    return float(np.mean(values))
