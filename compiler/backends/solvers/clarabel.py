"""Clarabel, an interior-point solver: quadratic objectives, and polynomials as sums of squares.

It minimises q·x + ½ xᵀPx with b − Ax in a product of cones.
"""

from dataclasses import dataclass
from typing import Any

import clarabel
import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import Options
from prefdsl.compiler.backends.solvers.interrupts import deferred_interrupt
from prefdsl.compiler.backends.verification import verified_optimum
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints

_NAME = "Clarabel"
_STATUSES = {
    "PrimalInfeasible": Status.INFEASIBLE,
    "DualInfeasible": Status.UNBOUNDED,
    "MaxTime": Status.TIME_LIMIT,
    "CallbackTerminated": Status.TIME_LIMIT,
}
"""Under any other status, the checks decide whether the last point is an optimum."""
_SMALL_WIDTH = 2000
"""With more variables, Clarabel may choose a supernodal factorisation, which is quicker there."""


@dataclass(frozen=True)
class _Columns:
    """The attributes that Clarabel reads from a scipy.sparse.csc_array, without that import."""

    shape: tuple[int, int]
    indptr: list[int]
    indices: list[int]
    data: list[float]
    has_canonical_format: bool = True

    @staticmethod
    def of(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> "_Columns":
        turned = Sparse.from_entries(columns, rows, values, (shape[1], shape[0]))
        parts = turned.starts.tolist(), turned.columns.tolist(), turned.values.tolist()
        return _Columns(shape, *parts)


def version(_name: str) -> str:
    return str(clarabel.__version__)


def solve(program: Program, settings: Settings, options: Options) -> Solution:
    return _ConicForm(as_semidefinite(program)).solve(options, settings)


class _ConicForm:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.sign = -1.0 if program.maximise else 1.0
        self.cones: list[Any] = []
        self.sides: list[Floats] = []
        self.entries: list[tuple[Ints, Ints, Floats]] = []
        self.sources: list[tuple[Ints, float]] = []
        """The rows or variables behind each linear cone, with the sign that they got."""
        self.height = 0
        self._add_rows_and_bounds()
        for matrix in program.semidefinite:
            self._add_semidefinite(matrix)
        width = len(program.cost)
        rows, columns, values = (np.concatenate(part) for part in zip(*self.entries, strict=True))
        self.matrix = _Columns.of(rows, columns, values, (self.height, width))
        square = program.quadratic or Sparse.from_dense(np.empty((0, 0)))
        upper = square.values * (square.rows <= square.columns)
        self.square = _Columns.of(square.rows, square.columns, upper, (width, width))

    def solve(self, options: Options, settings: Settings) -> Solution:
        if settings.seconds_left() <= 0:
            return Solution(Status.TIME_LIMIT)
        chosen = clarabel.DefaultSettings()
        method = "auto" if len(self.program.cost) > _SMALL_WIDTH else "qdldl"
        fixed = {"verbose": False, "direct_solve_method": method, "max_threads": 1}
        for name, value in {**fixed, **options, "time_limit": settings.seconds_left()}.items():
            setattr(chosen, name, value)
        cost, sides = (self.sign * self.program.cost).tolist(), np.concatenate(self.sides).tolist()
        solver = clarabel.DefaultSolver(self.square, cost, self.matrix, sides, self.cones, chosen)
        with deferred_interrupt() as pressed:
            solver.set_termination_callback(lambda _: pressed())
            found = solver.solve()
        if status := _STATUSES.get(str(found.status)):
            return Solution(status)
        if "Infeasible" in str(found.status):
            raise solver_failure(_NAME, "it cannot tell whether the program has an optimum")
        return verified_optimum(_NAME, self.program, np.array(found.x), self._duals(found.z))

    def _add_rows_and_bounds(self) -> None:
        program = self.program
        width = len(program.cost)
        identity = Sparse(np.arange(width + 1), np.arange(width), np.ones(width), width)
        matrix = program.matrix.above(identity)
        lower = np.concatenate([program.row_lower, program.lower])
        upper = np.concatenate([program.row_upper, program.upper])
        equal = lower == upper
        for cone, chosen, sign, side in (
            (clarabel.ZeroConeT, equal, 1.0, upper),
            (clarabel.NonnegativeConeT, ~equal & np.isfinite(upper), 1.0, upper),
            (clarabel.NonnegativeConeT, ~equal & np.isfinite(lower), -1.0, lower),
        ):
            kept = chosen[matrix.rows]
            rows = (np.cumsum(chosen) - 1)[matrix.rows[kept]]
            entries = rows, matrix.columns[kept], sign * matrix.values[kept]
            self._add_cone(cone(int(chosen.sum())), sign * side[chosen], *entries)
            self.sources.append((np.flatnonzero(chosen), sign))

    def _add_semidefinite(self, matrix: Ints) -> None:
        if len(matrix) == 2:
            # a + c ≥ ‖(a − c, 2b)‖. Unlike a semidefinite cone, this loads no LAPACK from SciPy.
            (a, b), (_, c) = matrix
            entries = np.array([0, 0, 1, 1, 2]), np.array([a, c, a, c, b])
            values = -np.array([1.0, 1.0, 1.0, -1.0, 2.0])
            self._add_cone(clarabel.SecondOrderConeT(3), np.zeros(3), *entries, values)
            return
        # The upper triangle by columns, with √2 off the diagonal.
        columns, rows = np.tril_indices(len(matrix))
        values = -np.where(rows == columns, 1.0, np.sqrt(2))
        cone = clarabel.PSDTriangleConeT(len(matrix))
        self._add_cone(
            cone, np.zeros(len(rows)), np.arange(len(rows)), matrix[rows, columns], values
        )

    def _add_cone(self, cone: Any, side: Floats, rows: Ints, columns: Ints, values: Floats) -> None:
        self.cones.append(cone)
        self.sides.append(side)
        self.entries.append((rows + self.height, columns, values))
        self.height += len(side)

    def _duals(self, multipliers: list[float]) -> Floats:
        duals = np.zeros(self.program.matrix.height + len(self.program.cost))
        first = 0
        for source, sign in self.sources:
            duals[source] -= self.sign * sign * np.array(multipliers[first : first + len(source)])
            first += len(source)
        return duals[: self.program.matrix.height]
