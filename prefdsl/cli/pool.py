"""The worker processes of `--jobs`."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from prefdsl.compiler.settings import STOPPED

Returned = TypeVar("Returned")

_MOST_ON_WINDOWS = 61
"""ProcessPoolExecutor refuses more there."""


class RestartingPool(Executor):
    """A killed worker breaks a ProcessPoolExecutor for good, so the next task gets a new one."""

    def __init__(self, jobs: int) -> None:
        self._jobs = min(jobs, _MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
        self._pool = self._new_pool()

    def submit(
        self, task: Callable[..., Returned], /, *given: Any, **named: Any
    ) -> Future[Returned]:
        try:
            return self._pool.submit(task, *given, **named)
        except BrokenExecutor:
            self._pool.shutdown()
            self._pool = self._new_pool()
            return self._pool.submit(task, *given, **named)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._jobs, initializer=_become_worker)


def _become_worker() -> None:
    """Ctrl-C is a time limit to it. A worker whose parent is killed must not run on."""

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, lambda *_: STOPPED.set())
    threading.Thread(target=leave_with_parent, daemon=True).start()
