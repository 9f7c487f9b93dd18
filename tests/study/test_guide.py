"""Every line of code in the guide runs, and finds planted features."""

import re

import numpy as np
import pandas as pd
import pytest

from subsetlab.study.project import Project

PAGE = (Project.packaged().book / "chapters" / "advice.md").read_text("utf-8")
IMPORTS = re.search(r"```python\n(.+?)```", PAGE, re.DOTALL)[1]
ROWS = [line.removeprefix("| ").split(" | ") for line in PAGE.splitlines() if line.startswith("| ")]
LINES = {need: use.strip("`") for need, use, _ in ROWS if use != "use"}


@pytest.mark.parametrize("need", LINES)
def test_the_line_runs_and_keeps_the_planted_features(need):
    line = LINES[need]
    n_columns = 12 if "proof" in need else 1000 if "wide" in need else 40
    X = np.random.default_rng(0).normal(size=(200, n_columns))
    X[:, [3, 7]] *= 3
    y = X[:, 3] + X[:, 7] > 0
    if "no labels" in need:
        X[:, [4, 8]] = X[:, [3, 7]] + 0.1 * X[:, [4, 8]]
        y = None
    elif "regression" in line:
        y = X[:, 3] + X[:, 7]
    elif "multilabel" in line:
        y = X[:, [3, 7]] > 0
    elif "survival" in line:
        times = np.exp(X[:, 3] + X[:, 7])
        y = np.rec.fromarrays([times < 10, np.minimum(times, 10)], names="event,time")
    table = pd.DataFrame(X).add_prefix("z").rename(columns={"z0": "age"})
    if "categories" in need:
        table["z1"] = np.where(X[:, 1] > 0, "north", "south")
        table.loc[:9, "z3"] = np.nan

    names = {}
    exec(IMPORTS, names)
    kept = eval(line, names).fit(table, y).get_support()
    assert kept.sum() <= 20
    if y is None:
        assert kept[[3, 4]].any() and kept[[7, 8]].any()
    else:
        assert kept[[3, 7]].all()
    if "known" in need:
        assert kept[0] and kept.sum() == 20
