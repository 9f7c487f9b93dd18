import multiprocessing

from subsetlab.protocols.cost import CostSettings
from subsetlab.study.project import Project


def test_a_system_without_the_calls_skips_the_timing(monkeypatch):
    Project.packaged().allow_imports()
    monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: ["spawn"])
    settings = CostSettings(
        job="cost.experiment.jobs:pca_loss",
        dataset="wine",
        target=None,
        dataset_params={},
        shapes=[],
        test_share=0.3,
        limit_seconds=1,
        seeds=[0],
    )
    timings = settings.run()["timings"]
    assert timings["status"].tolist() == ["skipped", "skipped"]
    assert timings["seconds"].isna().all()
