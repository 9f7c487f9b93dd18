"""Problems with a known truth: the real columns of a table, decoys, and a target that is planted or real."""

import zlib
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.datasets import TABLES, load, make_taxonomy
from subsetlab.template import standardize

from needed.experiment.planted_shapes import MET_SHAPES, nothing
from needed.experiment.unseen_shapes import UNSEEN_SHAPES

#: Two columns are near copies if their ranks correlate at least so much.
NEAR_COPY = 0.9
#: A planted column differs from its commonest value in at least this share of the rows.
_VARYING_SHARE = 0.05
#: A planted column acts only up to so many standard deviations, or one far row would hold all of its effect.
_FARTHEST = 4
#: A column that differs from its commonest value in a smaller share of the rows is all but constant, and left out.
_NEARLY_CONSTANT = 0.01
#: So many columns are drawn for each one wanted, which leaves room to drop near copies.
_DRAWN_PER_COLUMN = 3
#: A standardised column is a sum of others if they leave a residual with no larger a standard deviation.
_SUM_RESIDUAL = 1e-3


@dataclass(frozen=True)
class Kind:
    """How a problem is drawn. Without a ``shape`` or ``n_needed``, each problem draws its own."""

    shape: str | None = None
    n_needed: int | None = None
    strength: float = 0.6
    n_rows: int = 500
    #: At most so many real columns are used, and each gets a decoy.
    n_columns: int = 100
    #: Of two columns that correlate so much, one is left out. If None, a run of neighbouring columns is taken whole.
    most_alike: float | None = NEAR_COPY
    #: Whether each planted column gets a twin, which is that column with a little noise.
    twins: bool = False


SHAPES = {shape.__name__: shape for shape in MET_SHAPES + UNSEEN_SHAPES}
#: Each changes one thing in the usual problem.
VARIATIONS = {
    "few_needed": Kind(n_needed=3),
    "many_needed": Kind(n_needed=20),
    "weak": Kind(strength=0.3),
    "strong": Kind(strength=0.9),
    "few_rows": Kind(n_rows=150),
    "many_rows": Kind(n_rows=2000),
    "unlike": Kind(most_alike=0.5),
    "alike": Kind(most_alike=None),
    "twins": Kind(twins=True),
}
#: On a table that has 2,000 rows, these have at least 50 rows for each column, decoys included.
LONG = {
    "long_strong": Kind(n_rows=2000, n_columns=20),
    "long_weak": Kind(n_rows=2000, n_columns=20, strength=0.15),
}
KINDS = {name: Kind(shape=name) for name in SHAPES} | VARIATIONS | LONG
KINDS |= {
    "wide": Kind(n_columns=500, n_needed=4),
    "nothing": Kind(shape="nothing"),
    "real_target": Kind(shape="real"),
    "taxonomy": Kind(),
}
#: Names that stand for several kinds.
GROUPS = {
    "met": [shape.__name__ for shape in MET_SHAPES],
    "unseen": [shape.__name__ for shape in UNSEEN_SHAPES],
    "variations": list(VARIATIONS),
    "long": list(LONG),
}


@dataclass(frozen=True)
class Problem:
    X: np.ndarray
    y: np.ndarray
    #: The columns that the target was made from. None for a real target, where that is not known.
    needed: np.ndarray | None
    #: A mask of the columns that are known to have nothing to do with the target.
    unrelated: np.ndarray

    @cached_property
    def likeness(self) -> np.ndarray:
        """How much each needed column correlates with each column."""
        return rank_correlations(self.X)[self.needed]


def rank_correlations(X: np.ndarray) -> np.ndarray:
    """Without their signs."""
    ranks = standardize(stats.rankdata(X, axis=0))
    return np.abs(ranks.T @ ranks) / len(X)


@cache
def real_table(dataset: str) -> tuple[np.ndarray, np.ndarray]:
    """Its columns, with gaps filled by the median, and its own target."""
    data = load(dataset)
    frame = pd.DataFrame(data.X)
    X = frame.fillna(frame.median()).fillna(0).to_numpy()
    if TABLES[dataset].task == "number":
        return X, data.y.astype(float)
    return X, np.unique(data.y, return_inverse=True)[1]


def _varying_shares(X: np.ndarray) -> np.ndarray:
    """The share of the rows off the median, which for a column that is mostly one value is that value."""
    medians = np.median(X, axis=0)
    return np.mean(medians != X, axis=0)


def plantable(X: np.ndarray) -> np.ndarray:
    """The places of the columns that vary enough to make a target."""
    return np.flatnonzero(_varying_shares(X) >= _VARYING_SHARE)


def planted_values(columns: np.ndarray) -> np.ndarray:
    """The columns as a shape takes them."""
    return standardize(np.clip(standardize(columns), -_FARTHEST, _FARTHEST))


def _real_columns(X: np.ndarray, kind: Kind, generator: np.random.Generator) -> np.ndarray:
    X = X[:, _varying_shares(X) >= _NEARLY_CONSTANT]
    if kind.most_alike is None:
        start = generator.integers(max(1, X.shape[1] - kind.n_columns + 1))
        return X[:, start : start + kind.n_columns]
    X = X[:, generator.permutation(X.shape[1])[: _DRAWN_PER_COLUMN * kind.n_columns]]
    correlations = rank_correlations(X)
    kept: list[int] = []
    for column in range(X.shape[1]):
        if np.all(correlations[column, kept] < kind.most_alike):
            kept.append(column)
    return _without_sums(X[:, kept[: kind.n_columns]])


def _without_sums(X: np.ndarray) -> np.ndarray:
    """A column that is a weighted sum of others, such as a category's last value, is not needed even if planted.

    Columns are tried in their order, so that rounding never decides which part of a sum goes.
    """
    if X.shape[1] >= len(X):
        return X
    kept = []
    basis = np.zeros((len(X), 0))
    for place, column in enumerate(standardize(X).T):
        residual = column - basis @ (basis.T @ column)
        if residual.std() > _SUM_RESIDUAL:
            kept.append(place)
            basis = np.column_stack([basis, residual / np.linalg.norm(residual)])
    return X[:, kept]


def draw(dataset: str, kind_name: str, seed: int) -> Problem | None:
    """One problem, the same for every method. None if the table has too few columns to plant."""
    if (dataset == "taxonomy") != (kind_name == "taxonomy"):
        raise ValueError(
            "The dataset 'taxonomy' has a truth of its own: it goes with the kind 'taxonomy' alone."
        )
    if dataset == "taxonomy":
        return _taxonomy(seed)
    kind = KINDS[kind_name]
    generator = np.random.default_rng([zlib.crc32(f"{dataset} {kind_name}".encode()), seed])
    X, real_target = real_table(dataset)
    rows = generator.permutation(len(X))[: kind.n_rows]
    X = _real_columns(X[rows], kind, generator)
    decoys = generator.permutation(X)  # of whole rows, so decoys are as alike as the real columns
    if kind.shape == "real":
        return _shuffled(X, decoys, real_target[rows], None, generator)
    if kind.shape == "nothing":
        y = nothing(X, 0, generator)
        return _shuffled(X[:, :0], np.hstack([X, decoys]), y, np.zeros(0, int), generator)

    n_needed = kind.n_needed or generator.integers(6, 11)
    candidates = plantable(X)
    if len(candidates) < n_needed:
        return None
    needed = generator.choice(candidates, n_needed, replace=False)
    planted = planted_values(X[:, needed])
    shapes = GROUPS["met"] if TABLES[dataset].role == "development" else list(SHAPES)
    shape = SHAPES[kind.shape or generator.choice(shapes)]
    y = shape(planted, kind.strength, generator)
    if kind.twins:
        X = np.hstack([X, _twins(X[:, needed], generator)])
    return _shuffled(X, decoys, y, needed, generator)


def _twins(columns: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Each column's own values, in an order that is disturbed a little."""
    ranks = standardize(stats.rankdata(columns, axis=0))
    blurred = ranks + generator.uniform(0.05, 0.3, columns.shape[1]) * generator.standard_normal(ranks.shape)
    places = np.argsort(np.argsort(blurred, axis=0), axis=0)
    return np.take_along_axis(np.sort(columns, axis=0), places, axis=0)


def _shuffled(
    X: np.ndarray,
    decoys: np.ndarray,
    y: np.ndarray,
    needed: np.ndarray | None,
    generator: np.random.Generator,
) -> Problem:
    """The real columns and the decoys in a random order, so that no tie favours either."""
    order = generator.permutation(X.shape[1] + decoys.shape[1])
    new_places = np.argsort(order)
    table = np.hstack([X, decoys])[:, order]
    return Problem(table, y, None if needed is None else new_places[needed], order >= X.shape[1])


def _taxonomy(seed: int) -> Problem:
    """The first paper's data. Its other related columns are made from the informative ones, and add nothing."""
    data = make_taxonomy(random_state=seed)
    kinds = data.feature_kinds
    unrelated = np.isin(kinds, ["noise", "structured noise"])
    return Problem(data.X, data.y, np.flatnonzero(kinds == "informative"), unrelated)
