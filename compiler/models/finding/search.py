"""The one loop that answers many questions on pairs.

A question is NO if the closure holds the opposite order, and YES if a function in the pool is a
witness. The others go to a quick route in batches, and what that leaves goes to `find`. Each
batch adds to the closure and the pool, and so settles questions that are still waiting.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.outcomes import NO, UNKNOWN, YES, Answers
from prefdsl.compiler.models.finding.pool import Witnesses, shown_by
from prefdsl.compiler.models.finding.route import Questions, Route
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import UncertainError

_MOST_SIFTED = 40_000
"""Questions taken from the queue at once. Later ones gain from what these prove."""


class PairSearch:
    """The questions that are not on record are numbered, and `left` is some of those numbers."""

    def __init__(
        self, known: Knowledge, upper: ArrayLike, lower: ArrayLike, strict: bool, until: int | None
    ) -> None:
        upper, lower = np.asarray(upper), np.asarray(lower)
        self._known, self._until = known, until
        self._table = known.look_up(upper, lower, strict=strict)
        if not strict:
            self._table[upper == lower] = YES
        is_open = self._table == UNKNOWN
        if until is not None:
            is_open &= (self._table != until).all(axis=-1, keepdims=True)
        self._places = np.flatnonzero(is_open)
        upper, lower = (np.broadcast_to(side, is_open.shape)[is_open] for side in (upper, lower))
        self._asked = Questions(upper, lower, strict)
        self._answers, self._done = np.full(len(upper), UNKNOWN, dtype=np.int8), 0
        if until is not None:
            self._rows = self._places // is_open.shape[-1]
            self._is_row_over = np.zeros(is_open.shape[:-1], dtype=bool).ravel()

    def run(self, routes: Sequence[Route], settings: Settings) -> Answers:
        left = np.arange(len(self._asked))
        for route in routes:
            for round_ in range(route.rounds):
                if len(left):
                    with suppress(UncertainError):
                        settings.check_time()
                        route.begin(self._asked.take(left), round_)
                        self._work_through(self._look_up(left), route, settings)
                    left = self._look_up(self._open(left))
        self._table.put(self._places, self._answers)
        return self._table

    def _work_through(self, left: Ints, route: Route, settings: Settings) -> None:
        """A question meets the closure as late as it can, and each group of witnesses once."""
        pool, size = self._known.pool, route.lookahead
        queue = left[route.order(self._asked.take(left), self._until)] if len(left) else left
        waiting = queue[:0]
        pool.take_fresh()
        while len(waiting) or len(queue):
            settings.step("pairs", self._done, len(self._asked))
            if len(queue) and 2 * len(waiting) < route.batch_size:
                more, queue = self._sift(queue[:size], pool.groups), queue[size:]
                waiting = np.append(waiting, more)
                size = min(2 * size, _MOST_SIFTED) if len(more) < route.lookahead else size // 2
                size = max(size, route.lookahead)
                continue
            batch, waiting = np.split(waiting, [route.batch_size])
            shown, again = route.attempt(self._asked.take(batch))
            self._record(batch, shown, YES)
            self._look_up(batch[~shown])
            waiting = self._sift(np.append(batch[again], waiting), pool.take_fresh())

    def _look_up(self, left: Ints) -> Ints:
        asked = self._asked.take(left)
        found = self._known.look_up(asked.upper, asked.lower, strict=asked.strict)
        if not found.any():
            return left
        self._record(left, found == YES, YES)
        self._record(left, found == NO, NO)
        return self._open(left)

    def _sift(self, left: Ints, witnesses: list[Witnesses]) -> Ints:
        """Answer what can be answered without a program, and return the rest."""
        asked = self._asked.take(left := self._open(left))
        opposed = self._known.closure.derive(asked.lower, asked.upper, strict=not asked.strict)
        return self._show(self._record(left, opposed, NO), witnesses)

    def _show(self, left: Ints, witnesses: list[Witnesses]) -> Ints:
        asked = self._asked.take(left)
        shown = shown_by(witnesses, asked.upper, asked.lower, strict=asked.strict)
        return self._record(left, shown, YES)

    def _record(self, left: Ints, chosen: Bools, answer: int) -> Ints:
        settled = left.compress(chosen)
        self._answers[settled] = answer
        self._done += len(settled)
        if answer != self._until:
            return left.compress(~chosen)
        self._is_row_over[self._rows[settled]] = True
        return self._open(left)

    def _open(self, left: Ints) -> Ints:
        if self._until is not None:
            left = left[~self._is_row_over[self._rows[left]]]
        return np.asarray(left[self._answers[left] == UNKNOWN])
