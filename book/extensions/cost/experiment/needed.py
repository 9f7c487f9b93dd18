"""Timed jobs for the chapter on needed features."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from subsetlab.selectors import Discoveries
from subsetlab.template import Job, Split

from rivals import LassoCV

#: `subsetlab select` with a clock on the standings. Two whole runs differ by more noise than the standings take.
_PROGRAM = """
import time
from pathlib import Path

from subsetlab import cli

cli.shorten_imports()
from subsetlab.select import choose, needs


def timed_standings(*arguments):
    start = time.perf_counter()
    found = needs.find_needs(*arguments)
    assert not found.withheld, found.withheld
    Path("seconds.txt").write_text(str(time.perf_counter() - start))
    return found


choose.find_needs = timed_standings
raise SystemExit(cli.main("select table.csv --target y --task classification".split()))
"""


def _fit(make: Callable[[], Any], part: Split) -> Callable[[], int]:
    return lambda: make().fit(part.X, part.y).get_support().sum()


def _command(part: Split) -> Callable[[], float]:
    # In the file's order the rows could pass for a time series, for which the command gives no standings.
    table = pd.DataFrame(part.X).add_prefix("x").assign(y=part.y).sample(frac=1, random_state=0)
    text = table.to_csv(index=False)

    def select() -> float:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.csv").write_text(text)
            subprocess.run([sys.executable, "-c", _PROGRAM], cwd=folder, check=True, capture_output=True)
            return float(Path(folder, "seconds.txt").read_text())

    return select


fit = Job(
    {"discoveries": partial(_fit, Discoveries), "lasso": partial(_fit, LassoCV)},
    lambda _, count: count,
    "features kept",
)
command = Job({"select": _command}, lambda _, seconds: seconds, "seconds for the standings")
