"""How a run may spend its effort: the solver, the time limit and whom to tell of progress."""

import math
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from prefdsl.ir.diagnostics import Diagnostic, TimeLimitError

Progress = Callable[[str, int, int | None], None]
"""Takes a task's name, the steps done and, if it is known, their total."""

STOPPED = threading.Event()
"""While it is set, all the time limits of this process have run out. `run` sets it on Ctrl-C."""
INTERRUPTED = Diagnostic("interrupted", "stopped by Ctrl-C; what was settled by then is shown")


@dataclass(frozen=True)
class Tuning:
    """Which routes are taken at which sizes. No settled answer depends on it, so tests vary it."""

    quick_routes: bool = True
    """Without them, `find` answers every question."""
    few_points: int = 8
    """Matrix games are not set up for so few."""
    points_at_once: int = 1024
    """For winners and classes."""
    pairs_at_once: int = 4_200_000
    """For verdicts."""
    first_rank_steps: int = 50
    """Nodes of branch and bound that each end of a range gets in the first round."""
    nodes_before_cuts: int = 30
    """A hitting set search turns to branch and cut after so many nodes in a row find nothing."""
    dense_columns: int = 60
    dense_rows: int = 12
    """Where every value is a knot, HiGHS proposes for programs with more of both than these."""
    frontier_vertices: int = 300_000
    """The most that `rescale` enumerates."""
    vertices_a_question: int = 40
    """Enumerating so many costs about as much as searching for one pair, where they are few."""
    faces_a_point: int = 5_000
    """The most that `rescale` tries, to find ranks face by face."""
    linear_rows_at_once: int = 400
    """`margin` and `rescale` take more constraints than these by row generation."""
    repairs_listed: int = 500
    peak_choices: int = 400
    """Places of free criteria's peaks. With more, the weight ranges of `robust` are bounds."""
    step_rows_at_once: int = 512
    """Where every value is a knot, more rows than these are taken by row generation."""


@dataclass
class Settings:
    solver: str = "auto"
    deadline: float = math.inf
    """A value of `time.monotonic()`. A compiled model outlives a call, so each call resets it."""
    progress: Progress | None = None
    tuning: Tuning = Tuning()
    steps_left: float = math.inf
    """A limit on effort that, unlike the clock, stops at the same place on every run.

    Each `check_time` is a step, so a long loop should call it about once a millisecond.
    """

    def __getstate__(self) -> dict[str, object]:
        """The deadline and the listener belong to one call."""
        return vars(self) | {"deadline": math.inf, "progress": None}

    def seconds_left(self) -> float:
        return 0.0 if STOPPED.is_set() or self.steps_left <= 0 else self.deadline - time.monotonic()

    def check_time(self) -> None:
        self.steps_left -= 1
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
    if STOPPED.is_set():
        return TimeLimitError(INTERRUPTED)
    hint = "raise --time-limit, or leave it out"
    return TimeLimitError(Diagnostic("time-limit", "the time limit ran out", hint=hint))
