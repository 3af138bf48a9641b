"""A convex quadratic program as a few linear ones: separable programming, then an active set.

With Q = FᵀF and y = Fx, the quadratic term is Σ ½y_k². Each parabola is replaced by its chords
between breakpoints that crowd around the last y, which gives a linear program in the lengths of the
segments. Its optimum is a better y, and shows which rows and bounds are active.

An active-set step then tries to go from there to the exact optimum. If it fails, the breakpoints
close in on the new y, until the linear program's own duals prove its point optimal.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, Term, numbers
from prefdsl.compiler.backends.reformulations.no_optimum import diagnosed
from prefdsl.compiler.backends.solution import Solution, SolverError, Status, solver_failure
from prefdsl.compiler.backends.verification import FEASIBILITY, verified_optimum
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats

_NAME = "the piecewise-linear method"
_BREAKPOINTS = np.append(0.0, 2.5 ** np.arange(9))
"""Distances from the centre, on either side, in units of the shortest segment."""
_FIRST_SEGMENT = 1e-2
_RESUMED_SEGMENT = 1e-3
_LEAST_SEGMENT = 2e-6
"""A simplex method can cycle among segments that are no longer than its tolerance."""
_SEGMENTS_TO_A_STEP = 64
"""The next round's shortest segment is this many times shorter than the last round's step."""
_ROUNDS = 25
_RANK_TOLERANCE = 1e-13
_NEGLIGIBLE = 1e-9
"""Fill-in this small changes no chord, but it derails a solver's scaling."""


class PiecewiseLinear:
    """Solves programs that share one objective. Each starts from the optimum of the one before."""

    def __init__(self, quadratic: Sparse, solve_linear: Callable[[Program], Solution]) -> None:
        self._solve_linear = solve_linear
        self._factor = _factor(quadratic)
        self._unit = 1.0
        """Of the objective in the linear programs. It follows the last value."""
        self._centre, self._segment = np.zeros(self._factor.height), _FIRST_SEGMENT

    def solve(self, program: Program) -> Solution:
        from prefdsl.compiler.backends.reformulations.active_set import polished  # slow to import

        self._segment = max(self._segment, _RESUMED_SEGMENT)
        for _ in range(_ROUNDS):
            rough = self._solve_linear(linear := self._with_chords(program))
            if rough.status is Status.UNBOUNDED:
                if solution := diagnosed(program, self._solve_linear):
                    return solution
                self._segment *= _BREAKPOINTS[-1]  # The outermost chords were too flat.
                continue
            if rough.values is None:
                return Solution(rough.status)
            point = rough.values[: len(program.cost)]
            unit, self._unit = self._unit, max(1.0, abs(program.objective(point)))
            is_still = self._recentre(point)
            if solution := polished(program, point, _binds(program, linear, rough), self._unit):
                return solution
            if self._segment <= _LEAST_SEGMENT and rough.duals is not None:
                duals = unit * rough.duals[: program.matrix.height]
                try:
                    return verified_optimum(_NAME, program, point, duals)
                except SolverError:
                    # In a thin set, the solver's rounding may keep a good point moving for ever.
                    if is_still:
                        raise
        raise solver_failure(_NAME, "it did not reach an optimum")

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


def _binds(program: Program, linear: Program, rough: Solution) -> Bools:
    """The rows and bounds that have a multiplier in the linear program; without duals, the bounds.

    Those of a vertex are linearly independent, as an active set must be.
    """
    matrix, height, width = linear.matrix, program.matrix.height, program.matrix.width
    if rough.duals is None:
        return np.arange(height + width) >= height
    pulls = matrix.values * rough.duals[matrix.rows]
    reduced = (linear.cost - matrix.column_sums(pulls)) / (1 + matrix.column_sums(np.abs(pulls)))
    multipliers: Floats = np.concatenate([rough.duals[:height], reduced[:width]])
    return np.abs(multipliers) > FEASIBILITY


def _factor(quadratic: Sparse) -> Sparse:
    """F with FᵀF = Q, for each block along Q's diagonal in turn."""
    reach = np.arange(width := quadratic.width)
    np.maximum.at(reach, quadratic.rows, quadratic.columns)
    ends = np.flatnonzero(np.maximum.accumulate(reach) == np.arange(width)) + 1
    places, lines = [], []
    for first, end in pairwise([0, *ends.tolist()]):
        entries = slice(quadratic.starts[first], quadratic.starts[end])
        block = np.zeros((end - first, end - first))
        rows, columns = quadratic.rows[entries] - first, quadratic.columns[entries] - first
        block[rows, columns] = quadratic.values[entries]
        for line in _cholesky(block):
            used = np.flatnonzero(np.abs(line) > _NEGLIGIBLE * np.abs(line).max())
            places.append(first + used)
            lines.append(line[used])
    starts = np.cumsum([0, *map(len, lines)])
    return Sparse(starts, np.concatenate(places), np.concatenate(lines), width)


def _cholesky(rest: Floats) -> Iterator[Floats]:
    """The rows of a semidefinite matrix's factor, by Cholesky's method with pivoting."""
    noise = _RANK_TOLERANCE * rest.diagonal()
    while (pivots := np.where(rest.diagonal() > noise, rest.diagonal(), 0.0)).any():
        yield (line := rest[pivot := pivots.argmax()] / np.sqrt(pivots.max()))
        used = np.flatnonzero(line)
        rest[np.ix_(used, used)] -= np.outer(line[used], line[used])
        rest[pivot] = rest[:, pivot] = 0.0
