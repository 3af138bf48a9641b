"""Weight ranges where the peaks and troughs of free criteria can move.

The first stage holds a free marginal between a floor and a ceiling, whose distance counts as its
weight. In a true fit the marginal touches both, so one of its control points is at or above the
ceiling and one at or below the floor. Branching on which, best bound first, covers every fit.
"""

import heapq
import math
from dataclasses import replace
from itertools import count

import numpy as np

from prefdsl.compiler.backends.solvers.choice import AUTO, solve
from prefdsl.compiler.models.uta.classic.branching import Node
from prefdsl.compiler.models.uta.classic.controls import Control, controls_of
from prefdsl.compiler.models.uta.classic.fit import ROOM, Classic
from prefdsl.compiler.models.uta.classic.peaks import (
    most_programs,
    own_normalisation,
    placings_within,
)
from prefdsl.compiler.models.uta.optimum import (
    numerical_doubt,
    session_within,
    solver_optimum,
    values_of,
)
from prefdsl.compiler.models.uta.space import Fitted
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import UncertainError

_CLOSE = 1e-5
"""How near a marginal must come to its floor and ceiling, and a bound to a known weight."""

_Node = tuple[Control | None, ...]
"""A control point for the floor and one for the ceiling of each free criterion, where chosen."""


class PeakRanges:
    def __init__(self, classic: Classic, fitted: Fitted, searches: int) -> None:
        """The work that is allowed is shared among `searches` calls of `least`."""
        stage, self.settings, self.searches = classic.stage, classic.settings, searches
        problem, is_gap = stage.normalised(stage.total), classic.objective == "gap"
        level = _gap_level(classic, fitted) if is_gap else classic.level(fitted)
        self.session = session_within(problem, level, self.settings)
        self.free = controls_of(classic.space)
        self.root: _Node = (None,) * (2 * len(self.free))
        self.starts: list[_Node] = [self.root]
        if not is_gap:
            placings = placings_within(classic.space, stage, self.free, level, self.settings)
            self.starts = [_ends_of(each) for each in placings]
        self.first_end = len(problem.lower) - 2 * len(self.free)
        self.rows: dict[tuple[int, Control], int] = {}
        self.empty: set[_Node] = set()
        self.left = most_programs(problem) // 5

    def least(self, cost: Floats, known: float) -> tuple[float, bool]:
        """A bound from below, and whether a fit reaches it. One fit is known to have `known`."""
        self.session.set_cost(cost)
        stop, self.searches = self.left * (1 - 1 / self.searches), self.searches - 1
        if (x := self._solve(self.root, exact=False)) is None:
            raise numerical_doubt("the optimal fits were lost while ranging the weights")
        bound = float(cost @ x)
        nodes: list[tuple[int, float, int, _Node, Floats, bool]] = []
        fresh, is_exact, seen, order = self.starts, False, set(self.starts), count()
        while self.left - len(fresh) >= stop:
            try:
                found = [(each, self._solve(each, exact=is_exact)) for each in fresh]
            except UncertainError:
                self.settings.check_time()
                break
            for node, point in found:
                if point is not None and cost @ point < known - ROOM:
                    # Among equal bounds, the nearest to a true fit goes first.
                    key = math.floor(cost @ point / _CLOSE), self._slacks(node, point).sum()
                    heapq.heappush(nodes, (*key, next(order), node, point, is_exact))
            if not nodes:
                return known, True
            *_, node, x, was_exact = heapq.heappop(nodes)
            bound, slacks = float(cost @ x), self._slacks(node, x)
            if (is_exact := bool(slacks.sum() <= _CLOSE)) and was_exact:
                return bound, True
            fresh = [node] if is_exact else self._children(node, int(slacks.argmax()), seen)
        return min(bound - _CLOSE, known), False

    def _children(self, node: _Node, end: int, seen: set[_Node]) -> list[_Node]:
        controls, chosen = self.free[end // 2], node[end]
        finer = controls.finer(chosen) if chosen else controls.coarsest
        children = [(*node[:end], each, *node[end + 1 :]) for each in finer]
        children = [each for each in children if each not in seen]
        seen.update(children)
        return children

    def _slacks(self, node: _Node, x: Floats) -> Floats:
        """How far each floor and ceiling may be from its marginal."""
        slacks = np.empty(len(node))
        for end, chosen in enumerate(node):
            samples, sign = self.free[end // 2].samples, 1 if end % 2 else -1
            point = x[: samples.shape[1]]
            heights = np.append(samples @ point, chosen.on_curve @ point if chosen else 0.0)
            slacks[end] = sign * x[self.first_end + end] - (sign * heights).max()
        return slacks

    def _solve(self, node: _Node, *, exact: bool) -> Floats | None:
        """Unless `exact`, polynomials may dip below 0."""
        if node in self.empty:
            return None
        self.left -= 1
        rows = [self._row(end, control) for end, control in enumerate(node) if control]
        self.session.set_lower(rows, 0.0)
        try:
            solution = self.session.solve() if exact else self.session.solve_relaxed()
        except UncertainError:
            # The simplex method can founder on a node that is only just empty.
            solution = solve(self.session.program, replace(self.settings, solver=AUTO))
            if exact and solution.values is not None:
                raise
        finally:
            self.session.set_lower(rows, -np.inf)
        if (values := values_of(solution, self.settings)) is None:
            self.empty.add(node)
            return None
        return values[: self.first_end + len(node)]

    def _row(self, end: int, control: Control) -> int:
        """The index of the row that puts a control point beyond a floor or a ceiling."""
        if (end, control) not in self.rows:
            row = np.pad(control.row, (0, self.first_end + end + 1 - len(control.row)))
            row[-1] = -1.0
            self.rows[end, control] = self.session.add_rows(row[None] * (1 if end % 2 else -1))[0]
        return self.rows[end, control]


def _ends_of(placing: Node) -> _Node:
    return tuple(pair[end] if pair else None for pair in placing for end in (1, 0))


def _gap_level(classic: Classic, fitted: Fitted) -> float:
    """Only the limits bound this gap, and they grow with a span that the fit left unfilled."""
    stage = classic.stage
    problem = stage.normalised(own_normalisation(classic.space, fitted.x))
    problem = problem.with_rows("span", lambda: ["weights"], -stage.total[None], -1 - ROOM)
    if not (found := solver_optimum(problem, classic.settings)):
        raise numerical_doubt("the optimal fits were lost while ranging the weights")
    return found.value + 2 * ROOM
