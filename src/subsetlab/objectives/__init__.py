"""Losses of subsets: boolean masks of shape (m, d) in, m losses out, lower is better."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from subsetlab.names import check_name, resolve
from subsetlab.objectives.accuracy import Accuracy
from subsetlab.objectives.base import Objective, SubsetLoss
from subsetlab.objectives.corrected_silhouette import CorrectedSilhouette
from subsetlab.objectives.forest_auc import ForestAUC
from subsetlab.objectives.least_squares import LeastSquaresLoss
from subsetlab.objectives.model_score import ModelScore, is_model
from subsetlab.objectives.neighbor_loss import NeighborLoss
from subsetlab.objectives.pca_loss import PCALoss
from subsetlab.objectives.plain import PlainAccuracy, PlainPCALoss, PlainSilhouette
from subsetlab.objectives.silhouette import Silhouette
from subsetlab.objectives.target_loss import TargetLoss

__all__ = [
    "OBJECTIVES",
    "Accuracy",
    "CorrectedSilhouette",
    "ForestAUC",
    "LeastSquaresLoss",
    "ModelScore",
    "NeighborLoss",
    "Objective",
    "PCALoss",
    "PlainAccuracy",
    "PlainPCALoss",
    "PlainSilhouette",
    "Silhouette",
    "SubsetLoss",
    "TargetLoss",
]

OBJECTIVES = {
    "accuracy": Accuracy,
    "silhouette": Silhouette,
    "pca_loss": PCALoss,
    "corrected_silhouette": CorrectedSilhouette,
    "neighbor_loss": NeighborLoss,
    "least_squares": TargetLoss,
    "auc": ForestAUC,
    "model": ModelScore,
    "plain_accuracy": PlainAccuracy,
    "plain_silhouette": PlainSilhouette,
    "plain_pca_loss": PlainPCALoss,
}

Factory = Callable[..., Objective]


def find_objective(objective: str | Factory, parameters: Mapping[str, Any]) -> Factory:
    """The class or function behind a name, once it is known to take ``parameters``.

    A scikit-learn model stands for ``ModelScore`` with that model.
    """
    factory: Any = objective
    if not (callable(objective) or is_model(objective)):
        factory = resolve(str(objective), OBJECTIVES, "objective")
    if is_model(factory):
        factory = partial(ModelScore, estimator=factory)
    signature = inspect.signature(factory).parameters
    if not any(entry.kind is entry.VAR_KEYWORD for entry in signature.values()):
        for name in parameters:
            check_name(name, [known for known in list(signature)[1:] if known != "y"], "objective parameter")
    for name, value in parameters.items():
        if name in signature and isinstance(signature[name].default, int | float) and isinstance(value, str):
            raise ValueError(f"The objective parameter {name!r} must be a number; got the text {value!r}.")
    return factory


def needs_labels(factory: Factory) -> bool:
    """An objective is supervised if it has an argument ``y`` without a default."""
    entry = inspect.signature(factory).parameters.get("y")
    return entry is not None and entry.default is entry.empty


def make_objective(
    objective: str | Factory, parameters: Mapping[str, Any], X: np.ndarray, y: Any, seed: int
) -> Objective:
    """Build a loss on ``X``. It gets ``y`` and ``random_state`` only if it asks for them.

    The labels are a copy, since the caller's are later used to judge the subsets.
    """
    factory = find_objective(objective, parameters)
    given = {"y": deepcopy(y)} if needs_labels(factory) else {}
    if "random_state" in inspect.signature(factory).parameters:
        given["random_state"] = seed
    return factory(X, **{**given, **parameters})
