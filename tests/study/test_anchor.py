"""The study beside SelectArena, against scikit-learn, the benchmark's own protocol and planted orders."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t
from sklearn.metrics import log_loss, roc_auc_score

from subsetlab.study.project import Project
from subsetlab.study.templates import Template
from subsetlab.template import BenchmarkSettings


@pytest.fixture
def experiment(extension):
    return extension("anchor.experiment")


@pytest.fixture
def results(extension):
    return extension("anchor.results")


def defaults(template):
    return Template.read(Project.packaged().book, template).defaults


@pytest.mark.parametrize(
    ("width", "published"),
    [(33, [6, 11, 17, 22, 28]), (85, [15, 29, 43, 57, 71]), (2308, [4, 14, 49, 175, 635])],
)
def test_the_scaled_sizes_are_those_that_selectarena_publishes(experiment, width, published):
    """For ionosphere without its constant column, caravan and srbct."""
    assert experiment.scaled_sizes(width) == published


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_measures_are_scikit_learns_also_with_ties_and_zeros(experiment, n_classes):
    generator = np.random.default_rng(0)
    y = generator.integers(n_classes, size=200)
    members = y[:, None] == np.arange(n_classes)
    votes = generator.multinomial(3, (1 + members) / (1 + n_classes))
    probabilities = votes / 3
    assert (probabilities[members] == 0).any()
    expected = {"auc": roc_auc_score(members, probabilities), "log_loss": log_loss(y, probabilities)}
    assert experiment.measures(members, probabilities) == pytest.approx(expected)


def test_at_the_fixed_sizes_it_scores_as_the_benchmark_does(experiment):
    shared = {"dataset": "wine", "judges": ["linear", "neighbors"], "seeds": [1]}
    settings = experiment.AnchorSettings(**defaults("anchor") | shared | {"selectors": ["fisher"]})
    tables = settings.run()
    expected = BenchmarkSettings(**defaults("benchmark") | shared | {"selector": "fisher"}).run()["scores"]
    fixed = tables["scores"].merge(tables["sizes"].query("rule == 'fixed'")).query("selector == 'fisher'")
    columns = ["size", "fold", "linear_auc", "neighbors_auc", "score"]
    found = fixed.sort_values(["size", "fold"])[columns]
    np.testing.assert_allclose(found.to_numpy(float), expected[columns].to_numpy(float), atol=1e-5)


@pytest.mark.parametrize(
    ("classes", "by_rank", "expected"),
    [(2, False, [0.3, 0.2]), (3, False, [0.3, 0.2]), (2, True, [4 / 3, 5 / 3]), (3, True, [11 / 6, 7 / 6])],
)
def test_their_metric_ranks_each_fold_and_takes_log_loss_beyond_two_classes(
    results, classes, by_rank, expected
):
    """By AUC, "a" wins two folds narrowly and loses one by far. By log loss it loses two and ties one."""
    scores = pd.DataFrame(
        {
            "selector": np.repeat(["a", "b", "random"], 3),
            "fold": [0, 1, 2] * 3,
            "linear_auc": [0.85, 0.85, 0.4, 0.8, 0.8, 0.8, 0.5, 0.5, 0.5],
            "linear_log_loss": [0.9, 0.9, 0.5, 0.5, 0.5, 0.5, 0.7, 0.7, 0.7],
        }
    ).assign(dataset="one", seed=0, size=3, rule="fixed", classes=classes)
    found = results.losses(scores, results.Step(by_rank=by_rank, judges=("linear",)))
    assert found.loc[("one", 0)].to_dict() == pytest.approx(dict(zip("ab", expected, strict=True)))


def test_a_planted_cause_is_found_with_its_interval_over_tables(results):
    """At the scaled sizes both seeds have their order. At the fixed ones, the seeds have the orders below."""
    theirs = pd.DataFrame([[3, 2, 1]] * 3, index=["x", "y", "z"], columns=["c", "b", "a"])
    fixed = {"x": ["cba", "cba"], "y": ["abc", "cba"], "z": ["bac", "acb"]}
    agreements, ceilings = np.array([-1, 0, 0.5]), np.array([1, -1, -0.5])
    judges = results.OUR_JUDGES + results.NEARER_JUDGES
    rows = []
    for table, seed, rule, selector in product(fixed, [0, 1], ["fixed", "scaled"], "abc"):
        place = (fixed[table][seed] if rule == "fixed" else "abc").index(selector)
        row = {"dataset": table, "seed": seed, "rule": rule, "selector": selector}
        row |= {f"{judge}_auc": 0.9 - 0.1 * place**2 for judge in judges}
        rows.append(row | {f"{judge}_log_loss": 1.0 for judge in judges})
    found = results.agreement_by_step(pd.DataFrame(rows).assign(fold=0, size=3, classes=2), theirs)

    assert [gain.mean for gain in found["gain"]] == pytest.approx([0, 7 / 6, 0, 0, 7 / 6])
    ours = found.loc[results.OURS]
    assert ours["agreement"].mean == pytest.approx(agreements.mean())
    assert ours["ceiling"].mean == pytest.approx(ceilings.mean())
    gaps = ceilings - agreements
    interval = t.interval(0.95, df=2, loc=gaps.mean(), scale=gaps.std(ddof=1) / np.sqrt(3))
    assert (ours["gap"].low, ours["gap"].high) == pytest.approx(interval)
