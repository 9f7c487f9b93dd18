"""One command at a time in an output folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from subsetlab.outputs.files import LOCK


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Refuse the folder to other commands. One that waited would go on to replace what this one wrote.

    The system frees the lock however the process ends, so the empty file that stays blocks nothing.
    """
    is_new = not folder.exists()
    try:
        lock = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise OSError(f"Another command is writing in {str(folder)!r}. Choose another --out.") from None
    try:
        with lock:
            yield
    finally:
        if is_new and all(path.name == LOCK for path in folder.iterdir()):
            shutil.rmtree(folder)
