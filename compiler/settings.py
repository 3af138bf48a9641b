"""How a run may spend its effort: the solver, the time limit and whom to tell of progress."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from prefdsl.ir.diagnostics import Diagnostic, TimeLimitError

Progress = Callable[[str, int, int | None], None]
"""Takes a task's name, the steps done and, if it is known, their total."""


@dataclass
class Settings:
    solver: str = "auto"
    deadline: float = math.inf
    """A value of `time.monotonic()`. A compiled model outlives a call, so each call resets it."""
    progress: Progress | None = None

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def check_time(self) -> None:
        if self.seconds_left() <= 0:
            raise time_limit_error()

    def step(self, task: str, done: int, total: int | None = None) -> None:
        """Report progress on long work, and stop it at the time limit."""
        if self.progress:
            self.progress(task, done, total)
        self.check_time()


ANSWERING: ContextVar[Settings] = ContextVar("answering")
"""The settings of the query being answered, for the loops of plain algebra far below it."""


def check_time() -> None:
    if settings := ANSWERING.get(None):
        settings.check_time()


def time_limit_error() -> TimeLimitError:
    hint = "raise --time-limit, or leave it out"
    return TimeLimitError(Diagnostic("time-limit", "the time limit ran out", hint=hint))
