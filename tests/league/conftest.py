"""The stored benchmark and an invented one, as the leaderboard and the page of methods read them."""

import importlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from subsetlab.chapter import Results, rows
from subsetlab.datasets import TABLES
from subsetlab.study.project import Project

PROJECT = Project.packaged()


@pytest.fixture(scope="module")
def book():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PROJECT.book / "extensions")
        patch.syspath_prepend(PROJECT.root)
        names = ("divisions", "leaderboard", "board_data", "entries", "performance", "leagues")
        yield SimpleNamespace(
            **{name: importlib.import_module(f"benchmark.results.{name}") for name in names}
        )


@pytest.fixture(scope="module")
def results():
    return Results("benchmark", "published", PROJECT)


@pytest.fixture(scope="module")
def stored(book, results):
    return book.divisions.read_divisions(results)


def invented_run(generator, dataset, width, selector):
    """Made-up scores. "jmi" is far ahead at size 3 and far behind at size 20, and Boruta keeps a tenth."""
    sizes = {"all": [width], "rivals:Boruta": [0], "rivals:RFECV": [0]}.get(
        selector, [3, 20][: 1 + (width > 20)]
    )
    for size in sizes:
        level = {"random": 0.5, "jmi": 0.9 if size == 3 else 0.6}.get(selector, 0.75)
        judged = {f"{judge}_auc": generator.normal(level, 0.01) for judge in ("linear", "boosting")}
        row = {"dataset": dataset, "selector": selector, "size": size, "n_chosen": size or width // 10}
        row |= {"stability": generator.random(), "cpu_seconds": generator.lognormal(), "random_score": 0.55}
        yield row | judged | {"score": np.mean(list(judged.values()))}


@pytest.fixture(scope="module")
def invented_scores():
    """Results with large families, narrow tables, a disaster, failed runs, and no development tables."""
    generator = np.random.default_rng(0)
    names = [
        name for name, table in TABLES.items() if (table.task, table.role) == ("classes", "confirmation")
    ]
    selectors = ["random", "all", "jmi", "rivals:Anova", "rivals:MRMR", "rivals:Boruta", "rivals:RFECV"]
    cells = []
    for number, name in enumerate(names):
        for selector in selectors:
            run = list(invented_run(generator, name, [15, 80, 900][number % 3], selector))
            if number % 9 == 1 and selector in ("rivals:MRMR", "rivals:RFECV"):
                run = [{key: row[key] for key in ("dataset", "selector", "size")} for row in run]
            cells += run
    scores = pd.DataFrame(cells).assign(
        task="classes", group="confirmation", setting="default", limit_seconds=60
    )
    scores.loc[scores["selector"].eq("rivals:Anova").idxmax(), ["linear_auc", "boosting_auc", "score"]] = -1e5
    return scores


@pytest.fixture(scope="module")
def invented(invented_scores, as_results):
    return as_results(invented_scores)


@pytest.fixture(scope="module")
def as_results():
    def wrap(scores):
        return SimpleNamespace(
            table=lambda name, **where: rows(scores, **where),
            records=lambda **where: [{"parameters": {"selector_params": {}}}],
        )

    return wrap


@pytest.fixture(scope="module")
def with_partial(book, invented_scores, as_results):
    """Two copies of methods, each better than all others on the first three tables, and one of them at size 3 only."""
    tables = list(invented_scores["dataset"].unique()[:3])
    fixed = rows(invented_scores, dataset=tables, selector="jmi", size=3).assign(selector="fisher")
    own = rows(invented_scores, dataset=tables, selector="rivals:Boruta").assign(selector="rivals:LassoCV")
    added = pd.concat([fixed, own]).assign(linear_auc=0.99, boosting_auc=0.99, score=0.99, cpu_seconds=500)
    results = as_results(pd.concat([invented_scores, added], ignore_index=True))
    return results, book.divisions.read_divisions(results)
