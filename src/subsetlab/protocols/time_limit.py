"""Stop a computation that has used up its time.

A call into compiled code that does not return to Python is not interrupted: the error comes when it returns.
On Windows, and outside the main thread, there is no timer, and the error comes at the end of the block.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

#: The wall-clock seconds that a method's first fit may always take, as it pays for imports and compilation.
FIRST_FIT_SECONDS = 300


class TimeLimitError(BaseException):
    """Like KeyboardInterrupt it is no Exception, so that a method's own ``except`` does not swallow it."""


def cpu_limit(seconds: float) -> AbstractContextManager[None]:
    """Raise ``TimeLimitError`` if the block takes more CPU time than this. A busy machine does not count."""
    return _limit(seconds, time.process_time, "ITIMER_PROF", "SIGPROF")


def wall_limit(seconds: float) -> AbstractContextManager[None]:
    """Raise ``TimeLimitError`` if the block lasts longer than this, even asleep or waiting for other processes."""
    return _limit(seconds, time.monotonic, "ITIMER_REAL", "SIGALRM")


def _stop(*_: Any) -> None:
    raise TimeLimitError


@contextmanager
def _limit(seconds: float, clock: Callable[[], float], timer_name: str, signal_name: str) -> Iterator[None]:
    """The timer and its signal come by name, since Windows has neither."""
    has_timer = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    start = clock()
    if has_timer:
        timer, alarm = getattr(signal, timer_name), getattr(signal, signal_name)
        previous = signal.signal(alarm, _stop)
        signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        if has_timer:
            signal.setitimer(timer, 0)
            signal.signal(alarm, previous)
    if clock() - start > seconds:
        raise TimeLimitError
