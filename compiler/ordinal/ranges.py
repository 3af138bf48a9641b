"""The least and greatest values of linear expressions over a program."""

from dataclasses import replace

from prefdsl.compiler.program import Program
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.compiler.solvers import solve
from prefdsl.compiler.solvers.solution import Status, solver_failure
from prefdsl.ir.arrays import Floats, Ints


def extent(
    program: Program, variables: Ints, coefficients: Floats, settings: Settings
) -> tuple[float | None, float | None]:
    """None stands for no bound. The program must be known to be feasible."""
    cost = 0 * program.cost
    cost[variables] = coefficients
    ends = []
    for maximise in (False, True):
        solution = solve(replace(program, cost=cost, maximise=maximise), settings)
        if solution.status is Status.TIME_LIMIT:
            raise time_limit_error()
        if solution.status is Status.INFEASIBLE:
            raise solver_failure(settings.solver, "it missed the functions that are known to fit")
        ends.append(solution.objective if solution.status is Status.OPTIMAL else None)
    return ends[0], ends[1]
