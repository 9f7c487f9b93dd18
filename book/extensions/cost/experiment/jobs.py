"""The jobs that the cost study times. Peers are imported only here, and only when they run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from subsetlab import multilabel
from subsetlab.objectives import PlainPCALoss
from subsetlab.selectors import (
    MCFS,
    MFNMI,
    PMU,
    RFS,
    UDFS,
    FisherScore,
    GreedyLeastSquares,
    LaplacianScore,
    LassoFMI,
    ParetoSelector,
    UtSNEFS,
)
from subsetlab.selectors.affinities import Divergence, joint_probabilities
from subsetlab.template import (
    Job,
    Split,
    accuracy,
    hypervolume,
    make_judge,
    make_objective,
    nearest_neighbors,
    neighbor_accuracy,
    standardize,
    unit_scale,
)

Call = Callable[[], Any]
OURS, SIZE = "subsetlab", 20


def _losses(name: str, repeats: int, part: Split) -> Call:
    generator, width = np.random.default_rng(0), part.X.shape[1]
    masks = np.array([generator.permutation(width) < size for size in (2, 5, 10, 20, 40, 80) * repeats])
    return partial(make_objective(name, {}, standardize(part.X), part.y, 0), masks)


def _objective(name: str, repeats: int) -> Job:
    sides = {
        OURS: partial(_losses, name, repeats),
        "scikit-learn": partial(_losses, f"plain_{name}", repeats),
    }
    return Job(sides, lambda _, losses: losses.mean(), "mean loss")


pca_loss, silhouette, forest = (
    _objective("pca_loss", 8),
    _objective("silhouette", 1),
    _objective("accuracy", 1),
)


def _one_hot_losses(name: str, part: Split) -> Call:
    """Cut a fifth of the columns into five levels each, so that every fifth indicator follows from the others."""
    source = part.X[:, : part.X.shape[1] // 5]
    ranks = source.argsort(axis=0).argsort(axis=0)
    levels = 5 * ranks // len(source)
    indicators = np.eye(5)[levels].reshape(len(source), -1)
    return _losses(name, 8, replace(part, X=indicators))


pca_loss_one_hot = Job(
    {OURS: partial(_one_hot_losses, "pca_loss"), "scikit-learn": partial(_one_hot_losses, "plain_pca_loss")},
    lambda _, losses: losses.mean(),
    "mean loss",
)


def _front(part: Split, **options: Any) -> Call:
    def call() -> tuple[np.ndarray, np.ndarray]:
        front = ParetoSelector(**options).fit(part.X, part.y)
        return front.front_masks_, front.front_losses_

    return call


def _plain_search(part: Split) -> Call:
    """SMS-EMOA as pymoo's manual sets it up, on scikit-learn's loss."""
    from pymoo.algorithms.moo.sms import SMSEMOA
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    def call() -> tuple[np.ndarray, np.ndarray]:
        loss = PlainPCALoss(standardize(part.X))
        problem = FunctionalProblem(
            part.X.shape[1], [lambda mask: loss([mask])[0] if mask.any() else 1.0, np.sum]
        )
        operators = {
            "sampling": BinaryRandomSampling(),
            "crossover": UniformCrossover(),
            "mutation": BitflipMutation(),
        }
        result = minimize(problem, SMSEMOA(50, **operators), ("n_eval", 1000), seed=0)
        return np.atleast_2d(result.X), np.atleast_2d(result.F)[:, 0]

    return call


def _training_hypervolume(_: Split, front: tuple[np.ndarray, np.ndarray]) -> float:
    return hypervolume(front[0].sum(axis=1), front[1], front[0].shape[1], 1.0)


search = Job(
    {
        OURS: partial(_front, algorithm="sms-emoa", init="random", evaluations=1000),
        "pymoo + scikit-learn": _plain_search,
    },
    _training_hypervolume,
    "hypervolume",
)
rank_one = Job({OURS: partial(_front, max_features=50)}, lambda _, front: front[1][-1], "loss at 50 features")


def _moofs(part: Split, evaluations: int) -> Call:
    from moofs import MOFSSelector

    # The warm-up on a corner of the data needs no full search.
    selector = MOFSSelector(max_evals=evaluations if len(part.X) > 120 else 120, random_state=0)
    return lambda: (selector.fit(part.X, part.y).pareto_masks_.astype(bool), None)


def _held_out_hypervolume(part: Split, front: tuple[np.ndarray, Any]) -> float:
    """Each side searches for its own classifier, so a member counts with the better of the two."""
    from sklearn.neighbors import KNeighborsClassifier

    judges = [KNeighborsClassifier(3), make_judge("forest", "classes")]
    masks, errors = np.unique(front[0], axis=0), []
    for columns in map(np.flatnonzero, masks):
        kept = part.keep(columns)
        errors.append(1 - max(accuracy(judge, kept) for judge in judges))
    return hypervolume(masks.sum(axis=1), np.array(errors), masks.shape[1], 1.0)


def _random_front(part: Split) -> Call:
    """One random subset at each of up to 20 sizes; the largest is all features."""
    generator, width = np.random.default_rng(0), part.X.shape[1]
    sizes = np.unique(np.geomspace(1, width, 20).round())
    return lambda: (np.array([generator.permutation(width) < size for size in sizes]), None)


_default_front = partial(_front, objective="accuracy")
_light_front = partial(_default_front, objective_params={"n_trees": 30})
supervised_front = Job(
    {
        OURS: _default_front,
        f"{OURS}, 30 trees": _light_front,
        "moofs": partial(_moofs, evaluations=5000),  # its default
        "random subsets": _random_front,
    },
    _held_out_hypervolume,
    "held-out hypervolume",
)
equal_budget_front = Job(
    {OURS: _light_front, "moofs": partial(_moofs, evaluations=300)},  # our default budget
    _held_out_hypervolume,
    "held-out hypervolume",
)


def _ours(selector: Any, part: Split) -> Call:
    if "n_clusters" in selector.get_params():
        selector.set_params(n_clusters=len(np.unique(part.y)))
    return lambda: selector.fit(part.X, part.y).get_support(indices=True)


def _skfeature(method: str, part: Split) -> Call:
    from skfeature.function.similarity_based import fisher_score, lap_score
    from skfeature.function.sparse_learning_based import MCFS, RFS, UDFS

    X, y, classes = unit_scale(part.X), part.y, len(np.unique(part.y))
    call = {
        "mcfs": partial(MCFS.mcfs, X, n_selected_features=SIZE, n_clusters=classes),
        "udfs": partial(UDFS.udfs, X, gamma=0.1, k=5, n_clusters=classes),
        "rfs": partial(RFS.rfs, X, y, gamma=1.0),
        "laplacian": partial(lap_score.lap_score, X),
        "fisher": partial(fisher_score.fisher_score, X, y),
    }[method]
    return lambda: call(mode="index")[:SIZE]


def _nearest(part: Split, columns: np.ndarray) -> float:
    return neighbor_accuracy(part.X[:, columns], part.y, part.X_test[:, columns], part.y_test)


def _ranker(selector: Any, method: str | None = None) -> Job:
    peer = {"skfeature-chappers": partial(_skfeature, method)} if method else {}
    return Job({OURS: partial(_ours, selector), **peer}, _nearest, "1-NN accuracy")


def _to_peer_tolerance(selector: Any, part: Split) -> Call:
    """scikit-feature stops when its objective changes by under 0.001; ours is relative, so convert it."""
    _ours(selector.set_params(max_iter=8), part)()
    return _ours(selector.set_params(tol=1e-3 / selector.objective_[-1], max_iter=1000), part)


def _iterative(selector: Any, method: str) -> Job:
    sides = {OURS: partial(_to_peer_tolerance, selector), "skfeature-chappers": partial(_skfeature, method)}
    return Job(sides, _nearest, "1-NN accuracy")


mcfs = _ranker(MCFS(SIZE, n_neighbors=5), "mcfs")
udfs = _iterative(UDFS(SIZE, gamma=0.1), "udfs")
rfs = _iterative(RFS(SIZE, gamma=1.0), "rfs")
laplacian = _ranker(LaplacianScore(SIZE, n_neighbors=5), "laplacian")
fisher = _ranker(FisherScore(SIZE), "fisher")
utsnefs = _ranker(UtSNEFS(SIZE))


def _fastcan(part: Split) -> Call:
    from fastcan import FastCan

    target = np.eye(part.y.max() + 1)[part.y][:, 1:]
    return lambda: FastCan(SIZE, verbose=0).fit(part.X, target).indices_


greedy = Job({OURS: partial(_ours, GreedyLeastSquares(SIZE)), "fastcan": _fastcan}, _nearest, "1-NN accuracy")


def _predict(part: Split) -> np.ndarray:
    return make_judge("mlknn", "multilabel").fit(part.X, part.y).predict_proba(part.X_test)


def _our_mlknn(part: Split) -> Call:
    # The warm-up's corner is too narrow for the sparse kernel, whose compilation would then be timed.
    nearest_neighbors(np.eye(200), 1)
    return partial(_predict, part)


def _multilearn(part: Split) -> Call:
    from skmultilearn.adapt import MLkNN

    return lambda: MLkNN(k=10).fit(part.X, part.y).predict_proba(part.X_test).toarray()


def _precision(part: Split, probabilities: np.ndarray) -> float:
    return multilabel.scores(part.y_test, probabilities)["average_precision"]


mlknn = Job({OURS: _our_mlknn, "scikit-multilearn-ng": _multilearn}, _precision, "average precision")


def _label_ranker(selector: Any, size: int) -> Job:
    def prepare(part: Split) -> Call:
        return _ours(selector(min(size, part.X.shape[1])), part)

    def quality(part: Split, columns: np.ndarray) -> float:
        return _precision(part, _predict(part.keep(columns)))

    return Job({OURS: prepare}, quality, "average precision")


lasso_fmi = _label_ranker(LassoFMI, 400)
pmu, mfnmi = _label_ranker(PMU, 400), _label_ranker(MFNMI, 400)


def _divergence(part: Split, plain: bool) -> Call:
    points = standardize(part.X)[:, :20]
    joint = joint_probabilities(lambda rows: cdist(points[rows], points, "sqeuclidean"), len(points), 30.0)
    if not plain:
        return partial(Divergence(joint), points)
    dense = joint.toarray()
    held = dense > 0

    def call() -> tuple[float, np.ndarray]:
        norms = np.sum(points**2, axis=1)
        kernel = 1 / (1 + norms[:, None] + norms - 2 * points @ points.T)
        np.fill_diagonal(kernel, 0)
        low = kernel / kernel.sum()
        forces = (dense - low) * kernel
        loss = np.sum(dense[held] * np.log(dense[held] / low[held]))
        return loss, 4 * (forces.sum(axis=1)[:, None] * points - forces @ points)

    return call


divergence = Job(
    {OURS: partial(_divergence, plain=False), "numpy": partial(_divergence, plain=True)},
    lambda _, result: result[0],
    "KL divergence",
)
