"""The cost study's job for what a blend's first call spends on compiling."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial

from subsetlab.selectors import BlendClasses, BlendNumber
from subsetlab.template import Job, Split

FIRST, LATER = "first use", "later uses"
_WARM_UP_ROWS = 120
_PROGRAM = """
from subsetlab.datasets import load
from subsetlab.selectors import {selector}

wine = load("wine")
print({selector}(3).fit(wine.X, wine.y).get_support().sum())
"""


def _run(selector: str, variables: dict[str, str]) -> int:
    command = [sys.executable, "-c", _PROGRAM.format(selector=selector)]
    return int(subprocess.check_output(command, env=os.environ | variables))


def _run_without_cache(selector: str) -> int:
    with tempfile.TemporaryDirectory() as empty:
        return _run(selector, {"NUMBA_CACHE_DIR": empty})


def _prepare(selector: str, use: str, part: Split) -> Callable[[], int]:
    """The protocol's warm-up only has to fill the usual cache."""
    if use == FIRST and len(part.X) > _WARM_UP_ROWS:
        return partial(_run_without_cache, selector)
    return partial(_run, selector, {})


job = Job(
    {
        f"{selector}, {use}": partial(_prepare, selector, use)
        for selector in (BlendClasses.__name__, BlendNumber.__name__)
        for use in (FIRST, LATER)
    },
    lambda _, kept: kept,
    "features kept",
)
