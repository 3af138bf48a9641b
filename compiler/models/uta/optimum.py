"""The optimum of a fit's program: by the interior-point method, or by Clarabel if it is wide.

Where that one fails, as the first does on an infeasible program, the default solvers decide.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from prefdsl.compiler.backends.interior.method import FINEST
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.backends.solution import Solution, SolverError, Status
from prefdsl.compiler.backends.solvers import interior
from prefdsl.compiler.backends.solvers.catalog import AUTO
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

if TYPE_CHECKING:
    from prefdsl.compiler.backends.solvers.highs import HighsSession

_CURVATURE = 100.0
"""The size of a quadratic term at which Clarabel gives the most digits."""


def optimum(
    program: Program, settings: Settings, *, scale: float, precision: float = FINEST
) -> Floats | None:
    """None if the program is infeasible."""
    return solution_of(program, settings, scale=scale, precision=precision).values


def solution_of(
    program: Program,
    settings: Settings,
    *,
    scale: float,
    precision: float = FINEST,
    after: Solution | None = None,
) -> Solution:
    """Optimal or infeasible. The keywords are those of `interior.solve`."""
    program = with_linear_ends(program)
    try:
        if interior.takes(program):
            solution = interior.solve(
                program, settings, scale=scale, precision=precision, after=after
            )
        else:
            solution = _by_library(program, replace(settings, solver="clarabel"))
    except SolverError:
        solution = _by_library(program, replace(settings, solver=AUTO))
    values_of(solution)
    return solution


def _by_library(program: Program, settings: Settings) -> Solution:
    """Its tolerances are absolute, so a faint quadratic term is first magnified with the cost."""
    magnified = program
    if (quadratic := program.quadratic) is not None and len(quadratic.values):
        factor = max(_CURVATURE / quadratic.values.max(), 1.0)
        quadratic = replace(quadratic, values=factor * quadratic.values)
        magnified = replace(program, cost=factor * program.cost, quadratic=quadratic)
    solution = solve(magnified, settings)
    x = solution.values
    return Solution(solution.status, x, None if x is None else program.objective(x))


def session_within(program: Program, level: float, settings: Settings) -> "HighsSession":
    """The points whose cost is within a level, for other costs to range over."""
    from prefdsl.compiler.backends.solvers.highs import HighsSession  # slow to load

    session = HighsSession(program, settings)
    session.add_rows(program.cost[None], upper=level)
    return session


def values_of(solution: Solution) -> Floats | None:
    if solution.status is Status.TIME_LIMIT:
        raise time_limit_error()
    if solution.status is Status.UNBOUNDED:
        raise numerical_doubt("a bounded program was called unbounded")
    return solution.values


def numerical_doubt(cause: str) -> UncertainError:
    hint = "try fewer pieces or a lower degree"
    return UncertainError(Diagnostic("fit-uncertain", f"no certain fit: {cause}", hint=hint))
