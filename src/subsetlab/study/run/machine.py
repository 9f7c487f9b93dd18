"""What a run records of the machine that made it: the libraries and the processor."""

import contextlib
import os
import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from subsetlab import __version__

_ALWAYS_RECORDED = ("numpy", "scipy", "scikit-learn", "pandas", "numba", "lightgbm", "pymoo", "papermill")


def versions(loaded_modules: Iterable[str]) -> dict[str, str]:
    """Those of Python, of the numerical libraries, and of each library of an extra that the kernel loaded."""
    optional = _optional_libraries()
    loaded = sorted({optional[module] for module in loaded_modules if module in optional})
    libraries = {name: metadata.version(name) for name in (*_ALWAYS_RECORDED, *loaded)}
    return {"python": platform.python_version(), "subsetlab": __version__} | libraries


@cache
def _optional_libraries() -> dict[str, str]:
    """The installed libraries that subsetlab's extras name, by the modules that they provide."""
    requirements = [line for line in metadata.requires("subsetlab") or [] if "extra ==" in line]
    names = {_normalized(re.split(r"[^\w.-]", line)[0]) for line in requirements} - {"subsetlab"}
    return {
        module: library
        for module, libraries in metadata.packages_distributions().items()
        for library in map(_normalized, libraries)
        if library in names
    }


def _normalized(library: str) -> str:
    return library.lower().replace("_", "-")


def hardware() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):  # only Linux has this file, and on ARM it names no model
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return {
        "processor": processor,
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }
