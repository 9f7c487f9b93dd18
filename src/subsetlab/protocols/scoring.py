"""Train a judge on a split's training rows, and score it on the test rows.

A judge gets copies, since it may change its input in place, and the next one needs it as it was.
"""

from copy import deepcopy
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import accuracy_score, normalized_mutual_info_score, r2_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils import get_tags

from subsetlab.basics.auc import mean_auc
from subsetlab.heldout.cox import concordance
from subsetlab.multilabel import scores
from subsetlab.multilabel.base import LabelClassifier
from subsetlab.protocols.splits import Split


def _fitted(judge: Any, part: Split) -> Any:
    return clone(judge).fit(deepcopy(part.X), deepcopy(part.y))


def accuracy(judge: Any, part: Split) -> float:
    """The share of a split's test rows whose class the judge gets right, once it is trained on the others."""
    return float(accuracy_score(part.y_test, _fitted(judge, part).predict(deepcopy(part.X_test))))


def class_scores(judge: Any, part: Split) -> dict[str, float]:
    """The mean ROC AUC over the classes, and the mean share of a class's rows for which it is the most probable."""
    fitted = _fitted(judge if part.X.shape[1] else DummyClassifier(), part)
    probabilities = fitted.predict_proba(deepcopy(part.X_test))
    members = part.y_test[:, None] == fitted.classes_
    guesses = fitted.classes_[probabilities.argmax(axis=1)]
    # scikit-learn's recall_score checks its input for longer than a small judge takes to fit.
    recalls = [np.mean(guesses[part.y_test == name] == name) for name in np.unique(part.y_test)]
    return {"auc": mean_auc(members, probabilities), "balanced_accuracy": float(np.mean(recalls))}


def number_scores(judge: Any, part: Split) -> dict[str, float]:
    fitted = _fitted(judge if part.X.shape[1] else DummyRegressor(), part)
    return {"r2": r2_score(part.y_test, fitted.predict(deepcopy(part.X_test)))}


def survival_scores(judge: Any, part: Split) -> dict[str, float]:
    """The judge predicts a risk, which is higher for an earlier event. Without features, all risks are equal."""
    risks = (
        _fitted(judge, part).predict(deepcopy(part.X_test)) if part.X.shape[1] else np.zeros(len(part.y_test))
    )
    return {"concordance": concordance(part.y_test, risks)}


def label_scores(judge: Any, part: Split) -> dict[str, float]:
    """A judge's average precision, Hamming loss and other measures for many labels, on a split's test rows."""
    return scores(part.y_test, label_probabilities(judge, part))


def label_probabilities(judge: Any, part: Split) -> np.ndarray:
    """A score for each test row and label, where above one half means present; without features, the prior.

    A regressor is fitted to the 0/1 labels. A classifier of one label is fitted to each label in turn.
    """
    X, Y, X_test = deepcopy((part.X, part.y, part.X_test))
    if not X.shape[1]:
        return np.tile((1 + Y.sum(axis=0)) / (2 + len(Y)), (len(X_test), 1))
    if isinstance(judge, LabelClassifier) and hasattr(judge, "predict_proba"):
        return clone(judge).fit(X, Y).predict_proba(X_test)
    if isinstance(judge, LabelClassifier):
        return clone(judge).fit(X, Y).decision_function(X_test) + 0.5
    if get_tags(judge).estimator_type == "regressor":
        return clone(judge).fit(X, Y.astype(float)).predict(X_test).reshape(len(X_test), -1)
    # No classifier can be fitted to a label that never varies; its score is its one value.
    varies = Y.any(axis=0) & ~Y.all(axis=0)
    probabilities = np.tile(Y[0].astype(float), (len(X_test), 1))
    for label in np.flatnonzero(varies):
        model = clone(judge).fit(X, Y[:, label].astype(int))
        if hasattr(model, "predict_proba"):
            probabilities[:, label] = model.predict_proba(X_test)[:, 1]
        else:
            probabilities[:, label] = expit(model.decision_function(X_test))
    return probabilities


def clustering_scores(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    """One k-means start with as many clusters as classes: accuracy under the best matching, and NMI."""
    clusters = KMeans(len(np.unique(y)), n_init=1, random_state=seed).fit_predict(X)
    counts = contingency_matrix(y, clusters)
    matched = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return {"kmeans_accuracy": matched / len(y), "nmi": normalized_mutual_info_score(y, clusters)}
