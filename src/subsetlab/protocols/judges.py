"""The judges: models that are trained on the chosen columns, and scored on rows that they never saw.

Every protocol scores with these. A study file names a judge by a short name from ``JUDGES``, or any
scikit-learn estimator as ``module:attribute``.
"""

import inspect
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from pydantic import model_validator
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from subsetlab.basics.tasks import Task
from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.multilabel import LabelRidge, MLkNN
from subsetlab.multilabel.boosting import SMALL_TREES, LabelBoosting
from subsetlab.names import check_name, resolve
from subsetlab.protocols.discriminant import ShrunkDiscriminant
from subsetlab.protocols.settings import DataSettings

# RidgeCV picks among these by leave-one-out error on the training rows.
_PENALTIES = tuple(np.geomspace(0.01, 1e5, 15))


class NearestNeighbor(ClassifierMixin, BaseEstimator):
    """The class of the nearest training row, by Euclidean distance. Ties go to the lower index."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "NearestNeighbor":
        self.rows_, self.labels_ = np.asarray(X), np.asarray(y)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        nearest, _ = nearest_neighbors(self.rows_, 1, np.asarray(X))
        return self.labels_[nearest[:, 0]]


def _scaled(model: Any) -> Pipeline:
    return make_pipeline(StandardScaler(), model)


def _boosted(regression: bool) -> Any:
    """Half of LightGBM's default rounds, with a larger step and smaller trees, as befits a few thousand rows."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    model = LGBMRegressor if regression else LGBMClassifier
    return model(n_estimators=50, learning_rate=0.15, num_leaves=8, **SMALL_TREES)


#: The judges, by what they predict.
#: The linear judge of classes is a discriminant with a shrunk covariance. It is one linear solve however many
#: classes there are, and unlike ridge regression on indicators it does not lose a class between two others.
JUDGES: dict[Task, dict[str, Callable[[], Any]]] = {
    Task.CLASSES: {
        "nearest": NearestNeighbor,
        "neighbors": lambda: _scaled(KNeighborsClassifier(5)),
        "linear": lambda: _scaled(ShrunkDiscriminant()),
        "logistic": lambda: _scaled(LogisticRegression(max_iter=1000)),
        "forest": RandomForestClassifier,
        "boosting": lambda: _boosted(regression=False),
    },
    Task.NUMBER: {
        "neighbors": lambda: _scaled(KNeighborsRegressor(5)),
        "linear": lambda: _scaled(RidgeCV(_PENALTIES)),
        "forest": RandomForestRegressor,
        "boosting": lambda: _boosted(regression=True),
    },
    Task.MULTILABEL: {
        "mlknn": lambda: MLkNN(n_neighbors=10, smoothing=1.0),
        "ridge": LabelRidge,
        "boosting": LabelBoosting,
    },
}


def make_judge(name: str, task: str, seed: int = 0, parameters: dict[str, Any] | None = None) -> Any:
    """An unfitted judge, from a short name or ``module:attribute``.

    ``task`` is "classes", "number" or "multilabel". ``parameters`` are set on the model itself, also where a scaler
    stands before it. A ``random_state`` that is left open gets ``seed``.

    Examples
    --------
    >>> from subsetlab.protocols.judges import make_judge
    >>> make_judge("sklearn.svm:LinearSVC", "classes", seed=3, parameters={"C": 10})
    LinearSVC(C=10, random_state=3)
    """
    predicted = Task.read(task)
    if predicted not in JUDGES:
        raise ValueError(f"A judge predicts classes, a number or labels, so the task {task!r} has none.")
    found = resolve(name, JUDGES[predicted], "judge")
    configured = hasattr(found, "get_params") and not inspect.isclass(found)
    try:
        judge = clone(found) if configured else found()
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


def seeded(estimator: Any, seed: int | None) -> Any:
    """Give ``seed`` to each ``random_state`` that is None, in the estimator and in those inside it."""
    parameters = estimator.get_params()
    unseeded = [
        key for key in parameters if key.split("__")[-1] == "random_state" and parameters[key] is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))


def neighbor_accuracy(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> float:
    """The share of the test rows that have the class of their nearest training row."""
    return float(np.mean(NearestNeighbor().fit(X, y).predict(X_test) == y_test))


class JudgedSettings(DataSettings):
    """Settings with ``judges``. A run may inherit ``judge_params`` for judges that it does not use."""

    judges: list[str] = []
    judge_params: dict[str, dict[str, Any]] = {}

    @property
    def predicted(self) -> Task:
        """What the judges predict. That is "classes", unless a subclass says "number" or "multilabel"."""
        return Task.CLASSES

    @model_validator(mode="after")
    def _known_judges(self) -> Self:
        for name, parameters in self.judge_params.items():
            if name in JUDGES[self.predicted] or not any(name in others for others in JUDGES.values()):
                make_judge(name, self.predicted, parameters=parameters)
        if len(self.make_judges(seed=0)) < len(self.judges):
            raise ValueError(
                f"Two of the judges {self.judges} would share a column. Give them different names."
            )
        return self

    def make_judges(self, seed: int) -> dict[str, Any]:
        """The unfitted ``judges``, by the word that their columns begin with."""
        return {
            name.rpartition(":")[2].lower(): make_judge(
                name, self.predicted, seed, self.judge_params.get(name)
            )
            for name in self.judges
        }
