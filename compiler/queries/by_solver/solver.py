"""The named solver, as the programs of one query meet it."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import Status, solver_failure
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.ir.arrays import Floats


class Solver:
    def __init__(self, settings: Settings, widening: float = 1.0) -> None:
        """`widening` multiplies each bound that is assumed in the place of an SOS1 set."""
        self.settings, self._widening = settings, widening
        self.stand_ins: set[str] = set()
        """The solvers that took the programs which the named one cannot."""
        self.assumed_bounds = False

    def __call__(self, program: Program) -> Floats | None:
        """A verified optimum, or None if there is no feasible point."""
        sets = tuple(replace(one, big_m=one.big_m * self._widening) for one in program.sos1)
        solution = solve(replace(program, sos1=sets), self.settings)
        if solution.status is Status.TIME_LIMIT:
            raise time_limit_error()
        if solution.status is Status.UNBOUNDED:
            raise solver_failure(self.settings.solver, "it called a bounded program unbounded")
        self.assumed_bounds |= solution.within_big_m
        self.stand_ins |= {solution.solver} - {self.settings.solver, ""}
        return solution.values

    def feasible_point(self, program: Program) -> Floats | None:
        """The slacks get a cost, or an interior-point method would run off along the cone."""
        if program.sos1:
            return self(program)
        matrix = program.matrix
        of_rows = matrix.column_sums(matrix.values * np.isinf(program.row_upper)[matrix.rows])
        of_bounds = np.isfinite(program.lower) * 1.0 - np.isfinite(program.upper)
        return self(replace(program, cost=of_rows + of_bounds))

    def step(self, task: str, done: int, total: int) -> None:
        self.settings.step(f"{task} by {self.settings.solver}", done, total)
