"""The best and worst rank of each point.

A's best rank breaks the fewest of the conditions "A is at least B"; its worst rank breaks the
fewest of "B is above A". Every function found on the way narrows the search for every point.
A few ends take most of the time, so they wait: each round allows more steps than the last.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from prefdsl.compiler.models.search.finder import Finder, Refuted, among
from prefdsl.compiler.numerics.hitting_sets import Check, Held, HittingSet
from prefdsl.compiler.statements.rows import Rows, above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError
from prefdsl.ir.requests import Verdict

_FIRST_STEPS = 50
_GROWTH = 8


@dataclass(frozen=True, eq=False)
class RankRanges:
    best: Ints
    worst: Ints
    unknown: Bools
    """Where the two are only bounds on the range."""


@dataclass(eq=False)
class End:
    point: int
    upward: bool
    """The best rank, or else the worst."""
    proved: int = 0
    """Every function breaks at least this many conditions."""
    pending: dict[int, list[int]] | None = None
    """The parts that an earlier round left unfinished, with the cores that it found."""

    @property
    def side(self) -> int:
        return 1 if self.upward else -1

    def conditions(self, rivals: Ints) -> Rows:
        if self.upward:
            return above(self.point, rivals, strict=False)
        return above(rivals, self.point, strict=True)


@dataclass(frozen=True, eq=False)
class Part:
    """Some of the admitted functions."""

    lost: int
    """The number of conditions that all of them break."""
    others: Callable[[], tuple[Check, Bools]]
    """A check of the conditions that only some break, and which of their rivals is never below
    which."""


class _OutOfStepsError(Exception):
    pass


def search(model: Finder, points: Points) -> RankRanges:
    return RankSearch(model, points).run()


class RankSearch:
    def __init__(self, model: Finder, points: Points) -> None:
        self.model, self.points = model, points
        relation = model.relation(points)
        self.contested = among(relation, Verdict.OPEN, Verdict.NOT_BETTER, Verdict.UNKNOWN)
        """[a, b]: b may or may not be above a."""
        self.not_below = among(relation, Verdict.BETTER, Verdict.NOT_WORSE, Verdict.EQUAL)
        self.floor = 1 + among(relation, Verdict.WORSE).sum(axis=1)
        self.ceiling = self.floor + self.contested.sum(axis=1)
        self.best, self.worst = self.ceiling.copy(), self.floor.copy()
        """Ranks that are known to be reached or passed."""

    def run(self) -> RankRanges:
        # Points that always tie share their range.
        twins = (self.not_below & self.not_below.T) | np.eye(len(self.points), dtype=bool)
        first, kind = np.unique(twins.argmax(axis=1), return_inverse=True)
        ends = [End(point, upward) for point in first.tolist() for upward in (True, False)]
        with suppress(TimeLimitError):
            self._settle_in_rounds(ends)
        gained, spared = np.array([end.proved for end in ends], dtype=np.int64).reshape(-1, 2).T
        best, worst = self.floor[first] + gained, self.ceiling[first] - spared
        unknown = (best < self.best[first]) | (worst > self.worst[first])
        return RankRanges(best[kind], worst[kind], unknown[kind])

    def parts(self, end: End, rivals: Ints) -> list[Part]:
        """They hold all the admitted functions between them, and come in the same order always."""
        check = partial(self.checker, end.conditions(rivals))
        return [Part(0, lambda: (check(), self.not_below[np.ix_(rivals, rivals)]))]

    def checker(self, conditions: Rows) -> Check:
        def check(kept: Ints) -> Held | Ints:
            outcome = self.model.find(self.points, conditions.take(kept))
            if isinstance(outcome, Refuted):
                return kept[outcome.core]
            return self.held(outcome.ranks, conditions)

        return check

    def held(self, ranks: Ints, conditions: Rows) -> Held:
        """Take note of an admitted function's exact ranks, and say which conditions it breaks."""
        self.reached(ranks, ranks)
        upper, lower = ranks[conditions.points[:, :2].T]
        return Held(upper + conditions.strict > lower)

    def reached(self, at_least: Ints, at_most: Ints) -> None:
        """Take note of an admitted function whose ranks lie between these."""
        np.minimum(self.best, at_most, out=self.best)
        np.maximum(self.worst, at_least, out=self.worst)

    def _settle_in_rounds(self, ends: list[End]) -> None:
        waiting, steps, done = ends, _FIRST_STEPS, 0
        while waiting:
            unfinished = []
            for end in waiting:
                self.model.settings.step("ranks", done, len(ends))
                try:
                    self._settle(end, steps)
                except TimeLimitError:
                    raise
                except UncertainError:
                    # Doubt about one end leaves the others to be settled.
                    end.pending = None
                if end.pending:
                    unfinished.append(end)
                else:
                    done += 1
            waiting, steps = unfinished, steps * _GROWTH

    def _settle(self, end: End, steps: int) -> None:
        pending, bounds = {}, []
        rivals = np.flatnonzero(self.contested[end.point])
        for number, part in enumerate(self.parts(end, rivals) if self._broken(end) else []):
            is_done = end.pending is not None and number not in end.pending
            if is_done or max(part.lost, end.proved) >= self._broken(end):
                continue
            check, not_below = part.others()
            fewest = HittingSet(
                np.ones(len(not_below), dtype=np.int64),
                partial(self._noting, end, part.lost, check),
                partial(self._tick, count(steps, -1)),
                not_below if end.upward else not_below.T,
                end.pending[number] if end.pending else [],
            )
            try:
                fewest.improve(self._broken(end) - part.lost)
            except _OutOfStepsError:
                pending[number] = fewest.cores
                bounds.append(part.lost + fewest.bound())
        end.pending, end.proved = pending, max(end.proved, min([self._broken(end), *bounds]))

    def _broken(self, end: End) -> int:
        """The fewest conditions that a known function breaks."""
        if end.upward:
            return int(self.best[end.point] - self.floor[end.point])
        return int(self.ceiling[end.point] - self.worst[end.point])

    def _noting(self, end: End, lost: int, check: Check, kept: Ints) -> Held | Ints:
        outcome = check(kept)
        if isinstance(outcome, Held):
            saved = max(self._broken(end) - lost - np.count_nonzero(outcome.broken), 0)
            if end.upward:
                self.best[end.point] -= saved
            else:
                self.worst[end.point] += saved
        return outcome

    def _tick(self, steps_left: Iterator[int]) -> None:
        self.model.settings.check_time()
        if not next(steps_left):
            raise _OutOfStepsError
