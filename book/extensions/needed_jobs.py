"""Timed jobs for the chapter on needed features."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from rivals import LassoCV

from subsetlab.selectors import Discoveries
from subsetlab.template import Job, Split

#: `subsetlab select`. No flag leaves out the standings alone, so the program gives it a reason to withhold them.
_PROGRAM = """
from subsetlab import cli

cli.shorten_imports()
from subsetlab.select import needs

if not {with_standings}:
    needs._why_withheld = lambda table, relatives: "They are left out, to time the rest."
raise SystemExit(cli.main("select table.csv --target y --task classification --out out".split()))
"""


def _fit(make: Callable[[], Any], part: Split) -> Callable[[], int]:
    return lambda: make().fit(part.X, part.y).get_support().sum()


def _command(with_standings: bool, part: Split) -> Callable[[], int]:
    # In the file's order the rows could pass for a time series, for which the command gives no standings.
    table = pd.DataFrame(part.X).add_prefix("x").assign(y=part.y).sample(frac=1, random_state=0)
    text = table.to_csv(index=False)
    program = _PROGRAM.format(with_standings=with_standings)

    def select() -> int:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.csv").write_text(text)
            subprocess.run([sys.executable, "-c", program], cwd=folder, check=True, capture_output=True)
            standings = pd.read_csv(Path(folder, "out", "columns.csv"))["standing"]
        return (standings != "withheld").sum()

    return select


fit = Job(
    {"discoveries": partial(_fit, Discoveries), "lasso": partial(_fit, LassoCV)},
    lambda _, count: count,
    "features kept",
)
command = Job(
    {"with standings": partial(_command, True), "without": partial(_command, False)},
    lambda _, count: count,
    "columns with a standing",
)
