import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error, roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeClassifier

from subsetlab.basics.auc import mean_auc
from subsetlab.objectives import Accuracy, ForestAUC, ModelScore
from subsetlab.selectors import ParetoSelector

WINE = load_wine()


def with_rare_class(seed, common_classes=1):
    """Ten continuous columns and five coin flips. Only column 0 tells the rare class, 5% of the rows."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(600, 15))
    X[:, 10:] = X[:, 10:] > 0
    y = np.where(np.arange(600) < 30, 0, 1 + np.arange(600) % common_classes)
    X[y == 0, 0] += 1.3
    return X, y


@pytest.mark.parametrize("n_classes", [2, 4])
def test_mean_auc_is_scikit_learns_with_ties(n_classes):
    generator = np.random.default_rng(0)
    y, scores = generator.integers(n_classes, size=80), generator.integers(5, size=(80, n_classes))
    assert mean_auc(np.eye(n_classes)[y], scores) == pytest.approx(
        roc_auc_score(np.eye(n_classes)[y], scores)
    )


@pytest.mark.parametrize("seed", range(5))
def test_auc_finds_the_column_of_a_rare_class_that_accuracy_misses(seed):
    X, y = with_rare_class(seed)
    singles = np.eye(15, dtype=bool)
    assert ForestAUC(X, y, n_trees=30)(singles).argmin() == 0
    assert Accuracy(X, y, n_trees=30)(singles).argmin() != 0


def test_a_search_on_auc_serves_a_rare_class_beside_common_ones():
    X, y = with_rare_class(0, common_classes=2)
    X[y == 1, 5] += 2
    options = {"max_features": 2, "n_features_to_select": 2, "evaluations": 80}
    selector = ParetoSelector("auc", {"n_trees": 30}, **options).fit(X, y)
    assert selector.algorithm_ == "guided"
    assert selector.get_support(indices=True).tolist() == [0, 5]


@pytest.mark.parametrize("flip", [False, True])
def test_a_rare_flag_that_is_the_class_scores_perfectly(flip):
    y = np.arange(500) < 8
    assert ForestAUC((y ^ flip)[:, None], y)([[True]]).tolist() == [-1.0]


def test_a_models_score_by_hand_on_the_users_groups():
    generator = np.random.default_rng(0)
    X, groups = generator.normal(size=(60, 3)), np.arange(60) % 3
    y = X[:, 0] + groups + generator.normal(size=60)
    errors = []
    for group in range(3):
        design, test = np.column_stack([np.ones(60), X[:, :2]]), groups == group
        weights = np.linalg.lstsq(design[~test], y[~test])[0]
        errors.append(np.abs(design[test] @ weights - y[test]).mean())
    for scoring in ("neg_mean_absolute_error", make_scorer(mean_absolute_error, greater_is_better=False)):
        loss = ModelScore(X, y, LinearRegression(), scoring, GroupKFold(3), groups)
        assert loss([[True, True, False]])[0] == pytest.approx(np.mean(errors))


def test_the_model_decides_which_columns_matter():
    X = np.random.default_rng(0).normal(size=(200, 4))
    y = X[:, 1] * X[:, 3] > 0
    selector = ParetoSelector(KNeighborsClassifier(), {"scoring": "roc_auc", "cv": 2}, max_features=2)
    assert selector.uses_labels
    assert clone(selector).fit(X, y).get_support(indices=True).tolist() == [1, 3]


def test_a_model_may_be_an_instance_a_class_or_a_name():
    name = "sklearn.linear_model:Ridge"
    forms = [(Ridge(), {}), (Ridge, {}), (name, {}), ("model", {"estimator": name}), ("model", {})]
    losses = []
    for objective, parameters in forms:
        selector = ParetoSelector(objective, {"cv": 2, **parameters}, max_features=1)
        losses.append(selector.fit(WINE.data[:, 1:4], WINE.data[:, 0]).front_losses_[0])
    assert len(set(losses)) == 1


def test_a_random_model_is_seeded_and_left_unchanged():
    model, masks = make_pipeline(ExtraTreeClassifier()), np.ones((2, 13), bool)
    first, second = ModelScore(WINE.data, WINE.target, model, cv=2)(masks)
    assert first == second
    assert model[0].random_state is None


def test_a_class_with_three_rows_gets_three_folds():
    X, y = with_rare_class(0)
    loss = ModelScore(X[27:90], y[27:90], scoring="roc_auc")
    assert len(loss.folds) == 3
    assert np.isfinite(loss([np.arange(15) == 0])).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"scoring": "roc-auc"}, "Did you mean 'roc_auc'"),
        ({"estimator": "forest"}, "module:attribute"),
        ({"cv": 1}, "cv == 1"),
        ({"groups": np.arange(178)}, "GroupKFold"),
        ({"y": np.arange(178) == 0, "estimator": LogisticRegression()}, "class True has one row"),
    ],
)
def test_refusals(parameters, message):
    with pytest.raises(ValueError, match=message):
        ModelScore(WINE.data, **{"y": WINE.target, **parameters})
