"""Ctrl-C during a solve in compiled code."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager


def deferred_interrupt() -> AbstractContextManager[Callable[[], bool]]:
    """Gives a test for the solver's callback to poll; Ctrl-C takes effect when the block ends.

    Raised inside a callback, KeyboardInterrupt would be swallowed or leave the solver half-way.
    """
    return _watch(at_once=False)


def remembered_interrupt() -> AbstractContextManager[Callable[[], bool]]:
    """Ctrl-C acts at once, and again when the block ends, in case a library swallowed it."""
    return _watch(at_once=True)


@contextmanager
def _watch(*, at_once: bool) -> Iterator[Callable[[], bool]]:
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield lambda: False
        return
    pressed = threading.Event()

    def note(*_: object) -> None:
        pressed.set()
        if at_once:
            handler(signal.SIGINT, None)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed.is_set
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed.is_set():
            handler(signal.SIGINT, None)
