"""Synthetic data in which the role of every column is known."""

import numpy as np

from subsetlab.datasets.dataset import Dataset

_BENDS = (np.tanh, np.square, np.sin, np.abs)
_SLIGHT_NOISE = 0.1


def _unit(column: np.ndarray) -> np.ndarray:
    return (column - column.mean()) / column.std()


def make_taxonomy(
    n_samples: int = 1000,
    *,
    n_informative: int = 10,
    n_linear: int = 15,
    n_nonlinear: int = 15,
    n_noise: int = 30,
    n_structured: int = 20,
    n_sweep: int = 10,
    separation: float = 3.4,
    random_state: int | None = 0,
) -> Dataset:
    """Three Gaussian classes, and six kinds of column in shuffled order.

    Parameters
    ----------
    n_samples : int, default=1000
    n_informative, n_linear, n_nonlinear, n_noise, n_structured, n_sweep : int
        Columns of each kind. Structured noise comes in blocks of five, each with three clusters of its own.
    separation : float, default=3.4
        The distance between any two class means, in standard deviations. The default lets a forest on
        the informative columns score about 0.9.
    random_state : int, default=0

    Examples
    --------
    >>> from subsetlab.datasets import make_taxonomy
    >>> data = make_taxonomy()
    >>> data.X.shape, int((data.feature_kinds == "informative").sum())
    ((1000, 100), 10)
    """
    if n_informative < 3 or n_samples < 6 or min(n_linear, n_nonlinear, n_noise, n_structured, n_sweep) < 0:
        raise ValueError("The taxonomy needs at least 6 rows, 3 informative columns, and no negative count.")
    generator = np.random.default_rng(random_state)

    def noise() -> np.ndarray:
        return generator.standard_normal(n_samples)

    def clusters(labels: np.ndarray, width: int, distance: float) -> np.ndarray:
        # The means form an equilateral triangle, and every column sees it from another angle,
        # so that each carries the same share of the signal.
        angles = 2 * np.pi * (generator.random() + np.arange(width) / width + np.arange(3)[:, None] / 3)
        means = np.cos(angles) * distance * np.sqrt(2 / (3 * width))
        return means[labels] + generator.standard_normal((n_samples, width))

    y = generator.permutation(np.arange(n_samples) % 3)
    informative = clusters(y, n_informative, separation)
    columns: list[tuple[np.ndarray, str, tuple[int, ...]]] = [(x, "informative", ()) for x in informative.T]
    for index in range(n_linear + n_nonlinear):
        parents = generator.choice(n_informative, 3, replace=False)
        mix = _unit(informative[:, parents] @ (generator.uniform(0.5, 1.5, 3) * generator.choice([-1, 1], 3)))
        kind = "linear redundant"
        if index >= n_linear:
            mix, kind = _unit(_BENDS[(index - n_linear) % 4](mix)), "non-linear redundant"
        columns.append((mix + _SLIGHT_NOISE * noise(), kind, tuple(parents)))
    columns += [(noise(), "noise", ()) for _ in range(n_noise)]
    for start in range(0, n_structured, 5):
        block = clusters(generator.integers(3, size=n_samples), 5, distance=8.0)
        columns += [(_unit(x), "structured noise", ()) for x in block.T[: n_structured - start]]
    for index, share in enumerate(np.linspace(0.9, 0.1, n_sweep)):
        parent = index % n_informative
        blend = np.sqrt(share) * _unit(informative[:, parent]) + np.sqrt(1 - share) * noise()
        columns.append((blend, "sweep", (parent,)))

    order = generator.permutation(len(columns))
    position = np.argsort(order)
    values, kinds, sources = zip(*(columns[index] for index in order), strict=True)
    return Dataset(
        np.column_stack(values),
        y,
        feature_kinds=np.array(kinds),
        feature_parents=[tuple(int(position[parent]) for parent in source) for source in sources],
    )
