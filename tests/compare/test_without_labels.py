"""Two entrants without labels, with a sweep and with the optimistic protocol."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import StandardScaler

from subsetlab.datasets import load
from subsetlab.protocols.benchmark import BenchmarkSettings
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results

pytestmark = pytest.mark.usefixtures("shared_launcher")

SIZES = (3, 10)


@pytest.fixture(scope="module")
def out(compared):
    entrants = ["entrant:First", "entrant:Spread"]
    return compared(*entrants, "--vary", "sign=2,-1", "--only", "dataset=wine", "--all-rows")


def nmi(train, test, classes):
    scaled = StandardScaler().fit(train).transform(test)
    clusters = KMeans(3, n_init=1, random_state=0).fit_predict(scaled)
    return 100 * normalized_mutual_info_score(classes, clusters)


def on_wine(out, name):
    return pd.read_csv(out / f"{name}.csv", index_col="dataset").loc["wine"]


def test_nmi_is_that_of_k_means_on_the_test_rows(out):
    results = Results("benchmark", "published", Project.packaged())
    (record,) = results.records(task="unlabelled", dataset="wine", selector="random")
    folds = BenchmarkSettings.parse(record["parameters"]).splits(load("wine"), 0)
    scores = [nmi(fold.X[:, :size], fold.X_test[:, :size], fold.y_test) for fold in folds for size in SIZES]
    assert on_wine(out, "unlabelled-nmi")["First (new)"] == pytest.approx(np.mean(scores), abs=0.001)


def test_on_all_rows_the_best_size_counts_and_is_marked_as_optimistic(out):
    X, y = load_wine(return_X_y=True)
    best = max(nmi(X[:, :size], X[:, :size], y) for size in SIZES)
    assert on_wine(out, "unlabelled-nmi-all-rows")["First (new)"] == pytest.approx(best, abs=0.001)
    for name in ("clustering", "nmi", "kmeans-accuracy"):
        assert "Optimistic" in (out / f"unlabelled-{name}-all-rows.tex").read_text("utf-8")
        assert "Optimistic" not in (out / f"unlabelled-{name}.tex").read_text("utf-8")


def test_a_sweep_covers_the_entrants_with_that_parameter_and_leaves_the_league_alone(out):
    sweep = pd.read_csv(out / "unlabelled-sensitivity-sign.csv", index_col="value of sign")
    assert set(sweep["new method"]) == {"Spread (new)"}
    assert list(sweep.index) == [-1, 1, 2]  # with the default
    assert sweep.loc[2, "lead over its default"] == 0
    assert sweep.loc[-1, "lead over its default"] != 0
    assert on_wine(out, "unlabelled-by-table")["Spread (new)"] == pytest.approx(sweep.loc[2, "mean score"])


def test_the_entrants_meet_each_other(out):
    duels = pd.read_csv(out / "unlabelled-duels.csv", index_col=["new method", "against"])["mean lead"]
    scores = on_wine(out, "unlabelled-by-table")
    gap = scores["First (new)"] - scores["Spread (new)"]
    assert duels["First (new)", "Spread (new)"] == pytest.approx(gap, abs=1e-4)
    assert duels["Spread (new)", "First (new)"] == pytest.approx(-gap, abs=1e-4)


def test_the_scores_by_size_average_to_the_tables_score(out):
    by_size = pd.read_csv(out / "unlabelled-by-size.csv", index_col="method").loc["First (new)"]
    assert tuple(by_size["size"]) == SIZES
    assert by_size["mean score"].mean() == pytest.approx(on_wine(out, "unlabelled-by-table")["First (new)"])


def test_the_latex_compiles(out, typeset):
    assert "\\bibitem{wei2017}" in typeset(out)
