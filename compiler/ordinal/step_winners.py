"""The winners where every value is a knot, with no verdict on the pairs that do not matter."""

from contextlib import suppress

import numpy as np

from prefdsl.compiler.ordinal.features import Function
from prefdsl.compiler.ordinal.step_pairs import StepPairs
from prefdsl.compiler.search.finder import above
from prefdsl.compiler.search.winners import Winners
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import UncertainError


class StepWinners(StepPairs):
    def winners(self) -> Winners:
        order = self._start()
        winners = Winners(*np.zeros((4, len(order)), dtype=bool))
        winners.unknown[:] = True
        on_top = self.field.ranks(self.field.any_function) == 1
        winners.possible[on_top] = True
        front = self._front(order)
        for done, point in enumerate(order.tolist()):
            with suppress(UncertainError):
                self.field.settings.step("possible winners", done, len(order))
                self._settle(point, front[front != point], winners.possible, winners.undominated)
                if on_top[point]:
                    winners.necessary[point] = not any(
                        self._can_top(q, point) for q in front.tolist()
                    )
                winners.unknown[point] = False
        return winners

    def _front(self, order: Ints) -> Ints:
        """Points of which one is at least as good as any other."""
        front = order[:0]
        for point in order[:, None]:
            if not self.proved.weakly(front, point).any():
                front = np.append(front[~self.proved.weakly(point, front)], point)
        return front

    def _settle(self, point: int, rivals: Ints, possible: Bools, undominated: Bools) -> None:
        if self.proved.strictly(rivals, np.array([point])).any():
            return
        if not possible[point]:
            outcome = self.field.system.solve(above(point, rivals, strict=False))
            if isinstance(outcome, Function):
                self.exact.note(outcome)
                possible |= self.field.ranks(outcome) == 1
        undominated[point] = possible[point] or self._keeps_up(point, rivals)

    def _keeps_up(self, point: int, rivals: Ints) -> bool:
        """Is it, for each rival, at least level under some function?"""
        seen = 0
        while True:
            own = np.full(len(rivals), point)
            rivals = rivals[~self.exact.shows_above(own, rivals, seen, by=0)]
            seen = len(self.exact)
            if not len(rivals):
                return True
            if not self._finds(own[:1], rivals[:1], False):
                return False
            rivals = rivals[1:]
