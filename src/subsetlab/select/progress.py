"""Progress on standard error: one bar on a terminal, and a few lines in a log."""

import sys
import time
from types import TracebackType
from typing import Self

from tqdm import tqdm

# Short work is silent, so that an error stays one line.
_QUIET_SECONDS = 1
_LOG_QUIET_SECONDS = 10
_LOG_LINES = 4


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Progress:
    """Counts steps toward a ``total``. Work that needs fewer ends early."""

    def __init__(self, work: str, total: int) -> None:
        self.work, self.total, self.done = work, total, 0
        self._start, self._logged = time.monotonic(), 0
        # With disable=None, tqdm draws only on a terminal.
        self._bar = tqdm(
            desc=work,
            total=total,
            disable=None,
            leave=False,
            delay=_QUIET_SECONDS,
            bar_format="{l_bar}{bar}| {elapsed}",
        )

    def step(self) -> None:
        self.done += 1
        self._bar.update()
        part = _LOG_LINES * self.done // self.total
        is_long = time.monotonic() - self._start > _LOG_QUIET_SECONDS
        if self._bar.disable and is_long and self._logged < part < _LOG_LINES:
            self._logged = part
            say(f"{self.work}: {self.done / self.total:.0%}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._bar.close()
