"""Searches for the front of loss against size."""

import itertools
import math

import numpy as np

from subsetlab.names import check_name
from subsetlab.objectives import LeastSquaresLoss, Objective
from subsetlab.search import local
from subsetlab.search.archive import Archive
from subsetlab.search.exact import exact_search
from subsetlab.search.fronts import DIRECTIONS
from subsetlab.search.rank_one import pad_size, rank_one_search
from subsetlab.search.sampling import INITS, first_population, random_search

#: Each algorithm's default budget. Those with None need a least-squares loss, and run to their end.
ALGORITHMS = {
    "sms-emoa": 5000,
    "nsga2": 5000,
    "sparse": 5000,
    "random": 5000,
    "greedy": 5000,
    "swap": 1000,
    "guided": 300,
    "rank-one": None,
    "exact": None,
}


def check_search(algorithm: str, direction: str, init: str, evaluations: int | None) -> None:
    """Refuse unknown names, and a budget for an algorithm that cannot keep one."""
    check_name(algorithm, ["auto", *ALGORITHMS], "algorithm")
    check_name(direction, DIRECTIONS, "direction")
    check_name(init, INITS, "init")
    runs_to_its_end = algorithm != "auto" and ALGORITHMS[algorithm] is None
    if runs_to_its_end and (evaluations is not None or direction != "minimize"):
        raise ValueError(
            f"{algorithm!r} runs to its end: it needs evaluations=None and direction='minimize'."
        )


def best_algorithm(objective: Objective, direction: str, evaluations: int | None) -> str:
    """The search with the highest mean lead at equal time, in the book's comparison, for this kind of loss."""
    if direction == "maximize":
        return "sms-emoa"
    if isinstance(objective, LeastSquaresLoss) and evaluations is None:
        return "rank-one"
    return "guided" if hasattr(objective, "importances") else "swap"


def search(
    archive: Archive,
    algorithm: str,
    wanted_size: int | None,
    seed: int,
    init: str,
    init_size: int,
    population: int,
) -> None:
    """Fill the archive by one search. It then has a subset of ``wanted_size``, if that is given."""
    generator = np.random.default_rng(seed)
    objective, n_features, budget = archive.objective, archive.n_features, archive.budget
    if not budget:
        if not isinstance(objective, LeastSquaresLoss):
            raise ValueError(f"The algorithm {algorithm!r} needs the objective pca_loss or least_squares.")
        if algorithm == "exact":
            exact_search(archive, objective)
        else:
            rank_one_search(archive, objective, generator)
        if (wanted_size or 1) not in archive.best_columns:
            pad_size(archive, wanted_size or 1, objective.varies)
        return

    sizes = range(1, archive.max_size + 1)
    totals = itertools.accumulate(math.comb(n_features, size) for size in sizes)
    if algorithm != "greedy" and all(total <= budget for total in totals):
        for size in sizes:
            archive.evaluate(archive.masks(itertools.combinations(range(n_features), size)))
        return

    if wanted_size:
        archive.budget -= max(budget // 10, 1)
    if algorithm == "random":
        random_search(archive, generator)
    elif algorithm == "greedy":
        local.greedy(archive, generator)
    elif algorithm == "swap":
        local.swap_search(archive, generator)
    elif algorithm == "guided":
        local.guided_search(archive, generator)
    else:
        from subsetlab.search.evolution import evolve  # pymoo is slow to import

        first = first_population(archive, init, min(population, archive.budget), init_size, generator)
        evolve(archive, algorithm, first, seed)
    if wanted_size and not (algorithm == "greedy" and wanted_size in archive.best_columns):
        archive.budget = budget
        local.improve_size(archive, generator, wanted_size)
