"""Spreading a run over the groups of `per`: in this process, or in batches on an executor."""

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import count, islice
from typing import TYPE_CHECKING

from prefdsl.api.answering import Outcome, answer_batch, answer_group, failed, too_late
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import Diagnostic, PrefError, UncertainError
from prefdsl.ir.faults import as_pref_error
from prefdsl.ir.spec import Spec

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Batch = list[list[Outcome]]
"""Each group's outcomes."""

_TASKS = 256
"""The groups are cut into about so many tasks, and no more are handed out at a time."""
_LARGEST_BATCH = 32
_FIRST_GROUPS = 512
"""So many are handed out at once, and a further task for each that comes back."""


def answer_groups(
    spec: Spec, groups: Sequence[int], settings: Settings, executor: "Executor | None"
) -> Batch:
    """In the order of `groups`. Those that the time limit leaves unasked cost nothing."""
    if not spec.queries:
        return [[]] * len(groups)
    outcomes: Batch = []
    answered = _on(executor, spec, groups, settings) if executor else _here(spec, groups, settings)
    with closing(answered):
        for own in answered:
            outcomes.append(own)
            if settings.progress:
                settings.progress("groups", len(outcomes), len(groups))
    return outcomes + [too_late(spec)] * (len(groups) - len(outcomes))


def _here(
    spec: Spec, groups: Sequence[int], settings: Settings
) -> Generator[list[Outcome], None, None]:
    for group in groups:
        if settings.seconds_left() <= 0:
            return
        yield answer_group(spec.of_group(group), Settings(settings.solver, settings.deadline))


def _on(
    executor: "Executor", spec: Spec, groups: Sequence[int], settings: Settings
) -> Generator[list[Outcome], None, None]:
    """A task that fails as a whole, as when its worker is killed, is tried again group by group.

    A pool of processes then loses all its other tasks too, and they are handed out again.
    """
    limits = settings.solver, time.time() + settings.seconds_left()
    size = min(len(groups) // _TASKS + 1, _LARGEST_BATCH)

    def batches() -> Iterator[list[Spec]]:
        for start in range(0, len(groups), size):
            if settings.seconds_left() > 0:
                yield [spec.of_group(group) for group in groups[start : start + size]]

    def submitted(batch: list[Spec]) -> "Future[Batch]":
        from concurrent.futures import BrokenExecutor, Future  # slow to import

        try:
            return executor.submit(answer_batch, batch, *limits)
        except BrokenExecutor as error:
            refused: Future[Batch] = Future()
            refused.set_exception(error)
            return refused

    def alone(own: Spec) -> list[Outcome]:
        try:
            return submitted([own]).result()[0]
        except Exception as exception:
            return [failed(own, query, _lost(exception)) for query in own.queries]

    unsent, pending = batches(), deque[tuple[list[Spec], "Future[Batch]"]]()
    try:
        for window in count(_FIRST_GROUPS // size):
            for batch in islice(unsent, min(window, _TASKS) - len(pending)):
                pending.append((batch, submitted(batch)))
            if not pending:
                return
            batch, future = pending[0]
            # A lone group is waited for, as it may bring a partial answer.
            if size > 1 and settings.seconds_left() <= 0 and future.cancel():
                return
            is_lost = future.exception() is not None
            pending.popleft()
            yield from map(alone, batch) if is_lost else future.result()
            for place, (batch, future) in enumerate(list(pending) if is_lost else ()):
                if future.done() and future.exception():
                    pending[place] = batch, submitted(batch)
    finally:
        for _, future in pending:
            future.cancel()


def _lost(exception: Exception) -> PrefError:
    from concurrent.futures import BrokenExecutor  # slow to import

    if not isinstance(exception, BrokenExecutor):
        return as_pref_error(exception)
    hint = "it may have run out of memory; try fewer --jobs, or that group alone with --group"
    return UncertainError(Diagnostic("worker-died", "the worker process was killed", hint=hint))
