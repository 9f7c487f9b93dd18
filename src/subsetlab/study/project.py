"""Where a study's files are."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from subsetlab.basics.roots import packaged_root, root_around

_NEWER_THAN_HASWELL = {"Zen", "SkylakeX", "Cooperlake", "SapphireRapids"}


def kernel_environment(import_folders: Iterable[Path] = ()) -> dict[str, str]:
    """With one thread for each kernel, scores do not depend on how many run at once."""
    threads = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]
    threads.append("VECLIB_MAXIMUM_THREADS")
    path = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), *map(str, import_folders)]
    # A kernel has another working directory, so relative folders would point elsewhere.
    folders = {
        name: str(Path(os.environ[name]).expanduser().absolute())
        for name in ("SUBSETLAB_DATA", "SUBSETLAB_CACHE", "NUMBA_CACHE_DIR")
        if os.environ.get(name)
    }
    return {
        **_common_arithmetic(),
        **os.environ,
        **folders,
        **dict.fromkeys(threads, "1"),
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in path if entry),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }


@cache
def _common_arithmetic() -> dict[str, str]:
    """OpenBLAS adds in another order on each kind of processor, and that rounding decides ties.

    So a processor that can run its code for Haswell, which is any from Intel or AMD with AVX2, does.
    """
    import numpy  # noqa: F401 (it loads OpenBLAS)
    from threadpoolctl import threadpool_info

    architectures = {library.get("architecture") for library in threadpool_info()}
    return {"OPENBLAS_CORETYPE": "Haswell"} if architectures & _NEWER_THAN_HASWELL else {}


@dataclass(frozen=True)
class Project:
    """A folder with ``_config.yml`` and ``book/``."""

    root: Path

    @classmethod
    def around(cls) -> "Project | None":
        """The project at or above the working directory."""
        root = root_around(Path.cwd())
        return cls(root) if root else None

    @classmethod
    def find(cls) -> "Project":
        if project := cls.around():
            return project
        raise FileNotFoundError(
            "No book/studies here or above. Go to a study, or make one: subsetlab init DIR"
        )

    @classmethod
    @cache
    def packaged(cls) -> "Project":
        """The copy that a wheel carries, or the checkout of an editable install."""
        return cls(packaged_root())

    @cached_property
    def book(self) -> Path:
        return self.root / "book"

    @cached_property
    def runs(self) -> Path:
        return self.book / "runs"

    @cached_property
    def results(self) -> Path:
        return self.book / "results"

    @property
    def import_folders(self) -> list[Path]:
        """Where ``module:attribute`` is looked for, besides the installed packages."""
        return [self.root, self.book / "extensions"]

    def locate(self, path: str) -> Path:
        """A file that a parameter names. A relative path starts at the project's root."""
        return self.root / os.path.expanduser(path)  # noqa: PTH111, as Path.expanduser raises on "~word"

    def allow_imports(self) -> None:
        sys.path.extend(str(folder) for folder in self.import_folders if str(folder) not in sys.path)

    def environment(self) -> dict[str, str]:
        """For a kernel of this project."""
        return kernel_environment(self.import_folders)


def allow_imports_here() -> None:
    """Make the modules of the study around the working directory importable."""
    if project := Project.around():
        project.allow_imports()
