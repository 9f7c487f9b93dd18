"""Find rows that would give each other away: copies, near copies, and rows that were made between others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import maxabs_scale

from subsetlab.basics.preprocessing import dense, standardize
from subsetlab.basics.samples import sample_rows
from subsetlab.basics.targets import Target
from subsetlab.heldout.folds import Folds
from subsetlab.heldout.sequence import RowSequence, find_sequence

#: With fewer groups than this, or with a group of a larger share of the rows, too little is left to test on.
FEWEST_GROUPS, _LARGEST_GROUP = 8, 0.25
#: Rows are compared in at most so many columns or, if nine cells in ten are zero, in so many random projections.
_VIEWED_COLUMNS, _PROJECTIONS = 256, 64
#: Whether a pattern is there at all is decided on a sample of so many rows.
_PROBES = 500
#: A column with at least so many values is a measurement, and not a set of levels.
_MANY_VALUES = 15
#: Distances tell something only among so many rows, with so many measurements or else so many columns of levels.
_FEWEST_ROWS, _FEWEST_MEASUREMENTS, _FEWEST_LEVEL_COLUMNS = 20, 3, 30
_LARGEST_FAMILY = 100
#: The next row lies at least so many times as far away as the last near copy.
_LEAST_GAP = 1.3
#: A table has near copies if so many rows, and this share of them, show a gap. Chance gives about 2% of them one.
_FEWEST_RELATED, _LEAST_RELATED = 10, 0.1
#: Two rows differ in a column if it takes this share of the step that each would take, if all took the same.
_LEAST_STEP = 0.2
#: Rows that differ in fewer columns than this, or in fewer than one of so many, line up by chance.
_FEWEST_DIFFERING, _COLUMNS_A_DIFFERING = 3, 10
#: One plus the cosine of an angle that is straight to within 2.6°. Those within 8° show how many chance gives.
_STRAIGHT, _NEARLY_STRAIGHT = 0.001, 0.01
#: Interpolation shows in at least so many rows and this share of them, so that no few lucky rows withhold a verdict.
_FEWEST_INTERPOLATED, _LEAST_INTERPOLATED = 5, 0.02


@dataclass(frozen=True)
class Relatives:
    """How the rows of a table depend on each other."""

    #: A code for each row. Rows with equal codes belong together.
    groups: np.ndarray
    #: How many rows were found to be a copy or a near copy of another.
    copies: int = 0
    #: Only if neighbouring rows are alike.
    sequence: RowSequence | None = None
    #: The share of the rows that lie on the straight line between two others.
    interpolated: float = 0.0
    #: How many groups there are, if each has one target and they are too few to show anything. Otherwise 0.
    few_cases: int = 0

    @property
    def wanders(self) -> bool:
        return self.sequence is not None and self.sequence.wanders

    def folds(self, target: Target | None, seed: int) -> Folds:
        """Folds in which these rows do not give each other away."""
        return Folds(self.groups, target, seed, self.sequence.places if self.sequence else None)


class TooManyRowsError(Exception):
    """The table has near copies, and linking them takes a time that grows with the square of its rows."""


def find_relatives(
    X: Any, target: Target | None, groups: np.ndarray, orders: list[np.ndarray], most_linked: float = np.inf
) -> Relatives:
    """``X`` is dense or sparse, without gaps. ``orders`` are ways to line the rows up, such as by date.

    Near copies among more than ``most_linked`` rows raise ``TooManyRowsError``.
    """
    view = narrow_view(X)
    _, first, patterns = np.unique(view, axis=0, return_index=True, return_inverse=True)
    families, interpolated = patterns, 0.0
    if _has_few_values(view[first], np.bincount(patterns)):
        families = _copies_beyond_chance(view, patterns, target)
    elif len(first) >= _FEWEST_ROWS:
        first_targets = None if target is None else target.take(first)
        n_values = np.array([len(np.unique(column)) for column in view[first].T])
        is_measured = n_values >= _MANY_VALUES
        # A few levels cut any table into clusters, so levels count only where they are all there is, and many.
        if is_measured.sum() >= _FEWEST_MEASUREMENTS:
            measured = view[first][:, is_measured]
            families = _near_copies(measured, first_targets, most_linked)[patterns]
            interpolated = _interpolated_share(measured)
        elif len(n_values) >= _FEWEST_LEVEL_COLUMNS:
            families = _near_copies(view[first], first_targets, most_linked, blur=len(first))[patterns]
    joined = join(groups, _without_large(families, _LARGEST_GROUP))
    if not are_enough(joined):
        joined = groups
    copies = len(np.unique(groups)) - len(np.unique(joined))
    sequences = (find_sequence(view, target, joined, order) for order in orders)
    return Relatives(joined, copies, next(filter(None, sequences), None), interpolated)


def join(groups: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Codes that are equal wherever either of two sets of codes is."""
    _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
    _, other_first, other_codes = np.unique(others, return_index=True, return_inverse=True)
    rows = np.arange(len(groups))
    return _components(np.tile(rows, 2), np.concatenate([first[codes], other_first[other_codes]]), len(rows))


def are_enough(groups: np.ndarray) -> bool:
    """Whether these groups can fill the folds."""
    sizes = np.unique(groups, return_counts=True)[1]
    return len(sizes) >= FEWEST_GROUPS and sizes.max() <= _LARGEST_GROUP * len(groups)


def agreement(codes: np.ndarray, target: Target) -> tuple[float, float]:
    """How often two rows with the same code have the same target, and how often any two rows do."""
    targets = target.codes
    same_code = _equal_pairs(codes)
    same_both = _equal_pairs(codes * (targets.max() + 1) + targets)
    return same_both / max(same_code, 1), _equal_pairs(targets) / _equal_pairs(np.zeros(len(codes)))


def _equal_pairs(values: np.ndarray) -> float:
    counts = np.unique(values, return_counts=True)[1]
    return float(np.sum(counts * (counts - 1)) / 2)


def _components(starts: np.ndarray, ends: np.ndarray, n_rows: int) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(starts)), (starts, ends)), (n_rows, n_rows))
    return connected_components(links, directed=False)[1]


def _without_large(codes: np.ndarray, share: float) -> np.ndarray:
    """The rows of a set that holds more than this share of all rows each get a code of their own."""
    is_large = np.bincount(codes)[codes] > max(2, share * len(codes))
    return np.where(is_large, codes.max() + 1 + np.arange(len(codes)), codes)


def narrow_view(X: Any) -> np.ndarray:
    """At most a few hundred dense columns, in which rows are as alike as they are in ``X``."""
    if X.shape[1] <= _VIEWED_COLUMNS:
        return dense(X)
    if not sparse.issparse(X) and np.count_nonzero(X) > 0.1 * X.size:
        return X[:, np.linspace(0, X.shape[1] - 1, _VIEWED_COLUMNS).astype(int)]
    # Any few columns of a sparse table are mostly empty, so all of them are mixed at random.
    return maxabs_scale(sparse.csr_array(X)) @ np.random.default_rng(0).standard_normal(
        (X.shape[1], _PROJECTIONS)
    )


def _has_few_values(patterns: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the rows that repeat have others that differ in only a cell or two, as happens by chance."""
    repeated = patterns[counts > 1]
    if not len(repeated):
        return False
    # Two cells, as another level of a category changes two of its 0/1 columns.
    allowed = 1 if patterns.shape[1] < 4 else 2
    probes = repeated[sample_rows(len(repeated), 50, 0)]
    close = [np.sum(np.sum(patterns != probe, axis=1) <= allowed) > 1 for probe in probes]
    return bool(np.mean(close) >= 0.5)


def _copies_beyond_chance(view: np.ndarray, patterns: np.ndarray, target: Target | None) -> np.ndarray:
    """Equal rows are copies if there are more than independent columns would give, and they agree in the target.

    Columns that are related to each other give many equal rows too, but those differ in the target.
    """
    all_pairs = _equal_pairs(np.zeros(len(view)))
    expected = all_pairs * np.prod([_equal_pairs(column) / all_pairs for column in view.T])
    observed = _equal_pairs(patterns)
    is_beyond_chance = observed > 1.5 * expected + 3 * np.sqrt(expected)  # by half, and by 3 Poisson errors
    if target is not None and is_beyond_chance:
        among_equal, among_all = agreement(patterns, target)
        # If all surplus pairs were copies, agreement would rise by the last two factors. Most of that must show.
        if among_equal - among_all > 0.8 * (1 - expected / observed) * (1 - among_all):
            return _without_large(patterns, 0.05)
    return np.arange(len(view))


def _near_copies(X: np.ndarray, target: Target | None, most_linked: float, blur: float = 0.5) -> np.ndarray:
    """A family for each of these distinct rows: those before a gap in the distances that chance does not explain.

    Where rows lie evenly in d dimensions, k d log(r[k+1] / r[k]) is exponential with mean 1 for the distances r
    to a row's neighbours (Facco, d'Errico, Rodriguez and Laio, 2017, for k = 1). Its quantiles give d.
    Distances count in ranks, and those under ``blur`` are much the same, as levels make gaps of their own.
    """
    ranks, alone = stats.rankdata(X, axis=0), np.arange(len(X))
    reach = int(np.clip(len(X) // 10, 4, _LARGEST_FAMILY))
    index = NearestNeighbors(n_neighbors=reach + 2, algorithm="brute").fit(ranks)

    def family_sizes(rows: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        distances, neighbors = (found[:, 1:] for found in index.kneighbors(ranks[rows]))
        gaps = np.diff(np.log(np.hypot(distances, blur)), axis=1)
        spacings = gaps * np.arange(1, reach + 1)
        mean_spacing = max(np.median(spacings) / np.log(2), np.quantile(spacings, 0.75) / np.log(4))
        # Any of a row's exponential spacings passes this limit with a chance of about exp(-4), or 2%.
        is_gap = (spacings > mean_spacing * (np.log(reach) + 4)) & (gaps > np.log(_LEAST_GAP))
        sizes = np.where(is_gap.any(axis=1), 1 + np.argmax(spacings * is_gap, axis=1), 0)
        return sizes, distances, neighbors

    has_family = family_sizes(sample_rows(len(X), _PROBES, 0))[0] > 0
    if has_family.mean() < _LEAST_RELATED or has_family.sum() < _FEWEST_RELATED:
        return alone
    if len(X) > most_linked:
        raise TooManyRowsError
    sizes, distances, neighbors = family_sizes(slice(None))
    is_linked = np.arange(reach + 1) < sizes[:, None]
    # Once the table is known to have families, rows as close as theirs need no gap of their own.
    is_linked |= distances <= np.median(distances[is_linked])
    families = _components(np.nonzero(is_linked)[0], neighbors[is_linked], len(X))
    families = _without_large(families, 2 * reach / len(X))
    if target is not None and target.classes:
        # A class that is one or two tight clusters is just easy to tell, and must be in the training rows.
        n_families = np.bincount(np.unique([target.y, families], axis=1)[0])
        unused_codes = 2 * len(X) + alone
        families = np.where(n_families[target.y] <= 2, unused_codes, families)
    return families


def _interpolated_share(X: np.ndarray) -> float:
    """The share of these distinct rows that lie between two neighbours; 0 if chance or a curve explains it."""
    X = standardize(X)
    probes = X[sample_rows(len(X), _PROBES, 0)]
    neighbors = NearestNeighbors(n_neighbors=16, algorithm="brute").fit(X).kneighbors(probes)[1][:, 1:]
    directions = X[neighbors] - probes[:, None]
    directions /= np.linalg.norm(directions, axis=2, keepdims=True) + 1e-300
    cosines = directions @ directions.transpose(0, 2, 1)
    n_differing = np.sum(np.abs(directions) > _LEAST_STEP / np.sqrt(X.shape[1]), axis=2)
    differs_widely = n_differing >= max(_FEWEST_DIFFERING, X.shape[1] // _COLUMNS_A_DIFFERING)
    bends = 1 + np.min(cosines * differs_widely[:, :, None], axis=(1, 2))
    straight = np.mean(bends < _STRAIGHT)
    nearly_straight = np.mean(bends < _NEARLY_STRAIGHT) - straight
    on_one_curve = np.median(np.abs(cosines)) > 0.95
    is_common = straight * len(probes) >= _FEWEST_INTERPOLATED and straight > _LEAST_INTERPOLATED
    return float(straight) if is_common and straight > 2 * nearly_straight and not on_one_curve else 0.0
