"""Timed jobs for the chapter on needed features."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rivals import LassoCV

from subsetlab.selectors import Discoveries
from subsetlab.template import Job, Split


def _shuffled(part: Split) -> tuple[np.ndarray, np.ndarray]:
    """In the file's order the rows could pass for a time series, for which the command gives no standings."""
    rows = np.random.default_rng(0).permutation(len(part.X))
    return part.X[rows], part.y[rows]


def _fit(make: Callable[[], Any], part: Split) -> Callable[[], int]:
    X, y = _shuffled(part)
    return lambda: make().fit(X, y).get_support().sum()


def _command(part: Split) -> Callable[[], int]:
    X, y = _shuffled(part)
    text = pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(index=False)

    def select() -> int:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.csv").write_text(text)
            program = Path(sys.executable).with_name("subsetlab")
            arguments = ["select", "table.csv", "--target", "y", "--task", "classification"]
            done = subprocess.run(
                [program, *arguments], cwd=folder, check=True, capture_output=True, text=True
            )
        return len(done.stdout.splitlines())

    return select


_DISCOVERIES = {"discoveries": partial(_fit, Discoveries)}
fit = Job(_DISCOVERIES | {"lasso": partial(_fit, LassoCV)}, lambda _, count: count, "features kept")
command = Job(_DISCOVERIES | {"select": _command}, lambda _, count: count, "features kept")
