"""The built-in interior-point method; `backends/interior` has the algorithm.

It needs NumPy alone, and gives more digits than the libraries. A step takes time linear in the rows
and the elastic variables, but cubic in the other variables.
"""

from dataclasses import dataclass

from prefdsl.compiler.backends.interior.method import FINEST, minimise
from prefdsl.compiler.backends.interior.newton import Iterate
from prefdsl.compiler.backends.interior.polishing import polished
from prefdsl.compiler.backends.interior.standard_form import StandardForm, elastic_variables
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import Options
from prefdsl.compiler.backends.verification import verified_optimum
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import TimeLimitError

_NAME = "the interior-point method"
_MOST_PARAMETERS = 500
"""Variables that are not elastic. With more, a sparse solver is quicker."""


@dataclass(frozen=True, eq=False)
class _Restartable(Solution):
    restart: Iterate | None = None


def version(_name: str) -> str:
    from importlib import metadata  # slow to import

    return metadata.version("prefdsl")


def takes(program: Program) -> bool:
    is_slack, is_shortfall = elastic_variables(program)
    return bool((~is_slack & ~is_shortfall).sum() <= _MOST_PARAMETERS)


def solve(
    program: Program,
    settings: Settings,
    _options: Options | None = None,
    *,
    scale: float = 1.0,
    precision: float = FINEST,
    after: Solution | None = None,
) -> Solution:
    """Raises SolverError where it finds no optimum, whether there is one or not.

    The duality gap aims at `precision` times the objective, or times `scale` if that is larger.
    `after` is the solution of the same constraints under a nearby objective, for a warm start.
    """
    if not takes(program):
        raise solver_failure(_NAME, f"it takes {_MOST_PARAMETERS} parameters at most")
    form = StandardForm(program)
    start = after.restart if isinstance(after, _Restartable) else None
    try:
        warm = start and minimise(form, settings, scale, precision, start)
        found = warm or minimise(form, settings, scale, precision, None)
    except TimeLimitError:
        return Solution(Status.TIME_LIMIT)
    if not found:
        raise solver_failure(_NAME, "it found no optimum")
    # The duals of the rows alone prove nothing of a program with polynomials.
    duals = None if program.polynomials else found.duals
    values = polished(program, found.values) if precision <= FINEST else found.values
    checked = verified_optimum(_NAME, program, values, duals)
    return _Restartable(**{**vars(checked), "duals": found.duals}, restart=found.restart)
