"""Ctrl-C during `run`, which ends the work as a time limit does."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prefdsl.compiler.settings import STOPPED

_SAME_PRESS_SECONDS = 0.5
"""A solver's wrapper may pass one press on twice."""
_GRACE_SECONDS = 3.0
"""Work that has not wound up by then is abandoned."""


@contextmanager
def ctrl_c_as_time_limit() -> Iterator[list[float]]:
    """Lists the times of the presses. A second one raises KeyboardInterrupt."""
    presses: list[float] = []
    before = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield presses
        return
    grace = threading.Timer(_GRACE_SECONDS, _press_again)

    def stop(*_: object) -> None:
        presses.append(time.monotonic())
        if presses[-1] > presses[0] + _SAME_PRESS_SECONDS:
            raise KeyboardInterrupt
        if len(presses) == 1:
            STOPPED.set()
            grace.start()
            _stop_workers()

    signal.signal(signal.SIGINT, stop)
    try:
        yield presses
    finally:
        grace.cancel()
        signal.signal(signal.SIGINT, before)
        STOPPED.clear()


def _press_again() -> None:
    if os.name == "posix":  # There only a signal to the whole process wakes the main thread.
        os.kill(os.getpid(), signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)


def _stop_workers() -> None:
    """A terminal signals them too, but `kill` does not."""
    if os.name == "posix" and (multiprocessing := sys.modules.get("multiprocessing")):
        for worker in multiprocessing.active_children():
            os.kill(worker.pid, signal.SIGINT)
