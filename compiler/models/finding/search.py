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
    """Questions are known by their place in the flattened table."""

    def __init__(
        self, known: Knowledge, upper: ArrayLike, lower: ArrayLike, strict: bool, until: int | None
    ) -> None:
        uppers, lowers = np.broadcast_arrays(upper, lower)
        self._known, self._until = known, until
        self._asked = Questions(uppers.ravel(), lowers.ravel(), strict)
        self._table = np.full(uppers.shape, UNKNOWN, dtype=np.int8)
        self._answers = self._table.reshape(-1)
        self._done = 0
        self._is_row_over = np.zeros(self._table.shape[:-1], dtype=bool).ravel()

    def run(self, routes: Sequence[Route], settings: Settings) -> Answers:
        asked, left = self._asked, np.arange(len(self._asked))
        if not asked.strict and (is_same := asked.upper == asked.lower).any():
            left = self._record(left, is_same, YES)
        for route in routes:
            for round_ in range(route.rounds):
                if not len(left):
                    return self._table
                with suppress(UncertainError):
                    settings.check_time()
                    route.begin(self._take(left), round_)
                    left = self._show(self._look_up(left), self._known.pool.first)
                    self._work_through(left, route, settings)
                left = self._look_up(self._open(left))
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
            self._look_up(np.sort(batch[~shown]))
            waiting = self._sift(np.append(batch[again], waiting), pool.take_fresh())

    def _take(self, left: Ints) -> Questions:
        """`left` is in its first order."""
        return self._asked if len(left) == len(self._asked) else self._asked.take(left)

    def _look_up(self, left: Ints) -> Ints:
        asked = self._take(left)
        opposed = self._known.closure.holds(asked.lower, asked.upper, strict=not asked.strict)
        return self._record(left, opposed, NO)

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
        self._is_row_over[settled // self._table.shape[-1]] = True
        return self._open(left)

    def _open(self, left: Ints) -> Ints:
        if self._until is not None:
            left = left[~self._is_row_over[left // self._table.shape[-1]]]
        return np.asarray(left[self._answers[left] == UNKNOWN])
