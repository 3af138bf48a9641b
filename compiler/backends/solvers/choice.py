"""Which solver gets a program."""

import difflib
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.big_m import is_restriction, with_binaries
from prefdsl.compiler.backends.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import PYOMO_PREFIX, SOLVERS, SolverKind, needs
from prefdsl.compiler.backends.verification import verified_point
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import Diagnostic, InputError, UncertainError

AUTO = "auto"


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
    """Solve with `settings.solver`, or with a built-in solver if that one cannot take the program.

    A point is returned only after it is checked. A failure raises UncertainError.
    """
    if not len(program.cost):
        return _without_variables(program)
    lowered = with_binaries(with_linear_ends(program))
    solution = replace(_by_chosen(lowered, settings), within_big_m=is_restriction(program))
    if solution.values is None:
        return solution
    # Leave out the variables and rows that reformulations added.
    point = solution.values[: len(program.cost)]
    if lowered.polynomials or program.sos1:
        point = verified_point("the solver", program, point)
    duals = None if solution.duals is None else solution.duals[: program.matrix.height]
    return replace(solution, values=point, duals=duals)


def can_solve(name: str, program: Program) -> bool:
    """False if `solve` would have to hand the program to a built-in solver in this one's place."""
    is_discrete = program.sos1 or program.integer.any()
    return not (is_discrete and name in ("clarabel", "ipopt"))


def check_solver(name: str) -> None:
    """Raise InputError unless `name` is a solver that is installed."""
    if name != AUTO:
        import_module(_kind(name).module).version(name)


def installed_solvers() -> tuple[SolverInfo, ...]:
    """Every solver of prefdsl's own, installed or not, and those of Pyomo's that are found."""
    through_pyomo = import_module(SOLVERS[PYOMO_PREFIX].module).common_names()
    own = [_info(name) for name in SOLVERS if name != PYOMO_PREFIX]
    return (*own, *(info for info in map(_info, through_pyomo) if info.installed))


def _info(name: str) -> SolverInfo:
    kind = _kind(name)
    try:
        return SolverInfo(name, kind.summary, True, import_module(kind.module).version(name))
    except InputError as error:
        return SolverInfo(name, kind.summary, False, hint=error.diagnostics[0].hint)


def _kind(name: str) -> SolverKind:
    family, colon, member = name.partition(":")
    if (kind := SOLVERS.get(family + colon)) and bool(colon) == bool(member):
        return kind
    names = [AUTO, *(f"{known}NAME" if known == PYOMO_PREFIX else known for known in SOLVERS)]
    close = difflib.get_close_matches(name.lower(), names, 1)
    hint = f"did you mean `{close[0]}`?" if close else f"the solvers are {', '.join(names)}"
    raise InputError(Diagnostic("unknown-solver", f"there is no solver `{name}`", hint=hint))


def _by_chosen(program: Program, settings: Settings) -> Solution:
    name, needed = settings.solver, needs(program)
    if name == AUTO or needed not in (kind := _kind(name)).abilities | kind.doubtful:
        return _by_built_in(program, settings)
    if kind.is_built_in:
        return _by(name, program, settings)
    failure = solver_failure(name, "it found no optimum, although there is one")
    try:
        if (solution := _by(name, program, settings)).status in (Status.OPTIMAL, Status.TIME_LIMIT):
            return solution
    except UncertainError as error:
        failure = error
    second = _by_built_in(program, settings)
    if second.status is Status.OPTIMAL and needed in kind.abilities:
        raise failure
    return second


def _by_built_in(program: Program, settings: Settings) -> Solution:
    """The quickest that takes the program, and the other if that one fails."""
    order = ("clarabel", "highs") if program.polynomials else ("highs", "clarabel")
    able = [name for name in order if needs(program) in SOLVERS[name].abilities]
    if not able:
        raise solver_failure("solving", "no solver takes integers beside quadratic terms")
    for name in able[:-1]:
        with suppress(UncertainError):
            return _by(name, program, settings)
    return _by(able[-1], program, settings)


def _by(name: str, program: Program, settings: Settings) -> Solution:
    solution: Solution = import_module(_kind(name).module).solve(program, settings)
    return replace(solution, solver=name)


def _without_variables(program: Program) -> Solution:
    if (program.row_lower > 0).any() or (program.row_upper < 0).any():
        return Solution(Status.INFEASIBLE)
    return Solution(Status.OPTIMAL, np.empty(0), 0.0, 0.0, np.zeros(program.matrix.height))
