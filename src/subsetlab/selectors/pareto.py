"""Multi-objective selection: the front of a loss against the subset's size."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from subsetlab.basics.preprocessing import standardize
from subsetlab.basics.samples import draw_seed
from subsetlab.objectives import Factory, find_objective, make_objective, needs_labels
from subsetlab.search import ALGORITHMS, best_algorithm, check_search, search
from subsetlab.search.archive import Archive
from subsetlab.search.fronts import DIRECTIONS, front_sizes, knee
from subsetlab.selectors.base import Selector, fit_input, varying_columns


class ParetoSelector(Selector):
    """Multi-objective (Pareto) selection: search for the subset with the lowest loss at each size.

    The subsets that no other beats on both loss and size form the front. The selector keeps the size asked
    for, or else the front's knee, past which more columns buy little. It needs labels only if its objective does.

    Parameters
    ----------
    objective : str, callable or estimator, default="pca_loss"
        The loss. Without labels: "pca_loss", "neighbor_loss", "silhouette" or "corrected_silhouette". With them:
        "accuracy", "auc" (for rare classes), "least_squares" (for classes or numbers), or any scikit-learn model,
        whose cross-validated score is then maximised. It may also be a class like those in
        ``subsetlab.objectives``, or ``module:attribute``.
    objective_params : dict, default=None
        Passed to the objective, such as ``{"n_components": 5}``, or ``{"scoring": "roc_auc"}`` for a model.
    standardize : bool, default=True
        Scale columns to unit variance before the objective sees them.
    max_features : int, default=None
        No candidate is larger.
    n_features_to_select : int, default=None
        The knee if None. Otherwise a tenth of the budget goes to subsets of exactly this size.
    direction : {"minimize", "maximize"}, default="minimize"
        Whether the search prefers small or large subsets, as its second objective.
    init : {"random", "segmented", "fixed"}, default="segmented"
        The sizes in an evolutionary algorithm's first population: near half of the columns, spread evenly over
        all sizes, or all equal to ``init_size``.
    init_size : int, default=1
        The size of every member, with ``init="fixed"``.
    algorithm : str, default="auto"
        "sms-emoa", "nsga2", "sparse", "random", "greedy", "swap", "guided", "rank-one" or "exact".
        "auto" takes "rank-one" for a least-squares loss without a budget, "guided" for a forest's, "swap" for
        any other, and "sms-emoa" if the size is maximised. The chapter on searches describes and compares them.
    population : int, default=50
        The number of subsets that an evolutionary algorithm keeps.
    evaluations : int, default=None
        Distinct subsets to evaluate; None is the algorithm's own budget.
    random_state : int, default=0
        Seeds the search and the objective.

    Attributes
    ----------
    front_masks_ : ndarray of shape (n_members, n_features)
        The non-dominated subsets among all that were evaluated, smallest first.
    front_losses_ : ndarray of shape (n_members,)
        On the rows given to ``fit``, so not an estimate for new rows.
    best_masks_ : ndarray of shape (n_sizes, n_features)
        The best subset of every size that was visited, dominated or not.
    best_losses_ : ndarray of shape (n_sizes,)
        Their losses.
    history_ : DataFrame
        The sizes and median loss of each generation; empty for algorithms without a population.
    improvements_ : DataFrame
        Evaluations, seconds, size, loss and CPU seconds, each time that the best loss of a size fell.
    algorithm_ : str
        The search that was run.
    n_evaluations_ : int
        The number of subsets that it scored.

    References
    ----------
    Cherpitel et al. (2026), arXiv 2605.21561, for the formulations; Beume et al. (2007) for SMS-EMOA.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from subsetlab.selectors import ParetoSelector
    >>> front = ParetoSelector(n_features_to_select=3).fit(load_wine(as_frame=True).data)
    >>> front.get_feature_names_out().tolist()
    ['alcalinity_of_ash', 'flavanoids', 'color_intensity']
    """

    #: One search gives a subset of each size that it visits, in ``best_masks_``.
    searches_all_sizes = True

    def __init__(
        self,
        objective: str | Factory = "pca_loss",
        objective_params: Mapping[str, Any] | None = None,
        *,
        standardize: bool = True,
        max_features: int | None = None,
        n_features_to_select: int | None = None,
        direction: str = "minimize",
        init: str = "segmented",
        init_size: int = 1,
        algorithm: str = "auto",
        population: int = 50,
        evaluations: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.objective = objective
        self.objective_params = objective_params
        self.standardize = standardize
        self.max_features = max_features
        self.n_features_to_select = n_features_to_select
        self.direction = direction
        self.init = init
        self.init_size = init_size
        self.algorithm = algorithm
        self.population = population
        self.evaluations = evaluations
        self.random_state = random_state

    @property
    def uses_labels(self) -> bool:  # type: ignore[override]
        return needs_labels(find_objective(self.objective, {}))

    def fit(self, X: Any, y: Any = None) -> "ParetoSelector":
        """Search the columns of ``X``. Only a supervised objective sees ``y``."""
        check_search(self.algorithm, self.direction, self.init, self.evaluations)
        for name, least in (("population", 2), ("init_size", 1), ("evaluations", 2), ("max_features", 1)):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=least)
        X = fit_input(self, X, y)
        wanted, max_size = self._asked_size(), min(self.max_features or X.shape[1], X.shape[1])
        if wanted and wanted > max_size:
            raise ValueError(f"n_features_to_select={wanted} is above max_features={self.max_features}.")
        # Constant columns are searched only if the size asked for cannot be reached without them.
        searched = varying_columns(X)
        if not searched.any():
            raise ValueError(f"All {X.shape[1]} columns are constant over the {len(X)} rows.")
        n_lacking = max((wanted or 0) - searched.sum(), 0)
        searched[np.flatnonzero(~searched)[:n_lacking]] = True
        X = X if searched.all() else X[:, searched]

        seed = draw_seed(self.random_state)
        X = standardize(X) if self.standardize else X
        objective = make_objective(self.objective, self.objective_params or {}, X, y, seed)
        self.algorithm_ = self.algorithm
        if self.algorithm == "auto":
            self.algorithm_ = best_algorithm(objective, self.direction, self.evaluations)
        budget = self.evaluations or ALGORITHMS[self.algorithm_] or 0
        sign = DIRECTIONS[self.direction]
        archive = Archive(objective, X.shape[1], min(max_size, X.shape[1]), budget, sign)
        search(archive, self.algorithm_, wanted, seed, self.init, self.init_size, self.population)

        sizes = np.array(sorted(archive.best_columns))
        self.best_masks_ = np.zeros((len(sizes), len(searched)), dtype=bool)
        self.best_masks_[:, searched] = archive.masks(archive.best_columns[size] for size in sizes)
        self.best_losses_ = archive.best_losses[sizes]
        on_front = np.isin(sizes, front_sizes(archive.best_losses, sign))
        self.front_masks_, self.front_losses_ = self.best_masks_[on_front], self.best_losses_[on_front]
        size = wanted or sizes[on_front][knee(sizes[on_front], self.front_losses_, max_size)]
        self.support_ = self.best_masks_[np.searchsorted(sizes, size)]
        self.n_evaluations_ = archive.evaluations
        self.improvements_ = pd.DataFrame(
            archive.improvements, columns=["evaluations", "seconds", "size", "loss", "cpu_seconds"]
        )
        self.history_ = pd.DataFrame(
            archive.generations, columns=["evaluations", "smallest", "median_size", "largest", "median_loss"]
        )
        return self
