import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from subsetlab.protocols.entrants import make_selector
from subsetlab.protocols.fitting import fit_sizes
from subsetlab.protocols.judges import neighbor_accuracy
from subsetlab.protocols.splits import draw_test_rows
from subsetlab.protocols.tuning import tune
from subsetlab.selectors import MCFS, NDFS, RFS, GreedyNeighbors, RandomSubset, Ranker, UtSNEFS
from subsetlab.selectors.sharing import shared, sharing
from subsetlab.study.project import Project
from subsetlab.study.templates import Template

DIGITS = load_digits()
# The noise breaks ties between distances, which scikit-learn's 1-NN settles in another way.
X = DIGITS.data[:200] + np.random.default_rng(0).normal(0, 0.01, (200, 64))
Y = DIGITS.target[:200]
GAMMAS = {"gamma": [0.001, 0.1, 3.0]}
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
UNSEEDED, DEFAULT_SEED, OWN_SEED = (
    RandomSubset(random_state=None),
    RandomSubset(),
    RandomSubset(random_state=9),
)


class Window(Ranker):
    """Ranks the columns from ``start`` first."""

    nested = True

    def __init__(self, n_features_to_select=None, *, start=0):
        self.n_features_to_select = n_features_to_select
        self.start = start

    def _order(self, X, y, size):
        return np.roll(np.arange(X.shape[1]), -self.start)


class StartsAtItsSize(Ranker):
    def _order(self, X, y, size):
        return np.roll(np.arange(X.shape[1]), -size)


def accuracy(part):
    return neighbor_accuracy(part.X, part.y, part.X_test, part.y_test)


def settings(**parameters):
    template = Template.read(Project.packaged().book, "ranking")
    return template.check(template.resolve({"clustering": False, "sizes": [5, 10]} | parameters))


def run(tmp_path, X=X, y=Y, **parameters):
    np.savez(tmp_path / "data.npz", X=X, y=y)
    return settings(dataset=str(tmp_path / "data.npz"), **parameters).run()


def test_tuning_a_labelled_selector_equals_scikit_learns_grid_search():
    pipeline = make_pipeline(RFS(10), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"rfs__gamma": GAMMAS["gamma"]}, cv=FOLDS).fit(X, Y)
    tuning = tune(RFS(), GAMMAS, X, Y, [10], accuracy)
    assert list(tuning.scores.values()) == pytest.approx(search.cv_results_["mean_test_score"])
    assert tuning.selector.gamma == search.best_params_["rfs__gamma"]
    assert not tuning.whole_fits


def test_a_label_free_selector_is_fitted_once_and_only_the_judge_is_cross_validated():
    tuning = tune(Window(), {"start": [0, 20]}, X, Y, [10], accuracy)
    expected = cross_val_score(KNeighborsClassifier(1), X[:, 20:30], Y, cv=FOLDS).mean()
    assert tuning.scores["start=20"] == pytest.approx(expected)
    assert tuning.whole_fits["start=20"][0].columns.tolist() == list(range(20, 30))


def test_a_sample_does_the_choosing_and_the_choice_is_fitted_on_all_training_rows(tmp_path):
    rows_seen = []

    def score(part):
        rows_seen.append((len(part.X), len(part.X_test)))
        return accuracy(part)

    assert not tune(Window(), {"start": [0]}, X, Y, [10], score, max_rows=60).whole_fits
    assert rows_seen == [(180, 20)] * 3
    tuned = run(tmp_path, selector="greedy_pca", tune={"n_components": [4]}, tune_rows=50)
    frozen = run(tmp_path, selector="greedy_pca", selector_params={"n_components": 4})
    pd.testing.assert_frame_equal(tuned["scores"], frozen["scores"])


def test_tuning_follows_the_training_rows_and_hindsight_the_test_rows(tmp_path):
    y = np.arange(200) % 2
    test = draw_test_rows(200, 0.5, 0, y)
    table = np.random.default_rng(0).normal(size=(200, 4))
    table[:, 1] += 8 * np.where(test, 1 - y, y)  # perfect on the training rows, and reversed on the test rows
    table[:, 2] += 2 * y
    options = {"selector": f"{__name__}:Window", "tune": {"start": [0, 1, 2]}, "hindsight_seeds": [0]}
    tables = run(tmp_path, table, y, sizes=[1], seeds=[0, 1], **options)
    first = tables["tuning"].query("seed == 0").set_index("tried")
    assert first["chosen"].tolist() == [False, True, False]
    assert tables["scores"]["accuracy"][0] == first["accuracy"]["start=1"] == 0
    assert tables["hindsight"]["accuracy"].tolist() == [first["accuracy"]["start=2"]]
    assert tables["tuning"].query("seed == 1")["accuracy"].isna().all()


@pytest.mark.parametrize(("selector", "grid"), [("rfs", GAMMAS), ("mcfs", {"n_clusters": [2, 10]})])
def test_held_out_rows_change_no_tuning(tmp_path, selector, grid):
    changed, test = X.copy(), draw_test_rows(200, 0.5, 0, Y)
    changed[test] = np.random.default_rng(1).normal(50, 30, (100, 64))
    first = run(tmp_path, X, selector=selector, tune=grid, tune_rows=60)
    second = run(tmp_path, changed, selector=selector, tune=grid, tune_rows=60)
    assert first["tuning"].equals(second["tuning"])
    assert first["fits"].equals(second["fits"])
    assert not first["scores"].equals(second["scores"])


def test_further_judges_add_columns_and_change_nothing_else(tmp_path):
    name = "sklearn.neighbors:KNeighborsClassifier"
    options = {"judges": ["linear", name], "judge_params": {name: {"n_neighbors": 1}}, "judged_sizes": [10]}
    plain = run(tmp_path, selector="variance")["scores"]
    judged = run(tmp_path, selector="variance", **options)["scores"]
    pd.testing.assert_frame_equal(judged[plain.columns], plain)
    assert judged["linear_accuracy"].isna().tolist() == [True, False]
    assert judged["kneighborsclassifier_accuracy"][1] == plain["accuracy"][1]


@pytest.mark.parametrize(
    ("selector", "grid"),
    [
        (UtSNEFS(tol=1e-3), {"beta": [0.001, 1.0], "perplexity": [5.0, 20.0]}),
        (MCFS(), {"n_clusters": [2, 5], "standardize": [False, True]}),
        (GreedyNeighbors(), {"whitening": [1.0, 0.5], "n_neighbors": [0, 3]}),
    ],
)
def test_shared_steps_leave_each_fit_as_it_would_be_alone(selector, grid):
    tuning = tune(selector, grid, X[:90], Y[:90], [5, 10], accuracy)
    for name, candidate in tuning.candidates.items():
        alone = fit_sizes(candidate, X[:90], Y[:90], [5, 10])
        for first, second in zip(alone, tuning.whole_fits[name], strict=True):
            assert first.fitted.order_.tolist() == second.fitted.order_.tolist()


def test_a_shared_step_runs_once_for_equal_arguments_and_only_within_the_block():
    calls = []
    step = shared(lambda values: calls.append(values.sum()))
    with sharing():
        for values in (np.ones(3), np.ones(3), np.zeros(3)):
            step(values)
    step(np.ones(3))
    assert calls == [3, 0, 3]


def test_a_penalty_with_reference_rows_grows_with_the_rows():
    once = RFS(gamma=1.0, reference_rows=200).fit(X, Y)
    twice = RFS(gamma=1.0, reference_rows=200).fit(np.vstack([X, X]), np.tile(Y, 2))
    assert once.scores_ == pytest.approx(RFS(gamma=1.0).fit(X, Y).scores_)
    assert twice.order_[:20].tolist() == once.order_[:20].tolist()
    assert NDFS(beta=0.1, reference_rows=50).fit(X).scores_ == pytest.approx(NDFS(beta=0.2).fit(X).scores_)


@pytest.mark.parametrize("name", ["utsnefs", "rfs", "udfs", "mcfs", "ndfs", "laplacian"])
def test_standardising_frees_a_selector_of_the_features_units(name):
    units = 2.0 ** np.random.default_rng(0).integers(-4, 5, 12)  # powers of two add no rounding
    table = X[:60, 18:30]

    def order(data, standardize):
        return make_selector(name, {"standardize": standardize}).fit(data, Y[:60]).order_.tolist()

    assert order(table * units, True) == order(table, True)
    assert order(table * units, False) != order(table, False)


def test_a_ranker_is_fitted_for_each_size_unless_it_declares_nested():
    small, large = fit_sizes(StartsAtItsSize(), X, Y, [2, 3])
    assert (small.columns.tolist(), large.columns.tolist()) == ([2, 3], [3, 4, 5])
    small, large = fit_sizes(Window(), X, Y, [2, 3])
    assert small.fitted is large.fitted


@pytest.mark.parametrize(("instance", "seed"), [("UNSEEDED", 4), ("DEFAULT_SEED", 4), ("OWN_SEED", 9)])
def test_a_selector_given_as_an_instance_is_seeded(instance, seed):
    _, _, selector = next(settings(selector=f"{__name__}:{instance}").selectors(4))
    assert selector.random_state == seed
    assert UNSEEDED.random_state is None


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tune": {"betta": [1.0]}}, "Did you mean 'beta'"),
        ({"tune": {"beta": []}}, "non-empty"),
        ({"tune": {"beta": [1.0]}, "vary": {"beta": [2.0]}}, "both in `vary` and in `tune`"),
        ({"tune": {"n_features_to_select": [1]}}, "cannot be tuned"),
        ({"tune": {"beta": [1.0]}, "selector": "all"}, "no setting to tune"),
        ({"hindsight_seeds": [0]}, "`tune`, but that is empty"),
        ({"judged_sizes": [7]}, "None of judged_sizes"),
        ({"judges": ["forrest"]}, "Did you mean 'forest'"),
        ({"judges": ["forest", "forest"]}, "share a column"),
        ({"judges": ["sklearn.preprocessing:StandardScaler"]}, "is no judge"),
        (
            {"judges": ["forest"], "judge_params": {"forest": {"n_estimator": 5}}},
            "Did you mean 'n_estimators'",
        ),
        ({"judge_params": {"forrest": {}}}, "Did you mean 'forest'"),
        ({"judge_params": {"forest": {"n_estimator": 5}}}, "Did you mean 'n_estimators'"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        settings(**parameters)
