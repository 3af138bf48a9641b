"""A convex quadratic program as a few linear ones: separable programming, then an active set.

With Q = FᵀF and y = Fx, the quadratic term is Σ ½y_k². Each parabola is replaced by its chords
between breakpoints that crowd around the last y, which gives a linear program in the lengths of the
segments. Its optimum is a better y, and shows which rows and bounds are active.

For a given active set the Karush-Kuhn-Tucker conditions are linear, so a second linear program
looks for a point and multipliers that meet them. If they do, that is the exact optimum, and the
solver need not give duals. Otherwise the breakpoints close in on the new y.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, Term, each, numbers
from prefdsl.compiler.backends.reformulations.no_optimum import diagnosed
from prefdsl.compiler.backends.solution import Solution, SolverError, Status, solver_failure
from prefdsl.compiler.backends.verification import (
    FEASIBILITY,
    OPTIMALITY,
    row_slacks,
    suboptimality,
)
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Floats

_BREAKPOINTS = np.append(0.0, 2.5 ** np.arange(9))
"""Distances from the centre, on either side, in units of the shortest segment."""
_FIRST_SEGMENT = 1e-2
_RESUMED_SEGMENT = 1e-3
_LEAST_SEGMENT = 2e-6
"""A simplex method can cycle among segments that are no longer than its tolerance."""
_SEGMENTS_TO_A_STEP = 64
"""The next round's shortest segment is this many times shorter than the last round's step."""
_ROUNDS = 40
_TIGHT = 1e-9
_EXACT = 2e-8
"""A KKT residual that is only rounding. One that passes and no longer falls will do too."""
_RESIDUAL_PRICE = 1e3
_RANK_TOLERANCE = 1e-13


class PiecewiseLinear:
    """Solves programs that share one objective. Each starts from the optimum of the one before."""

    def __init__(self, quadratic: Sparse, solve_linear: Callable[[Program], Solution]) -> None:
        self._solve_linear = solve_linear
        self._factor = _factor(quadratic)
        self._unit = 1.0
        """Of the objective in the linear programs. It follows the last value."""
        self._centre, self._segment = np.zeros(self._factor.height), _FIRST_SEGMENT

    def solve(self, program: Program) -> Solution:
        best, least, self._segment = None, OPTIMALITY, max(self._segment, _RESUMED_SEGMENT)
        for _ in range(_ROUNDS):
            rough = self._solve_linear(self._with_chords(program))
            if rough.status is Status.UNBOUNDED:
                if solution := diagnosed(program, self._solve_linear):
                    return solution
                self._segment *= _BREAKPOINTS[-1]  # The outermost chords were too flat.
                continue
            if rough.values is None:
                return Solution(rough.status)
            point = rough.values[: len(program.cost)]
            prices = (
                None if rough.duals is None else self._unit * rough.duals[: program.matrix.height]
            )
            self._unit = max(1.0, abs(program.objective(point)))
            is_still, before = self._recentre(point), least
            for values, duals in (point, prices), self._on_active_set(program, point, prices):
                if duals is None:
                    continue
                if (residual := suboptimality(program, values, duals)) <= least:
                    value = program.objective(values)
                    best, least = Solution(Status.OPTIMAL, values, value, value, duals), residual
            if least <= _EXACT or is_still or (before < OPTIMALITY and least > before / 2):
                break
        if best is None or best.values is None:
            raise solver_failure("the piecewise-linear method", "it did not reach an optimum")
        self._centre = self._factor @ best.values
        return best

    def _recentre(self, point: Floats) -> bool:
        """True if the segments can get no shorter, and the point has stopped moving."""
        centre = self._factor @ point
        step = np.abs(centre - self._centre).max() / np.sqrt(self._unit)
        is_still = max(step, self._segment) <= _LEAST_SEGMENT
        self._centre = centre
        self._segment = max(max(step, self._segment) / _SEGMENTS_TO_A_STEP, _LEAST_SEGMENT)
        return bool(is_still)

    def _with_chords(self, program: Program) -> Program:
        """In the objective's unit, whose square root is the unit of y."""
        root, factor = np.sqrt(self._unit), self._factor
        count, centre, ends = factor.height, self._centre / root, self._segment * _BREAKPOINTS
        lengths = np.append(np.diff(ends)[:-1], np.inf)
        middles = (ends[:-1] + ends[1:]) / 2
        builder = ProgramBuilder.extending(replace(program, cost=program.cost / self._unit))
        terms: list[Term] = [(factor.rows, factor.columns, factor.values / root)]
        owners = np.repeat(np.arange(count), len(lengths))
        for name, side in ("above", 1.0), ("below", -1.0):
            segments = builder.variables(
                name,
                len(owners),
                numbers(len(owners)),
                lower=0.0,
                upper=np.tile(lengths, count),
                cost=np.add.outer(side * centre, middles).ravel(),
            )
            terms.append((owners, segments, -side))
        builder.constraints("factor", count, numbers(count), *terms, lower=centre, upper=centre)
        return builder.build()

    def _on_active_set(
        self, program: Program, near: Floats, prices: Floats | None
    ) -> tuple[Floats, Floats | None]:
        """The point and duals, if any, that come nearest to the KKT conditions.

        Only what is active at `near` has a multiplier. The objective is the slack that those
        rows and bounds have, plus the residual of stationarity.
        """
        matrix, width = program.matrix, len(near)
        # Among nearly parallel rows, only the prices tell which of the nearly tight ones bind.
        tight = FEASIBILITY if prices is None else np.clip(np.abs(prices), _TIGHT, FEASIBILITY)
        at_lower, at_upper = row_slacks(program, near) <= tight
        on_lower, on_upper = np.array([near - program.lower, program.upper - near]) <= FEASIBILITY
        sides = 1.0 * at_lower - at_upper
        slack = matrix.column_sums(matrix.values * sides[matrix.rows]) + on_lower - on_upper
        builder = ProgramBuilder.extending(replace(program, cost=slack))
        duals = builder.variables(
            "dual",
            matrix.height,
            numbers(matrix.height),
            lower=np.where(at_upper, -np.inf, 0.0),
            upper=np.where(at_lower, np.inf, 0.0),
        )
        active = matrix.values * (at_lower | at_upper)[matrix.rows]
        square = program.quadratic
        assert square is not None
        terms: list[Term] = [
            (square.rows, square.columns, square.values / self._unit),
            (
                matrix.columns,
                duals[matrix.rows],
                -active,
            ),
        ]
        for name, is_held, sign in ("pushed_up", on_lower, -1.0), ("pushed_down", on_upper, 1.0):
            price = _RESIDUAL_PRICE * ~is_held
            force = builder.variables(name, width, numbers(width), lower=0.0, cost=price)
            terms.append(each(force, sign))
        side = -program.cost / self._unit
        builder.constraints("stationary", width, numbers(width), *terms, lower=side, upper=side)
        with suppress(SolverError):
            if (values := self._solve_linear(builder.build()).values) is not None:
                return values[:width], self._unit * values[duals]
        return near, None


def _factor(quadratic: Sparse) -> Sparse:
    """F with FᵀF = Q, by Cholesky's method with pivoting, which keeps Q's blocks apart."""
    rows, columns, values = quadratic.rows, quadratic.columns, quadratic.values
    coupled = np.unique(rows[rows != columns])
    is_coupled = np.isin(rows, coupled)
    rest = np.zeros((len(coupled), len(coupled)))
    rest[*np.searchsorted(coupled, [rows[is_coupled], columns[is_coupled]])] = values[is_coupled]
    noise, lines = _RANK_TOLERANCE * rest.diagonal(), []
    while (pivots := np.where(rest.diagonal() > noise, rest.diagonal(), 0.0)).any():
        lines.append(line := rest[pivots.argmax()] / np.sqrt(pivots.max()))
        rest = rest - np.outer(line, line)
        rest[pivots.argmax()] = rest[:, pivots.argmax()] = 0.0
    width, alone = quadratic.width, columns[~is_coupled]
    diagonal = Sparse(np.arange(len(alone) + 1), alone, np.sqrt(values[~is_coupled]), width)
    part = Sparse.from_dense(np.reshape(lines, (len(lines), len(coupled))))
    return diagonal.above(Sparse(part.starts, coupled[part.columns], part.values, width))
