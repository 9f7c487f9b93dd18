import numpy as np
import pytest
from pymoo.indicators.hv import HV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from subsetlab import objectives
from subsetlab.datasets import load
from subsetlab.protocols.splits import stratified_split
from subsetlab.study.project import Project
from subsetlab.study.templates import Template


def settings(template="front", **parameters):
    template = Template.read(Project.packaged().book, template)
    return template.check(template.resolve({"dataset": "wine", "sizes": []} | parameters))


@pytest.fixture
def register(monkeypatch):
    """Name an objective of PCA loss times a scale; returns the list of all (loss, size) that it is asked for."""

    def add(scale, **declared):
        seen = []

        class Scaled:
            def __init__(self, X):
                self.loss = objectives.PCALoss(X)

            def __call__(self, masks):
                losses = scale * self.loss(masks)
                seen.extend(zip(losses, masks.sum(axis=1), strict=True))
                return losses

        monkeypatch.setitem(objectives.OBJECTIVES, "scaled", type("Scaled", (Scaled,), declared))
        return seen

    return add


@pytest.mark.parametrize(("direction", "sign", "corner"), [("minimize", 1, 14), ("maximize", -1, 0)])
@pytest.mark.parametrize("algorithm", ["sms-emoa", "swap", "random"])
def test_a_history_is_pymoos_hypervolume_of_all_evaluated_so_far(
    register, algorithm, direction, sign, corner
):
    seen = register(40, reference=40.0)
    options = {"algorithm": algorithm, "direction": direction, "init": "fixed", "evaluations": 230}
    tables = settings(objective="scaled", **options).run()
    history, points = tables["history"], np.array(seen) * [1, sign]
    assert history["evaluations"].tolist() == [50, 70, 100, 150, 200, 230]
    expected = [HV(ref_point=np.array([40, corner]))(points[:count]) / 13 for count in history["evaluations"]]
    np.testing.assert_allclose(history["hypervolume"], expected)
    assert tables["timings"]["cpu_seconds"].is_monotonic_increasing


def test_losses_above_one_get_a_reference_that_all_searches_share(register):
    register(1000)
    weak, strong = (
        settings(objective="scaled", **options).run()["history"].iloc[-1]
        for options in ({"algorithm": "random", "evaluations": 20}, {"algorithm": "swap", "evaluations": 400})
    )
    assert weak["reference"] == strong["reference"]
    assert 800 < weak["reference"] < 1100
    assert 0 < weak["hypervolume"] < strong["hypervolume"]


def test_a_study_can_set_the_reference_and_a_share_keeps_its_own(register):
    options = {"algorithm": "random", "evaluations": 60}
    expected = settings(**options).run()["history"]["hypervolume"]
    register(1)
    np.testing.assert_allclose(
        settings(objective="scaled", **options).run()["history"]["hypervolume"], expected
    )
    register(50)
    history = settings(objective="scaled", reference=50, **options).run()["history"]
    np.testing.assert_allclose(history["hypervolume"], 50 * expected)


def test_further_judges_score_the_same_subsets():
    judges = {"judges": ["sklearn.discriminant_analysis:LinearDiscriminantAnalysis"]}
    front = settings(algorithm="greedy", sizes=[2], **judges).run()["scores"].iloc[0]
    everything = settings("baseline", baseline="all", **judges).run()["scores"].iloc[0]
    split = stratified_split(load("wine"), 0.3, 0)
    for row, columns in ((front, list(map(int, front["columns"].split()))), (everything, slice(None))):
        model = LinearDiscriminantAnalysis().fit(split.X[:, columns], split.y)
        assert row["lineardiscriminantanalysis_accuracy"] == model.score(
            split.X_test[:, columns], split.y_test
        )


def test_an_unknown_judge_is_refused_before_any_search():
    with pytest.raises(ValueError, match="Did you mean 'linear'"):
        settings(judges=["liner"])
