"""Many linear objectives over one program, of whose rows few matter."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.program import Block, Program
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.compiler.solvers import solve
from prefdsl.compiler.solvers.solution import Status, solver_failure
from prefdsl.compiler.sparse import Sparse
from prefdsl.ir.arrays import Floats, Ints

_FIRST_ROWS = 300
_TOLERANCE = 1e-9


class Extremes:
    def __init__(self, program: Program, statements: int, settings: Settings) -> None:
        """The program is feasible. Its first `statements` rows join only when they are broken."""
        self._program, self._settings = program, settings
        rows = np.arange(program.matrix.height)
        self._working = (rows >= statements) | (rows % (statements // _FIRST_ROWS + 1) == 0)

    def least(self, variables: Ints, coefficients: Floats, floor: float) -> float:
        """The minimum of the sum, which is known to be at least `floor`."""
        whole, cost = self._program, np.zeros(len(self._program.cost))
        cost[variables] = coefficients
        while True:
            program = replace(self._part(), cost=cost).with_rows(
                Block("floor", 1, lambda: ["objective"]),
                Sparse.from_dense(cost[None]),
                floor,
                np.inf,
            )
            solution = solve(program, self._settings)
            if solution.status is Status.TIME_LIMIT:
                raise time_limit_error()
            if solution.values is None:
                raise solver_failure("the solver", "the numbers are too close for weight ranges")
            slacks = whole.matrix @ solution.values - whole.row_lower
            broken = np.flatnonzero(~self._working & (slacks < -_TOLERANCE))
            if not len(broken):
                return max(float(cost @ solution.values), floor)
            self._working[broken[np.argsort(slacks[broken])[:_FIRST_ROWS]]] = True

    def _part(self) -> Program:
        whole, chosen = self._program, np.flatnonzero(self._working)
        matrix = whole.matrix
        lengths = np.diff(matrix.starts)
        entries = np.repeat(self._working, lengths)
        starts = np.append(0, np.cumsum(lengths[chosen]))
        return replace(
            whole,
            constraints=(Block("row", len(chosen), lambda: list(map(str, chosen))),),
            matrix=Sparse(starts, matrix.columns[entries], matrix.values[entries], matrix.width),
            row_lower=whole.row_lower[chosen],
            row_upper=whole.row_upper[chosen],
        )
