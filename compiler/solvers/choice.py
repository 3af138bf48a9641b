"""Which solver gets a program."""

import difflib
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from prefdsl.compiler.program import Program
from prefdsl.compiler.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.solvers.catalog import PYOMO_PREFIX, SOLVERS, SolverKind, needs
from prefdsl.compiler.solvers.solution import Solution, Status, solver_failure
from prefdsl.compiler.solvers.verification import verified_point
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
    lowered = with_linear_ends(program)
    if not len(program.cost):
        return _without_variables(program)
    *first, last = _candidates(lowered, settings.solver)
    for name in first:
        try:
            return _solve_with(name, lowered, program, settings)
        except UncertainError:
            continue
    return _solve_with(last, lowered, program, settings)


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


def _candidates(program: Program, chosen: str) -> list[str]:
    """The solvers to try, in order."""
    needed = needs(program)
    order = ("clarabel", "highs") if program.polynomials else ("highs", "clarabel")
    built_in = [name for name in order if needed in SOLVERS[name].abilities]
    if chosen != AUTO and needed in (kind := _kind(chosen)).abilities | kind.doubtful:
        return [chosen] if needed in kind.abilities else [chosen, *built_in]
    if not built_in:
        raise solver_failure("solving", "no solver takes integers beside quadratic terms")
    return built_in


def _solve_with(name: str, lowered: Program, program: Program, settings: Settings) -> Solution:
    """Solve, and leave out the variables and rows that reformulations added."""
    module = import_module(_kind(name).module)
    solution: Solution = module.solve(lowered, replace(settings, solver=name))
    if solution.values is None:
        return solution
    point = solution.values[: len(program.cost)]
    if lowered.polynomials:
        point = verified_point(name, program, point)
    duals = None if solution.duals is None else solution.duals[: program.matrix.height]
    return replace(solution, values=point, duals=duals)


def _without_variables(program: Program) -> Solution:
    if (program.row_lower > 0).any() or (program.row_upper < 0).any():
        return Solution(Status.INFEASIBLE)
    return Solution(Status.OPTIMAL, np.empty(0), 0.0, 0.0, np.zeros(program.matrix.height))
