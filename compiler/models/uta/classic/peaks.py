"""Normalisation with free criteria.

That the spans sum to 1 is no convex condition. It becomes linear once each free marginal's peak
and trough are placed. Any placing gives a sound fit, since ε is taken of the true span, and the
right placing gives the optimum. Descent finds a good one, and branching proves it or a better one.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np

from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.families.splines.function import outline
from prefdsl.compiler.models.uta.classic.branching import Alone, Bounded, Node, Tree
from prefdsl.compiler.models.uta.classic.controls import Controls, controls_of
from prefdsl.compiler.models.uta.classic.first_stage import WIDEST_SPAN, FirstStage
from prefdsl.compiler.models.uta.classic.reach import LARGEST_SPAN, Reach
from prefdsl.compiler.models.uta.optimum import Optimum, interior_optimum
from prefdsl.compiler.models.uta.predict.hinge import hinge_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

_TOLERANCE = 6e-5
"""With what the second stage may add, the error is within 1e-4 of the least."""
_NO_ERROR = 1e-8
_LOOSELY = 0.01
"""How closely the greatest span of one criterion alone is bounded."""
_ANY = Alone(WIDEST_SPAN)
_MOST_MOVES = 40
_MOST_PROGRAMS, _FEWEST_PROGRAMS, _MOST_WORK = 100_000, 1000, 10_000_000
"""Work is programs times their size. A count, unlike a clock, ends alike on every machine."""


def normalisation(space: Space, stage: FirstStage, settings: Settings) -> Floats:
    """The row that must equal 1 for the least error."""
    search = _Search(space, stage, controls_of(space), settings)
    search.start()
    while search.is_open and not search.prove():
        pass
    return search.row


def placings_within(
    space: Space, stage: FirstStage, free: list[Controls], level: float, settings: Settings
) -> list[Node]:
    """Nodes that between them hold every function of span 1 whose error is within the level."""
    search = _Search(space, stage, free, settings)
    if level > 2 * search.floor + _NO_ERROR:
        with suppress(UncertainError):
            return search.cover(level)
    return [(None,) * len(free)]


def most_programs(problem: Problem) -> int:
    affordable = _MOST_WORK // max(len(problem.rhs), len(problem.lower))
    return min(max(affordable, _FEWEST_PROGRAMS), _MOST_PROGRAMS)


def own_normalisation(space: Space, x: Floats) -> Floats:
    """The row for the peaks and troughs that x has. A flat marginal counts as rising."""
    row = space.monotone_weight
    for spline, part in space.basis.parts():
        if spline.is_free and spline.size:
            places, values = outline(spline.marginal(x[part]))
            ends = [values.argmax(), values.argmin()] if np.ptp(values) > 1e-9 else [-1, 0]
            peak, trough = spline.features(places[ends])
            row[part] = peak - trough
    return row


class _Search:
    def __init__(
        self, space: Space, stage: FirstStage, free: list[Controls], settings: Settings
    ) -> None:
        self.space, self.stage, self.settings = space, stage, settings
        self.free = free
        self.row, self.error = space.monotone_weight, np.inf
        # Spans that need not be filled leave the error that ε alone causes. Where that is all
        # there is, a whole continuum of placings is optimal, and branching could not cover it.
        unfilled = self._optimum(stage.normalised(stage.total))
        self.least = self.floor = unfilled.value if unfilled else 0.0
        self.programs = 0
        self.most = most_programs(stage.problem)

    @property
    def is_open(self) -> bool:
        return max(self.least, 0.0) * (1 + _TOLERANCE) + _NO_ERROR < self.error < np.inf

    def start(self) -> None:
        """From the predictive fit or, where ties rule that out, any function that is not flat."""
        guess = hinge_of(self.space).fit(0.1, self.settings)
        steps = (row for each in self.free for row in each.samples[1:])
        others = (sign * row for row in steps for sign in (1, -1))
        for row in chain([own_normalisation(self.space, guess), self.row], others):
            self.descend(row)
            if self.error < np.inf:
                return

    def descend(self, row: Floats) -> None:
        """Move each peak and trough to where the fit puts it, which never raises the error."""
        for _ in range(_MOST_MOVES):
            found = self._optimum(self.stage.normalised(row))
            if not found or found.value >= self.error * (1 - 1e-6):
                return
            self.row, self.error = row, found.value
            if not self.is_open:
                return
            row = own_normalisation(self.space, found.x)

    def prove(self) -> bool:
        """False if the error fell so far that the bounds must be made anew."""
        level = self.error
        reach = partial(self._counted, Reach(self.stage, level, self.settings))

        def enough(share: float = 1.0) -> float:
            return level / self.error * (1 + share * (_TOLERANCE + _NO_ERROR / self.error))

        def settled(each: Bounded) -> Bounded:
            """A node whose own x seems to beat the best fit either does, or needs more cuts."""
            if each.attained > enough(0.5):
                self.descend(own_normalisation(self.space, each.x))
            if self.is_open and each.attained > enough(0.5):
                each = tree.bounded(each.node, partial(reach, exact=True))
                if (error := level / max(self.space.span(each.x), 1.0)) < self.error:
                    self.row, self.error = own_normalisation(self.space, each.x), error
            return each

        tree = self._tree(reach)
        while (top := tree.pop()) and top.bound > enough():
            if top.bound < LARGEST_SPAN:
                self.least = max(self.least, level / top.bound)
            top = settled(top)
            if not self.is_open or level > LARGEST_SPAN * self.error:
                return False
            if top.bound > enough() and not self._is_level(top):
                for child in tree.children(top, enough()):
                    tree.add(child)
        return True

    def cover(self, level: float) -> list[Node]:
        tree = self._tree(partial(self._counted, Reach(self.stage, level, self.settings)))
        leaves = []
        while top := tree.pop():
            if top.slacks.sum() <= _TOLERANCE:
                leaves.append(top.node)
            else:
                for child in tree.children(top, 1 - _TOLERANCE):
                    tree.add(child)
        return leaves

    def _tree(self, reach: Callable[[Floats], tuple[float, Floats]]) -> Tree:
        # Every pair of one criterion's control points takes a program.
        self._afford(max(math.perm(len(each.coarsest), 2) for each in self.free))
        alone = [self._alone(each, reach) if len(self.free) > 1 else _ANY for each in self.free]
        return Tree(self.free, alone, self.space.monotone_weight, reach)

    def _is_level(self, node: Bounded) -> bool:
        """Near the floor, a bound that takes ε of the whole span is far closer than the node's."""
        if self.error > 2 * self.floor:
            return False
        row = np.pad(node.row, (0, len(self.stage.total) - len(node.row)))
        others = node.bound - node.row @ node.x
        problem = self.stage.normalised(self.stage.total)
        found = self._optimum(problem.with_rows("placing", list, row[None], 1 - others))
        return found is not None and self.error <= found.value * (1 + _TOLERANCE) + _NO_ERROR

    def _optimum(self, problem: Problem) -> Optimum | None:
        return interior_optimum(problem, self.settings, scale=1e-3, precision=1e-8)

    def _alone(self, controls: Controls, reach: Callable[[Floats], tuple[float, Floats]]) -> Alone:
        tree = Tree([controls], [_ANY], np.zeros(self.space.size), reach)
        attained, pairs = 0.0, {}
        while (top := tree.pop()) and top.bound > attained + _LOOSELY:
            for child in tree.children(top, -np.inf):
                pairs[child.node[0]] = child.bound
                attained = max(attained, child.attained)
                tree.add(child)
        return Alone(max(top.bound if top else 0.0, attained), pairs)

    def _counted(self, reach: Reach, row: Floats, *, exact: bool = False) -> tuple[float, Floats]:
        self.programs += 1
        self.settings.step("placing the peaks of free criteria", self.programs)
        self._afford(0)
        return reach(row, exact=exact)

    def _afford(self, programs: int) -> None:
        if self.programs + programs > self.most:
            names = ", ".join(controls.name for controls in self.free)
            message = (
                f"no certain fit: the least error is between {self.least:.4g} and "
                f"{self.error:.4g}, and the peaks of {names} can lie in too many "
                "ways to settle it"
            )
            hint = (
                "give free criteria fewer pieces, a lower degree or a direction; "
                "or use `objective = predict`, which needs no such search"
            )
            raise UncertainError(Diagnostic("fit-uncertain", message, hint=hint))
