"""The fewest statements to set aside.

Of equally small sets, the one taken spares the statements that come first by content. Proving a
set smallest is NP-hard, so the search has an allowance, and says so if that runs out.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.conflicts.guess import slacks_of_a_good_fit
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.numerics.hitting_sets import Held, HittingSet
from prefdsl.compiler.numerics.masks import bits, to_flags, to_mask
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.statements import NONE

EFFORT = 15_000
"""Without a time limit: the search's steps, counted so that a step on many rows counts more."""


@dataclass(frozen=True, eq=False)
class Drop:
    statements: Ints
    is_smallest: bool
    least: int
    """No set of fewer statements would do. Copies count."""
    has_rivals: bool | None
    """None if that is not known."""


class _Spent(Exception):
    """The allowance ran out."""


class Dropping:
    def __init__(self, system: System, weights: Ints) -> None:
        """`weights` counts the copies of each distinct statement."""
        self.system, self.weights, self.settings = system, weights, system.settings
        self.fewest = HittingSet(weights, self._check, self._tick)
        self._steps = 0
        self._step_size = 1 + len(system.rows) * system.features.width / 2000
        # The other half of a time limit is for the queries that wait on this.
        self._reserve = self.settings.seconds_left() / 2

    def run(self) -> Drop:
        fewest = self.fewest
        fewest.best = self.first_guess()
        is_smallest, has_rivals = False, None
        with suppress(_Spent):
            self._restore_needless()
            fewest.improve(fewest.weight(fewest.best))
            is_smallest = True
            if has_rivals := self._has_rivals():
                self._prefer_by_content()
        weight = fewest.weight(fewest.best)
        least = weight if is_smallest else max(fewest.bound(), 1)
        statements = np.array(list(bits(fewest.best)), dtype=np.int64)
        return Drop(statements, least == weight, least, has_rivals)

    def first_guess(self) -> int:
        """A set that mends every conflict."""
        rows, count = self.system.rows, len(self.weights)
        dropped, doubts = np.zeros(count, dtype=bool), np.zeros(count)
        if count > 64:
            stated = rows.statement != NONE
            slacks = slacks_of_a_good_fit(self.system)
            np.maximum.at(doubts, rows.statement[stated], -slacks[stated])
            dropped[rows.statement[stated & (slacks <= 0) & rows.strict]] = True
        while not isinstance(outcome := self._check(np.flatnonzero(~dropped)), Held):
            dropped[outcome[doubts[outcome].argmax()]] = True
        return to_mask(np.flatnonzero(outcome.broken))

    def _restore_needless(self) -> None:
        fewest = self.fewest
        for statement in bits(fewest.best):
            if fewest.best >> statement & 1:
                self._tick()
                dropped = to_flags(fewest.best ^ 1 << statement, len(self.weights))
                if isinstance(outcome := self._check(np.flatnonzero(~dropped)), Held):
                    fewest.best = to_mask(np.flatnonzero(outcome.broken))

    def _has_rivals(self) -> bool:
        shared = 0
        for statement in bits(self.fewest.best):
            if self._can_spare(1 << statement, shared):
                return True
            shared |= 1 << statement
        return False

    def _prefer_by_content(self) -> None:
        settled = 0
        while undecided := self.fewest.best & ~settled:
            statement = undecided & -undecided
            if not self._can_spare((2 * statement - 1) & ~settled, settled):
                settled |= statement

    def _can_spare(self, keep: int, give_up: int) -> bool:
        """If an equally small set keeps these statements, it becomes the best."""
        below = self.fewest.weight(self.fewest.best) + 1
        return self.fewest.improve(below, keep=keep, give_up=give_up, first=True)

    def _check(self, kept: Ints) -> Held | Ints:
        fewer = self.system.keeping(kept)
        outcome = fewer.solve()
        if isinstance(outcome, Core):
            return fewer.statements(outcome)
        rows = self.system.rows
        broken: Bools = np.zeros(len(self.weights), dtype=bool)
        broken[rows.statement[self.system.features.broken(rows, outcome)]] = True
        return Held(broken)

    def _tick(self) -> None:
        self._steps += 1
        if math.isinf(self._reserve):
            if self._steps * self._step_size > EFFORT:
                raise _Spent
        elif self.settings.seconds_left() < self._reserve:
            raise _Spent
        if not self._steps % 256:
            self.settings.step("fewest statements to drop", self._steps)
