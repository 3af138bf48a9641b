"""Weight ranges where the peaks and troughs of free criteria can move, by branch and bound.

The first stage holds a free marginal between a floor and a ceiling, whose distance counts as its
weight. In a true fit the marginal touches both, so one of its control points is at or above the
ceiling and one at or below the floor. Branching on which covers every fit.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.backends.solution import SolverError
from prefdsl.compiler.backends.solvers.catalog import AUTO
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.models.uta.classic.control_points import ControlPoint, control_polygons
from prefdsl.compiler.models.uta.classic.fit import ROOM, Classic
from prefdsl.compiler.models.uta.classic.peaks import PeakSearch
from prefdsl.compiler.models.uta.optimum import numerical_doubt, session_within, values_of
from prefdsl.compiler.numerics.branch_and_bound import best_first
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import UncertainError

_CLOSE = 1e-5
"""How near a marginal must come to its floor and ceiling, and a bound to a known weight."""
_SHARE_OF_PROGRAMS = 0.2


class _Node(NamedTuple):
    touching: tuple[ControlPoint | None, ...]
    """For the floor and for the ceiling of each free criterion, where one is chosen."""
    is_exact: bool = False
    """If not, polynomials may dip below 0."""


class _WeightBound(NamedTuple):
    node: _Node
    bound: float
    slacks: Floats
    """How far each floor and ceiling may be from its marginal."""


class PeakRanges:
    def __init__(self, classic: Classic, level: float, searches: int) -> None:
        """The work that is allowed is shared among `searches` calls of `least`."""
        space, stage, self._settings = classic.space, classic.stage, classic.settings
        self._session = session_within(stage.normalised(stage.total), level, self._settings)
        self._free, self._extremes = control_polygons(space), stage.extremes
        search = PeakSearch(space, stage, self._free, self._settings, classic.most_programs)
        self._roots = [
            _Node(tuple(ends[end] if ends else None for ends in placing for end in (1, 0)))
            for placing in search.placings_within(level)
        ]
        self._rows: dict[tuple[int, ControlPoint], int] = {}
        self._empty: set[_Node] = set()
        self._left, self._searches = classic.most_programs * _SHARE_OF_PROGRAMS, searches

    def least(self, cost: Floats, known: float) -> tuple[float, bool]:
        """A bound from below, and whether a fit reaches it. One fit is known to have `known`."""
        self._session.set_cost(cost)
        kept, self._searches = self._left * (1 - 1 / self._searches), self._searches - 1
        if (x := self._solve(_Node((None,) * len(self._extremes)))) is None:
            raise numerical_doubt("the optimal fits were lost while ranging the weights")
        bound = float(cost @ x[: len(cost)])
        relax = partial(self._relax, cost, known, kept)
        try:
            for best in best_first(self._roots, relax, _priority, self._children):
                bound = best.bound
                if best.node.is_exact and best.slacks.sum() <= _CLOSE:
                    return bound, True
        except UncertainError:
            self._settings.check_time()
            return min(bound - _CLOSE, known), False
        return known, True

    def _relax(self, cost: Floats, known: float, kept: float, node: _Node) -> _WeightBound | None:
        if self._left <= kept:
            raise numerical_doubt("the peaks of free criteria can lie in too many ways")
        if (x := self._solve(node)) is None or (bound := cost @ x[: len(cost)]) >= known - ROOM:
            return None
        slacks = np.empty(len(node.touching))
        for end, chosen in enumerate(node.touching):
            samples, sign = self._free[end // 2].samples, 1 if end % 2 else -1
            point = x[: samples.shape[1]]
            heights = np.append(samples @ point, chosen.on_curve @ point if chosen else 0.0)
            slacks[end] = sign * x[self._extremes[end]] - (sign * heights).max()
        return _WeightBound(node, float(bound), slacks)

    def _children(self, parent: _WeightBound) -> list[_Node]:
        touching, end = parent.node.touching, int(parent.slacks.argmax())
        if parent.slacks.sum() <= _CLOSE:
            return [_Node(touching, is_exact=True)]
        polygon, chosen = self._free[end // 2], touching[end]
        finer = polygon.finer(chosen) if chosen else polygon.coarsest
        return [_Node((*touching[:end], each, *touching[end + 1 :])) for each in finer]

    def _solve(self, node: _Node) -> Floats | None:
        if node in self._empty:
            return None
        self._left -= 1
        session = self._session
        rows = [self._row(end, point) for end, point in enumerate(node.touching) if point]
        session.set_lower(rows, 0.0)
        try:
            solution = session.solve() if node.is_exact else session.solve_relaxed()
        except SolverError:
            # The simplex method can founder on a node that is only just empty.
            solution = solve(session.program, replace(self._settings, solver=AUTO))
            if node.is_exact and solution.values is not None:
                raise
        finally:
            session.set_lower(rows, -np.inf)
        if (x := values_of(solution)) is None:
            self._empty.add(node)
        return x

    def _row(self, end: int, point: ControlPoint) -> int:
        """The index of the row that puts a control point beyond a floor or a ceiling."""
        if (end, point) not in self._rows:
            row = np.pad(point.row, (0, self._extremes[end] + 1 - len(point.row)))
            row[-1] = -1.0
            self._rows[end, point] = self._session.add_rows(row[None] * (1 if end % 2 else -1))[0]
        return self._rows[end, point]


def _priority(each: _WeightBound) -> tuple[int, float]:
    """Among equal bounds, the nearest to a true fit goes first."""
    return math.floor(each.bound / _CLOSE), float(each.slacks.sum())
