import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

from subsetlab.datasets import Dataset, make_topics
from subsetlab.protocols import fitting
from subsetlab.protocols.scoring import clustering_scores
from subsetlab.protocols.splits import angle_split, draw_test_rows
from subsetlab.study.project import Project
from subsetlab.study.templates import Template

DIGITS = load_digits()
X, Y = DIGITS.data[:200].copy(), DIGITS.target[:200]
HOLES = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)


def settings(template, **parameters):
    template = Template.read(Project.packaged().book, template)
    return template.check(template.resolve(parameters))


def saved(tmp_path, **arrays):
    np.savez(tmp_path / "data.npz", **arrays)
    return str(tmp_path / "data.npz")


def with_and_without_noise(table, rows):
    changed = table.copy()
    changed[rows] = np.random.default_rng(1).normal(50, 30, changed[rows].shape)
    return table, changed


@pytest.mark.parametrize("objective", ["accuracy", "silhouette", "pca_loss"])
def test_held_out_rows_change_no_front(tmp_path, objective):
    first, second = (
        settings(
            "front",
            dataset=saved(tmp_path, X=table, y=Y),
            objective=objective,
            evaluations=60,
            init="fixed",
            sizes=[1],
        ).run()
        for table in with_and_without_noise(HOLES, draw_test_rows(200, 0.3, 0, Y))
    )
    pd.testing.assert_frame_equal(first["front"], second["front"])
    assert first["scores"]["columns"].equals(second["scores"]["columns"])
    assert not first["scores"]["accuracy"].equals(second["scores"]["accuracy"])


def test_held_out_rows_change_no_baselines_loss(tmp_path):
    first, second = (
        settings(
            "baseline", dataset=saved(tmp_path, X=table, y=Y), sizes=[9], draws=2, objectives=["pca_loss"]
        ).run()["scores"]
        for table in with_and_without_noise(HOLES, draw_test_rows(200, 0.3, 0, Y))
    )
    assert first["loss.pca_loss"].equals(second["loss.pca_loss"]) and not first["accuracy"].equals(
        second["accuracy"]
    )


@pytest.mark.parametrize("selector", ["variance", "fisher", "mcfs", "greedy_neighbors"])
def test_held_out_rows_change_no_ranking(tmp_path, selector):
    first, second = (
        settings("ranking", dataset=saved(tmp_path, X=table, y=Y), selector=selector, sizes=[10]).run()
        for table in with_and_without_noise(HOLES, draw_test_rows(200, 0.5, 0, Y))
    )
    assert first["fits"].equals(second["fits"]) and not first["scores"].equals(second["scores"])


def recorded(monkeypatch, module, name):
    results, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: results.append(original(*arguments)) or results[-1])
    return results


@pytest.mark.parametrize("split", ["given", "inner"])
def test_held_out_rows_and_labels_change_no_multilabel_selection(tmp_path, monkeypatch, split):
    data, fits, scores = make_topics(300), recorded(monkeypatch, fitting, "fit_once"), []
    for test_data, test_target in ((data.X[200:], data.y[200:]), (data.X[200:, ::-1], 1 - data.y[200:])):
        path = saved(
            tmp_path,
            train_data=data.X[:200],
            train_target=data.y[:200],
            test_data=test_data,
            test_target=test_target,
        )
        scores.append(
            settings("multilabel", dataset=path, selector="greedy_labels", sizes=[10], split=split).run()[
                "scores"
            ]
        )
    assert len(fits) == 4 and [fit.columns.tolist() for fit in fits[:2]] == [
        fit.columns.tolist() for fit in fits[2:]
    ]
    assert scores[0].equals(scores[1]) == (split == "inner")


def test_a_supervised_search_on_noise_shows_chance(tmp_path):
    path = saved(tmp_path, X=np.random.default_rng(0).normal(size=(60, 100)), y=np.arange(60) % 2)
    options = {
        "objective_params": {"n_trees": 20},
        "evaluations": 600,
        "sizes": [2, 3],
        "init": "fixed",
        "seeds": [0, 1, 2, 3, 4],
    }
    tables = settings("front", dataset=path, objective="accuracy", **options).run()
    assert -tables["front"].groupby("seed")["loss"].min().mean() > 0.75
    assert tables["scores"]["accuracy"].mean() == pytest.approx(0.5, abs=0.12)


def test_ranking_scores_are_scikit_learns(tmp_path):
    table, test = X + np.random.default_rng(0).normal(0, 0.01, X.shape), draw_test_rows(200, 0.5, 0, Y)
    tables = settings("ranking", dataset=saved(tmp_path, X=table, y=Y), selector="variance", sizes=[10]).run()
    chosen = table[:, np.argsort(-table[~test].var(axis=0))[:10]]
    assert tables["scores"]["accuracy"][0] == KNeighborsClassifier(1).fit(chosen[~test], Y[~test]).score(
        chosen[test], Y[test]
    )
    assert clustering_scores(np.eye(10)[Y], 9 - Y, 0) == pytest.approx({"kmeans_accuracy": 1, "nmi": 1})


@pytest.mark.parametrize(
    ("name", "parameters", "sizes"),
    [
        ("SelectKBest", {"score_func": "sklearn.feature_selection:chi2"}, [5, 40]),
        ("RFE", {"estimator": "sklearn.linear_model:RidgeClassifier", "step": 10}, [5, 40]),
        (
            "SelectFromModel",
            {"estimator": "sklearn.tree:ExtraTreeClassifier", "estimator__max_depth": 9},
            [5, 40],
        ),
        (
            "VarianceThreshold",
            {"threshold": 1e-9},
            [np.count_nonzero(X[~draw_test_rows(200, 0.5, 0, Y)].var(axis=0))],
        ),
    ],
)
def test_any_scikit_learn_selector_works_and_repeats(tmp_path, name, parameters, sizes):
    options = {
        "selector": f"sklearn.feature_selection:{name}",
        "selector_params": parameters,
        "sizes": [5, 40],
    }
    with np.errstate(invalid="ignore"):
        first, second = (
            settings("ranking", dataset=saved(tmp_path, X=X, y=Y), **options).run()["scores"]
            for _ in range(2)
        )
    assert first["size"].tolist() == sizes and first.equals(second)


def test_the_angle_split_keeps_blocks_whole():
    angles = np.arange(0.0, 360, 5)
    part = angle_split(Dataset(angles[:, None], np.zeros(72), angles=angles), 0)
    assert set(part.X_test.ravel() // 45) == {1, 3, 5, 7} and len(part.X) == 36


def test_cost_measures_stops_and_skips(tmp_path, monkeypatch):
    (tmp_path / "timed_jobs.py").write_text(
        "import time\nfrom subsetlab.template import Job\n"
        "def absent(part):\n    import no_such_peer\n"
        "sides = {'sum': lambda part: part.X.sum, 'absent': absent,\n"
        "         'slow': lambda part: lambda: time.sleep(60 * (len(part.X) > 120))}\n"
        "job = Job(sides, lambda part, total: float(total == part.X.sum()), 'right')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    table = settings("cost", job="timed_jobs:job", shapes=[[200, 100]], limit_seconds=2).run()["timings"]
    assert table["status"].tolist() == ["done", "not installed", "stopped"] and table["quality"][0] == 1


@pytest.mark.parametrize(
    ("template", "parameters", "message"),
    [
        ("front", {"evaluations": "many"}, "'evaluations' should be a valid integer; got 'many'"),
        ("front", {"evaluation": 5}, "Did you mean 'evaluations'"),
        ("front", {"direction": "minimise"}, "Did you mean 'minimize'"),
        ("front", {"dataset": "wines"}, "Did you mean 'wine'"),
        ("front", {"dataset_params": {"n_noize": 1}}, "Did you mean 'n_noise'"),
        ("front", {"seeds": [1, 1]}, "repeated"),
        ("ranking", {"clustering": "false"}, "valid boolean"),
        ("ranking", {"selector": "utsnef"}, "Did you mean 'utsnefs'"),
        ("ranking", {"vary": {"alfa": [1]}}, "Did you mean 'alpha'"),
        ("ranking", {"selector": "nowhere:Thing"}, "Cannot import"),
    ],
)
def test_bad_parameters(template, parameters, message):
    with pytest.raises(ValueError, match=message):
        settings(template, **parameters)
