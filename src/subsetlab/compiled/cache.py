"""Compile kernels with numba, and keep its cache from serving old code.

A cached kernel holds a copy of every compiled function and constant that it uses, but numba watches only the
kernel's own file. Once this module is imported, it also watches the files that this one imports. That goes for
our kernels and for a user's, and for no installed library.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import CacheImpl

from subsetlab.basics.sources import is_library, reached_files

#: ``njit`` with a cache. With ``fastmath`` that reorders or fuses, rounding depends on the processor. So give it
#: only to a float64 kernel whose input comes from matrix products anyway, and whose callers allow for ties.
kernel: Callable[..., Any] = partial(njit, cache=True)


def warm_up() -> None:
    """Let numba build its tables of types, which it does at the first call of anything."""
    njit(lambda: 0)()


def _imported_file(name: str) -> Path | None:
    """The source of a module that is loaded, as all are whose names a kernel can use."""
    path = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    return path if path.suffix == ".py" and not is_library(path) and path.is_file() else None


@lru_cache(maxsize=1)
def _imports_stamp(module: str, _loading: int) -> str:
    """Cached, as a file defines its kernels one after the other."""
    files = reached_files([module], _imported_file, parents=False)
    return hashlib.sha256(b"".join(files[name].read_bytes() for name in sorted(files))).hexdigest()


class _ImportsLocator:
    """Keeps the cache where numba would, and adds the imported files to the stamp that says if it is fresh."""

    def __init__(self, usual: Any, stamp: str) -> None:
        self._usual, self._stamp = usual, stamp

    def __getattr__(self, name: str) -> Any:
        return getattr(self._usual, name)

    def get_source_stamp(self) -> tuple[Any, str]:
        return self._usual.get_source_stamp(), self._stamp

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_ImportsLocator | None":
        if is_library(Path(file)):
            return None
        for locator in _USUAL_LOCATORS:
            if usual := locator.from_function(function, file):
                loading = id(function.__globals__.get("__spec__"))  # a reload makes a new one
                return cls(usual, _imports_stamp(function.__module__, loading))
        return None


# numba's public way to add a locator is an environment variable, which every child process would inherit.
_USUAL_LOCATORS = CacheImpl._locator_classes
CacheImpl._locator_classes = [_ImportsLocator, *_USUAL_LOCATORS]
