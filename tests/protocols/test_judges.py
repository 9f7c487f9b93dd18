import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from subsetlab.basics.targets import Target
from subsetlab.basics.tasks import Task
from subsetlab.chapter import JUDGES as TITLES
from subsetlab.judges import JUDGES, describe_judge
from subsetlab.protocols.judges import make_judge
from subsetlab.protocols.scoring import accuracy, class_scores, label_probabilities, number_scores
from subsetlab.protocols.splits import Split, impute
from subsetlab.select.tasks import describe_model, judge_for

X = np.random.default_rng(0).normal(size=(200, 3))


def halves(y, X=X):
    return Split(X[:100], y[:100], X[100:], y[100:])


@pytest.mark.parametrize(
    ("task", "score"), [("classes", accuracy), ("number", lambda *given: number_scores(*given)["r2"])]
)
def test_every_judge_finds_a_planted_signal_and_none_in_noise(task, score):
    y = X[:, 0] > 0 if task == "classes" else X[:, 0]
    for name in [name for name in JUDGES if task in JUDGES[name].models]:
        judge = make_judge(name, task, parameters={"n_estimators": 10} if name == "forest" else None)
        assert score(judge, halves(y)) > 0.8, name
        assert score(judge, halves(y, X[:, 1:])) < 0.65, name


def test_the_linear_judge_keeps_a_class_that_lies_between_two_others():
    y = np.arange(200) % 3
    assert accuracy(make_judge("linear", "classes"), halves(y, X + 10 * y[:, None])) == 1


def test_scores_are_scikit_learns():
    part = halves((X[:, 0] + X[:, 2] > 0).astype(int), X[:, :2])
    probabilities = LogisticRegression(C=0.1).fit(part.X, part.y).predict_proba(part.X_test)[:, 1]
    judge = make_judge("sklearn.linear_model:LogisticRegression", "classes", parameters={"C": 0.1})
    assert class_scores(judge, part)["auc"] == pytest.approx(
        roc_auc_score(part.y_test, probabilities), abs=1e-15
    )


def test_a_judge_is_seeded_unless_it_has_a_seed():
    assert make_judge("forest", "classes", 3).random_state == 3
    assert make_judge("forest", "classes", 3, {"random_state": 1}).random_state == 1


@pytest.mark.parametrize(
    "name",
    [
        "mlknn",
        "ridge",
        "sklearn.svm:LinearSVC",
        "sklearn.naive_bayes:GaussianNB",
        "sklearn.linear_model:Ridge",
    ],
)
def test_any_estimator_judges_many_labels_even_one_that_never_occurs(name):
    Y = np.column_stack([X[:, 0] > 0, X[:, 1] > 0, np.zeros(200, bool)])
    predicted = label_probabilities(make_judge(name, "labels"), halves(Y)) > 0.5
    assert (predicted == Y[100:]).mean(axis=0).min() > 0.8


def test_holes_get_the_training_rows_median_or_zero():
    table = np.array([[1, np.nan], [2, np.nan], [9, np.nan], [np.nan, 4], [100, np.nan]])
    filled = impute(table, np.arange(5) < 3)
    assert filled.tolist() == [[1, 0], [2, 0], [9, 0], [2, 4], [100, 0]]
    assert np.isnan(table).sum() == 5


def test_the_boosted_judge_learns_from_forty_rows():
    y = (X[:, 0] > 0).astype(int)
    part = Split(X[:40], y[:40], X[100:], y[100:])
    assert class_scores(make_judge("boosting", "classes"), part)["auc"] > 0.9


def test_boosting_all_labels_at_once_is_boosting_each_with_lightgbms_classifier():
    Y = np.column_stack([X[:, 0] > 0, X[:, 1] * X[:, 2] > 0.5, np.arange(200) < 3]).astype(int)
    ours = label_probabilities(make_judge("boosting", "multilabel"), halves(Y))
    lighter = {"n_estimators": 20, "learning_rate": 0.2, "num_leaves": 6}
    each = label_probabilities(make_judge("boosting", "classes", parameters=lighter), halves(Y))
    np.testing.assert_allclose(ours[:, :2], each[:, :2], atol=1e-9)
    assert (ours[:, 2] == 0.03).all()


@pytest.mark.parametrize("name", JUDGES)
def test_a_judges_record_is_complete(name):
    record = JUDGES[name]
    assert record.title and record.description and record.models
    assert set(record.by_task) <= set(record.models)
    for task in record.models:
        assert hasattr(make_judge(name, task), "fit") and describe_judge(name, task) != name


def test_chapters_get_the_titles_of_the_benchmarks_judges():
    assert list(TITLES.items()) == [
        ("neighbors", "nearest neighbours"),
        ("linear", "linear model"),
        ("forest", "forest"),
        ("boosting", "gradient boosting"),
        ("mlknn", "ML-kNN"),
        ("ridge", "ridge regression"),
        ("cox", "Cox model"),
    ]


def test_the_two_boostings_say_whose_they_are():
    assert type(make_judge("boosting", "number")).__name__ == "LGBMRegressor"
    assert "LightGBM" in describe_judge("boosting", Task.NUMBER)
    in_select = judge_for(Target(Task.NUMBER, X[:, 0]), "boosting", None, seed=3).model
    assert in_select.get_params() == HistGradientBoostingRegressor(random_state=3).get_params()
    assert "scikit-learn" in describe_model("boosting", Task.NUMBER)
