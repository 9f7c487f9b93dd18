"""Timed jobs for the chapter on validation: whole commands, for survival and for two classes."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from subsetlab.template import Job, Split

_FLAGS = {"survival": ["--target", "months", "--event", "y"], "classes": ["--target", "y"]}


def _table(task: str, shape: tuple[int, int], seed: int) -> pd.DataFrame:
    """Normal columns, of which three set the hazard. The class is whether the event came before the median time."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=shape).round(4)
    table = pd.DataFrame(X).add_prefix("x")
    ends = generator.exponential(np.exp(0.7 * X[:, :3].sum(axis=1)))
    if task == "classes":
        return table.assign(y=ends < np.median(ends))
    followed = generator.exponential(2, len(X))
    return table.assign(months=np.minimum(ends, followed), y=ends < followed)


def _command(command: str, task: str, part: Split) -> Callable[[], int]:
    folder = TemporaryDirectory()
    for seed, name in enumerate(["first.csv", "second.csv"]):
        _table(task, part.X.shape, seed).to_csv(Path(folder.name, name), index=False)

    def run(*arguments: str) -> int:
        line = [sys.executable, "-m", "subsetlab.cli", *arguments]
        done = subprocess.run(line, cwd=folder.name, check=True, capture_output=True)
        return len(done.stdout.splitlines())

    select = partial(run, "select", "first.csv", *_FLAGS[task])
    if command == "select":
        return select
    select()
    return partial(run, "validate", "first-selection", "second.csv")


commands = Job(
    {
        f"{command} {task}": partial(_command, command, task)
        for command in ("select", "validate")
        for task in _FLAGS
    },
    lambda _, n_lines: n_lines,
    "lines printed",
)
