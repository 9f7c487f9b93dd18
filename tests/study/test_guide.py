"""Every line of code in the guide runs, and finds planted features."""

import re

import numpy as np
import pytest

from subsetlab.study.project import Project

PAGE = (Project.packaged().book / "chapters" / "advice.md").read_text("utf-8")
IMPORTS = re.search(r"```python\n(.+?)```", PAGE, re.DOTALL)[1]
TABLE = [line.split(" | ") for line in PAGE.splitlines() if line.startswith("| ")][1:]
LINES = {need.removeprefix("| "): use.strip("`") for need, use, _ in TABLE if use.startswith("`")}


def test_only_the_row_for_all_features_has_no_code():
    assert [use for _, use, _ in TABLE if not use.startswith("`")] == ["all the features"]


@pytest.mark.parametrize("need", LINES)
def test_the_line_runs_and_keeps_the_planted_features(need):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 12 if "proof" in need else 40))
    X[:, [3, 7]] *= 3
    y = None
    if need.startswith("classes"):
        y = X[:, 3] + X[:, 7] > 0
    elif need.startswith("a number"):
        y = X[:, 3] + X[:, 7]
    elif need.startswith("several labels"):
        y = X[:, [3, 7]] > 0
    elif "survival" in need:
        times = np.exp(X[:, 3] + X[:, 7])
        y = np.rec.fromarrays([times < 10, np.minimum(times, 10)], names="event,time")
    else:
        X[:, [4, 8]] = X[:, [3, 7]] + 0.1 * X[:, [4, 8]]
    names = {}
    exec(IMPORTS, names)
    kept = eval(LINES[need], names).fit(X, y).get_support()
    assert kept.sum() <= 20
    if y is None:
        assert kept[[3, 4]].any() and kept[[7, 8]].any()
    else:
        assert kept[[3, 7]].all()
