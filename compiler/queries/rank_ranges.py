"""The best and worst rank of each point, as minimum hitting sets.

A's best rank breaks the fewest of the conditions "A is at least B"; its worst rank breaks the
fewest of "B is above A". Every function found on the way narrows the search for every point.
A few ends take most of the time, so they wait: each round allows more steps than the last.
Without a time limit, the later rounds share an allowance, past which ends are left as bounds.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from prefdsl.compiler.models.finding.rank_checks import End, Part, RankChecks
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.hitting.search import BranchAndCut, Paused
from prefdsl.compiler.numerics.hitting_sets import Check, Held
from prefdsl.compiler.queries.pairs import among, verdicts
from prefdsl.compiler.queries.unknown_cells import UnknownCells, unknown_cells
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import VerdictMatrix

_GROWTH = 8
_ALLOWANCE = 250_000
"""Steps on the smallest programs. It is a count, so that every run gives the same bounds."""
_PLAIN_STEP = 0.25
"""What a step without cuts counts for."""


@dataclass(frozen=True, eq=False)
class RankRanges:
    best: Ints
    worst: Ints
    unknown: Bools
    """Where the two are only bounds on the range."""


class _OutOfStepsError(Exception):
    pass


def rank_ranges(model: FunctionSet, points: Points) -> RankRanges:
    if cells := unknown_cells(model, points):
        return _UnknownCellsSearch(cells, points).run()
    return _RankSearch(model, points, verdicts(model, points)).run()


class _RankSearch:
    def __init__(self, model: FunctionSet, points: Points, relation: VerdictMatrix) -> None:
        self._contested = among(relation, Verdict.OPEN, Verdict.NOT_BETTER, Verdict.UNKNOWN)
        """[a, b]: b may or may not be above a."""
        self._not_below = among(relation, Verdict.BETTER, Verdict.NOT_WORSE, Verdict.EQUAL)
        self._floor = 1 + among(relation, Verdict.WORSE).sum(axis=1)
        self._ceiling = self._floor + self._contested.sum(axis=1)
        self._settings, self._checks = model.settings, RankChecks(model.find, points)
        if model.settings.tuning.quick_routes:
            with suppress(TimeLimitError):
                self._checks = model.rank_checks(points, for_all=True) or self._checks
        self._best, self._worst = self._reached()
        """Ranks that are known to be reached or passed."""
        self._proved: dict[End, int] = {}
        """Every function breaks at least this many of an end's conditions."""
        self._pending: dict[End, dict[int, Paused]] = {}
        """The parts that an earlier round left unfinished."""
        self._steps_left = math.inf

    def run(self) -> RankRanges:
        # Points that always tie share their range.
        twins = (self._not_below & self._not_below.T) | np.eye(len(self._floor), dtype=bool)
        first, kind = np.unique(twins.argmax(axis=1), return_inverse=True)
        ends = [End(point, upward) for point in first.tolist() for upward in (True, False)]
        self._proved = dict.fromkeys(ends, 0)
        with suppress(TimeLimitError):
            self._settle_in_rounds(ends)
        gained, spared = np.array(list(self._proved.values()), dtype=np.int64).reshape(-1, 2).T
        best, worst = self._floor[first] + gained, self._ceiling[first] - spared
        unknown = (best < self._best[first]) | (worst > self._worst[first])
        return RankRanges(best[kind], worst[kind], unknown[kind])

    def _reached(self) -> tuple[Ints, Ints]:
        """The checks keep these up to date with every function that they come across."""
        self._checks.reached(self._floor, self._ceiling)
        return self._checks.best, self._checks.worst

    def _parts(self, end: End, rivals: Ints) -> list[Part]:
        return self._checks.parts(end, rivals)

    def _settle_in_rounds(self, ends: list[End]) -> None:
        waiting, steps, done = ends, self._settings.tuning.first_rank_steps, 0
        is_timed = math.isfinite(self._settings.deadline)
        allowance = math.inf if is_timed else _ALLOWANCE / self._checks.step_cost
        while waiting:
            for end in waiting:
                if self._steps_left <= 0:
                    return
                self._settings.step("ranks", done, len(ends))
                try:
                    self._settle(end, steps)
                except TimeLimitError:
                    raise
                except UncertainError:
                    # Doubt about one end leaves the others to be settled.
                    self._pending[end] = {}
                done += not self._pending[end]
            waiting, steps = [end for end in waiting if self._pending[end]], steps * _GROWTH
            if self._steps_left > allowance:
                # The second round must reach every end, as it does most for the bounds.
                self._steps_left = allowance
                steps = min(steps, int(allowance) // (len(waiting) + 1) + 1)

    def _settle(self, end: End, steps: int) -> None:
        earlier, pending, bounds = self._pending.get(end), {}, []
        rivals = np.flatnonzero(self._contested[end.point])
        for number, part in enumerate(self._parts(end, rivals) if self._broken(end) else []):
            is_done = earlier is not None and number not in earlier
            if is_done or max(part.lost, self._proved[end]) >= self._broken(end):
                continue
            check, not_below = part.others()
            if not_below is None:
                not_below = self._not_below[np.ix_(rivals, rivals)]
            taken = count()
            fewest = BranchAndCut(
                np.ones(len(not_below), dtype=np.int64),
                partial(self._noting, end, part.lost, check),
                part.separate,
                partial(self._tick, taken, min(steps, self._steps_left)),
                self._settings,
                not_below if end.upward else not_below.T,
                earlier[number] if earlier else None,
            )
            try:
                fewest.improve(self._broken(end) - part.lost)
            except _OutOfStepsError:
                pending[number] = fewest.paused()
                bounds.append(part.lost + fewest.bound())
            self._steps_left -= next(taken) * (1 if fewest.is_cutting else _PLAIN_STEP)
        self._pending[end] = pending
        self._proved[end] = max(self._proved[end], min([self._broken(end), *bounds]))

    def _broken(self, end: End) -> int:
        """The fewest conditions that a known function breaks."""
        if end.upward:
            return int(self._best[end.point] - self._floor[end.point])
        return int(self._ceiling[end.point] - self._worst[end.point])

    def _noting(self, end: End, lost: int, check: Check, kept: Ints) -> Held | Ints:
        outcome = check(kept)
        if isinstance(outcome, Held):
            saved = max(self._broken(end) - lost - np.count_nonzero(outcome.broken), 0)
            if end.upward:
                self._best[end.point] -= saved
            else:
                self._worst[end.point] += saved
        return outcome

    def _tick(self, taken: Iterator[int], most: float) -> None:
        self._settings.check_time()
        if next(taken) >= most:
            raise _OutOfStepsError


class _UnknownCellsSearch(_RankSearch):
    """A point's best rank has it at its best and its rivals at their worst, and the other way."""

    def __init__(self, cells: UnknownCells, points: Points) -> None:
        super().__init__(cells.model, cells.ends, verdicts(cells.model, points))
        self._at_worst = cells.worst
        # A stated link orders the true values, and not the ends that the conditions speak of.
        self._not_below = np.eye(len(points), dtype=bool)

    def _reached(self) -> tuple[Ints, Ints]:
        """The checks rank the ends, so what they come across says nothing of the points."""
        return self._ceiling.copy(), self._floor.copy()

    def _parts(self, end: End, rivals: Ints) -> list[Part]:
        if end.upward:
            conditions = end.conditions(self._at_worst[rivals])
        else:
            conditions = End(int(self._at_worst[end.point]), upward=False).conditions(rivals)
        return [self._checks.whole(conditions)]
