"""Long work: its progress on standard error, and its worker processes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from prefdsl.render.text import printable

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from rich.progress import Progress

_QUIET_SECONDS = 0.3
_BAR_SECONDS = 0.1
_LOG_SECONDS = 2.0
_ADVICE_SECONDS = 30.0
_ADVICE = "Still working. Ctrl-C prints what is settled by then, and so does --time-limit SECONDS."


class ProgressDisplay:
    """A bar in a terminal, and a line now and then in a log. Quick work shows nothing."""

    def __init__(self, *, lacks_time_limit: bool = False) -> None:
        self._advice_due = time.monotonic() + _ADVICE_SECONDS if lacks_time_limit else None
        self._in_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_QUIET_SECONDS if self._in_terminal else _LOG_SECONDS)
        self._bar: Progress | None = None
        self._counted: tuple[str, int, int] | None = None

    def __enter__(self) -> "ProgressDisplay":
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def _clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def __call__(self, task: str, done: int, total: int | None) -> None:
        # A search cannot tell how long it will take, but the work that waits for it can.
        if total:
            self._counted = task, done, total
        task, done, total = self._counted or (task, done, total)
        now = time.monotonic()
        if self._advice_due is not None and now >= self._advice_due:
            self._advice_due = None
            self._clear()
            print(_ADVICE, file=sys.stderr)
        if now < self._due:
            return
        task = printable(task)
        if self._in_terminal:
            self._due = now + _BAR_SECONDS
            self._draw(task, done, total)
        else:
            self._due = now + _LOG_SECONDS
            left = f"{total - done:,} of {total:,} left" if total else "working"
            print(f"{task}: {left}", file=sys.stderr)

    def _draw(self, task: str, done: int, total: int | None) -> None:
        bar = self._bar = self._bar or _new_bar()
        if [(shown.description, shown.total) for shown in bar.tasks] != [(task, total)]:
            for identifier in bar.task_ids:
                bar.remove_task(identifier)
            bar.add_task(task, total=total)
        bar.start()
        bar.update(bar.task_ids[0], completed=done, refresh=True)


def _new_bar() -> "Progress":
    from rich import console, progress  # slow to import

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        auto_refresh=False,  # Its thread would make forking workers unsafe.
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def workers(jobs: int, groups: int) -> Iterator["Executor | None"]:
    """A pool of processes, or None where this process alone will do."""
    if min(jobs, groups) < 2:
        yield None
        return
    import multiprocessing  # slow to import

    from prefdsl.cli.pool import RestartingPool

    others = set(multiprocessing.active_children())
    with RestartingPool(min(jobs, groups)) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
