"""Repairs: the smallest sets of statements whose removal leaves the rest consistent.

They are the minimum hitting sets of the conflicts. Proving one smallest is NP-hard and there can be
exponentially many, so the search has an allowance, and says how far it got.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.models.conflicts.guess import slacks_of_a_good_fit
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.models.hitting.search import BranchAndCut
from prefdsl.compiler.models.hitting.separation import Separator
from prefdsl.compiler.numerics.hitting_sets import Held
from prefdsl.compiler.numerics.masks import bits, to_flags, to_mask
from prefdsl.compiler.numerics.row_generation import Violations, evenly_spread, generate_rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.ir.statements import NONE

_EFFORT = 600_000
"""Without a time limit: the search's steps, counted so that a step on many rows counts more."""
_PLAIN_STEP, _CUTTING_STEP = 10, 40
_CELLS_A_STEP, _FEW_ROWS = 2000, 500
"""A pivot costs by the cells. With more rows, both the pivots and the solves of a step grow."""
_FEW_STATEMENTS = 64
_WIDE_GAP = 3
"""Cuts pay sooner than for ranks, as each plain check is an exact solve."""


@dataclass(frozen=True, eq=False)
class Repairs:
    found: tuple[Ints, ...]
    """Sets of distinct statements, those first that spare the statements first by content."""
    least: int
    """No set of fewer statements would do. Copies count."""
    are_smallest: bool = True
    are_all: bool = True
    hold_every_suspect: bool = True
    """No repair drops a statement that is in none of those found."""

    @property
    def suspects(self) -> Ints:
        return np.unique(np.concatenate(self.found))


class _Spent(Exception):
    """The allowance ran out."""


class RepairSearch:
    def __init__(self, system: System, weights: Ints, conflicts: list[Ints]) -> None:
        """`weights` counts the copies of each distinct statement. Some `conflicts` are known."""
        self._system, self._count, self._settings = system, len(weights), system.settings
        separate = Separator(system, system.rows.statement)
        self._sets = BranchAndCut(
            weights, self._check, separate, self._tick, self._settings, wide_gap=_WIDE_GAP
        )
        self._sets.cores.extend(map(to_mask, conflicts))
        self._effort, height = 0.0, len(system.rows)
        passes = max(height / _FEW_ROWS, 1) ** 2 if system.step_solver else 1
        self._step_size = passes * height * system.features.width / _CELLS_A_STEP
        # HiGHS would take every row, and is very slow on thousands of them.
        most = self._settings.tuning.step_rows_at_once if system.step_solver else height
        self._working = evenly_spread(height, most + 1)
        # The other half of a time limit is for the queries that wait on this.
        self._reserve = self._settings.seconds_left() / 2

    def run(self) -> Repairs:
        sets = self._sets
        sets.best = self._first_guess()
        try:
            self._restore_needless()
            sets.improve(sets.weight(sets.best))
        except (_Spent, TimeLimitError):
            if (least := max(sets.bound(), 1)) < sets.weight(sets.best):
                return Repairs(_in_order({sets.best}), least, False, False, False)
        least, found = sets.weight(sets.best), {sets.best}
        are_all = is_covered = False
        with suppress(_Spent, TimeLimitError):
            for repair in sets.lighter_than(least + 1):
                found.add(repair)
                if len(found) > self._settings.tuning.repairs_listed:
                    self._add_one_for_each_suspect(found, least)
                    break
            else:
                are_all = True
            is_covered = True
        return Repairs(_in_order(found), least, True, are_all, is_covered)

    def _add_one_for_each_suspect(self, found: set[int], least: int) -> None:
        suspects = reduce(or_, found)
        for statement in (1 << index for index in range(self._count)):
            if not statement & suspects:
                repairs = self._sets.lighter_than(least + 1, give_up=statement)
                if repair := next((each for each in repairs if each & statement), 0):
                    found.add(repair)
                    suspects |= repair

    def _first_guess(self) -> int:
        """A set that mends every conflict."""
        rows = self._system.rows
        dropped, shortfalls = np.zeros(self._count, dtype=bool), np.zeros(self._count)
        if self._count > _FEW_STATEMENTS:
            stated = rows.statement != NONE
            slacks = slacks_of_a_good_fit(self._system)
            np.maximum.at(shortfalls, rows.statement[stated], -slacks[stated])
            # No function in floats meets a tie, so ties wait until a conflict holds them.
            is_broken = np.where(rows.strict, slacks <= 0, slacks < 0) & ~self._system.ties
            dropped[rows.statement[stated & is_broken]] = True
        while not isinstance(outcome := self._check(np.flatnonzero(~dropped)), Held):
            dropped[outcome[shortfalls[outcome].argmax()]] = True
        return to_mask(np.flatnonzero(outcome.broken))

    def _restore_needless(self) -> None:
        sets = self._sets
        for statement in bits(sets.best):
            if sets.best >> statement & 1:
                self._tick()
                dropped = to_flags(sets.best ^ 1 << statement, self._count)
                if isinstance(outcome := self._check(np.flatnonzero(~dropped)), Held):
                    sets.best = to_mask(np.flatnonzero(outcome.broken))

    def _check(self, kept: Ints) -> Held | Ints:
        system, rows = self._system, self._system.rows
        is_kept = (rows.statement == NONE) | np.isin(rows.statement, kept)

        def solve(working: Ints) -> Function | Ints:
            self._report()
            fewer = system.taking(is_kept & np.isin(np.arange(len(rows)), working))
            outcome = fewer.solve()
            return fewer.statements(outcome) if isinstance(outcome, Core) else outcome

        def violations(outcome: Function | Ints) -> Violations | None:
            if not isinstance(outcome, Function):
                return None
            signs, slacks = system.features.slacks(rows, outcome)
            return slacks, is_kept & (signs < rows.strict)

        if not isinstance(outcome := generate_rows(self._working, solve, violations), Function):
            return outcome
        broken: Bools = np.zeros(self._count, dtype=bool)
        broken[rows.statement[system.features.broken(rows, outcome)]] = True
        return Held(broken)

    def _tick(self) -> None:
        self._effort += self._step_size + (_CUTTING_STEP if self._sets.is_cutting else _PLAIN_STEP)
        if self._spent() >= 1:
            raise _Spent
        self._report()

    def _spent(self) -> float:
        """The share of the allowance."""
        if math.isinf(self._reserve):
            return self._effort / _EFFORT
        return 2 - self._settings.seconds_left() / self._reserve if self._reserve > 0 else 1

    def _report(self) -> None:
        percent = min(int(100 * self._spent()), 100)
        self._settings.step("fewest statements to drop, % of the search allowed", percent, 100)


def _in_order(repairs: set[int]) -> tuple[Ints, ...]:
    listed = sorted((list(bits(repair)) for repair in repairs), reverse=True)
    return tuple(np.array(repair, dtype=np.int64) for repair in listed)
