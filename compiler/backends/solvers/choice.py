"""Which solver gets a program."""

from contextlib import suppress
from dataclasses import dataclass, replace

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.backends.reformulations.scaling import Units, solve_scaled
from prefdsl.compiler.backends.solution import Solution, SolverError
from prefdsl.compiler.backends.solvers.bridge import Bridge
from prefdsl.compiler.backends.solvers.catalog import (
    AUTO,
    PYOMO_PREFIX,
    PYOMO_SOLVERS,
    SOLVERS,
    Ability,
    needs,
    solver_kind,
    version_of,
)
from prefdsl.compiler.backends.verification import verified_point, without_terms
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import InputError


@dataclass(frozen=True, slots=True)
class SolverInfo:
    name: str
    """What `--solver` takes."""
    summary: str
    installed: bool
    version: str = ""
    hint: str = ""
    """How to get it, if it is missing."""


def solve(program: Program, settings: Settings) -> Solution:
    """Solve with `settings.solver` alone, unless `can_solve` says that it cannot.

    A point is returned only after it is checked. A failure raises SolverError.
    """
    return solve_with_units(program, settings)[0]


def solve_with_units(program: Program, settings: Settings) -> tuple[Solution, Units]:
    """Also gives the units in which the program was solved."""
    return solve_scaled(program, lambda scaled: _by_chosen(scaled, settings))


def can_solve(name: str, program: Program) -> bool:
    """False for integers or SOS1 sets under a continuous solver. HiGHS then takes its place."""
    return name == AUTO or not program.is_discrete or Ability.INTEGER in solver_kind(name).abilities


def installed_solvers() -> tuple[SolverInfo, ...]:
    """Every solver of prefdsl's own, installed or not, and those of Pyomo's that are found."""
    through_pyomo = (_info(PYOMO_PREFIX + name) for name in PYOMO_SOLVERS if name != "ipopt")
    return (*map(_info, SOLVERS), *(info for info in through_pyomo if info.installed))


def _info(name: str) -> SolverInfo:
    kind = solver_kind(name)
    try:
        return SolverInfo(name, kind.summary, True, version_of(name))
    except InputError as error:
        return SolverInfo(name, kind.summary, False, hint=error.diagnostics[0].hint)


def _by_chosen(program: Program, settings: Settings) -> Solution:
    if settings.solver != AUTO and can_solve(settings.solver, program):
        return _by(settings.solver, program, settings)
    if program.is_discrete:
        return _by("highs", program, settings)
    # The quicker one for the program, and the other if that one fails.
    is_linear = needs(with_linear_ends(program)) is Ability.NONE
    first, second = ("highs", "clarabel") if is_linear else ("clarabel", "highs")
    with suppress(SolverError):
        return _by(first, program, settings)
    return _by(second, program, settings)


def _by(name: str, program: Program, settings: Settings) -> Solution:
    if not len(program.cost):
        return replace(without_terms(program), solver=name)
    solution = Bridge(replace(settings, solver=name)).solve(with_linear_ends(program))
    point, duals = solution.values, solution.duals
    # Leave out the variables and rows that reformulations added.
    point = None if point is None else point[: len(program.cost)]
    duals = None if duals is None else duals[: program.matrix.height]
    if point is not None and program.polynomials:
        point = verified_point(name, program, point)
    return replace(solution, values=point, duals=duals, solver=name)
