"""Row generation for many objectives over one linear program, of whose rows few matter."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Block, Program
from prefdsl.compiler.backends.solution import Status, solver_failure
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.numerics.row_generation import Violations, evenly_spread, generate_rows
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.ir.arrays import Floats, Ints

_FIRST_ROWS = 300
_TOLERANCE = 1e-9


class Extremes:
    def __init__(self, program: Program, statements: Ints, settings: Settings) -> None:
        """The program is feasible. The rows `statements` join only when they are broken."""
        self._program, self._settings = program, settings
        self._working = np.ones(program.matrix.height, dtype=bool)
        self._working[statements] = evenly_spread(len(statements), _FIRST_ROWS)

    def least(self, variables: Ints, coefficients: Floats, floor: float) -> float:
        """The minimum of the sum, which is known to be at least `floor`."""
        whole, cost = self._program, np.zeros(len(self._program.cost))
        cost[variables] = coefficients
        floor_row = Block("floor", 1, lambda: ["objective"]), Sparse.from_dense(cost[None])

        def solve_part(chosen: Ints) -> Floats:
            program = replace(self._part(chosen), cost=cost).with_rows(*floor_row, floor, np.inf)
            solution = solve(program, self._settings)
            if solution.status is Status.TIME_LIMIT:
                raise time_limit_error()
            if solution.values is None:
                raise solver_failure("the solver", "the numbers are too close for weight ranges")
            return solution.values

        def violations(point: Floats) -> Violations:
            slacks = whole.matrix @ point - whole.row_lower
            return slacks, slacks < -_TOLERANCE

        point = generate_rows(self._working, solve_part, violations, _FIRST_ROWS)
        return max(float(cost @ point), floor)

    def _part(self, chosen: Ints) -> Program:
        whole = self._program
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
