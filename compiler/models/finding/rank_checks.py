"""What the search for rank ranges asks of a set of functions.

It asks thousands of times whether most of the same conditions can hold together. `find` can
answer that, and a set may do better by starting each check from the last, or by splitting itself
into parts that few conditions cross.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.finding.outcomes import Find, Refuted
from prefdsl.compiler.numerics.hitting_sets import Check, Held, Separate
from prefdsl.compiler.statements.rows import Rows, above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.points import Points


@dataclass(frozen=True)
class End:
    """One end of a point's range of ranks."""

    point: int
    upward: bool
    """The best rank, or else the worst."""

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
    others: Callable[[], tuple[Check, Bools | None]]
    """A check of the conditions that only some break, and which of their rivals is never below
    which. None stands for all the rivals, with the verdicts of the whole set."""
    separate: Separate | None = None


class RankChecks:
    step_cost = 16.0
    """Roughly what a step of the search takes, as a multiple of one with a tiny game."""

    def __init__(self, find: Find, points: Points) -> None:
        self._find, self.points = find, points
        self.best, self.worst = np.full(len(points), len(points)), np.full(len(points), 1)
        """Ranks that are known to be reached or passed."""

    def parts(self, end: End, rivals: Ints) -> list[Part]:
        """They hold all the admitted functions between them, and come in the same order always."""
        return [self.whole(end.conditions(rivals))]

    def whole(self, conditions: Rows) -> Part:
        return Part(0, lambda: (self.checker(conditions), None), self.separator(conditions))

    def separator(self, conditions: Rows) -> Separate | None:
        return None

    def checker(self, conditions: Rows) -> Check:
        def check(kept: Ints) -> Held | Ints:
            outcome = self._find(self.points, conditions.take(kept))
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
