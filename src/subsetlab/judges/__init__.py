"""The judges: models that are trained on the chosen columns, and scored on rows that they never saw.

A study file names a judge by a short name from ``JUDGES``, or any scikit-learn estimator as ``module:attribute``.
"""

import inspect
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import Pipeline

from subsetlab.basics.samples import seeded
from subsetlab.basics.tasks import Task
from subsetlab.heldout.cox import RidgeCox
from subsetlab.judges.boosting import LabelBoosting, lightgbm_classifier, lightgbm_regressor
from subsetlab.judges.linear import DISCRIMINANT, LOGISTIC_REGRESSION, RIDGE_REGRESSION
from subsetlab.judges.neighbors import NEIGHBORS_CLASSIFIER, NEIGHBORS_REGRESSOR, NearestNeighbor
from subsetlab.multilabel import LabelRidge, MLkNN
from subsetlab.names import check_name, resolve


@dataclass(frozen=True)
class JudgeRecord:
    #: For each task that it judges, an unfitted model to clone, or what makes one.
    models: dict[Task, Any]
    #: Its name in a table or a legend.
    title: str
    #: What a sentence calls it. ``by_task`` is more exact where its models are of different kinds.
    description: str
    by_task: dict[Task, str] = field(default_factory=dict)
    #: Whether the benchmark's tables have a column for it.
    benchmarked: bool = True


#: Each judge by its short name.
JUDGES = {
    "nearest": JudgeRecord(
        {Task.CLASSES: NearestNeighbor}, title="1-NN", description="the nearest neighbour", benchmarked=False
    ),
    "neighbors": JudgeRecord(
        {Task.CLASSES: NEIGHBORS_CLASSIFIER, Task.NUMBER: NEIGHBORS_REGRESSOR},
        title="nearest neighbours",
        description="five nearest neighbours on standardised features",
    ),
    "linear": JudgeRecord(
        {Task.CLASSES: DISCRIMINANT, Task.NUMBER: RIDGE_REGRESSION},
        title="linear model",
        description="a linear model",
        by_task={
            Task.CLASSES: "a linear discriminant with a shrunk covariance",
            Task.NUMBER: "ridge regression on features that are clipped to their training range",
        },
    ),
    "logistic": JudgeRecord(
        {Task.CLASSES: LOGISTIC_REGRESSION},
        title="logistic regression",
        description="logistic regression",
        benchmarked=False,
    ),
    "forest": JudgeRecord(
        {Task.CLASSES: RandomForestClassifier, Task.NUMBER: RandomForestRegressor},
        title="forest",
        description="a random forest",
    ),
    "boosting": JudgeRecord(
        {Task.CLASSES: lightgbm_classifier, Task.NUMBER: lightgbm_regressor, Task.MULTILABEL: LabelBoosting},
        title="gradient boosting",
        description="gradient boosting by LightGBM",
    ),
    # This is what `subsetlab select --model boosting` fits, as it needs no LightGBM.
    "histogram_boosting": JudgeRecord(
        {Task.CLASSES: HistGradientBoostingClassifier, Task.NUMBER: HistGradientBoostingRegressor},
        title="histogram boosting",
        description="gradient-boosted trees (scikit-learn's HistGradientBoosting)",
        benchmarked=False,
    ),
    "mlknn": JudgeRecord({Task.MULTILABEL: MLkNN}, title="ML-kNN", description="ML-kNN with ten neighbours"),
    "ridge": JudgeRecord(
        {Task.MULTILABEL: LabelRidge}, title="ridge regression", description="ridge regression"
    ),
    "cox": JudgeRecord(
        {Task.SURVIVAL: RidgeCox}, title="Cox model", description="a Cox model with a ridge penalty"
    ),
}


def describe_judge(name: str, task: Task) -> str:
    """What a sentence calls the judge. One that is named as ``module:attribute`` keeps that name."""
    return JUDGES[name].by_task.get(task, JUDGES[name].description) if name in JUDGES else name


def make_judge(name: str, task: str, seed: int = 0, parameters: dict[str, Any] | None = None) -> Any:
    """An unfitted judge, from a short name or ``module:attribute``.

    ``task`` is "classes", "number", "multilabel" or "survival". ``parameters`` are set on the model itself, also
    where a scaler stands before it. A ``random_state`` that is left open gets ``seed``. "boosting" is LightGBM's, and
    "histogram_boosting" is scikit-learn's, which ``subsetlab select`` fits for ``--model boosting``.

    Examples
    --------
    >>> from subsetlab.protocols.judges import make_judge
    >>> make_judge("sklearn.svm:LinearSVC", "classes", seed=3, parameters={"C": 10})
    LinearSVC(C=10, random_state=3)
    """
    predicted = Task.read(task)
    models = {
        short: record.models[predicted] for short, record in JUDGES.items() if predicted in record.models
    }
    if not models:
        raise ValueError(
            f"A judge predicts classes, a number, labels or survival, so the task {task!r} has none."
        )
    found = resolve(name, models, "judge")
    configured = hasattr(found, "get_params") and not inspect.isclass(found)
    try:
        judge = clone(found) if configured else found()
    except ImportError as error:
        raise ValueError(f"Cannot make the judge {name!r}: {error}") from error
    except TypeError as error:
        raise ValueError(
            f"Cannot make the judge {name!r}: {error}. Build it in a module of your own, and name that instance."
        ) from error
    if not all(hasattr(judge, method) for method in ("fit", "predict", "get_params")):
        raise ValueError(f"{name!r} is no judge: it needs fit, predict and get_params.")
    model = judge[-1] if isinstance(judge, Pipeline) else judge
    for key in parameters or {}:
        check_name(key, model.get_params(), f"parameter of the judge {name!r}")
    model.set_params(**(parameters or {}))
    return seeded(judge, seed)
