import numpy as np
import pytest
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

from subsetlab.datasets import make_topics
from subsetlab.multilabel import LabelRidge, MLkNN
from subsetlab.protocols.label_bootstrap import RESAMPLES, bootstrap_tables, resample_scores
from subsetlab.protocols.multilabel import MultilabelSettings
from subsetlab.protocols.splits import multilabel_split
from subsetlab.selectors import SummedChi2

SHAPE = {"n_samples": 200, "n_features": 30, "n_labels": 4}


def run(**changes):
    """With only the parameters that the first release had, unless a test adds others."""
    data = {"dataset": "topics", "target": None, "dataset_params": SHAPE, "seeds": [0], "split": "given"}
    method = {"selector": "chi2", "selector_params": {}, "vary": {}, "draws": 2}
    sizes = {"sizes": [12], "lasso_count": False, "own_size": False, "resamples": 0}
    return MultilabelSettings.parse(data | method | sizes | changes).run()


def drawn_rows(n_rows):
    generator = np.random.default_rng(0)
    return [generator.integers(n_rows, size=n_rows) for _ in range(RESAMPLES)]


def test_a_resample_is_scikit_learns_score_on_the_drawn_rows():
    generator = np.random.default_rng(1)
    Y, probabilities = generator.random((40, 3)) < 0.4, generator.random((40, 3))
    can_rank = Y.any(axis=1) & ~Y.all(axis=1)
    assert not can_rank.all()
    found = resample_scores(Y, probabilities)
    for index, rows in list(enumerate(drawn_rows(40)))[::111]:
        ranked = rows[can_rank[rows]]
        pair = Y[ranked], probabilities[ranked]
        assert found.iloc[index].to_dict() == pytest.approx(
            {
                "resample": index,
                "hamming_loss": metrics.hamming_loss(Y[rows], probabilities[rows] > 0.5),
                "one_error": np.mean([not Y[row, probabilities[row].argmax()] for row in ranked]),
                "ranking_loss": metrics.label_ranking_loss(*pair),
                "average_precision": metrics.label_ranking_average_precision_score(*pair),
            }
        )


def test_the_interval_and_the_paired_spread_are_those_of_theory():
    generator = np.random.default_rng(2)
    Y = np.eye(2, dtype=bool)[generator.integers(2, size=900)]
    first = Y + generator.normal(size=Y.shape)
    second = first + 0.2 * generator.normal(size=Y.shape)
    # With one true label of two, a row's average precision is 1 if that label leads, and else one half.
    by_row = [np.where(values.argmax(axis=1) == Y.argmax(axis=1), 1, 0.5) for values in (first, second)]
    resamples = [resample_scores(Y, values) for values in (first, second)]

    tables = bootstrap_tables(resamples[0].assign(setting="default", rule="own", size=2), 50)
    error = by_row[0].std() / 30
    normal = by_row[0].mean() + 1.96 * error * np.array([-1, 1])
    assert tables["intervals"].loc[0, ["low", "high"]].tolist() == pytest.approx(normal, abs=0.25 * error)
    assert len(tables["resamples"]) == 50
    gaps = resamples[0]["average_precision"] - resamples[1]["average_precision"]
    assert gaps.std() == pytest.approx((by_row[0] - by_row[1]).std() / 30, rel=0.1)


def test_the_stored_resamples_are_those_of_the_stored_score():
    tables = run(selector="all", resamples=3)
    part = multilabel_split(make_topics(**SHAPE), "given", 0)
    predicted = MLkNN().fit(part.X, part.y).predict(part.X_test)
    losses = [metrics.hamming_loss(part.y_test[rows], predicted[rows]) for rows in drawn_rows(80)[:3]]
    assert tables["resamples"]["hamming_loss"].tolist() == pytest.approx(losses, abs=1e-5)


def test_further_judges_score_the_same_subset_and_leave_mlknns_columns_alone():
    alone = run()["scores"]
    judged = run(judges=["ridge", "sklearn.naive_bayes:GaussianNB"])["scores"]
    assert judged[alone.columns].equals(alone)

    part = multilabel_split(make_topics(**SHAPE), "given", 0)
    selector = SummedChi2(12).fit(part.X, part.y)
    X, X_test = selector.transform(part.X), selector.transform(part.X_test)
    ridge = LabelRidge().fit(X, part.y).decision_function(X_test)
    precision = metrics.label_ranking_average_precision_score(part.y_test, ridge)
    assert judged["ridge_average_precision"].item() == pytest.approx(precision, abs=0.01)
    bayes = np.column_stack([GaussianNB().fit(X, label).predict(X_test) for label in part.y.T])
    assert judged["gaussiannb_hamming_loss"].item() == pytest.approx(np.mean(bayes != part.y_test), abs=1e-5)


def test_tuning_finds_the_planted_setting_and_scores_it():
    # The fuzzy measure follows a word's frequency, which says nothing about these labels.
    tables = run(selector="lasso_fmi", tune={"ranking": ["fuzzy", "shannon"]})
    assert tables["tuning"].query("chosen")["tried"].tolist() == ["ranking=shannon"]
    assert tables["scores"].equals(
        run(selector="lasso_fmi", selector_params={"ranking": "shannon"})["scores"]
    )


def test_sizes_that_all_exceed_the_table_are_refused():
    with pytest.raises(ValueError, match="no size of .31. fits 30 features"):
        run(sizes=[31])
