"""The normalisation with free criteria, by local descent and then spatial branch and bound.

That the spans sum to 1 is no convex condition. It becomes linear once each free marginal's peak
and trough are placed. Any placing gives a sound fit, since ε is taken of the true span, and the
right placing gives the optimum. Descent finds a good one, and branching proves it or a better one.
"""

import math
from contextlib import suppress
from itertools import chain

import numpy as np

from prefdsl.compiler.backends.program import Block, Program, numbers
from prefdsl.compiler.models.uta.classic.control_points import ControlPolygon
from prefdsl.compiler.models.uta.classic.first_stage import SMALL_ERROR, FirstStage
from prefdsl.compiler.models.uta.classic.placing import first_guess, own_normalisation
from prefdsl.compiler.models.uta.classic.span_bounds import Placing, SpanBound, SpanTree
from prefdsl.compiler.models.uta.optimum import numerical_doubt, optimum, session_within, values_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

_TOLERANCE = 6e-5
"""With what the second stage may add, the error is within 1e-4 of the least."""
_NO_ERROR = 1e-8
_LEAST_GAIN = 1e-6
_LARGEST_SPAN = 2.0
"""The bounds hold for functions up to this span, with as much again to spare."""
_MOST_MOVES = 40
_MOST_PROGRAMS, _FEWEST_PROGRAMS, _MOST_WORK = 100_000, 1000, 10_000_000
"""Work is programs times their size. A count, unlike a clock, ends alike on every machine."""


def affordable_programs(space: Space) -> int:
    affordable = _MOST_WORK // max(len(space.training.stated), space.size)
    return min(max(affordable, _FEWEST_PROGRAMS), _MOST_PROGRAMS)


def is_as_good(error: float, least: float) -> bool:
    return error <= least + _TOLERANCE * abs(least) + _NO_ERROR


class PeakSearch:
    def __init__(
        self,
        space: Space,
        stage: FirstStage,
        free: list[ControlPolygon],
        settings: Settings,
        most: int,
    ) -> None:
        """It gives up after `most` linear programs."""
        self._space, self._stage, self._free, self._settings = space, stage, free, settings
        self._programs, self._most = 0, most
        self._row, self._error = space.monotone_weight, np.inf
        # Spans that need not be filled leave the error that ε alone causes. Where that is all
        # there is, a whole continuum of placings is optimal, and branching could not cover it.
        self._unfilled = stage.normalised(stage.total)
        self._least = self._floor = self._optimum(self._unfilled)[0]

    def best(self) -> tuple[Floats, float]:
        """The row that must equal 1 for the least error, and that error; infinite with no fit."""
        if self._floor == np.inf:
            return self._row, np.inf
        # Ties can rule out the guess. Any function that is not flat will do then.
        guess = own_normalisation(self._space, first_guess(self._space, self._settings))
        rises = (row for each in self._free for row in each.samples[1:] - each.samples[0])
        for row in chain([guess, self._row], (sign * row for row in rises for sign in (1, -1))):
            self._descend(row)
            if self._error < np.inf:
                break
        while self._is_open and not self._prove():
            pass
        return self._row, self._error

    def placings_within(self, level: float) -> list[Placing]:
        """Between them they hold every function of span 1 whose error is within the level."""

        def branch(node: SpanBound) -> list[Placing]:
            if node.slacks.sum() > _TOLERANCE:
                return tree.children(node, 1 - _TOLERANCE)
            leaves.append(node.placing)
            return []

        leaves: list[Placing] = []
        if level > max(2 * self._floor, 0.0) + _NO_ERROR:
            with suppress(UncertainError):
                tree = self._tree(level)
                for node in tree.search(branch):
                    if node.bound <= 1 - _TOLERANCE:
                        break
                return leaves
        return [(None,) * len(self._free)]

    @property
    def _is_open(self) -> bool:
        return self._error < np.inf and not is_as_good(self._error, max(self._least, 0.0))

    def _descend(self, row: Floats) -> None:
        """Move each peak and trough to where the fit puts it, which never raises the error."""
        for _ in range(_MOST_MOVES):
            error, x = self._optimum(self._stage.normalised(row))
            if x is None or error >= self._error * (1 - _LEAST_GAIN):
                return
            self._row, self._error = row, error
            if not self._is_open:
                return
            row = own_normalisation(self._space, x)

    def _prove(self) -> bool:
        """False if the error fell so far that the bounds must be made anew."""
        level = self._error
        tree = self._tree(level)

        def enough(share: float = 1.0) -> float:
            return level / self._error * (1 + share * (_TOLERANCE + _NO_ERROR / self._error))

        def is_current() -> bool:
            return self._is_open and level <= _LARGEST_SPAN * self._error

        def branch(node: SpanBound) -> list[Placing]:
            # A node whose own x seems to beat the best fit either does, or needs more cuts.
            if node.attained > enough(0.5):
                self._descend(own_normalisation(self._space, node.x))
            if self._is_open and node.attained > enough(0.5):
                node = tree.relax(node.placing, exact=True)
                if (error := level / max(self._space.span(node.x), 1.0)) < self._error:
                    self._row, self._error = own_normalisation(self._space, node.x), error
            is_live = is_current() and node.bound > enough() and not self._is_at_floor(node)
            return tree.children(node, enough()) if is_live else []

        for node in tree.search(branch):
            if not is_current() or node.bound <= enough():
                break
            if node.bound < _LARGEST_SPAN:
                self._least = max(self._least, level / node.bound)
        return is_current()

    def _tree(self, level: float) -> SpanTree:
        # Every pair of one criterion's control points takes a program.
        self._afford(max(math.perm(len(each.coarsest), 2) for each in self._free))
        session = session_within(self._stage.program, level, self._settings)

        def maximise(row: Floats, exact: bool) -> Floats:
            self._programs += 1
            self._settings.step("placing the peaks of free criteria", self._programs)
            self._afford(0)
            session.set_cost(-row)
            if (x := values_of(session.solve() if exact else session.solve_relaxed())) is None:
                raise numerical_doubt("the fits were lost while placing the peaks of free criteria")
            return x[: len(row)]

        return SpanTree(self._free, self._space.monotone_weight, maximise)

    def _is_at_floor(self, node: SpanBound) -> bool:
        """Near the floor, a bound that takes ε of the whole span is far closer than the node's."""
        if self._error > 2 * self._floor:
            return False
        placed = Block("placing", 1, numbers(1)), Sparse.from_dense(node.row[None])
        least = 1 - (node.bound - node.row @ node.x)
        error, _ = self._optimum(self._unfilled.with_rows(*placed, least, np.inf))
        return is_as_good(self._error, error)

    def _optimum(self, program: Program) -> tuple[float, Floats | None]:
        x = optimum(program, self._settings, scale=SMALL_ERROR, precision=_NO_ERROR)
        return np.inf if x is None else program.objective(x), x

    def _afford(self, programs: int) -> None:
        if self._programs + programs > self._most:
            names = ", ".join(polygon.name for polygon in self._free)
            message = (
                f"no certain fit: the least error is between {self._least:.4g} and "
                f"{self._error:.4g}, and the peaks of {names} can lie in too many "
                "ways to settle it"
            )
            hint = (
                "give free criteria fewer pieces, a lower degree or a direction; "
                "or use `objective = predict`, which needs no such search"
            )
            raise UncertainError(Diagnostic("fit-uncertain", message, hint=hint))
