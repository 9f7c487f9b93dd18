"""Make Ctrl-C a ``KeyboardInterrupt``, even where compiled code turns it into something else."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """numba reports an interrupt as a ``SystemError``, and while it compiles it may swallow one."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # the caller has its own plans for Ctrl-C
        return
    pressed, usual_hook = threading.Event(), sys.unraisablehook
    repeats: list[threading.Timer] = []

    def interrupt(*_: Any) -> None:
        pressed.set()
        raise KeyboardInterrupt

    def repeat_if_swallowed(lost: Any) -> None:
        if lost.exc_type is not KeyboardInterrupt:
            usual_hook(lost)
            return
        repeats.append(threading.Timer(0.05, _thread.interrupt_main))
        repeats[-1].start()

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = repeat_if_swallowed
    try:
        yield
    except Exception as error:
        if pressed.is_set():
            raise KeyboardInterrupt from error
        raise
    finally:
        for repeat in repeats:
            repeat.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = usual_hook
    if pressed.is_set():
        raise KeyboardInterrupt
