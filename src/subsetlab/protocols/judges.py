"""The judges: models that are trained on the chosen columns, and scored on rows that they never saw.

Every protocol scores with these. A study file names a judge by a short name from ``JUDGES``, or any
scikit-learn estimator as ``module:attribute``.
"""

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import get_scorer, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags

from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.multilabel import LabelRidge, MLkNN
from subsetlab.names import check_name, resolve
from subsetlab.protocols.discriminant import ShrunkDiscriminant
from subsetlab.protocols.splits import Split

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


#: The judges of each task: "classes", a "number", or many "labels".
#: The linear judge of classes is a discriminant with a shrunk covariance. It is one linear solve however many
#: classes there are, and unlike ridge regression on indicators it does not lose a class between two others.
JUDGES: dict[str, dict[str, Callable[[], Any]]] = {
    "classes": {
        "nearest": NearestNeighbor,
        "neighbors": lambda: _scaled(KNeighborsClassifier(5)),
        "linear": lambda: _scaled(ShrunkDiscriminant()),
        "logistic": lambda: _scaled(LogisticRegression(max_iter=1000)),
        "forest": RandomForestClassifier,
    },
    "number": {
        "neighbors": lambda: _scaled(KNeighborsRegressor(5)),
        "linear": lambda: _scaled(RidgeCV(_PENALTIES)),
        "forest": RandomForestRegressor,
    },
    "labels": {
        "mlknn": lambda: MLkNN(n_neighbors=10, smoothing=1.0),
        "ridge": LabelRidge,
    },
}


def make_judge(name: str, task: str, seed: int = 0, parameters: dict[str, Any] | None = None) -> Any:
    """An unfitted judge, from a short name or ``module:attribute``.

    ``parameters`` are set on the model itself, also where a scaler stands before it. A ``random_state`` that
    is left open gets ``seed``.

    Examples
    --------
    >>> from subsetlab.protocols.judges import make_judge
    >>> make_judge("sklearn.svm:LinearSVC", "classes", seed=3, parameters={"C": 10})
    LinearSVC(C=10, random_state=3)
    """
    check_name(task, JUDGES, "task")
    found = resolve(name, JUDGES[task], "judge")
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


def judge_label(name: str) -> str:
    """How a judge's columns begin: its short name, or its attribute in lower case."""
    return name.rpartition(":")[2].lower()


def check_judges(names: Sequence[str], parameters: dict[str, dict[str, Any]], task: str) -> None:
    """Raise ``ValueError`` unless each judge can be made, and has a column of its own.

    ``parameters`` may be for judges that are not in use, since a run inherits them from its template or study.
    """
    for name in [*names, *parameters]:
        make_judge(name, task, parameters=parameters.get(name))
    labels = [judge_label(name) for name in names]
    if len(set(labels)) < len(labels):
        raise ValueError(f"Two of the judges {list(names)} would share a column. Give them different names.")


def judge_scores(judge: Any, part: Split, metrics: Sequence[str] = ("accuracy",)) -> dict[str, float]:
    """Fit a copy of the judge once, and score it on the test rows.

    ``metrics`` are scikit-learn's scoring names, such as "balanced_accuracy", "roc_auc_ovr" or "r2".
    """
    part = deepcopy(part)  # a judge may change it in place, and the next one needs it as it was
    fitted = clone(judge).fit(part.X, part.y)
    return {metric: float(get_scorer(metric)(fitted, part.X_test, part.y_test)) for metric in metrics}


def label_scores(judge: Any, X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """A score for each test row and label, where above one half means present; without features, the prior.

    A regressor is fitted to the 0/1 labels. A classifier of one label is fitted to each label in turn.
    """
    if not X.shape[1]:
        return np.tile((1 + Y.sum(axis=0)) / (2 + len(Y)), (len(X_test), 1))
    if isinstance(judge, MLkNN):
        return clone(judge).fit(X, Y).predict_proba(X_test)
    if isinstance(judge, LabelRidge):
        return clone(judge).fit(X, Y).decision_function(X_test) + 0.5
    if get_tags(judge).estimator_type == "regressor":
        return clone(judge).fit(X, Y.astype(float)).predict(X_test).reshape(len(X_test), -1)
    # No classifier can be fitted to a label that never varies; its score is its one value.
    varies = Y.any(axis=0) & ~Y.all(axis=0)
    scores = np.tile(Y[0].astype(float), (len(X_test), 1))
    for label in np.flatnonzero(varies):
        model = clone(judge).fit(X, Y[:, label].astype(int))
        if hasattr(model, "predict_proba"):
            scores[:, label] = model.predict_proba(X_test)[:, 1]
        else:
            scores[:, label] = expit(model.decision_function(X_test))
    return scores


def predict(X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """ML-kNN's probabilities, at the third paper's setting; without features, its prior."""
    return label_scores(make_judge("mlknn", "labels"), X, Y, X_test)


def neighbor_accuracy(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> float:
    """Of the 1-nearest-neighbour rule."""
    return float(np.mean(NearestNeighbor().fit(X, y).predict(X_test) == y_test))


def forest_accuracy(split: Split, columns: np.ndarray, seed: int) -> float:
    """Held-out accuracy by scikit-learn's own forest, so that our compiled one never judges itself."""
    forest = make_judge("forest", "classes", seed).fit(split.X[:, columns], split.y)
    return forest.score(split.X_test[:, columns], split.y_test)


def clustering_scores(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    """One k-means start with as many clusters as classes: accuracy under the best matching, and NMI."""
    clusters = KMeans(len(np.unique(y)), n_init=1, random_state=seed).fit_predict(X)
    counts = contingency_matrix(y, clusters)
    matched = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return {"kmeans_accuracy": matched / len(y), "nmi": normalized_mutual_info_score(y, clusters)}
